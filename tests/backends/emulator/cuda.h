// Enough of CUDA to run the kernels on one CPU thread. Each GPU thread is a fiber. Warps start in a seeded
// order, a few at a time, and a seeded choice of fiber runs after every atomic, peek and shuffle.

#undef _FORTIFY_SOURCE  // It takes a jump to another stack for an error.
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define __device__
#define __global__

static struct { unsigned x; } threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

using u64 = unsigned long long;
constexpr int LANES = 32, WARPS = 4, STACK = 1 << 16;

struct Fiber {
    jmp_buf state;
    unsigned thread, shuffles;
};
struct Warp {
    u64 slots[2][LANES];
    int alive, waiting;
};

static Fiber fibers[WARPS * LANES];
static Warp warps[WARPS];
static int ready[WARPS * LANES], ready_count, current;
static jmp_buf scheduler;
static u64 random_state;
static void (*kernel)(void**);
static void** arguments;

static unsigned random_below(unsigned limit) {
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    return (random_state >> 32) * limit >> 32;
}

__attribute__((noinline)) static void jump(jmp_buf from, jmp_buf to) {
    if (!_setjmp(from)) _longjmp(to, 1);
}

static void suspend() { jump(fibers[current].state, scheduler); }

static void yield() {
    ready[ready_count++] = current;
    suspend();
}

static void work() {
    while (true) {
        suspend();
        kernel(arguments);
        --warps[current / LANES].alive;
    }
}

// makecontext gives each fiber its stack. Later switches are jumps, which need no system call.
static void create_fibers() {
    static ucontext_t context;
    for (current = 0; current < WARPS * LANES; ++current) {
        getcontext(&context);
        context.uc_stack.ss_sp = malloc(STACK);
        context.uc_stack.ss_size = STACK;
        makecontext(&context, work, 0);
        if (!_setjmp(scheduler)) setcontext(&context);
    }
}

static void start_warp(int place, unsigned number) {
    warps[place].alive = LANES;
    warps[place].waiting = 0;
    for (int lane = 0; lane < LANES; ++lane) {
        Fiber& fiber = fibers[place * LANES + lane];
        fiber.thread = number * LANES + lane;
        fiber.shuffles = 0;
        ready[ready_count++] = place * LANES + lane;
    }
}

// Returns false if some lanes were left waiting at a shuffle that the others never reached.
static bool run(void (*function)(void**), void** given, unsigned blocks, unsigned threads, u64 seed) {
    static bool created = (create_fibers(), true);
    kernel = function, arguments = given, gridDim.x = blocks, blockDim.x = threads, random_state = seed;
    unsigned count = blocks * threads / LANES, started = 0;
    unsigned* order = (unsigned*)calloc(count, sizeof(unsigned));
    for (unsigned k = 0; k < count; ++k) {
        unsigned other = random_below(k + 1);
        order[k] = order[other], order[other] = k;
    }
    for (int place = 0; place < WARPS && started < count; ++place) start_warp(place, order[started++]);
    while (ready_count) {
        int chosen = random_below(ready_count);
        current = ready[chosen], ready[chosen] = ready[--ready_count];
        threadIdx.x = fibers[current].thread % threads, blockIdx.x = fibers[current].thread / threads;
        jump(scheduler, fibers[current].state);
        if (!warps[current / LANES].alive && started < count) start_warp(current / LANES, order[started++]);
    }
    free(order);
    for (Warp& warp : warps) created &= !warp.alive;
    return created;
}

static u64 shuffle(u64 value, int from) {
    Warp& warp = warps[current / LANES];
    u64* slots = warp.slots[fibers[current].shuffles++ % 2];
    slots[current % LANES] = value;
    if (++warp.waiting == LANES) {
        warp.waiting = 0;
        for (int lane = 0; lane < LANES; ++lane) ready[ready_count++] = current / LANES * LANES + lane;
    }
    suspend();
    return slots[from];
}

template <class T, class Change>
T update(T* cell, Change change) {
    yield();
    if (u64(cell) % sizeof(T)) abort();
    T old = *cell;
    *cell = change(old);
    return old;
}

// Unpack arguments as the driver does: by the sizes of the kernel's parameters, which `sizes` reports.
template <class T>
T take(void**& next) {
    T value;
    memcpy(&value, *next++, sizeof(T));
    return value;
}

template <class... Parameters>
struct Call {
    Call(void (*function)(Parameters...), Parameters... values) { function(values...); }
};

template <class... Parameters>
void call(void (*function)(Parameters...), void** next) {
    Call<Parameters...>{function, take<Parameters>(next)...};  // Braces evaluate from left to right.
}

// A pointer's size is negative.
template <class T> constexpr int size_of = sizeof(T);
template <class T> constexpr int size_of<T*> = -int(sizeof(T*));

template <class... Parameters>
const int* sizes(void (*)(Parameters...)) {
    static const int table[] = {size_of<Parameters>..., 0};
    return table;
}

}  // namespace emulator

#define EXPORT(number, ...)                                                                             \
    extern "C" const int* sizes_##number() { return emulator::sizes(__VA_ARGS__); }                     \
    extern "C" bool run_##number(void** given, unsigned blocks, unsigned threads, emulator::u64 seed) { \
        return emulator::run([](void** a) { emulator::call(__VA_ARGS__, a); }, given, blocks, threads, seed); \
    }

template <class T> T atomicAdd(T* cell, T x) { return emulator::update(cell, [&](T old) { return old + x; }); }
template <class T> T atomicMin(T* cell, T x) { return emulator::update(cell, [&](T old) { return x < old ? x : old; }); }
template <class T> T atomicMax(T* cell, T x) { return emulator::update(cell, [&](T old) { return x > old ? x : old; }); }
template <class T> T atomicCAS(T* cell, T expected, T x) {
    return emulator::update(cell, [&](T old) { return old == expected ? x : old; });
}

// In global memory the hardware flushes subnormals in this one, whatever the compiler's options.
inline float atomicAdd(float* cell, float x) {
    auto flush = [](float y) { return __builtin_fabsf(y) < __FLT_MIN__ ? y * 0 : y; };
    return emulator::update(cell, [&](float old) { return flush(flush(old) + flush(x)); });
}

template <class T> T __shfl_sync(unsigned, T value, int lane) { return T(emulator::shuffle(value, lane)); }

inline emulator::u64 __umul64hi(emulator::u64 a, emulator::u64 b) { return (unsigned __int128)a * b >> 64; }
