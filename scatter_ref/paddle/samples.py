"""Random valid calls of Paddle's ops."""

import numpy as np

from ..core.arrays import Array
from ..core.call import Arguments
from ..samples.values import COMMON_DTYPES, Generator, pick, pick_dtype, shape, values
from ..torch.samples import (
    COMPLEX,
    count,
    element_index,
    flip,
    indices,
    padded,
    resized,
    shrunk,
    target_and_axis,
)


def _target(rng: Generator, edges: bool, *other_dtypes: str) -> tuple[Array, int]:
    return target_and_axis(
        rng, edges, pick_dtype(rng, edges, (*COMMON_DTYPES, *other_dtypes)), may_be_0d=False
    )


def _rows(rng: Generator, edges: bool, room: int) -> Array:
    length = count(rng, edges, room)
    return indices(
        rng,
        () if edges and room and flip(rng, 0.15) else (length, 1) if flip(rng, 0.15) else (length,),
        room,
        wrap=True,
    )


def scatter(rng: Generator, edges: bool) -> Arguments:
    x, _ = _target(rng, edges)
    index = _rows(rng, edges, len(x))
    updates = values(rng, edges, padded(rng, index.shape[:1]) + x.shape[1:], x.dtype)
    return (x, index, updates), {"overwrite": flip(rng)}


def gather(rng: Generator, edges: bool) -> Arguments:
    x, axis = _target(rng, edges, "bool", "uint8", "int8", "int16", "float16", "bfloat16", *COMPLEX)
    return (x, _rows(rng, edges, x.shape[axis]), axis), {}


def index_add(rng: Generator, edges: bool) -> Arguments:
    x, axis = _target(rng, edges, "float16")
    index = indices(rng, (count(rng, edges, x.shape[axis]),), x.shape[axis], wrap=True)
    value = values(rng, edges, resized(x.shape, axis, index.size), x.dtype)
    factors = (-1, 2, 0.5) if x.dtype.kind == "f" else (-1, 2)
    return (x, index, axis, value), {"alpha": pick(rng, factors)} if flip(rng, 0.3) else {}


def put_along_axis(rng: Generator, edges: bool) -> Arguments:
    arr, axis = _target(rng, edges, "uint8", "int16", "float16", "bfloat16")
    broadcast, room = flip(rng), arr.shape[axis]
    if broadcast:
        full = resized(arr.shape, axis, count(rng, edges, room))
        # Paddle stops broadcasting an index that is longer than the target.
        spread = tuple(1 if n and full[axis] <= room and flip(rng, 0.4) else n for n in full)
        index, values_shape = (
            indices(rng, resized(spread, axis, full[axis]), room, wrap=True),
            shrunk(rng, full),
        )
    else:
        index = element_index(rng, edges, arr.shape, axis, wrap=True)
        values_shape = padded(rng, index.shape)
    updates = values(rng, edges, values_shape, arr.dtype)
    # With `broadcast`, Paddle takes a number only where its default dtype is that of the target.
    as_number = flip(rng, 0.2) and (not broadcast or arr.dtype.name in ("float32", "int64"))
    fill = arr.dtype.type(rng.integers(1, 10)).item()
    reduce = pick(rng, ("assign", "assign", "add", "mul", "multiply", "mean", "amax", "amin"))
    kwargs = {"reduce": reduce, "include_self": flip(rng), "broadcast": broadcast}
    return (arr, index, fill if as_number else updates, axis), kwargs


def _tuples(rng: Generator, edges: bool, *other_dtypes: str) -> tuple[Array, Array]:
    x, _ = _target(rng, edges, "uint8", *other_dtypes)
    depth = 0 if edges and flip(rng, 0.05) else int(rng.integers(1, x.ndim + 1))
    outer = shape(rng, edges, pick(rng, (0, 1, 1, 1, 1, 2))) if all(x.shape[:depth]) else (0,)
    index = np.empty((*outer, depth), pick(rng, ("int32", "int64")))
    for axis in range(depth):
        index[..., axis] = indices(rng, outer, x.shape[axis], wrap=True)
    return x, index


def gather_nd(rng: Generator, edges: bool) -> Arguments:
    return _tuples(rng, edges, "bool", "int8", "int16", "float16", *COMPLEX), {}


def scatter_nd_add(rng: Generator, edges: bool) -> Arguments:
    x, index = _tuples(rng, edges)
    return (x, index, values(rng, edges, index.shape[:-1] + x.shape[index.shape[-1] :], x.dtype)), {}


def scatter_nd(rng: Generator, edges: bool) -> Arguments:
    (x, index, updates), _ = scatter_nd_add(rng, edges)
    return (index, updates, list(x.shape)), {}
