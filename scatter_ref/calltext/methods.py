"""The methods and attributes that reshape or convert an array. Views stay views, as in the frameworks."""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .argmax import greatest, position_of, top_k
from .constructors import Maker, read_shape, whole
from .errors import Unknown
from .values import NUMPY, Symbol, Tensor

# What a device is called where the text does not say which it is.
SOME_DEVICE = "gpu"


def _reshape(maker: Maker, x: Tensor, *sizes: Any, shape: Any = None) -> Tensor:
    wanted = read_shape(*sizes) if shape is None else read_shape(shape)
    if maker.dialect.zero_keeps_size:
        wanted = tuple(size or x.array.shape[axis] for axis, size in enumerate(wanted))
    if min(wanted, default=0) < -1 and not maker.is_numpy:
        raise maker.raises("a size below -1")
    maker.budget.spend([x.array.size])
    maker.budget.allow(wanted)
    array = x.array.reshape(wanted)
    if not x.array.ndim and not maker.dialect.reshaped_scalars_are_views:
        return maker.view_or_copy(array, x)
    if _merges_axes(x, array) and not maker.memory.knows_layout(x.array):
        return maker.view_or_copy(array, x, in_order=False)
    return maker.tensor(array)


def _merges_axes(x: Tensor, reshaped: Any) -> bool:
    """Any layout has a view that only splits axes, or adds and drops those of size 1."""
    ends = [set(itertools.accumulate(array.shape, operator.mul, initial=1)) for array in (x.array, reshaped)]
    return not ends[0] <= ends[1]


def _view(maker: Maker, x: Tensor, *sizes: Any, shape: Any = None) -> Tensor:
    if any(isinstance(size, np.dtype | Symbol | str) for size in sizes):
        raise maker.unsure("a view as another dtype")
    if maker.dialect.zero_keeps_size and not x.array.size:
        raise maker.unsure("a view of an empty array")
    made = _reshape(maker, x, *sizes, shape=shape)
    if maker.dialect.torch_style and x.array.size and not np.may_share_memory(made.array, x.array):
        raise Unknown("this array's strides may not allow a view", "Use reshape")
    return made


def _contiguous(maker: Maker, x: Tensor) -> Tensor:
    if not maker.memory.knows_layout(x.array):
        made = maker.view_or_copy(x.array, x)
    else:
        made = x if x.array.flags.c_contiguous else _copy(maker, x)
    if maker.dialect.contiguous_in_place:
        x.array = made.array
        return x
    return made


def _ravel(maker: Maker, x: Tensor) -> Tensor:
    return _reshape(maker, x if maker.dialect.contiguous_in_place else _contiguous(maker, x), -1)


def _alias(x: Tensor) -> Tensor:
    """Another array on the same memory. Like `_numpy`, it does not run the op behind `x`."""
    return Tensor((lambda: x.array) if x.is_pending else x.array, x.origin)


def _copy(maker: Maker, x: Tensor) -> Tensor:
    maker.budget.spend(x.array.shape)
    return maker.tensor(x.array.copy())


def _flatten(maker: Maker, x: Tensor) -> Tensor:
    return _reshape(maker, x if maker.dialect.torch_style else _copy(maker, x), -1)


def _expand(maker: Maker, x: Tensor, *sizes: Any, shape: Any = None) -> Tensor:
    wanted = read_shape(*sizes) if shape is None else read_shape(shape)
    if maker.dialect.torch_style is not False:
        wanted = tuple(x.array.shape[axis] if n == -1 else n for axis, n in enumerate(wanted, -len(wanted)))
    maker.budget.spend(wanted)
    try:
        view = np.broadcast_to(x.array, wanted)
    except ValueError:
        raise ValueError(f"shape {x.array.shape} does not broadcast to {wanted}") from None
    if maker.dialect.expand_copies:
        return maker.tensor(view.copy())
    view.flags.writeable = bool(maker.dialect.torch_style) and x.array.flags.writeable
    return maker.tensor(view)


