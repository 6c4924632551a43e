"""The formulas that give the wanted output of one example: reads, reads that are reduced, and writes."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Array, Shape
from ..core.expressions import Expression, Loop, Number, Read, Reduce, Variable, apply, nodes, reads
from ..core.formula import Formula, written
from ..core.reductions import Reduction
from ..core.trace import same_value
from ..fitting.space import IndexSpace
from .read_code import numbers_equal_to

# Of the ways to choose a coordinate for each axis, the simplest so many are tried.
MOST_CHOICES, MOST_PLACES = 100, 200
MOST_SOURCES = 24
MOST_POINTS = 4096
_REDUCTIONS = (
    *(Reduction("assign"), Reduction("add"), Reduction("mean", "ignore")),
    *(Reduction(kind, old) for kind in ("max", "min") for old in ("ignore", "combine")),
    Reduction("mul"),
)


class _Coordinate(NamedTuple):
    node: Expression
    values: Array
    cost: int

    def is_inside(self, size: int) -> bool:
        return bool(self.values.min() >= 0 and self.values.max() < size)

    def is_whole(self, size: int) -> bool:
        """Whether it is a variable that runs over the whole of an axis."""
        return isinstance(self.node, Variable) and self.values.max() == size - 1


def close(a: Array, b: Array) -> Array:
    """A printed float has four decimals."""
    if a.dtype.kind != "f" and b.dtype.kind != "f":
        return np.asarray(a == b)
    # Strictly less, or everything would be close to infinity.
    return np.asarray(same_value(a, b) | (np.abs(a - 1.0 * b) < 6e-5 + 1e-5 * np.abs(1.0 * b)))


def cost(formula: Formula) -> int:
    """Of two formulas that fit, the one with fewer parts is likelier to be meant."""
    value = formula.value
    own = _size(*formula.parts) - len(formula.sizes) + (formula.start is not None)
    indices_itself = isinstance(value, Read) and any(read.array == value.array for read in reads(*value.at))
    own += isinstance(formula.start, Number) and formula.start.value not in (0, 1)
    return own + 4 * indices_itself + 2 * isinstance(value, Variable)


def _size(*parts: Expression) -> int:
    return sum(2 if isinstance(node, Number) else 1 for node in nodes(*parts))


def formulas(inputs: Mapping[str, Array], want: Array) -> Iterator[Formula]:
    search = _Search(inputs, want)
    yield from search.reads()
    yield from search.reduced_reads()
    yield from search.writes()


class _Search:
    def __init__(self, inputs: Mapping[str, Array], want: Array) -> None:
        self.inputs, self.want, self.shape = inputs, want.reshape(-1), want.shape
        self.arrays = {name: array for name, array in inputs.items() if array.ndim}
        self.indices = {name: array for name, array in self.arrays.items() if array.dtype.kind == "i"}
        self.letters = [letter for letter in "ijklmpqrstu" if letter not in inputs]
        self.out = "out" + "_" * ("out" in inputs)
        self.terms, self.coordinates = cache(self._terms), cache(self._coordinates)
        self.space, self.sources = cache(self._space), cache(self._sources)

    def number(self, value: Array) -> Number:
        """Under the name of an input that holds it."""
        return Number(value.item(), next(numbers_equal_to(self.inputs, value), ""))

    def _space(self, shape: Shape) -> IndexSpace:
        return IndexSpace.grid(self.indices, dict(zip(self.letters, shape, strict=False)))

    def _terms(self, space: IndexSpace) -> list[_Coordinate]:
        """Each variable, and each way to read an index with them."""
        ways = (read for name in self.indices for read in space.ways_to_read(name))
        usual: list[Expression] = [read for read in ways if _is_usual(read, self.indices[read.array])]
        return [_Coordinate(node, space.values(node), _size(node)) for node in (*space.variables, *usual)]

    def _coordinates(self, space: IndexSpace, size: int, is_plain: bool) -> list[_Coordinate]:
        """Those that stay inside an axis of this size. They are shifted or wrapped unless `is_plain`."""
        terms = self.terms(space)
        variables, indexed = terms[: len(space.sizes)], terms[len(space.sizes) :]
        found = list(terms)

        def add(operator: str, a: _Coordinate, b: _Coordinate) -> _Coordinate:
            values = {"+": np.add, "-": np.subtract, "%": np.mod}[operator](a.values, b.values)
            found.append(_Coordinate(apply(operator, a.node, b.node), values, a.cost + b.cost + 1))
            return found[-1]

        def constant(value: int) -> _Coordinate:
            return _Coordinate(self.number(np.array(value)), np.full(len(space), value), 2)

        for read, (name, table) in itertools.product(indexed, self.indices.items()):
            if table.ndim == 1 and read.is_inside(table.size):
                found.append(_Coordinate(Read(name, (read.node,)), table[read.values], read.cost + 2))
        if not is_plain:
            found += map(constant, range(size) if size <= 16 else (0, size - 1))
            length = constant(size)._replace(node=Number(size))
            for term in terms:
                low, high = int(term.values.min()), int(term.values.max())
                for shift in {1, -1, -low, size - 1 - high, 2, -2} - {0}:
                    add("+" if shift > 0 else "-", term, constant(abs(shift)))
                if low < 0:
                    add("%", term, length)
            for variable in variables:
                add("-", constant(size - 1), variable)
                for read, operator in itertools.product(indexed, "+-"):
                    if not (moved := add(operator, variable, read)).is_inside(size):
                        add("%", moved, length)
        return sorted((each for each in found if each.is_inside(size)), key=lambda each: each.cost)

    def _choices(self, options: Sequence[Sequence[_Coordinate]], shape: Shape) -> Iterator[tuple[Any, Array]]:
        """A coordinate for each axis, and the flat cells that they name together."""
        most = max(int((8 * MOST_CHOICES) ** (1 / max(len(options), 1))), 2)
        every = itertools.product(*(own[:most] for own in options))
        for parts in sorted(every, key=lambda parts: sum(part.cost for part in parts))[:MOST_CHOICES]:
            cells = np.ravel_multi_index(tuple(part.values for part in parts), shape)
            yield tuple(part.node for part in parts), cells

    def _plain_reads(self, space: IndexSpace) -> Iterator[tuple[Read, Array]]:
        """Those that go over the whole of each axis that they do not index."""
        for name, array in self.arrays.items():
            options = [
                [c for c in self.coordinates(space, size, True) if type(c.node) is Read or c.is_whole(size)]
                for size in array.shape
            ]
            for at, cells in self._choices(options, array.shape):
                if len(set(at)) == len(at) and not any(name == getattr(part, "array", "") for part in at):
                    yield Read(name, at), array.reshape(-1)[cells]

    def _formula(self, value: Expression) -> Formula:
        space = self.space(self.shape)
        return Formula(Read(self.out, tuple(space.variables)), value, tuple(space.sizes.items()), self.shape)

    def reads(self) -> Iterator[Formula]:
        space = self.space(self.shape)
        for name, array in self.arrays.items():
            matches = close(self.want[:, None], array.reshape(-1)).reshape(-1, *array.shape)
            options, cells = [], np.arange(self.want.size)
            for axis, size in enumerate(array.shape, 1):
                allowed = np.asarray(matches.any(tuple(n for n in range(1, matches.ndim) if n != axis)))
                candidates = self.coordinates(space, size, False) if allowed.any(1).all() else []
                options.append([each for each in candidates if allowed[cells, each.values].all()])
            for at, read in self._choices(options, array.shape):
                if close(array.reshape(-1)[read], self.want).all() and _uses_all(space, at):
                    yield self._formula(Read(name, at))

    def reduced_reads(self) -> Iterator[Formula]:
        for count in {size for index in self.indices.values() for size in index.shape if size > 1}:
            if self.want.size * count > MOST_POINTS:
                continue
            space = self.space((*self.shape, count))
            loops = (Loop(space.variables[-1], Number(count)),)
            for read, values in self._plain_reads(space):
                if _uses_all(space, read.at) and any(reads(*read.at)) and values.dtype != bool:
                    values = values.reshape(-1, count)
                    if close(values.mean(1), self.want).all():
                        yield self._formula(apply("/", Reduce("sum", read, loops), count))
                    for function in ("sum", "max", "min", "prod"):
                        if close(getattr(values, function)(1), self.want).all():
                            yield self._formula(Reduce(function, read, loops))

    def _write_spaces(self) -> list[IndexSpace]:
        """What a loop of writes may run over: an input, or an index with whole axes of the output."""
        shapes = {array.shape for array in self.arrays.values()}
        indexed = [index.shape for index in self.indices.values()]
        shapes |= {a + b for a, b in itertools.permutations(indexed, 2)}
        own = {part for shape in indexed for part in (shape, shape[:-1], shape[1:]) if part}
        for shape, axis in itertools.product(own, range(len(self.shape))):
            shapes |= {shape, *(self.shape[:axis] + each + self.shape[axis + 1 :] for each in (shape, ()))}
        small = (shape for shape in shapes if 1 <= len(shape) <= 4 and math.prod(shape) <= MOST_POINTS)
        return list(map(self.space, sorted(small)))

    def writes(self) -> Iterator[Formula]:
        starts: list[tuple[Number | str, Array]] = [
            (name, array.reshape(-1)) for name, array in self.arrays.items() if array.shape == self.shape
        ]
        values, counts = np.unique(self.want, return_counts=True)
        # An output that no input starts is filled with its commonest value, one of its ends, 0 or 1.
        for value in {values[counts.argmax()], values[0], values[-1], *np.array([0, 1], values.dtype)}:
            if value in (0, 1) or same_value(self.want, value).sum() > 1 or abs(value) in (1, np.inf):
                starts.append((self.number(value), np.full(self.want.size, value)))
        places = []
        for (start, old), space in itertools.product(starts, self._write_spaces() if self.shape else ()):
            changed = np.flatnonzero(~close(old, self.want))
            if 0 < changed.size <= len(space):
                places += [(*place, space, start, old) for place in self._places(space, start, changed)]
        places.sort(key=lambda place: _size(*place[0]) + len(place[3].sizes))
        for at, cells, counts, space, start, old in places[:MOST_PLACES]:
            for value, reduction in self._writing(cells, counts, old, self.sources(space)):
                # Where no cell shows the start, only the neutral one is worth a mention.
                neutral = int(reduction.kind == "mul")
                is_idle = isinstance(start, Number) and counts.all() and start.value != neutral
                if _uses_all(space, (*at, *[value] * isinstance(value, Read))) and not is_idle:
                    sizes = tuple(space.sizes.items())
                    yield Formula(Read(self.out, at), value, sizes, self.shape, reduction, start)

    def _places(
        self, space: IndexSpace, start: Number | str, changed: Array
    ) -> Iterator[tuple[Any, Array, Array]]:
        """Those that reach every changed cell, with the cell of each write and the count in each cell."""
        options = [
            [
                each
                for each in self.coordinates(space, size, len(self.shape) > 2)
                if _suits_a_write(each, size, start)
                and np.bincount(each.values, minlength=size)[needed].all()
            ]
            for size, needed in zip(self.shape, np.unravel_index(changed, self.shape), strict=True)
        ]
        for at, cells in self._choices(options, self.shape):
            counts = np.bincount(cells, minlength=self.want.size)
            if counts[changed].all() and len(set(at)) == len(at) and any(type(p) is not Variable for p in at):
                yield at, cells, counts

    def _sources(self, space: IndexSpace) -> list[tuple[Expression, Array]]:
        """What a write may take its values from: a position, or an input."""
        positions = [(variable, space.values(variable)) for variable in space.variables]
        return [*positions, *sorted(self._plain_reads(space), key=lambda pair: _size(pair[0]))[:MOST_SOURCES]]

    def _writing(
        self, cells: Array, counts: Array, old: Array, sources: list[tuple[Expression, Array]]
    ) -> Iterator[tuple[Expression, Reduction]]:
        """It tries the busiest changed cell first, as nearly all that is tried is wrong."""
        cell, want = (counts * ~close(old, self.want)).argmax(), self.want
        here, wanted, before = np.flatnonzero(cells == cell), float(want[cell]), float(old[cell])
        step = np.array((wanted - before) / counts[cell]).astype(want.dtype)[()]
        constants = [(self.number(value), np.full(cells.size, value)) for value in {want[cell], step}]
        for value, values in (*sources, *constants):
            own = values[here].astype(float).tolist()
            guesses = [own[-1], before + sum(own), sum(own) / len(own), max(own), max(before, *own)]
            guesses += [min(own), min(before, *own), before * math.prod(own)]
            for reduction, guess in zip(_REDUCTIONS, guesses, strict=True):
                # An infinity or a NaN passes, and is left to the full check.
                is_near = not abs(guess - wanted) > 1e-3 * (1 + abs(wanted))
                if is_near and _is_sensible(reduction.kind, value, want, collides=len(own) > 1):
                    # A mean of integers is not rounded down.
                    start = old.astype(float) if reduction.kind == "mean" else old
                    if close(written(start, cells, values, reduction), want).all():
                        yield value, reduction


def _is_sensible(how: str, value: Expression, want: Array, collides: bool) -> bool:
    if how == "assign" or want.dtype == bool:
        return how == "assign"
    if how == "mean":
        return isinstance(value, Read) and (collides or want.dtype.kind == "f")
    return type(value) in (Read, {"add": Number, "min": Variable, "max": Variable}.get(how))


def _suits_a_write(coordinate: _Coordinate, size: int, start: object) -> bool:
    if indices := {read.array for read in reads(coordinate.node)}:
        return start not in indices
    return coordinate.is_whole(size)


def _is_usual(read: Read, index: Array) -> bool:
    """At most one of its longer axes is held fixed, and only the first or the last."""
    variables = sum(isinstance(part, Variable) for part in read.at)
    least = max(sum(size > 1 for size in index.shape) - 1, index.size > 1)
    return variables >= least and all(isinstance(part, Variable) for part in read.at[1:-1])


def _uses_all(space: IndexSpace, parts: Sequence[Expression]) -> bool:
    return set(nodes(*parts)).issuperset(space.variables)
