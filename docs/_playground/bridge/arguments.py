"""A call's arguments by name."""

import inspect
from collections.abc import Mapping
from typing import Any

from scatter_ref.catalog import OPS, Op, _signature
from scatter_ref.core.call import Call
from scatter_ref.core.rules import ScatterError


def signature(op: Op) -> inspect.Signature:
    """That of the op's first form."""
    return _signature(op.lowering)


def parameters(call: Call) -> Mapping[str, inspect.Parameter]:
    """Those of the form of the op that the call uses."""
    op = OPS[call.op]
    try:
        return op.bind(call.args, call.kwargs).signature.parameters
    except ScatterError:
        return signature(op).parameters


def named(call: Call) -> dict[str, Any]:
    return dict(zip(parameters(call), call.args, strict=False)) | call.kwargs


def with_argument(call: Call, name: str, value: Any) -> Call:
    positional = list(parameters(call))[: len(call.args)]
    if name not in positional:
        return Call(call.op, call.args, call.kwargs | {name: value})
    at = positional.index(name)
    return Call(call.op, (*call.args[:at], value, *call.args[at + 1 :]), call.kwargs)


def without_keyword(call: Call, name: str) -> Call:
    return Call(call.op, call.args, {key: value for key, value in call.kwargs.items() if key != name})
