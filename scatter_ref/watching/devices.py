"""Leave a watched call's values on their GPU. Findings need only its index, and a few cells, on the host."""

import contextlib
from dataclasses import replace
from typing import Any

from ..core.arrays import Arg, Array, on_device, private_copy, to_host
from ..core.cuda import cupy_if_usable
from ..core.foreign import UNREADABLE, cuda_device, to_cupy
from ..core.plan import Plan


def borrowed(tensor: Any) -> Array | None:
    """A CuPy array over a tensor on the current GPU. The program's choice of device is not ours to change."""
    device = cuda_device(tensor)
    cupy = None if device is None else cupy_if_usable()
    if cupy is not None and device == cupy.cuda.runtime.getDevice():
        with contextlib.suppress(*UNREADABLE):
            return to_cupy(tensor)
    return None


def with_index_on_host(plan: Plan) -> Plan:
    def fetch(array: Array) -> Array:
        return private_copy(array) if on_device(array) else array

    if not any(map(on_device, plan.inputs())):
        return plan
    scale = plan.scale and Arg(plan.scale.name, fetch(plan.scale.array))
    return replace(plan, address=plan.address.map_arrays(fetch), scale=scale)


def as_tensor(value: Any) -> Any:
    """A borrowed array as the tensor that it is, so that a call on it is run as one on tensors."""
    return _Tensor(value) if on_device(value) else value


class _Tensor:
    def __init__(self, array: Any) -> None:
        self._array, self.dtype, self.shape, self.ndim = array, array.dtype, array.shape, array.ndim
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return to_host(self._array)
