"""Random valid calls of Paddle's ops."""

import numpy as np

from ..catalog import Arguments
from ..catalog.samples.expressions import broadcasting_index
from ..catalog.samples.values import Generator, pick, pick_dtype, shape, values
from ..core.arrays import COMMON_DTYPES, COMPLEX_DTYPES, Array
from ..core.reductions import Kind
from ..torch.samples import (
    count,
    element_index,
    fill,
    flip,
    indices,
    masked,
    padded,
    resized,
    shrunk,
    target_and_axis,
    to_cast,
)

OTHER_DTYPES = ("bool", "uint8", "int8", "int16", "float16", "bfloat16", *COMPLEX_DTYPES)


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
    x, axis = _target(rng, edges, *OTHER_DTYPES)
    return (x, _rows(rng, edges, x.shape[axis]), axis), {}


def index_add(rng: Generator, edges: bool) -> Arguments:
    x, axis = _target(rng, edges, "float16")
    index = indices(rng, (count(rng, edges, x.shape[axis]),), x.shape[axis], wrap=True)
    value = values(rng, edges, resized(x.shape, axis, index.size), x.dtype)
    factors = (-1, 2, 0.5) if x.dtype.kind == "f" else (-1, 2)
    return (x, index, axis, value), {"alpha": pick(rng, factors)} if flip(rng, 0.3) else {}


def take_along_axis(rng: Generator, edges: bool) -> Arguments:
    arr, axis = _target(rng, edges, "uint8", "int16", "float16", "bfloat16")
    if flip(rng, 0.4):
        return (arr, element_index(rng, edges, arr.shape, axis, wrap=True), axis), {"broadcast": False}
    index = broadcasting_index(rng, edges, arr.shape, axis, -arr.shape[axis], arr.shape[axis])
    return (arr, index.astype(pick(rng, ("int32", "int64"))), axis), {}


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
    single = arr.dtype.type(rng.integers(1, 10)).item()
    reduce = pick(rng, ("assign", "assign", "add", "mul", "multiply", "mean", "amax", "amin"))
    kwargs = {"reduce": reduce, "include_self": flip(rng), "broadcast": broadcast}
    return (arr, index, single if as_number else updates, axis), kwargs


def _tuples(rng: Generator, edges: bool, *other_dtypes: str) -> tuple[Array, Array]:
    x, _ = _target(rng, edges, "uint8", *other_dtypes)
    depth = 0 if edges and flip(rng, 0.05) else int(rng.integers(1, x.ndim + 1))
    outer = shape(rng, edges, pick(rng, (0, 1, 1, 1, 1, 2))) if all(x.shape[:depth]) else (0,)
    index = np.empty((*outer, depth), pick(rng, ("int32", "int64")))
    for axis in range(depth):
        index[..., axis] = indices(rng, outer, x.shape[axis], wrap=True)
    return x, index


def gather_nd(rng: Generator, edges: bool) -> Arguments:
    return _tuples(rng, edges, "bool", "int8", "int16", "float16", *COMPLEX_DTYPES), {}


def scatter_nd_add(rng: Generator, edges: bool) -> Arguments:
    x, index = _tuples(rng, edges)
    return (x, index, values(rng, edges, index.shape[:-1] + x.shape[index.shape[-1] :], x.dtype)), {}


def scatter_nd(rng: Generator, edges: bool) -> Arguments:
    (x, index, updates), _ = scatter_nd_add(rng, edges)
    return (index, updates, list(x.shape)), {}


def scatter_add(rng: Generator, edges: bool) -> Arguments:
    input, dim = _target(rng, edges, "uint8", "int16", "float16", "bfloat16")
    index = element_index(rng, edges, input.shape, dim, wrap=True)
    return (input, dim, index, values(rng, edges, padded(rng, index.shape), input.dtype)), {}


def scatter_reduce(rng: Generator, edges: bool) -> Arguments:
    args, _ = scatter_add(rng, edges)
    return (*args, pick(rng, ("sum", "prod", "mean", "amax", "amin"))), {"include_self": flip(rng)}


