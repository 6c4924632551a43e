"""What an expression of call text can stand for, besides Python's own numbers, strings and lists."""

import contextlib
import functools
import importlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..catalog import FRAMEWORKS
from ..core.arrays import DTYPES, Array, DType
from ..core.dialect import NEUTRAL
from ..core.framework import Framework
from .errors import Advice, CallTextError, Unknown

NUMPY = FRAMEWORKS["numpy"]
# The framework of a list, and of a name or a constructor that is written with none.
BARE = replace(NUMPY, name="", dialect=NEUTRAL)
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


class Tensor:
    """An array and the framework whose constructor made it. An op's result is computed only if it is used."""

    def __init__(self, array: Any, origin: Framework, is_variable: bool = False) -> None:
        self.source: Array | Callable[[], Array] = array
        self.origin, self.is_variable = origin, is_variable
        # A slice of a variable is a copy, and yet can be assigned through.
        self.sliced_from: Tensor | None = None

    @property
    def is_mutable(self) -> bool:
        return self.origin.dialect.mutable or self.is_variable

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
    def framework(self) -> Framework:
        return FRAMEWORKS.get(self.path.partition(".")[0], BARE)

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


@dataclass(frozen=True)
class Instance(Symbol):
    """A value that stands for what `path` names, as a random generator does for its module."""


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


class TopK(NamedTuple):
    values: Tensor
    indices: Tensor


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def origin_of(value: Any) -> Framework:
    return value.origin if isinstance(value, Tensor) else BARE


def unwrap(value: Any, copy: bool = False) -> Any:
    """The same value with NumPy arrays in place of tensors, and lists of its own."""
    if isinstance(value, Tensor):
        value = value.array
    if isinstance(value, np.ndarray):
        return value.copy() if copy else value
    if type(value) in (list, tuple):
        return type(value)(unwrap(item, copy) for item in value)
    return value


def named_dtype(symbol: Symbol) -> DType | None:
    name = DTYPE_ALIASES.get(symbol.name, symbol.name)
    name = symbol.framework.dtype_names.get(name, name)
    if name not in DTYPES or (symbol.framework is BARE and "." in symbol.path):
        return None
    if name == "bfloat16":
        with contextlib.suppress(ImportError):
            importlib.import_module("ml_dtypes")
        if name not in np.sctypeDict:
            raise CallTextError("bfloat16 needs the ml_dtypes package", advice=Advice.INSTALL_ML_DTYPES)
    return np.dtype(name)
