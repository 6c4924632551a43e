"""Fit the cells that terms of one kind read: once for each output cell, or in a loop."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..core.arrays import Arg, Array
from ..core.expressions import Apply, Expression, Loop, Number, Read, Reduce, Variable, apply, nodes, reads
from .conditions import Measure, conditions
from .coordinates import coordinates, plain
from .space import IndexSpace, length, shortest

MOST_OPTIONS = 48
_MOST_COMBINATIONS = 2000
_MOST_TURNS = 200_000

Function = Literal["sum", "prod", "min", "max"]


@dataclass(frozen=True)
class Terms:
    """Each joins one cell of each of the `arrays` by `operator`.

    Term t belongs to point `owners[t]` of the space, and reads the flat `cells[t]`. They are sorted by both.
    """

    arrays: Sequence[Arg]
    operator: str
    owners: Array
    cells: Array

    def position(self, factor: int) -> tuple[Array, ...]:
        shape = self.arrays[factor].shape
        return np.unravel_index(self.cells[:, factor], shape) if shape else ()


def combinations(options: Sequence[Sequence[Expression]]) -> list[tuple[Expression, ...]]:
    """One of each, the shortest first."""
    every = itertools.islice(itertools.product(*options), _MOST_COMBINATIONS)
    lengths = {id(option): length(option) for each in options for option in each}
    return sorted(every, key=lambda parts: sum(lengths[id(part)] for part in parts))[:MOST_OPTIONS]


def single(space: IndexSpace, terms: Terms) -> list[Expression]:
    """For one term at each point of the space."""
    options = [_reads(space, terms, factor) for factor in range(len(terms.arrays))]
    if len(options) == 1 and terms.operator == "*":
        return options[0]
    return [apply(terms.operator, *factors) for factors in combinations(options)]


def _reads(space: IndexSpace, terms: Terms, factor: int) -> list[Expression]:
    arg, at = terms.arrays[factor], terms.position(factor)
    options = [_on_axis(space, arg, axis, wanted, is_first=not factor) for axis, wanted in enumerate(at)]
    found: list[Expression] = [Read(arg.name, parts) for parts in combinations(options)]
    cells = terms.cells[:, factor]
    # A reshape from several axes to several others is plainest as a flat read.
    is_reshape = len(space.varying) > 1 and (np.diff(cells) == 1).all() and any(map(_divides, found[:1]))
    if arg.ndim < 2 or (found and not is_reshape and not space.arrays):
        return found
    flat: list[Expression] = [Read(arg.name, (part,), "flat") for part in coordinates(space, cells, arg.size)]
    return [*found, *flat] if space.arrays else [*flat, *found][:1]


def _divides(node: Expression) -> bool:
    return any(isinstance(each, Apply) and each.operator in ("//", "%") for each in nodes(node))


def _on_axis(space: IndexSpace, arg: Arg, axis: int, wanted: Array, is_first: bool) -> list[Expression]:
    """Where few points leave open which variable it is, the one in the axis's own place comes first."""
    same = [variable for variable in space.variables if np.array_equal(space.values(variable), wanted)]
    size, in_place = arg.shape[axis], space.variables[axis : axis + 1]
    first = [each for each in in_place if each in same and (size > 1 or is_first)]
    if size == 1:
        return [first[0] if first else Number(0)]
    others = [each for each in same if space.sizes[each.name] == size]
    return list(dict.fromkeys([*first, *others, *coordinates(space, wanted, size)]))


def looped(space: IndexSpace, terms: Terms, function: Function, names: Sequence[str]) -> list[Expression]:
    """For any number of terms at each point. Loops take their variables from `names`."""
    found: list[Expression] = []
    for factor in sorted(range(len(terms.arrays)), key=lambda n: terms.arrays[n].size):
        at = terms.position(factor)
        ranks = {axis: _ranks(terms.owners, values) for axis, values in enumerate(at)}
        moving = [axis for axis in ranks if ranks[axis].any()]
        counts = np.bincount(terms.owners, minlength=len(space))
        if moving:
            found += _counted(space, terms, function, names, [ranks[axis] for axis in moving])
        if np.ptp(counts) or space.arrays:
            for axes in [moving] if moving else [[axis] for axis in ranks if at[axis].any()]:
                sizes = [terms.arrays[factor].shape[axis] for axis in axes]
                found += _filtered(
                    space, terms, function, dict(zip(names, sizes, strict=False)), [at[a] for a in axes]
                )
    if not found:
        turns = _ranks(terms.owners, np.arange(len(terms.owners)))
        found += _counted(space, terms, function, names, [turns])
    return shortest(found, MOST_OPTIONS)


def _ranks(owners: Array, values: Array) -> Array:
    """How many smaller values the same owner has."""
    span = int(values.max()) + 1
    keys, places = np.unique(owners * span + values, return_inverse=True)
    return places - np.searchsorted(keys, owners * span)


def _with_loops(space: IndexSpace, terms: Terms, sizes: dict[str, int], turns: Sequence[Array]) -> IndexSpace:
    """A point for each term."""
    outer = space[terms.owners]
    positions = {**outer.positions, **dict(zip(sizes, turns, strict=True))}
    return replace(outer, sizes={**space.sizes, **sizes}, positions=positions)


def _counted(
    space: IndexSpace, terms: Terms, function: Function, names: Sequence[str], turns: Sequence[Array]
) -> Iterator[Expression]:
    """Loops that count the terms, as in `x[2*i + k] for k in range(2)`, or `x[k] for k in range(i + 1)`."""
    stops = np.zeros((len(turns), len(space)), np.int64)
    for stop, turn in zip(stops, turns, strict=True):
        np.maximum.at(stop, terms.owners, turn + 1)
    sizes = dict(zip(names, stops.max(1).tolist(), strict=False))
    is_box = len(np.unique([terms.owners, *turns], axis=1).T) == len(terms.owners) == stops.prod(0).sum()
    limits = combinations([coordinates(space, stop, int(stop.max()) + 1) for stop in stops]) if is_box else []
    for body in single(_with_loops(space, terms, sizes, turns), terms) if limits else ():
        for limit in limits:
            yield Reduce(function, body, tuple(map(Loop, map(Variable, sizes), limit)))


def _filtered(
    space: IndexSpace, terms: Terms, function: Function, sizes: dict[str, int], turns: Sequence[Array]
) -> Iterator[Expression]:
    """Loops over whole axes that skip some turns, as in `x[k] for k in range(5) if index[k] == i`."""
    if len(space) * math.prod(sizes.values()) > _MOST_TURNS:
        return
    inner, every = _with_loops(space, terms, sizes, turns), space
    for name, size in sizes.items():
        every = every.looped(name, np.full(len(every), size))
    inside = np.zeros((len(space), *sizes.values()), bool)
    inside[(terms.owners, *turns)] = True
    if inside.sum() < len(terms.owners) or not (bodies := single(inner, terms)):
        return
    # A term is often skipped because it would read past an edge, or because it goes to another cell.
    hints = [Measure(part) for read in reads(bodies[0]) for part in read.at if not any(reads(part))]
    for variable in space.varying:
        goes_to = plain(replace(inner, sizes=sizes), inner.values(variable), space.sizes[variable.name])
        hints += [Measure(part, ((1, variable),)) for part in goes_to if not isinstance(part, Number)]
    loops = tuple(Loop(Variable(name), Number(size)) for name, size in sizes.items())
    for where in conditions(every, inside.reshape(-1), hints):
        yield from (Reduce(function, body, loops, where) for body in bodies)
