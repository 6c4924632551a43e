"""What the five targets that are Python libraries spell alike."""

import ast
import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ...core.arrays import COMMON_DTYPES, Array, DType
from ..job import Along, Dims, Job, NamedSizes, Sizes, Subscript, Tuples, Value, rank_of
from ..source_call import WHOLE, SourceCall
from ..writer import Code, Writer, plain

EXACT_IN_FLOAT32 = 2**24


def _literal(number: complex) -> str:
    if isinstance(number, complex):
        return f"complex({_literal(number.real)}, {_literal(number.imag)})"
    if not math.isfinite(number):
        return f'float("{number}")'
    text = repr(number)
    if abs(number) <= EXACT_IN_FLOAT32 and text != "-0.0":
        # So that integers and floats get the same code.
        text = text.removesuffix(".0")
    return f"({text})"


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
    imports: ClassVar[tuple[str, ...]]

    def __init__(self, source: SourceCall) -> None:
        self.parameters = tuple(given.name for given in source.inputs)
        self.lines: list[str] = []

    def finish(self, result: Value, dtype: DType) -> Code:
        tree = ast.parse("\n".join([*self.lines, f"return {result}"]))
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        imports = tuple(line for line in self.imports if line.split()[-1] in names) or self.imports[:1]
        return Code(imports, self.parameters, ast.unparse(tree).replace("'", '"'))

    def call(self, function: str, rank: int, *arguments: object) -> Value:
        return Value(f"{self.xp}.{function}({', '.join(str(a) for a in arguments if a != '')})", rank)

    def let(self, name: str, value: Value) -> Value:
        if value.text != name:
            self.lines.append(f"{name} = {value}")
        return Value(name, value.rank, name=name, dtype=value.dtype)

    def define(self, name: str, sizes: int | tuple[int, ...]) -> Value | NamedSizes:
        size = self.let(name, Value(str(sizes), 0))
        return size if isinstance(sizes, int) else NamedSizes(name, sizes)

    def numel(self, value: Value) -> str:
        return f"{value}.size"

    def return_if_empty(self, tested: Value, result: Value) -> None:
        self.lines += [f"if {self.numel(tested)} == 0:", f"    return {result}"]

    def dtype(self, dtype: DType) -> str:
        return f"{self.xp}.{dtype.name}"

    def dtype_of(self, number: Array, like: Value | None) -> str:
        return self.dtype(number.dtype) if like is None else f"{like}.dtype"

    def shape(self, shape: Sizes) -> str:
        def spelt(piece: int | Value | Dims | NamedSizes) -> str:
            if isinstance(piece, Dims):
                return f"*{self.dims(piece)}" if piece.axes[1:] else str(self.size(piece.of, piece.axes[0]))
            return f"*{piece.name}" if isinstance(piece, NamedSizes) else str(piece)

        match [piece for piece in shape if rank_of([piece])]:
            case [Dims() as dims]:
                return self.dims(dims)
            case [NamedSizes(name)]:
                return name
            case pieces:
                return f"({''.join(f'{spelt(piece)}, ' for piece in pieces)})"

    def dims(self, dims: Dims, of: str | None = None) -> str:
        axes, whole = dims.axes, of or f"{dims.of}.shape"
        part = slice(axes.start or None, None if axes.stop == dims.of.rank else axes.stop)
        return whole if part == WHOLE else f"{whole}[{spell_slice(part)}]"

    def number(self, number: Array) -> Value:
        return Value(_literal(plain(number)), 0, number)

    def tensor(self, number: Array, like: Value | None = None) -> Value:
        return self.full([], number, like)

    def full(self, shape: Sizes, number: Array, like: Value | None = None) -> Value:
        name, fill = self.filling(number, like)
        dtype = f"dtype={self.dtype_of(number, like)}"
        return self.call(name, rank_of(shape), self.shape(shape), fill, dtype)

    def full_like(self, value: Value, number: Array) -> Value:
        name, fill = self.filling(number, value)
        return self.call(f"{name}_like", value.rank, value, fill)

    def filling(self, number: Array, like: Value | None) -> tuple[str, str]:
        """The function that fills a tensor with `number`, and its argument if it needs one."""
        if number == 1 or not any(number.tobytes()):
            return "ones" if number else "zeros", ""
        if like is not None and (number.dtype.kind == "i" or number.dtype.name in COMMON_DTYPES):
            info = np.iinfo if number.dtype.kind == "i" else np.finfo
            for end in ("min", "max"):
                if number == getattr(info(number.dtype), end):
                    return "full", self.limit(info.__name__, like, end)
        return "full", _literal(plain(number))

    def limit(self, info: str, like: Value, end: str) -> str:
        return f"{self.xp}.{info}({like}.dtype).{end}"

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
        middle = [":" if value.rank == 1 else "..."] if after and value.rank else []
        parts = ["None"] * before + middle + ["None"] * after
        return Value(f"{value}[{', '.join(parts)}]", before + value.rank + after)

    def broadcast_to(self, value: Value, shape: Sizes) -> Value:
        return self.call("broadcast_to", rank_of(shape), value, self.shape(shape))

    def crop(self, value: Value, sizes: Dims, first_axis: int) -> Value:
        parts = [":"] * first_axis + [f":{self.size(sizes.of, axis)}" for axis in sizes.axes]
        return Value(f"{value}[{', '.join(parts)}]", value.rank)

    def under(self, target: Value, index: Value, axis: int) -> Value:
        """The part of the target that an index along `axis` covers."""
        parts = [":" if d == axis else f":{self.size(index, d)}" for d in range(target.rank)]
        parts = parts[:-1] if parts[-1] == ":" else parts
        return Value(f"{target}[{', '.join(parts)}]", target.rank) if parts else target

    def binary(self, left: Value, symbol: str, right: Value) -> Value:
        return Value(f"({left} {symbol} {right})", max(left.rank, right.rank))

    def nonzero(self, size: Value) -> Value:
        return Value(f"max({size}, 1)", 0)

    def negative(self, value: Value) -> Value:
        return Value(f"(-{value})", value.rank)

    def is_float(self, value: Value) -> str:
        return f"{self.xp}.issubdtype({value}.dtype, {self.xp}.floating)"

    def mean(self, total: Value, count: Value, dtype: DType) -> Value:
        return Value(f"({total} / {count} if {self.is_float(total)} else {total} // {count})", total.rank)

    def function(self, name: str, *values: Value) -> Value:
        return self.call(name, max(value.rank for value in values), *values)

    def greatest(self, value: Value) -> Value:
        return Value(f"int({value}.max())", 0)

    def all_of_last(self, value: Value) -> Value:
        return Value(f"{value}.all(-1)", value.rank - 1)

    def stack_last(self, values: Sequence[Value]) -> Value:
        if len(values) == 1:
            return self.pad_axes(values[0], 0, 1)
        return self.call("stack", values[0].rank + 1, f"[{', '.join(map(str, values))}]", -1)

    def take(self, vector: Value, index: Value) -> Value:
        return Value(f"{vector}[{index}]", index.rank)

    def select(self, value: Value, mask: Value, first_axis: int = 0) -> Value:
        return Value(f"{value}[{':, ' * first_axis}{mask}]", value.rank - mask.rank + 1)

    def subscript(self, job: Job) -> str:
        """The job's place as a tuple for `[]`. A slice in it is valid only there."""
        place = job.place
        if isinstance(place, Tuples):
            return f"tuple({self.xp}.moveaxis({place.index}, -1, 0))"
        parts = place.parts if isinstance(place, Subscript) else (*[WHOLE] * place.axis, place.index)
        return ", ".join(
            spell_slice(p) if isinstance(p, slice) else "..." if p is ... else str(p) for p in parts
        )

    def gather(self, job: Job) -> Value:
        if isinstance(place := job.place, Along):
            is_within = job.source.index_fit == "within"
            view = self.under(job.target, place.index, place.axis) if is_within else job.target
            return self.call("take_along_axis", view.rank, view, place.index, f"axis={place.axis}")
        return Value(f"{job.target}[{self.subscript(job)}]", job.rank)
