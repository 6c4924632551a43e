"""The functions that make arrays, each with its framework's default dtype."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arrays import Array, DType, Shape, kind
from .limits import Budget
from .values import Symbol, Tensor, default_dtype, read_dtype, unwrap

# These say where an array lives or how it is differentiated, and do not change its values.
IGNORED_KEYWORDS = frozenset(
    {"device", "place", "requires_grad", "stop_gradient", "grad_fn", "trainable", "name", "weak_type"}
    | {"pin_memory", "non_blocking"}
)


def whole(value: Any) -> int:
    value = unwrap(value)
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if type(value) is not int:
        raise ValueError("a size or an axis is a whole number")
    return value


def read_shape(*sizes: Any) -> Shape:
    """Read `2, 3`, `(2, 3)`, `[2, 3]` or an array of sizes."""
    only = unwrap(sizes[0]) if len(sizes) == 1 else None
    is_sequence = isinstance(only, list | tuple) or (isinstance(only, np.ndarray) and only.ndim == 1)
    items: Any = only if is_sequence else sizes
    if len(items) > 32:
        raise ValueError("an array has at most 32 axes")
    return tuple(map(whole, items))


def _has_dtype(value: Any) -> bool:
    return isinstance(value, Tensor) or (isinstance(value, list | tuple) and any(map(_has_dtype, value)))


def _has_python_integer(value: Any) -> bool:
    return type(value) is int or (isinstance(value, list | tuple) and any(map(_has_python_integer, value)))


def _count(value: Any) -> int:
    if isinstance(value, Tensor):
        return value.array.size
    return sum(map(_count, value)) if isinstance(value, list | tuple) else 1


class Maker:
    """The constructors of one framework, or NumPy's where `origin` is None."""

    def __init__(self, origin: str | None, budget: Budget) -> None:
        self.origin, self.budget = origin, budget

    def read(self, data: Any, dtype: Any = None) -> Array:
        """Convert to an array, without a copy where none is needed."""
        self.budget.spend([_count(data)])
        plain = unwrap(data)
        try:
            array = np.asarray(plain)
        except ValueError:
            raise ValueError("the rows of this array have different lengths") from None
        if kind(array.dtype) not in "biufc":
            raise ValueError("an array holds booleans, or numbers of at most 64 bits")
        if array.dtype == np.int32 and _has_python_integer(data):
            # NumPy's default integer has 32 bits in a browser.
            array = array.astype(np.int64)
        if dtype is not None:
            wanted = read_dtype(dtype, self.origin)
        elif _has_dtype(data) and self.origin != "jax":
            wanted = array.dtype
        elif _has_dtype(data):
            narrow = default_dtype(array.dtype, "jax")
            wanted = narrow if narrow.itemsize < array.dtype.itemsize else array.dtype
        else:
            wanted = default_dtype(array.dtype, self.origin)
            if self.origin == "tf" and wanted.kind == "i" and np.any(array.astype(wanted) != array):
                wanted = np.dtype(np.int64)
        if kind(array.dtype) == "c" and kind(wanted) not in "cb":
            raise ValueError(f"complex numbers do not fit {wanted}")
        is_float_array = isinstance(plain, np.ndarray) and kind(array.dtype) == "f"
        if is_float_array and wanted.kind in "iu" and np.all(np.abs(array) < 2**31):
            # Cast directly, a float past the dtype's range wraps on x86 but is clamped in a browser.
            return array.astype(np.int64).astype(wanted)
        # From Python's integers, NumPy converts exactly and refuses those that do not fit.
        return np.asarray(plain, wanted) if wanted.kind in "iu" else array.astype(wanted, copy=False)

    def tensor(self, array: Any) -> Tensor:
        return Tensor(array, self.origin)

    def array(
        self, data: Any, dtype: Any = None, shape: Any = None, *, size: Any = None, copy: bool = True
    ) -> Tensor:
        """`shape` and `size` are how empty arrays print. `tf.constant` also spreads a scalar over `shape`."""
        array = self.read(data, dtype)
        if (shape := size if shape is None else shape) is not None:
            shape = read_shape(shape)
            self.budget.spend(shape)
            array = np.full(shape, array) if array.ndim == 0 else array.reshape(shape)
        return self.tensor(array.copy() if copy else array)

    def asarray(self, data: Any, dtype: Any = None) -> Tensor:
        return self.array(data, dtype, copy=self.origin in ("tf", "jax"))

    def printed(self, value: Any = None, shape: Any = None, dtype: Any = None, numpy: Any = None) -> Tensor:
        return self.array(value if numpy is None else numpy, dtype, shape)

    def typed(self, dtype: str, *data: Any) -> Tensor:
        """`torch.LongTensor([1, 2])` and its siblings."""
        if len(data) != 1 or not isinstance(data[0], list | tuple | Tensor):
            raise ValueError("given sizes, this leaves its values undefined; use zeros(...)")
        return self.array(data[0], dtype)

    def full(self, shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
        shape = read_shape(shape)
        self.budget.spend(shape)
        return self.tensor(np.full(shape, self.read(fill_value, dtype)))

    def constant(
        self, fill: int, *sizes: Any, dtype: Any = None, shape: Any = None, size: Any = None
    ) -> Tensor:
        if len(sizes) == 2 and (sizes[1] is None or isinstance(sizes[1], np.dtype | str | Symbol)):
            dtype = sizes[1]
            sizes = sizes[:1]
        sizes = sizes or tuple(given for given in (shape, size) if given is not None)
        if not sizes or (len(sizes) > 1 and self.origin not in ("torch", "paddle", None)):
            raise ValueError("give the shape as one argument, such as (2, 3)")
        return self.full(read_shape(*sizes), fill, self._floating(dtype))

    def full_like(self, input: Any, fill_value: Any, dtype: Any = None) -> Tensor:
        like = self.read(input)
        return self.full(like.shape, fill_value, like.dtype if dtype is None else dtype)

    def arange(
        self, start: Any = 0, stop: Any = None, step: Any = 1, dtype: Any = None, **other_names: Any
    ) -> Tensor:
        stop = other_names.pop("end", other_names.pop("limit", stop))
        step = other_names.pop("delta", step)
        if other_names:
            raise ValueError(f"there is no argument {next(iter(other_names))!r}")
        bounds = [0, start, step] if stop is None else [start, stop, step]
        start, stop, step = (np.asarray(unwrap(bound)).item() for bound in bounds)
        if not all(isinstance(n, int | float) and math.isfinite(n) for n in (start, stop, step)) or not step:
            raise ValueError("a range takes finite numbers, and a step other than zero")
        self.budget.spend([math.ceil((stop - start) / step)])
        array = np.arange(start, stop, step)
        return self.array(
            self.tensor(array), default_dtype(array.dtype, self.origin) if dtype is None else dtype
        )

    def eye(self, rows: Any, columns: Any = None, *, dtype: Any = None) -> Tensor:
        shape = whole(rows), whole(rows if columns is None else columns)
        self.budget.spend(shape)
        return self.tensor(np.eye(*shape, dtype=self._floating(dtype)))

    def stack(self, arrays: Any, axis: Any = 0, *, dim: Any = None) -> Tensor:
        return self.tensor(np.moveaxis(self.read(arrays), 0, whole(axis if dim is None else dim)).copy())

    def ix_(self, *indices: Any) -> tuple[Tensor, ...]:
        given = [self.read(index) for index in indices]
        # NumPy turns a mask or an empty index into its default integers, which have 32 bits in a browser.
        return tuple(
            self.tensor(axis.astype(np.int64) if axis.dtype != index.dtype else axis)
            for index, axis in zip(given, np.ix_(*given), strict=True)
        )

    def _floating(self, dtype: Any) -> DType:
        return (
            default_dtype(np.dtype(float), self.origin) if dtype is None else read_dtype(dtype, self.origin)
        )


def _typed(dtype: str) -> Callable[..., Tensor]:
    return lambda maker, *data: maker.typed(dtype, *data)


def _constant(fill: int) -> Callable[..., Tensor]:
    return lambda maker, *sizes, dtype=None, shape=None, size=None: maker.constant(
        fill, *sizes, dtype=dtype, shape=shape, size=size
    )


def _constant_like(fill: int) -> Callable[..., Tensor]:
    return lambda maker, input, dtype=None: maker.full_like(input, fill, dtype)


def _paddle_full(maker: Maker, shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    return maker.full(
        shape, float(fill_value) if type(fill_value) is int and dtype is None else fill_value, dtype
    )


# A key with a framework goes before the same name without one.
CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("array", "tensor", "constant", "to_tensor", "Array", "DeviceArray"), Maker.array),
    **dict.fromkeys(("asarray", "as_tensor", "from_numpy", "convert_to_tensor"), Maker.asarray),
    "tf.Variable": lambda maker, initial_value, *, dtype=None: maker.array(initial_value, dtype),
    "tf.Tensor": Maker.printed,
    "paddle.Tensor": Maker.printed,
    "torch.Tensor": _typed("float32"),
    "torch.FloatTensor": _typed("float32"),
    "torch.DoubleTensor": _typed("float64"),
    "torch.HalfTensor": _typed("float16"),
    "torch.IntTensor": _typed("int32"),
    "torch.LongTensor": _typed("int64"),
    "torch.BoolTensor": _typed("bool"),
    "zeros": _constant(0),
    "ones": _constant(1),
    "full": Maker.full,
    "torch.full": lambda maker, size, fill_value, *, dtype=None: maker.full(size, fill_value, dtype),
    "paddle.full": _paddle_full,
    "tf.fill": lambda maker, dims, value: maker.full(dims, value),
    "zeros_like": _constant_like(0),
    "ones_like": _constant_like(1),
    "full_like": Maker.full_like,
    "arange": Maker.arange,
    "tf.range": Maker.arange,
    "eye": Maker.eye,
    "identity": lambda maker, n, dtype=None: maker.eye(n, dtype=dtype),
    "tf.identity": lambda maker, input: maker.array(input),
    "stack": Maker.stack,
    "ix_": Maker.ix_,
}
