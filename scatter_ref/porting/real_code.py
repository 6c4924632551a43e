"""A call as a user of its framework would write it, with the result that the reference gives.

`conformance/shown.py` runs each such program on the real framework.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..calltext import parse
from ..catalog import Op
from ..catalog.call import Call
from ..core.arrays import Array, kind
from ..core.framework import Framework, RealCode
from ..core.literals import indented, spell
from ..explanation import Explanation
from .targets.onnx import declared

# Every op and mode that onnxruntime has is in this opset.
_OPSET = 24


class CodeLine(NamedTuple):
    """Code, and the variable that then holds its result."""

    code: str
    name: str
    result: Array

    def __str__(self) -> str:
        values = _values(self.result.round(4) if self.result.dtype.kind == "f" else self.result)
        return f"{self.code}\n" + indented(f"# {self.name} is ", values).replace("\n ", "\n#")


class Program(NamedTuple):
    """Imports and arrays, and then steps that each start from those."""

    setup: str
    steps: list[CodeLine]

    def __str__(self) -> str:
        return "\n\n".join([self.setup, *map(str, self.steps)])


def example(op: Op) -> Program | None:
    """The op's legend, if its framework says how it is written."""
    if op.entry.framework.real_code is None:
        return None
    calls = parse(op.text(op.entry.legend))
    # A second call would start from what the first wrote, and a graph for each mode is too long to read.
    is_single = op.in_place or op.entry.framework.real_code.style == "node"
    writer = ExampleWriter(op.entry.framework)
    steps = [
        CodeLine(*writer.statement(call), Explanation(call).result)
        for call in calls[: 1 if is_single else None]
    ]
    return Program(writer.setup, steps)


def snippet(framework: Framework, text: str) -> Program:
    """Call text in a framework's own spelling, whose last line assigns the result."""
    name = text.splitlines()[-1].partition(" = ")[0]
    return Program(ExampleWriter(framework).setup.strip(), [CodeLine(text, name, result_of(text, name))])


def result_of(text: str, name: str) -> Array:
    """What the variable `name` holds after some call text."""
    return Explanation(parse(f"{text}\nscatter_ref.numpy.getitem({name}, ...)")[-1]).result


