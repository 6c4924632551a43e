"""Read and rewrite the arguments of a call."""

from collections.abc import Callable
from typing import Any

import numpy as np

from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.core.arrays import Arg, Array, Shape
from scatter_ref.core.bounds import DROP
from scatter_ref.core.call import Call
from scatter_ref.core.indexing import by_expression, read_parts


def framework_of(op: str) -> str:
    return op.partition(".")[0]


def map_value(value: Any, convert: Callable[[Array], Any]) -> Any:
    """Convert each array in `value`, which may be an index expression or a list of index arrays."""
    if isinstance(value, np.ndarray | np.generic):
        return convert(np.asarray(value))
    if type(value) in (list, tuple):
        return type(value)(map_value(item, convert) for item in value)
    return value


def map_arrays(call: Call, convert: Callable[[Array], Any]) -> Call:
    kwargs = {name: map_value(value, convert) for name, value in call.kwargs.items()}
    return Call(call.op, map_value(call.args, convert), kwargs)


def arrays_in(value: Any) -> list[Array]:
    found: list[Array] = []
    map_value(value, found.append)
    return found


def named(call: Call, defaults: bool = False) -> dict[str, Any]:
    """The arguments under the names that the op gives them."""
    bound = OPS[call.op].bind(call.args, call.kwargs)
    if defaults:
        bound.apply_defaults()
    return dict(bound.arguments)


def changed(call: Call, **changes: Any) -> Call:
    """The call with some arguments replaced or added, whether it gave them by position or by name."""
    positional = list(named(call))[: len(call.args)]
    args = tuple(changes.pop(name, value) for name, value in zip(positional, call.args, strict=True))
    return Call(call.op, args, call.kwargs | changes)


def selected_shape(target: Array, index: Any) -> Shape:
    """The shape of `target[index]`, even where an index is out of range."""
    return by_expression(Arg("target", target), "index", read_parts("index", index), DROP).shape


def from_text(text: str) -> Call:
    """Read one call, and make each list of numbers an array of the framework's default dtype."""
    (call,) = parse(text)
    framework = OPS[call.op].entry.framework

    def convert(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(convert, value))
        return framework.read("", value).array if type(value) is list else value

    return Call(call.op, convert(call.args), {name: convert(value) for name, value in call.kwargs.items()})
