"""What a cell may be made of, and whether that holds for some values."""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, float_limits, kind
from ..core.movement import How
from ..core.trace import same_value

# The values that cells are changed from lie between 1 and 2, so these win any max or min.
HIGH, LOW = 3.0, -3.0
_MOST_USES = 1024
# How far a measured power may be from a whole number. Confirmation is far stricter.
_SLACK = 0.02
_LARGEST_DENOMINATOR = 64

# Each term's weight, and the places in the vector of the data's values that it multiplies.
Polynomial = tuple[tuple[float, tuple[int, ...]], ...]


class Claim(NamedTuple):
    """`uses` are places in the vector of the data's values. If it has `terms`, the cell is their sum."""

    how: How
    uses: tuple[int, ...]
    terms: Polynomial = ()


class Response(NamedTuple):
    """One cell: `before` at the `base` values of its `sources`, and with each alone set to HIGH and LOW.

    `at_zero` is its value when all data is zero, and `epsilon` the precision of its dtype.
    """

    sources: Array
    base: Array
    before: complex
    high: Array
    low: Array
    at_zero: complex
    epsilon: float


def candidates(response: Response) -> Iterator[Claim]:
    """The simplest first."""
    each = tuple(response.sources.tolist())
    if not each:
        value = response.at_zero
        plain = _plainest(value.real, response.epsilon * abs(value)) if np.isfinite(value) else value.real
        yield Claim("constant", (), () if value.imag else ((plain, ()),))
        return
    if len(each) == 1:
        yield Claim("copy", each, ((1, each),))
        yield from (Claim(how, each) for how in ("real", "imag"))
    else:
        yield Claim("sum", each, tuple((1, (use,)) for use in each))
        yield Claim("mean", each, tuple((1 / len(each), (use,)) for use in each))
        yield from (Claim(how, each) for how in ("min", "max"))
    if len(each) == 2:
        yield from (Claim("complex", pair) for pair in (each, each[::-1]))
    yield from _product(response)
    if np.isfinite([response.before, response.at_zero, *response.high, *response.low]).all():
        yield from _polynomials(response)


def _product(response: Response) -> Iterator[Claim]:
    powers = np.log(np.abs(response.high / response.before)) / np.log(HIGH / response.base)
    counts = np.rint(powers)
    if (np.abs(powers - counts) < _SLACK).all() and counts.min() >= 1 and 1 < counts.sum() <= _MOST_USES:
        uses = tuple(np.repeat(response.sources, counts.astype(int)).tolist())
        yield Claim("product", uses, ((1, uses),))


def _polynomials(response: Response) -> Iterator[Claim]:
    """A weighted sum, then a sum of products. In a product, a cell's slope is its partner's value."""
    sources, base, before, high, low, at_zero, epsilon = response
    each = tuple(sources.tolist())
    rises = (high - before).real / (HIGH - base)
    noise = 4 * epsilon * (max(abs(before), np.abs(high).max()) + np.abs(rises).sum())
    offset = _plainest(at_zero.real, epsilon * abs(at_zero))
    constant: Polynomial = ((offset, ()),) if offset else ()
    slopes = (high - low).real / (HIGH - LOW)
    # Round weights first. Those of a trained layer are not round.
    for slack in (noise, noise / 64) if (np.abs(rises - slopes) <= noise).all() else ():
        weights = (_plainest(slope, slack) for slope in slopes.tolist())
        yield Claim("weighted", each, tuple(zip(weights, zip(each), strict=True)) + constant)

    squares = (rises - slopes) / (HIGH + base)
    terms: list[tuple[float, tuple[int, ...]]] = []
    for use, slope, square in zip(each, slopes.tolist(), squares.tolist(), strict=True):
        terms.append((_plainest(square, noise), (use, use)))
        gaps = np.abs(base - abs(slope))
        if gaps.min() > noise:
            terms.append((_plainest(slope, noise), (use,)))
        elif use < (partner := each[gaps.argmin()]):
            terms.append((1 if slope > 0 else -1, (use, partner)))
    yield Claim("products", each, tuple(term for term in terms if term[0]) + constant)


