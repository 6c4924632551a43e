// NumPy's dtypes, under NumPy's names, and its conversions between them.

using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned int;
using uint64 = unsigned long long;
using float32 = float;
using float64 = double;
struct float16 { uint16 bits; };
struct bfloat16 { uint16 bits; };
template <class Part>
struct alignas(2 * sizeof(Part)) Complex { Part re, im; };
using complex64 = Complex<float>;
using complex128 = Complex<double>;
struct alignas(16) uint128 { uint64 low, high; };

// In the order of DTYPES in launch.py.
#define EACH_DTYPE(X)                                                                    \
    X(bool) X(int8) X(int16) X(int32) X(int64) X(uint8) X(uint16) X(uint32) X(uint64)    \
    X(float16) X(bfloat16) X(float32) X(float64) X(complex64) X(complex128)
#define CODE(T) code_##T,
enum Code { EACH_DTYPE(CODE) };

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T> constexpr bool is_half = same<T, float16> || same<T, bfloat16>;
template <class T> constexpr bool is_float = is_half<T> || same<T, float> || same<T, double>;
template <class T> constexpr bool is_complex = same<T, complex64> || same<T, complex128>;
template <class T> constexpr bool is_integer = !is_float<T> && !is_complex<T> && !same<T, bool>;
template <class T> constexpr bool is_signed = same<T, int8> || same<T, int16> || same<T, int32> || same<T, int64>;

template <int size> struct Sized;
template <> struct Sized<1> { using Unsigned = uint8; };
template <> struct Sized<2> { using Unsigned = uint16; };
template <> struct Sized<4> { using Unsigned = uint32; using Signed = int32; };
template <> struct Sized<8> { using Unsigned = uint64; using Signed = int64; };
template <class T> using Bits = typename Sized<sizeof(T)>::Unsigned;
template <class T> constexpr Bits<T> sign_bit = Bits<T>(1) << (8 * sizeof(T) - 1);

template <class To, class From>
__device__ inline To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof(To));
    return to;
}

template <class T>
__device__ inline bool has_sign(T x) { return bit_cast<Bits<T>>(x) & sign_bit<T>; }
template <class T>
__device__ inline T magnitude(T x) { return bit_cast<T>(Bits<T>(bit_cast<Bits<T>>(x) & ~sign_bit<T>)); }

// Half precision computes in float and rounds back, as in NumPy.
__device__ inline float widen(float16 x) { return ptx::from_half(x.bits); }
__device__ inline float widen(bfloat16 x) { return bit_cast<float>(uint32(x.bits) << 16); }
__device__ inline float widen(float x) { return x; }
__device__ inline double widen(double x) { return x; }

template <class T, class Wide>
__device__ inline T narrow(Wide x) {
    if constexpr (same<T, float16>) {
        return {ptx::to_half(x)};
    } else if constexpr (same<T, bfloat16>) {
        uint32 bits = bit_cast<uint32>(narrow<float>(x));
        if constexpr (same<Wide, double>) {
            // Round to odd on the way, so that the two roundings act as one.
            double back = ptx::to_double(bit_cast<float>(bits));
            if (back != x) bits = (bits - (magnitude(back) > magnitude(x))) | 1;
        }
        if ((bits & 0x7fffffff) > 0x7f800000) return {0x7fc0};
        return {uint16((bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
    } else if constexpr (same<T, Wide>) {
        return x;
    } else {
        return ptx::to_float(x);
    }
}

// Any value of any dtype, held exactly, so that 15 ways in and 15 ways out give every conversion.
struct Number {
    enum { SIGNED, UNSIGNED, FLOATING } form;
    int64 whole;
    double re, im;
};

template <class T>
__device__ inline Number to_number(T x) {
    if constexpr (is_complex<T>) return {Number::FLOATING, 0, to_number(x.re).re, to_number(x.im).re};
    else if constexpr (same<T, double>) return {Number::FLOATING, 0, x, 0};
    else if constexpr (is_float<T>) return {Number::FLOATING, 0, ptx::to_double(widen(x)), 0};
    else return {same<T, uint64> ? Number::UNSIGNED : Number::SIGNED, int64(x), 0, 0};
}

// Out of range this is undefined in NumPy. It follows what NumPy does on x86-64.
template <class T>
__device__ inline T truncate(double x) {
    constexpr double two_31 = 2147483648.0, two_63 = 9223372036854775808.0;
    if constexpr (sizeof(T) < 4 || same<T, int32>) return T(x > -two_31 && x < two_31 ? uint32(int32(x)) : sign_bit<int32>);
    else if (same<T, uint64> && x >= two_63) return T(x < 2 * two_63 ? uint64(x) : 0);
    else return T(x > -two_63 && x < two_63 ? uint64(int64(x)) : sign_bit<int64>);
}

template <class T>
__device__ inline T from_number(Number x) {
    bool floating = x.form == Number::FLOATING;
    if constexpr (same<T, bool>) {
        return x.whole != 0 || x.re != 0 || x.im != 0;
    } else if constexpr (is_complex<T>) {
        return {from_number<decltype(T::re)>(x), narrow<decltype(T::re)>(x.im)};
    } else if constexpr (is_float<T>) {
        if (floating) return narrow<T>(x.re);
        bool negative = x.form == Number::SIGNED && x.whole < 0;
        uint64 size = negative ? 0 - uint64(x.whole) : x.whole;
        // The bits that a double lacks become one sticky bit, so that only the last conversion rounds.
        if (!same<T, double> && size >> 53 && size & 0x7ff) size = (size & ~uint64(0x7ff)) | 0x800;
        return narrow<T>(negative ? -double(size) : double(size));
    } else {
        return floating ? truncate<T>(x.re) : T(x.whole);
    }
}

__device__ inline Number load(const void* array, int code, int64 at) {
#define LOAD(T) case code_##T: return to_number(static_cast<const T*>(array)[at]);
    switch (code) { EACH_DTYPE(LOAD) }
    return {};
}

__device__ inline void store(void* array, int code, int64 at, Number x) {
#define STORE(T) case code_##T: static_cast<T*>(array)[at] = from_number<T>(x); break;
    switch (code) { EACH_DTYPE(STORE) }
}