class ExampleWriter:
    """Writes calls of one framework, and collects the arrays that they need."""

    def __init__(self, framework: Framework) -> None:
        assert framework.real_code is not None
        self._framework = framework
        self._code: RealCode = framework.real_code
        self._variables: dict[str, str] = {}

    @property
    def setup(self) -> str:
        lines = [f"{name} = {text}" for name, text in self._variables.items()]
        return "\n".join([self._code.imports, "", *lines])

    def statement(self, call: Call) -> tuple[str, str]:
        """The code, and the name of its result."""
        op, arguments = call.declared, _with_arrays(call)
        if self._code.style == "node":
            return self._graph(call, arguments), "out"
        method = self._variable_method(op)
        texts = {
            name: self.argument(name, value, self._code.variable if method and not place else "")
            for place, (name, value) in enumerate(arguments.items())
        }
        if method:
            target, index, updates = texts.values()
            return f"{target}.{method}({self._code.prefix}.IndexedSlices({updates}, {index}))", target
        given = [text if name in call.positional else f"{name}={text}" for name, text in texts.items()]
        expression = self._expression(op, given)
        return (expression, given[0]) if op.in_place else (f"out = {expression}", "out")

    def _expression(self, op: Op, given: Sequence[str]) -> str:
        framework, (target, *rest) = self._framework, given
        subscript = rest[0].removeprefix("(").removesuffix(")") if rest else ""
        if framework.at_methods and op.name.startswith(framework.at_methods):
            method = op.name.removeprefix(framework.at_methods)
            return f"{target}.at[{subscript}].{method}({', '.join(rest[1:])})"
        if op.name == framework.subscript:
            return f"{target}[{subscript}]"
        if op.in_place and op.name in (framework.assignment.sets, framework.assignment.adds):
            return f"{target}[{subscript}] {'=' if op.name == framework.assignment.sets else '+='} {rest[1]}"
        path = op.name.partition(".")[2]
        owner, inside = (target, rest) if self._code.style == "method" else (self._code.prefix, given)
        return f"{owner}.{path}({', '.join(inside)})"

    def _variable_method(self, op: Op) -> str | None:
        name = op.name.partition(".")[2]
        methods = self._framework.methods
        return (
            name if any(each.takes_slices and re.fullmatch(each.pattern, name) for each in methods) else None
        )

    def argument(self, name: str, value: Any, constructor: str = "") -> str:
        """The text of a value. An array becomes a variable of the setup."""
        if isinstance(value, np.ndarray):
            text = self._array(value, constructor or self._code.array)
            return self._define(name, indented(f"{name} = ", text).removeprefix(f"{name} = "))
        if hasattr(value, "_fields"):
            # Its class is exported beside the ops that take it.
            return self._define(name, _with_fields(f"{self._code.prefix}.lax.{type(value).__name__}", value))
        if isinstance(value, tuple) and any(isinstance(part, np.ndarray) for part in value):
            names = ["rows", "columns"] if len(value) <= 2 else [f"{name}{k}" for k in range(len(value))]
            return f"({', '.join(map(self.argument, names, value))}{',' * (len(value) == 1)})"
        return spell(value)

    def _define(self, name: str, text: str) -> str:
        while self._variables.setdefault(name, text) != text:
            name += "2"
        return name

    def _array(self, array: Array, constructor: str) -> str:
        is_usual = array.dtype == self._framework.default_dtype(kind(array.dtype))
        module = constructor.partition(".")[0]
        dtype = "" if is_usual else f", dtype={module}.{array.dtype.name}"
        return indented(f"{constructor}(", _values(array)) + f"{dtype})"

    def _graph(self, call: Call, arguments: dict[str, Any]) -> str:
        version = str(self._framework.version_argument)
        opset = min(call.with_defaults[version], _OPSET)
        arrays = {name: value for name, value in arguments.items() if isinstance(value, np.ndarray)}
        inputs = ", ".join(declared(self.argument(name, a), a.dtype, a.shape) for name, a in arrays.items())
        attributes = ", ".join(
            f"{n} = {spell(v)}" for n, v in arguments.items() if n not in {*arrays, version}
        )
        node = " ".join(filter(None, [call.op.partition(".")[2], attributes and f"<{attributes}>"]))
        feeds = ", ".join(f'"{name}": {name}' for name in arrays)
        return f"""\
model = onnx.parser.parse_model(\"""
    <ir_version: 12, opset_import: ["": {opset}]>
    example ({inputs}) => (out) {{
        out = {node} ({", ".join(arrays)})
    }}
\""")
session = onnxruntime.InferenceSession(model.SerializeToString())
(out,) = session.run(None, {{{feeds}}})"""


def _with_arrays(call: Call) -> dict[str, Any]:
    """The arguments, with each list that stands for an array as the array that the op makes of it."""
    framework, names = call.declared.entry.framework, call.declared.entry.names

    def array(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(array, value))
        return framework.read("", value).array if isinstance(value, list) else value

    arguments = call.arguments
    roles = [name for name in (names.target, names.index, names.updates) if name in arguments]
    arguments |= {name: array(arguments[name]) for name in roles}
    if names.target in roles and isinstance(updates := call.arguments.get(names.updates), list):
        arguments[names.updates] = framework.read_updates("", updates, arguments[names.target].dtype).array
    return arguments


def _with_fields(constructor: str, value: Any) -> str:
    fields = [f"    {name}={spell(axes)}," for name, axes in value._asdict().items() if axes]
    return "\n".join([f"{constructor}(", *fields, ")"])


def _values(array: Array) -> str:
    # Through text, so that a float32 keeps its few digits.
    return spell((array.astype(str).astype(float) if array.dtype.kind == "f" else array).tolist())
