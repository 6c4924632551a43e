"""Read another library's tensor, in its own memory where that can be shared."""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from .cuda import load_cupy

# How libraries say that a tensor cannot be handed over in the way that was asked for.
UNREADABLE = (BufferError, ImportError, RuntimeError, TypeError, ValueError)

# From dlpack.h: a device type, two type codes, a flag, and where the fields that we need lie.
_CUDA, _UNSIGNED, _BFLOAT, _READ_ONLY = 2, 1, 4, 1
_POINTER_BYTES = ctypes.sizeof(ctypes.c_void_p)
_FLAGS_IN_VERSIONED, _TENSOR_IN_VERSIONED = 8 + 2 * _POINTER_BYTES, 16 + 2 * _POINTER_BYTES
_CODE_IN_TENSOR = _POINTER_BYTES + 12


def to_numpy(tensor: Any) -> npt.NDArray[Any]:
    """Try `__array__`, DLPack and `numpy()` in turn. If all that it has fail, raise the first error."""
    dtype = str(getattr(tensor, "dtype", ""))
    if _is_torch(tensor):
        tensor = resolved(tensor).cpu()
        if dtype == "torch.bfloat16":
            tensor = tensor.view(sys.modules["torch"].int16)
    ways: dict[str, Callable[[Any], npt.NDArray[Any]]] = {
        "__array__": np.asarray,
        "__dlpack__": from_dlpack,
        "numpy": lambda tensor: np.asarray(tensor.numpy()),
    }
    errors = []
    for read in [read for method, read in ways.items() if hasattr(tensor, method)] or [np.asarray]:
        try:
            array = read(tensor)
        except UNREADABLE as error:
            errors.append(error)
        else:
            return _as_bfloat16(array) if dtype.endswith("bfloat16") else array
    raise errors[0]


def from_dlpack(tensor: Any) -> npt.NDArray[Any]:
    """Like `np.from_dlpack`, but with bfloat16, and a CUDA tensor is asked for a copy."""
    relabelled = _Relabelled(tensor)
    array = np.from_dlpack(relabelled, device=None if cuda_device(tensor) is None else "cpu")
    return _as_bfloat16(array) if relabelled.was_bfloat16 else array


class _Relabelled:
    """Exports a tensor, but calls bfloat16 uint16, which NumPy takes."""

    def __init__(self, tensor: Any) -> None:
        self._tensor, self.was_bfloat16 = tensor, False

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._tensor.__dlpack__(**options)
        start, is_versioned = _contents(capsule)
        tensor = start + _TENSOR_IN_VERSIONED if is_versioned else start
        code = ctypes.c_uint8.from_address(tensor + _CODE_IN_TENSOR)
        if code.value == _BFLOAT:
            code.value, self.was_bfloat16 = _UNSIGNED, True
        return capsule


def cuda_device(value: Any) -> int | None:
    """The number of the one CUDA device that holds a tensor."""
    if not hasattr(value, "__dlpack_device__"):
        return None
    try:
        kind, number = value.__dlpack_device__()
    except Exception:
        # It is sharded or traced, or DLPack has no name for its device. Each library has its own error.
        return None
    return number if kind == _CUDA else None


def to_cupy(tensor: Any) -> Any:
    """A CuPy array over a CUDA tensor. CuPy's current stream waits for the work that produces it."""
    return load_cupy().from_dlpack(resolved(tensor))


def exports_writable(tensor: Any) -> bool:
    """CuPy ignores DLPack's read-only flag. Before DLPack 1, which JAX lacks, nothing can be told."""
    try:
        capsule = resolved(tensor).__dlpack__(max_version=(1, 0))
        start, is_versioned = _contents(capsule)
    except UNREADABLE:
        return False
    return is_versioned and not ctypes.c_uint64.from_address(start + _FLAGS_IN_VERSIONED).value & _READ_ONLY


def _contents(capsule: Any) -> tuple[int, bool]:
    """The address of what a DLPack capsule holds, and whether that is a versioned tensor."""
    is_versioned = _capsule_function("GetName", ctypes.c_char_p)(capsule) == b"dltensor_versioned"
    name = b"dltensor_versioned" if is_versioned else b"dltensor"
    return _capsule_function("GetPointer", ctypes.c_void_p, ctypes.c_char_p)(capsule, name), is_versioned


def _capsule_function(name: str, result: Any, *more_parameters: Any) -> Any:
    prototype = ctypes.PYFUNCTYPE(result, ctypes.py_object, *more_parameters)
    return prototype((f"PyCapsule_{name}", ctypes.pythonapi))


def _as_bfloat16(array: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """Libraries give bfloat16 as its bits, or widened to float32."""
    import ml_dtypes

    if array.dtype.kind in "iu":
        return array.view(ml_dtypes.bfloat16)
    return array.astype(ml_dtypes.bfloat16, copy=False)


def _is_torch(tensor: Any) -> bool:
    return isinstance(tensor, getattr(sys.modules.get("torch"), "Tensor", ()))


def resolved(tensor: Any) -> Any:
    """A tensor whose memory holds its values. DLPack would silently lose torch's pending negation."""
    if not _is_torch(tensor):
        return tensor
    tensor = tensor.detach().resolve_conj().resolve_neg()
    return tensor.clone() if tensor._is_zerotensor() else tensor
