"""Settings that apply to the calls made inside a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Compiling = bool | Literal["auto"]

ORDERED: ContextVar[bool] = ContextVar("ordered", default=True)
COMPILED: ContextVar[Compiling] = ContextVar("compiled", default="auto")


@contextmanager
def options(*, ordered: bool | None = None, compiled: Compiling | None = None) -> Iterator[None]:
    """Change settings for a block. One that is left out stays as it is.

    With `ordered=False`, calls on a GPU use racing atomics. `compiled` says whether calls on the CPU use the
    loops of the extra `fast`: never, whatever their size, or with "auto" where that repays loading them.
    """
    if compiled not in (True, False, "auto", None):
        raise ValueError(f"compiled is {compiled!r}, not True, False or 'auto'.")
    ordered_before = ORDERED.set(ORDERED.get() if ordered is None else ordered)
    compiled_before = COMPILED.set(COMPILED.get() if compiled is None else compiled)
    try:
        yield
    finally:
        COMPILED.reset(compiled_before)
        ORDERED.reset(ordered_before)
