"""Collect a text's calls, and run one only when a later line needs its result."""

import contextlib
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..backends import check_bounds, execute
from ..catalog import FRAMEWORKS
from ..catalog.call import Call
from ..core.arrays import Array, as_array, overlap, writable_target
from ..core.framework import Framework
from ..core.rules import ScatterError
from ..core.trace import same_value
from .errors import Raises, Unknown
from .limits import MAX_CALLS, Budget
from .memory import Memory
from .values import NUMPY, IndexedSlices, Symbol, Tensor, TopK, leaves, origin_of, unwrap


class Recorder:
    def __init__(self, budget: Budget, memory: Memory) -> None:
        self.calls: list[Call] = []
        self._budget, self._memory = budget, memory
        self._pending_writes: list[Callable[[], None]] = []

    def record(self, call: Call, line: int, writes: bool) -> Tensor:
        """Note a call, and give its result. With `writes`, later lines see the result in its target."""
        self.settle()
        framework, names = call.declared.entry.framework, call.declared.entry.names
        origin, given = FRAMEWORKS[framework.arrays_of or framework.name], call.arguments
        target = call.args[0] if call.args else given.get(names.target)
        if given.get(names.out) is not None:
            target, writes = given[names.out], True
        tensors = _tensors([*given.values()])
        if writes and isinstance(target, Tensor):
            _check_target(call, target)
        call = self.add(call.map_values(lambda value: _narrowed(value, origin)))
        in_order = all(self._memory.is_in_order(item.array) for item in tensors)

        def result() -> Array:
            try:
                return self._memory.new(_run(call), in_order)
            except ScatterError as error:
                raise ValueError(
                    f"the call on line {line} has no result, because it raises an error. {error}"
                ) from None

        if not writes or not isinstance(target, Tensor):
            return Tensor(result, origin)

        def write() -> None:
            with contextlib.suppress(ScatterError):
                target.array[...] = _run(call)
                self._memory.written(target.array)

        self._pending_writes.append(write)
        return target

    def settle(self) -> None:
        """Carry out the in-place writes so far. A refused call writes nothing."""
        while self._pending_writes:
            self._pending_writes.pop(0)()

    def add(self, call: Call) -> Call:
        """Keep `call`, with arrays of its own, unless it asks for too much."""
        if len(self.calls) == MAX_CALLS:
            raise ValueError(f"the text exceeds the limit of {MAX_CALLS} calls")
        self.calls.append(self._admitted(call))
        return self.calls[-1]

    def is_contradicted(self, call: Call, ops: list[str]) -> bool:
        """Whether one of these other ops accepts the call's arguments, and answers differently."""
        self.settle()
        own, *others = (self._answer(Call(op, call.args, call.kwargs)) for op in (call.op, *ops))
        results = [other for other in others if other is not None]
        return any(own is None or own.shape != x.shape or not same_value(own, x).all() for x in results)

    def _answer(self, call: Call) -> Array | None:
        with contextlib.suppress(ScatterError):
            return _run(self._admitted(call))
        return None

    def _admitted(self, call: Call) -> Call:
        self._admit([*call.args, *call.kwargs.values()])
        call = call.map_values(lambda value: unwrap(value, copy=True))
        with contextlib.suppress(ScatterError), call.declared.refusals():
            self._admit_mask(call)
            # A refused call takes no memory, so no limit comes before its refusal.
            check_bounds(call.plan)
            self._budget.spend(call.plan.result_shape, "the result")
            self._budget.spend(call.plan.address.shape, "the updates, once broadcast,")
        return call

    def _admit_mask(self, call: Call) -> None:
        """A mask is the one argument that is expanded, against the target, while the plan is made."""
        entry = call.declared.entry
        if entry.fit and entry.fit.form == "mask":
            names = next(iter(call.parameters)), entry.names.index
            shapes = [as_array(name, call.arguments.get(name)).shape[::-1] for name in names]
            pairs = list(itertools.zip_longest(*shapes, fillvalue=1))
            # The op itself refuses shapes that do not broadcast.
            if all(len({*pair} - {1}) <= 1 for pair in pairs):
                self._budget.allow(map(max, pairs), "the result")

    def _admit(self, value: Any) -> None:
        if isinstance(value, Tensor):
            self._budget.spend(value.array.shape)
        elif isinstance(value, Symbol | IndexedSlices | TopK | np.dtype):
            raise ValueError("an op's arguments are arrays, numbers, strings and slices")
        elif isinstance(value, list | tuple):
            for item in value:
                self._admit(item)


def _tensors(values: list[Any]) -> list[Tensor]:
    return [item for item in leaves(values) if isinstance(item, Tensor)]


def _narrowed(value: Any, origin: Framework) -> Any:
    """An argument as the framework takes it, which for JAX narrows NumPy's arrays."""
    if origin_of(value) is NUMPY:
        return Tensor(value.array.astype(origin.narrowed(value.array.dtype), copy=False), NUMPY)
    return value


def _check_target(call: Call, target: Tensor) -> None:
    """Decline a write whose outcome depends on more than the values of its arguments."""
    framework, names, array = call.declared.entry.framework, call.declared.entry.names, target.array
    others = [value for name, value in call.kwargs.items() if name not in (names.target, names.out)]
    inputs = _tensors([call.args[1:], others])
    if not target.is_mutable:
        raise Raises(f"this {target.origin.title} array cannot be changed in place")
    if not target.origin.numpy_arrays and target.origin is not framework:
        raise Unknown(f"{call.op} writes in place, but this array is from {target.origin.title}")
    if writable_target.check(names.target, array):
        raise Unknown("this writes in place to a broadcast view, a read-only array or a scalar")
    if not framework.numpy_arrays and any(overlap(array, other.array) for other in inputs):
        raise Unknown("this writes to memory that it also reads", "Pass a copy")
    if not array.flags.c_contiguous and call.arguments.get(names.axis, 0) is None:
        raise Unknown("this writes through a flat view of an array that is not contiguous")


def _run(call: Call) -> Array:
    with call.declared.refusals():
        return execute(call.plan)
