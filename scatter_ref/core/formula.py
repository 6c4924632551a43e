"""A rule as one line of Python, whether it comes from a plan or was fitted to what a function did."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .arrays import Array, Shape, kind
from .evaluation import Points
from .expressions import Expression, Number, Read, Variable, nodes, reads
from .reductions import ASSIGN, UFUNCS, Reduction, combine

SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}


@dataclass(frozen=True)
class Formula:
    """`place = value`, for each position of the variables, which have these `sizes`, in row-major order.

    A read, such as `out[i] = x[index[i]]`, has one variable for each axis of the output, which has `shape`.
    A write, such as `out[index[i]] += src[i]`, goes by `reduction` into an output that begins as `start`:
    a number, or the name of an input.
    """

    place: Read
    value: Expression
    sizes: tuple[tuple[str, int], ...]
    shape: Shape
    reduction: Reduction = ASSIGN
    start: Number | str | None = None

    def __str__(self) -> str:
        place, value, how, old = self.place, self.value, self.reduction.kind, self.reduction.old
        if how == "assign":
            return f"{place} = {value}"
        if old == "reread":
            return f"{place} = old {SIGNS[how]} {value}"
        if old == "zero":
            return f"{place} = 0 + {value} + …"
        if how in SIGNS and old != "ignore":
            return f"{place} {SIGNS[how]}= {value}"
        start = f"{self.start if isinstance(self.start, Number) else 'old'}, " * self.reduction.uses_old
        function = {"add": "sum", "mul": "product"}.get(how, how)
        return f"{place} = {function}({start}{value}, …)"

    @property
    def parts(self) -> tuple[Expression, ...]:
        """All that is evaluated at each position."""
        return *self.place.at, self.value

    @property
    def arrays(self) -> frozenset[str]:
        """The names of those that it reads."""
        named = {read.array for read in reads(*self.parts)}
        return frozenset(named | ({self.start} if isinstance(self.start, str) else set()))

    @property
    def index_reads(self) -> list[Read]:
        """Those that give a coordinate."""
        return [index for read in reads(self.place, self.value) for index in reads(*read.at)]

    def points(self, arrays: Mapping[str, Array]) -> Points:
        return Points.grid(arrays, dict(self.sizes))

    def evaluate(self, arrays: Mapping[str, Array]) -> Array:
        """The output for these inputs. It raises an `IndexError` if an index is out of range."""
        points = self.points(arrays)
        with np.errstate(all="ignore"):
            values = points.values(self.value)
        if self.start is None:
            return values.reshape(self.shape)
        old = arrays[self.start] if isinstance(self.start, str) else np.full(self.shape, self.start.value)
        cells = points.cells(self.place, self.shape)
        return written(old.reshape(-1), cells, values, self.reduction).reshape(self.shape)

    def output_axes(self, array: str, axis: int) -> list[int]:
        """Those that alone give the coordinate on an input's axis, as that input is first read.

        There are none if it comes from an index or a loop, or if the input is read flat.
        """
        first = next((read for read in reads(self.value) if read.array == array and not read.view), None)
        used = {node for node in nodes(first.at[axis]) if isinstance(node, Variable | Read)} if first else ()
        is_moved = all(node in self.place.at for node in used)
        return [n for n, part in enumerate(self.place.at) if is_moved and part in used]


def written(old: Array, cells: Array, values: Array, reduction: Reduction) -> Array:
    """A copy of the flat array `old`, after each value has gone into its cell."""
    new = old.astype(np.result_type(old, values))
    if reduction.overwrites:
        new[cells] = combine(new[cells], values, reduction)
        return new
    ufunc = UFUNCS["add" if reduction.kind == "mean" else reduction.kind]
    if not reduction.uses_old:
        new[cells] = values if ufunc.identity is None else ufunc.identity
    ufunc.at(new, cells, values)
    if reduction.kind != "mean":
        return new
    divisors = (np.bincount(cells, minlength=old.size) + reduction.uses_old).clip(1)
    return new // divisors if kind(new.dtype) in "iu" else new / divisors
