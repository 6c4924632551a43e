"""How far floating-point sums and products can move when their order is free.

With unit roundoff u, a sum of n terms in any order is within (n - 1) u sum|x| of the exact sum (Jeannerod and
Rump, 2013), and a product of n factors is within a factor (1 + u)**(n - 1) of the exact product. Both bounds
hold until a partial result overflows or underflows, so those cases are judged separately.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, DType, kind
from ..core.reductions import Reduction

FLOAT64_ROUNDOFF = 2.0**-53


class Precision(NamedTuple):
    """`flushed` is the most that one underflow can lose."""

    roundoff: float
    greatest: float
    least_normal: float
    flushed: float


@cache
def precision(dtype: DType) -> Precision:
    if dtype.name == "bfloat16":
        return Precision(2.0**-8, (2 - 2.0**-7) * 2.0**127, 2.0**-126, 2.0**-126)
    info = np.finfo(dtype)
    # GPUs and XLA flush subnormal numbers to zero, but not in float16.
    flushed = info.smallest_subnormal if dtype == np.float16 else info.smallest_normal
    return Precision(float(info.eps) / 2, float(info.max), float(info.smallest_normal), float(flushed))


@dataclass(frozen=True)
class Terms:
    """What some cells combine, in double precision: each cell's `start`, and the `values` in its `slots`."""

    reduction: Reduction
    dtypes: tuple[DType, DType, DType]
    start: Array
    slots: Array
    values: Array
    scaled: bool

    def total(self, of_start: Array, of_values: Array) -> Array:
        return of_start + np.bincount(self.slots, of_values, self.start.size)

    @cached_property
    def update_counts(self) -> Array:
        return np.bincount(self.slots, minlength=self.start.size)

    @cached_property
    def count(self) -> Array:
        return self.update_counts + self.reduction.uses_old

    @cached_property
    def precisions(self) -> set[Precision]:
        return {precision(dtype) for dtype in self.dtypes if kind(dtype) in "fc"}

    @property
    def precision(self) -> Precision:
        """A step that passes through several dtypes is rounded by each."""
        roundoff, greatest, least_normal, flushed = zip(*self.precisions, strict=True)
        return Precision(sum(roundoff), min(greatest), max(least_normal), max(flushed))


def judge_sums(terms: Terms, actual: Array, reference: Array) -> tuple[Array, Array]:
    """Whether each actual value is a legal sum, difference or mean, and the bound on its error."""
    if kind(terms.values.dtype) == "c":
        real, imaginary = (
            judge_sums(
                replace(terms, start=part(terms.start), values=part(terms.values)),
                part(actual),
                part(reference),
            )
            for part in (np.real, np.imag)
        )
        legal = real[0] & (imaginary[0] | (kind(actual.dtype) != "c"))
        if terms.reduction.kind == "mean" or terms.scaled:
            # Complex multiplication and division let an infinity or a NaN in one part spoil the other.
            in_range = terms.total(np.abs(terms.start), np.abs(terms.values)) < terms.precision.greatest
            legal |= ~np.isfinite(actual) & ~in_range
        return legal, np.hypot(real[1], imaginary[1])
    start, values = terms.start, -terms.values if terms.reduction.kind == "sub" else terms.values
    roundoff, greatest, _, flushed = terms.precision
    magnitude = terms.total(np.abs(start), np.abs(values))
    # Cells whose terms are near the top of float64 are added in larger units.
    unit = np.where(magnitude > 1e300, 2.0**64, 1)
    if np.any(unit != 1):
        start, values = start / unit, values / unit[terms.slots]
        magnitude = terms.total(np.abs(start), np.abs(values))
    centre = terms.total(start, values)
    roundings = terms.count - 1 + 3 * terms.scaled + (len(terms.precisions) > 1)
    tolerance = roundings * (roundoff + FLOAT64_ROUNDOFF) * magnitude

    # Whole numbers add exactly in any order until they outgrow the significand. Two terms have one order.
    whole = terms.total(start != np.rint(start), values != np.rint(values)) == 0
    one_answer = (whole & (magnitude * unit <= 1 / roundoff)) & (not terms.scaled)
    tolerance[one_answer] = 0
    if terms.reduction.kind == "mean":
        centre = centre / terms.count
        tolerance = tolerance / terms.count + 3 * roundoff * np.abs(centre) * (terms.count > 1)
    elif not terms.scaled and len(terms.precisions) == 1 and kind(actual.dtype) == "f":
        centre = np.where(terms.count <= 2, reference.astype(float) / unit, centre)
        tolerance[terms.count <= 2] = 0
    tolerance += np.where(one_answer, 0, 2 * terms.count * flushed)

    seen = actual.astype(float)
    legal = _within(seen / unit, centre, tolerance, truncated=kind(actual.dtype) in "iu")
    if not np.isfinite(seen).all():
        limit = greatest / unit / (1 + roundings * roundoff)
        above = terms.total(np.maximum(start, 0), np.maximum(values, 0))
        below = terms.total(np.maximum(-start, 0), np.maximum(-values, 0))
        legal |= (seen == np.inf) & (above > limit) & np.isfinite(below)
        legal |= (seen == -np.inf) & (below > limit) & np.isfinite(above)
        legal |= np.isnan(seen) & (np.isnan(magnitude) | ((above > limit) & (below > limit)))
    return legal, tolerance * unit


