"""Turn what the caller passed into named NumPy or CuPy arrays."""

import contextlib
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from .cuda import load_cupy
from .foreign import UNREADABLE, cuda_device, exports_writable, to_cupy, to_numpy
from .rules import Fault, Refusal, rule

# CuPy arrays travel under this type too.
Array: TypeAlias = npt.NDArray[Any]
# A list, a scalar, a NumPy or CuPy array, or a framework's tensor.
ArrayLike: TypeAlias = Any
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

INTEGER_DTYPES = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
COMMON_DTYPES = ("float32", "float64", "int32", "int64")
FLOAT_DTYPES = ("float16", "bfloat16", "float32", "float64")
COMPLEX_DTYPES = ("complex64", "complex128")
DTYPES = ("bool", *INTEGER_DTYPES, *FLOAT_DTYPES, *COMPLEX_DTYPES)

# The CUDA device whose tensors are read as CuPy arrays. All others are copied to the host.
BORROWING_FROM: ContextVar[int | None] = ContextVar("BORROWING_FROM", default=None)

_NATIVE = (np.ndarray, np.generic, list, tuple, range, int, float, complex)


@dataclass(frozen=True)
class Arg:
    """An array under the name that the framework gives it."""

    name: str
    array: Array

    @property
    def shape(self) -> Shape:
        return self.array.shape

    @property
    def ndim(self) -> int:
        return self.array.ndim

    @property
    def size(self) -> int:
        return self.array.size

    @property
    def dtype(self) -> DType:
        return self.array.dtype


def read_index(name: str, value: ArrayLike) -> Arg:
    array = as_array(name, value)
    if is_literal(value) and (array.size == 0 or array.dtype.kind == "i"):
        array = array.astype(np.int64)
    return Arg(name, array)


def is_literal(value: object) -> bool:
    """Say whether `value` is Python numbers, which have no dtype of their own."""
    return isinstance(value, list | tuple | range | int | float | complex) and not hasattr(value, "dtype")


def lists_arrays(value: object) -> bool:
    """Say whether nested lists hold arrays or NumPy scalars, which bring their dtype along."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return not is_literal(value)


def kind(dtype: DType) -> str:
    """Like `dtype.kind`, but bfloat16 is a float."""
    return "f" if dtype.kind == "V" and dtype.name == "bfloat16" else dtype.kind


def kind_level(dtype: DType) -> int:
    """Booleans are below integers of either sign, those below floats, and floats below complex numbers."""
    return {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}[kind(dtype)]


def is_half(dtype: DType) -> bool:
    return kind(dtype) == "f" and dtype.itemsize == 2


def real_unless_complex(array: Array, dtype: DType) -> Array:
    """What to convert to `dtype`, so that NumPy does not warn of a lost imaginary part."""
    return array.real if array.dtype.kind == "c" and dtype.kind not in "cb" else array


def cast_quietly(array: Array, dtype: DType) -> Array:
    """`astype`, with no needless copy and no warning of an overflow or a lost imaginary part."""
    with np.errstate(all="ignore"):
        return real_unless_complex(array, dtype).astype(dtype, copy=False)


def float_limits(dtype: DType) -> "np.finfo[Any]":
    """Like `np.finfo`, which does not know bfloat16. Only `ml_dtypes` can have made that dtype."""
    return (sys.modules["ml_dtypes"] if dtype.name == "bfloat16" else np).finfo(dtype)


def compare(test: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """`test(left, right)`. Before 2.2.2, NumPy crashes on strided integers and an int past their range."""
    for array, number in ((left, right), (right, left)):
        if type(number) is int and isinstance(array, np.ndarray) and array.dtype.kind in "iu":
            limits = np.iinfo(array.dtype)
            if not limits.min <= number <= limits.max:
                side = 1 if number > 0 else -1
                return np.full_like(array, test(0, side) if array is left else test(side, 0), bool)[()]
    return test(left, right)


def on_device(array: object) -> bool:
    cupy = sys.modules.get("cupy")
    return cupy is not None and isinstance(array, cupy.ndarray)


def namespace(array: Array) -> Any:
    """The module, NumPy or CuPy, that owns `array`."""
    return sys.modules["cupy"] if on_device(array) else np


def to_host(array: Array) -> Array:
    return namespace(array).asnumpy(array) if on_device(array) else array


def flat_values(array: Array, cells: Array) -> Array:
    """The values at flat positions, on the host."""
    return to_host(array.reshape(-1)[cells]) if on_device(array) else array.flat[cells]


def to_device(array: Array) -> Array:
    """The array on the current device."""
    cupy = load_cupy()
    if array.ndim or on_device(array):
        return cupy.asarray(array)
    # CuPy fills a 0-d array by value, and so turns -0.0 into 0.0.
    return cupy.asarray(array.reshape(1)).reshape(())


def may_overlap(a: Array, b: Array) -> bool:
    """Say whether the ranges of bytes meet. CuPy's own test misses arrays that were imported separately."""
    if not (on_device(a) and on_device(b)):
        return on_device(a) == on_device(b) and np.may_share_memory(a, b)
    (a_start, a_end), (b_start, b_end) = _device_bytes(a), _device_bytes(b)
    return bool(a.size and b.size) and a_start < b_end and b_start < a_end


