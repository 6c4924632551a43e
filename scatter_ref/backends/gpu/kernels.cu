// The kernels. launch.py joins the .cuh files in front of this one, so CuPy's cache key covers them all.

constexpr int WARP = 32;
// How many columns a thread takes, which spreads the cost of locating an entry. layout.py has the same number.
constexpr int COLUMNS_PER_THREAD = 4;

__device__ inline int64 thread_number() { return int64(blockIdx.x) * blockDim.x + threadIdx.x; }
__device__ inline int64 thread_count() { return int64(gridDim.x) * blockDim.x; }
#define FOR_EACH(i, count) for (int64 i = thread_number(); i < (count); i += thread_count())

// Read all of a thread's columns before using any, so that the loads overlap.
template <class T, class Read, class Use>
__device__ inline void for_columns(const Address& address, int64 lane, Read read, Use use) {
    int64 width = address.width.size, lanes = address.lanes.size;
    if (lanes == width) return use(lane, read(lane));
    T values[COLUMNS_PER_THREAD] = {};
#pragma unroll
    for (int k = 0; k < COLUMNS_PER_THREAD; ++k) {
        if (lane + k * lanes < width) values[k] = read(lane + k * lanes);
    }
#pragma unroll 1
    for (int64 column = lane; column < width; column += lanes) {
        use(column, values[0]);
#pragma unroll
        for (int k = 1; k < COLUMNS_PER_THREAD; ++k) values[k - 1] = values[k];
    }
}

template <class T, class Apply>
__device__ inline void apply_entry(
    const Address& address, const Updates& updates, T* out, int64 entry, int64 lane, Apply apply
) {
    int64 cell;
    if (!locate(address, entry, cell)) return;
    const T* row = static_cast<const T*>(updates.data) + offset(updates.entries, entry);
    for_columns<T>(
        address, lane, [&](int64 column) { return row[offset(updates.columns, column)]; },
        [&](int64 column, T value) { apply(out + cell + offset(address.columns, column), value); });
}

// ---- Element by element

template <class T>
__device__ inline T& element(const Strided& array, int64 i) {
    return static_cast<T*>(array.data)[offset(array.layout, i)];
}

template <class T>
__global__ void copy(Strided from, Strided to, int64 count) {
    FOR_EACH(i, count) element<T>(to, i) = element<T>(from, i);
}

__global__ void convert(Strided from, Strided to, int64 count) {
    FOR_EACH(i, count) {
        store(to.data, to.code, offset(to.layout, i), load(from.data, from.code, offset(from.layout, i)));
    }
}

template <class T>
__global__ void combine(Strided old, Strided values, T* out, int64 count, Reduction reduction) {
    FOR_EACH(i, count) out[i] = step(element<T>(old, i), element<T>(values, i), reduction);
}

template <class T>
__global__ void divide_by_counts(T* sums, const T* counts, int64 count, int64 untouched) {
    T unchanged = from_number<T>(to_number(untouched));
    FOR_EACH(i, count) {
        if (!equal(counts[i], T()) && !equal(counts[i], unchanged)) sums[i] = mean(sums[i], counts[i]);
    }
}

__global__ void first_outside(Strided index, int64 count, int64 low, int64 high, uint64* distance_from_end) {
    FOR_EACH(i, count) {
        int64 value = read_index(index, i);
        if (value < low || value > high) {
            atomicMax(distance_from_end, uint64(count - i));
            return;
        }
    }
}

// Set found[0] if there is a +0 among floats of T's size, and found[1] if there is a -0.
template <class T>
__global__ void find_zeros(Strided values, int64 count, int* found) {
    bool positive = false, negative = false;
    FOR_EACH(i, count) {
        T bits = element<T>(values, i);
        positive |= bits == 0;
        negative |= bits == sign_bit<T>;
    }
    if (positive) found[0] = 1;
    if (negative) found[1] = 1;
}

template <class T>
__global__ void gather(Address address, const T* source, const T* fill, T* out) {
    FOR_EACH(i, address.entries * int64(address.lanes.size)) {
        Split at = split(i, address.lanes);
        int64 cell;
        bool kept = locate(address, at.quotient, cell);
        T* row = out + at.quotient * int64(address.width.size);
        for_columns<T>(
            address, at.remainder,
            [&](int64 column) { return kept ? source[cell + offset(address.columns, column)] : *fill; },
            [&](int64 column, T value) { row[column] = value; });
    }
}

