"""Reductions that run without an error, and give a value that nobody meant."""

import math
from collections.abc import Iterator

import numpy as np

from ..catalog.call import Call
from ..core.arrays import Array, flat_values, kind, without_repeats
from ..core.plan import Plan
from ..core.rows import Batch, Rows
from ..words.numbers import counted, number
from .finding import Finding, cell_name
from .fixes import Fixes

_ACCUMULATING = ("add", "sub", "mul", "mean")


def value_findings(call: Call, rows: Rows) -> Iterator[Finding]:
    plan = rows.plan
    if plan.updates is None or not plan.address.size:
        return
    reduction, updates = plan.reduction, plan.updates.array
    if plan.dtypes[2].kind in "iu" and reduction.kind in _ACCUMULATING:
        yield from _truncated(call, rows) if kind(updates.dtype) == "f" else _overflow(call, rows)
    if reduction.kind in ("min", "max", "mean") and reduction.uses_old and not plan.implicit_target:
        yield from _start_value(call, rows)


def _batches(rows: Rows) -> Iterator[Batch]:
    return rows.batches(rows.loads[1] > 0)


def _more(count: int) -> str:
    return f"; {count:,} cells are affected" if count > 1 else ""


def _at(batch: Batch, group: int, column: int) -> tuple[int, int]:
    return int(batch.numbers[batch.starts[group]]), batch.columns[column]


def _truncated(call: Call, rows: Rows) -> Iterator[Finding]:
    plan, count, first = rows.plan, 0, None
    assert plan.updates is not None
    for batch in _batches(rows):
        is_fraction = np.isfinite(batch.values) & (batch.values != np.trunc(batch.values))
        count += int(np.count_nonzero(is_fraction))
        if count and first is None:
            row, column = divmod(int(is_fraction.argmax()), is_fraction.shape[1])
            first = batch.values[row, column], int(batch.numbers[row]), batch.columns[column]
    if first is not None:
        value, write, column = first
        cell = cell_name(plan, rows.heads[write] + rows.offsets[column])
        more = f"; {count:,} updates have a fraction" if count > 1 else ""
        sentence = (
            f"{cell} is {plan.dtypes[2]}, so it cannot keep the fraction of its update {number(value)}{more}."
        )
        mend = f"Accumulate in floats: {Fixes(call).cast('float32')}"
        yield Finding("truncated", count, sentence, mend, row=write, column=column)


def _overflow(call: Call, rows: Rows) -> Iterator[Finding]:
    plan, count, first = rows.plan, 0, None
    limits, is_product = np.iinfo(plan.dtypes[2]), plan.reduction.kind == "mul"
    for batch in _batches(rows):
        old = flat_values(plan.target.array, batch.cells) * plan.reduction.uses_old
        old = old + (is_product and not plan.reduction.uses_old)
        combine, estimate = np.multiply if is_product else np.add, _terms(call, plan, batch, float)
        if plan.reduction.overwrites:
            estimate = estimate * np.isin(np.arange(len(estimate)), batch.starts + batch.loads - 1)[:, None]
        exact = combine(old, combine.reduceat(estimate, batch.starts))
        # Floats may misjudge a sum near the ends of a 64-bit dtype.
        if (
            not is_product
            and not plan.reduction.overwrites
            and np.abs(estimate).sum() + np.abs(exact).max() > 2**52
        ):
            exact = old.astype(object) + np.add.reduceat(_terms(call, plan, batch, object), batch.starts)
        wraps = (exact > limits.max) | (exact < limits.min)
        count += int(np.count_nonzero(wraps))
        if count and first is None:
            group, column = divmod(int(wraps.argmax()), wraps.shape[1])
            first = batch.cells[group, column], exact[group, column], _at(batch, group, column)
    if first is None:
        return
    flat, total, where = first
    what = f"The {'product' if is_product else 'sum'} in {cell_name(plan, flat)}"
    if not math.isfinite(total) or (is_product and abs(total) > 2**53):
        sentence = f"{what} is too large for {limits.dtype}, and wraps around"
    else:
        wrapped = (int(total) - limits.min) % 2**limits.bits + limits.min
        sentence = f"{what} is {int(total):,}, which {limits.dtype} cannot hold, so it wraps to {wrapped:,}"
    wider = "float64" if limits.bits == 64 else "int32" if limits.bits < 32 else "int64"
    mend = f"Accumulate in a wider dtype: {Fixes(call).cast(wider)}"
    yield Finding("overflow", count, f"{sentence}{_more(count)}.", mend, "", *where)


def _terms(call: Call, plan: Plan, batch: Batch, dtype: type) -> Array:
    values = batch.values
    if plan.reduction.old == "reread" and call.statement.change == "-" and values.dtype.kind == "u":
        # An unsigned `x[i] -= v` comes as the addition of what `-v` wraps to.
        return -np.negative(values).astype(dtype)
    scale = 1 if plan.scale is None else int(plan.scale.array.real)
    return values.real.astype(dtype) * (-scale if plan.reduction.kind == "sub" else scale)


def _start_value(call: Call, rows: Rows) -> Iterator[Finding]:
    plan, count, first = rows.plan, 0, None
    how = plan.reduction.kind
    for batch in _batches(rows):
        if flat_values(plan.target.array, batch.cells).any():
            return
        values = batch.values.real
        if how == "mean":
            decides = np.add.reduceat(values.astype(float), batch.starts) != 0
        else:
            decides = ~batch.any(~(values < 0 if how == "max" else values > 0))
        count += int(np.count_nonzero(decides))
        if count and first is None:
            group, column = divmod(int(decides.argmax()), decides.shape[1])
            own = values[batch.starts[group] :, column][: batch.loads[group]]
            first = batch.cells[group, column], own, _at(batch, group, column)
    # A target that holds something else holds its zeros on purpose.
    if first is None or without_repeats(plan.target.array).any():
        return
    flat, own, where = first
    cell = cell_name(plan, flat)
    if how == "mean":
        sentence = f"{cell} averages its {counted(own.size, 'update')} with the 0 that it starts with"
    else:
        best = number(own.max() if how == "max" else own.min())
        sentence = f"{cell} keeps the 0 that it starts with, although the {how} of its updates is {best}"
    mend = Fixes(call).leave_out_start(how)
    yield Finding("start-value", count, f"{sentence}{_more(count)}.", mend, "", *where)
