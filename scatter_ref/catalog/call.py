"""One call of an op: its arguments by name and role, changed copies of it, its plan and its text."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import EllipsisType
from typing import Any, Self

import numpy as np

from ..core.arrays import as_array, on_device
from ..core.literals import indented, spell
from ..core.plan import Plan
from . import Op, find
from .statement import Statement


@dataclass(frozen=True)
class Call:
    """An op's name, such as "torch.scatter", and the arguments to give it.

    The op may refuse them. Only `plan` and `run` say so, and everything else works on any call.
    """

    op: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any] = field(default_factory=dict)
    statement: Statement = field(default=Statement(), compare=False, repr=False)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        # A copy must not take the plan along, which points at the arrays of the original.
        return type(self), (self.op, self.args, self.kwargs, self.statement)

    @cached_property
    def declared(self) -> Op:
        return find(self.op)

    @property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        """Those of the signature that this call uses, where the op has two."""
        return self.declared.signature(self.args, self.kwargs).parameters

    @property
    def positional(self) -> list[str]:
        """The names of the arguments that are given by position."""
        return list(self.parameters)[: len(self.args)]

    @property
    def arguments(self) -> dict[str, Any]:
        """What the caller gave, by name, in the order of the signature."""
        given = dict(zip(self.parameters, self.args, strict=False)) | self.kwargs
        return {name: given[name] for name in self.parameters if name in given} | given

    @property
    def defaults(self) -> dict[str, Any]:
        """Those of the optional arguments. One that only marks an argument as left out is None."""
        return {
            name: parameter.default if isinstance(parameter.default, int | float | str) else None
            for name, parameter in self.parameters.items()
            if parameter.default is not parameter.empty
        }

    @property
    def with_defaults(self) -> dict[str, Any]:
        """`arguments`, and the defaults of the rest."""
        values = self.defaults | self.arguments
        return {name: values[name] for name in self.parameters if name in values} | values

    def in_role(self, role: str) -> Any:
        """The value, given or default, of the "target", "index", "updates" or "axis". None if it has none."""
        return self.with_defaults.get(getattr(self.declared.entry.names, role))

    @property
    def arrays(self) -> list[Any]:
        return arrays_in((self.args, self.kwargs))

    def replace(self, /, **changes: Any) -> "Call":
        """A copy with these arguments replaced or added. A name such as `indices[1]` replaces a part."""
        given = dict(zip(self.positional, self.args, strict=False)) | self.kwargs
        for key, value in changes.items():
            name, _, part = key.partition("[")
            if part:
                parts = list(given[name])
                parts[int(part[:-1])] = value
                value = type(given[name])(parts)
            given[name] = value
        args = [given.pop(name) for name in self.positional]
        return Call(self.op, (*args, *self.args[len(args) :]), given, self.statement)

    def without(self, *names: str) -> "Call":
        """A copy that leaves these arguments out. Those that follow one are then given by name."""
        kept = next((n for n, name in enumerate(self.positional) if name in names), len(self.args))
        rest = dict(zip(self.positional[kept:], self.args[kept:], strict=False)) | self.kwargs
        kwargs = {name: rest[name] for name in rest if name not in names}
        return Call(self.op, self.args[:kept], kwargs, self.statement)

    def written_as(self, statement: Statement) -> "Call":
        return Call(self.op, self.args, self.kwargs, statement)

    def map_values(self, function: Callable[[Any], Any]) -> "Call":
        return Call(
            self.op, map_values(function, self.args), map_values(function, self.kwargs), self.statement
        )

    def map_arrays(self, function: Callable[[Any], Any]) -> "Call":
        return self.map_values(partial(map_arrays, function))

    def narrowed(self) -> "Call":
        """With each array in the dtype in which its framework takes it by default."""
        framework = self.declared.entry.framework

        def narrow(value: Any) -> Any:
            if not hasattr(value, "dtype"):
                return value
            array = as_array("", value)
            with np.errstate(all="ignore"):
                return array.astype(framework.narrowed(array.dtype), copy=False)

        return self.map_values(narrow)

    @cached_property
    def plan(self) -> Plan:
        """It shares the call's arrays, and raises `ScatterError` for all but an index out of range."""
        return self.declared.lower(self.args, self.kwargs)

    def run(self) -> Any:
        """What the op returns. An in-place op writes into this call's target."""
        return self.declared.run(self.args, self.kwargs)

    def text(self) -> str:
        return format_calls([self])


def map_values(function: Callable[[Any], Any], value: Any) -> Any:
    """Apply `function` to everything inside plain lists, tuples and dicts."""
    if type(value) in (list, tuple):
        return type(value)([map_values(function, item) for item in value])
    if type(value) is dict:
        return {key: map_values(function, item) for key, item in value.items()}
    return function(value)


def map_arrays(function: Callable[[Any], Any], value: Any) -> Any:
    """Apply `function` to each array in `value`, on the host or a GPU. A NumPy scalar is a 0-d array."""

    def mapped(item: Any) -> Any:
        if isinstance(item, np.generic):
            return function(np.asarray(item))
        return function(item) if isinstance(item, np.ndarray) or on_device(item) else item

    return map_values(mapped, value)


def arrays_in(value: Any) -> list[Any]:
    found: list[Any] = []
    map_arrays(found.append, value)
    return found


def format_calls(calls: Iterable[Call]) -> str:
    """Call text that parses back to `calls`. Arrays get a line each, and equal ones are shared."""
    variables: dict[str, str] = {}
    lines = []
    for call in calls:
        taken: set[str] = set()
        parts, shape = [], call.declared.shape_argument
        positional = zip([*call.positional, *["extra"] * len(call.args)], call.args, strict=False)
        for number, (name, value) in enumerate([*positional, *call.kwargs.items()]):
            is_shape = name == shape and isinstance(value, list)
            text = spell(value) if is_shape else _argument(name, value, variables, taken)
            parts.append(text if number < len(call.args) else f"{name}={text}")
        lines.append(f"{call.op}({', '.join(parts)})")
    assignments = [indented(f"{name} = ", text) for name, text in variables.items()]
    return "\n".join([*assignments, *lines])


def _argument(parameter: str, value: Any, variables: dict[str, str], taken: set[str]) -> str:
    """Spell a small value in place. Give any other a variable that this call has not `taken` yet."""
    text = spell(value)
    if not _deserves_a_line(value):
        return text
    equal = [name for name, known in variables.items() if known == text and name not in taken]
    fresh = (f"{parameter}{n if n > 1 else ''}" for n in range(1, len(variables) + 2))
    name = parameter if parameter in equal else next(iter(equal), None)
    name = name or next(name for name in fresh if name not in variables)
    variables[name] = text
    taken.add(name)
    return name


def _deserves_a_line(value: Any) -> bool:
    if type(value) is tuple:
        return any(map(_deserves_a_line, value))
    return not isinstance(value, int | float | complex | str | slice | np.generic | EllipsisType | None)
