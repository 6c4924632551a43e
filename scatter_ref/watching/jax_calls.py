"""Read a call of JAX as a call of the catalog. Its arrays may be NumPy's, or tracers."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..catalog.call import Call, map_values
from ..catalog.statement import Statement
from ..core.arrays import Array
from ..jax import rewrites
from ..jax.lax import ScatterDimensionNumbers
from .devices import borrowed
from .examining import CannotSee, call_of
from .jax_marks import jax

jnp = jax.numpy

Reader = Callable[..., Call]

_SLICE, _UPDATE_SLICE = "jax.lax.dynamic_slice", "jax.lax.dynamic_update_slice"
_USUAL_DTYPE = re.compile(r"bool|u?int(8|16|32|64)|b?float(16|32|64)|complex\d+")


class _Slot(int):
    """The place of an array among those that were set aside."""


class _Unreadable(str):
    """Why a value is left alone."""


def is_traced(value: Any) -> bool:
    return isinstance(value, jax.core.Tracer)


def zeros(array: Any) -> Array:
    return np.broadcast_to(np.zeros((), array.dtype), array.shape)


def to_array(value: Any) -> Array:
    array = borrowed(value)
    return np.asarray(value) if array is None else array


def split(args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Any, list[Any]]:
    """The arguments with a slot for JAX's arrays, and those arrays.

    Constants that may decide a shape, as a mask does, stay where they are.
    """
    arrays: list[Any] = []

    def set_aside(value: Any) -> Any:
        if isinstance(value, jax.lax.ScatterDimensionNumbers):
            fields = (tuple(getattr(value, name)) for name in ScatterDimensionNumbers._fields)
            return ScatterDimensionNumbers(*fields)
        if isinstance(value, np.ndarray):
            # JAX narrows 64-bit arrays unless it is told not to.
            return value.astype(jax.dtypes.canonicalize_dtype(value.dtype), copy=False)
        if not isinstance(value, jax.Array) and hasattr(value, "__jax_array__"):
            value = value.__jax_array__()
        if not isinstance(value, jax.Array):
            is_read_by_us = hasattr(value, "__array__") and not isinstance(value, np.generic)
            return _Unreadable(f"a scatter of a {type(value).__name__}") if is_read_by_us else value
        if jax.dtypes.issubdtype(value.dtype, jax.dtypes.extended):
            return _Unreadable("a scatter of random keys")
        is_data = any(value is first for first in args[:1]) or (value.ndim and value.dtype.kind not in "biu")
        if not (is_traced(value) or is_data):
            return np.asarray(value)
        arrays.append(value)
        return _Slot(len(arrays) - 1)

    return map_values(set_aside, (tuple(args), kwargs)), arrays


def joined(read: Reader, skeleton: Any, arrays: Sequence[Any]) -> Call:
    def fill(value: Any) -> Any:
        if type(value) is _Unreadable:
            raise CannotSee(f"{value}; to see it, give JAX a plain array")
        return arrays[value] if type(value) is _Slot else value

    args, kwargs = map_values(fill, skeleton)
    return read(*args, **kwargs)


def ufunc_at(ufunc: Any, a: Array, indices: Any, b: Any = None, *, inplace: bool = True) -> Call:
    name = ufunc.__name__
    return call_of(rewrites.UFUNC_OPS.get(name, f"jax.numpy.{name}.at"), a, indices, b)


def readable(args: tuple[Any, ...]) -> tuple[Any, ...]:
    """A read has the same findings on zeros as on random keys, or on another dtype that we lack."""
    dtypes = [str(getattr(arg, "dtype", "bool")) for arg in args]
    return tuple(
        arg
        if _USUAL_DTYPE.fullmatch(dtype) or dtype != dtypes[0]
        else np.broadcast_to(np.float32(0), arg.shape)
        for arg, dtype in zip(args, dtypes, strict=True)
    )


def without_data(skeleton: Any, arrays: Sequence[Any]) -> list[Any]:
    """The arrays, with zeros for those that are no index: the first argument, and all but integers."""
    first = next(iter(skeleton[0]), None)
    return [
        zeros(array) if array.dtype.kind not in "biu" or (type(first) is _Slot and n == first) else array
        for n, array in enumerate(arrays)
    ]


def is_plainly_in_range(index: Any, shape: Sequence[Any]) -> bool:
    """A quick look at the commonest subscripts."""
    parts = index if type(index) is tuple else (index,)
    if all(part is None or part is ... or type(part) is slice for part in parts):
        return True
    return all(
        type(part) is slice or (type(part) is type(size) is int and -size <= part < size)
        for part, size in zip(parts, shape, strict=False)
    ) and len(parts) <= len(shape)


def _get(array: Array, index: Any, mode: Any, fill_value: Any, wraps: bool) -> Call:
    """Unlike `.at[].get`, these functions fill by default."""
    kwargs = {"mode": mode or "fill"} | ({} if wraps else {"wrap_negative_indices": False})
    kwargs |= {} if fill_value is None else {"fill_value": fill_value}
    return Call("jax.at.get", (array, index), kwargs, Statement(implied=() if mode else ("mode",)))


def _take(
    a: Array,
    indices: Any,
    axis: int | None = None,
    out: None = None,
    mode: str | None = None,
    unique_indices: bool = False,
    indices_are_sorted: bool = False,
    fill_value: Any = None,
) -> Call:
    a, axis = (rewrites.flattened(a), 0) if axis is None else (a, axis % a.ndim)
    if mode == "wrap":
        indices, mode = 0, None
    index = (*[slice(None)] * axis, indices) if axis else indices
    return _get(a, index, mode, fill_value, wraps=mode != "clip")


def _take_along_axis(
    arr: Array,
    indices: Array,
    axis: int | None = -1,
    mode: Any = None,
    fill_value: Any = None,
    *,
    wrap_negative_indices: bool | None = None,
) -> Call:
    wraps = mode != "promise_in_bounds" if wrap_negative_indices is None else wrap_negative_indices
    if mode == "one_hot":
        mode, fill_value = "fill", 0
    return _get(*rewrites.along_axis(arr, indices, axis), mode, fill_value, wraps)


def _gather(
    operand: Array,
    start_indices: Array,
    dimension_numbers: Any,
    slice_sizes: Sequence[int],
    *,
    mode: Any = None,
    fill_value: Any = None,
    **_: Any,
) -> Call:
    """As a read of each window's first cell, among the cells at which a window may start."""
    numbers, members = dimension_numbers, np.indices(start_indices.shape[:-1], np.int32, sparse=True)
    index = {axis: start_indices[..., n] for n, axis in enumerate(numbers.start_index_map)}
    batches = zip(numbers.operand_batching_dims, numbers.start_indices_batching_dims, strict=True)
    index |= {axis: members[own] for axis, own in batches}
    starts = tuple(
        slice(size - max(window, 1) + 1 if axis in index else window)
        for axis, (size, window) in enumerate(zip(operand.shape, slice_sizes, strict=True))
    )
    parts = tuple(index.get(axis, slice(None)) for axis in range(max(index, default=0) + 1))
    mode = getattr(mode, "name", mode or "promise_in_bounds").lower().replace("fill_or_drop", "fill")
    return _get(operand[starts], parts, mode, fill_value, wraps=False)