def _tile(maker: Maker, x: Tensor, *counts: Any) -> Tensor:
    times = read_shape(*counts)
    if maker.dialect.strict and len(times) != x.array.ndim:
        raise maker.raises("a number of repeats that differs from the number of axes")
    maker.budget.spend((*x.array.shape, *times))
    maker.require_kernel("tile", x.array.dtype)
    return maker.new(np.tile(x.array, times))


def _repeat(maker: Maker, x: Tensor, *counts: Any, axis: Any = None) -> Tensor:
    if maker.dialect.torch_style:
        if axis is not None or (len(read_shape(*counts)) < x.array.ndim and not maker.dialect.pads_repeats):
            raise maker.raises("these arguments of repeat")
        return _tile(maker, x, *counts)
    if maker.dialect.torch_style is None or len(counts) != 1:
        raise Unknown("repeat differs between frameworks", "Use tile, or np.repeat(x, count, axis=...)")
    maker.budget.spend((*x.array.shape, whole(counts[0])))
    return maker.tensor(np.repeat(x.array, whole(counts[0]), None if axis is None else whole(axis)))


def _unsqueeze(maker: Maker, x: Tensor, dim: Any) -> Tensor:
    axes = read_shape(dim)
    if maker.dialect.unsqueezes_in_turn:
        return maker.tensor(functools.reduce(np.expand_dims, axes, x.array))
    if len(axes) != 1 and (maker.dialect.torch_style or maker.dialect.strict):
        raise maker.raises("several new axes at once")
    return maker.tensor(np.expand_dims(x.array, axes))


def _squeeze(maker: Maker, x: Tensor, dim: Any = None) -> Tensor:
    if dim is None:
        return maker.tensor(x.array.squeeze())
    axes = read_shape(dim)
    if maker.dialect.torch_style:
        axes = tuple(axis for axis in axes if x.array.shape[axis] == 1)
    return maker.tensor(x.array.squeeze(axes))


def _permute(maker: Maker, x: Tensor, *axes: Any) -> Tensor:
    if not axes and maker.dialect.torch_style:
        raise maker.raises("a permutation with no axes")
    return maker.tensor(x.array.transpose(read_shape(*axes) or None))


def _t(maker: Maker, x: Tensor) -> Tensor:
    if x.array.ndim > 2 and maker.dialect.torch_style:
        raise maker.raises("t() of more than two axes")
    return maker.tensor(x.array.T)


def _transpose(maker: Maker, x: Tensor, *axes: Any) -> Tensor:
    if len(axes) == 2 and maker.dialect.torch_style:
        return maker.tensor(x.array.swapaxes(*map(whole, axes)))
    if len(axes) == 2 and maker.dialect.torch_style is None:
        raise Unknown("transpose(a, b) differs between frameworks", "Use .T or permute")
    if not maker.dialect.transpose_permutes:
        raise maker.raises("a transpose that is not of two axes")
    return _permute(maker, x, *axes)


def _cast(maker: Maker, x: Tensor, dtype: Any) -> Tensor:
    cast = maker.read(x, dtype).copy(order="K")
    return maker.new(cast[()] if isinstance(x.array, np.generic) else cast, x)


def _astype(maker: Maker, x: Tensor, dtype: Any) -> Tensor:
    if maker.dialect.torch_style and maker.dtype(dtype) == x.array.dtype:
        return x
    return _cast(maker, x, dtype)


def _to(maker: Maker, x: Tensor, *where: Any, dtype: Any = None) -> Tensor:
    for item in where:
        if isinstance(item, Tensor):
            dtype = item.array.dtype
        elif isinstance(item, np.dtype | Symbol) or (isinstance(item, str) and not is_device(item)):
            dtype = item
        elif item != "cpu":
            x = _move(maker, x)
    maker.require_full_name(dtype)
    if maker.dialect.takes_full_names and isinstance(dtype, str):
        return _cast(maker, x, dtype)
    return x if dtype is None else _astype(maker, x, dtype)


