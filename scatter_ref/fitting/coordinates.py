"""Fit a whole number at each point, such as one coordinate of the cell that is read there."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Array
from ..core.evaluation import Points
from ..core.expressions import Expression, Variable, apply, total
from .space import IndexSpace, shortest

_MOST_INDEXED = 6
_MOST_OFFSETS = 16
_LARGEST_DIVISOR = 64
_LARGEST_RATIO = 8

# Each expression with its factor.
Multiples = Sequence[tuple[int, Expression]]


def coordinates(space: IndexSpace, wanted: Array, size: int) -> list[Expression]:
    """What gives `wanted`, on an axis of `size`: the shortest without an index, then some with one."""
    return [*plain(space, wanted, size), *shortest(_indexed(space, wanted, size), _MOST_INDEXED)]


def plain(space: IndexSpace, wanted: Array, size: int) -> list[Expression]:
    """The shortest expression in the variables alone, if there is one."""
    if found := list(_linear(space, wanted)):
        return found
    return shortest([*_modular(space, wanted, size), *_separate(space, wanted)], 1)


def sum_of(terms: Multiples, constant: int) -> Expression:
    """As people write it: `2*i + k - 1`, but `2 - i`."""
    ordered = sorted((term for term in terms if term[0]), key=lambda term: -term[0])
    leads = bool(ordered) and ordered[0][0] < 0 < constant
    return total([(constant, None), *ordered] if leads else [*ordered, (constant, None)])


def _indexed(space: IndexSpace, wanted: Array, size: int) -> Iterator[Expression]:
    indices = [(read, given) for read, given in space.index_reads if space.arrays[read.array].dtype != bool]
    for read, given in indices:
        if np.array_equal(np.where(given < 0, given + size, given), wanted):
            yield read
        elif np.array_equal(given.clip(0, size - 1), wanted):
            yield apply("min", apply("max", read, 0), size - 1)
    for (read, given), sign in itertools.product(indices[:_MOST_OFFSETS], (1, -1)):
        yield from _linear(space, wanted - sign * given, [(sign, read)])
        yield from _modular(space, wanted, size, [(sign, read)], sign * given)


def _linear(space: IndexSpace, wanted: Array, known: Multiples = ()) -> Iterator[Expression]:
    variables = space.varying
    if solved := _solved([space.values(variable) for variable in variables], wanted):
        yield sum_of([*known, *zip(solved[1:], variables, strict=True)], solved[0])


def _solved(columns: Sequence[Array], wanted: Array) -> list[int] | None:
    """A constant and a whole factor for each column. A column that earlier ones can make gets zero."""
    matrix = np.column_stack([np.ones(len(wanted)), *columns])
    factors = np.zeros(matrix.shape[1])
    used = list(range(len(factors)))
    solution, _, rank, _ = np.linalg.lstsq(matrix, wanted)
    if rank < len(used) and np.allclose(matrix @ solution, wanted):
        ranks = [np.linalg.matrix_rank(matrix[:, : n + 1]) for n in used]
        used = np.flatnonzero(np.diff(ranks, prepend=0)).tolist()
        solution = np.linalg.lstsq(matrix[:, used], wanted)[0]
    factors[used] = np.rint(solution)
    return list(map(int, factors)) if np.array_equal(matrix @ factors, wanted) else None


def _steps(space: IndexSpace, variable: Variable, wanted: Array) -> tuple[Array, Array]:
    """Wherever the variable's next value is a point too: the variable there, and how much `wanted` grows."""
    at = [space.values(each) for each in space.variables]
    shape = [2 * size for size in space.sizes.values()]
    keys = np.ravel_multi_index(at, shape)
    axis = space.variables.index(variable)
    nexts = keys + _stride(np.unique(at[axis])) * math.prod(shape[axis + 1 :])
    order = np.argsort(keys)
    places = order[np.searchsorted(keys, nexts, sorter=order) % len(keys)]
    has_next = keys[places] == nexts
    return at[axis][has_next], (wanted[places] - wanted)[has_next]


def _stride(values: Array) -> int:
    return int(np.diff(values).min())


