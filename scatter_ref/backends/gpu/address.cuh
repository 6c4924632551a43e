// Where an update is, and where it goes. layout.py packs these structures, and every field has 64 bits.
//
// The update space is a table. Its columns are the last axes, which move as one slice, so updates in
// different columns never collide. Its rows are called entries.

constexpr int MAX_AXES = 8, MAX_INDICES = 8;

// Division by multiplication, exact below 2^63.
struct Divisor { uint64 size, magic, shift; };
struct Split { int64 quotient, remainder; };

__device__ inline Split split(int64 n, const Divisor& divisor) {
    int64 quotient = (__umul64hi(n, divisor.magic) + n) >> divisor.shift;
    return {quotient, n - quotient * int64(divisor.size)};
}

// Turns a row-major position into an offset in elements. `inner` starts with the last axis.
struct Layout {
    int64 inner_rank, outer_stride;
    struct { Divisor size; int64 stride; } inner[MAX_AXES - 1];
};

__device__ inline int64 offset(const Layout& layout, int64 position) {
    int64 total = 0;
#pragma unroll 1
    for (int axis = 0; axis < int(layout.inner_rank); ++axis) {
        Split parts = split(position, layout.inner[axis].size);
        total += parts.remainder * layout.inner[axis].stride;
        position = parts.quotient;
    }
    return total + position * layout.outer_stride;
}

struct Strided { void* data; int64 code; Layout layout; };
struct Updates { const void* data; Layout entries, columns; };

enum Action { REFUSE, DROP, CLIP, MODULO };

struct Index {
    Strided array;
    int64 size, last, stride, wraps, below, above;
    // The position within a circular window is entry / window_step % window.
    Divisor window_step, window;
};

struct Address {
    int64 entries, origin, index_count;
    Divisor width, lanes;
    int* met_bad_index;
    Layout walk, columns;
    Index indices[MAX_INDICES];
};

// A uint64 that int64 cannot hold is reduced by `modulus`, or without one becomes the greatest int64.
__device__ inline int64 read_index(const Strided& index, int64 position, uint64 modulus = 0) {
    int64 at = offset(index.layout, position);
#define READ(T) if (index.code == code_##T) return static_cast<const T*>(index.data)[at];
    READ(int64) READ(int32) READ(int16) READ(int8) READ(uint32) READ(uint16) READ(uint8)
    uint64 value = static_cast<const uint64*>(index.data)[at];
    return value < sign_bit<int64> ? value : modulus ? value % modulus : sign_bit<int64> - 1;
}

// Find the offset of an entry's first column in the target. A dropped or refused entry has none.
__device__ inline bool locate(const Address& address, int64 entry, int64& cell) {
    bool kept = true;
    cell = address.origin + offset(address.walk, entry);
#pragma unroll 1
    for (int k = 0; k < int(address.index_count); ++k) {
        const Index& index = address.indices[k];
        int64 at = read_index(index.array, entry, index.above == MODULO ? index.size : 0);
        if (index.above == MODULO) {
            int64 within = split(split(entry, index.window_step).quotient, index.window).remainder;
            at = (at % index.size + index.size + within) % index.size;
        } else if (at < 0 || at > index.last) {
            if (at < 0 && index.wraps) at += index.size;
            // A window that is longer than its axis can be off both ends at once.
            bool low = at < 0, high = at > index.last;
            if ((low && index.below == REFUSE) || (high && index.above == REFUSE)) *address.met_bad_index = 1;
            if ((low && index.below != CLIP) || (high && index.above != CLIP) || index.last < 0) kept = false;
            at = low ? 0 : high ? index.last : at;
        }
        cell += at * index.stride;
    }
    return kept;
}
