"""What an expression of call text can stand for, besides Python's own numbers, strings and lists."""

import contextlib
import functools
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..catalog import FRAMEWORKS as FRAMEWORKS
from ..core.arrays import Array, DType, kind
from ..jax.lax import ScatterDimensionNumbers

# The framework of a list, or of an array whose constructor names none.
PLAIN = FRAMEWORKS["numpy"]
DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
)
DTYPE_ALIASES = {
    "bool_": "bool",
    "short": "int16",
    "long": "int64",
    "int_": "int64",
    "intp": "int64",
    "half": "float16",
    "single": "float32",
    "double": "float64",
    "cfloat": "complex64",
    "cdouble": "complex128",
}
_PYTHON_TYPES = {"int": "int64", "float": "float64", "complex": "complex128"}


class Tensor:
    """An array and the framework whose constructor made it. An op's result is computed only if it is used."""

    def __init__(self, array: Any, origin: str | None) -> None:
        self.source: Array | Callable[[], Array] = array
        self.origin = origin

    @property
    def is_pending(self) -> bool:
        return callable(self.source) and "array" not in vars(self)

    @functools.cached_property
    def array(self) -> Array:
        return self.source() if callable(self.source) else self.source


@dataclass(frozen=True)
class Symbol:
    """A dotted name that is not a variable, with aliases resolved: `jnp.zeros` is "jax.numpy.zeros"."""

    path: str

    @property
    def framework(self) -> str | None:
        root = self.path.partition(".")[0]
        return root if root in FRAMEWORKS else None

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


class IndexedSlices(NamedTuple):
    """What the scatter methods of `tf.Variable` take."""

    values: Any
    indices: Any


def unwrap(value: Any, copy: bool = False) -> Any:
    """The same value with NumPy arrays in place of tensors, and lists of its own."""
    if isinstance(value, Tensor):
        value = value.array
    if isinstance(value, np.ndarray):
        return value.copy() if copy else value
    if type(value) in (list, tuple):
        return type(value)(unwrap(item, copy) for item in value)
    if isinstance(value, ScatterDimensionNumbers):
        return ScatterDimensionNumbers(*unwrap(tuple(value), copy))
    return value


def named_dtype(symbol: Symbol) -> DType | None:
    name = DTYPE_ALIASES.get(symbol.name, symbol.name)
    if symbol.framework:
        name = FRAMEWORKS[symbol.framework].dtype_names.get(name, name)
    if name not in DTYPES or (symbol.framework is None and "." in symbol.path):
        return None
    if name == "bfloat16":
        with contextlib.suppress(ImportError):
            importlib.import_module("ml_dtypes")
        if name not in np.sctypeDict:
            raise ValueError("bfloat16 needs the ml_dtypes package, which is not installed")
    return np.dtype(name)


def read_dtype(value: Any, origin: str | None) -> DType:
    """Read a dtype, its name, or one of Python's number types."""
    if isinstance(value, np.dtype):
        return value
    name = value.name if isinstance(value, Symbol) else value
    if isinstance(name, str):
        if name in _PYTHON_TYPES:
            wide = np.dtype(_PYTHON_TYPES[name])
            return default_dtype(wide, origin) if origin in ("jax", "tf") else wide
        if (dtype := named_dtype(Symbol(name))) is not None:
            return dtype
    shown = f"{name!r:.40}" if isinstance(name, str) else "this"
    raise ValueError(f"{shown} is not a dtype; the dtypes are {', '.join(DTYPES)}")


def default_dtype(dtype: DType, origin: str | None) -> DType:
    """The dtype that a framework gives to Python numbers of this kind."""
    return (FRAMEWORKS[origin] if origin else PLAIN).default_dtype(kind(dtype))
