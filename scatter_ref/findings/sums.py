"""Sums that are far from exact.

Every float sum rounds, and among a million cells some cancel to almost nothing, so a large relative error is
no sign of a fault. A cell counts in two cases.

- It stalled or overflowed: the error is a fair part of the terms' total size, as when 512 bfloat16 ones
  give 256.
- It swallowed a term, as `1e8 + 1 - 1e8` does: the error is as large as half a term, is a fair part of both
  the exact sum and the call's typical result, and is above the dtype's noise on numbers near 1.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..catalog.call import Call
from ..core.arrays import Array, flat_values, float_limits, kind
from ..core.plan import Plan
from ..core.rows import Batch, Rows
from ..words.numbers import counted, number
from .finding import Finding, cell_name
from .fixes import Fixes

STALLED = 0.05
SWALLOWED = 0.1
# The typical result is the median over about this many cells.
SAMPLE = 2000


def may_round(rows: Rows) -> bool:
    """False if no sum can be far from exact, whatever the target holds."""
    return _is_float_sum(rows.plan) and bool(_suspects(rows, 0).any())


def safe_update_size(plan: Plan) -> float:
    """`may_round` is false while the greatest load squared, times the greatest update or 1, is below it."""
    return 1 / (2 * math.sqrt(_roundoff(plan)) * max(abs(_scale(plan)), 1))


def rounding(call: Call, rows: Rows, result: Array) -> Iterator[Finding]:
    plan = rows.plan
    if not _is_float_sum(plan) or not rows.loads[0].size:
        return
    with np.errstate(all="ignore"):
        least = SWALLOWED * _typical(rows, result)
        far = [_far_cells(plan, result, batch, least) for batch in rows.batches(_suspects(rows, least))]
    count = sum(cells.size for cells, _, _ in far)
    if not count:
        return
    cells, exacts, firsts = map(np.concatenate, zip(*far, strict=True))
    cell, first = int(cells[0]), int(firsts[0])
    load = int(np.count_nonzero(rows.heads == rows.heads[first]))
    name = cell_name(plan, cell)
    what = "mean" if plan.reduction.kind == "mean" else "sum"
    more = (
        f"; {counted(count - 1, 'more cell')} {'is' if count == 2 else 'are'} also far from exact"
        if count > 1
        else ""
    )
    sentence = (
        f"{name} is {number(flat_values(result, cells[:1])[0], exact=True)} after {counted(load, 'update')} "
        f"in {result.dtype}, but the exact {what} is {exacts[0]:.9g}{more}."
    )
    wider = {2: "float32", 4: "float64"}.get(result.dtype.itemsize)
    mend = (
        f"Accumulate in {wider}: {Fixes(call).cast(wider)}"
        if wider
        else "Add values of similar size to each other first."
    )
    column = int(np.argmax(rows.heads[first] + rows.offsets == cell))
    yield Finding("rounding", count, sentence, mend, row=first, column=column)


def _is_float_sum(plan: Plan) -> bool:
    reduction = plan.reduction
    sums = reduction.kind in ("add", "sub", "mean") and not reduction.overwrites
    return sums and bool(plan.address.size) and all(kind(dtype) == "f" for dtype in plan.dtypes)


def _roundoff(plan: Plan) -> float:
    return max(float(float_limits(dtype).eps) for dtype in plan.dtypes) / 2


def _scale(plan: Plan) -> float:
    scale = 1.0 if plan.scale is None else float(plan.scale.array.real.astype(plan.dtypes[0]))
    return -scale if plan.reduction.kind == "sub" else scale


def _typical(rows: Rows, result: Array) -> float:
    heads, _ = rows.loads
    side = math.isqrt(SAMPLE)
    offsets = rows.offsets[:: max(rows.offsets.size // side, 1)]
    cells = np.add.outer(heads[:: max(heads.size * offsets.size // SAMPLE, 1)], offsets)
    sizes = np.abs(flat_values(result, cells.reshape(-1)).astype(float))
    sizes = np.sort(sizes[np.isfinite(sizes)])
    return float(sizes[(sizes.size - 1) // 2]) if sizes.size else 0


def _suspects(rows: Rows, least: float) -> Array:
    """Which heads a bound on the error does not clear. For ordinary float32 sums it clears them all."""
    plan, (_, loads) = rows.plan, rows.loads
    if not np.any(loads > 1):
        return loads > 1
    roundoff, greatest = _roundoff(plan), rows.greatest * abs(_scale(plan))
    with np.errstate(all="ignore"):
        # An old value that cancels the updates is no larger than their total.
        cleared = 2.0 * loads * loads * roundoff * greatest < max(least, math.sqrt(roundoff))
    return (loads > 1) & ~(cleared & (loads * roundoff < STALLED))


def _far_cells(plan: Plan, result: Array, batch: Batch, least: float) -> tuple[Any, ...]:
    """The flat cells that are far off, their exact values, and the first row that reaches each."""
    cells, loads, starts = batch.cells, batch.loads, batch.starts
    terms = plan.converted(batch.values).astype(float) * _scale(plan)
    old = (
        flat_values(plan.target.array, cells).astype(float)
        if plan.reduction.uses_old
        else np.zeros(cells.shape)
    )
    sizes = np.abs(terms)
    total = np.add.reduceat(sizes, starts) + np.abs(old)
    smallest = np.minimum.reduceat(np.where(sizes > 0, sizes, np.inf), starts)
    smallest = np.minimum(smallest, np.where(old != 0, np.abs(old), np.inf))
    exact = np.add.reduceat(terms, starts) + old
    floor = max(least, math.sqrt(_roundoff(plan)))
    # Where double precision may itself have swallowed a term that matters, add without rounding.
    doubt = 2.0**-53 * loads[:, None] * total
    unsure = np.isfinite(total) & (doubt > STALLED * np.maximum(floor, SWALLOWED * np.abs(exact)))
    for row, column in np.argwhere(unsure).tolist():
        exact[row, column] = math.fsum([old[row, column], *terms[starts[row] :, column][: loads[row]]])
    if plan.reduction.kind == "mean":
        divisor = loads[:, None] + plan.reduction.uses_old
        exact, total, smallest = exact / divisor, total / divisor, smallest / divisor
    error = np.nan_to_num(np.abs(flat_values(result, cells).astype(float) - exact), nan=np.inf)
    swallowed = (error >= smallest / 2) & (error > np.maximum(floor, SWALLOWED * np.abs(exact)))
    far = np.isfinite(total) & ((error > STALLED * total) | swallowed)
    return cells[far], exact[far], batch.numbers[starts[np.nonzero(far)[0]]]