def overlap(a: Array, b: Array) -> bool:
    """Like `may_overlap`, but exact on the host, unless NumPy's test would take exponential time."""
    try:
        return may_overlap(a, b) and (on_device(a) or np.shares_memory(a, b, 10**6))  # type: ignore[arg-type, unused-ignore]
    except np.exceptions.TooHardError:
        return True


def _device_bytes(array: Any) -> tuple[int, int]:
    reaches = [step * (n - 1) for step, n in zip(array.strides, array.shape, strict=True)]
    start = array.data.ptr + sum(reach for reach in reaches if reach < 0)
    return start, start + sum(map(abs, reaches)) + array.itemsize


def without_repeats(array: Array) -> Array:
    """A view with size 1 on the axes along which `array` is broadcast."""
    if 0 not in array.strides:
        return array
    return array[tuple(slice(None if stride else 1) for stride in array.strides)]


def private_copy(array: Array) -> Array:
    """A copy on the host, to read from. What was broadcast stays so."""
    own = to_host(without_repeats(array))
    # A gradient starts from zeros, and to read so many is far cheaper than to take memory for them.
    if own.size > 2**20 and own.flags.c_contiguous:
        raw = own.reshape(-1).view(np.uint8)
        own = own if raw[:4096].max() or raw.max() else np.zeros((), own.dtype)
    copy = own if on_device(array) else own.copy()
    return copy if copy.shape == array.shape else np.broadcast_to(copy, array.shape)


def position_of(flat: int, shape: Shape) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(flat, shape))) if shape else ()


def reindexed(flat: Any, shape: Shape, other: Shape) -> Any:
    """Flat positions in `shape` as those in `other`, where one of the two broadcasts to the other."""
    if shape == other:
        return flat
    moved, stride = flat * 0, 1
    for size, other_size in zip(reversed(shape), reversed(other), strict=True):
        if size > 1:
            flat, position = divmod(flat, size)
            moved = moved + position * stride * (other_size > 1)
        stride *= other_size
    return moved


@rule("numeric-array", "An array is a rectangular block of booleans or numbers.")
def numeric_array(name: str, array: Array) -> Fault | None:
    if kind(array.dtype) in "biufc":
        return None
    return Fault(name, f"{name} holds {array.dtype} values, not booleans or numbers of at most 64 bits")


def as_array(name: str, value: ArrayLike) -> Array:
    """The value as an array, in its own memory where that can be shared."""
    if on_device(value):
        # Without a compiler, CuPy's first kernel would fail with a library's own error.
        load_cupy()
        return value
    if value is None or isinstance(value, str | bytes | dict | set):
        raise Refusal(numeric_array, Fault(name, f"{name} is {value!r:.40}, not an array"))
    try:
        array = np.asarray(value) if isinstance(value, _NATIVE) else _read_tensor(value)
    except UNREADABLE as error:
        ragged = isinstance(value, list | tuple) and "inhomogeneous" in str(error)
        cause = "has rows of different lengths" if ragged else f"cannot be read as an array ({error})"
        raise Refusal(numeric_array, Fault(name, f"{name} {cause}")) from None
    if isinstance(value, list | tuple | range) and array.dtype == np.float64:
        array = _keeping_integers(name, value, array)
    elif isinstance(value, list | tuple) and array.dtype == np.dtype(int) != np.int64:
        # In a browser NumPy gives Python's integers 32 bits.
        has_python_integers = any(type(item) is int for item in np.array(value, object).ravel())
        array = array.astype(np.int64) if has_python_integers else array
    numeric_array(name, array)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())


