"""Random calls of NumPy's ops."""

import math

import numpy as np
from numpy.random import Generator

from ..core.arrays import DType, Shape
from ..core.call import Call
from .expressions import DTYPES, expression, indices, operands, shrunk
from .values import pick, pick_dtype, shape, size, values


def sample(op: str, rng: Generator, edges: bool) -> Call:
    dtype = pick_dtype(rng, edges, DTYPES[1:] if op == "numpy.subtract.at" else DTYPES)
    sizes = shape(rng, edges, 0 if edges and rng.random() < 0.04 else pick(rng, (1, 1, 2, 2, 2, 3, 3, 4)))
    if op == "numpy.put":
        return _put(rng, edges, dtype, sizes)
    if op == "numpy.put_along_axis":
        return _put_along_axis(rng, edges, dtype, sizes)
    index, selected = expression(rng, edges, sizes)
    a, updates = operands(rng, edges, dtype, sizes, shrunk(rng, selected))
    if op == "numpy.setitem_iadd" and not np.can_cast(np.result_type(a, updates), dtype, "same_kind"):
        updates = values(rng, edges, np.shape(updates), dtype)
    return Call(op, (a, index, updates))


def _put(rng: Generator, edges: bool, dtype: DType, sizes: Shape) -> Call:
    mode, n = pick(rng, (None, "raise", "wrap", "clip")), math.prod(sizes)
    reach = 2 * n + 1 if mode in ("wrap", "clip") else n
    ind = indices(
        rng,
        edges,
        shape(rng, edges, pick(rng, (0, 1, 1, 1, 2))) if n else (0,),
        -min(reach, 128),
        min(reach, 128),
    )
    a, v = operands(rng, edges, dtype, sizes, ind.shape if rng.random() < 0.6 else (size(rng, edges, 6),))
    ind = ind.astype(np.int64) if ind.dtype == np.uint64 else ind
    return Call("numpy.put", (a, ind, v), {} if mode is None else {"mode": mode})


def _put_along_axis(rng: Generator, edges: bool, dtype: DType, sizes: Shape) -> Call:
    axis = None if not sizes or rng.random() < 0.1 else int(rng.integers(-len(sizes), len(sizes)))
    selected = [math.prod(sizes)] if axis is None else [size(rng, edges, 2) if n == 1 else n for n in sizes]
    n = selected[0] if axis is None else sizes[axis]
    own = [1 if rng.random() < 0.2 and (axis is None or sizes[d] == m) else m for d, m in enumerate(selected)]
    own[axis or 0] = selected[axis or 0] = size(rng, edges) if n else 0
    arr, updates = operands(rng, edges, dtype, sizes, shrunk(rng, tuple(selected)))
    return Call("numpy.put_along_axis", (arr, indices(rng, edges, tuple(own), -n, n), updates, axis))
