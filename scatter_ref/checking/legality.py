"""Which cells of an output hold a value that the framework could have given."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..core.arrays import Array, kind
from ..core.trace import Trace, same_value
from .arrivals import Arrivals
from .coarse import CoarseCheck, can_check_coarsely, update_counts
from .precision import flush
from .products import products_of
from .sums import sums_of
from .terms import LegalResults

MOST_CHECKED_FINELY = 2_000_000
# The terms of about this many updates are listed at a time, which bounds the memory.
BATCH = 2**21
# One cell is enough to raise a doubt, so the search for it starts with fewer.
FIRST_BATCH = 2**16


@dataclass(frozen=True)
class Checker:
    """Holds outputs, of the result's shape and dtype, to one trace. Cells are flat.

    One that `is_coarse` lists the terms of a sum only for the cells that a `CoarseCheck` leaves open.
    """

    trace: Trace
    is_coarse: bool
    _found: dict[bytes, Arrivals] = field(default_factory=dict)

    @classmethod
    def of(cls, trace: Trace) -> "Checker":
        return cls(trace, trace.plan.address.size > MOST_CHECKED_FINELY)

    def arrivals(self, cells: Array) -> Arrivals:
        """The updates that reach a few cells. They are kept, as the search reads the whole index."""
        if (key := cells.tobytes()) not in self._found:
            self._found[key] = Arrivals.at(self.trace, cells)
        return self._found[key]

    @np.errstate(all="ignore")
    def wrong_cells(self, actual: Array) -> Array:
        actual = actual.reshape(-1)
        wrong = ~same_value(actual, self.trace.flat_result)
        if self.trace.plan.is_gather or not wrong.any():
            return np.flatnonzero(wrong)
        wrong, is_open = self._coarse.sort(actual, wrong) if self._coarse else (wrong, wrong)
        for cells in self._batches(np.flatnonzero(is_open), BATCH):
            wrong[cells] = ~self._allows(Arrivals.at(self.trace, cells), actual[cells])
        return np.flatnonzero(wrong)

    @np.errstate(all="ignore")
    def tolerances(self, arrivals: Arrivals) -> Array:
        """How far rounding may move each of these cells."""
        if not self._rounds:
            return np.zeros(arrivals.cells.size)
        if self._coarse and not self._coarse.is_unbounded[arrivals.cells].any():
            return self._coarse.tolerance[arrivals.cells]
        return np.where(arrivals.counts > 0, self._legal_results(arrivals).tolerance, 0)

    @np.errstate(all="ignore")
    def doubtful_cell(self) -> int | None:
        """A cell in which a legal value could also come about with an update lost."""
        if not self._rounds:
            return None
        size = self.trace.plan.target.size
        cell, is_open = self._coarse.doubt() if self._coarse else (None, np.ones(size, bool))
        if cell is not None:
            return cell
        for cells in self._batches(np.flatnonzero(is_open), FIRST_BATCH):
            if (hides := self._legal_results(Arrivals.at(self.trace, cells)).hide_an_update).any():
                return int(cells[hides.argmax()])
        return None

    @cached_property
    def counts(self) -> Array:
        """How many updates reach each cell."""
        return update_counts(self.trace.plan.address)

    @cached_property
    def _coarse(self) -> CoarseCheck | None:
        applies = self.is_coarse and can_check_coarsely(self.trace.plan)
        return CoarseCheck(self.trace.plan, self.trace.flat_result, self.counts) if applies else None

    @property
    def _rounds(self) -> bool:
        plan = self.trace.plan
        picks = plan.reduction.overwrites or plan.reduction.kind in ("min", "max")
        return not picks and kind(plan.dtypes[1]) in "fc" and kind(plan.dtypes[2]) != "b"

    def _batches(self, cells: Array, first: int) -> list[Array]:
        if not cells.size or self.trace.plan.address.size <= first:
            return [cells] if cells.size else []
        counts = self.counts[cells]
        cells, ends = cells[counts > 0], np.cumsum(counts[counts > 0], dtype=float)
        cuts = np.flatnonzero(np.diff((ends - first) // BATCH)) + 1
        return [batch for batch in np.split(cells, cuts) if batch.size]

    def _legal_results(self, arrivals: Arrivals) -> LegalResults:
        if arrivals.plan.reduction.kind in ("mul", "div"):
            return products_of(arrivals, self.trace.flat_result[arrivals.cells])
        return sums_of(arrivals)

    def _allows(self, arrivals: Arrivals, actual: Array) -> Array:
        """Whether each value is a legal alternative to the reference's."""
        plan, slots, is_reached = arrivals.plan, arrivals.slots, arrivals.counts > 0
        if self._rounds:
            return self._legal_results(arrivals).allow(actual) & is_reached
        if plan.reduction.overwrites:
            return arrivals.any(same_value(plan.left_by(arrivals.values, arrivals.old[slots]), actual[slots]))
        if plan.reduction.kind in ("min", "max"):
            return _is_an_extreme(arrivals, actual, self.trace.flat_result[arrivals.cells]) & is_reached
        return np.zeros(actual.size, bool)


def _is_an_extreme(arrivals: Arrivals, actual: Array, reference: Array) -> Array:
    """Min and max are the same in any order, except where they meet NaN or flush a subnormal number."""
    plan, values, slots = arrivals.plan, arrivals.values, arrivals.slots
    reduction = plan.reduction

    def leaves(operands: Array, left: Array) -> Array:
        operands = plan.stored(operands)
        return same_value(operands, left) | same_value(flush(operands), left)

    meets_nan, is_operand = arrivals.any(values != values), arrivals.any(leaves(values, actual[slots]))
    if reduction.uses_old:
        meets_nan |= arrivals.old != arrivals.old
        is_operand |= leaves(arrivals.old, actual)
    # To a processor that flushes them, all subnormal numbers tie with zero.
    legal = is_operand & same_value(flush(actual), flush(reference))
    if not reduction.nan_promised:
        # If NaN may win or lose each comparison, any operand can be the one that is left.
        return legal | (meets_nan & is_operand)
    if reduction.nan == "skip" and reduction.old == "ignore":
        # A NaN is skipped unless it comes first, and any update may come first.
        rivals, left = flush(values), flush(actual)[slots]
        beaten = rivals > left if reduction.kind == "max" else rivals < left
        return legal | (meets_nan & is_operand & ~arrivals.any(beaten))
    return legal