def judge_products(terms: Terms, actual: Array, reference: Array) -> tuple[Array, Array]:
    """Whether each actual value is a legal product or quotient, and the bound on its error."""
    is_complex, divides = kind(terms.values.dtype) == "c", terms.reduction.kind == "div"
    roundoff, greatest, least_normal, flushed = terms.precision
    # A complex step is several real ones, and a division may be a multiplication by the reciprocal.
    roundoff *= (4 if is_complex else 1) * (2 if divides else 1)
    # The centre is the reference's own product, which is as far from exact as any other may be.
    relative = np.expm1(2 * (terms.count - 1 + (len(terms.precisions) > 1)) * -np.log1p(-roundoff))

    logs = np.log2(np.abs(terms.start)), np.log2(np.abs(terms.values)) * (-1 if divides else 1)
    growth = terms.total(*(np.maximum(log, 0) for log in logs))
    shrinkage = terms.total(*(np.minimum(log, 0) for log in logs))
    overflows = growth + np.log2(1 + relative) > np.log2(greatest) - is_complex
    underflows = shrinkage - np.log2(1 + relative) < np.log2(least_normal)

    # Where the reference's own order may have left the range, logarithms give the centre instead.
    turns = terms.total(np.angle(terms.start), np.angle(terms.values) * (-1 if divides else 1))
    direction = np.exp(1j * turns) if is_complex else np.sign(np.cos(turns))
    unsafe = overflows | underflows
    centre = np.where(unsafe, direction * np.exp2(growth + shrinkage), reference.astype(terms.values.dtype))
    relative = relative + np.where(unsafe, terms.count * 2.0**-40, 0)
    tolerance = relative * np.abs(centre)
    tolerance += np.where(
        underflows & np.isfinite(shrinkage), terms.count * np.exp2(growth + np.log2(flushed)), 0
    )

    seen = actual.astype(terms.values.dtype)
    legal = _within(seen, centre, tolerance, truncated=kind(actual.dtype) in "iu")
    if is_complex:
        return legal | (~np.isfinite(seen) & (overflows | np.isnan(growth))), tolerance
    legal |= (seen == direction * np.inf) & overflows & np.isfinite(shrinkage)
    legal |= (seen == 0) & underflows & np.isfinite(growth)
    legal |= np.isnan(seen) & overflows & underflows
    return legal, tolerance


def _within(seen: Array, centre: Array, tolerance: Array, truncated: bool) -> Array:
    if truncated:
        return (np.trunc(centre - tolerance) <= seen) & (seen <= np.trunc(centre + tolerance))
    return np.isfinite(seen) & np.isfinite(centre) & (np.abs(seen - centre) <= tolerance)