def index_fill(rng: Generator, edges: bool) -> Arguments:
    x, axis = _target(rng, edges, *OTHER_DTYPES)
    index = indices(rng, (count(rng, edges, x.shape[axis]),), x.shape[axis], wrap=True)
    return (x, index, axis, fill(rng, edges, x.dtype)), {}


def masked_fill(rng: Generator, edges: bool) -> Arguments:
    x, mask = masked(rng, edges, (*COMMON_DTYPES, *OTHER_DTYPES))
    return (x, mask, fill(rng, edges, x.dtype)), {}


def masked_scatter(rng: Generator, edges: bool) -> Arguments:
    x, mask = masked(rng, edges, (*COMMON_DTYPES, "bool", "float16", "bfloat16", *COMPLEX_DTYPES))
    # Paddle reads one element even where the mask takes none.
    needed = max(int(np.broadcast_arrays(mask, x)[0].sum()), 1)
    sizes = (needed + int(rng.integers(3)),) if flip(rng, 0.7) else (2, (needed + 1) // 2)
    return (x, mask, values(rng, edges, sizes, x.dtype)), {}


def slice_scatter(rng: Generator, edges: bool) -> Arguments:
    x, _ = _target(rng, edges, *OTHER_DTYPES)
    axes = tuple(map(int, rng.permutation(x.ndim)[: rng.integers(1, x.ndim + 1)]))
    block = [slice(None)] * x.ndim
    for axis in axes:
        room, stride = x.shape[axis], pick(rng, (1, 1, 2, 3, -1, -2))
        ends = rng.integers(-room - 1, room + 2, 2).tolist()
        if flip(rng, 0.85):
            ends.sort(key=lambda end: (end + room if end < 0 else end) * stride)
        block[axis] = slice(ends[0], ends[1], stride)
    if not x[tuple(block)].size and not (edges and flip(rng, 0.3)):
        return slice_scatter(rng, edges)
    lists = {
        name: tuple(getattr(block[axis], part) for axis in axes)
        for name, part in (("starts", "start"), ("ends", "stop"), ("strides", "step"))
    }
    return (x, to_cast(rng, edges, shrunk(rng, x[tuple(block)].shape), x.dtype)), {"axes": axes, **lists}


def select_scatter(rng: Generator, edges: bool) -> Arguments:
    x, axis = _target(rng, edges, *OTHER_DTYPES)
    if not x.shape[axis]:
        return select_scatter(rng, edges)
    index = int(rng.integers(-x.shape[axis], x.shape[axis]))
    return (x, to_cast(rng, edges, x.take(0, axis).shape, x.dtype)), {"axis": axis, "index": index}


def diagonal_scatter(rng: Generator, edges: bool) -> Arguments:
    dtype, rank = pick_dtype(rng, edges, (*COMMON_DTYPES, *OTHER_DTYPES)), int(rng.integers(2, 5))
    x = values(rng, edges, shape(rng, edges, rank), dtype)
    axis1, axis2 = (int(axis) - rank * flip(rng, 0.3) for axis in rng.permutation(rank)[:2])
    offset = int(np.clip(pick(rng, (-2, -1, 0, 0, 1, 2)), -x.shape[axis1], x.shape[axis2]))
    y = values(rng, edges, x.diagonal(offset, axis1, axis2).shape, dtype)
    return (x, y), {"offset": offset, "axis1": axis1, "axis2": axis2}


def segments(rng: Generator, edges: bool, how: Kind) -> Arguments:
    dtype = pick_dtype(rng, edges, (*COMMON_DTYPES, "float16"))
    rows = int(rng.integers(1, 7))
    ids = np.sort(indices(rng, (rows,), int(rng.integers(1, 6)), wrap=False))
    # A mean refuses integers whose sum is extreme.
    extreme = edges and not (how == "mean" and dtype.kind == "i")
    data = values(rng, extreme, (rows, *shape(rng, edges, pick(rng, (0, 1, 1, 2)))), dtype)
    return (data, ids[:, None] if edges and flip(rng, 0.1) else ids), {}
