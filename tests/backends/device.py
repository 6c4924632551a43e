"""Move plans to a device and back, keeping each array's strides."""

import numpy as np

from scatter_ref.backends import execute


def upload(cupy, array):
    """`cupy.asarray` makes an array contiguous. This one is reversed, spread and broadcast as it was."""
    if array.flags.c_contiguous or not array.size:
        return cupy.asarray(array)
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
