"""Random valid calls of PyTorch's ops."""

from typing import Any

import numpy as np

from ..catalog import Arguments
from ..catalog.samples.expressions import broadcasting_index, expression
from ..catalog.samples.values import Generator, pick, pick_dtype, shape, size, values
from ..core.arrays import COMPLEX_DTYPES, FLOAT_DTYPES, Array, DType, Shape, kind
from .loops import picked

REAL = ("uint8", "int8", "int16", "int32", "int64", *FLOAT_DTYPES)
DTYPES = ("bool", *REAL, *COMPLEX_DTYPES)
INDEX_DTYPES = ("int64", "int64", "int32")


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


def fill(rng: Generator, edges: bool, dtype: DType) -> Any:
    return number(rng, edges, dtype) if flip(rng, 0.7) else values(rng, edges, (), dtype)


def _reducible(reduce: str) -> tuple[str, ...]:
    ordered = ("bool", *REAL)
    return {"mean": (*REAL, *COMPLEX_DTYPES), "amax": ordered, "amin": ordered}.get(reduce, DTYPES)


def _elements(rng: Generator, edges: bool, reduces: bool = False) -> tuple[Array, int, Array, str]:
    reduce = pick(rng, ("sum", "prod", "mean", "amax", "amin"))
    dtype = pick_dtype(rng, edges, _reducible(reduce) if reduces else DTYPES)
    input, dim = target_and_axis(rng, edges, dtype, may_be_0d=True)
    index = element_index(rng, edges, input.shape or (1,), dim, wrap=False)
    return input, dim, index.reshape(()) if edges and index.shape == (1,) and flip(rng) else index, reduce


def gather(rng: Generator, edges: bool) -> Arguments:
    return _elements(rng, edges)[:3], {}


def scatter_add(rng: Generator, edges: bool) -> Arguments:
    input, dim, index, _ = _elements(rng, edges)
    return (input, dim, index, values(rng, edges, padded(rng, index.shape), input.dtype)), {}


def scatter(rng: Generator, edges: bool) -> Arguments:
    (input, dim, index, src), _ = scatter_add(rng, edges)
    kwargs = {"reduce": pick(rng, ("add", "multiply"))} if flip(rng, 0.35) else {}
    return (input, dim, index, number(rng, edges, input.dtype) if flip(rng, 0.25) else src), kwargs


def scatter_reduce(rng: Generator, edges: bool) -> Arguments:
    input, dim, index, reduce = _elements(rng, edges, reduces=True)
    src = values(rng, edges, padded(rng, index.shape), input.dtype)
    return (input, dim, index, src, reduce), {"include_self": flip(rng)}


def _slices(
    rng: Generator, edges: bool, dtypes: tuple[str, ...], index_dtype: str | None, wrap: bool
) -> tuple[Array, int, Array]:
    input, dim = target_and_axis(rng, edges, pick_dtype(rng, edges, dtypes), may_be_0d=True)
    room = (input.shape or (1,))[dim]
    length = count(rng, edges, room) if input.ndim else 1
    index_shape = () if edges and length == 1 and flip(rng) else (length,)
    return input, dim, indices(rng, index_shape, room, wrap, index_dtype)


def _with_source(
    rng: Generator, edges: bool, dtypes: tuple[str, ...], index_dtype: str | None = None
) -> tuple[Any, ...]:
    input, dim, index = _slices(rng, edges, dtypes, index_dtype, wrap=False)
    return input, dim, index, values(rng, edges, resized(input.shape, dim, index.size), input.dtype)


def index_add(rng: Generator, edges: bool) -> Arguments:
    return _with_source(rng, edges, DTYPES), {"alpha": pick(rng, (-1, 2, 0.5))} if flip(rng, 0.4) else {}


def index_copy(rng: Generator, edges: bool) -> Arguments:
    return _with_source(rng, edges, DTYPES, "int64"), {}


def index_reduce(rng: Generator, edges: bool) -> Arguments:
    args = (*_with_source(rng, edges, REAL), pick(rng, ("prod", "mean", "amax", "amin")))
    return args, {"include_self": flip(rng)}


def index_fill(rng: Generator, edges: bool) -> Arguments:
    input, dim, index = _slices(rng, edges, DTYPES, "int64", wrap=True)
    return (input, dim, index, fill(rng, edges, input.dtype)), {}


def index_select(rng: Generator, edges: bool) -> Arguments:
    return _slices(rng, edges, DTYPES, None, wrap=False), {}


def put_(rng: Generator, edges: bool) -> Arguments:
    input, _ = target_and_axis(rng, edges, pick_dtype(rng, edges, DTYPES), may_be_0d=True)
    sizes = shape(rng, edges, pick(rng, (0, 1, 1, 1, 2))) if input.size else (0,)
    source = values(rng, edges, sizes if flip(rng, 0.7) else sizes[::-1] or (1,), input.dtype)
    return (input, indices(rng, sizes, input.size, True, "int64"), source), {"accumulate": flip(rng)}


def index_put(rng: Generator, edges: bool) -> Arguments:
    input, _ = target_and_axis(rng, edges, pick_dtype(rng, edges, DTYPES), may_be_0d=False)
    where, addressed = _index_tuple(rng, edges, input.shape)
    return (input, where, values(rng, edges, shrunk(rng, addressed), input.dtype)), {"accumulate": flip(rng)}


