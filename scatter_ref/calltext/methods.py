"""The methods and attributes that reshape or convert an array. Views stay views, as in the frameworks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .constructors import Maker, read_shape, whole
from .values import Symbol, Tensor, read_dtype


def _reshape(maker: Maker, x: Tensor, *sizes: Any, shape: Any = None) -> Tensor:
    wanted = read_shape(*sizes) if shape is None else read_shape(shape)
    if maker.origin == "paddle":
        wanted = tuple(size or x.array.shape[axis] for axis, size in enumerate(wanted))
    maker.budget.spend([x.array.size])
    maker.budget.allow(wanted)
    return maker.tensor(x.array.reshape(wanted))


def _expand(maker: Maker, x: Tensor, *sizes: Any, shape: Any = None) -> Tensor:
    wanted = read_shape(*sizes) if shape is None else read_shape(shape)
    wanted = tuple(x.array.shape[axis] if n == -1 else n for axis, n in enumerate(wanted, -len(wanted)))
    maker.budget.spend(wanted)
    try:
        return maker.tensor(np.broadcast_to(x.array, wanted))
    except ValueError:
        raise ValueError(f"shape {x.array.shape} does not broadcast to {wanted}") from None


def _tile(maker: Maker, x: Tensor, *counts: Any) -> Tensor:
    times = read_shape(*counts)
    maker.budget.spend((*x.array.shape, *times))
    return maker.tensor(np.tile(x.array, times))


def _repeat(maker: Maker, x: Tensor, *counts: Any, axis: Any = None) -> Tensor:
    if maker.origin in ("torch", "paddle"):
        return _tile(maker, x, *counts)
    if maker.origin is None or len(counts) != 1:
        raise ValueError("repeat differs between frameworks; use tile, or np.repeat(x, count, axis=...)")
    maker.budget.spend((*x.array.shape, whole(counts[0])))
    return maker.tensor(np.repeat(x.array, whole(counts[0]), None if axis is None else whole(axis)))


def _unsqueeze(maker: Maker, x: Tensor, axis: Any = None, *, dim: Any = None) -> Tensor:
    return maker.tensor(np.expand_dims(x.array, read_shape(axis if dim is None else dim)))


def _squeeze(maker: Maker, x: Tensor, axis: Any = None, *, dim: Any = None) -> Tensor:
    if (axis := axis if dim is None else dim) is None:
        return maker.tensor(x.array.squeeze())
    lenient = maker.origin in ("torch", "paddle")
    return maker.tensor(
        x.array.squeeze(tuple(d for d in read_shape(axis) if x.array.shape[d] == 1 or not lenient))
    )


def _permute(maker: Maker, x: Tensor, *axes: Any) -> Tensor:
    return maker.tensor(x.array.transpose(read_shape(*axes) or None))


def _transpose(maker: Maker, x: Tensor, *axes: Any) -> Tensor:
    if len(axes) == 2 and maker.origin in ("torch", "paddle"):
        return maker.tensor(x.array.swapaxes(*map(whole, axes)))
    if len(axes) == 2 and maker.origin is None:
        raise ValueError("transpose(a, b) differs between frameworks; use .T or permute")
    return _permute(maker, x, *axes)


def _astype(maker: Maker, x: Tensor, dtype: Any) -> Tensor:
    return maker.array(x, read_dtype(dtype, maker.origin), copy=maker.origin != "torch")


def _to(maker: Maker, x: Tensor, *where: Any, dtype: Any = None) -> Tensor:
    for item in where:
        if isinstance(item, Tensor):
            dtype = item.array.dtype
        elif isinstance(item, np.dtype | Symbol) or (isinstance(item, str) and not is_device(item)):
            dtype = item
    return x if dtype is None else _astype(maker, x, dtype)


def is_device(name: object) -> bool:
    return isinstance(name, str) and name.partition(":")[0] in ("cpu", "cuda", "gpu", "mps", "xpu", "npu")


def _size(maker: Maker, x: Tensor, dim: Any = None) -> Any:
    return x.array.shape if dim is None else x.array.shape[whole(dim)]


def _numpy(maker: Maker, x: Tensor) -> Tensor:
    """It does not run the op behind `x`, so that `print(op(...).numpy())` can show a refusal."""
    if x.origin == "torch":
        return Tensor(lambda: x.array, "numpy")
    return Tensor(x.source if x.is_pending else maker.array(x, x.array.dtype).array, "numpy")


def _fill(maker: Maker, x: Tensor, value: Any) -> Tensor:
    maker.budget.spend(x.array.shape)
    x.array[...] = maker.read(value, x.array.dtype)
    return x


def _tolist(maker: Maker, x: Tensor) -> Any:
    maker.budget.spend_list_items(maker.budget.allow(x.array.shape))
    return x.array.tolist()


def _cast(dtype: str) -> Callable[..., Tensor]:
    return lambda maker, x: _astype(maker, x, dtype)


def _new(fill: int) -> Callable[..., Tensor]:
    return lambda maker, x, *sizes, dtype=None: maker.full(
        read_shape(*sizes), fill, x.array.dtype if dtype is None else dtype
    )


# Each is also a function that takes the array first, such as `tf.reshape(x, shape)`.
METHODS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("reshape", "view"), _reshape),
    "ravel": lambda maker, x: _reshape(maker, x, -1),
    "flatten": lambda maker, x: maker.array(_reshape(maker, x, -1), copy=maker.origin != "torch"),
    **dict.fromkeys(("expand", "broadcast_to"), _expand),
    "expand_as": lambda maker, x, other: _expand(maker, x, maker.read(other).shape),
    "tile": _tile,
    "repeat": _repeat,
    **dict.fromkeys(("unsqueeze", "expand_dims"), _unsqueeze),
    "squeeze": _squeeze,
    **dict.fromkeys(("permute", "t"), _permute),
    "transpose": _transpose,
    **dict.fromkeys(("astype", "cast", "type"), _astype),
    "to": _to,
    "bool": _cast("bool"),
    "int": _cast("int32"),
    "long": _cast("int64"),
    "half": _cast("float16"),
    "bfloat16": _cast("bfloat16"),
    "float": _cast("float32"),
    "double": _cast("float64"),
    **dict.fromkeys(("clone", "copy"), lambda maker, x: maker.array(x, x.array.dtype)),
    **dict.fromkeys(("cpu", "cuda", "detach", "contiguous", "requires_grad_"), lambda maker, x, _=None: x),
    "numpy": _numpy,
    "fill_": _fill,
    "zero_": lambda maker, x: _fill(maker, x, 0),
    "tolist": _tolist,
    "size": _size,
    "new_zeros": _new(0),
    "new_ones": _new(1),
}

ATTRIBUTES: dict[str, Callable[[Tensor], Any]] = {
    "T": lambda x: Tensor(x.array.T, x.origin),
    "shape": lambda x: x.array.shape,
    "ndim": lambda x: x.array.ndim,
    "size": lambda x: x.array.size,
    "dtype": lambda x: x.array.dtype,
    "device": lambda x: "cpu",
}
