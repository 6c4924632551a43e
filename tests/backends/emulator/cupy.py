"""A strict stand-in for CuPy, whose RawModule runs the real kernels on the CPU.

It has only names that CuPy has. Like CuPy, it never turns into a NumPy array by itself, refuses to mix host
and device arrays, gives 0-d arrays in place of scalars, and flushes float32 subnormals in its own arithmetic.
It has CuPy 14.2's traps: a 0-d -0.0 is uploaded as 0.0, each import by DLPack counts as memory of its own
and is writable whatever its flag, nothing runs without NVRTC, and a launch is pending until it is waited for.
Beyond CuPy, `empty` holds noise, and a launch checks its arguments' sizes and the memory around each array.
"""

import ctypes
import math
import weakref
from types import SimpleNamespace

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from tests.backends.emulator import build, dlpack

__version__ = "14.2.0"

GUARD, NOISE = 64, 0xA5

MOVING_FUNCTIONS = ("broadcast_to", "concatenate", "moveaxis", "ravel", "resize", "stack", "where")
COMPUTING_FUNCTIONS = ("argsort", "flatnonzero", "isfinite", "nonzero")
MOVING_METHODS = ("copy", "flatten", "ravel", "reshape", "squeeze", "swapaxes", "transpose", "view")
COMPUTING_METHODS = ("all", "any", "argmax", "max", "min", "nonzero", "sum")
ATTRIBUTES = ("T", "dtype", "imag", "itemsize", "nbytes", "ndim", "real", "shape", "size", "strides")

# What tests may look at. `seed` chooses the interleaving of the next launch.
_state = SimpleNamespace(seed=0, device=0, launches=[], downloaded=0, pending=False, has_nvrtc=True, frees=0)
_guarded = weakref.WeakValueDictionary()


class ndarray(NDArrayOperatorsMixin):
    def __init__(self, array, device=None):
        self._array = array
        self.device = Device() if device is None else device

    def __getattr__(self, name):
        if name in ATTRIBUTES:
            return _wrap(getattr(self._array, name), self.device)
        if name in MOVING_METHODS + COMPUTING_METHODS:
            return lambda *args, **kwargs: _function(getattr(np.ndarray, name), name in COMPUTING_METHODS)(
                self, *args, **kwargs
            )
        raise AttributeError(f"The stand-in for cupy.ndarray has no {name}. Add it if CuPy has it.")

    @property
    def data(self):
        return SimpleNamespace(ptr=self._array.ctypes.data)

    @property
    def flags(self):
        flags = self._array.flags
        return SimpleNamespace(c_contiguous=flags.c_contiguous, f_contiguous=flags.f_contiguous)

    def astype(self, dtype, order="K", copy=True):
        array = self._array if self.dtype == dtype else _flushed(self._array)
        return _wrap(array.astype(dtype, order, copy=copy))

    def get(self):
        _state.downloaded += self.size
        _state.pending = False
        return self._array.copy()

    def item(self):
        return self.get().item()

    def tolist(self):
        return self.get().tolist()

    def __bool__(self):
        return bool(self.get())

    def __int__(self):
        return int(self.get())

    def __float__(self):
        return float(self.get())

    def __format__(self, spec):
        return format(self.get(), spec)

    def __repr__(self):
        return repr(self._array)

    def __len__(self):
        return len(self._array)

    def __getitem__(self, key):
        return _wrap(self._array[_key(key)], self.device)

    def __setitem__(self, key, value):
        self._array[_unwrap(key)] = _unwrap(value)

    def __array__(self, dtype=None, copy=None):
        raise TypeError("A device array does not become a NumPy array by itself.")

    def __dlpack_device__(self):
        return dlpack.CUDA, self.device.id

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        if dl_device == (dlpack.CPU, 0):
            return dlpack.export(self.get(), max_version)
        return dlpack.moved(dlpack.export(self._array, max_version), dlpack.CUDA)

    def __array_ufunc__(self, ufunc, method, *args, **kwargs):
        return _function(ufunc, True)(*args, **kwargs) if method == "__call__" else NotImplemented

    def __array_function__(self, function, types, args, kwargs):
        ours = globals().get(function.__name__)
        return NotImplemented if ours is None else ours(*args, **kwargs)


class Device:
    def __init__(self, number=None):
        self.id = _state.device if number is None else number
        self._outer = []

    def synchronize(self):
        _state.pending = False

    def __enter__(self):
        self._outer.append(_state.device)
        _state.device = self.id
        return self

    def __exit__(self, *_):
        _state.device = self._outer.pop()


def _flushed(array):
    if array.dtype != np.float32:
        return array
    with np.errstate(invalid="ignore"):
        return np.where(np.abs(array) < np.finfo(np.float32).tiny, array * 0, array)


