"""DLPack capsules that call host memory a CUDA device's. The structures follow dlpack.h."""

import ctypes
from types import SimpleNamespace

import numpy as np

CPU, CUDA = 1, 2
UNSIGNED, BFLOAT = 1, 4


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
    )


class Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("context", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", Tensor),
    )


_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _tensor(capsule):
    address = _pointer(capsule, _name(capsule))
    return (
        Tensor.from_address(address)
        if _name(capsule) == b"dltensor"
        else Versioned.from_address(address).tensor
    )


def moved(capsule, device_type):
    _tensor(capsule).device_type = device_type
    return capsule


def export(array, max_version):
    if array.dtype != "bfloat16":
        return array.__dlpack__(max_version=max_version)
    capsule = array.view(np.uint16).__dlpack__(max_version=max_version)
    _tensor(capsule).code = BFLOAT
    return capsule


def consume(capsule):
    """A writable NumPy array over the capsule's memory, whatever its flags."""
    tensor = _tensor(capsule)
    assert tensor.device_type == CUDA
    is_bfloat16 = tensor.code == BFLOAT
    tensor.device_type, tensor.code = CPU, UNSIGNED if is_bfloat16 else tensor.code
    array = np.from_dlpack(SimpleNamespace(__dlpack__=lambda **_: capsule))
    interface = array.__array_interface__ | {"data": (array.ctypes.data, False)}
    array = np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))
    return array.view("bfloat16") if is_bfloat16 else array