def _plainest(measured: float, noise: float) -> float:
    """The simplest number that could have been measured so."""
    if abs(measured) <= noise:
        return 0.0
    return next((each for each in _roundings(measured) if abs(each - measured) <= noise), measured)


def _roundings(number: float) -> Iterator[float]:
    for digits in range(1, 16):
        yield float(f"{number:.{digits}g}")
        if digits == 3:
            yield float(Fraction(number).limit_denominator(_LARGEST_DENOMINATOR))


def holds(claim: Claim, values: Array, cells: Array) -> Array:
    """For each run, a row of `values`, whether its one of `cells` is what the claim makes of them."""
    taken = values[:, list(claim.uses)]
    match claim.how:
        case "copy":
            return _is_stored(taken[:, 0], cells)
        case "min" | "max":
            best = taken.real.min(1) if claim.how == "min" else taken.real.max(1)
            return _is_stored(best, cells) & ~np.iscomplex(taken).any(1)
        case "real":
            return _is_stored(taken[:, 0].real, cells) & (kind(values.dtype) == "c")
        case "imag":
            return _is_stored(taken[:, 0].imag, cells) & (kind(values.dtype) == "c")
        case "complex":
            is_joined = _is_stored(taken[:, 0] + 1j * taken[:, 1], cells) | ~np.isfinite(taken).all(1)
            return is_joined & ~np.iscomplex(taken).any(1)
    return _is_near(claim.terms, values, cells)


def _is_stored(wanted: Array, cells: Array) -> Array:
    """A narrower float rounds a value, and still holds it. An integer that cuts it short does not."""
    if kind(cells.dtype) == "c":
        return same_value(wanted.astype(cells.dtype), cells)
    stored = wanted.real.astype(cells.dtype) if kind(cells.dtype) == "f" else wanted.real
    return same_value(stored, cells) & ~np.iscomplex(wanted)


def _is_near(terms: Polynomial, values: Array, cells: Array) -> Array:
    wide = values.astype(np.result_type(values, np.float64))
    groups = []
    for _, alike in itertools.groupby(terms, lambda term: len(term[1])):
        weights, uses = zip(*alike, strict=True)
        groups.append(np.array(weights) * wide[:, np.array(uses, int)].prod(2))
    parts = np.hstack([np.zeros((len(cells), 0)), *groups])
    expected, scale = parts.sum(1), np.abs(parts).sum(1)
    if kind(cells.dtype) not in "fc":
        return np.abs(expected - cells) <= 1e-12 * scale
    limits, actual = float_limits(cells.dtype), cells.astype(np.complex128)
    # A library may compute in float32 whatever it is given.
    epsilon = max(float(limits.eps), float(np.finfo(np.float32).eps))
    steps = sum(max(len(uses), 1) for _, uses in terms)
    is_near = np.isfinite(expected) & (np.abs(expected - actual) <= 2 * (steps + 1) * epsilon * scale)
    taken = wide[:, [use for _, uses in terms for use in uses]]
    # Arithmetic that leaves the dtype's range says nothing either way.
    is_beyond = ~((float(limits.tiny) <= scale) & (scale <= float(limits.max)))
    is_beyond &= np.isfinite(taken).all(1) & taken.all(1)
    # A library may add other cells with a weight of zero, and zero times infinity is NaN.
    is_spoilt = np.isnan(actual) & ~np.isfinite(wide).all(1)
    return is_near | same_value(expected, actual) | is_beyond | is_spoilt


def equal_sources(sources: Sequence[int], values: Array, cells: Array) -> Array:
    """For each run and each source, whether the cell holds its value."""
    return _is_stored(values[:, list(sources)], cells[:, None])


def has_one_rank(sources: Sequence[int], values: Array, places: Array) -> bool:
    """Whether the source at each run's place is always the greatest, say, or always the second."""
    taken = values[:, list(sources)].real
    picked = taken[np.arange(len(taken)), places]
    return bool(same_value(np.sort(taken), picked[:, None]).all(0).any())
