"""The source of an op's plain loop, whole enough to run."""

import ast
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any, TypeGuard

import numpy as np

from ..catalog import Op


def loop_parts(op: Op) -> list[str]:
    """The loop, then the helpers that it uses, then the binding of the arguments that make it this op."""
    loop, given = op.entry.loop, []
    binding = []
    if isinstance(loop, functools.partial):
        given = [*loop.args, *loop.keywords.values()]
        arguments = [loop.func.__name__, *map(_spelt, loop.args)]
        arguments += [f"{name}={_spelt(value)}" for name, value in loop.keywords.items()]
        binding = [f"{op.name.replace('.', '_')} = partial({', '.join(arguments)})"]
        loop = loop.func
    found: list[Callable[..., Any]] = [loop, *filter(_is_loop_code, given)]
    for function in found:
        found += [used for used in dict.fromkeys(_used_by(function)) if used not in found]
    return [*map(_source, found), *binding]


def _is_loop_code(value: object) -> TypeGuard[Callable[..., Any]]:
    return inspect.isfunction(value) and value.__module__.endswith(".loops")


@functools.cache
def _source(function: Callable[..., Any]) -> str:
    return inspect.getsource(function).rstrip()


def _used_by(function: Callable[..., Any]) -> Iterator[Callable[..., Any]]:
    for node in ast.walk(ast.parse(_source(function))):
        if isinstance(node, ast.Name) and node.id not in function.__code__.co_varnames:
            yield from filter(_is_loop_code, [function.__globals__.get(node.id)])


def _spelt(value: Any) -> str:
    if _is_loop_code(value):
        return value.__name__
    if isinstance(value, np.ufunc):
        return f"np.{value.__name__}"
    return f"{value.__module__.lstrip('_')}.{value.__name__}" if callable(value) else repr(value)
