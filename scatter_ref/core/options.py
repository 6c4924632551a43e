"""Settings that apply to the calls made inside a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

ORDERED: ContextVar[bool] = ContextVar("ordered", default=True)


@contextmanager
def options(*, ordered: bool = True) -> Iterator[None]:
    """With `ordered=False`, calls on a GPU use racing atomics. Calls on the CPU do not change."""
    token = ORDERED.set(ordered)
    try:
        yield
    finally:
        ORDERED.reset(token)
