"""Collect a text's calls, and run one only when a later line needs its result."""

import contextlib
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..backends import execute
from ..catalog import OPS, find
from ..core.arrays import Array, as_array
from ..core.call import Call
from ..core.rules import ScatterError
from .limits import MAX_CALLS, Budget
from .values import IndexedSlices, Symbol, Tensor, unwrap


class Recorder:
    def __init__(self, budget: Budget) -> None:
        self.calls: list[Call] = []
        self._budget = budget
        self._pending_writes: list[Callable[[], None]] = []

    def record(self, name: str, args: list[Any], kwargs: dict[str, Any], line: int, writes: bool) -> Tensor:
        """Note a call, and give its result. With `writes`, later lines see the result in its target."""
        self.settle()
        call = self.add(Call(find(name).name, tuple(args), kwargs))

        def result() -> Array:
            try:
                return _run(call)
            except ScatterError as error:
                raise ValueError(
                    f"the call on line {line} has no result, as it is refused. {error}"
                ) from None

        entry = OPS[name].entry
        target = args[0] if args else kwargs.get(entry.names.target)
        if kwargs.get(entry.names.out) is not None:
            target, writes = kwargs[entry.names.out], True
        if not writes or not isinstance(target, Tensor):
            return Tensor(result, entry.framework.name)

        def write() -> None:
            if not isinstance(target.array, np.ndarray) or not target.array.flags.writeable:
                raise ValueError(f"line {line} writes in place to a broadcast view or a scalar")
            with contextlib.suppress(ScatterError):
                target.array[...] = _run(call)

        self._pending_writes.append(write)
        return target

    def settle(self) -> None:
        """Carry out the in-place writes so far. A refused call writes nothing."""
        while self._pending_writes:
            self._pending_writes.pop(0)()

    def add(self, call: Call) -> Call:
        """Keep `call`, with arrays of its own, unless it asks for too much."""
        if len(self.calls) == MAX_CALLS:
            raise ValueError(f"the text passes the limit of {MAX_CALLS} calls")
        self._admit([*call.args, *call.kwargs.values()])
        kwargs = {name: unwrap(value, copy=True) for name, value in call.kwargs.items()}
        call = Call(call.op, unwrap(call.args, copy=True), kwargs)
        with contextlib.suppress(ScatterError):
            self._admit_mask(call)
            plan = OPS[call.op].lower(call.args, call.kwargs)
            self._budget.spend(plan.result_shape, "the result")
            self._budget.spend(plan.address.shape, "the updates, once broadcast,")
        self.calls.append(call)
        return call

    def _admit_mask(self, call: Call) -> None:
        """A mask is the one argument that is expanded, against the target, while the plan is made."""
        op = OPS[call.op]
        given = op.bind(call.args, call.kwargs).arguments
        if op.entry.fit and op.entry.fit.form == "mask":
            target, mask = next(iter(given)), op.entry.names.index
            with op.refusals():
                shapes = [as_array(name, given[name]).shape[::-1] for name in (target, mask)]
            self._budget.allow(map(max, itertools.zip_longest(*shapes, fillvalue=1)), "the result")

    def _admit(self, value: Any) -> None:
        if isinstance(value, Tensor):
            self._budget.spend(value.array.shape)
        elif isinstance(value, Symbol | IndexedSlices | np.dtype):
            raise ValueError("an op's arguments are arrays, numbers, strings and slices")
        elif isinstance(value, list | tuple):
            for item in value:
                self._admit(item)


def _run(call: Call) -> Array:
    op = OPS[call.op]
    with op.refusals():
        return execute(op.lower(call.args, call.kwargs))