def _move(maker: Maker, x: Tensor, device: Any = None) -> Tensor:
    """It is a copy unless the array is on that device already."""
    return maker.view_or_copy(x.array, x, maker.memory.is_in_order(x.array))


def is_device(name: object) -> bool:
    return isinstance(name, str) and name.partition(":")[0] in ("cpu", "cuda", "gpu", "mps", "xpu", "npu")


def _size(maker: Maker, x: Tensor, dim: Any = None) -> Any:
    return x.array.shape if dim is None else x.array.shape[whole(dim)]


def _numpy(maker: Maker, x: Tensor) -> Tensor:
    """It does not run the op behind `x`, so that `print(op(...).numpy())` can show a refusal."""
    if maker.dialect.shares_with_numpy:
        return Tensor(lambda: x.array, NUMPY)
    return Tensor(x.source if x.is_pending else _cast(maker, x, x.array.dtype).array, NUMPY)


def _fill(maker: Maker, x: Tensor, value: Any) -> Tensor:
    maker.budget.spend(x.array.shape)
    x.array[...] = maker.read(value, x.array.dtype)
    maker.memory.written(x.array)
    return x


def _tolist(maker: Maker, x: Tensor) -> Any:
    maker.budget.spend_list_items(maker.budget.allow(x.array.shape))
    return x.array.tolist()


def _as(dtype: str) -> Callable[..., Tensor]:
    return lambda maker, x: _astype(maker, x, dtype)


def _new(fill: int) -> Callable[..., Tensor]:
    return lambda maker, x, *sizes, dtype=None: maker.full(
        read_shape(*sizes), fill, x.array.dtype if dtype is None else dtype
    )


# Each is also a function that takes the array first, such as `tf.reshape(x, shape)`.
METHODS: dict[str, Callable[..., Any]] = {
    "reshape": _reshape,
    "view": _view,
    "ravel": _ravel,
    "flatten": _flatten,
    **dict.fromkeys(("expand", "broadcast_to"), _expand),
    "expand_as": lambda maker, x, other: _expand(maker, x, maker.read(other).shape),
    "tile": _tile,
    "repeat": _repeat,
    **dict.fromkeys(("unsqueeze", "expand_dims"), _unsqueeze),
    "squeeze": _squeeze,
    "permute": _permute,
    "t": _t,
    "transpose": _transpose,
    **dict.fromkeys(("astype", "type"), _astype),
    "cast": _cast,
    "to": _to,
    "bool": _as("bool"),
    "int": _as("int32"),
    "long": _as("int64"),
    "half": _as("float16"),
    "bfloat16": _as("bfloat16"),
    "float": _as("float32"),
    "double": _as("float64"),
    "clone": lambda maker, x: _cast(maker, x, x.array.dtype),
    "copy": _copy,
    "contiguous": _contiguous,
    "cuda": _move,
    **dict.fromkeys(("cpu", "requires_grad_"), lambda maker, x, _=None: x),
    "detach": lambda maker, x: _alias(x),
    "numpy": _numpy,
    "fill_": _fill,
    "zero_": lambda maker, x: _fill(maker, x, 0),
    "tolist": _tolist,
    "item": lambda maker, x: x.array.item(),
    "size": _size,
    "new_zeros": _new(0),
    "new_ones": _new(1),
    "max": greatest,
    "argmax": position_of(np.argmax),
    "argmin": position_of(np.argmin),
    "topk": top_k,
}


def _element_count(x: Tensor) -> int:
    if not x.origin.dialect.size_counts:
        raise Unknown("size is a method here", "Write size()")
    return x.array.size


ATTRIBUTES: dict[str, Callable[[Tensor], Any]] = {
    "T": lambda x: Tensor(x.array.T, x.origin),
    "data": _alias,
    "shape": lambda x: x.array.shape,
    "ndim": lambda x: x.array.ndim,
    "size": _element_count,
    "dtype": lambda x: x.array.dtype,
    "device": lambda x: "cpu",
}
