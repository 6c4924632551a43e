"""Which updates reach which cells, at a cost that goes with the index and not with the updates.

A *row* is the widest slice of the updates that moves whole: one element, a row that an index value moves, or
a row whose index was expanded to its width. A *write*, in a `Trace`, is one entry of the index.
A `Trace`, the findings and the checker's `Arrivals` all take their answer from here.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .addressing import Address, Fixed, Operand
from .arrays import Array, Shape, reindexed, to_host, without_repeats
from .plan import Plan
from .rules import subscript

# Updates are read about this many at a time, as they may be broadcast to far more than fits in memory.
BATCH = 2**18


@dataclass(frozen=True)
class Batch:
    """All the rows to some heads, in groups by head, and cut to some of their `columns`.

    `values` holds the rows in `numbers`, and `cells` those of the target, one for each group.
    """

    numbers: Array
    loads: Array
    columns: range
    cells: Array
    values: Array

    @cached_property
    def starts(self) -> Array:
        """The first row of each group."""
        return np.cumsum(self.loads) - self.loads

    def firsts(self, values: Array) -> Array:
        """For each row, the first of its group."""
        return values[self.starts.repeat(self.loads)]

    def any(self, marks: Any) -> Array:
        """For each cell, whether one of its values is marked."""
        return np.logical_or.reduceat(marks, self.starts)


@dataclass
class Rows:
    """`carried` are the axes of the update space that a row moves whole. `shape` has size 1 on those.

    `heads` has the first flat cell that each row reaches, or -1. Two rows meet only if their heads do.
    The plan's index is on the host. Its target and updates may be on a GPU.
    """

    plan: Plan
    carried: tuple[int, ...]
    shape: Shape
    heads: Array

    @classmethod
    def of(cls, plan: Plan) -> "Rows":
        address = plan.address
        carried = _carried_axes(address)
        shape = tuple(1 if axis in carried else size for axis, size in enumerate(address.shape))
        return cls(plan, carried, shape, replace(address, shape=shape).destinations().reshape(-1))

    def over(self, plan: Plan) -> "Rows":
        """The same rows, with all that is known of them, for a plan on copies of the same arrays."""
        rows = copy.copy(self)
        rows.plan = plan
        return rows

    @cached_property
    def greatest(self) -> float:
        """The largest size of a real update, or NaN if one is NaN."""
        assert self.plan.updates is not None
        updates = without_repeats(self.plan.updates.array).real
        with np.errstate(all="ignore"):
            return max(float(updates.max()), -float(updates.min()))

    @cached_property
    def offsets(self) -> Array:
        """How far each cell of a row lies from its head."""
        address = self.plan.address
        offsets = np.zeros(1, np.int64)
        for axis in self.carried:
            stride = sum(
                coordinate.step * math.prod(address.target_shape[n + 1 :])
                for n, coordinate in enumerate(address.coordinates)
                if coordinate.along == axis
            )
            offsets = np.add.outer(offsets, np.arange(address.shape[axis]) * stride).reshape(-1)
        return offsets

    @cached_property
    def loads(self) -> tuple[Array, Array]:
        """The heads that are reached, in order, and how many rows reach each."""
        return np.unique(self.heads[self.heads >= 0], return_counts=True)

    @property
    def carry_the_same(self) -> bool:
        """Whether the updates are broadcast over the rows."""
        assert self.plan.updates is not None
        view = without_repeats(self.plan.updates.view(self.plan.address.shape))
        return all(size == 1 or axis in self.carried for axis, size in enumerate(view.shape))

    def shared_cells(self) -> Array:
        """The flat cells that several rows reach, in order."""
        heads, loads = self.loads
        return np.sort(np.add.outer(heads[loads > 1], self.offsets), axis=None)

    def reaching(self, heads: Array) -> Array:
        """The rows that reach these heads, by head and then in their own order."""
        numbers = np.flatnonzero(np.isin(self.heads, heads))
        count = self.heads.size
        if count * self.plan.target.size >= 2**63:
            return numbers[np.argsort(self.heads[numbers], kind="stable")]
        # One key that holds both sorts several times faster.
        return (np.sort(self.heads[numbers] * count + numbers) % max(count, 1)).astype(np.intp)

    def values(self, numbers: Array, columns: range | None = None) -> Array:
        """The updates of these rows, as they were given."""
        assert self.plan.updates is not None
        full = self.plan.address.shape
        others = [axis for axis in range(len(full)) if axis not in self.carried]
        view = np.broadcast_to(self.plan.updates.view(full), full).transpose(*others, *self.carried)
        at = np.unravel_index(numbers, (1, *(full[axis] for axis in others)))
        if columns is None or len(columns) == self.offsets.size:
            return to_host(view[None][at]).reshape(numbers.size, self.offsets.size)
        within = np.unravel_index(np.array(columns), view.shape[len(others) :])
        return to_host(view[None][(*(axis[:, None] for axis in at), *within)])

    def batches(self, chosen: Array) -> Iterator[Batch]:
        """The rows to those heads of `loads` that are `chosen`."""
        heads, loads = (each[chosen] for each in self.loads)
        if not heads.size:
            return
        width, ends = self.offsets.size, np.cumsum(loads)
        cuts = np.flatnonzero(np.diff(ends * width // BATCH)) + 1
        parts = np.split(self.reaching(heads), ends[cuts - 1]), np.split(heads, cuts), np.split(loads, cuts)
        for numbers, own_heads, own_loads in zip(*parts, strict=True):
            step = max(2 * BATCH // numbers.size, 1)
            for start in range(0, width, step):
                cells = np.add.outer(own_heads, self.offsets[start : start + step])
                columns = range(start, start + cells.shape[1])
                yield Batch(numbers, own_loads, columns, cells, self.values(numbers, columns))

    def destination_of(self, elements: Any) -> Any:
        """The flat cell that each of these elements of the update space reaches, or -1."""
        full = self.plan.address.shape
        heads = self.heads[reindexed(elements, full, self.shape)]
        return np.where(heads < 0, -1, heads + self.offsets[reindexed(elements, full, self._carried_shape)])

    def elements(self, numbers: Any, columns: Any = 0) -> Any:
        """Where these cells of these rows are in the update space."""
        full = self.plan.address.shape
        return reindexed(numbers, self.shape, full) + reindexed(columns, self._carried_shape, full)

    def arriving(self, cells: Array) -> tuple[Array, Array]:
        """The elements that reach some distinct flat cells, and for each its cell's place among those."""
        columns, fits = self._columns_at(cells)
        # The extra item is for a head of -1.
        places = np.zeros(self.plan.target.size + 1, np.min_scalar_type(cells.size))
        is_wanted = np.zeros(places.size, bool)
        places[cells], is_wanted[(cells - self.offsets[columns])[fits]] = np.arange(1, cells.size + 1), True
        numbers, columns = np.flatnonzero(is_wanted.take(self.heads)), np.unique(columns)
        found = places.take(np.add.outer(self.heads.take(numbers), self.offsets[columns]))
        return self.elements(numbers[:, None], columns)[found > 0], found[found > 0].astype(np.intp) - 1

    def elements_at(self, flat: int) -> Array:
        """`arriving` for one cell, with no table as large as the target."""
        column, fits = self._columns_at(flat)
        numbers = np.flatnonzero(self.heads == flat - self.offsets[column]) if fits else np.zeros(0, np.intp)
        return self.elements(numbers, column)

    def load_at(self, flat: int) -> int:
        """How many there are, without a search through the rows."""
        (column, fits), (heads, loads) = self._columns_at(flat), self.loads
        place = heads.searchsorted(head := flat - self.offsets[column])
        return int(loads[place]) if fits and place < heads.size and heads[place] == head else 0

    def busiest(self, elements: Array) -> int:
        """The first of the most crowded cells that these elements reach. They must all land."""
        heads, loads = self.loads
        own = self.heads[reindexed(elements, self.plan.address.shape, self.shape)]
        return int(self.destination_of(elements[loads[heads.searchsorted(own)].argmax()]))

    def load_map(self) -> Array:
        """How many updates reach each cell of the target, with size 1 on the axes that every row spans."""
        address, (heads, loads) = self.plan.address, self.loads
        walks = [coordinate.along for coordinate in address.coordinates]
        spanned = [
            along in self.carried and walks.count(along) == 1 and address.shape[along] == size
            for along, size in zip(walks, address.target_shape, strict=True)
        ]
        shape = tuple(1 if whole else size for whole, size in zip(spanned, address.target_shape, strict=True))
        flattened = {along for along, whole in zip(walks, spanned, strict=True) if whole}
        corner = tuple(0 if axis in flattened else slice(None) for axis in range(len(address.shape)))
        offsets = self.offsets.reshape(self._carried_shape)[corner].reshape(-1)
        counts = np.zeros(math.prod(shape), np.intp)
        counts[reindexed(np.add.outer(heads, offsets), address.target_shape, shape)] = loads[:, None]
        return counts.reshape(shape)

    @cached_property
    def _carried_shape(self) -> Shape:
        return tuple(size if axis in self.carried else 1 for axis, size in enumerate(self.plan.address.shape))

    def _columns_at(self, cells: Any) -> tuple[Any, Any]:
        """Which of its columns a row would have to put in each flat cell, and whether any row can."""
        address, columns, fits = self.plan.address, cells * 0, True
        for axis in self.carried:
            n, coordinate = next((n, c) for n, c in enumerate(address.coordinates) if c.along == axis)
            at = cells // math.prod(address.target_shape[n + 1 :]) % address.target_shape[n]
            position, between = divmod(at - coordinate.start, coordinate.step)
            fits = fits & (between == 0) & (position >= 0) & (position < address.shape[axis])
            columns = (columns * address.shape[axis] + position) * fits
        return columns, fits & (cells >= self.offsets[columns])

    def position(self, head: int) -> tuple[str, ...]:
        """Where a row lands, with a slice on each axis that it carries."""
        address, target = self.plan.address, self.plan.target
        if self.plan.is_flat:
            return tuple(map(str, np.unravel_index(head, target.shape)))
        parts = []
        at = np.unravel_index(head, target.shape)
        for coordinate, start, size in zip(address.coordinates, at, target.shape, strict=True):
            count = coordinate.extent(address.shape) if coordinate.along in self.carried else 1
            parts.append(_slice_text(int(start), count, coordinate.step, size))
        return tuple(parts)

    def place(self, head: int) -> str:
        """Such as "position 6", or "position (:, 6, :)"."""
        parts = self.position(head)
        if len(parts) > 1 and set(parts[1:]) == {":"} and ":" not in parts[0]:
            return f"row {parts[0]}"
        return f"position {parts[0]}" if len(parts) == 1 else f"position ({', '.join(parts)})"

    def part(self, operand: Operand, number: int) -> str:
        """The part of an argument that one row reads, such as `src[2, :]`."""
        at = np.unravel_index(number, self.shape)
        if operand.flat or operand.mask is not None:
            cell = np.broadcast_to(operand.cells(self.shape), self.shape)[at]
            return subscript(operand.name, np.unravel_index(cell, operand.argument.shape))
        parts: list[object] = []
        for axis, size in zip(operand.axes, operand.array.shape, strict=True):
            if isinstance(axis, Fixed):
                parts.append(axis.position)
            elif axis in self.carried:
                parts.append(_slice_text(0, self.plan.address.shape[axis], 1, size))
            else:
                parts.append(at[axis])
        return subscript(operand.name, tuple(parts))


def _carried_axes(address: Address) -> tuple[int, ...]:
    walked = {c.along for c in address.coordinates if c.index is None and c.along is not None}
    walked -= {c.along for _, c, _ in address.indexed()}
    if not address.size:
        return ()
    for _, _, index in address.indexed():
        view = without_repeats(index.view(address.shape))
        walked = {axis for axis in walked if _is_constant(view, axis)}
    return tuple(sorted(walked))


def _is_constant(index: Array, axis: int) -> bool:
    along = np.moveaxis(index, axis, 0)
    return bool(np.all(along[-1] == along[0]) and np.all(along == along[0]))


def _slice_text(start: int, count: int, step: int, size: int) -> str:
    if count == 1:
        return str(start)
    if (count, step) == (size, 1):
        return ":"
    stop = start + (count - 1) * step + (1 if step > 0 else -1)
    return f"{start}:{stop if stop >= 0 else ''}" + (f":{step}" if step != 1 else "")
