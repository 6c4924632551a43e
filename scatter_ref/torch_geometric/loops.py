"""The plain-loop definition of PyTorch Geometric's scatter."""

from collections import defaultdict

import numpy as np

from ..core.arrays import Array
from ..torch.loops import moved, reduced, widened


def scatter(
    src: Array, index: Array, dim: int = 0, dim_size: int | None = None, reduce: str = "sum"
) -> Array:
    shape = list(src.shape)
    shape[dim] = max(index.tolist(), default=-1) + 1 if dim_size is None else dim_size
    if reduce == "mean" and src.dtype.kind in "iu":
        return scatter(src.astype(np.float64), index, dim, dim_size, reduce).astype(np.float32)
    out, values = widened(np.full(shape, reduce == "mul", src.dtype)), widened(src)
    arrivals = defaultdict(list)
    for position in np.ndindex(src.shape):
        arrivals[moved(position, dim, index[position[dim]])].append(values[position])
    for cell, arrived in arrivals.items():
        if reduce == "any":
            out[cell] = arrived[-1]
        elif reduce in ("sum", "add", "mul"):
            out[cell] = reduced([out[cell], *arrived], "prod" if reduce == "mul" else "sum", src.dtype)
        elif reduce == "mean":
            out[cell] = reduced([out[cell] + arrived[0], *arrived[1:]], "mean", src.dtype)
        else:
            out[cell] = reduced(arrived, reduce, src.dtype)
    return out.astype(src.dtype)
