"""The passes, on CuPy arrays. CuPy allocates, sorts and handles positions. Values meet only our kernels."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from ...core.addressing import Address
from ...core.arrays import Array, DType, Shape, to_device
from ...core.options import ORDERED
from ...core.reductions import Reduction
from .. import interface
from ..interface import Backend, IndexedAxis, Values
from . import layout
from .launch import launch
from .layout import WARP, Table, pointer, strided, words
from .methods import method

# Slots and turns below this take 32 bits.
NARROW_LIMIT = 2**32 - 1
# A table of claims is cheaper than a sort until it has this many slots for each entry.
SLOTS_PER_ENTRY = 16
# From these lengths a run gets a warp for each column. A wide run's threads already share their loads.
LONG_RUN, LONG_WIDE_RUN = 64, 512
# Enough threads to fill any device, for kernels whose threads gain from doing several items.
RESIDENT_THREADS = 1 << 20
INT64 = np.iinfo(np.int64)


class Gpu(Backend):
    def __init__(self, cupy: Any, address: Address) -> None:
        self.indexed_axes = interface.indexed_axes(address)
        self._cupy, self._address = cupy, address
        self._launch = partial(launch, cupy)
        self._met_bad_index = cupy.zeros(1, np.int32)
        self._has_work = self.notices_bad_indices = interface.has_work(address)

    def met_bad_index(self) -> bool:
        can_refuse = any(indexed.accepted != (None, None) for indexed in self.indexed_axes)
        return can_refuse and bool(self._met_bad_index.item())

    def first_outside(self, indexed: IndexedAxis) -> int | None:
        view, (low, high) = indexed.view, indexed.accepted
        if not view.size or (low is None and high is None):
            return None
        distance_from_end = self._cupy.zeros(1, np.uint64)
        limits = (INT64.min if low is None else low, INT64.max if high is None else high)
        threads = min(view.size, RESIDENT_THREADS)
        self._launch(
            "first_outside", None, threads, strided(view, view.shape), view.size, *limits, distance_from_end
        )
        distance = distance_from_end.item()
        return view.size - distance if distance else None

    def full(self, shape: Shape, value: complex | Array, dtype: DType) -> Array:
        out = self._cupy.empty(shape, dtype)
        self.copy_into(out, to_device(np.array(value).astype(dtype)))
        return out

    def convert(self, array: Array, dtype: DType) -> Array:
        if array.dtype == dtype and array.flags.c_contiguous:
            return array.copy()
        out = self._cupy.empty(array.shape, dtype)
        self.copy_into(out, array)
        return out

    def copy_into(self, destination: Array, source: Array) -> None:
        shape, size = destination.shape, destination.size
        if size:
            kernel = ("copy", source.dtype) if source.dtype == destination.dtype else ("convert", None)
            self._launch(*kernel, size, strided(source, shape), strided(destination, shape), size)

    def combine(self, old: Array, new: Array, reduction: Reduction) -> Array:
        if reduction.kind == "assign":
            return new
        out = self._cupy.empty(old.shape, old.dtype)
        if out.size:
            arrays = strided(old, old.shape), strided(new, old.shape), out
            self._launch("combine", old.dtype, out.size, *arrays, out.size, layout.reduction(reduction))
        return out

    def divide_by_counts(self, sums: Array, counts: Array, untouched: int) -> None:
        self._launch("divide_by_counts", sums.dtype, sums.size, sums, counts, sums.size, untouched)

    def gather(self, source: Array, fill: complex | Array = 0) -> Array:
        if not self._has_work:
            return self.full(self._address.shape, fill, source.dtype)
        table, strides = self._table, None
        if source.shape == self._address.target_shape:
            strides = layout.strides_over(source, source.shape)
        elif not source.flags.c_contiguous:
            source = self.convert(source, source.dtype)
        out = self._cupy.empty(self._address.shape, source.dtype)
        arrays = source, to_device(np.full(1, fill, source.dtype)), out
        self._launch("gather", source.dtype, table.entries * table.lanes, table.cells(strides), *arrays)
        return out

    def scatter(self, out: Array, values: Values, reduction: Reduction, backwards: bool = False) -> None:
        if not self._has_work:
            return
        table, array = self._table, values.finish(values.array)
        if reduction.kind == "assign" and array.dtype != out.dtype:
            array = self.convert(array, out.dtype)
        chosen = method(reduction, out.dtype, ORDERED.get()) if array.dtype == out.dtype else "sort"
        if chosen == "atomic unless zeros":
            chosen = "sort" if self._has_both_zeros(array) else "atomic"
        args = (table.cells(), table.updates(array), out)
        threads = table.entries * table.lanes
        if chosen == "store" or (chosen == "claim" and 1 in (array.size, table.entries)):
            self._launch("race_assign", out.dtype, threads, *args)
        elif chosen == "claim":
            turns = self._winning_turns(backwards)
            winners = (turns, turns.itemsize, turns.size, backwards)
            self._launch("assign_winners", out.dtype, turns.size * table.lanes, *args, *winners)
        elif chosen == "atomic":
            self._launch("race", out.dtype, threads, *args, layout.reduction(reduction))
        else:
            self._fold(array.dtype, out.dtype, (*args, layout.reduction(reduction)))

    @cached_property
    def _table(self) -> Table:
        return Table(self._address, self.indexed_axes, self._met_bad_index)

    def _has_both_zeros(self, array: Array) -> bool:
        found = self._cupy.zeros(2, np.int32)
        threads = min(array.size, RESIDENT_THREADS)
        self._launch("find_zeros", array.dtype, threads, strided(array, array.shape), array.size, found)
        return all(found.tolist())

    def _winning_turns(self, backwards: bool) -> Array:
        """The turn of each entry that no later one overwrites, among zeros."""
        table = self._table
        if table.entries < NARROW_LIMIT and table.slot_count <= SLOTS_PER_ENTRY * table.entries:
            turns = self._cupy.zeros(table.slot_count, np.uint32)
            self._launch("claim", None, table.entries, table.slots(), turns, backwards)
            return turns
        order, starts = self._runs
        return table.entries - order[starts[:-1]] if backwards else order[starts[1:] - 1] + 1

    @cached_property
    def _runs(self) -> tuple[Array, Array]:
        """The entries in a stable order by slot, and where in it each run starts, followed by its length."""
        cupy, table = self._cupy, self._table
        keys = cupy.empty(table.entries, np.uint32 if table.slot_count < NARROW_LIMIT else np.uint64)
        self._launch("make_keys", keys.dtype, table.entries, table.slots(), keys, table.slot_count)
        order = cupy.argsort(keys, kind="stable")
        marks = cupy.empty(table.entries + 1, np.bool_)
        self._launch("mark_runs", keys.dtype, marks.size, keys, order, table.entries, marks)
        return order, cupy.flatnonzero(marks)

    def _fold(self, step: DType, work: DType, args: tuple[Any, ...]) -> None:
        table, (order, starts) = self._table, self._runs
        count = starts.size - 1
        args = (*args, words(pointer(order), pointer(starts), count))
        if step != work:
            self._launch("fold_mixed", step, count * table.width, *args, layout.code(work))
            return
        long_length = LONG_RUN if table.width < WARP else LONG_WIDE_RUN
        most = min(count, (table.entries - count) // (long_length - 1))
        long_runs = self._cupy.zeros(1 + most, np.uint64)
        self._launch("fold_short", step, count * table.width, *args, long_length, long_runs)
        self._launch("fold_long", step, min(most * table.width * WARP, RESIDENT_THREADS), *args, long_runs)