// ---- In whatever order the threads run

template <class T>
__global__ void race_assign(Address address, Updates updates, T* out) {
    FOR_EACH(i, address.entries * int64(address.lanes.size)) {
        Split at = split(i, address.lanes);
        apply_entry(address, updates, out, at.quotient, at.remainder, [](T* cell, T value) { *cell = value; });
    }
}

template <class T>
__global__ void race(Address address, Updates updates, T* out, Reduction reduction) {
    FOR_EACH(i, address.entries * int64(address.lanes.size)) {
        Split at = split(i, address.lanes);
        apply_entry(address, updates, out, at.quotient, at.remainder,
                    [&](T* cell, T value) { atomic_step(cell, value, reduction); });
    }
}

// ---- Ordered assignment: find each slot's winner, then let it alone write

// A slot is a place where entries can collide. `slots` is an address that gives each entry's slot number.
// An entry's turn counts from 1, from the front or from the back, and the highest turn wins.
__device__ inline int64 entry_of_turn(const Address& address, int64 turn, bool backwards) {
    return backwards ? address.entries - turn : turn - 1;
}

__global__ void claim(Address slots, uint32* turns, int64 backwards) {
    FOR_EACH(i, slots.entries) {
        // High turns go first, so that most later threads see that they have lost, and need no atomic.
        int64 turn = slots.entries - i, slot;
        if (locate(slots, entry_of_turn(slots, turn, backwards), slot) && ptx::peek(turns + slot) < turn) {
            atomicMax(turns + slot, uint32(turn));
        }
    }
}

template <class T>
__global__ void assign_winners(
    Address address, Updates updates, T* out, const uint32* turns, int64 turn_bytes, int64 count, int64 backwards
) {
    FOR_EACH(i, count * int64(address.lanes.size)) {
        Split at = split(i, address.lanes);
        int64 turn = turn_bytes == 4 ? turns[at.quotient] : reinterpret_cast<const int64*>(turns)[at.quotient];
        if (turn) {
            apply_entry(address, updates, out, entry_of_turn(address, turn, backwards), at.remainder,
                        [](T* cell, T value) { *cell = value; });
        }
    }
}

// ---- Ordered reduction: sort the entries by slot, then fold each run of equal slots from left to right

template <class Key>
__global__ void make_keys(Address slots, Key* keys, int64 dropped) {
    FOR_EACH(entry, slots.entries) {
        int64 slot;
        keys[entry] = Key(locate(slots, entry, slot) ? slot : dropped);
    }
}

// Mark where each run starts, and one place past the end.
template <class Key>
__global__ void mark_runs(const Key* keys, const int64* order, int64 count, bool* marks) {
    FOR_EACH(i, count + 1) marks[i] = i == 0 || i == count || keys[order[i]] != keys[order[i - 1]];
}

struct Runs {
    const int64 *order, *starts;
    int64 count;
};

// One column of one run.
template <class T>
struct Chain {
    const int64* entries;
    int64 length, cell;
    const T* column;
    bool kept;

    __device__ Chain(const Address& address, const Updates& updates, const Runs& runs, int64 run, int64 at) {
        entries = runs.order + runs.starts[run];
        length = runs.starts[run + 1] - runs.starts[run];
        kept = locate(address, entries[0], cell);
        cell += offset(address.columns, at);
        column = static_cast<const T*>(updates.data) + offset(updates.columns, at);
    }

    // Past the end it repeats the last entry, which lets loads run ahead without a branch.
    __device__ int64 entry(int64 i) const { return entries[i < length ? i : length - 1]; }
    __device__ T value(const Updates& updates, int64 entry) const { return column[offset(updates.entries, entry)]; }
};

template <class T, int size>
__device__ inline T pop_front(T (&queue)[size]) {
    T front = queue[0];
#pragma unroll
    for (int k = 1; k < size; ++k) queue[k - 1] = queue[k];
    return front;
}

