"""Tensors of any library: telling them, copying them, and making one like another."""

import copy
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from ..core.arrays import Array, as_array, to_host
from ..core.foreign import converter_of


def is_tensor(value: object) -> bool:
    is_other = isinstance(value, np.generic | type | ModuleType)
    return not is_other and hasattr(value, "shape") and hasattr(value, "dtype")


def parts_of(value: Any) -> Iterator[Any]:
    """All that nested lists, tuples and dicts hold."""
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from parts_of(item)
    else:
        yield value


def is_numbers(value: object) -> bool:
    """Whether it is nested lists of numbers, of one length at each depth."""
    try:
        return np.asarray(value).dtype.kind in "biuf"
    except ValueError:
        return False


def unbound(function: Any, args: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
    """A tensor's method as a function of that tensor, so that it is copied like any argument."""
    owner = getattr(function, "__self__", None)
    if not is_tensor(owner):
        return function, args
    return getattr(function, "__func__", None) or getattr(type(owner), function.__name__), (owner, *args)


def values_of(name: str, tensor: Any) -> Array:
    """A NumPy copy. What a mask or labels do to a call cannot be told from the values."""
    if hasattr(tensor, "compressed") and hasattr(tensor, "mask"):
        raise ValueError(f"{name} is a masked array. Use its data and its mask as two arrays.")
    if is_tensor(tensor) and (hasattr(tensor, "iloc") or hasattr(tensor, "coords")):
        raise ValueError(f"{name} is a {type(tensor).__name__}, whose cells have labels. Use a NumPy array.")
    return np.array(to_host(as_array(name, tensor)))


def copy_of(tensor: Any) -> Any:
    """With the same strides, since some functions read them."""
    return copy.deepcopy(tensor.detach() if hasattr(tensor, "detach") else tensor)


def like(tensor: Any, values: Array) -> Any:
    """A new tensor of the same library, which holds `values` in their dtype."""
    values = values.copy(order="K")
    if isinstance(tensor, np.ndarray) and type(tensor) is not np.ndarray:
        # A subclass, such as `np.matrix`, has operators of its own.
        same_type = tensor.astype(values.dtype, order="C")
        np.asarray(same_type)[...] = values
        return same_type
    return values.tolist() if isinstance(tensor, list) else converter_of(tensor).from_numpy(values, tensor)
