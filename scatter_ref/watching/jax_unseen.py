"""Name the scatters and reads of JAX that carry no mark, such as those that were traced before the watch.

An equation keeps the traceback of its making through every transform. While the hooks are in, one of ours is
on the stack whenever an array is indexed, so a traceback without it is of an earlier trace.
"""

import re
import sys
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Any

from .jax_marks import core, jax, miss_in_trace, source_info
from .patching import before, methods, together
from .places import module_of, owner, stack

_INDEXING = re.compile(r"scatter([-_](add|sub|mul|min|max))?|gather|dynamic_(update_)?slice")
_EXPORTED = re.compile(rf"stablehlo\.(dynamic_)?({_INDEXING.pattern})\b")
# XLA keeps the name of the primitive that an instruction came from. Gradients are not watched.
_COMPILED = re.compile(rf'op_name="(?![^"]*transpose\()[^"]*/({_INDEXING.pattern})"')
_SLICING = import_module("jax._src.lax.slicing").__file__
_EARLIER = "a JAX function that was traced before the watch began; to see inside, trace it in the watch"


def noting_primitives() -> AbstractContextManager[None]:
    names = [name for name in dir(jax.lax) if name.endswith("_p") and _INDEXING.fullmatch(name[:-2])]
    return together(methods(getattr(jax.lax, name), {"bind": before(_note_binding)}) for name in names)


def _note_binding(*_: Any, **__: Any) -> None:
    caller = next(frame for frame in stack(sys._getframe()) if owner(frame.f_code.co_filename) != "ours")
    if not module_of(caller).startswith("jax."):
        miss_in_trace("a JAX primitive that the program binds itself; to see it, call its function in lax")
    elif _is_earlier(source_info.current().traceback):
        miss_in_trace(_EARLIER)


def _is_earlier(traceback: Any) -> bool:
    files = {code.co_filename for code in traceback.raw_frames()[0]} if traceback else set()
    # The gather that a sort's derivative makes has the traceback of the sort.
    return _SLICING in files and "ours" not in map(owner, files)


def in_equation(equation: Any) -> str:
    """What goes unseen when it runs, or nothing."""
    name = equation.primitive.name
    if _INDEXING.fullmatch(name) and _is_earlier(equation.source_info.traceback):
        return _EARLIER
    if name == "call_exported" and _EXPORTED.search(equation.params["exported"].mlir_module()):
        return "the scatters of an exported JAX function; to see them, call the function that was exported"
    if name in ("get", "swap", "addupdate"):
        # The operands are the reference, for a write the values, and then the indices.
        indices = equation.invars[1 if name == "get" else 2 :]
        if any(index.aval.size > 1 or not isinstance(index, core.Literal) for index in indices):
            return "ref[index] on a JAX Ref; to see it, use ref[...][index] or ref[...].at[index]"
    return ""


def in_executable(compiled: Any) -> str:
    """Likewise for a function that was lowered before the watch began."""
    text = compiled.as_text()
    what = "a JAX function that was compiled ahead of time; to see its scatters, lower it while it is watched"
    return what if text is None or _COMPILED.search(text) else ""
