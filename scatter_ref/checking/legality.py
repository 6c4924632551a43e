"""Which cells of an output hold a value that the framework could have given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array, kind
from ..core.plan import Plan
from ..core.reductions import combine
from ..core.trace import Trace, same_value
from .rounding import Terms, judge_products, judge_sums


@dataclass(frozen=True)
class Arrivals:
    """The updates that reach `cells`, which are distinct flat cells. `slots` are places in `cells`."""

    trace: Trace
    cells: Array

    @cached_property
    def _chosen(self) -> tuple[Array, Array]:
        # The last place stays -1 for the updates that go nowhere.
        slot_of = np.full(self.trace.plan.target.size + 1, -1, np.intp)
        slot_of[self.cells] = np.arange(self.cells.size)
        slots = slot_of[self.trace.destinations]
        arrives = slots >= 0
        return slots[arrives], self.trace.values[arrives]

    @property
    def slots(self) -> Array:
        return self._chosen[0]

    @property
    def values(self) -> Array:
        return self._chosen[1]

    @property
    def old(self) -> Array:
        return self.trace.plan.target.array.reshape(-1)[self.cells]

    def any(self, flags: Array) -> Array:
        """For each cell, whether one of its updates is flagged."""
        found = np.zeros(self.cells.size, bool)
        found[self.slots[flags]] = True
        return found


def wrong_cells(trace: Trace, actual: Array) -> Array:
    """The flat cells, in order, where `actual` is not legal. It has the result's shape and dtype."""
    assert trace.result is not None
    actual, reference = actual.reshape(-1), trace.result.reshape(-1)
    cells = np.flatnonzero(~same_value(actual, reference))
    if trace.plan.is_gather or not cells.size:
        return cells
    with np.errstate(all="ignore"):
        legal, _ = _judge(Arrivals(trace, cells), actual[cells], reference[cells])
    return cells[~legal]


def tolerances(trace: Trace, cells: Array) -> Array:
    """How far rounding may move each of these cells."""
    assert trace.result is not None
    if trace.plan.is_gather:
        return np.zeros(cells.size)
    reference = trace.result.reshape(-1)[cells]
    with np.errstate(all="ignore"):
        return _judge(Arrivals(trace, cells), reference, reference)[1]


def _judge(arrivals: Arrivals, actual: Array, reference: Array) -> tuple[Array, Array]:
    """Whether each value is a legal alternative to the reference's, and its cell's rounding bound."""
    plan = arrivals.trace.plan
    reduction, exact = plan.reduction, np.zeros(actual.size)
    if reduction.overwrites:
        return _is_a_winner(arrivals, actual), exact
    if reduction.kind in ("min", "max"):
        return _is_an_extreme(arrivals, actual), exact
    if kind(plan.dtypes[1]) not in "fc" or kind(plan.dtypes[2]) == "b":
        return np.zeros(actual.size, bool), exact
    terms = _terms(arrivals)
    judge = judge_products if reduction.kind in ("mul", "div") else judge_sums
    legal, tolerance = judge(terms, actual, reference)
    reached = terms.update_counts > 0
    return legal & reached, np.where(reached, tolerance, 0)


def _is_a_winner(arrivals: Arrivals, actual: Array) -> Array:
    plan = arrivals.trace.plan
    if plan.reduction.order_promised:
        return np.zeros(actual.size, bool)
    values = _scaled(plan, arrivals.values)
    if plan.reduction.old == "reread":
        values = combine(arrivals.old.astype(values.dtype)[arrivals.slots], values, plan.reduction)
    return arrivals.any(same_value(_as_result(plan, values), actual[arrivals.slots]))


def _is_an_extreme(arrivals: Arrivals, actual: Array) -> Array:
    """Min and max are the same in any order, except where they meet NaN."""
    plan, values = arrivals.trace.plan, arrivals.values
    reduction, slots = plan.reduction, arrivals.slots
    meets_nan = arrivals.any(values != values)
    is_operand = arrivals.any(same_value(_as_result(plan, values), actual[slots]))
    if not reduction.nan_promised:
        # If NaN may win or lose each comparison, any operand can be the one that is left.
        if reduction.uses_old:
            old = _as_result(plan, arrivals.old)
            reached = arrivals.any(np.ones(slots.size, bool))
            meets_nan |= reached & (old != old)
            is_operand |= same_value(old, actual)
        return meets_nan & is_operand
    if reduction.nan == "skip" and reduction.old == "ignore":
        # A NaN is skipped unless it comes first, and any update may come first.
        beaten = values > actual[slots] if reduction.kind == "max" else values < actual[slots]
        return meets_nan & is_operand & ~arrivals.any(beaten)
    return np.zeros(actual.size, bool)


def _terms(arrivals: Arrivals) -> Terms:
    plan = arrivals.trace.plan
    reduction = plan.reduction
    wide: Any = np.complex128 if kind(plan.dtypes[0]) == "c" else np.float64
    values = arrivals.values.astype(wide)
    scale = 1 if plan.scale is None else plan.scale.array.astype(plan.dtypes[0]).astype(wide)
    if scale != 1:
        values *= scale
    old = arrivals.old.astype(plan.dtypes[1]).astype(wide)
    if not reduction.uses_old:
        old[:] = reduction.kind in ("mul", "div") and reduction.old == "ignore"
    return Terms(reduction, plan.dtypes, old, arrivals.slots, values, scaled=bool(scale != 1))


def _scaled(plan: Plan, values: Array) -> Array:
    return values if plan.scale is None else values * plan.scale.array.astype(values.dtype)


def _as_result(plan: Plan, values: Array) -> Array:
    for dtype in plan.dtypes[1:]:
        values = (values if kind(dtype) in "cb" else values.real).astype(dtype, copy=False)
    return values
