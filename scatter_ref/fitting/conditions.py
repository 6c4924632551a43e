"""Fit a test that holds at some points and at no others."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.expressions import Apply, Between, Expression, Variable, apply, nodes
from .coordinates import Multiples, sum_of
from .space import IndexSpace, length, shortest

_MOST_CLAUSES = 4
_MOST_INDEXED = 4
_STRIDES = (1, 2, 3)
_PERIODS = (2, 3, 4)


class Measure(NamedTuple):
    """`value`, less the terms of `origin`. A test bounds it, as in `i - 1 <= k < i + 2`."""

    value: Expression
    origin: Multiples = ()


def conditions(space: IndexSpace, inside: Array, hints: Sequence[Measure] = ()) -> list[Expression]:
    """The shortest test of the variables alone, then some of an index or mask."""
    if inside.all():
        return []
    variables = [Measure(variable) for variable in space.varying]
    # With so many measures, clauses that share a variable could fence in any few points.
    mixed = filter(_has_separate_clauses, _bounded(space, inside, [*variables, *hints, *_measures(space)]))
    bounded = [*_bounded(space, inside, hints), *_bounded(space, inside, variables), *mixed]
    return [*shortest(bounded, 1), *shortest(_indexed(space, inside), _MOST_INDEXED)]


def _has_separate_clauses(test: Expression) -> bool:
    clauses = test.operands if isinstance(test, Apply) and test.operator == "and" else ()
    variables = [node for clause in clauses for node in set(nodes(clause)) if isinstance(node, Variable)]
    return len(set(variables)) == len(variables)


def _measures(space: IndexSpace) -> Iterator[Measure]:
    for first, second in itertools.combinations(space.varying, 2):
        yield from (Measure(second, ((stride, first),)) for stride in _STRIDES)
        yield Measure(apply("+", first, second))
    for variable, period in itertools.product(space.varying, _PERIODS):
        if period < space.sizes[variable.name]:
            yield Measure(apply("%", variable, period))


def _bounded(space: IndexSpace, inside: Array, measures: Sequence[Measure]) -> Iterator[Expression]:
    """Each clause holds at every point inside. The one that shuts out the most others is taken first."""
    clauses = [clause for measure in measures for clause in _clause(space, inside, measure)]
    left = ~inside
    taken: list[int] = []
    while clauses and left.any() and len(taken) < _MOST_CLAUSES:
        taken.append(
            min(range(len(clauses)), key=lambda n: ((left & clauses[n][1]).sum(), length(clauses[n][0])))
        )
        left = left & clauses[taken[-1]][1]
    if taken and not left.any():
        tests = [clauses[n][0] for n in sorted(taken)]
        yield apply("and", *tests) if len(tests) > 1 else tests[0]


def _clause(space: IndexSpace, inside: Array, measure: Measure) -> Iterator[tuple[Expression, Array]]:
    value, origin = measure
    measured = space.values(value) - space.values(sum_of(origin, 0))
    low, high = int(measured[inside].min()), int(measured[inside].max())
    has_below, has_above = measured.min() < low, measured.max() > high
    test: Expression
    if low == high:
        test = apply("==", value, sum_of(origin, low))
    elif has_below and has_above:
        test = Between(sum_of(origin, low), value, sum_of(origin, high + 1))
    elif has_below:
        test = apply(">=", value, sum_of(origin, low))
    elif origin and high != -1:
        test = apply("<=", value, sum_of(origin, high))
    else:
        test = apply("<", value, sum_of(origin, high + 1))
    if has_below or has_above:
        yield test, (low <= measured) & (measured <= high)


def _indexed(space: IndexSpace, inside: Array) -> Iterator[Expression]:
    for read, given in space.index_reads:
        tests: list[tuple[Expression, Array]] = [(read, given != 0), (apply("not", read), given == 0)]
        if space.arrays[read.array].dtype != bool:
            tests.append((apply(">=", read, 0), given >= 0))
            for variable in space.varying:
                at = space.values(variable)
                tests += [
                    (apply("==", read, variable), given == at),
                    (apply("<", variable, read), at < given),
                ]
        yield from (test for test, holds in tests if np.array_equal(holds, inside))
