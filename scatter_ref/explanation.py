"""Run a call and keep what is needed to show how its result came about."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from .backends import execute, place
from .catalog import find
from .core.arrays import Array, to_host
from .core.call import Call
from .core.plan import Plan
from .core.rules import ScatterError
from .core.trace import Trace


class Explanation:
    """One call, with its result or its refusal."""

    def __init__(self, call: Call, device: str | None = None) -> None:
        self._call = call
        self._op = find(call.op)
        self._plan: Plan | None = None
        self._result: Array | None = None
        self.error: ScatterError | None = None
        try:
            self._plan = self._op.lower(call.args, call.kwargs).map_arrays(lambda array: array.copy())
            with self._op.refusals():
                self._result = execute(self._plan if device is None else place(self._plan, device))
        except ScatterError as error:
            self.error = error

    @property
    def result(self) -> Array:
        """The target after the call, or what a gather read. It raises `error` if the call was refused."""
        if self.error is not None:
            raise self.error
        assert self._result is not None
        return self._result

    @cached_property
    def _trace(self) -> Trace | None:
        """None when the call was refused before it had a plan."""
        if self._plan is None:
            return None
        return Trace(self._plan.map_arrays(to_host), None if self._result is None else to_host(self._result))


def explain(op: str | Callable[..., Any], /, *args: Any, **kwargs: Any) -> Explanation:
    """Run `op` on copies of the arguments, and return an object that prints and draws what happened."""
    return Explanation(Call(find(op).name, args, kwargs))
