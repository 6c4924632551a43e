"""Hooks for `torch.compile` and AOTInductor, whose graphs run no PyTorch op that could be watched."""

import itertools
import sys
from contextlib import AbstractContextManager
from importlib import import_module
from types import CellType, FunctionType
from typing import Any

from .patching import Function, before, methods, together
from .places import here
from .sites import miss

torch = import_module("torch")


def hooks() -> AbstractContextManager[None]:
    return methods(sys.modules["torch._dynamo.eval_frame"], {"_callback_from_stance": _enter})


def naming_libraries() -> AbstractContextManager[None]:
    what = "a model that AOTInductor compiled; to see inside, call it uncompiled"
    hook = before(lambda *_, **__: miss(what, here()))
    runners = itertools.product(vars(torch._C._aoti).values(), ("run", "boxed_run"))
    return together(methods(runner, {name: hook}) for runner, name in runners if hasattr(runner, name))


def eagerly() -> AbstractContextManager[None]:
    return torch.compiler.set_stance("force_eager")


def _enter(real: Function, callback: Any) -> Any:
    """Dynamo asks this at each call of a compiled function, and None means to run it as it is written."""
    chosen = real(callback)
    if chosen is not None:
        miss("a function under torch.compile; to see inside, add --eager or call it uncompiled", here())
    return chosen


def hide(*functions: Function) -> None:
    """Where a compiled function falls back to Python, Dynamo would try to compile our hooks as well."""
    frames = torch._C._dynamo.eval_frame
    for code in (function.__code__ for function in functions):
        if hasattr(frames, "set_code_exec_strategy"):
            skip = frames._FrameAction.SKIP
            frames.set_code_exec_strategy(code, frames._FrameExecStrategy(skip, skip))
            continue
        # PyTorch 2.6 takes this mark only as the code starts to run. With no globals, it stops at once.
        idle = FunctionType(code, {"__builtins__": {}}, closure=tuple(CellType() for _ in code.co_freevars))
        own = frames.set_eval_frame(lambda *_: frames.skip_code_recursive_flag)
        try:
            idle(*[None] * code.co_argcount)
        except NameError:
            pass
        finally:
            frames.set_eval_frame(own)
