"""The functions that make arrays, each with its framework's default dtype."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arrays import DTYPES, Array, DType, Shape, kind, kind_level
from ..core.framework import Framework
from .errors import Raises, Unknown
from .limits import Budget
from .memory import Memory
from .values import BARE, NUMPY, Symbol, Tensor, leaves, named_dtype, origin_of, unwrap

# These say where an array lives or how it is differentiated, and do not change its values.
IGNORED_KEYWORDS = frozenset(
    {"device", "place", "requires_grad", "stop_gradient", "grad_fn", "trainable", "name", "weak_type"}
    | {"pin_memory", "non_blocking"}
)
# A function that has a parameter on the right also takes it under the name on the left.
SYNONYMS = {"axis": "dim", "end": "stop", "limit": "stop", "delta": "step"}
_PYTHON_TYPES = {"int": "int64", "float": "float64", "complex": "complex128"}


def whole(value: Any) -> int:
    value = unwrap(value)
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if type(value) is not int:
        raise ValueError("a size or an axis must be an integer")
    return value


def read_shape(*sizes: Any) -> Shape:
    """Read `2, 3`, `(2, 3)`, `[2, 3]` or an array of sizes."""
    only = unwrap(sizes[0]) if len(sizes) == 1 else None
    is_sequence = isinstance(only, list | tuple) or (isinstance(only, np.ndarray) and only.ndim == 1)
    items: Any = only if is_sequence else sizes
    if len(items) > 32:
        raise ValueError("an array can have at most 32 axes")
    return tuple(map(whole, items))


class Maker:
    """The constructors of one framework, and how it reads arrays and dtypes."""

    def __init__(self, origin: Framework, budget: Budget, memory: Memory) -> None:
        self.origin, self.budget, self.memory = origin, budget, memory
        self.dialect, self.is_numpy = origin.dialect, origin.numpy_arrays

    def of(self, origin: Framework) -> "Maker":
        return Maker(origin, self.budget, self.memory)

    def raises(self, what: str) -> Raises:
        return Raises(f"{self.origin.title} raises an error for {what}")

    def unsure(self, what: str, remedy: str = "") -> Unknown:
        return Unknown(f"call text cannot tell how {self.origin.title} handles {what}", remedy)

    def require_kernel(self, name: str, dtype: DType) -> None:
        if re.fullmatch(self.dialect.lacks.get(name, ""), dtype.name):
            raise self.raises(f"{name} of {dtype}, at least on a CPU")

    def require_full_name(self, dtype: Any) -> None:
        if self.dialect.takes_full_names and isinstance(dtype, str | Symbol) and dtype not in DTYPES:
            raise self.raises(f"the dtype {getattr(dtype, 'name', dtype)!s:.40} here")

    def default_dtype(self, numbers: Any) -> DType:
        """The dtype that Python numbers get, which are of this type or of this dtype's kind."""
        return (NUMPY if self.is_numpy else self.origin).default_dtype(kind(np.dtype(numbers)))

    def dtype(self, given: Any, numbers: Any = None) -> DType:
        """Read a dtype, its name, or one of Python's number types. None means the default for `numbers`."""
        if given is None and numbers is not None:
            return self.default_dtype(numbers)
        if isinstance(given, np.dtype):
            return self.origin.narrowed(given)
        name = given.name if isinstance(given, Symbol) else given
        if isinstance(name, str):
            meaning = {**_PYTHON_TYPES, **self.dialect.python_types}.get(name, name)
            if meaning is None:
                raise self.raises(f"the dtype {name}")
            if (dtype := named_dtype(Symbol(meaning))) is not None:
                return self.origin.narrowed(dtype)
        shown = f"{name!r:.40}" if isinstance(name, str) else "this"
        raise Unknown(f"{shown} is not a dtype", f"The dtypes are {', '.join(DTYPES)}")

    def read(self, data: Any, dtype: Any = None) -> Array:
        """Convert to an array, without a copy where none is needed."""
        items = list(leaves(data))
        self.budget.spend([sum(item.array.size if isinstance(item, Tensor) else 1 for item in items)])
        plain = unwrap(data)
        try:
            array = np.asarray(plain)
        except ValueError:
            raise ValueError("the rows of this array have different lengths") from None
        if kind(array.dtype) not in "biufc":
            raise ValueError("an array must hold booleans, or numbers of at most 64 bits")
        if array.dtype == np.int32 and any(type(item) is int for item in items):
            # NumPy's default integer has 32 bits in a browser.
            array = array.astype(np.int64)
        wanted = self._infer(data, items, array) if dtype is None else self.dtype(dtype)
        if kind(array.dtype) == "c" and kind(wanted) not in "cb":
            raise ValueError(f"complex numbers do not fit {wanted}")
        if self.dialect.strict and not isinstance(data, Tensor) and array.size:
            if kind_level(array.dtype) > kind_level(wanted):
                raise self.raises(f"these numbers as {wanted}")
            if np.any(np.isinf(array.astype(wanted)) & ~np.isinf(array)):
                raise self.unsure(f"a number outside the range of {wanted}")
        if kind(array.dtype) == "f" and wanted.kind in "iu":
            return self._truncate(plain, array, wanted)
        # From Python's integers, NumPy converts exactly and refuses those that do not fit.
        return np.asarray(plain, wanted) if wanted.kind in "iu" else array.astype(wanted, copy=False)

    def _truncate(self, plain: Any, array: Array, wanted: DType) -> Array:
        if not isinstance(plain, np.ndarray):
            return np.asarray(plain, wanted)
        exact, bounds = np.trunc(array.astype(np.float64)), np.iinfo(wanted)
        if np.all((bounds.min <= exact) & (exact < bounds.max + 1.0)):
            return array.astype(wanted)
        if self.dialect.mutable and np.all(np.abs(exact) < 2**31):
            # Cast directly, a float past the dtype's range wraps on x86 but is clamped in a browser.
            return array.astype(np.int64).astype(wanted)
        raise self.unsure(f"a float outside the range of {wanted}")

    def _infer(self, data: Any, items: list[Any], array: Array) -> DType:
        typed = [item for item in items if isinstance(item, Tensor)]
        if isinstance(data, Tensor) or (typed and self.is_numpy):
            return self.origin.narrowed(array.dtype)
        from_numpy = {item.array.dtype.name for item in typed if item.origin.numpy_arrays}
        if "bool" in from_numpy and array.dtype != bool and not self.origin.narrows:
            raise self.unsure("a list that mixes NumPy booleans and numbers")
        if self.dialect.untyped_items and from_numpy - {"bool", "int32", "int64", "float32", "float64"}:
            raise self.unsure("a list of NumPy scalars of this dtype")
        dtypes = {
            self.origin.narrowed(item.array.dtype)
            for item in typed
            if not (item.origin.numpy_arrays and kind(item.array.dtype) in self.dialect.untyped_items)
        }
        if not dtypes:
            wanted = self.default_dtype(array.dtype)
            widens = self.dialect.widens_integers and wanted.kind == "i"
            return np.dtype(np.int64) if widens and np.any(array.astype(wanted) != array) else wanted
        if len(dtypes) > 1 and not self.dialect.promotes_lists:
            raise self.unsure("a list of several dtypes")
        highest = max(map(kind_level, dtypes))
        for number in {type(item) for item in items if not isinstance(item, Tensor)}:
            if not self.dialect.weak_numbers or kind_level(np.dtype(number)) > highest:
                dtypes.add(self.default_dtype(number))
        highest = max(map(kind_level, dtypes))
        return self.origin.narrowed(np.result_type(*(d for d in dtypes if kind_level(d) == highest)))

    def tensor(self, array: Any) -> Tensor:
        """Only NumPy has scalars that are not arrays."""
        return Tensor(array if self.is_numpy else np.asarray(array), self.origin)

    def new(self, array: Any, *inputs: Any) -> Tensor:
        """A new array that was computed from `inputs`, with the layout that NumPy gave it."""
        if self.is_numpy:
            return self.tensor(array)
        arrays = [item.array for item in inputs if isinstance(item, Tensor)]
        return self.tensor(self.memory.new(array, all(map(self.memory.is_in_order, arrays))))

    def view_or_copy(self, array: Array, source: Tensor, in_order: bool = True) -> Tensor:
        self.budget.spend(array.shape)
        copy = array.copy()
        if not in_order:
            self.memory.forget_layout(copy)
        self.memory.may_share(copy, source.array)
        return self.tensor(copy)

    def array(
        self, data: Any, dtype: Any = None, shape: Any = None, *, size: Any = None, copy: bool = True
    ) -> Tensor:
        """`shape` and `size` are how empty arrays print. `tf.constant` also spreads a scalar over `shape`."""
        self.require_full_name(dtype)
        array = self.read(data, dtype)
        if isinstance(data, Tensor):
            if not self.dialect.negative_strides and min(data.array.strides, default=0) < 0:
                raise self.raises("an array with negative strides")
            if self.dialect.strict and data.origin is self.origin and array.dtype != data.array.dtype:
                raise self.raises("a tensor of another dtype")
        if (shape := size if shape is None else shape) is not None:
            shape = read_shape(shape)
            self.budget.spend(shape)
            array = np.full(shape, array) if array.ndim == 0 else array.reshape(shape)
        if not copy and isinstance(data, Tensor) and array is data.array:
            return self.tensor(array)
        return self.new(array.copy(order="K"), data)

    def asarray(self, data: Any, dtype: Any = None) -> Tensor:
        if not isinstance(data, Tensor):
            return self.array(data, dtype)
        shares = self.dialect.shares_with_numpy and data.origin.dialect.shares_with_numpy
        made = self.array(data, dtype, copy=not shares)
        if self.is_numpy and not data.is_mutable and made.array.dtype == data.array.dtype:
            made.array.flags.writeable = False
        return made

    def own(self, data: Any) -> Tensor:
        """The first argument of one of this framework's functions."""
        is_own = isinstance(data, Tensor) and data.origin is self.origin and not data.is_variable
        return data if is_own else self.asarray(data)

    def printed(self, value: Any = None, shape: Any = None, dtype: Any = None, numpy: Any = None) -> Tensor:
        return self.array(value if numpy is None else numpy, dtype, shape)

    def printed_array(self, data: Any, dtype: Any = None, shape: Any = None) -> Tensor:
        """A print that shows 64 bits comes from a session that has them."""
        if dtype is None:
            return self.array(data, shape=shape)
        return self.tensor(self.of(BARE).array(data, dtype, shape).array)

    def number(self, value: Any) -> Any:
        """A fill as the framework takes it."""
        if not (self.dialect.untyped_scalars and isinstance(value, Tensor) and value.array.ndim == 0):
            return value
        if re.fullmatch(self.dialect.untyped_scalars, value.array.dtype.name):
            return value.array.item()
        if value.array.dtype != self.default_dtype(float):
            raise self.unsure(f"a scalar of {value.array.dtype} here")
        return value

    def full(self, shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
        shape = read_shape(shape)
        self.budget.spend(shape)
        return self.tensor(np.full(shape, self.read(self.number(fill_value), dtype)))

    def full_like(self, input: Any, fill_value: Any, dtype: Any = None) -> Tensor:
        like = self.read(input)
        fill = self.read(self.number(fill_value), like.dtype if dtype is None else dtype)
        if self.dialect.torch_style and fill.dtype == bool and np.any(fill != unwrap(fill_value)):
            raise self.unsure("this number as a boolean")
        return self.new(np.full_like(like, fill, fill.dtype), input)

    def arange(self, start: Any = 0, stop: Any = None, step: Any = 1, dtype: Any = None) -> Tensor:
        given = [0, start, step] if stop is None else [start, stop, step]
        start, stop, step = bounds = [np.asarray(unwrap(bound)).item() for bound in given]
        if not all(isinstance(n, int | float) and math.isfinite(n) for n in bounds) or not step:
            raise ValueError("a range takes finite numbers, and a step other than zero")
        if (stop - start) * step < 0 and not self.dialect.empty_ranges:
            raise self.raises("a range whose step has the wrong sign")
        self.budget.spend([math.ceil((stop - start) / step)])
        array = np.arange(start, stop, step)
        if dtype is None and self.dialect.weak_numbers and any(isinstance(n, Tensor) for n in given):
            if any(type(n) is bool for n in bounds):
                raise self.unsure("a range of booleans")
            dtype = self.read(given).dtype
        wanted = self.dtype(dtype, array.dtype)
        self.require_kernel("arange", wanted)
        if kind(array.dtype) == "f" and wanted.kind in "iu":
            if self.is_numpy:
                return self.tensor(np.arange(start, stop, step, dtype=wanted))
            if self.dialect.strict or any(n != int(n) for n in bounds):
                raise self.unsure("a range of floats as integers")
        return self.tensor(array.astype(wanted))

    def eye(self, rows: Any, columns: Any = None, *, dtype: Any = None) -> Tensor:
        shape = whole(rows), whole(rows if columns is None else columns)
        self.budget.spend(shape)
        self.require_kernel("eye", self.dtype(dtype, float))
        return self.tensor(np.eye(*shape, dtype=self.dtype(dtype, float)))

    def stack(self, arrays: Any, dim: Any = 0) -> Tensor:
        together = self.read(arrays)
        parts = unwrap(arrays) if self.is_numpy else together
        self.budget.spend_list_items(len(parts))
        stacked = np.stack(list(parts), whole(dim))
        return self.new(stacked.astype(together.dtype, copy=False), *leaves(arrays))

    def ix_(self, *indices: Any) -> tuple[Tensor, ...]:
        given = [self.read(index) for index in indices]
        # NumPy turns a mask or an empty index into its default integers, which have 32 bits in a browser.
        return tuple(
            self.tensor(axis.astype(self.dtype("int64")) if axis.dtype != index.dtype else axis)
            for index, axis in zip(given, np.ix_(*given), strict=True)
        )


def _typed(dtype: str) -> Callable[..., Tensor]:
    """`torch.LongTensor([1, 2])` and its siblings."""

    def typed(maker: Maker, *data: Any) -> Tensor:
        if len(data) != 1 or not isinstance(data[0], list | tuple | Tensor):
            raise Unknown("called with sizes, this gives uninitialised values", "Use zeros(...)")
        if isinstance(data[0], Tensor) and data[0].origin is maker.origin and data[0].array.dtype != dtype:
            raise maker.unsure("a tensor of another dtype here")
        return maker.asarray(data[0], dtype)

    return typed


def _constant(fill: bool) -> Callable[..., Tensor]:
    def constant(maker: Maker, *sizes: Any, dtype: Any = None, shape: Any = None, size: Any = None) -> Tensor:
        if len(sizes) == 2 and (sizes[1] is None or isinstance(sizes[1], np.dtype | str | Symbol)):
            dtype, sizes = sizes[1], sizes[:1]
        sizes = sizes or tuple(given for given in (shape, size) if given is not None)
        if not sizes or (len(sizes) > 1 and maker.dialect.torch_style is False):
            raise ValueError("give the shape as one argument, such as (2, 3)")
        return maker.full(read_shape(*sizes), fill, maker.dtype(dtype, float))

    return constant


def _constant_like(fill: bool) -> Callable[..., Tensor]:
    return lambda maker, input, dtype=None: maker.full_like(input, fill, dtype)


def _torch_tensor(maker: Maker, data: Any, dtype: Any = None, *, size: Any = None) -> Tensor:
    items = () if isinstance(data, Tensor) else leaves(data)
    if any(origin_of(x) is maker.origin for x in items):
        if any(isinstance(x, Tensor) and x.array.size != 1 for x in leaves(data)):
            raise maker.raises("a list of tensors that are not single numbers")
        if any(isinstance(x, Tensor) and x.array.ndim for x in leaves(data)):
            raise maker.unsure("a list of tensors")
    return maker.array(data, dtype, size)


def _paddle_full(maker: Maker, shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    fill = maker.number(fill_value)
    return maker.full(shape, float(fill) if type(fill) is int and dtype is None else fill, dtype)


def _tf_cast(maker: Maker, x: Any, dtype: Any) -> Tensor:
    """A variable that has the dtype is returned itself."""
    if isinstance(x, Tensor) and x.is_variable and x.array.dtype == maker.dtype(dtype):
        return x
    return maker.new(maker.read(maker.own(x), dtype))


def _variable(maker: Maker, initial_value: Any, *, dtype: Any = None) -> Tensor:
    return Tensor(maker.array(initial_value, dtype).array, maker.origin, is_variable=True)


# A key with a framework goes before the same name without one.
CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("array", "tensor", "constant", "to_tensor"), Maker.array),
    **dict.fromkeys(("Array", "DeviceArray"), Maker.printed_array),
    **dict.fromkeys(("asarray", "as_tensor", "from_numpy", "convert_to_tensor"), Maker.asarray),
    "numpy.copy": lambda maker, a: maker.array(a),
    "torch.tensor": _torch_tensor,
    "tf.Variable": _variable,
    "tf.cast": _tf_cast,
    "tf.Tensor": Maker.printed,
    "paddle.Tensor": Maker.printed,
    "torch.Tensor": _typed("float32"),
    "torch.FloatTensor": _typed("float32"),
    "torch.DoubleTensor": _typed("float64"),
    "torch.HalfTensor": _typed("float16"),
    "torch.IntTensor": _typed("int32"),
    "torch.LongTensor": _typed("int64"),
    "torch.BoolTensor": _typed("bool"),
    "zeros": _constant(False),
    "ones": _constant(True),
    "full": Maker.full,
    "torch.full": lambda maker, size, fill_value, *, dtype=None: maker.full(size, fill_value, dtype),
    "paddle.full": _paddle_full,
    "tf.fill": lambda maker, dims, value: maker.full(dims, value),
    "zeros_like": _constant_like(False),
    "ones_like": _constant_like(True),
    "full_like": Maker.full_like,
    "arange": Maker.arange,
    "tf.range": Maker.arange,
    "eye": Maker.eye,
    "identity": lambda maker, n, dtype=None: maker.eye(n, dtype=dtype),
    "tf.identity": lambda maker, input: maker.array(input),
    "stack": Maker.stack,
    "ix_": Maker.ix_,
}
