"""Put wrappers in the place of a framework's functions, and take them out again."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any, TypeAlias

from ..catalog import OPS, Op
from .examining import CannotSee, observe

Function: TypeAlias = Callable[..., Any]
# It takes the real function and then that function's own arguments.
Hook: TypeAlias = Callable[..., Any]


def scatters(framework: str) -> list[Op]:
    """The framework's ops in the catalog, less the gathers."""
    return [
        op
        for op in OPS.values()
        if op.entry.framework.name == framework
        and op.entry.names.updates in inspect.signature(op.lowering).parameters
    ]


def wrapper(real: Function, hook: Hook) -> Function:
    @functools.wraps(real)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return hook(real, *args, **kwargs)

    return wrapped


def unknown(name: str) -> Hook:
    """A hook that names a scatter which the catalog lacks."""

    def read() -> None:
        raise CannotSee(f"{name}, which scatter-ref does not know")

    def hook(real: Function, /, *args: Any, **kwargs: Any) -> Any:
        return observe(lambda: real(*args, **kwargs), read, lambda result: result, in_place=False)

    return hook


@contextmanager
def methods(owner: type, hooks: Mapping[str, Hook]) -> Iterator[None]:
    own = {name: vars(owner)[name] for name in hooks if name in vars(owner)}
    wrappers = {name: wrapper(getattr(owner, name), hook) for name, hook in hooks.items()}
    for name, wrapped in wrappers.items():
        setattr(owner, name, wrapped)
    try:
        yield
    finally:
        for name, wrapped in wrappers.items():
            # What the program has put there since is left alone.
            if vars(owner).get(name) is wrapped:
                setattr(owner, name, own[name]) if name in own else delattr(owner, name)


@contextmanager
def functions(hooks: Mapping[Function, Hook], spared: str) -> Iterator[None]:
    """Replace functions in every module, so also where `from … import` has put them.

    The modules whose names start with `spared` are the framework's inside, which compares functions.
    """
    pairs = [(real, wrapper(real, hook)) for real, hook in hooks.items()]
    _swap({id(real): wrapped for real, wrapped in pairs}, spared)
    try:
        yield
    finally:
        _swap({id(wrapped): real for real, wrapped in pairs}, spared=__name__)


def _swap(replacements: Mapping[int, Function], spared: str) -> None:
    for name, module in list(sys.modules.items()):
        if issubclass(type(module), ModuleType) and not name.startswith(spared):
            # A lazy module would load itself at a plain `vars`.
            names = object.__getattribute__(module, "__dict__")
            if not replacements.keys().isdisjoint(map(id, list(names.values()))):
                pairs = list(names.items())
                names.update({key: replacements[id(old)] for key, old in pairs if id(old) in replacements})
