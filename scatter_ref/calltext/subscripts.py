"""`x[index]`, as far as the frameworks agree with NumPy."""

import contextlib
import math
from typing import Any

import numpy as np

from ..catalog.call import Call
from ..core.arrays import kind, overlap
from ..core.rules import ScatterError
from .constructors import Maker
from .errors import Unknown
from .values import BARE, NUMPY, Tensor, origin_of, unwrap


def as_meant(owner: Any, index: Any) -> Any:
    """The subscript with a tuple wherever its framework reads a list as one."""
    return tuple(index) if origin_of(owner).dialect.is_tuple(unwrap(index)) else index


def _parts(index: Any) -> tuple[Any, ...]:
    return index if isinstance(index, tuple) else (index,)


def as_assigned(owner: Any, index: Any, value: Any) -> Any:
    """The value of `owner[index] = value`: a copy, if it is another part of `owner` or just that part."""
    parts = _parts(index)
    if isinstance(owner, Tensor) and not all(map(_is_basic, parts)):
        _check_layout(owner)
    elif isinstance(owner, Tensor) and isinstance(value, Tensor):
        with contextlib.suppress(IndexError, ValueError):
            part = owner.array[parts if ... in parts else (*parts, ...)]
            if not overlap(part, value.array) or part.__array_interface__ == value.array.__array_interface__:
                return Tensor(value.array.copy(), value.origin)
    return value


def _check_layout(x: Tensor) -> None:
    """Paddle's index arrays go astray on a view with steps of its own, even along an axis of size 1."""
    if not x.origin.dialect.indexes_views and x.array.size:
        plain = [x.array.itemsize * math.prod(x.array.shape[axis + 1 :]) for axis in range(x.array.ndim)]
        if list(x.array.strides) != plain:
            raise Unknown(f"{x.origin.title} may misread index arrays on a view that is not contiguous")


def has_an_array(index: Any) -> bool:
    """Whether a subscript holds an index array or a mask, and so gives a copy."""
    return any(isinstance(x, list) or (isinstance(x, Tensor) and x.array.ndim) for x in _parts(index))


def _is_basic(part: Any) -> bool:
    return part is None or part is ... or type(part) in (int, slice)


def read_part(maker: Maker, x: Tensor, index: Any) -> Tensor:
    parts = [_read_index(maker, part) for part in _parts(as_meant(x, index))]
    arrays = [part for part in parts if isinstance(part, np.ndarray)]
    if arrays:
        _check_arrays(maker, parts, arrays)
        _check_layout(x)
        # A subscript that is refused takes no memory.
        with contextlib.suppress(ScatterError):
            maker.budget.spend(Call(str(NUMPY.subscript), (x.array, tuple(parts))).plan.result_shape)
    if not x.is_mutable and (op := x.origin.subscript):
        # It has no views, so the op can read any part, and does what the framework does with a bad index.
        given = tuple(maker.read(part) if isinstance(part, int | np.ndarray) else part for part in parts)
        return maker.tensor(Call(op, (x.array, given)).run())
    if arrays:
        return maker.new(x.array[tuple(parts)], x, *map(maker.tensor, arrays))
    if not maker.is_numpy and ... not in parts:
        # One element is then a view too.
        parts.append(...)
    part = maker.tensor(x.array[tuple(parts)])
    if x.is_variable:
        part = maker.array(part)
        part.sliced_from = x
    return part


def _read_index(maker: Maker, part: Any) -> Any:
    if isinstance(part, slice) and not maker.dialect.negative_strides and (part.step or 1) < 0:
        raise maker.raises("a negative step")
    if _is_basic(part):
        return part
    if not isinstance(part, Tensor) and not maker.dialect.index_lists:
        raise maker.unsure("an index that is not an array")
    array = maker.of(BARE).read(part, np.dtype(np.int64) if part in ([], ()) else None)
    if kind(array.dtype) not in "biu":
        raise ValueError("an index must hold integers or booleans")
    is_scalar = isinstance(part, Tensor) and isinstance(part.array, np.generic)
    if maker.is_numpy and origin_of(part).numpy_arrays and not is_scalar:
        return array
    if array.ndim == 0 and array.dtype.kind == "i":
        return int(array)
    if array.dtype.name not in ("bool", "int32", "int64") or array.ndim == 0:
        raise maker.unsure(f"this index of {array.dtype}")
    return array


def _check_arrays(maker: Maker, parts: list[Any], arrays: list[Any]) -> None:
    if not maker.dialect.index_arrays and (len(parts) > 1 or arrays[0].dtype != bool):
        raise maker.raises("an index array in a subscript")
    has_integers = any(type(part) is int for part in parts)
    places = [place for place, part in enumerate(parts) if isinstance(part, int | np.ndarray)]
    if maker.dialect.torch_style and has_integers and places[-1] - places[0] >= len(places):
        raise maker.unsure("integers, slices and index arrays in one subscript")
