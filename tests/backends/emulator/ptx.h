// Takes the place of ptx.cuh. A CPU's own arithmetic is exact, as long as nothing is fused.

namespace ptx {

template <class T> T add(T a, T b) { return a + b; }
template <class T> T sub(T a, T b) { return a - b; }
template <class T> T mul(T a, T b) { return a * b; }
template <class T> T div(T a, T b) { return a / b; }
template <class T> bool less(T a, T b) { return a < b; }
template <class T> bool equal(T a, T b) { return a == b; }

inline double to_double(float x) { return x; }
inline float to_float(double x) { return float(x); }
inline float from_half(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
template <class T> unsigned short to_half(T x) { return __builtin_bit_cast(unsigned short, _Float16(x)); }

inline bool atomic_add_half(unsigned short* cell, unsigned short value) {
    emulator::update(cell, [&](unsigned short old) { return to_half(from_half(old) + from_half(value)); });
    return true;
}

// As before sm_90.
inline bool atomic_add_bfloat(unsigned short*, unsigned short) { return false; }

// Other threads run before the caller sees the value, so it can be stale.
template <class T>
T peek(const T* cell) {
    T value = *cell;
    emulator::yield();
    return value;
}

}  // namespace ptx
