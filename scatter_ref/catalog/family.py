"""Ops that have one signature, and differ only in their reduction."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from ..core.plan import Plan
from . import Entry, op

K = TypeVar("K")
P = ParamSpec("P")


def family(
    lower: Callable[Concatenate[K, P], Plan], entry: Callable[..., Entry]
) -> Callable[..., Callable[P, Any]]:
    """A function that declares one of them. `lower` and `entry` take the reduction first.

    The other parameters of `lower` are the op's own, and those of `entry` are the op's `examples`.
    """

    def declare(name: str, reduction: K, doc: str, **examples: str) -> Callable[P, Any]:
        def lowering(*args: P.args, **kwargs: P.kwargs) -> Plan:
            return lower(reduction, *args, **kwargs)

        lowering.__module__, _, lowering.__name__ = f"scatter_ref.{name}".rpartition(".")
        lowering.__qualname__, lowering.__doc__ = lowering.__name__, doc
        lowering.__annotations__ = dict(list(lower.__annotations__.items())[1:])
        lowering.__signature__ = inspect.signature(functools.partial(lower, reduction))  # type: ignore[attr-defined]
        return op(name, entry(reduction, **examples))(lowering)

    return declare
