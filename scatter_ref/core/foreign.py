"""Read another library's tensor, in its own memory where that can be shared."""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

# How libraries say that a tensor cannot be handed over in the way that was asked for.
UNREADABLE = (BufferError, ImportError, RuntimeError, TypeError, ValueError)

# From dlpack.h: two type codes, and where a DLTensor's code lies in each kind of capsule.
_UNSIGNED, _BFLOAT = 1, 4
_CODE_IN_TENSOR = ctypes.sizeof(ctypes.c_void_p) + 12
_TENSOR_IN_CAPSULE = {b"dltensor": 0, b"dltensor_versioned": 16 + 2 * ctypes.sizeof(ctypes.c_void_p)}


def to_numpy(tensor: Any) -> npt.NDArray[Any]:
    """Try `__array__`, DLPack and `numpy()` in turn. If all that it has fail, raise the first error."""
    dtype = str(getattr(tensor, "dtype", ""))
    if _is_torch(tensor):
        tensor = _plain(tensor).cpu()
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
    """Like `np.from_dlpack`, but with bfloat16."""
    relabelled = _Relabelled(tensor)
    array = np.from_dlpack(relabelled)
    return _as_bfloat16(array) if relabelled.was_bfloat16 else array


class _Relabelled:
    """Exports a tensor, but calls bfloat16 uint16, which NumPy takes."""

    def __init__(self, tensor: Any) -> None:
        self._tensor, self.was_bfloat16 = tensor, False

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._tensor.__dlpack__(**options)
        name = _capsule_function("GetName", ctypes.c_char_p)(capsule)
        if name in _TENSOR_IN_CAPSULE:
            start = _capsule_function("GetPointer", ctypes.c_void_p, ctypes.c_char_p)(capsule, name)
            code = ctypes.c_uint8.from_address(start + _TENSOR_IN_CAPSULE[name] + _CODE_IN_TENSOR)
            if code.value == _BFLOAT:
                code.value, self.was_bfloat16 = _UNSIGNED, True
        return capsule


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


def _plain(tensor: Any) -> Any:
    """A torch tensor whose memory holds its values. DLPack would silently lose a pending negation."""
    tensor = tensor.detach().resolve_conj().resolve_neg()
    return tensor.clone() if tensor._is_zerotensor() else tensor
