"""Random calls of NumPy's ops."""

import math

import numpy as np

from ..catalog import Arguments
from ..catalog.samples.expressions import expression, indices, operands, shrunk
from ..catalog.samples.values import Generator, pick, pick_dtype, shape, size, values
from ..core.arrays import DTYPES, Array, DType, Shape


def _target(rng: Generator, edges: bool, takes_bool: bool = True) -> tuple[DType, Shape]:
    dtype = pick_dtype(rng, edges, DTYPES if takes_bool else DTYPES[1:])
    return dtype, shape(
        rng, edges, 0 if edges and rng.random() < 0.04 else pick(rng, (1, 1, 2, 2, 2, 3, 3, 4))
    )


def setitem(rng: Generator, edges: bool, takes_bool: bool = True) -> Arguments:
    """These serve `ufunc.at` too."""
    dtype, sizes = _target(rng, edges, takes_bool)
    index, selected = expression(rng, edges, sizes)
    a, updates = operands(rng, edges, dtype, sizes, shrunk(rng, selected))
    return (a, index, updates), {}


def setitem_iadd(rng: Generator, edges: bool) -> Arguments:
    (a, index, updates), _ = setitem(rng, edges)
    if not np.can_cast(np.result_type(a, updates), a.dtype, "same_kind"):
        updates = values(rng, edges, np.shape(updates), a.dtype)
    return (a, index, updates), {}


def _index_and_mode(rng: Generator, edges: bool, n: int) -> tuple[Array, dict[str, str]]:
    """An index into `n` cells, and the keyword `mode` under which it is valid."""
    mode = pick(rng, (None, "raise", "wrap", "clip"))
    reach = min(2 * n + 1 if mode in ("wrap", "clip") else n, 128)
    index = indices(rng, edges, shape(rng, edges, pick(rng, (0, 1, 1, 1, 2))) if n else (0,), -reach, reach)
    return index, {} if mode is None else {"mode": mode}


def put(rng: Generator, edges: bool) -> Arguments:
    dtype, sizes = _target(rng, edges)
    ind, mode = _index_and_mode(rng, edges, math.prod(sizes))
    a, v = operands(rng, edges, dtype, sizes, ind.shape if rng.random() < 0.6 else (size(rng, edges, 6),))
    ind = ind.astype(np.int64) if ind.dtype == np.uint64 else ind
    return (a, ind, v), mode


def put_along_axis(rng: Generator, edges: bool) -> Arguments:
    dtype, sizes = _target(rng, edges)
    axis = None if not sizes or rng.random() < 0.1 else int(rng.integers(-len(sizes), len(sizes)))
    selected = [math.prod(sizes)] if axis is None else [size(rng, edges, 2) if n == 1 else n for n in sizes]
    n = selected[0] if axis is None else sizes[axis]
    own = [1 if rng.random() < 0.2 and (axis is None or sizes[d] == m) else m for d, m in enumerate(selected)]
    own[axis or 0] = selected[axis or 0] = size(rng, edges) if n else 0
    arr, updates = operands(rng, edges, dtype, sizes, shrunk(rng, tuple(selected)))
    return (arr, indices(rng, edges, tuple(own), -n, n), updates, axis), {}


def getitem(rng: Generator, edges: bool) -> Arguments:
    return setitem(rng, edges)[0][:2], {}


def take(rng: Generator, edges: bool) -> Arguments:
    dtype, sizes = _target(rng, edges)
    axis = None if not sizes or rng.random() < 0.3 else int(rng.integers(-len(sizes), len(sizes)))
    index, mode = _index_and_mode(rng, edges, math.prod(sizes) if axis is None else sizes[axis])
    return (values(rng, edges, sizes, dtype), index, axis), mode


def take_along_axis(rng: Generator, edges: bool) -> Arguments:
    (arr, index, _, axis), _ = put_along_axis(rng, edges)
    return (arr, index, axis), {}
