// One step of a reduction on a cell that other threads are updating too.

// Each try_ function says whether the device has one instruction for the job.
template <class T>
__device__ inline bool try_atomic_add(T* cell, T value, bool subtract) {
    if constexpr (is_float<T>) {
        if (subtract) value = bit_cast<T>(Bits<T>(bit_cast<Bits<T>>(value) ^ sign_bit<T>));
        if constexpr (same<T, float16>) return ptx::atomic_add_half(&cell->bits, value.bits);
        else if constexpr (same<T, bfloat16>) return ptx::atomic_add_bfloat(&cell->bits, value.bits);
        else return atomicAdd(cell, value), true;
    } else if constexpr (sizeof(T) >= 4) {
        atomicAdd(reinterpret_cast<Bits<T>*>(cell), subtract ? 0 - Bits<T>(value) : Bits<T>(value));
        return true;
    } else {
        return false;
    }
}

template <class T>
__device__ inline bool try_atomic_extreme(T* cell, T value, bool is_max) {
    if constexpr (sizeof(T) < 4) {
        return false;
    } else if constexpr (is_integer<T>) {
        return is_max ? atomicMax(cell, value) : atomicMin(cell, value), true;
    } else {
        // Positive floats sort like signed integers, and negative ones like unsigned integers in reverse.
        // That order cannot follow a tie rule, and puts NaN at the winning end only if its sign is right.
        using Signed = typename Sized<sizeof(T)>::Signed;
        if (equal(value, T(0))) return false;
        Bits<T> bits = bit_cast<Bits<T>>(value);
        if (!equal(value, value)) bits = is_max ? bits & ~sign_bit<T> : bits | sign_bit<T>;
        if (bits & sign_bit<T>) return try_atomic_extreme(reinterpret_cast<Bits<T>*>(cell), bits, !is_max);
        return try_atomic_extreme(reinterpret_cast<Signed*>(cell), Signed(bits), is_max);
    }
}

// A narrow cell is swapped inside the aligned 32-bit word that holds it.
template <class T>
__device__ inline void compare_and_swap(T* cell, T value, const Reduction& reduction) {
    using Word = typename Sized<(sizeof(T) < 4 ? 4 : sizeof(T))>::Unsigned;
    int byte = int(reinterpret_cast<uint64>(cell) % sizeof(Word));
    Word* word = reinterpret_cast<Word*>(reinterpret_cast<char*>(cell) - byte);
    Word seen = ptx::peek(word);
    while (true) {
        Bits<T> old = Bits<T>(seen >> 8 * byte);
        Bits<T> changed = old ^ bit_cast<Bits<T>>(step(bit_cast<T>(old), value, reduction));
        if (!changed) return;
        Word found = atomicCAS(word, seen, seen ^ Word(changed) << 8 * byte);
        if (found == seen) return;
        seen = found;
    }
}

template <class T>
__device__ inline void atomic_step(T* cell, T value, const Reduction& reduction) {
    if constexpr (is_complex<T>) {
        // Only sums come here, and their halves are independent.
        try_atomic_add(&cell->re, value.re, reduction.kind == SUB);
        try_atomic_add(&cell->im, value.im, reduction.kind == SUB);
    } else {
        if (reduction.kind <= SUB && try_atomic_add(cell, value, reduction.kind == SUB)) return;
        if (reduction.kind >= MIN) {
            // An update that loses to a stale value loses to the current one, so a hot cell sees few atomics.
            if (!replaces(ptx::peek(cell), value, reduction)) return;
            if (try_atomic_extreme(cell, value, reduction.kind == MAX)) return;
        }
        compare_and_swap(cell, value, reduction);
    }
}
