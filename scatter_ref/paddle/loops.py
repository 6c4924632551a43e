"""Plain-loop definitions of Paddle's ops."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..torch.loops import moved, reduced, slices


def scatter(x: Array, index: Array, updates: Array, overwrite: bool = True) -> Array:
    out = x.copy()
    if index.ndim == 0:
        updates = updates[None]
    if not overwrite:
        for row in index.flat:
            out[row] = 0
    for i, row in enumerate(index.flat):
        if overwrite:
            out[row] = updates[i]
        else:
            out[row] += updates[i]
    return out


def scatter_nd_add(x: Array, index: Array, updates: Array) -> Array:
    out = x.copy()
    for position in np.ndindex(index.shape[:-1]):
        out[tuple(index[position])] += updates[position]
    return out


def scatter_nd(index: Array, updates: Array, shape: Sequence[int]) -> Array:
    return scatter_nd_add(np.zeros(shape, updates.dtype), index, updates)


def put_along_axis(
    arr: Array,
    indices: Array,
    values: Any,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
    broadcast: bool = True,
) -> Array:
    if broadcast:
        indices = np.broadcast_to(indices, moved(arr.shape, axis, indices.shape[axis]))
    if broadcast or np.isscalar(values):
        values = np.broadcast_to(values, indices.shape).astype(arr.dtype)
    out, arrivals = arr.copy(), defaultdict(list)
    for position in np.ndindex(indices.shape):
        arrivals[moved(position, axis, indices[position] % arr.shape[axis])].append(values[position])
    for cell, arrived in arrivals.items():
        met = [arr[cell], *arrived] if include_self else arrived
        if reduce == "assign":
            out[cell] = met[-1]
        elif reduce in ("amax", "amin"):
            out[cell] = max(met) if reduce == "amax" else min(met)  # A NaN wins only if it comes first.
        else:
            out[cell] = reduced(met, {"add": "sum", "mean": "mean"}.get(reduce, "prod"), arr.dtype)
    return out


def index_add(x: Array, index: Array, axis: int, value: Array, alpha: Any = 1) -> Array:
    out = x.copy()
    for i, at in enumerate(index):
        slices(out, axis)[at] += slices(value, axis)[i] * x.dtype.type(alpha)
    return out


def gather(x: Array, index: Array, axis: int | None = None) -> Array:
    axis = axis or 0
    out = np.empty(moved(x.shape, axis, index.size), x.dtype)
    for i, at in enumerate(index.flat):
        slices(out, axis)[i] = slices(x, axis)[at]
    return out if index.ndim else out.squeeze(axis)


def gather_nd(x: Array, index: Array) -> Array:
    out = np.empty(index.shape[:-1] + x.shape[index.shape[-1] :], x.dtype)
    for position in np.ndindex(index.shape[:-1]):
        out[position] = x[tuple(index[position])]
    return out
