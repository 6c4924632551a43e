"""The updates that reach some cells, and the terms that those cells add or multiply."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ..backends import execute
from ..core.addressing import Address
from ..core.arrays import Arg, Array
from ..core.plan import Plan
from ..core.trace import Trace


def at_destinations(table: Array, address: Address) -> Array:
    """For each update, in order, its cell's entry in a flat `table`, or 0 if it goes nowhere."""
    return execute(Plan(Arg("table", table.reshape(address.target_shape)), address)).reshape(-1)


@dataclass(frozen=True)
class Arrivals:
    """The updates that reach `cells`, which are distinct flat cells, in the order of the update space.

    `elements` are their flat places in that space, and `slots` the places of their cells in `cells`.
    """

    plan: Plan
    cells: Array
    elements: Array
    slots: Array
    values: Array

    @classmethod
    def at(cls, trace: Trace, cells: Array) -> "Arrivals":
        numbers = np.zeros(trace.plan.target.size, np.min_scalar_type(cells.size))
        numbers[cells] = np.arange(1, cells.size + 1)
        reached = at_destinations(numbers, trace.plan.address)
        elements = np.flatnonzero(reached != 0)
        slots = reached.take(elements).astype(np.intp) - 1
        return cls(trace.plan, cells, elements, slots, trace.values.take(elements))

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


@dataclass(frozen=True)
class Terms:
    """What each of `size` cells combines, in double precision. A term that is no update is an old value."""

    size: int
    slots: Array
    values: Array
    is_update: Array

    @classmethod
    def of(cls, arrivals: Arrivals, start: Array, *values: Array) -> "Terms":
        """Each cell's `start`, and for each update a term from each of `values`."""
        slots = np.concatenate([np.arange(start.size), *[arrivals.slots] * len(values)])
        return cls(start.size, slots, np.concatenate([start, *values]), np.arange(slots.size) >= start.size)

    def only(self, kept: Array) -> "Terms":
        return Terms(self.size, self.slots[kept], self.values[kept], self.is_update[kept])

    @cached_property
    def count(self) -> Array:
        return np.bincount(self.slots, minlength=self.size)

    def total(self, amounts: Array) -> Array:
        return np.bincount(self.slots, amounts, self.size).astype(float, copy=False)

    def least(self, amounts: Array) -> Array:
        least = np.full(self.size, np.inf)
        np.minimum.at(least, self.slots, amounts)
        return least

    def greatest(self, amounts: Array) -> Array:
        return -self.least(-amounts)


class Outcomes(Protocol):
    """What the orders and bracketings of some cells' terms can give. Each array has a value for each cell."""

    def allow(self, actual: Array) -> Array:
        """False only where none of them gives the value."""

    @property
    def tolerance(self) -> Array:
        """How far rounding may move the result."""

    @property
    def hide_an_update(self) -> Array:
        """Where an allowed value might also come about with one of the updates lost."""


def between(low: Array, actual: Array, high: Array) -> Array:
    """Whether finite values lie in a range. An integer result is truncated, and so are the ends."""
    if actual.dtype.kind in "iu":
        low, high = np.trunc(low), np.trunc(high)
    seen = actual.astype(float)
    return np.isfinite(seen) & (low <= seen) & (seen <= high)
