"""Examine a compiled JAX function by running a copy of it.

XLA fuses a function otherwise once a value inside it is handed out, and so rounds otherwise. So the program's
own executable runs untouched, after a copy that computes only what its scatters need and has no effects.
"""

import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from .examining import CannotSee, harmless
from .jax_marks import Run, copy_of, core, equations, has_marks, is_ref, jax
from .jax_unseen import in_equation, in_executable
from .patching import Function, methods
from .places import here
from .sites import OPEN, miss


class Shadow:
    """What is done before each run of a function: name what cannot be seen, and run a copy.

    The first copy sends only what goes with the indices. The second sends whole arrays, and is compiled and
    run only when that was not enough.
    """

    def __init__(self, unseen: Sequence[str] = (), copies: Sequence[tuple[Run, Function]] = ()) -> None:
        self.unseen, self.copies = list(filter(None, dict.fromkeys(unseen))), copies
        self._lock = threading.Lock()

    @classmethod
    def of(cls, program: Any) -> "Shadow":
        unseen = list(map(in_equation, equations(program)))
        runs = [Run(is_whole=False), Run(is_whole=True)] if has_marks(program) else []
        try:
            return cls(
                unseen, [(run, _compiled(copy_of(program.jaxpr, run), program.consts)) for run in runs]
            )
        except CannotSee as error:
            return cls([*unseen, str(error)])

    def run(self, args: Sequence[Any]) -> None:
        for what in self.unseen:
            miss(what, here())
        if self.copies and not all(getattr(arg, "is_fully_addressable", True) for arg in args):
            # The copy would wait for ever for a process that is not watched.
            raise CannotSee("the scatters of a JAX function on several processes; to see them, run it on one")
        with self._lock, jax.transfer_guard("allow"):
            for run, copy in self.copies:
                run.fallen_short = False
                run.tally.clear()
                copy(*args).block_until_ready()
                if not run.fallen_short:
                    for count, times in run.tally.items():
                        count(times)
                    return


def _compiled(jaxpr: Any, consts: Sequence[Any]) -> Any:
    def copy(*args: Any) -> Any:
        core.jaxpr_as_fun(core.ClosedJaxpr(jaxpr, _own(jaxpr.constvars, consts)))(*_own(jaxpr.invars, args))
        return 0

    return jax.jit(copy)


# For a program, and for each stage of compiling it ahead of time.
_shadows: weakref.WeakKeyDictionary[Any, Shadow] = weakref.WeakKeyDictionary()


@contextmanager
def shadowing() -> Iterator[None]:
    with (
        methods(import_module("jax._src.pjit"), {"_pjit_call_impl_python": _call}),
        methods(jax.stages.Traced, {"lower": _next_stage}),
        methods(jax.stages.Lowered, {"compile": _next_stage}),
        methods(jax.stages.Compiled, {"__call__": _call_compiled}),
    ):
        yield


def _call(real: Function, /, *args: Any, jaxpr: Any, **params: Any) -> Any:
    is_watched = _examine(jaxpr, args)
    outputs, executable, *rest = real(*args, jaxpr=jaxpr, **params)
    # Given the executable, JAX would make later calls from C++, where we cannot see them.
    return outputs, None if is_watched else executable, *rest


def _call_compiled(real: Function, compiled: Any, /, *args: Any, **kwargs: Any) -> Any:
    _examine(compiled, jax.tree.leaves((args, kwargs)))
    return real(compiled, *args, **kwargs)


def _next_stage(real: Function, stage: Any, /, *args: Any, **kwargs: Any) -> Any:
    following = real(stage, *args, **kwargs)
    with harmless(here()):
        if isinstance(stage, jax.stages.Traced):
            _shadows[following] = Shadow.of(stage.jaxpr)
        elif stage in _shadows:
            _shadows[following] = _shadows[stage]
    return following


def _examine(program: Any, args: Sequence[Any]) -> bool:
    """Whether the next run must come here too. It is called first, as a run may use up its arguments."""
    with harmless(here()):
        if program not in _shadows:
            is_traced = isinstance(program, core.ClosedJaxpr)
            _shadows[program] = Shadow.of(program) if is_traced else Shadow([in_executable(program)])
        shadow = _shadows[program]
        if OPEN:
            shadow.run(args)
        return bool(shadow.unseen or shadow.copies)
    return True


def _own(variables: Sequence[Any], values: Sequence[Any]) -> list[Any]:
    """The copy must not write to the program's references."""
    pairs = zip(variables, values, strict=True)
    return [jax.new_ref(value[...]) if is_ref(v.aval) else value for v, value in pairs]
