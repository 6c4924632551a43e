"""Settle most cells of a very large sum with two more runs of the engine, and no list of their terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..backends import execute
from ..core.addressing import Address, Coordinate, aligned
from ..core.arrays import Arg, Array, without_repeats
from ..core.plan import Plan
from ..core.reductions import ADD
from ..core.trace import Trace
from .precision import Precision, precision
from .sums import DIVIDING_ROUNDINGS, SCALING_ROUNDINGS

# Where the roundings of a cell total more than this, first-order bounds are neither tight nor safe.
MOST_ROUNDOFF = 1 / 64
SECOND_ORDER = 1 + 4 * MOST_ROUNDOFF
# What one update is enough to show is looked for among this many first, and then among ever more.
FIRST_LOOK, GROWTH = 2**16, 4


def can_check_coarsely(plan: Plan) -> bool:
    reduction, (step, work, result) = plan.reduction, plan.dtypes
    is_sum = reduction.kind in ("add", "sub", "mean") and not reduction.overwrites
    is_wide = step == work == result and work in (np.float32, np.float64)
    return is_sum and is_wide


@dataclass(frozen=True)
class CoarseCheck:
    """Both the reference and a legal value are within the bound of `sums` of the exact sum, and so within
    twice that of each other. Each array has a value for each flat cell.
    """

    plan: Plan
    reference: Array
    update_counts: Array

    def sort(self, actual: Array, differs: Array) -> tuple[Array, Array]:
        """Of the cells that differ from the reference, those that are wrong, and those left open."""
        distance = np.abs(actual - self.reference)
        is_far = ~(distance <= self.tolerance)
        is_open = self.is_unbounded | (~is_far & self._may_be_exact)
        return differs & is_far & ~is_open, differs & is_open

    def doubt(self) -> tuple[int | None, Array]:
        """A cell that is sure to have room for a lost update, if there is one, and the cells left open."""
        plan, is_open = self.plan, self.is_unbounded | (self._may_be_whole & ~self._is_whole)
        room = np.where(is_open, 0, self.tolerance * (2 / self._scale if self._scale else 0))
        is_mean = plan.reduction.kind == "mean"
        if is_mean:
            room *= self._count
        if room.any():
            for address in _looks(plan.address):
                values = Trace(replace(plan, address=address), None).values
                sizes, rooms = np.abs(values), _at_destinations(room, address)
                hidden = (sizes <= rooms) & (sizes > 0)
                if is_mean:
                    # An update near a mean can be lost from both its sum and its count.
                    means = np.where(self.update_counts + plan.reduction.uses_old > 1, self.reference, np.nan)
                    hidden |= np.abs(values - _at_destinations(means, address)) < rooms
                if hidden.any():
                    cells = np.arange(room.size, dtype=np.min_scalar_type(room.size))
                    return int(_at_destinations(cells, address)[hidden.argmax()]), is_open
        return None, is_open

    @property
    def _precision(self) -> Precision:
        return precision(self.reference.dtype).scaled_by(self._scale)

    @property
    def _scale(self) -> float:
        scale = self.plan.scale
        return 1.0 if scale is None else abs(float(scale.array.real))

    @cached_property
    def _magnitude(self) -> Array:
        """The same sum or mean, of the terms' magnitudes."""
        plan, dtype = self.plan, self.reference.dtype
        assert plan.updates is not None
        kind, sizes = plan.reduction.kind, np.abs(plan.converted(without_repeats(plan.updates.array)))
        magnitudes = replace(
            plan,
            target=Arg(plan.target.name, np.abs(plan.target.array.real.astype(dtype, copy=False))),
            updates=replace(plan.updates, array=np.broadcast_to(sizes, plan.updates.array.shape)),
            scale=plan.scale and Arg(plan.scale.name, np.array(self._scale, dtype)),
            reduction=replace(plan.reduction, kind="add" if kind == "sub" else kind),
        )
        return execute(magnitudes).reshape(-1)

    @cached_property
    def _count(self) -> Array:
        """The updates and the old value. A count that stalls is far past `MOST_ROUNDOFF`."""
        return (self.update_counts + 1).astype(self.reference.dtype, copy=False)

    @cached_property
    def tolerance(self) -> Array:
        own, is_mean = self._precision, self.plan.reduction.kind == "mean"
        roundings = self._count + (
            2 * SCALING_ROUNDINGS * (self._scale != 1) + DIVIDING_ROUNDINGS * is_mean - 1
        )
        # No partial sum passes the terms of one sign, which total at most half of this.
        tolerance = self._magnitude + np.abs(self.reference)
        tolerance *= own.roundoff * SECOND_ORDER
        tolerance += 4 * own.flushed
        tolerance *= roundings
        tolerance[self._is_whole | (self._count == 1)] = 0
        return tolerance

    @cached_property
    def is_unbounded(self) -> Array:
        own, magnitude = self._precision, self._magnitude
        if self.plan.reduction.kind == "mean":
            magnitude = magnitude * self._count
        return ~(magnitude < own.greatest / 4) | (self._count > MOST_ROUNDOFF / own.roundoff)

    @property
    def _may_be_exact(self) -> Array:
        return (self._count <= 2) | self._may_be_whole

    @cached_property
    def _may_be_whole(self) -> Array:
        """Where the terms may be whole numbers that add exactly."""
        plan, reference = self.plan, self.reference
        if plan.reduction.kind == "mean":
            return np.full(reference.size, self._updates_are_whole)
        may_be = reference == np.rint(reference)
        cells = np.flatnonzero(may_be)
        old = plan.target.array.reshape(-1)[cells].real * plan.reduction.uses_old
        is_small = self._magnitude[cells] < self._precision.exact_up_to
        may_be[cells] = is_small & (old == np.rint(old)) & (self._count[cells] > 1)
        return may_be

    @cached_property
    def _is_whole(self) -> Array:
        is_sum = self.plan.reduction.kind != "mean"
        return self._may_be_whole & (is_sum and self._scale.is_integer() and self._updates_are_whole)

    @cached_property
    def _updates_are_whole(self) -> bool:
        plan = self.plan
        assert plan.updates is not None
        values = plan.converted(without_repeats(plan.updates.view(plan.address.shape))).reshape(-1)
        blocks = (values[start : start + FIRST_LOOK] for start in range(0, values.size, FIRST_LOOK))
        return all(np.array_equal(block, np.rint(block)) for block in blocks)


