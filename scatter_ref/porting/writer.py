"""The vocabulary that recipes are written in. Each target spells it in its own way."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from types import EllipsisType
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np

from ..core.arrays import Array, DType, Framework
from ..core.reductions import Kind
from .problem import Input

if TYPE_CHECKING:
    from .job import Job

COMMON_DTYPES = frozenset({"int32", "int64", "float32", "float64"})
HALF_DTYPES = frozenset({"float16", "bfloat16"})
COMPLEX_DTYPES = frozenset({"complex64", "complex128"})
INT64 = np.dtype(np.int64)

NanRule: TypeAlias = Literal["propagate", "skip", "newest"]
Tie: TypeAlias = Literal["old", "new", "signed"]


@dataclass(frozen=True)
class Value:
    """A tensor in the generated code, or with `number` a constant that is not a tensor yet."""

    text: str
    rank: int
    number: Array | None = None

    def __str__(self) -> str:
        return self.text


class Dims(NamedTuple):
    """The sizes of some axes of a tensor."""

    of: Value
    start: int = 0
    stop: int | None = None

    @property
    def axes(self) -> range:
        return range(self.of.rank)[self.start : self.stop]


# A shape is a run of fixed sizes, computed sizes and the sizes of tensors.
Sizes: TypeAlias = Sequence[int | Value | Dims]


def rank_of(shape: Sizes) -> int:
    return sum(len(piece.axes) if isinstance(piece, Dims) else 1 for piece in shape)


@dataclass(frozen=True)
class Along:
    """The index has the target's rank, and replaces one coordinate of each of its own positions."""

    index: Value
    axis: int


@dataclass(frozen=True)
class Slices:
    """Each element of the index picks a whole slice across `axis`."""

    index: Value
    axis: int


@dataclass(frozen=True)
class Tuples:
    """The index's last axis holds `depth` coordinates, which follow `batch` shared axes."""

    index: Value
    depth: int
    batch: int = 0


@dataclass(frozen=True)
class Subscript:
    """A NumPy-style subscript."""

    parts: tuple[Value | slice | EllipsisType | None, ...]

    @property
    def arrays(self) -> list[Value]:
        return [part for part in self.parts if isinstance(part, Value)]


Place: TypeAlias = Along | Slices | Tuples | Subscript


def plain(number: Array) -> bool | int | float | complex:
    """A Python number with few digits that converts back to `number`."""
    exact = number.item()
    if isinstance(exact, float) and abs(exact) < 6e4 and np.array(float(str(number)), number.dtype) == number:
        return float(str(number))
    return exact


class Writer(ABC):
    """Collects the source of one `ported` function.

    A name that `let` binds again hides the earlier tensor, so a recipe keeps only the newest `Value`.
    """

    framework: ClassVar[Framework]
    # How its min and max treat a NaN update ("newest" lets the later operand win), and a tie of zeros.
    nan: NanRule = "propagate"
    tie: Tie = "old"
    # The reductions that one of its scatters has, and those that combine the updates before the old value.
    kinds: ClassVar[frozenset[Kind]]
    regroups: frozenset[Kind] = frozenset()
    # Whether its assignments take a bare number, and whether its index arithmetic needs one dtype.
    takes_numbers: ClassVar[bool] = False
    mixes_integers: ClassVar[bool] = False
    # Whether the op that was chosen reads only the low 32 bits of an index.
    truncates_indices = False
    # Whether a function serves any integer dtype, or each input's dtype is fixed, as in a model.
    fixes_dtypes: ClassVar[bool] = False
    # Dtypes that its tensors cannot have.
    lacks: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, inputs: Sequence[Input]) -> None:
        self.inputs = inputs
        self.lines: list[str] = []

    @abstractmethod
    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        """Whether the scatter of this kind, or for None the gather, works in `dtype`."""

    @abstractmethod
    def prepare(self, job: "Job") -> None:
        """Bring the job's index and updates into a form that one of the target's ops takes."""

    def selects(self, dtype: DType) -> bool:
        """Whether its `where` works in `dtype`."""
        return True

    def can_ignore_old(self, job: "Job") -> bool:
        return False

    def sums_from_zero(self, job: "Job") -> bool:
        """Whether a sum without the old value starts from +0, and not from its first update."""
        return True

    def whole(self, job: "Job") -> Value | None:
        """The result, if one op both makes the target and fills it."""
        return None

    @abstractmethod
    def scatter(self, job: "Job", target: Value, updates: Value, kind: Kind, old: bool = True) -> Value: ...

    @abstractmethod
    def gather(self, job: "Job") -> Value: ...

    @abstractmethod
    def finish(self, result: Value, dtype: DType) -> str: ...

    @abstractmethod
    def let(self, name: str, value: Value) -> Value: ...

    @abstractmethod
    def return_if_empty(self, tested: Value, result: Value) -> None: ...

    @abstractmethod
    def number(self, number: Array) -> Value: ...

    @abstractmethod
    def tensor(self, number: Array) -> Value: ...

    @abstractmethod
    def full(self, shape: Sizes, number: Array) -> Value: ...

    def full_like(self, value: Value, number: Array) -> Value:
        return self.full([Dims(value)], number)

    @abstractmethod
    def size(self, value: Value, axis: int) -> Value: ...

    @abstractmethod
    def sizes(self, dims: Dims) -> Value:
        """The sizes as a 1-D tensor of indices."""

    @abstractmethod
    def arange(self, size: Value, part: slice = slice(None)) -> Value: ...

    @abstractmethod
    def cast(self, value: Value, dtype: DType) -> Value: ...

    def as_index(self, value: Value) -> Value:
        return self.cast(value, INT64)

    @abstractmethod
    def reshape(self, value: Value, shape: Sizes) -> Value: ...

    def flatten(self, value: Value) -> Value:
        return self.reshape(value, [-1])

    @abstractmethod
    def pad_axes(self, value: Value, before: int, after: int) -> Value:
        """Add axes of size 1 on either side."""

    @abstractmethod
    def broadcast_to(self, value: Value, shape: Sizes) -> Value: ...

    @abstractmethod
    def crop(self, value: Value, sizes: Dims, first: int = 0) -> Value:
        """Keep the start of the axes from `first` on."""

    @abstractmethod
    def binary(self, left: Value, symbol: str, right: Value) -> Value:
        """Apply one of Python's operators, with Python's meaning."""

    @abstractmethod
    def negative(self, value: Value) -> Value: ...

    @abstractmethod
    def function(self, name: Literal["where", "minimum", "maximum"], *values: Value) -> Value: ...

    @abstractmethod
    def greatest(self, value: Value) -> Value: ...

    @abstractmethod
    def all_of_last(self, value: Value) -> Value: ...

    @abstractmethod
    def stack(self, values: Sequence[Value]) -> Value:
        """Join on a new last axis."""

    @abstractmethod
    def take(self, value: Value, index: Value) -> Value:
        """Read a 1-D tensor."""

    @abstractmethod
    def select(self, value: Value, keep: Value, axis: int = 0) -> Value:
        """Apply a mask to the axes from `axis` on."""
