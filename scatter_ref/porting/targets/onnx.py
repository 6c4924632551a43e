"""ONNX: a model in the text syntax, at opset 18, which has every reduction but the mean."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...catalog import FRAMEWORKS
from ...core.arrays import COMMON_DTYPES, Array, DType
from ...core.reductions import Kind
from .. import bad_indices, steps
from ..job import INT64, Along, Dims, Job, Kernel, NamedSizes, Sizes, Slices, Tuples, Value, rank_of
from ..source_call import INT64_MAX, WHOLE, Input, SourceCall
from ..writer import Code, Writer, plain
from .python import forwards

HEADER = '<ir_version: 8, opset_import: ["" : 18]>'
# Each dtype's name in the text syntax, and its number in TensorProto.DataType.
TYPES = {
    "float32": ("float", 1),
    "uint8": ("uint8", 2),
    "int8": ("int8", 3),
    "uint16": ("uint16", 4),
    "int16": ("int16", 5),
    "int32": ("int32", 6),
    "int64": ("int64", 7),
    "bool": ("bool", 9),
    "float16": ("float16", 10),
    "float64": ("double", 11),
    "uint32": ("uint32", 12),
    "uint64": ("uint64", 13),
    "bfloat16": ("bfloat16", 16),
}
OPERATORS = {
    "+": "Add",
    "-": "Sub",
    "*": "Mul",
    "/": "Div",
    "%": "Mod",
    "<": "Less",
    ">=": "GreaterOrEqual",
    "&": "And",
}
FUNCTIONS = {"where": "Where", "minimum": "Min", "maximum": "Max"}


def declared(name: str, dtype: DType, sizes: Sequence[object]) -> str:
    shape = f"[{', '.join(map(str, sizes))}]" if sizes else ""
    return f"{TYPES[dtype.name][0]}{shape} {name}"


class OnnxWriter(Writer):
    """Every operation is a node. Its output is named after the op until `let` gives it a better name."""

    framework = FRAMEWORKS["onnx"]
    kinds = ("assign", "add", "mul", "min", "max")
    lacks = ("complex64", "complex128")

    def __init__(self, source: SourceCall) -> None:
        self._source = source
        self._taken = {"ported", "output", *(given.name for given in source.inputs)}
        # The definition of each name: a node, or a constant's type and values.
        self._nodes: dict[str, str] = {}
        self._constants: dict[str, tuple[str, str]] = {}
        self._named: dict[str, str] = {}
        self._labels: dict[str, str] = {}
        self._guards: list[tuple[int, Value, Value]] = []

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        return dtype.name in COMMON_DTYPES or (kind in (None, "assign") and dtype.name != "bfloat16")

    def selects(self, dtype: DType) -> bool:
        return dtype.name in COMMON_DTYPES

    def prepare(self, job: Job) -> Job:
        job = steps.apply_scale(self, steps.index_tensors(self, bad_indices.settle(self, job, wraps=True)))
        place = job.place
        if isinstance(place, Slices) and job.kind is None:
            return job
        if isinstance(place, Slices) and (place.axis or job.target.rank == 1):
            return steps.to_along(self, job)
        if not isinstance(place, Along) or job.source.index_fit == "mutual":
            job = steps.long_indices(self, job)
            job = job if isinstance(place, Tuples) else steps.to_tuples(self, job)
        return steps.spread(self, job)

    def kernel(self, job: Job) -> Kernel:
        return Kernel(job.bounds, nan="newest", tie="new")

    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value:
        attributes: dict[str, object] = {"axis": job.place.axis} if isinstance(job.place, Along) else {}
        op = "ScatterElements" if attributes else "ScatterND"
        if kind != "assign":
            attributes["reduction"] = f'"{kind}"'
        return self._node(op, target.rank, target, job.index, updates, **attributes)

    def gather(self, job: Job) -> Value:
        place, rank = job.place, job.rank
        if isinstance(place, Along | Slices):
            op = "GatherElements" if isinstance(place, Along) else "Gather"
            return self._node(op, rank, job.target, place.index, axis=place.axis)
        assert isinstance(place, Tuples)
        return self._node(
            "GatherND", rank, job.target, place.index, **({"batch_dims": place.batch} if place.batch else {})
        )

    # The graph

    def _fresh(self, name: str) -> str:
        name = next(
            n
            for k in range(len(self._taken) + 1)
            if (n := f"{name}_{k + 1}" if k else name) not in self._taken
        )
        self._taken.add(name)
        return name

    def _node(self, op: str, rank: int, *inputs: Value, **attributes: object) -> Value:
        listed = ", ".join(f"{name} = {value}" for name, value in attributes.items())
        text = f"{op}{f' <{listed}> ' if listed else ''}({', '.join(map(str, inputs))})"
        name = next((name for name, known in self._nodes.items() if known == text), f"${len(self._nodes)}$")
        self._nodes[name] = text
        return Value(name, rank)

    def _constant(self, array: Array) -> Value:
        numbers = [int(n) if array.dtype == bool else plain(np.asarray(n)) for n in array.reshape(-1)]
        definition = (declared("{}", array.dtype, array.shape), ", ".join(map(repr, numbers)))
        name = next((name for name, known in self._constants.items() if known == definition), None)
        if name is None:
            words: dict[complex, str] = {0: "zero", 1: "one", -1: "minus_one"}
            word = words.get(numbers[0]) if len(set(numbers)) == 1 else None
            name = self._fresh(f"{word}{'s' * array.ndim}" if word else "constant")
            self._constants[name] = definition
        return Value(name, array.ndim)

    def _integers(self, *numbers: int) -> Value:
        return self._constant(np.array(numbers, INT64))

    def let(self, name: str, value: Value) -> Value:
        if value.text in self._nodes:
            self._labels.setdefault(value.text, name)
        return replace(value, number=None, name=name)

    def parameter(self, given: Input) -> Value:
        return replace(super().parameter(given), dtype=given.dtype)

    def define(self, name: str, sizes: int | tuple[int, ...]) -> NamedSizes:
        named = NamedSizes(self._fresh(name), (sizes,) if isinstance(sizes, int) else sizes)
        self._named[named.name] = f"int64[{len(named.axes)}] {named.name} = {{{str(list(named.axes))[1:-1]}}}"
        return named

    def return_if_empty(self, tested: Value, result: Value) -> None:
        is_empty = self._node("Equal", 0, self._node("Size", 0, tested), self.tensor(np.zeros((), INT64)))
        self._guards.append((len(self._nodes), self.let("is_empty", is_empty), result))

    def finish(self, result: Value, dtype: DType) -> Code:
        sizes = ["?"] * result.rank
        nodes, last = list(self._nodes.items()), result.text
        lines: list[str] = []
        end = len(nodes)
        for k, (start, is_empty, unchanged) in reversed(list(enumerate(self._guards))):
            body = [*(f"{name} = {text}" for name, text in nodes[start:end]), *lines]
            kept, chosen = self._fresh("unchanged"), f"$if{k}$"
            lines = [
                f"{chosen} = If ({is_empty}) <",
                f"    then_branch = skip () => ({declared(kept, dtype, sizes)}) {{",
                f"        {kept} = Identity({unchanged})",
                "    },",
                f"    else_branch = run () => ({declared(last, dtype, sizes)}) {{",
                *(f"        {line}" for line in body),
                "    }",
                ">",
            ]
            self._labels[chosen], last, end = "result", chosen, start
        lines = [*(f"{name} = {text}" for name, text in nodes[:end]), *lines]
        body_text = "\n".join(f"    {line}" for line in lines)
        names = {last: "output"}
        for name in re.findall(r"(\$\w+\$) =", body_text):
            if name not in names:
                names[name] = self._fresh(
                    self._labels.get(name) or self._nodes[name].split("(")[0].split()[0].lower()
                )
        body_text = re.sub(r"\$\w+\$", lambda found: names[found[0]], body_text)
        used = set(re.findall(r"\w+", body_text))
        constants = [
            f"{kind.format(n)} = {{{values}}}" for n, (kind, values) in self._constants.items() if n in used
        ]
        constants = [*self._named.values(), *constants]
        inputs = ", ".join(map(self._input, self._source.inputs))
        signature = f"ported ({inputs}) => ({declared('output', dtype, sizes)})"
        model = "\n".join(
            [HEADER, signature, *([f"<{', '.join(constants)}>"] if constants else []), "{", body_text, "}"]
        )
        returned = f'return onnx.parser.parse_model("""\n{textwrap.indent(model, "    ")}\n""")'
        return Code(("import onnx.parser",), (), returned)

    def _input(self, given: Input) -> str:
        sizes: list[object] = ["?"] * given.rank
        if self._source.style == "tuple" and given in self._source.indices:
            sizes[-1] = self._source.depth
        return declared(given.name, given.dtype, sizes)

    # The vocabulary

    def number(self, number: Array) -> Value:
        return Value(self.tensor(number).text, 0, number)

    def tensor(self, number: Array, like: Value | None = None) -> Value:
        if number.dtype.name == "float16":
            # The text syntax would read the number as a pattern of bits.
            return self.cast(self._constant(number.astype(np.float32)), number.dtype)
        return self._constant(number)

    def _shape(self, shape: Sizes) -> Value:
        def vector(piece: int | Value | Dims | NamedSizes) -> Value:
            if isinstance(piece, Dims | NamedSizes):
                return self.sizes(piece) if isinstance(piece, Dims) else Value(piece.name, 1)
            return self._integers(piece) if isinstance(piece, int) else self.pad_axes(piece, 1, 0)

        pieces = [vector(piece) for piece in shape if rank_of([piece])] or [self._integers()]
        return pieces[0] if len(pieces) == 1 else self.let("shape", self._node("Concat", 1, *pieces, axis=0))

    def full(self, shape: Sizes, number: Array, like: Value | None = None) -> Value:
        return self.broadcast_to(self.tensor(number), shape)

    def size(self, value: Value, axis: int) -> Value:
        return self.let("size", self._node("Squeeze", 0, self.sizes(Dims(value, axis, axis + 1))))

    def sizes(self, dims: Dims) -> Value:
        ends = {"start": dims.axes.start, "end": dims.axes.stop % dims.of.rank}
        return self._node("Shape", 1, dims.of, **{name: end for name, end in ends.items() if end})

    def arange(self, size: Value, part: slice = WHOLE) -> Value:
        zero, one, back = (self.tensor(np.array(n, INT64)) for n in (0, 1, -1))
        if (part.step or 1) > 0:
            walk = self._node("Range", 1, zero, size, one)
        else:
            # Slice clamps a backward start differently from Python.
            walk, part = self._node("Range", 1, self.binary(size, "-", one), back, back), forwards(part)
        if part == WHOLE:
            return walk
        ends = (part.start or 0, INT64_MAX if part.stop is None else part.stop, 0, part.step or 1)
        return self._node("Slice", 1, walk, *map(self._integers, ends))

    def cast(self, value: Value, dtype: DType) -> Value:
        return self._node("Cast", value.rank, value, to=TYPES[dtype.name][1])

    def reshape(self, value: Value, shape: Sizes) -> Value:
        # Without allowzero, a size of 0 means "as in the input".
        return self._node(
            "Reshape",
            rank_of(shape),
            value,
            self._shape(shape),
            **({} if shape == [-1] else {"allowzero": 1}),
        )

    def pad_axes(self, value: Value, before: int, after: int) -> Value:
        rank = before + value.rank + after
        axes = [*range(before), *range(rank - after, rank)]
        return self._node("Unsqueeze", rank, value, self._integers(*axes)) if axes else value

    def broadcast_to(self, value: Value, shape: Sizes) -> Value:
        return (
            self._node("Expand", rank_of(shape), value, self._shape(shape))
            if rank_of(shape)
            else Value(value.text, 0)
        )

    def crop(self, value: Value, sizes: Dims, first_axis: int) -> Value:
        count = len(sizes.axes)
        axes = [self._integers(*range(first_axis, first_axis + count))] if first_axis else []
        return self._node("Slice", value.rank, value, self._integers(*[0] * count), self.sizes(sizes), *axes)

    def binary(self, left: Value, symbol: str, right: Value) -> Value:
        return self._node(OPERATORS[symbol], max(left.rank, right.rank), left, right)

    def mean(self, total: Value, count: Value, dtype: DType) -> Value:
        quotient = self.binary(total, "/", count)
        if dtype.kind == "f":
            return quotient
        # Div truncates, so a quotient that was rounded up is one too great.
        too_great = self.binary(total, "<", self.binary(quotient, "*", count))
        return self.binary(quotient, "-", self._node("CastLike", total.rank, too_great, quotient))

    def negative(self, value: Value) -> Value:
        return self._node("Neg", value.rank, value)

    def function(self, name: str, *values: Value) -> Value:
        return self._node(FUNCTIONS[name], max(value.rank for value in values), *values)

    def greatest(self, value: Value) -> Value:
        return self._node("ReduceMax", 0, self.as_index(value), keepdims=0)

    def all_of_last(self, value: Value) -> Value:
        # ReduceMin takes booleans only from opset 20.
        least = self._node(
            "ReduceMin", value.rank - 1, self.as_index(value), self._integers(value.rank - 1), keepdims=0
        )
        return self.cast(least, np.dtype(bool))

    def stack_last(self, values: Sequence[Value]) -> Value:
        columns = [self.pad_axes(value, 0, 1) for value in values]
        return columns[0] if len(columns) == 1 else self._node("Concat", columns[0].rank, *columns, axis=-1)

    def take(self, vector: Value, index: Value) -> Value:
        return self._node("Gather", index.rank, vector, index)

    def select(self, value: Value, mask: Value, first_axis: int = 0) -> Value:
        if mask.rank == 1:
            return self._node("Compress", value.rank, value, mask, axis=first_axis)
        kept = self.let("kept", self._node("Transpose", 2, self._node("NonZero", 2, mask)))
        return self._node("GatherND", value.rank - mask.rank + 1, value, kept)
