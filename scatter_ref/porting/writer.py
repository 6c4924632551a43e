"""The vocabulary that steps are written in. Each target spells it in its own way."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Literal, NamedTuple, Protocol

import numpy as np

from ..core.arrays import Array, DType
from ..core.framework import Framework
from ..core.reductions import Kind
from .job import INT64, Dims, Indexing, Job, Kernel, NamedSizes, Sizes, Value
from .source_call import WHOLE, Input, SourceCall


class Code(NamedTuple):
    """A function that has no name yet. Its body is not indented."""

    imports: tuple[str, ...]
    parameters: tuple[str, ...]
    body: str


def plain(number: Array) -> bool | int | float | complex:
    """A Python number with few digits that converts back to `number`."""
    exact = number.item()
    if isinstance(exact, float) and abs(exact) < 6e4 and np.array(float(str(number)), number.dtype) == number:
        return float(str(number))
    return exact


class Writer(Protocol):
    """The lines of one function. They only grow, and are all that a writer remembers.

    A name that `let` binds again hides the earlier tensor, so a step keeps only the newest `Value`.
    """

    framework: ClassVar[Framework]
    # The reductions that one of its scatters has, and the dtypes that its tensors cannot have.
    kinds: ClassVar[tuple[Kind, ...]]
    lacks: ClassVar[tuple[str, ...]] = ()
    # Whether its assignments take a bare number, and whether its arithmetic mixes int32 with int64.
    takes_numbers: ClassVar[bool] = False
    mixes_integers: ClassVar[bool] = False

    def __init__(self, source: SourceCall) -> None: ...

    # Its own ops

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        """Whether the scatter of this kind, or for None the gather, works in `dtype`."""

    def selects(self, dtype: DType) -> bool:
        """Whether its `where` works in `dtype`."""
        return True

    def whole(self, source: SourceCall, place: Indexing, sizes: Sizes) -> tuple[Value, Kernel] | None:
        """The result, if one op both makes a target that starts with `sizes` and fills it."""
        return None

    def prepare(self, job: Job) -> Job:
        """Bring the index and the updates into a form that one of its ops takes."""

    def kernel(self, job: Job) -> Kernel: ...
    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value: ...
    def gather(self, job: Job) -> Value: ...

    # Statements

    def parameter(self, given: Input) -> Value:
        return Value(given.name, given.rank, name=given.name)

    def let(self, name: str, value: Value) -> Value: ...
    def define(self, name: str, sizes: int | tuple[int, ...]) -> Value | NamedSizes: ...
    def return_if_empty(self, tested: Value, result: Value) -> None: ...
    def finish(self, result: Value, dtype: DType) -> Code: ...

    # Constants. One that is `like` a tensor takes its dtype from it when the code runs.

    def number(self, number: Array) -> Value: ...
    def tensor(self, number: Array, like: Value | None = None) -> Value: ...
    def full(self, shape: Sizes, number: Array, like: Value | None = None) -> Value: ...

    def full_like(self, value: Value, number: Array) -> Value:
        return self.full([Dims(value)], number, value)

    def integer(self, number: int) -> Value:
        return replace(self.number(np.array(number, INT64)), dtype=INT64)

    # Shapes

    def size(self, value: Value, axis: int) -> Value: ...
    def sizes(self, dims: Dims) -> Value: ...
    def arange(self, size: Value, part: slice = WHOLE) -> Value: ...
    def reshape(self, value: Value, shape: Sizes) -> Value: ...
    def broadcast_to(self, value: Value, shape: Sizes) -> Value: ...
    def pad_axes(self, value: Value, before: int, after: int) -> Value: ...
    def crop(self, value: Value, sizes: Dims, first_axis: int) -> Value: ...
    def stack_last(self, values: Sequence[Value]) -> Value: ...
    def take(self, vector: Value, index: Value) -> Value: ...
    def select(self, value: Value, mask: Value, first_axis: int = 0) -> Value: ...

    def flatten(self, value: Value) -> Value:
        return self.reshape(value, [-1])

    # Arithmetic. A `symbol` means what it does in Python, and a mean of integers is floored.

    def binary(self, left: Value, symbol: str, right: Value) -> Value: ...
    def negative(self, value: Value) -> Value: ...
    def mean(self, total: Value, count: Value, dtype: DType) -> Value: ...
    def function(self, name: Literal["where", "minimum", "maximum"], *values: Value) -> Value: ...
    def greatest(self, value: Value) -> Value: ...
    def all_of_last(self, value: Value) -> Value: ...
    def cast(self, value: Value, dtype: DType) -> Value: ...

    def nonzero(self, size: Value) -> Value:
        """A size, or 1 in place of 0."""
        return self.function("maximum", size, self.integer(1))

    def converted(self, value: Value, have: DType, want: DType) -> Value:
        return value if have == want else self.cast(value, want)

    def as_index(self, value: Value) -> Value:
        return replace(self.cast(value, INT64), dtype=INT64)