def _looks(address: Address) -> Iterator[Address]:
    """Addresses of ever more of the updates. Operands are cropped to each, but a window must stay whole."""
    windows = {coordinate.along for _, coordinate, _ in address.indexed()}
    shape = list(address.shape)
    if axes := set(range(len(shape))) - windows:
        longest = max(axes, key=shape.__getitem__)
        shape[longest] = max(shape[longest] * FIRST_LOOK // address.size, 1)
        while shape[longest] * 2 <= address.shape[longest]:
            yield replace(address, shape=tuple(shape))
            shape[longest] *= GROWTH
    yield address


def update_counts(address: Address) -> Array:
    """How many updates reach each flat cell, as float32, which stalls at 2**24.

    The engine counts faster than `Rows.load_map`, with which a check of single elements takes twice as long.
    """
    narrow = _without_whole_axes(address)
    ones = aligned(Arg("ones", np.ones((), np.float32)), narrow.shape)
    counts = execute(Plan(Arg("counts", np.zeros(narrow.target_shape, np.float32)), narrow, ones, ADD))
    return np.broadcast_to(counts, address.target_shape).reshape(-1)


def _at_destinations(table: Array, address: Address) -> Array:
    """For each update, in order, its cell's entry in a flat `table`, or 0 if it goes nowhere."""
    return execute(Plan(Arg("table", table.reshape(address.target_shape)), address)).reshape(-1)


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
