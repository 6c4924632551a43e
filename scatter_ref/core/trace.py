"""What a plan did, update by update and cell by cell. Each part is computed when it is first asked for.

The arrays with an item for each element or cell suit small calls. What explains a call of any size asks the
methods about a few of them, so that a broadcast is never spelt out.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from .addressing import Fixed
from .arrays import Array, Shape, position_of, reindexed, without_repeats
from .plan import Plan
from .reductions import replaces
from .rows import Rows

Fate = Literal["direct", "wrapped", "clipped", "dropped", "refused"]


@dataclass(frozen=True)
class Lookup:
    """One index value on its way to a coordinate, where it starts a window of `extent` cells.

    `cell` is its flat position in the argument `name`.
    """

    axis: int
    name: str
    cell: int
    given: int
    used: int | None
    fate: Fate
    extent: int


@dataclass(frozen=True)
class Write:
    """One entry of the index, with the element, slice or window that goes where it says.

    `elements` are flat positions in the update space, and `cells` their flat destinations (-1 for none).
    """

    number: int
    position: tuple[int | None, ...]
    lookups: tuple[Lookup, ...]
    elements: Array
    cells: Array

    @property
    def lands(self) -> bool:
        return all(lookup.used is not None for lookup in self.lookups)


@dataclass(frozen=True)
class Cell:
    """The history of one cell of the result.

    `elements` are the updates that reached it, in order, and `values` what they carried. Under overwrite, min
    and max `winner` is the place among them of the one that stayed, or -1 if the old value did. `others` are
    further values that the framework may legally leave here.
    """

    position: tuple[int, ...]
    old: Any
    elements: Array
    values: Array
    result: Any
    winner: int | None
    others: tuple[Any, ...]


@dataclass(frozen=True)
class Trace:
    """A plan on NumPy arrays, and its result, which is None when an index was refused."""

    plan: Plan
    result: Array | None

    @property
    def flat_result(self) -> Array:
        """Only for a call that was not refused."""
        assert self.result is not None
        return self.result.reshape(-1)

    @cached_property
    def grouped(self) -> Rows:
        """It knows which updates reach a cell. One row spans several writes where the index was expanded."""
        return Rows.of(self.plan)

    @cached_property
    def destinations(self) -> Array:
        """For each element of the update space, in order, its flat cell in the target, or -1."""
        return self.plan.address.destinations().reshape(-1)

    @cached_property
    def values(self) -> Array:
        """For each element of the update space, the value it carries, converted but not yet scaled."""
        plan = self.plan
        if plan.updates is None:
            return self.flat_result
        view = self.plan.converted(without_repeats(plan.updates.view(plan.address.shape)))
        return np.broadcast_to(view, plan.address.shape).reshape(-1)

    def value_of(self, elements: Any) -> Any:
        """`values`, for just these elements."""
        if self.plan.updates is None:
            return self.values[elements]
        array = self.plan.updates.array
        flat = array.reshape(-1) if array.flags.c_contiguous else array.flat
        return self.plan.converted(flat[self.source_of(elements)])

    def source_of(self, elements: Any) -> Any:
        """The flat cell of each of these elements in the updates, or in a gather's result."""
        updates, shape = self.plan.updates, self.plan.address.shape
        if updates is None or not self.plan.address.size:
            return elements
        at = [elements // math.prod(shape[axis + 1 :]) % size for axis, size in enumerate(shape)]
        return updates.cell_at(at) + elements * 0

    def reader_of(self, cell: int) -> int:
        """The last element that reads a flat cell of the updates, or -1."""
        updates, shape = self.plan.updates, self.plan.address.shape
        assert updates is not None
        element = self.plan.address.size - 1
        if element < 0:
            return -1
        for axis, size in reversed(list(zip(updates.axes, updates.sizes, strict=True))):
            cell, position = divmod(cell, size)
            if position != axis.position if isinstance(axis, Fixed) else position >= shape[axis]:
                return -1
            if not isinstance(axis, Fixed):
                element -= (shape[axis] - 1 - position) % size * math.prod(shape[axis + 1 :])
        return element

    @cached_property
    def unread(self) -> Array:
        """The flat cells of the updates that no element reads."""
        updates, address = self.plan.updates, self.plan.address
        if updates is None or (address.size and updates.view(address.shape).size >= updates.array.size):
            return np.zeros(0, np.intp)
        marks = np.ones(updates.array.shape, bool)
        if address.size:
            replace(updates, array=marks).view(address.shape)[...] = False
        return np.flatnonzero(marks)

    @cached_property
    def detours(self) -> Array:
        """The writes with an index that is wrapped, clipped, dropped or refused."""
        address, off_axis = self.plan.address, np.zeros(self.write_shape, bool)
        for axis, coordinate, index in address.indexed():
            given = without_repeats(index.view(address.shape))
            start, kept = coordinate.bounds.resolve(
                given, address.target_shape[axis], coordinate.extent(address.shape)
            )
            off_axis |= ~kept | (start != given)
        return np.flatnonzero(off_axis)

    @cached_property
    def counts(self) -> Array:
        """How many updates reach each flat cell of the target."""
        return np.bincount((self.destinations + 1).astype(np.intp), minlength=self.plan.target.size + 1)[1:]

    @cached_property
    def write_shape(self) -> Shape:
        """The update space with size 1 off the `write_axes`: one element for each write."""
        return tuple(
            size if axis in self.write_axes else 1 for axis, size in enumerate(self.plan.address.shape)
        )

    @cached_property
    def write_axes(self) -> frozenset[int]:
        """The axes that an index follows. With no index, those that do not map straight onto the target's."""
        address = self.plan.address
        if any(address.indexed()):
            return frozenset(axis for _, _, index in address.indexed() for axis in index.follows)
        walks = [c.along for c in address.coordinates]
        return frozenset(
            c.along
            for c, size in zip(address.coordinates, address.target_shape, strict=True)
            if c.along is not None
            and (walks.count(c.along) > 1 or (c.step, c.extent(address.shape)) != (1, size))
        )

    @property
    def write_count(self) -> int:
        return math.prod(self.write_shape)

    def elements_of(self, number: int) -> Array:
        """The elements of the update space that one write carries."""
        return self._first_elements + reindexed(number, self.write_shape, self.plan.address.shape)

    @cached_property
    def _first_elements(self) -> Array:
        shape = self.plan.address.shape
        within = tuple(1 if axis in self.write_axes else size for axis, size in enumerate(shape))
        return reindexed(np.arange(math.prod(within)), within, shape)

    def write_of(self, elements: Any) -> Any:
        """The write that each of these elements of the update space belongs to."""
        return reindexed(elements, self.plan.address.shape, self.write_shape)

    @cached_property
    def unpromised(self) -> Array:
        """For each flat cell of the result, whether the framework may legally give another value."""
        plan, result, old = self.plan, self.flat_result, self.plan.target.array
        marks = np.zeros(result.size, bool)
        if self._order_is_open and not self.grouped.carry_the_same:
            for batch in self.grouped.batches(self.grouped.loads[1] > 1):
                olds = np.repeat(old.flat[batch.cells], batch.loads, 0) if plan.reduction.uses_old else None
                values = plan.left_by(plan.converted(batch.values), olds)
                marks[batch.cells] = batch.any(~same_value(values, batch.firsts(values)))
        elif self._nan_is_open and np.any(result != result):
            for batch in self.grouped.batches(self.grouped.loads[1] > 0):
                values, olds, ends = plan.converted(batch.values), old.flat[batch.cells], result[batch.cells]
                has_number = batch.any(values == values) | ((olds == olds) & plan.reduction.uses_old)
                marks[batch.cells] = (ends != ends) & has_number
        return marks

    @property
    def _order_is_open(self) -> bool:
        return self.plan.reduction.overwrites and not self.plan.is_gather and self.plan.address.size > 0

    @property
    def _nan_is_open(self) -> bool:
        return self.plan.reduction.kind in ("min", "max") and not self.plan.reduction.nan_promised

    def write(self, number: int) -> Write:
        address = self.plan.address
        at = position_of(number, self.write_shape)
        position = tuple(p if axis in self.write_axes else None for axis, p in enumerate(at))
        elements = self.elements_of(number)
        lookups = tuple(self._lookup(axis, at) for axis, _, _ in address.indexed())
        return Write(number, position, lookups, elements, self.grouped.destination_of(elements))

    def cell(self, flat: int, elements: Array | None = None) -> Cell:
        """The history of one cell of a scatter's result. A caller may know the `elements` that reach it."""
        elements = self.grouped.elements_at(flat) if elements is None else elements
        values = self.value_of(elements)
        old, result = self.plan.target.array.flat[flat], self.flat_result[flat]
        others = self._others(old, values, result) if elements.size else ()
        position = position_of(flat, self.plan.result_shape)
        return Cell(position, old, elements, values, result, self._winner(old, values), others)

    def _lookup(self, axis: int, at: tuple[int, ...]) -> Lookup:
        address = self.plan.address
        coordinate, size = address.coordinates[axis], address.target_shape[axis]
        assert coordinate.index is not None
        cell = coordinate.index.cell_at(at)
        value = coordinate.index.array.flat[cell]
        bounds, given, extent = coordinate.bounds, int(value), coordinate.extent(address.shape)
        start, kept = bounds.resolve(np.asarray(value), size, extent)
        fate: Fate
        if not kept:
            fate = "refused" if (bounds.below if given < 0 else bounds.above) == "refuse" else "dropped"
        elif start == given:
            fate = "direct"
        else:
            fate = (
                "wrapped"
                if bounds.above == "modulo" or (bounds.wrap and start == given + size)
                else "clipped"
            )
        if coordinate.index.mask_cells is not None:
            cell = int(coordinate.index.mask_cells.flat[cell])
        return Lookup(axis, coordinate.index.name, cell, given, int(start) if kept else None, fate, extent)

    def _winner(self, old: Any, values: Array) -> int | None:
        reduction = self.plan.reduction
        if reduction.overwrites:
            return values.size - 1
        if reduction.kind not in ("min", "max"):
            return None
        if not values.size:
            return -1
        # A knock-out in which neighbours meet keeps the order of ties, and needs few rounds.
        places = np.arange(-int(reduction.uses_old), values.size)
        entrants = np.append(values, np.asarray(old).astype(values.dtype))
        if reduction.nan == "skip":
            places = places[(entrants[places] == entrants[places]) | (places == places[0])]
        while places.size > 1:
            left, right = places[: places.size - 1 : 2], places[1::2]
            winners = np.where(replaces(entrants[left], entrants[right], reduction), right, left)
            places = np.append(winners, places[2 * right.size :])
        return int(places[0])

    def _others(self, old: Any, values: Array, result: Any) -> tuple[Any, ...]:
        reduction = self.plan.reduction
        if self._order_is_open:
            values = self.plan.left_by(values, old)
            if same_value(values, values[0]).all():
                return ()
        elif self._nan_is_open and result != result:
            olds = np.full(int(reduction.uses_old), old).astype(values.dtype)
            numbers = np.append(olds, values)
            numbers = numbers[numbers == numbers]
            if not numbers.size:
                return ()
            values = self.plan.stored(np.array([numbers.max() if reduction.kind == "max" else numbers.min()]))
        else:
            return ()
        return tuple(np.unique(values[~same_value(values, result)]))


def same_value(a: Array, b: Array) -> Array:
    """Equality under which NaN is itself."""
    return (a == b) | ((a != a) & (b != b))