// A thread for each chain. Runs of `long_length` or more are listed for fold_long, after a count.
template <class T>
__global__ void fold_short(
    Address address, Updates updates, T* out, Reduction reduction, Runs runs, int64 long_length, uint64* long_runs
) {
    constexpr int AHEAD = 4;
    FOR_EACH(i, runs.count * int64(address.width.size)) {
        Split at = split(i, address.width);
        Chain<T> chain(address, updates, runs, at.quotient, at.remainder);
        if (!chain.kept) continue;
        if (chain.length >= long_length) {
            if (at.remainder == 0) long_runs[1 + atomicAdd(long_runs, uint64(1))] = at.quotient;
            continue;
        }
        T total = out[chain.cell];
        for (int done = 0; done < chain.length; done += AHEAD) {
            int64 entries[AHEAD];
            T values[AHEAD];
#pragma unroll
            for (int k = 0; k < AHEAD; ++k) entries[k] = chain.entry(done + k);
#pragma unroll
            for (int k = 0; k < AHEAD; ++k) values[k] = chain.value(updates, entries[k]);
#pragma unroll 1
            for (int k = 0; k < AHEAD && done + k < chain.length; ++k) total = step(total, pop_front(values), reduction);
        }
        out[chain.cell] = total;
    }
}

template <class T>
__device__ inline T from_lane(T value, int lane) {
    if constexpr (is_complex<T>) {
        return {from_lane(value.re, lane), from_lane(value.im, lane)};
    } else {
        using Word = typename Sized<(sizeof(T) < 4 ? 4 : sizeof(T))>::Unsigned;
        return bit_cast<T>(Bits<T>(__shfl_sync(0xffffffff, Word(bit_cast<Bits<T>>(value)), lane)));
    }
}

// A warp for each long chain. The steps cannot overlap, since each needs the last one's rounding, but the loads
// can: while one tile is folded, the next tile's values and the entries of the tile after it are on their way.
template <class T>
__global__ void fold_long(Address address, Updates updates, T* out, Reduction reduction, Runs runs, const uint64* long_runs) {
    constexpr int DEPTH = 8, TILE = DEPTH * WARP;
    int lane = threadIdx.x % WARP;
    int64 chains = long_runs[0] * address.width.size;
    for (int64 i = thread_number() / WARP; i < chains; i += thread_count() / WARP) {
        Split at = split(i, address.width);
        Chain<T> chain(address, updates, runs, long_runs[1 + at.quotient], at.remainder);
        T total = out[chain.cell], now[DEPTH], next[DEPTH] = {};
        int64 entries[DEPTH];
#pragma unroll
        for (int k = 0; k < DEPTH; ++k) entries[k] = chain.entry(k * WARP + lane);
        for (int64 done = -TILE; done < chain.length; done += TILE) {
#pragma unroll
            for (int k = 0; k < DEPTH; ++k) now[k] = next[k];
#pragma unroll
            for (int k = 0; k < DEPTH; ++k) next[k] = chain.value(updates, entries[k]);
#pragma unroll
            for (int k = 0; k < DEPTH; ++k) entries[k] = chain.entry(done + 2 * TILE + k * WARP + lane);
            int left = done < 0 ? 0 : chain.length - done < TILE ? int(chain.length - done) : TILE;
#pragma unroll 1
            for (; left > 0; left -= WARP) {
                T mine = pop_front(now);
                if (is_float<T> && reduction.kind == ADD && left >= WARP) {
#pragma unroll
                    for (int k = 0; k < WARP; ++k) total = arithmetic<ADD>(total, from_lane(mine, k));
                } else {
#pragma unroll 1
                    for (int k = 0; k < WARP && k < left; ++k) total = step(total, from_lane(mine, k), reduction);
                }
            }
        }
        if (lane == 0) out[chain.cell] = total;
    }
}

// For a target of another dtype than T, to which each step is converted back.
template <class T>
__global__ void fold_mixed(Address address, Updates updates, void* out, Reduction reduction, Runs runs, int64 code) {
    FOR_EACH(i, runs.count * int64(address.width.size)) {
        Split at = split(i, address.width);
        Chain<T> chain(address, updates, runs, at.quotient, at.remainder);
#pragma unroll 1
        for (int64 k = 0; chain.kept && k < chain.length; ++k) {
            T old = from_number<T>(load(out, code, chain.cell));
            store(out, code, chain.cell, to_number(step(old, chain.value(updates, chain.entries[k]), reduction)));
        }
    }
}
