"""The loops. Only this module imports Numba, whose cache on disk is renewed when this file changes.

They take addresses instead of arrays, so that one compiled form serves every stride and alignment.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from .nest import Counts, Index, Nest, Share, Walk
from .recipe import Recipe, Rules

if numba.config.DISABLE_JIT:
    raise ImportError("NUMBA_DISABLE_JIT is set")

THREADS: int = numba.config.NUMBA_NUM_THREADS

CACHE_LINE = 64
# How far ahead to ask for memory: entries for a cell, entries for the index and values, and rows.
CELLS_AHEAD, STREAM_AHEAD, ROWS_AHEAD = 64, 512, 12
# Past this much of a row, the processor sees the pattern by itself.
ROW_BYTES_AHEAD = 512
# Rows are listed this many at a time, and then applied.
BATCH = 1024
LARGEST = np.iinfo(np.int64).max
BYTES = ir.IntType(8).as_pointer()


def _element(context: Any, builder: Any, start: Any, number: Any, like: Any) -> Any:
    return builder.gep(builder.inttoptr(start, context.get_value_type(like).as_pointer()), [number])


@intrinsic
def _load(_: Any, start: Any, number: Any, like: Any) -> Any:
    """Element `number` from the address `start`, in the type of `like`."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_element(context, builder, args[0], args[1], like), align=1)

    return like(numba.int64, numba.int64, like), generate


@intrinsic
def _store(_: Any, start: Any, number: Any, like: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[3], _element(context, builder, args[0], args[1], like), align=1)

    return numba.void(numba.int64, numba.int64, like, like), generate


