"""What a plan did, update by update and cell by cell. Each part is computed when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from .arrays import Array, Shape, kind
from .plan import Plan
from .reductions import combine, replaces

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

    @cached_property
    def destinations(self) -> Array:
        """For each element of the update space, in order, its flat cell in the target, or -1."""
        return self.plan.address.destinations().reshape(-1)

    @cached_property
    def values(self) -> Array:
        """For each element of the update space, the value it carries, converted but not yet scaled."""
        plan = self.plan
        if plan.updates is None:
            assert self.result is not None
            return self.result.reshape(-1)
        view = plan.updates.view(plan.address.shape)
        with np.errstate(all="ignore"):
            view = (view.real if kind(plan.dtypes[0]) not in "cb" else view).astype(
                plan.dtypes[0], copy=False
            )
        return np.broadcast_to(view, plan.address.shape).reshape(-1)

    @cached_property
    def sources(self) -> Array:
        """For each element of the update space, its flat cell in the updates, or in a gather's result."""
        address = self.plan.address
        if self.plan.updates is None:
            return np.arange(address.size)
        return np.broadcast_to(self.plan.updates.cells(address.shape), address.shape).reshape(-1)

    @cached_property
    def readers(self) -> Array:
        """For each flat cell of the updates, or of a gather's result, an element that reads it, or -1."""
        updates = self.plan.updates
        readers = np.full(self.plan.address.size if updates is None else updates.array.size, -1)
        readers[self.sources] = np.arange(self.sources.size)
        return readers

    @cached_property
    def detours(self) -> Array:
        """The writes with an index that is wrapped, clipped, dropped or refused."""
        address, off_axis = self.plan.address, np.zeros(self.write_shape, bool)
        for axis, coordinate, index in address.indexed():
            given = index.view(address.shape)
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
        return int(np.prod(self.write_shape))

    @cached_property
    def write_numbers(self) -> Array:
        """For each element of the update space, the write that it belongs to."""
        numbers = np.arange(self.write_count).reshape(self.write_shape)
        return np.broadcast_to(numbers, self.plan.address.shape).reshape(-1)

    @cached_property
    def unpromised(self) -> Array:
        """For each flat cell of the result, whether the framework may legally give another value."""
        assert self.result is not None
        marks = np.zeros(self.result.size, bool)
        reduction = self.plan.reduction
        if self.plan.is_gather:
            return marks
        lands = self.destinations >= 0
        cells, values = self.destinations[lands], self.values[lands]
        if reduction.overwrites and not reduction.order_promised:
            values = self._as_left(self.plan.target.array.reshape(-1)[cells], values)
            one = np.zeros(self.result.size, values.dtype)
            one[cells] = values
            marks[cells[~same_value(values, one[cells])]] = True
        elif reduction.kind in ("min", "max") and not reduction.nan_promised:
            result, old = self.result.reshape(-1), self.plan.target.array.reshape(-1)
            has_number = (old == old) & reduction.uses_old
            has_number[cells[values == values]] = True
            marks = (result != result) & has_number
        return marks

    def write(self, number: int) -> Write:
        address = self.plan.address
        at = tuple(map(int, np.unravel_index(number, self.write_shape))) if address.shape else ()
        position = tuple(p if axis in self.write_axes else None for axis, p in enumerate(at))
        elements: Array = np.zeros((), np.intp)
        for size, p in zip(address.shape, position, strict=True):
            elements = np.add.outer(elements * size, np.arange(size) if p is None else p)
        elements = np.reshape(elements, -1)
        lookups = tuple(self._lookup(axis, at) for axis in self._index_views)
        return Write(number, position, lookups, elements, self.destinations[elements])

    def cell(self, flat: int) -> Cell:
        """The history of one cell of a scatter's result."""
        assert self.result is not None
        elements = np.flatnonzero(self.destinations == flat)
        values = self.values[elements]
        old, result = self.plan.target.array.flat[flat], self.result.flat[flat]
        position = tuple(map(int, np.unravel_index(flat, self.result.shape))) if self.result.ndim else ()
        others = self._others(old, values, result) if self.unpromised[flat] else ()
        return Cell(position, old, elements, values, result, self._winner(old, values), others)

    @cached_property
    def _index_views(self) -> dict[int, tuple[Array, Array]]:
        shape = self.plan.address.shape
        return {
            axis: (
                np.broadcast_to(index.view(shape), self.write_shape),
                np.broadcast_to(index.cells(shape), self.write_shape),
            )
            for axis, _, index in self.plan.address.indexed()
        }

    def _lookup(self, axis: int, at: tuple[int, ...]) -> Lookup:
        address = self.plan.address
        coordinate, size = address.coordinates[axis], address.target_shape[axis]
        assert coordinate.index is not None
        values, cells = self._index_views[axis]
        bounds, given, extent = coordinate.bounds, int(values[at]), coordinate.extent(address.shape)
        start, kept = bounds.resolve(np.asarray(values[at]), size, extent)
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
        return Lookup(
            axis, coordinate.index.name, int(cells[at]), given, int(start) if kept else None, fate, extent
        )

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
        if not reduction.overwrites:
            numbers = np.append(np.asarray(old).astype(values.dtype), values)
            numbers = numbers[numbers == numbers]
            values = np.array([numbers.max() if reduction.kind == "max" else numbers.min()])
        values = self._as_left(old, values)
        return tuple(np.unique(values[~same_value(values, result)]))

    def _as_left(self, old: Any, values: Array) -> Array:
        """What each value leaves in its cell if it wins."""
        assert self.result is not None
        with np.errstate(all="ignore"):
            if self.plan.reduction.old == "reread":
                values = combine(np.asarray(old).astype(values.dtype), values, self.plan.reduction)
            return (values if kind(self.result.dtype) in "cb" else values.real).astype(
                self.result.dtype, copy=False
            )


def same_value(a: Array, b: Array) -> Array:
    """Equality under which NaN is itself."""
    return (a == b) | ((a != a) & (b != b))
