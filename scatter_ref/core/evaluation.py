"""Evaluate an expression at many positions at once."""

import functools
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .arrays import Array, Shape
from .expressions import (
    Apply,
    Between,
    Bounded,
    Choice,
    Expression,
    Number,
    Read,
    Reduce,
    Variable,
    children,
    reads,
)

_UNARY: Mapping[str, Callable[[Any], Any]] = {
    "neg": operator.neg,
    "not": np.logical_not,
    "abs": np.abs,
    "real": np.real,
    "imag": np.imag,
}
_BINARY: Mapping[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "and": np.logical_and,
    "min": np.minimum,
    "max": np.maximum,
    "complex": lambda real, imag: real + 1j * imag,
}
_REDUCERS: Mapping[str, np.ufunc] = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}


@dataclass(frozen=True, eq=False)
class Points:
    """Some values of variables that have these `sizes`, at which to evaluate expressions over `arrays`.

    `positions` has each variable's value at each point, and `owners` the cell that each point belongs to.

    A negative coordinate counts from the end. An `IndexError` says that an index array is out of range.
    A `ValueError` is a fault of the expression.
    """

    arrays: Mapping[str, Array]
    sizes: Mapping[str, int]
    positions: Mapping[str, Array]
    owners: Array

    @classmethod
    def grid(cls, arrays: Mapping[str, Array], sizes: Mapping[str, int]) -> Self:
        """Every position, in row-major order."""
        count = math.prod(sizes.values())
        coordinates = np.indices(tuple(sizes.values())).reshape(len(sizes), count)
        return cls(arrays, sizes, dict(zip(sizes, coordinates, strict=True)), np.arange(count))

    def __len__(self) -> int:
        return len(self.owners)

    def __getitem__(self, which: Array) -> Self:
        positions = {name: values[which] for name, values in self.positions.items()}
        return replace(self, positions=positions, owners=self.owners[which])

    def looped(self, name: str, counts: Array) -> Self:
        """Each point as many times as its count, with a new variable that counts them."""
        repeated = self[np.repeat(np.arange(len(self)), counts)]
        turns = np.arange(len(repeated)) - np.repeat(np.cumsum(counts) - counts, counts)
        sizes = {**self.sizes, name: int(counts.max(initial=0))}
        return replace(repeated, sizes=sizes, positions={**repeated.positions, name: turns})

    def values(self, node: Expression) -> Array:
        match node:
            case Number(value):
                return np.full(len(self), value)
            case Variable(name):
                return self.positions[name]
            case Read(array, (first, *_) as at, "argwhere"):
                rows = np.argwhere(self.arrays[array])[self.values(first)]
                return rows if len(at) == 1 else rows[np.arange(len(self)), self.values(at[1])]
            case Read(array):
                return self.arrays[array].reshape(-1)[self.cells(node, self.arrays[array].shape)]
            case Apply(name, operands):
                parts = list(map(self.values, operands))
                return _UNARY[name](*parts) if name in _UNARY else functools.reduce(_BINARY[name], parts)
            case Between():
                start, value, stop = map(self.values, children(node))
                return (start <= value) & (value < stop)
            case Bounded(how, index, size):
                given = self.values(index).astype(np.int64)
                return given + size * (given < 0) if how == "wrap" else given.clip(0, size - 1)
            case Choice(test, then, otherwise):
                holds = self.values(test).astype(bool)
                parts = [self[holds].values(then), self[~holds].values(otherwise)]
                result = np.empty(len(self), np.result_type(*parts))
                result[holds], result[~holds] = parts
                return result
        assert isinstance(node, Reduce)
        return self._reduced(node)

    def cells(self, read: Read, shape: Shape) -> Array:
        """The flat cell that is named at each point, in an array of this shape."""
        flat = np.zeros(len(self), np.int64)
        # A row of an `argwhere` holds several coordinates.
        rows = [(part, row) for part in read.at for row in np.atleast_2d(self.values(part).T)]
        for (part, given), size in zip(rows, (math.prod(shape),) if read.view else shape, strict=True):
            if ((given < -size) | (given >= size)).any():
                raise (IndexError if any(reads(part)) else ValueError)(f"{read} is out of range.")
            flat = flat * size + given.astype(np.int64) % max(size, 1)
        return flat

    def pickers(self, node: Expression, is_picking: bool = False) -> Iterator[tuple[int, str, int]]:
        """Each cell that is read only to say where or whether: its owner, its array and its flat place."""
        match node:
            case Choice(test, then, otherwise):
                yield from self.pickers(test, True)
                holds = self.values(test).astype(bool)
                yield from self[holds].pickers(then, is_picking)
                yield from self[~holds].pickers(otherwise, is_picking)
            case Reduce(_, body, _, where):
                if where:
                    yield from self._turns(node).pickers(where, True)
                yield from self._turns(node).pickers(body, is_picking)
            case _:
                for part in children(node):
                    yield from self.pickers(part, is_picking or isinstance(node, Read))
                if is_picking and isinstance(node, Read):
                    cells = self.cells(node, self.arrays[node.array].shape).tolist()
                    yield from zip(self.owners.tolist(), [node.array] * len(self), cells, strict=True)

    def _turns(self, node: Reduce) -> Self:
        turns = self
        for variable, stop in node.loops:
            turns = turns.looped(variable.name, turns.values(stop).astype(np.int64).clip(0))
        return turns[turns.values(node.where).astype(bool)] if node.where else turns

    def _reduced(self, node: Reduce) -> Array:
        turns, reducer = replace(self, owners=np.arange(len(self)))._turns(node), _REDUCERS[node.function]
        owners, starts = np.unique(turns.owners, return_index=True)
        terms = turns.values(node.body)
        if reducer.identity is None and len(owners) < len(self):
            raise ValueError(f"{node} has no terms.")
        reduced = reducer.reduceat(terms, starts)
        result = np.full(len(self), reducer.identity or 0, reduced.dtype)
        result[owners] = reduced
        return result
