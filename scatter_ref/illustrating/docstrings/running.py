"""Run examples, and hand over each call that they make of one object.

Nothing is patched, as a built-in method cannot be. Every call in the examples' own code first shows what it
is about to call, so an alias counts and a call from inside a library does not.
"""

import ast
import builtins
import contextlib
import functools
import itertools
import pkgutil
import random
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from inspect import isroutine
from types import BuiltinMethodType, MethodType, ModuleType
from typing import Any

import numpy as np

from ...catalog import FRAMEWORKS
from ...movement import is_tensor, unbound
from .statements import DoctestLine

_CALLEE = "__scatter_callee__"
_ONLY_SHOWS = re.compile(r"[\w.]+|print\([\w., ]*\)")
_UNINITIALISED = re.compile(r"(new_)?empty(_like|_strided)?")


@dataclass(frozen=True)
class Docstring:
    """The examples of the object with the dotted `name`. The code in `setup` runs before them."""

    name: str
    statements: tuple[DoctestLine, ...]
    setup: str = ""


@dataclass(frozen=True)
class Caught:
    """The call of this `number`, as `function(*args, **kwargs)`. `make` makes it as written, but only once.

    With `is_namesake` it was written as the method of the function's name, which may well do something else.
    """

    number: int
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    make: Callable[[], Any]
    statement: DoctestLine
    is_namesake: bool


class Finished(BaseException):
    """Raised by a handler that has seen enough. An example's `except Exception` lets it pass."""


class Runner:
    """One run of a docstring's examples. It changes the process for good, so it is for a worker.

    `handle` sees each caught call before it is made. Uninitialised arrays hold `garbage`.
    """

    def __init__(
        self, docstring: Docstring, handle: Callable[[Caught], None], seed: int, garbage: int
    ) -> None:
        self._docstring, self._handle, self._seed, self._garbage = docstring, handle, seed, garbage
        self._documented = pkgutil.resolve_name(docstring.name)
        self._names = _usual_names(docstring.name, self._documented) | {_CALLEE: self._callee}
        self._numbers = itertools.count()
        self._seeded: set[str] = set()
        self._statement: DoctestLine | None = None

    def run(self, report: Callable[[str], None] = lambda failure: None) -> None:
        """`report` is told of each statement that fails and was not meant to."""
        random.seed(self._seed)
        # This is where `np.random.default_rng()` gets its seed.
        vars(np.random.bit_generator)["randbits"] = random.Random(self._seed).getrandbits
        self._execute(self._docstring.setup)
        for statement in self._docstring.statements:
            self._statement = statement
            try:
                if statement.is_skipped:
                    self._forget(statement)
                else:
                    self._execute(statement.source)
            except Finished:
                return
            except BaseException as error:
                if not statement.may_raise:
                    self._forget(statement)
                    report(described(error))

    def _execute(self, source: str) -> None:
        self._seed_frameworks()
        tree = ast.parse(source)
        for call in [node for node in ast.walk(tree) if isinstance(node, ast.Call)]:
            attribute = call.func.attr if isinstance(call.func, ast.Attribute) else ""
            call.func = ast.Call(ast.Name(_CALLEE, ast.Load()), [call.func, ast.Constant(attribute)], [])
        exec(compile(ast.fix_missing_locations(tree), "<example>", "exec"), self._names)

    def _seed_frameworks(self) -> None:
        """Each one once, as soon as it is loaded."""
        for seeder in {framework.seeder for framework in FRAMEWORKS.values()} - self._seeded:
            if seeder and seeder.partition(".")[0] in sys.modules:
                pkgutil.resolve_name(seeder)(self._seed)
                self._seeded.add(seeder)

    def _forget(self, statement: DoctestLine) -> None:
        """Drop what the statement might have changed, or a later call would get stale values."""
        if _ONLY_SHOWS.fullmatch(statement.source):
            return
        # The source may be no valid Python.
        for name in re.findall(r"(?<![\w.])\w+", statement.source):
            value = self._names.get(name)
            if not (value is self._documented or isinstance(value, ModuleType | type) or isroutine(value)):
                self._names.pop(name, None)

    def _callee(self, callee: Any, attribute: str) -> Any:
        if not callable(callee) or self._statement is None:
            return callee
        function, owner = unbound(callee, ())
        if _is_call_of(self._documented, function):
            return self._catching(callee, function, owner, is_namesake=False)
        if owner and attribute == self._docstring.name.rpartition(".")[2]:
            return self._catching(callee, self._documented, owner, is_namesake=True)
        if _UNINITIALISED.fullmatch(str(getattr(callee, "__name__", ""))):
            return functools.partial(self._filled, callee)
        return callee

    def _catching(self, callee: Any, function: Any, owner: tuple[Any, ...], is_namesake: bool) -> Any:
        def caught(*args: Any, **kwargs: Any) -> Any:
            assert self._statement is not None
            number, make = next(self._numbers), functools.cache(lambda: callee(*args, **kwargs))
            call = Caught(number, function, (*owner, *args), kwargs, make, self._statement, is_namesake)
            self._handle(call)
            return make()

        return caught

    def _filled(self, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
        made = callee(*args, **kwargs)
        if is_tensor(made):
            # An array that cannot be written to was initialised.
            with contextlib.suppress(Exception):
                made[...] = self._garbage
        return made


def described(error: BaseException) -> str:
    first_line = next(iter(str(error).strip().splitlines()), "")
    return f"{type(error).__name__}: {first_line[:160]}".removesuffix(": ")


def _is_call_of(documented: Any, function: Any) -> bool:
    """For a class, such as a layer, it is the call of an instance that does the work."""
    if isinstance(documented, type):
        return type(function) is documented
    if isinstance(function, MethodType | BuiltinMethodType) and function == documented:
        return True
    return function is documented or (isinstance(function, MethodType) and function.__func__ is documented)


def _usual_names(name: str, documented: Any) -> dict[str, Any]:
    """What examples take for granted: the names in the object's module, the packages above it, and `np`."""
    package = name.partition(".")[0]
    home = sys.modules.get(getattr(documented, "__module__", None) or "")
    # A library's own `range` or `sum` is not what its examples mean.
    names = {key: value for key, value in vars(home or builtins).items() if not hasattr(builtins, key)}
    paths = itertools.accumulate(name.split(".")[:-1], "{}.{}".format)
    names = {path.rpartition(".")[2]: pkgutil.resolve_name(path) for path in paths} | names
    names |= {"__name__": "__main__", package: sys.modules[package]}
    usual = [each.imports for each in FRAMEWORKS.values() if each.name == package or each.numpy_arrays]
    aliases = {alias: path for imports in usual for alias, path in imports.items() if path in sys.modules}
    return {alias: sys.modules[path] for alias, path in aliases.items()} | names
