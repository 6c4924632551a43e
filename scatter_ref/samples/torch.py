"""Random valid calls of PyTorch's ops."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.arrays import Array, DType, Shape, kind
from ..core.call import Call
from .values import pick, pick_dtype, shape, size, values

Arguments = tuple[tuple[Any, ...], dict[str, Any]]

REAL = ("uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64")
COMPLEX = ("complex64", "complex128")
DTYPES = ("bool", *REAL, *COMPLEX)
INDEX_DTYPES = ("int64", "int64", "int32")


def sample(op: str, rng: Generator, edges: bool) -> Call:
    name = op.removeprefix("torch.")
    return Call(op, *_SAMPLERS[name.removesuffix("_")](name, rng, edges))


def flip(rng: Generator, chance: float = 0.5) -> bool:
    return bool(rng.random() < chance)


def target_and_axis(rng: Generator, edges: bool, dtype: DType, may_be_0d: bool) -> tuple[Array, int]:
    rank = 0 if may_be_0d and edges and flip(rng, 0.06) else pick(rng, (1, 1, 2, 2, 2, 3, 3, 4))
    axes = max(rank, 1)
    return values(rng, edges, shape(rng, edges, rank), dtype), int(rng.integers(-axes, axes))


def indices(rng: Generator, shape: Shape, size: int, wrap: bool, dtype: str | None = None) -> Array:
    """Indices into an axis of `size`. For an empty axis, `shape` must be empty too."""
    drawn = rng.integers(-size if wrap else 0, max(size, 1), shape)
    return np.asarray(drawn).astype(dtype or pick(rng, INDEX_DTYPES))


def count(rng: Generator, edges: bool, room: int) -> int:
    """How many indices to draw for an axis of size `room`."""
    return size(rng, edges, 5) if room else 0


def resized(shape: Shape, axis: int, size: int) -> Shape:
    return tuple(size if d == axis % len(shape) else n for d, n in enumerate(shape))


def element_index(rng: Generator, edges: bool, target: Shape, axis: int, wrap: bool) -> Array:
    """An index that may be shorter than the target on the other axes."""
    within = tuple(n if n == 0 or flip(rng, 0.7) else int(rng.integers(1, n + 1)) for n in target)
    return indices(rng, resized(within, axis, count(rng, edges, target[axis])), target[axis], wrap)


def padded(rng: Generator, shape: Shape) -> Shape:
    return tuple(n + flip(rng, 0.25) for n in shape)


def shrunk(rng: Generator, shape: Shape) -> Shape:
    """A shape that broadcasts to `shape`."""
    if flip(rng, 0.6):
        return shape
    return tuple(1 if flip(rng, 0.4) else n for n in shape[int(rng.integers(len(shape) + 1)) :])


def _index_tuple(rng: Generator, edges: bool, target: Shape) -> tuple[tuple[Array, ...], Shape]:
    """Indices for `index_put`, and the shape of what they address."""
    depth = int(rng.integers(1, len(target) + 1))
    if flip(rng, 0.2):
        mask = rng.random(target[:depth]) < 0.5
        return (mask,), (int(mask.sum()), *target[depth:])
    common = shape(rng, edges, pick(rng, (1, 1, 2))) if all(target[:depth]) else (0,)
    dtype = pick(rng, INDEX_DTYPES)
    shapes = [shrunk(rng, common) if axis and room else common for axis, room in enumerate(target[:depth])]
    drawn = tuple(indices(rng, s, room, True, dtype) for s, room in zip(shapes, target, strict=False))
    return drawn, (*common, *target[depth:])


def number(rng: Generator, edges: bool, dtype: DType) -> float:
    whole = int(rng.integers(0 if dtype.kind == "u" else -9, 10))
    return whole + 0.5 if flip(rng, 0.3) and (edges or kind(dtype) == "f") else whole


def _reducible(reduce: str) -> tuple[str, ...]:
    return (
        (*REAL, *COMPLEX) if reduce == "mean" else ("bool", *REAL) if reduce in ("amax", "amin") else DTYPES
    )


def _elements(name: str, rng: Generator, edges: bool) -> Arguments:
    reduce = pick(rng, ("sum", "prod", "mean", "amax", "amin"))
    dtype = pick_dtype(rng, edges, _reducible(reduce) if "reduce" in name else DTYPES)
    input, dim = target_and_axis(rng, edges, dtype, may_be_0d=True)
    index = element_index(rng, edges, input.shape or (1,), dim, wrap=False)
    if edges and index.shape == (1,) and flip(rng):
        index = index.reshape(())
    if name == "gather":
        return (input, dim, index), {}
    src = values(rng, edges, padded(rng, index.shape), dtype)
    if "reduce" in name:
        return (input, dim, index, src, reduce), {"include_self": flip(rng)}
    if "add" in name:
        return (input, dim, index, src), {}
    kwargs = {"reduce": pick(rng, ("add", "multiply"))} if flip(rng, 0.35) else {}
    return (input, dim, index, number(rng, edges, dtype) if flip(rng, 0.25) else src), kwargs


def _slices(name: str, rng: Generator, edges: bool) -> Arguments:
    dtype = pick_dtype(rng, edges, REAL if "reduce" in name else DTYPES)
    input, dim = target_and_axis(rng, edges, dtype, may_be_0d=True)
    room = (input.shape or (1,))[dim]
    length = count(rng, edges, room) if input.ndim else 1
    index_dtype = "int64" if "copy" in name or "fill" in name else None
    index_shape = () if edges and length == 1 and flip(rng) else (length,)
    index = indices(rng, index_shape, room, "fill" in name, index_dtype)
    if "fill" in name:
        value = number(rng, edges, dtype) if flip(rng, 0.7) else values(rng, edges, (), dtype)
        return (input, dim, index, value), {}
    args = (input, dim, index, values(rng, edges, resized(input.shape, dim, length), dtype))
    if "reduce" in name:
        return (*args, pick(rng, ("prod", "mean", "amax", "amin"))), {"include_self": flip(rng)}
    return args, {"alpha": pick(rng, (-1, 2, 0.5))} if "add" in name and flip(rng, 0.4) else {}


def index_put(name: str, rng: Generator, edges: bool) -> Arguments:
    input, _ = target_and_axis(rng, edges, pick_dtype(rng, edges, DTYPES), may_be_0d=False)
    where, addressed = _index_tuple(rng, edges, input.shape)
    return (input, where, values(rng, edges, shrunk(rng, addressed), input.dtype)), {"accumulate": flip(rng)}


def _masked_scatter(name: str, rng: Generator, edges: bool) -> Arguments:
    input, _ = target_and_axis(rng, edges, pick_dtype(rng, edges, DTYPES), may_be_0d=True)
    grows = not name.endswith("_") and input.ndim < 4 and flip(rng, 0.15)
    mask = np.asarray(rng.random((2, *input.shape) if grows else shrunk(rng, input.shape)) < 0.5)
    needed = int(np.broadcast_arrays(mask, input)[0].sum())
    source_shape = (needed + int(rng.integers(3)),) if flip(rng, 0.7) else (2, (needed + 1) // 2)
    return (input, mask, values(rng, edges, source_shape, input.dtype)), {}


def _view(name: str, rng: Generator, edges: bool) -> Arguments:
    dtype = pick_dtype(rng, edges, (*DTYPES, "uint16", "uint32", "uint64"))
    rank = int(rng.integers(2 if name == "diagonal_scatter" else 1, 5))
    input = values(rng, edges, shape(rng, edges and name != "select_scatter", rank), dtype)
    dim, *others = (int(axis) - rank * flip(rng, 0.3) for axis in rng.permutation(rank))
    room = input.shape[dim]
    kwargs: dict[str, Any]
    if name == "slice_scatter":
        start, end = (None if flip(rng, 0.4) else int(rng.integers(-room - 1, room + 2)) for _ in range(2))
        kwargs = {"dim": dim, "start": start, "end": end, "step": pick(rng, (1, 1, 2, 3))}
        part = resized(input.shape, dim, len(range(room)[start : end : kwargs["step"]]))
    elif name == "select_scatter":
        kwargs = {"dim": dim, "index": int(rng.integers(-room, room))}
        part = input.take(0, dim).shape
    else:
        kwargs = {"offset": pick(rng, (-3, -1, -1, 0, 0, 1, 1, 2)), "dim1": dim, "dim2": others[0]}
        part = input.diagonal(*kwargs.values()).shape
    # A cast of NaN or of a huge float to an integer is undefined, so other dtypes get small numbers.
    src = rng.integers(0, 40, part) / 4 if edges and flip(rng, 0.2) else values(rng, edges, part, dtype)
    return (input, np.asarray(src)), kwargs


_SAMPLERS: dict[str, Callable[[str, Generator, bool], Arguments]] = {
    **dict.fromkeys(("scatter", "scatter_add", "scatter_reduce", "gather"), _elements),
    **dict.fromkeys(("index_add", "index_copy", "index_fill", "index_reduce"), _slices),
    **dict.fromkeys(("slice_scatter", "select_scatter", "diagonal_scatter"), _view),
    "index_put": index_put,
    "masked_scatter": _masked_scatter,
}
