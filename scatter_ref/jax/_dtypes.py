"""JAX's type promotion, as it is with 64-bit types switched on."""

import numpy as np

from ..core.arrays import DType, kind, kind_level


def promote(a: DType, b: DType) -> DType:
    """The common dtype of two arrays. Unlike in NumPy, an integer never widens a float."""
    low, high = sorted((a, b), key=kind_level)
    if low == high or (kind(low) in "biu" and kind(high) in "fc"):
        return high
    return np.result_type(*(np.float32 if dtype.name == "bfloat16" else dtype for dtype in (a, b)))


def promote_with_number(dtype: DType, number: complex) -> DType:
    """A Python number has only a kind, and takes its size from the array if it can."""
    own = np.dtype({bool: "bool", int: "int64", float: "float64", complex: "complex128"}[type(number)])
    if kind_level(own) <= kind_level(dtype):
        return dtype
    return promote(dtype, np.dtype(np.complex64)) if kind(dtype) == "f" else own


def inexact(dtype: DType) -> DType:
    """The dtype of a quotient."""
    if kind(dtype) in "fc":
        return dtype
    return np.dtype(np.float64 if dtype.itemsize == 8 else np.float32)