def _read_tensor(tensor: Any) -> Array:
    device = BORROWING_FROM.get()
    if device is not None and cuda_device(tensor) == device:
        # TensorFlow, for one, cannot hand a tensor to another's stream.
        with contextlib.suppress(*UNREADABLE):
            return to_cupy(tensor)
    return to_numpy(tensor)


def _keeping_integers(name: str, value: ArrayLike, floats: Array) -> Array:
    """NumPy makes floats of a list in which some integers need uint64 and the others are signed."""
    if not floats.size or not np.array_equal(floats, np.rint(floats)):
        return floats
    items = np.array(value, object).ravel()
    if not all(np.asarray(item).dtype.kind in "biu" for item in items):
        return floats
    integers = [int(item) for item in items]
    for dtype in (np.int64, np.uint64):
        if np.iinfo(dtype).min <= min(integers) and max(integers) <= np.iinfo(dtype).max:
            return np.array(integers, dtype).reshape(floats.shape)
    if integers != floats.ravel().tolist():
        detail = f"{name} holds both {min(integers)} and {max(integers)}, and no one dtype holds them exactly"
        raise Refusal(numeric_array, Fault(name, detail))
    return floats


@rule("writable-target", "`{target}` is an array that can be written in place.")
def writable_target(name: str, value: ArrayLike) -> Fault | None:
    array = as_array(name, value)
    if not isinstance(value, np.ndarray) and not on_device(value):
        # A value that gives other memory each time it is read would never see the write.
        is_copy = is_literal(value) or (array.size and not may_overlap(array, as_array(name, value)))
        if is_copy or not (exports_writable(value) if on_device(array) else array.flags.writeable):
            detail = f"{name} is of type {type(value).__name__}, which cannot be written in place"
            return Fault(name, detail, mend="Pass a NumPy or CuPy array.")
        if getattr(value, "requires_grad", False):
            detail = f"{name} requires grad, and autograd would not see the write"
            return Fault(name, detail, mend=f"Pass {name}.detach().")
    elif not value.dtype.isnative:
        return Fault(name, f"{name} is not in this machine's byte order", mend="Convert it with astype.")
    if _overlaps_itself(array):
        return Fault(name, f"{name} is a view whose cells share memory", mend="Pass a copy.")
    if not on_device(array) and not array.flags.writeable:
        return Fault(name, f"{name} is read-only", mend="Pass a copy.")
    return None


def _overlaps_itself(array: Array) -> bool:
    axes = sorted((abs(step), n) for step, n in zip(array.strides, array.shape, strict=True) if n > 1)
    if array.size == 0:
        return False
    reach = array.itemsize
    for step, n in axes:
        if step < reach:
            break
        reach += step * (n - 1)
    else:
        return False
    # The axes interleave. If the cells outnumber the room they must meet; otherwise list them.
    if axes[0][0] == 0 or array.nbytes > array.itemsize + sum(step * (n - 1) for step, n in axes):
        return True
    offsets = sum(np.ix_(*(np.arange(n) * step for step, n in axes)))
    return bool(np.any(np.diff(np.sort(offsets, axis=None)) < array.itemsize))


def literal_as(name: str, value: ArrayLike, dtype: DType) -> Array:
    """Python numbers in `dtype` if nothing is lost, and otherwise in a dtype of their own."""
    array = as_array(name, value)
    if dtype.kind in "iu" and may_be_rounded(array):
        # Beside a float in a list, a large integer was rounded. Converted one by one, it is not.
        with contextlib.suppress(OverflowError, ValueError):
            exact = np.array(value, dtype)
            if np.array_equal(exact, array):
                return exact
    return cast_if_lossless(array, dtype)


def may_be_rounded(array: Array) -> bool:
    """Say whether `array` is floats so large that they no longer tell all integers apart."""
    return array.dtype == np.float64 and bool(np.any(np.abs(array) >= 2**53))


def cast_if_lossless(array: Array, dtype: DType) -> Array:
    """Cast Python numbers. Rounding a float to another float's precision does not count as a loss."""
    if array.dtype.kind == "c" and kind(dtype) != "c":
        return array
    with np.errstate(all="ignore"):
        cast = array.astype(dtype)
        if array.dtype.kind in "fc" and kind(dtype) in "fc":
            kept = np.isfinite(cast) == np.isfinite(array)
        else:
            back = (cast.real if kind(dtype) == "c" else cast).astype(array.dtype)
            kept = (back == array) & ((cast.real < 0) == (array < 0))
    return cast if np.all(kept) else array