def _subscript(rng: Generator, edges: bool, target: Shape) -> Any:
    """One of NumPy's expressions, with the steps and dtypes that torch takes."""

    def taken(part: Any) -> Any:
        if isinstance(part, slice) and part.step and part.step < 0:
            return slice(part.stop, part.start, -part.step)
        is_positions = isinstance(part, np.ndarray) and part.dtype != bool
        return part.astype(pick(rng, INDEX_DTYPES)) if is_positions else part

    index, _ = expression(rng, edges, target)
    return tuple(map(taken, index)) if isinstance(index, tuple) else taken(index)


def getitem(rng: Generator, edges: bool) -> Arguments:
    return setitem(rng, edges)[0][:2], {}


def take(rng: Generator, edges: bool) -> Arguments:
    return put_(rng, edges)[0][:2], {}


def take_along_dim(rng: Generator, edges: bool) -> Arguments:
    input, dim = target_and_axis(rng, edges, pick_dtype(rng, edges, DTYPES), may_be_0d=False)
    if flip(rng, 0.15):
        sizes = shape(rng, edges, pick(rng, (1, 1, 2))) if input.size else (0,)
        return (input, indices(rng, sizes, input.size, wrap=False)), {}
    reach = input.shape[dim] + pick(rng, (0, 0, 2))
    return (input, broadcasting_index(rng, edges, input.shape, dim, -reach, reach), dim), {}


def setitem(rng: Generator, edges: bool) -> Arguments:
    a, _ = target_and_axis(rng, edges, pick_dtype(rng, edges, DTYPES), may_be_0d=True)
    index = _subscript(rng, edges, a.shape)
    if flip(rng, 0.15):
        return (a, index, number(rng, edges, a.dtype)), {}
    spare = (1,) if edges and flip(rng, 0.1) else ()
    return (a, index, values(rng, edges, spare + shrunk(rng, picked(a, index).shape), a.dtype)), {}


def setitem_iadd(rng: Generator, edges: bool) -> Arguments:
    (a, index, _), _ = setitem(rng, edges)
    if flip(rng, 0.15):
        return (a, index, values(rng, False, (), a.dtype).item()), {}
    sizes = shrunk(rng, picked(a, index).shape)
    others = {"f": ("int32", "float32", "float64"), "i": ("bool", "uint8", "int64")}.get(a.dtype.kind)
    dtype = np.dtype(pick(rng, others)) if others and sizes and edges and flip(rng, 0.3) else a.dtype
    return (a, index, values(rng, edges, sizes, dtype)), {}


def masked(
    rng: Generator, edges: bool, dtypes: tuple[str, ...], may_grow: bool = True
) -> tuple[Array, Array]:
    input, _ = target_and_axis(rng, edges, pick_dtype(rng, edges, dtypes), may_be_0d=True)
    grows = may_grow and input.ndim < 4 and flip(rng, 0.15)
    return input, np.asarray(rng.random((2, *input.shape) if grows else shrunk(rng, input.shape)) < 0.5)


def masked_scatter(rng: Generator, edges: bool, may_grow: bool) -> Arguments:
    input, mask = masked(rng, edges, DTYPES, may_grow)
    needed = int(np.broadcast_arrays(mask, input)[0].sum())
    source_shape = (needed + int(rng.integers(3)),) if flip(rng, 0.7) else (2, (needed + 1) // 2)
    return (input, mask, values(rng, edges, source_shape, input.dtype)), {}


def masked_fill(rng: Generator, edges: bool, may_grow: bool) -> Arguments:
    (input, mask, _), _ = masked_scatter(rng, edges, may_grow)
    return (input, mask, fill(rng, edges, input.dtype)), {}


def _viewed(
    rng: Generator, edges: bool, least_rank: int = 1, may_be_empty: bool = True
) -> tuple[Array, list[int]]:
    """A target, and its axes in a random order."""
    dtype = pick_dtype(rng, edges, (*DTYPES, "uint16", "uint32", "uint64"))
    rank = int(rng.integers(least_rank, 5))
    input = values(rng, edges, shape(rng, edges and may_be_empty, rank), dtype)
    return input, [int(axis) - rank * flip(rng, 0.3) for axis in rng.permutation(rank)]


def to_cast(rng: Generator, edges: bool, part: Shape, dtype: DType) -> Array:
    # A cast of NaN or of a huge float to an integer is undefined, so other dtypes get small numbers.
    src = rng.integers(0, 40, part) / 4 if edges and flip(rng, 0.2) else values(rng, edges, part, dtype)
    return np.asarray(src)


def slice_scatter(rng: Generator, edges: bool) -> Arguments:
    input, (dim, *_) = _viewed(rng, edges)
    room = input.shape[dim]
    start, end = (None if flip(rng, 0.4) else int(rng.integers(-room - 1, room + 2)) for _ in range(2))
    step = pick(rng, (1, 1, 2, 3))
    src = to_cast(rng, edges, resized(input.shape, dim, len(range(room)[start:end:step])), input.dtype)
    return (input, src), {"dim": dim, "start": start, "end": end, "step": step}


def select_scatter(rng: Generator, edges: bool) -> Arguments:
    input, (dim, *_) = _viewed(rng, edges, may_be_empty=False)
    kwargs = {"dim": dim, "index": int(rng.integers(-input.shape[dim], input.shape[dim]))}
    return (input, to_cast(rng, edges, input.take(0, dim).shape, input.dtype)), kwargs


def diagonal_scatter(rng: Generator, edges: bool) -> Arguments:
    input, (dim1, dim2, *_) = _viewed(rng, edges, least_rank=2)
    kwargs = {"offset": pick(rng, (-3, -1, -1, 0, 0, 1, 1, 2)), "dim1": dim1, "dim2": dim2}
    return (input, to_cast(rng, edges, input.diagonal(*kwargs.values()).shape, input.dtype)), kwargs