def _unwrap(value, flush=False):
    if isinstance(value, np.ndarray):
        raise TypeError("A NumPy array was mixed with device arrays.")
    if isinstance(value, list | tuple):
        return type(value)(_unwrap(item, flush) for item in value)
    if isinstance(value, ndarray):
        return _flushed(value._array) if flush else value._array
    return value


def _key(key):
    """An index is the one place where CuPy takes a NumPy array."""
    if isinstance(key, tuple):
        return tuple(map(_key, key))
    return key if isinstance(key, np.ndarray) else _unwrap(key)


def _wrap(value, device=None):
    if isinstance(value, tuple):
        return tuple(_wrap(item, device) for item in value)
    return ndarray(np.asarray(value), device) if isinstance(value, np.ndarray | np.generic) else value


def _function(function, computes):
    def call(*args, **kwargs):
        _nvrtc_version()
        with np.errstate(all="ignore"):
            return _wrap(function(*_unwrap(args, computes), **{k: _unwrap(v) for k, v in kwargs.items()}))

    return call


globals().update({name: _function(getattr(np, name), False) for name in MOVING_FUNCTIONS})
globals().update({name: _function(getattr(np, name), True) for name in COMPUTING_FUNCTIONS})
arange, indices = _function(np.arange, False), _function(np.indices, False)


def may_share_memory(a, b):
    return _allocation(a._array) == _allocation(b._array) and np.may_share_memory(a._array, b._array)


def _allocation(array):
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array.ctypes.data


def from_dlpack(tensor):
    kind, number = tensor.__dlpack_device__()
    if kind != dlpack.CUDA:
        raise TypeError("Only a CUDA tensor can be imported.")
    return ndarray(dlpack.consume(tensor.__dlpack__(stream=1, max_version=(1, 0), copy=None)), Device(number))


def get_default_memory_pool():
    def free_all_blocks():
        _state.frees += 1

    return SimpleNamespace(free_all_blocks=free_all_blocks)


def _nvrtc_version():
    if not _state.has_nvrtc:
        raise RuntimeError("libnvrtc.so was not found")
    return 13, 0


def zeros(shape, dtype=float):
    size = math.prod(np.atleast_1d(shape).tolist()) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 2 * GUARD, np.uint8)
    memory[:GUARD] = memory[-GUARD:] = NOISE
    _guarded[id(memory)] = memory
    return ndarray(memory[GUARD:-GUARD].view(dtype).reshape(shape))


def empty(shape, dtype=float):
    array = zeros(shape, dtype)
    array._array.reshape(-1).view(np.uint8)[:] = NOISE
    return array


def asarray(value):
    if isinstance(value, ndarray) and value.device.id == _state.device:
        return value
    host = value._array if isinstance(value, ndarray) else np.asarray(value)
    array = zeros(host.shape, host.dtype)
    if isinstance(value, ndarray) or host.ndim or host != 0:
        array._array[...] = host
    return array


def asnumpy(array):
    return array.get() if isinstance(array, ndarray) else np.asarray(array)


class RawModule:
    def __init__(self, code, *, options, name_expressions):
        _nvrtc_version()
        self._code, self._names, self._device = code, name_expressions, _state.device

    def get_function(self, name):
        assert name in self._names
        run, sizes = build.kernel(self._code, name)

        def launch(grid, block, args):
            (blocks,), (threads,) = grid, block
            assert isinstance(args, tuple) and 0 < blocks < 2**31 and 0 < threads <= 1024
            assert self._device == _state.device
            packed = [_packed(argument) for argument in args]
            assert [size for size, _ in packed] == sizes, name
            assert sum(map(abs, sizes)) <= 4096
            pointers = (ctypes.c_void_p * len(args))(*(value.ctypes.data for _, value in packed))
            _state.seed += 1
            _state.launches.append(name)
            _state.pending = True
            assert run(pointers, blocks, threads, _state.seed), f"{name} left lanes waiting at a shuffle"
            for memory in _guarded.values():
                around = memory[:GUARD].tobytes() + memory[-GUARD:].tobytes()
                assert around == bytes([NOISE]) * 2 * GUARD, f"{name} wrote outside an array"

        return launch


def _packed(argument):
    """The size of a kernel argument, negative for a pointer, and its bytes."""
    if isinstance(argument, ndarray):
        assert argument.device.id == _state.device
        return -8, np.array(argument.data.ptr, np.uint64)
    assert isinstance(argument, np.ndarray | np.generic) and argument.size == 1, argument
    return argument.itemsize, np.array(argument)


cuda = SimpleNamespace(
    Device=Device,
    is_available=lambda: True,
    nvrtc=SimpleNamespace(getVersion=_nvrtc_version),
    runtime=SimpleNamespace(getDevice=lambda: _state.device),
)
