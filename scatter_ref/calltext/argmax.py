"""`argmax` and `topk`, which make the index of many a scatter, and `max`, which sizes its target."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arrays import Array, kind
from .constructors import Maker, whole
from .values import Tensor, TopK


def _ordered(maker: Maker, x: Tensor, kernel: str) -> Array:
    maker.budget.spend(x.array.shape)
    maker.require_kernel(kernel, x.array.dtype)
    if kind(x.array.dtype) == "c" or np.any(x.array != x.array):
        raise maker.unsure("the order of these values")
    return x.array


def greatest(maker: Maker, x: Tensor) -> Tensor:
    if x.array.dtype.name not in ("int32", "int64") or not x.array.size:
        raise maker.unsure("max() of anything but an index")
    return maker.tensor(_ordered(maker, x, "max").max())


def position_of(find: Callable[..., Any]) -> Callable[..., Tensor]:
    def position(
        maker: Maker,
        x: Tensor,
        dim: Any = None,
        keepdim: Any = False,
        *,
        keepdims: Any = False,
        output_type: Any = None,
    ) -> Tensor:
        if keepdim is not False and maker.dialect.torch_style is False:
            raise maker.unsure("this argument")
        axis = maker.dialect.argmax_axis if dim is None else whole(dim)
        if axis is not None and not x.array.ndim:
            raise maker.unsure("an axis of a scalar")
        dtype = maker.dtype(output_type or "int64")
        return maker.tensor(
            find(_ordered(maker, x, "argmax"), axis, keepdims=bool(keepdim or keepdims)).astype(dtype)
        )

    return position


def top_k(
    maker: Maker,
    x: Tensor,
    k: Any,
    dim: Any = -1,
    largest: Any = True,
    sorted: Any = True,
    *,
    is_stable: bool = False,
) -> TopK:
    array, count, axis = _ordered(maker, x, "topk"), whole(k), whole(dim)
    if not 0 <= count <= array.shape[axis]:
        raise ValueError(f"k is {count}, but the axis has {array.shape[axis]} elements")
    # Ranks can be negated, as unsigned values cannot.
    ranks = np.unique(array, return_inverse=True)[1].reshape(array.shape)
    order = np.argsort(-ranks if largest else ranks, axis, kind="stable")
    contenders = np.take_along_axis(ranks, order, axis).swapaxes(0, axis)[: count + 1]
    has_ties = np.any(contenders[1:] == contenders[:-1])
    if not sorted or (has_ties and not is_stable):
        raise maker.unsure("equal or unsorted values in topk")
    indices = order.take(range(count), axis)
    values = np.take_along_axis(array, indices, axis)
    return TopK(maker.new(values, x), maker.new(indices.astype("int32" if is_stable else "int64"), x))


def top_k_of_rows(maker: Maker, input: Any, k: Any = 1) -> TopK:
    """TensorFlow's and JAX's, which keep equal values in order."""
    return top_k(maker, maker.asarray(input), k, is_stable=True)
