"""Hooks for a framework whose scatters are Python functions with the catalog's own arguments."""

from collections.abc import Callable, Mapping
from functools import partial
from numbers import Number
from typing import Any

import numpy as np

from ..catalog import Op
from ..catalog.call import Call, map_values
from .examining import CannotSee, call_of, observe, observe_read, unwatched
from .patching import Function, Hook

ToHost = Callable[[Any], Any]
Arguments = Callable[..., tuple[Any, ...]]


def eager_hook(op: Op, to_host: ToHost, on_gpu: str = "", arguments: Arguments | None = None) -> Hook:
    """`to_host` copies a tensor, so the call's arrays stay as they were even if it writes in place.

    `arguments` gives those of `op`, for a function that takes others.
    """

    def hook(real: Function, /, *args: Any, **kwargs: Any) -> Any:
        run, read = partial(real, *args, **kwargs), partial(_call, op, to_host, arguments, args, kwargs)
        return observe(run, read, to_host, in_place=False, on_gpu=on_gpu)

    return hook


def read_hook(op: Op, to_host: ToHost, arguments: Arguments | None = None) -> Hook:
    """Likewise for a gather, which is examined only if it fails."""

    def hook(real: Function, /, *args: Any, **kwargs: Any) -> Any:
        # One gather may call another.
        run = unwatched()(partial(real, *args, **kwargs))
        return observe_read(run, partial(_call, op, to_host, arguments, args, kwargs))

    return hook


def _call(op: Op, to_host: ToHost, arguments: Arguments | None, args: Any, kwargs: dict[str, Any]) -> Call:
    if arguments:
        return Call(op.name, map_values(to_host, arguments(*args, **kwargs)))
    given = {name: value for name, value in kwargs.items() if name not in ("name", "out")}
    return Call(op.name, map_values(to_host, args), map_values(to_host, given))


def unknown(name: str) -> Hook:
    """A hook that names a scatter which the catalog lacks."""

    def hook(real: Function, /, *args: Any, **kwargs: Any) -> Any:
        return observe(partial(real, *args, **kwargs), partial(call_of, name), np.asarray, in_place=False)

    return hook


def only_if(runs_now: Callable[[], bool], hooks: Mapping[Any, Hook]) -> dict[Any, Hook]:
    """A call that only builds a graph is passed over. The graph is named if it runs."""

    def conditional(hook: Hook, real: Function, /, *args: Any, **kwargs: Any) -> Any:
        return hook(real, *args, **kwargs) if runs_now() else real(*args, **kwargs)

    return {key: partial(conditional, hook) for key, hook in hooks.items()}


def plain(value: Any) -> Any:
    """Any other object would run the program's code as we read it, or may scatter in a way of its own."""
    if value is None or isinstance(value, np.ndarray | np.generic | Number | str | range):
        return value
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    raise CannotSee(f"a scatter of a {type(value).__name__}; to see it, pass a plain tensor")
