"""What the five targets that are Python libraries spell alike."""

import ast
import math
from collections.abc import Sequence
from typing import ClassVar

from ...core.arrays import Array, DType
from ..job import Job
from ..problem import WHOLE
from ..writer import Dims, Sizes, Slices, Subscript, Tuples, Value, Writer, plain, rank_of


def _literal(number: complex) -> str:
    if isinstance(number, complex):
        return f"complex({_literal(number.real)}, {_literal(number.imag)})"
    return f"({number!r})" if math.isfinite(number) else f'float("{number}")'


def spell_slice(part: slice) -> str:
    ends = ["" if end is None else str(end) for end in (part.start, part.stop, part.step)]
    return ":".join(ends if ends[2] else ends[:2])


def forwards(part: slice) -> slice:
    """The slice that picks from a reversed sequence what `part`, whose step is negative, picks from it."""
    start, stop = (None if end is None else ~end for end in (part.start, part.stop))
    return slice(start, stop, None if part.step == -1 else -part.step)


class PythonWriter(Writer):
    """Expressions are put in brackets freely, and `finish` drops the needless ones."""

    xp: ClassVar[str]
    imports: str

    def finish(self, result: Value, dtype: DType) -> str:
        signature = f"def ported({', '.join(given.name for given in self.inputs)}):"
        body = "\n".join([signature, *(f"    {line}" for line in (*self.lines, f"return {result}"))])
        body = ast.unparse(ast.parse(body)).replace("'", '"')
        return f"{self.imports}\n\n\n{body}\n"

    def call(self, function: str, rank: int, *arguments: object) -> Value:
        return Value(f"{self.xp}.{function}({', '.join(str(a) for a in arguments if a != '')})", rank)

    def let(self, name: str, value: Value) -> Value:
        if value.text != name:
            self.lines.append(f"{name} = {value}")
        return Value(name, value.rank)

    def numel(self, value: Value) -> str:
        return f"{value}.size"

    def return_if_empty(self, tested: Value, result: Value) -> None:
        self.lines += [f"if {self.numel(tested)} == 0:", f"    return {result}"]

    def dtype(self, dtype: DType) -> str:
        return f"{self.xp}.{dtype.name}"

    def shape(self, shape: Sizes) -> str:
        pieces = [piece for piece in shape if not isinstance(piece, Dims) or piece.axes]
        if len(pieces) == 1 and isinstance(pieces[0], Dims):
            return self.dims(pieces[0])
        items = [
            str(p)
            if not isinstance(p, Dims)
            else f"{p.of}.shape[{p.axes[0]}]"
            if len(p.axes) == 1
            else f"*{self.dims(p)}"
            for p in pieces
        ]
        return f"({''.join(f'{item}, ' for item in items)})"

    def dims(self, dims: Dims, of: str | None = None) -> str:
        axes, whole = dims.axes, of or f"{dims.of}.shape"
        part = slice(axes.start or None, None if axes.stop == dims.of.rank else axes.stop)
        return whole if part == WHOLE else f"{whole}[{spell_slice(part)}]"

    def number(self, number: Array) -> Value:
        return Value(_literal(plain(number)), 0, number)

    def tensor(self, number: Array) -> Value:
        return self.full([], number)

    def full(self, shape: Sizes, number: Array) -> Value:
        return self._filled(
            "", self.shape(shape), rank_of(shape), number, f"dtype={self.dtype(number.dtype)}"
        )

    def full_like(self, value: Value, number: Array) -> Value:
        return self._filled("_like", value.text, value.rank, number, "")

    def _filled(self, suffix: str, first: str, rank: int, number: Array, dtype: str) -> Value:
        if number == 1 or not any(number.tobytes()):
            return self.call(f"{'ones' if number else 'zeros'}{suffix}", rank, first, dtype)
        return self.call(f"full{suffix}", rank, first, _literal(plain(number)), dtype)

    def size(self, value: Value, axis: int) -> Value:
        return Value(f"{value}.shape[{axis}]", 0)

    def sizes(self, dims: Dims) -> Value:
        return self.call("array", 1, self.dims(dims))

    def arange(self, size: Value, part: slice = WHOLE) -> Value:
        return self.sliced(self.call("arange", 1, size), part)

    def sliced(self, vector: Value, part: slice) -> Value:
        return vector if part == WHOLE else Value(f"{vector}[{spell_slice(part)}]", 1)

    def cast(self, value: Value, dtype: DType) -> Value:
        return Value(f"{value}.astype({self.dtype(dtype)})", value.rank)

    def reshape(self, value: Value, shape: Sizes) -> Value:
        return Value(f"{value}.reshape({self.shape(shape)})", rank_of(shape))

    def flatten(self, value: Value) -> Value:
        return Value(f"{value}.flatten()", 1)

    def pad_axes(self, value: Value, before: int, after: int) -> Value:
        if not before + after:
            return value
        middle = [":" if value.rank == 1 else "..."] * bool(after and value.rank)
        return Value(
            f"{value}[{', '.join(['None'] * before + middle + ['None'] * after)}]",
            before + value.rank + after,
        )

    def broadcast_to(self, value: Value, shape: Sizes) -> Value:
        return self.call("broadcast_to", rank_of(shape), value, self.shape(shape))

    def crop(self, value: Value, sizes: Dims, first: int = 0) -> Value:
        parts = [":"] * first + [f":{self.size(sizes.of, axis)}" for axis in sizes.axes]
        return Value(f"{value}[{', '.join(parts)}]", value.rank)

    def under(self, target: Value, index: Value, axis: int) -> Value:
        """The part of the target that an index along `axis` covers."""
        parts = [":" if d == axis else f":{self.size(index, d)}" for d in range(target.rank)]
        parts = parts[:-1] if parts[-1] == ":" else parts
        return Value(f"{target}[{', '.join(parts)}]", target.rank) if parts else target

    def binary(self, left: Value, symbol: str, right: Value) -> Value:
        return Value(f"({left} {symbol} {right})", max(left.rank, right.rank))

    def negative(self, value: Value) -> Value:
        return Value(f"(-{value})", value.rank)

    def function(self, name: str, *values: Value) -> Value:
        return self.call(name, max(value.rank for value in values), *values)

    def greatest(self, value: Value) -> Value:
        return Value(f"int({value}.max())", 0)

    def all_of_last(self, value: Value) -> Value:
        return Value(f"{value}.all(-1)", value.rank - 1)

    def stack(self, values: Sequence[Value]) -> Value:
        if len(values) == 1:
            return self.pad_axes(values[0], 0, 1)
        return self.call("stack", values[0].rank + 1, f"[{', '.join(map(str, values))}]", -1)

    def take(self, value: Value, index: Value) -> Value:
        return Value(f"{value}[{index}]", index.rank)

    def select(self, value: Value, keep: Value, axis: int = 0) -> Value:
        return Value(f"{value}[{':, ' * axis}{keep}]", value.rank - keep.rank + 1)

    def subscript(self, job: Job) -> str:
        """The job's place as a tuple for `[]`. A slice in it is valid only there."""
        place = job.place
        if isinstance(place, Tuples):
            return f"tuple({self.xp}.moveaxis({place.index}, -1, 0))"
        parts = place.parts if isinstance(place, Subscript) else (*[WHOLE] * place.axis, place.index)
        return ", ".join(
            spell_slice(p) if isinstance(p, slice) else "..." if p is ... else str(p) for p in parts
        )

    def to_rows(self, job: Job, must_wrap: bool = False) -> None:
        """Merge the axes that tuples or coordinates choose into one, for an op that takes only slices."""
        place, target = job.place, job.target
        assert isinstance(place, Tuples | Subscript)
        depth = place.depth if isinstance(place, Tuples) else len(place.parts)
        if depth == 1 and not must_wrap:
            column = (
                place.arrays[0]
                if isinstance(place, Subscript)
                else Value(f"{place.index}[..., 0]", place.index.rank - 1)
            )
            job.place = Slices(self.let("rows", column), 0)
            return
        chosen = Dims(target, 0, depth)
        rows = self.let("rows", Value(f"{target}.flatten(0, {depth - 1})", target.rank - depth + 1))
        # Looking the row numbers up, rather than computing them, keeps each axis's wrapping and bounds check.
        job.target = self.let("numbers", self.reshape(self.arange(self.size(rows, 0)), [chosen]))
        numbers = self.let("numbers", self.gather(job))
        job.retarget("rows", rows, Slices(numbers, 0), lambda done: self.reshape(done, [Dims(target)]))


def read_rank(job: Job) -> int:
    """The rank of what the job's place selects from its target."""
    place = job.place
    if isinstance(place, Subscript):
        kept = sum(part is None for part in place.parts) + job.target.rank - len(place.arrays)
        return kept + max(array.rank for array in place.arrays)
    return rank_of(job.space())
