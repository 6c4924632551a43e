"""Run a call where the frameworks' CUDA tensors among its arguments lie."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

from ..core.arrays import BORROWING_FROM, Array, on_device, to_host
from ..core.cuda import cupy_if_usable
from ..core.foreign import cuda_device
from ..core.plan import Plan
from .engine import execute, place
from .gpu import fits_gpu

# A list of tensors is an index, with at most one for each axis. Longer lists hold numbers.
_MOST_AXES = 64


class Executor(Protocol):
    def __call__(self, plan: Plan, into: Array | None = None) -> Array: ...


@contextlib.contextmanager
def placed(args: Sequence[Any], kwargs: Mapping[str, Any]) -> Iterator[Executor]:
    """Inside, `as_array` borrows the memory of tensors on the device of the call's first CUDA argument.

    It gives the function that executes the call's plan. Only a CuPy argument makes the result a CuPy array.
    """
    on_gpu = [value for value in _values(args, kwargs) if on_device(value) or cuda_device(value) is not None]
    cupy = None if all(map(on_device, on_gpu)) else cupy_if_usable()
    if cupy is None:
        yield execute
        return
    first, has_cupy_argument = on_gpu[0], any(map(on_device, on_gpu))
    with cupy.cuda.Device(first.device.id if on_device(first) else cuda_device(first)) as device:
        token = BORROWING_FROM.set(device.id)
        try:
            yield execute if has_cupy_argument else _execute_for_host
        finally:
            BORROWING_FROM.reset(token)
            # The framework's streams do not wait for ours, and its allocator cannot use what CuPy's keeps.
            device.synchronize()
            if not has_cupy_argument:
                cupy.get_default_memory_pool().free_all_blocks()


def _values(args: Sequence[Any], kwargs: Mapping[str, Any]) -> Iterator[Any]:
    for value in (*args, *kwargs.values()):
        yield from value[:_MOST_AXES] if isinstance(value, list | tuple) else (value,)


def _execute_for_host(plan: Plan, into: Array | None = None) -> Array:
    """What a GPU cannot take runs on the CPU, which gives the same bits."""
    if into is not None:
        return execute(plan if on_device(into) else place(plan, "cpu"), into)
    if fits_gpu.check(plan) is None:
        with contextlib.suppress(MemoryError):
            return to_host(execute(plan))
    return execute(place(plan, "cpu"))
