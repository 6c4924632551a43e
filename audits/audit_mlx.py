"""MLX's CPU device, against the NumPy functions that its indexing follows."""

import mlx.core as mx
import numpy as np

from scatter_ref.testing import audit

mx.set_default_device(mx.cpu)


def to_mlx(value):
    if isinstance(value, tuple):
        return tuple(map(to_mlx, value))
    return mx.array(value) if isinstance(value, np.ndarray) else value


def at(method):
    return lambda a, indices, b: getattr(mx.array(a).at[to_mlx(indices)], method)(to_mlx(b))


def reports():
    scope = {"dtypes": ["float32", "int32"], "index_dtypes": ["int32", "int64"]}
    scope["without"] = ["mixed-dtypes", "zero-d"]
    for method in ("add", "multiply", "maximum"):
        # MLX documents that a bad index is undefined behaviour.
        yield audit(at(method), f"numpy.{method}.at", count=600, bad_indices=False, **scope)


if __name__ == "__main__":
    for report in reports():
        print(report)