@intrinsic
def _copy(_: Any, destination: Any, source: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, *(builder.inttoptr(at, BYTES) for at in args[:2]), args[2], 1)

    return numba.void(numba.int64, numba.int64, numba.int64), generate


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    """A hint, which reads nothing and is harmless at any address."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        flag = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [BYTES, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [BYTES], shape)
        for_reading, into_every_cache, as_data = flag(0), flag(3), flag(1)
        builder.call(hint, [builder.inttoptr(args[0], BYTES), for_reading, into_every_cache, as_data])

    return numba.void(numba.int64), generate


_inlined = register_jitable(forceinline=True)


@_inlined
def _assign(old: Any, new: Any, rules: Rules) -> Any:
    return new


@_inlined
def _add(old: Any, new: Any, rules: Rules) -> Any:
    return old + new


@_inlined
def _mul(old: Any, new: Any, rules: Rules) -> Any:
    return old * new


@_inlined
def _or(old: Any, new: Any, rules: Rules) -> Any:
    return (old != 0) | (new != 0)


@_inlined
def _and(old: Any, new: Any, rules: Rules) -> Any:
    return (old != 0) & (new != 0)


@_inlined
def _min(old: Any, new: Any, rules: Rules) -> Any:
    return new if _replaces(old, new, new, old, rules) else old


@_inlined
def _max(old: Any, new: Any, rules: Rules) -> Any:
    return new if _replaces(old, new, old, new, rules) else old


@_inlined
def _replaces(old: Any, new: Any, low: Any, high: Any, rules: Rules) -> Any:
    """`new` wins if `low` is below `high`. There is no branch, which random values would mispredict."""
    spreads, new_wins, signed = rules
    wins_tie = new_wins | (signed & (math.copysign(1.0, low) < 0))
    return (low < high) | ((low == high) & wins_tie) | (spreads & (new != new) & (old == old))


STEPS = {"assign": _assign, "add": _add, "mul": _mul, "or": _or, "and": _and, "min": _min, "max": _max}


@_inlined
def _at(walk: Walk, slab: int, run: int, entry: int) -> int:
    return walk.start + slab * walk.slab + run * walk.run + entry * walk.entry


@_inlined
def _read(index: Index, slab: int, run: int, entry: int, like: Any) -> Any:
    given = _load(_at(index.walk, slab, run, entry), 0, like)
    if given < 0:
        return np.int64(given) + index.wrap
    return np.int64(min(np.uint64(given), np.uint64(LARGEST)))


@_inlined
def _locate(nest: Nest, slab: int, run: int, entry: int, like: Any) -> tuple[int, bool]:
    """Where an entry goes, and whether it lands. Read as unsigned, a negative index is past the end too."""
    cell, lands = _at(nest.cells, slab, run, entry), True
    for index in nest.indices:
        place = _read(index, slab, run, entry, like)
        if np.uint64(place) > np.uint64(index.last):
            place = min(max(place, index.floor), index.ceiling)
            lands &= 0 <= place <= index.last
        cell += place * index.stride
    return cell, lands


@_inlined
def _prefetch_entry(nest: Nest, out: int, slab: int, run: int, entry: int, like: Any) -> None:
    cell = _at(nest.cells, slab, run, entry)
    for index in nest.indices:
        cell += _read(index, slab, run, entry, like) * index.stride
    _prefetch(out + cell)


def _loop_of(recipe: Recipe) -> Callable[..., bool]:
    # These become constants of the machine code.
    step, rules, itemsize = STEPS[recipe.step], recipe.rules, recipe.dtype.itemsize
    overwrites = recipe.step == "assign"

    def elements(nest: Nest, share: Share, like: Any, index_like: Any) -> bool:
        out, entries, all_land = share.out, nest.counts.entries, True
        foreseen = entries - CELLS_AHEAD if share.is_far else 0
        for slab in range(share.first_slab, share.end_slab):
            if share.source:
                _copy(out + slab * nest.cells.slab, share.source + slab * nest.cells.slab, nest.cells.slab)
            for run in range(nest.counts.runs):
                for entry in range(entries):
                    if entry % 8 == 0:
                        _prefetch(_at(nest.values, slab, run, entry + STREAM_AHEAD))
                        for index in nest.indices:
                            _prefetch(_at(index.walk, slab, run, entry + STREAM_AHEAD))
                    if entry < foreseen:
                        _prefetch_entry(nest, out, slab, run, entry + CELLS_AHEAD, index_like)
                    cell, lands = _locate(nest, slab, run, entry, index_like)
                    if lands:
                        new = _load(_at(nest.values, slab, run, entry), 0, like)
                        _store(out + cell, 0, like, step(_load(out + cell, 0, like), new, rules))
                    else:
                        all_land = False
        return all_land

    def rows(nest: Nest, share: Share, like: Any, index_like: Any) -> bool:
        out, entries, columns, all_land = share.out, nest.counts.entries, nest.counts.columns, True
        cells, values = np.empty(BATCH, np.int64), np.empty(BATCH, np.int64)
        ahead = min(columns * itemsize, ROW_BYTES_AHEAD)
        for slab in range(share.first_slab, share.end_slab):
            if share.source:
                _copy(out + slab * nest.cells.slab, share.source + slab * nest.cells.slab, nest.cells.slab)
            for run in range(nest.counts.runs):
                for first in range(0, entries, BATCH):
                    count = 0
                    for entry in range(first, min(first + BATCH, entries)):
                        cell, lands = _locate(nest, slab, run, entry, index_like)
                        all_land &= lands
                        is_wanted = lands & (share.first_byte <= cell) & (cell < share.end_byte)
                        if overwrites and share.marks and lands:
                            mark = (1 + ((cell - share.first_byte) >> share.mark_shift)) * is_wanted
                            is_wanted &= _load(share.marks, mark, np.uint8(0)) == 0
                            _store(share.marks, mark, np.uint8(0), np.uint8(1))
                        cells[count], values[count] = out + cell, _at(nest.values, slab, run, entry)
                        count += is_wanted
                    for row in range(count):
                        if row + ROWS_AHEAD < count:
                            for byte in range(0, ahead + CACHE_LINE - 1, CACHE_LINE):
                                _prefetch(cells[row + ROWS_AHEAD] + min(byte, ahead - 1))
                                _prefetch(values[row + ROWS_AHEAD] + min(byte, ahead - 1))
                        cell, value = cells[row], values[row]
                        if nest.values.column == itemsize:
                            for column in range(columns):
                                new = _load(value, column, like)
                                _store(cell, column, like, step(_load(cell, column, like), new, rules))
                        else:
                            for column in range(columns):
                                new = _load(value + column * nest.values.column, 0, like)
                                _store(cell, column, like, step(_load(cell, column, like), new, rules))
        return all_land

    return rows if recipe.has_rows else elements


def compile_loop(recipe: Recipe) -> Callable[[Nest, Share], bool]:
    """Compile, or load what an earlier process compiled. The loop says whether every entry landed."""
    loop = _loop_of(recipe)
    # Numba keeps an index file for each name. Processes that add to one index at once can mix up its entries.
    loop.__qualname__ = recipe.name
    walk, likes = Walk(0, 0, 0, 0, 0), (recipe.dtype.type(0), recipe.index_dtype.type(0))
    nest = Nest(Counts(0, 0, 0, 0), walk, walk, (Index(walk, 0, 0, 0, 0, 0),) * recipe.index_count)
    signature = tuple(map(numba.typeof, (nest, Share(0, 0, 0, 0, 0, False, 0, 0, 0), *likes)))
    try:
        compiled = numba.njit(signature, nogil=True, cache=True)(loop)
    except Exception:
        # No folder can be written, the disk is full, or a file is damaged. Numba has no one error for these.
        compiled = numba.njit(signature, nogil=True)(loop)
    return lambda nest, share: compiled(nest, share, *likes)
