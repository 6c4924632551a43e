// The instructions that must be spelt out. CuPy compiles everything with -ftz=true, under which ordinary
// float code flushes subnormals, and the compiler may fuse a * b + c. Neither touches inline PTX.

#define EXACT_OPERATION(name, type, suffix, reg)                                  \
    __device__ inline type name(type a, type b) {                                 \
        type result;                                                              \
        asm(#name ".rn." suffix " %0, %1, %2;" : "=" reg(result) : reg(a), reg(b)); \
        return result;                                                            \
    }

#define EXACT_CONVERSION(name, to, to_reg, from, from_reg, instruction) \
    __device__ inline to name(from x) {                                 \
        to result;                                                      \
        asm(instruction " %0, %1;" : "=" to_reg(result) : from_reg(x)); \
        return result;                                                  \
    }

#define EXACT_COMPARISON(name, test)                                             \
    __device__ inline bool name(float a, float b) {                              \
        unsigned result;                                                         \
        asm("set." test ".u32.f32 %0, %1, %2;" : "=r"(result) : "f"(a), "f"(b)); \
        return result != 0;                                                      \
    }

namespace ptx {

EXACT_OPERATION(add, float, "f32", "f")
EXACT_OPERATION(sub, float, "f32", "f")
EXACT_OPERATION(mul, float, "f32", "f")
EXACT_OPERATION(div, float, "f32", "f")
EXACT_OPERATION(add, double, "f64", "d")
EXACT_OPERATION(sub, double, "f64", "d")
EXACT_OPERATION(mul, double, "f64", "d")
EXACT_OPERATION(div, double, "f64", "d")

EXACT_CONVERSION(to_double, double, "d", float, "f", "cvt.f64.f32")
EXACT_CONVERSION(to_float, float, "f", double, "d", "cvt.rn.f32.f64")
EXACT_CONVERSION(from_half, float, "f", unsigned short, "h", "cvt.f32.f16")
EXACT_CONVERSION(to_half, unsigned short, "h", float, "f", "cvt.rn.f16.f32")
EXACT_CONVERSION(to_half, unsigned short, "h", double, "d", "cvt.rn.f16.f64")

EXACT_COMPARISON(less, "lt")
EXACT_COMPARISON(equal, "eq")
__device__ inline bool less(double a, double b) { return a < b; }
__device__ inline bool equal(double a, double b) { return a == b; }

// These two say whether the device has the instruction.
__device__ inline bool atomic_add_half(unsigned short* cell, unsigned short value) {
#if __CUDA_ARCH__ >= 700
    asm volatile("red.add.noftz.f16 [%0], %1;" ::"l"(cell), "h"(value) : "memory");
#endif
    return __CUDA_ARCH__ >= 700;
}

__device__ inline bool atomic_add_bfloat(unsigned short* cell, unsigned short value) {
#if __CUDA_ARCH__ >= 900
    asm volatile("red.add.noftz.bf16 [%0], %1;" ::"l"(cell), "h"(value) : "memory");
#endif
    return __CUDA_ARCH__ >= 900;
}

// A load that may be stale, because it may come from the multiprocessor's own cache.
template <class T>
__device__ inline T peek(const T* cell) {
    return *cell;
}

}  // namespace ptx