def _modular(
    space: IndexSpace, wanted: Array, size: int, known: Multiples = (), part: Array | int = 0
) -> Iterator[Expression]:
    """Such as `(i - 1) % 3`. `part` is what the `known` terms give."""
    rest, terms = wanted - part, list(known)
    for variable in space.varying:
        steps = _steps(space, variable, rest)[1]
        factor = -_nearest_zero(-int(steps[0]), size) if steps.size else 0
        rest = rest - factor * space.values(variable)
        terms.append((factor, variable))
    if not np.ptp(rest % size):
        yield apply("%", sum_of(terms, _nearest_zero(int(rest[0]), size)), size)


def _nearest_zero(number: int, size: int) -> int:
    return (number + size // 2) % size - size // 2


def _separate(space: IndexSpace, wanted: Array) -> Iterator[Expression]:
    """A sum with a part in each variable alone, such as `2*(k % 2) + l // 2`."""
    terms: list[tuple[int, Expression]] = []
    for variable in space.varying:
        starts, steps = _steps(space, variable, wanted)
        values = np.unique(space.values(variable))
        known, firsts = np.unique(starts, return_index=True)
        if not np.array_equal(known, values[:-1]):
            return
        parts = list(_in_one_variable(variable, values, np.cumsum([0, *steps[firsts]])))
        if not parts:
            return
        terms += min(parts, key=lambda part: len(str(sum_of(part, 0))))
    rest = wanted - space.values(sum_of(terms, 0))
    if not np.ptp(rest):
        yield sum_of(terms, int(rest[0]))


def _in_one_variable(variable: Variable, values: Array, wanted: Array) -> Iterator[Multiples]:
    """But for a constant. Any few numbers fit some such terms, so there must be more numbers than factors."""
    if solved := _solved([values], wanted):
        yield [(solved[1], variable)]
        return
    points = Points({}, {}, {variable.name: values}, values)
    for parts in _shapes(variable, values, wanted):
        solved = _solved([points.values(part) for part in parts], wanted)
        if solved and np.count_nonzero(solved[1:]) + 1 < len(values):
            yield list(zip(solved[1:], parts, strict=True))


def _shapes(variable: Variable, values: Array, wanted: Array) -> Iterator[Sequence[Expression]]:
    """Sets of terms that a coordinate is often made from."""
    count, first = len(values), int(values[0])
    counted = sum_of([(1, variable)], -first)
    if (stride := _stride(values)) > 1:
        yield [apply("//", variable, stride)]
    divisors = range(2, min(count, _LARGEST_DIVISOR + 1))
    for low in divisors:
        quotient, remainder = apply("//", counted, low), apply("%", counted, low)
        yield from ([quotient], [remainder])
        if count % low == 0:
            yield [quotient, remainder]
            for middle in (each for each in divisors if count % (low * each) == 0 and low * each < count):
                yield [apply("//", counted, low * middle), apply("%", quotient, middle), remainder]
    yield from ([part] for part in (*_rescaled(counted, wanted), *_at_edges(variable, values, wanted)))


def _rescaled(counted: Expression, wanted: Array) -> Iterator[Expression]:
    """The nearest cell on an axis of another length."""
    slope = abs(wanted[-1]) / (len(wanted) - 1)
    for divisor in range(2, min(len(wanted), _LARGEST_RATIO + 1)):
        for factor in {int(slope * divisor), int(slope * divisor) + 1} - {0}:
            yield from (apply("//", sum_of([(factor, counted)], shift), divisor) for shift in range(divisor))


def _at_edges(variable: Variable, values: Array, wanted: Array) -> Iterator[Expression]:
    """Padding that repeats or mirrors an edge."""
    span, lowest = int(np.ptp(wanted)), np.flatnonzero(wanted == wanted.min())
    for start in {int(values[lowest[0]]), int(values[lowest[-1]])}:
        shifted = sum_of([(1, variable)], -start)
        yield from (apply("max", shifted, 0), apply("min", shifted, span), apply("abs", shifted))
        yield apply("min", apply("max", shifted, 0), span)
        yield apply("abs", sum_of([(1, variable)], -start - span))
        yield apply("abs", apply("-", apply("abs", shifted), span))
