"""Find the updates that reach some cells. The passes over the whole index are plans, run by the engine."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..backends import execute
from ..core.addressing import Address, Coordinate, aligned
from ..core.arrays import Arg, Array
from ..core.plan import Plan
from ..core.reductions import ADD
from ..core.trace import Trace


def update_counts(address: Address) -> Array:
    """How many updates reach each flat cell, as float32, which stalls at 2**24."""
    narrow = _without_whole_axes(address)
    ones = aligned(Arg("ones", np.ones((), np.float32)), narrow.shape)
    counts = execute(Plan(Arg("counts", np.zeros(narrow.target_shape, np.float32)), narrow, ones, ADD))
    return np.broadcast_to(counts, address.target_shape).reshape(-1)


def at_destinations(table: Array, address: Address) -> Array:
    """For each update, in order, its cell's entry in a flat `table`, or 0 if it goes nowhere."""
    return execute(Plan(Arg("table", table.reshape(address.target_shape)), address)).reshape(-1)


@dataclass(frozen=True)
class Arrivals:
    """The updates that reach `cells`, which are distinct flat cells. Each cell's are in their own order.

    `elements` are their flat places in the update space, and `slots` the places of their cells in `cells`.
    """

    plan: Plan
    cells: Array
    elements: Array
    slots: Array
    values: Array

    @classmethod
    def at(cls, trace: Trace, cells: Array) -> "Arrivals":
        if 0 < cells.size * trace.write_count < trace.plan.address.size // 4:
            # Where each index moves a long slice, it is quicker to search the index for each cell.
            found = [trace.grouped.elements_at(cell) for cell in cells.tolist()]
            elements, slots = np.concatenate(found), np.arange(cells.size).repeat(list(map(len, found)))
            return cls(trace.plan, cells, elements, slots, trace.value_of(elements))
        numbers = np.zeros(trace.plan.target.size, np.min_scalar_type(cells.size))
        numbers[cells] = np.arange(1, cells.size + 1)
        reached = at_destinations(numbers, trace.plan.address)
        elements = np.flatnonzero(reached != 0)
        slots = reached.take(elements).astype(np.intp) - 1
        return cls(trace.plan, cells, elements, slots, trace.values.take(elements))

    def first(self, updates: int) -> "Arrivals":
        """Just the first cells: at least one, and as many as have this many updates between them."""
        count = max(int(np.cumsum(self.counts).searchsorted(updates, "right")), 1)
        kept = self.slots < count
        return Arrivals(
            self.plan, self.cells[:count], self.elements[kept], self.slots[kept], self.values[kept]
        )

    @property
    def old(self) -> Array:
        return self.plan.target.array.flat[self.cells]

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.slots, minlength=self.cells.size)

    def any(self, flags: Array) -> Array:
        """For each cell, whether one of its updates is flagged."""
        found = np.zeros(self.cells.size, bool)
        found[self.slots[flags]] = True
        return found


def _without_whole_axes(address: Address) -> Address:
    """Size 1 on each axis that goes whole from the updates to the target, along which counts are equal."""
    shape, target_shape = list(address.shape), list(address.target_shape)
    followed = {axis for _, _, index in address.indexed() for axis in index.follows}
    walks = [coordinate.along for coordinate in address.coordinates]
    for axis, (along, coordinate) in enumerate(zip(walks, address.coordinates, strict=True)):
        if along is None or along in followed or walks.count(along) > 1:
            continue
        if coordinate == Coordinate(along=along) and shape[along] == target_shape[axis]:
            shape[along] = target_shape[axis] = 1
    return replace(address, shape=tuple(shape), target_shape=tuple(target_shape))