def _slice_in_dim(operand: Array, start_index: Any, slice_size: int, axis: int = 0, **options: Any) -> Call:
    sizes = list(operand.shape)
    sizes[axis] = slice_size
    return Call(_SLICE, (operand, _starts(operand, start_index, axis), tuple(sizes)), options)


def _index_in_dim(operand: Array, index: Any, axis: int = 0, keepdims: bool = True, **options: Any) -> Call:
    return _slice_in_dim(operand, index, 1, axis, **options)


def _update_slice_in_dim(operand: Array, update: Any, start_index: Any, axis: int, **options: Any) -> Call:
    return Call(_UPDATE_SLICE, (operand, update, _starts(operand, start_index, axis)), options)


def _update_index_in_dim(operand: Array, update: Any, index: Any, axis: int, **options: Any) -> Call:
    if np.ndim(update) < operand.ndim:
        shape = list(np.shape(update))
        shape.insert(axis % operand.ndim, 1)
        update = rewrites.flattened(update).reshape(shape)
    return _update_slice_in_dim(operand, update, index, axis, **options)


def _starts(operand: Array, start: Any, axis: int) -> tuple[Any, ...]:
    return tuple(start if n == axis % operand.ndim else 0 for n in range(operand.ndim))


# The functions that can go wrong only by their index.
READERS: dict[Any, Reader] = {
    jnp.take: _take,
    jnp.take_along_axis: _take_along_axis,
    jax.lax.gather: _gather,
    jax.lax.dynamic_slice: partial(call_of, _SLICE),
    jax.lax.dynamic_slice_in_dim: _slice_in_dim,
    jax.lax.dynamic_index_in_dim: _index_in_dim,
    jax.lax.dynamic_update_slice: partial(call_of, _UPDATE_SLICE),
    jax.lax.dynamic_update_slice_in_dim: _update_slice_in_dim,
    jax.lax.dynamic_update_index_in_dim: _update_index_in_dim,
}
