"""Plain-loop definitions of ONNX's ops. The opset decides which calls are valid, and never the result."""

from functools import reduce

import numpy as np

from ..core.arrays import Array
from ..tf.loops import greatest, least


def scatter(data: Array, indices: Array, updates: Array, axis: int = 0, opset: int = 10) -> Array:
    out = data.copy()
    for i in np.ndindex(indices.shape):
        where = list(i)
        where[axis] = indices[i]
        out[tuple(where)] = updates[i]
    return out


def scatter_elements(
    data: Array, indices: Array, updates: Array, axis: int = 0, reduction: str = "none", opset: int = 29
) -> Array:
    groups: dict[tuple[int, ...], list[Array]] = {}
    for i in np.ndindex(indices.shape):
        where = list(i)
        where[axis] = int(indices[i]) % data.shape[axis]
        groups.setdefault(tuple(where), []).append(updates[i])
    out = data.copy()
    for cell, group in groups.items():
        out[cell] = combine([data[cell], *group], reduction)
    return out


def scatter_nd(
    data: Array, indices: Array, updates: Array, reduction: str = "none", opset: int = 29
) -> Array:
    groups: dict[tuple[int, ...], list[Array]] = {}
    for i in np.ndindex(indices.shape[:-1]):
        where = tuple(int(k) % data.shape[axis] for axis, k in enumerate(indices[i]))
        groups.setdefault(where, []).append(updates[i])
    out = data.copy()
    for where, group in groups.items():
        out[where] = combine([data[where], *group], reduction)
    return out


def combine(values: list[Array], reduction: str) -> Array:
    """Reduce the old value and then its updates, in order."""
    match reduction:
        case "add":
            return reduce(np.add, values)
        case "mul":
            return reduce(np.multiply, values)
        case "max":
            return reduce(greatest, values)
        case "min":
            return reduce(least, values)
        case "mean" if values[0].dtype.kind in "iu":
            return reduce(np.add, np.array(values).astype(object)) // len(values)  # exact
        case "mean":
            wide = np.float64 if values[0].dtype == np.float64 else np.float32
            return reduce(np.add, np.array(values, wide)) / len(values)
    return values[-1]


def tensor_scatter(
    past_cache: Array,
    update: Array,
    write_indices: Array | None = None,
    axis: int = -2,
    mode: str = "linear",
    opset: int = 29,
) -> Array:
    out = past_cache.copy()
    for i in np.ndindex(update.shape):
        where = list(i)
        if write_indices is not None:
            where[axis] += int(write_indices[i[0]])
        if mode == "circular":
            where[axis] %= out.shape[axis]
        out[tuple(where)] = update[i]
    return out


def gather(data: Array, indices: Array, axis: int = 0, opset: int = 29) -> Array:
    axis %= data.ndim
    out = np.empty(data.shape[:axis] + indices.shape + data.shape[axis + 1 :], data.dtype)
    for before in np.ndindex(data.shape[:axis]):
        for i in np.ndindex(indices.shape):
            out[(*before, *i)] = data[(*before, indices[i])]
    return out


def gather_elements(data: Array, indices: Array, axis: int = 0, opset: int = 29) -> Array:
    out = np.empty(indices.shape, data.dtype)
    for i in np.ndindex(indices.shape):
        where = list(i)
        where[axis] = indices[i]
        out[i] = data[tuple(where)]
    return out


def gather_nd(data: Array, indices: Array, batch_dims: int = 0, opset: int = 29) -> Array:
    depth = batch_dims + indices.shape[-1]
    out = np.empty(indices.shape[:-1] + data.shape[depth:], data.dtype)
    for i in np.ndindex(indices.shape[:-1]):
        out[i] = data[(*i[:batch_dims], *indices[i])]
    return out
