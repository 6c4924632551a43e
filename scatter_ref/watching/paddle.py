"""Paddle's hooks, for dynamic mode."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import numpy as np

from .eager import eager_hook
from .examining import CannotSee
from .patching import Function, Hook, functions, methods, scatters, unknown
from .places import here
from .sites import OPEN, miss

paddle = import_module("paddle")

_SCATTER = re.compile("(?!_).*(scatter|segment_|send_ue?_recv|index_(add|put|fill|copy)|put_along_axis)")
_BASIC = (int, slice, type(...), type(None))


@contextmanager
def hooks() -> Iterator[None]:
    graphs = import_module("paddle.jit.dy2static.program_translator").StaticFunction
    spaces = {"paddle": paddle, "paddle.geometric": paddle.geometric, "paddle.Tensor": paddle.Tensor}
    paths: dict[str, Hook] = {
        f"{prefix}.{name}": unknown(f"{prefix}.{name}")
        for prefix, space in spaces.items()
        for name in dir(space)
        if _SCATTER.match(name)
    }
    paths |= {path: eager_hook(op, _to_host) for op in scatters("paddle") for path in op.real_functions()}
    found, own = {}, {"__setitem__": _setitem}
    for path, hook in paths.items():
        prefix, _, name = path.rpartition(".")
        if prefix == "paddle.Tensor":
            own[name] = hook
        else:
            found[getattr(spaces[prefix], name)] = hook
    with (
        functions(found, spared="paddle.tensor"),
        methods(paddle.Tensor, own),
        methods(graphs, {"__call__": _graph}),
    ):
        yield


def _setitem(real: Function, tensor: Any, index: Any, values: Any) -> Any:
    parts = index if isinstance(index, tuple) else (index,)
    if OPEN and not all(isinstance(part, _BASIC) for part in parts):
        miss("an assignment to a Paddle tensor through an index array", here())
    return real(tensor, index, values)


def _graph(real: Function, /, *args: Any, **kwargs: Any) -> Any:
    if OPEN:
        miss("the inside of a function under paddle.jit.to_static", here())
    return real(*args, **kwargs)


def _to_host(value: Any) -> Any:
    if not paddle.in_dynamic_mode():
        raise CannotSee("a scatter in a static Paddle graph")
    if not isinstance(value, paddle.Tensor):
        return value
    array = np.array(value.numpy())
    if value.dtype != paddle.bfloat16:
        return array
    try:
        import ml_dtypes
    except ImportError:
        raise CannotSee("a scatter in bfloat16, which needs the ml_dtypes package") from None
    return array.view(ml_dtypes.bfloat16)
