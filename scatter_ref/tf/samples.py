"""Random valid calls of TensorFlow's ops."""

from typing import Any

import numpy as np

from ..catalog import Arguments
from ..catalog.samples.values import Generator, pick, pick_dtype, shape, size, values
from ..core.arrays import COMPLEX_DTYPES, FLOAT_DTYPES, INTEGER_DTYPES, Array, DType, Shape
from ..core.reductions import Kind

REAL = (*INTEGER_DTYPES, *FLOAT_DTYPES)
NUMERIC = (*REAL, *COMPLEX_DTYPES)
ANY = (*NUMERIC, "bool")


def _dtype(rng: Generator, edges: bool, how: Kind) -> DType:
    return pick_dtype(rng, edges, {"assign": ANY, "mean": REAL, "min": REAL, "max": REAL}.get(how, NUMERIC))


def _index(rng: Generator, array: Any) -> Array:
    return np.asarray(array).astype(pick(rng, ("int32", "int64")))


def _policy(rng: Generator) -> dict[str, Any]:
    policy = pick(rng, (None, None, None, "", "DEFAULT", "ERROR", "IGNORE", "IGNORE", "IGNORE"))
    return {} if policy is None else {"bad_indices_policy": policy}


def _tuples(rng: Generator, outer: Shape, sizes: Shape, kwargs: dict[str, Any]) -> Array:
    tuples = rng.integers(0, np.maximum(np.array(sizes, int), 1), (*outer, len(sizes)))
    if kwargs.get("bad_indices_policy") == "IGNORE":
        tuples += rng.choice([0, -4, 4], tuples.shape, p=[0.8, 0.1, 0.1])
    return _index(rng, tuples)


def _scatter_nd(rng: Generator, edges: bool, how: Kind) -> tuple[Shape, Array, Array, dict[str, Any]]:
    dtype = pick_dtype(rng, edges, ANY) if how == "add" else _dtype(rng, edges, how)
    target = shape(rng, edges, pick(rng, (1, 2, 2, 3, 4)))
    depth = int(rng.integers(1, len(target) + 1))
    outer = shape(rng, edges, pick(rng, (1, 1, 2))) if all(target) else (0,)
    kwargs = {} if how == "assign" else _policy(rng)
    indices = _tuples(rng, outer, target[:depth], kwargs)
    updates = values(rng, edges, outer + target[depth:], dtype)
    return target, indices, updates, kwargs


def scatter_nd(rng: Generator, edges: bool) -> Arguments:
    target, indices, updates, kwargs = _scatter_nd(rng, edges, "add")
    return (indices, updates, list(target)), kwargs


def tensor_scatter_nd(rng: Generator, edges: bool, how: Kind) -> Arguments:
    target, indices, updates, kwargs = _scatter_nd(rng, edges, how)
    return (values(rng, edges, target, updates.dtype), indices, updates), kwargs


def gather(rng: Generator, edges: bool) -> Arguments:
    source = shape(rng, edges, pick(rng, (1, 2, 2, 3, 3, 4)))
    axis = int(rng.integers(len(source)))
    batch = int(rng.integers(axis + 1)) if rng.random() < 0.7 else 0
    own = shape(rng, edges, pick(rng, (0, 1, 1, 2))) if source[axis] else (0,)
    indices = _index(rng, rng.integers(0, max(source[axis], 1), source[:batch] + own))
    kwargs = {"axis": axis - len(source) * (rng.random() < 0.3), "batch_dims": batch}
    if axis == batch and rng.random() < 0.5:
        del kwargs["axis"]
    elif batch and own and rng.random() < 0.2:
        kwargs["batch_dims"] = -len(own)
    return (values(rng, edges, source, pick_dtype(rng, edges, ANY)), indices), kwargs


def gather_nd(rng: Generator, edges: bool) -> Arguments:
    source = shape(rng, edges, pick(rng, (1, 2, 2, 3, 4)))
    batch = int(rng.integers(len(source))) if rng.random() < 0.5 else 0
    depth = int(rng.integers(0 if edges else 1, len(source) - batch + 1))
    outer = source[:batch] + (shape(rng, edges, pick(rng, (0, 1, 1, 2))) if all(source) else (0,))
    kwargs = ({"batch_dims": batch} if batch else {}) | _policy(rng)
    indices = _tuples(rng, outer, source[batch : batch + depth], kwargs)
    return (values(rng, edges, source, pick_dtype(rng, edges, ANY)), indices), kwargs


def rows(rng: Generator, edges: bool, how: Kind) -> Arguments:
    rank = 0 if edges and rng.random() < 0.05 else pick(rng, (1, 2, 2, 3, 4))
    dtype, target = _dtype(rng, edges, how), shape(rng, edges, rank)
    rows = target[0] if target else 1
    index_shape = shape(rng, edges, pick(rng, (0, 1, 1, 1, 2))) if rows else (0,)
    indices = _index(rng, rng.integers(0, max(rows, 1), index_shape))
    scalar = not target or rng.random() < 0.25
    updates = values(rng, edges, () if scalar else index_shape + target[1:], dtype)
    if how == "div":
        # The lowest integer over -1 kills TensorFlow's process.
        avoided = (updates == 0) | (edges and dtype.kind == "i" and updates == -1)
        updates = np.where(avoided, np.array(2, dtype), updates)
    return (values(rng, edges, target, dtype), indices, updates), {}


def segments(rng: Generator, edges: bool, how: Kind) -> Arguments:
    data = shape(rng, edges, pick(rng, (0, 1, 2, 2, 3, 4) if edges else (1, 2, 2, 3, 4)))
    count = size(rng, edges)
    ids = _index(rng, rng.integers(-1, count, data[: pick(rng, (0, 1, 1, 1, 1, 2))]))
    dtype = _dtype(rng, edges, how)
    # A mean refuses integers whose sum is extreme.
    extreme = edges and not (how == "mean" and dtype.kind in "iu")
    return (values(rng, extreme, data, dtype), ids, count), {}
