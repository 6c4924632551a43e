"""tinygrad's CPU device, against the PyTorch method of the same name. It needs clang."""

import os

os.environ["DEV"] = "CPU"

from tinygrad import Tensor

from scatter_ref.testing import audit


def scatter_reduce(input, dim, index, src, reduce, *, include_self=True):
    return Tensor(input).scatter_reduce(dim, Tensor(index), Tensor(src), reduce, include_self).numpy()


def reports():
    # Each call compiles a kernel, whose work is the number of updates times the length of the axis.
    limits = {
        "dtypes": ["float32", "int32"],
        "without": "zero-d",
        "count": 100,
        "shrink": 600,
        "max_updates": 0,
    }
    yield audit(scatter_reduce, "torch.scatter_reduce", **limits)


if __name__ == "__main__":
    for report in reports():
        print(report)
