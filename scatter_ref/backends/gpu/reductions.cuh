// One step of a reduction: core/reductions.py, bit for bit.

enum Kind { ADD, SUB, MUL, DIV, MIN, MAX };
enum Tie { OLD, NEW, SIGNED };
struct Reduction { int64 kind, skips_nan, tie; };

template <class T>
__device__ inline bool equal(T a, T b) {
    if constexpr (is_complex<T>) return equal(a.re, b.re) && equal(a.im, b.im);
    else if constexpr (is_float<T>) return ptx::equal(widen(a), widen(b));
    else return a == b;
}

template <class T>
__device__ inline bool less(T a, T b) {
    if constexpr (is_complex<T>) return less(a.re, b.re) || (equal(a.re, b.re) && less(a.im, b.im));
    else if constexpr (is_float<T>) return ptx::less(widen(a), widen(b));
    else return a < b;
}

template <class T>
__device__ inline bool replaces(T old, T value, const Reduction& reduction) {
    bool is_max = reduction.kind == MAX;
    if (!equal(old, old)) return false;
    if (!equal(value, value)) return !reduction.skips_nan;
    if (!equal(old, value)) return is_max ? less(old, value) : less(value, old);
    if constexpr (is_float<T>) {
        if (reduction.tie == SIGNED) return has_sign(is_max ? old : value);
    }
    return reduction.tie == NEW;
}

// Smith's method.
template <class Part>
__device__ inline Complex<Part> divide(Complex<Part> x, Complex<Part> y) {
    Part re_size = magnitude(y.re), im_size = magnitude(y.im);
    if (equal(y, Complex<Part>{})) return {ptx::div(x.re, re_size), ptx::div(x.im, re_size)};
    if (less(im_size, re_size) || equal(im_size, re_size)) {
        Part ratio = ptx::div(y.im, y.re), scale = ptx::div(Part(1), ptx::add(y.re, ptx::mul(y.im, ratio)));
        return {ptx::mul(ptx::add(x.re, ptx::mul(x.im, ratio)), scale),
                ptx::mul(ptx::sub(x.im, ptx::mul(x.re, ratio)), scale)};
    }
    Part ratio = ptx::div(y.re, y.im), scale = ptx::div(Part(1), ptx::add(y.im, ptx::mul(y.re, ratio)));
    return {ptx::mul(ptx::add(ptx::mul(x.re, ratio), x.im), scale),
            ptx::mul(ptx::sub(ptx::mul(x.im, ratio), x.re), scale)};
}

template <Kind kind, class T>
__device__ inline T arithmetic(T a, T b) {
    if constexpr (same<T, bool>) {
        return kind == ADD ? a || b : a && b;
    } else if constexpr (is_integer<T>) {
        // Unsigned arithmetic wraps, as NumPy's does. Signed overflow would be undefined.
        if constexpr (kind == ADD) return T(uint64(a) + uint64(b));
        else if constexpr (kind == SUB) return T(uint64(a) - uint64(b));
        else if constexpr (kind == MUL) return T(uint64(a) * uint64(b));
        else return b == 0 ? T(0) : is_signed<T> && b == T(-1) ? T(0 - uint64(a)) : T(a / b);
    } else if constexpr (is_float<T>) {
        if constexpr (kind == ADD) return narrow<T>(ptx::add(widen(a), widen(b)));
        else if constexpr (kind == SUB) return narrow<T>(ptx::sub(widen(a), widen(b)));
        else if constexpr (kind == MUL) return narrow<T>(ptx::mul(widen(a), widen(b)));
        else return narrow<T>(ptx::div(widen(a), widen(b)));
    } else if constexpr (kind == MUL) {
        return {ptx::sub(ptx::mul(a.re, b.re), ptx::mul(a.im, b.im)),
                ptx::add(ptx::mul(a.re, b.im), ptx::mul(a.im, b.re))};
    } else if constexpr (kind == DIV) {
        return divide(a, b);
    } else {
        return {arithmetic<kind>(a.re, b.re), arithmetic<kind>(a.im, b.im)};
    }
}

template <class T>
__device__ inline T step(T old, T value, const Reduction& reduction) {
    switch (int(reduction.kind)) {
        case ADD: return arithmetic<ADD>(old, value);
        case SUB: return arithmetic<SUB>(old, value);
        case MUL: return arithmetic<MUL>(old, value);
        case DIV: return arithmetic<DIV>(old, value);
        default: return replaces(old, value, reduction) ? value : old;
    }
}

// A mean floors integers, where DIV truncates them.
template <class T>
__device__ inline T mean(T sum, T count) {
    T quotient = arithmetic<DIV>(sum, count);
    if constexpr (is_signed<T>) {
        if (arithmetic<MUL>(quotient, count) != sum && (sum < 0) != (count < 0)) return T(quotient - 1);
    }
    return quotient;
}
