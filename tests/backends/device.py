"""Move plans to a device and back, keeping each array's strides."""

import numpy as np

from scatter_ref.backends import execute


def upload(cupy, array):
    """`cupy.asarray` makes an array contiguous and loses a 0-d -0.0. This keeps strides and signs."""
    if array.flags.c_contiguous or not array.size:
        return cupy.asarray(array.reshape(-1)).reshape(array.shape)
    compact = array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]
    order = np.argsort([-abs(stride) for stride in compact.strides]).tolist()
    steps = [-2 if compact.strides[axis] < 0 else 1 for axis in order]
    key = tuple(slice(None, None, step) for step in steps)
    room = np.zeros([compact.shape[a] * abs(step) for a, step in zip(order, steps, strict=True)], array.dtype)
    room[key] = compact.transpose(order)
    view = cupy.asarray(room)[key].transpose(np.argsort(order).tolist())
    return view if view.shape == array.shape else cupy.broadcast_to(view, array.shape)


def runner(cupy):
    """A function like `execute`, which takes and gives NumPy arrays but computes on the device."""

    def run(plan):
        result = execute(plan.map_arrays(lambda array: upload(cupy, array)))
        assert isinstance(result, cupy.ndarray)
        return result.get()

    return run


class Tensor:
    """A framework's CUDA tensor, over a CuPy array. Like JAX's, an `old` one exports DLPack 0.8."""

    def __init__(self, array, old=False):
        self.memory, self.old, self.host_reads = array, old, 0
        self.dtype, self.ndim = array.dtype, array.ndim

    def __dlpack_device__(self):
        return self.memory.__dlpack_device__()

    def __dlpack__(self, *, max_version=None, **options):
        return self.memory.__dlpack__(max_version=None if self.old else max_version, **options)

    def __array__(self, dtype=None, copy=None):
        self.host_reads += 1
        return self.memory.get()
