"""What an expression of call text can stand for, besides Python's own numbers, strings and lists."""

import contextlib
import functools
import importlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..catalog import FRAMEWORKS
from ..core.arrays import DTYPES, Array, DType, kind
from ..core.framework import Framework
from ..jax.lax import ScatterDimensionNumbers
from .dialects import Dialect, dialect_of
from .errors import Advice, CallTextError, Raises, Unknown

# The framework of a list, or of an array whose constructor names none.
PLAIN = FRAMEWORKS["numpy"]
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

    def __init__(self, array: Any, origin: str | None, is_variable: bool = False) -> None:
        self.source: Array | Callable[[], Array] = array
        self.origin, self.is_variable = origin, is_variable
        # A slice of a variable is a copy, and yet can be assigned through.
        self.sliced_from: Tensor | None = None

    @property
    def dialect(self) -> Dialect:
        return dialect_of(self.origin)

    @property
    def is_mutable(self) -> bool:
        return self.dialect.mutable or self.is_variable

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


@dataclass(frozen=True)
class Instance(Symbol):
    """A value that stands for what `path` names, as a random generator does for its module."""


@dataclass(frozen=True)
class Jitted(Instance):
    """A compiled op, with the positions and names of its static arguments."""

    static: tuple[int | str, ...]


@dataclass(frozen=True)
class Unread:
    """What a skipped statement assigns. It may share memory with what it `holds`, and run `definitions`."""

    error: Unknown
    holds: list[Any]
    definitions: list[Any]


class IndexedSlices(NamedTuple):
    """What the scatter methods of `tf.Variable` take."""

    values: Any
    indices: Any


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def title(origin: str | None) -> str:
    return (FRAMEWORKS[origin] if origin else PLAIN).title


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
            raise CallTextError("bfloat16 needs the ml_dtypes package", advice=Advice.INSTALL_ML_DTYPES)
    return np.dtype(name)


def read_dtype(value: Any, origin: str | None) -> DType:
    """Read a dtype, its name, or one of Python's number types, as the framework takes it."""
    if isinstance(value, np.dtype):
        return framework_of(origin).narrowed(value)
    name = value.name if isinstance(value, Symbol) else value
    if isinstance(name, str):
        meaning = (_PYTHON_TYPES | dict(dialect_of(origin).python_types)).get(name, name)
        if meaning is None:
            raise Raises(f"{title(origin)} raises an error for the dtype {name}")
        if (dtype := named_dtype(Symbol(meaning))) is not None:
            return framework_of(origin).narrowed(dtype)
    shown = f"{name!r:.40}" if isinstance(name, str) else "this"
    raise Unknown(f"{shown} is not a dtype", f"The dtypes are {', '.join(DTYPES)}")


def framework_of(origin: str | None) -> Framework:
    """The framework whose dtypes an array of this origin has."""
    return PLAIN if origin is None or dialect_of(origin).is_numpy else FRAMEWORKS[origin]


def default_dtype(dtype: DType, origin: str | None) -> DType:
    """The dtype that a framework gives to Python numbers of this kind."""
    return framework_of(origin).default_dtype(kind(dtype))
