"""The values that pass between the steps of a port. None of them changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import EllipsisType
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..catalog import UpdatesFit
from ..core.arrays import Array, DType
from ..core.bounds import Bounds
from ..core.reductions import Kind
from .source_call import SourceCall

INT64 = np.dtype(np.int64)


@dataclass(frozen=True)
class Value:
    """A tensor in the generated code, or with `number` a constant that is not a tensor yet.

    `name` is the variable that holds it. `dtype` is None unless the code is sure of it.
    """

    text: str
    rank: int
    number: Array | None = None
    name: str = ""
    dtype: DType | None = None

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


class NamedSizes(NamedTuple):
    """Sizes that the call gave as an argument, and that the code defines under that name."""

    name: str
    axes: tuple[int, ...]


Sizes: TypeAlias = Sequence[int | Value | Dims | NamedSizes]


def rank_of(shape: Sizes) -> int:
    return sum(len(piece.axes) if isinstance(piece, Dims | NamedSizes) else 1 for piece in shape)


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
    """A NumPy-style subscript. The parts at the positions `full` have the shape that all broadcast to."""

    parts: tuple[Value | slice | EllipsisType | None, ...]
    full: Sequence[int] = ()

    @property
    def arrays(self) -> list[Value]:
        return [part for part in self.parts if isinstance(part, Value)]


Indexing: TypeAlias = Along | Slices | Tuples | Subscript


@dataclass(frozen=True)
class Job:
    """What is left to do: write `updates` times `scale` into `target` at `place`, or read there.

    A step takes a writer and a job, writes some lines, and returns a job with the same meaning.

    kind, dtype
        The reduction of the last scatter, or None for a gather, and what it computes in.
    given
        The target before any step, which is the result if nothing is written.
    bounds
        What the port does with a bad index.
    fit
        How the updates meet the shape of `space`.
    undo
        What turns the last op's result into the source's, in order.
    """

    source: SourceCall
    kind: Kind | None
    dtype: DType
    given: Value
    target: Value
    place: Indexing
    bounds: Bounds
    updates: Value = Value("", 0)
    fit: UpdatesFit = "exact"
    scale: Array | None = None
    undo: tuple[Callable[[Value], Value], ...] = ()

    @property
    def index(self) -> Value:
        assert not isinstance(self.place, Subscript)
        return self.place.index

    @property
    def space(self) -> Sizes:
        """The shape that has one update for each write. A subscript must hold only full coordinates."""
        match self.place:
            case Along(index):
                return [Dims(index)]
            case Slices(index, axis):
                return [Dims(self.target, 0, axis), Dims(index), Dims(self.target, axis + 1)]
            case Tuples(index, depth, batch):
                return [Dims(index, 0, -1), Dims(self.target, batch + depth)]
        return [Dims(self.place.arrays[0]), Dims(self.target, len(self.place.parts))]

    @property
    def rank(self) -> int:
        """The rank of what the place selects."""
        if not isinstance(self.place, Subscript):
            return rank_of(self.space)
        arrays, new_axes = self.place.arrays, self.place.parts.count(None)
        return self.target.rank + new_axes - len(arrays) + max(array.rank for array in arrays)

    def undone_by(self, undo: Callable[[Value], Value]) -> "Job":
        return replace(self, undo=(undo, *self.undo))


@dataclass(frozen=True)
class Kernel:
    """How the scatter that a port ends in behaves, where frameworks differ.

    nan, tie
        As in `Reduction`. Under "newest", a NaN and a number each replace the other. Under "either", the
        zero that survives depends on the sizes and the processor.
    regroups
        It multiplies a cell's updates together before it applies them.
    ignores_old, sums_from_zero
        It can leave the old value out by itself, and such a sum starts from +0, not from its first update.
    truncates_indices
        It reads only the low 32 bits of an index.
    """

    bounds: Bounds
    nan: Literal["propagate", "skip", "newest"] = "propagate"
    tie: Literal["old", "new", "signed", "either"] = "old"
    regroups: bool = False
    ignores_old: bool = False
    sums_from_zero: bool = True
    truncates_indices: bool = False
