"""An array together with the way that each of its cells is drawn."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...words.numbers import number
from ...words.wording import say
from .cells import PLAIN, CellSize, CellStyle
from .folding import visible

_EVERYDAY_DTYPES = ("int32", "int64", "float32", "float64", "bool")


@dataclass(eq=False)
class Sheet:
    """An array, and how to draw each flat cell of it.

    `focus` lists the cells to keep when it is folded. `picked` are the axes that the call chooses along, and
    `wrong_axis` one that a refusal blames. The cells also fit the values at the same places in `alike`.
    `gives` is, for an index of coordinates, what each of its columns gives of the target, such as "row".
    `spell` makes a value into the text of its cell.
    """

    name: str
    array: Array
    axis_word: str = "axis"
    style: Callable[[int], CellStyle] = lambda flat: PLAIN
    focus: Sequence[int] = ()
    note: str = ""
    picked: tuple[int, ...] = ()
    wrong_axis: int | None = None
    alike: Sequence[Array] = ()
    gives: tuple[str, ...] = ()
    spell: Callable[[Any], str] = number
    axis_names: tuple[str, ...] = ()
    may_fold: bool = True

    @cached_property
    def positions(self) -> list[list[int | None]]:
        """Those that are drawn on each axis, with None for each run that is folded away."""
        shape = self.array.shape
        return visible(shape, self.focus) if self.may_fold else [list(range(size)) for size in shape]

    @cached_property
    def cells(self) -> list[int]:
        """The flat cells that are shown."""
        if not self.array.size:
            return []
        shown = ([p for p in positions if p is not None] for positions in self.positions)
        return [self.flat(position) for position in itertools.product(*shown)]

    @cached_property
    def styles(self) -> dict[int, CellStyle]:
        return {flat: self.style(flat) for flat in self.cells}

    @cached_property
    def texts(self) -> dict[int, str]:
        return {flat: self.spell(self.array.flat[flat]) for flat in self.cells}

    @cached_property
    def size(self) -> CellSize:
        others = (value for array in self.alike for value in np.unique(array.flat[self.cells]))
        return CellSize.fitting([*self.texts.values(), *map(self.spell, others)])

    @property
    def numbered(self) -> Array:
        """The flat position of each cell, in the array's shape."""
        return np.arange(self.array.size).reshape(self.array.shape)

    @cached_property
    def shape_text(self) -> str:
        shape, dtype = str(self.array.shape or say("array.scalar")), self.array.dtype.name
        return shape if dtype in _EVERYDAY_DTYPES else f"{shape} {dtype}"

    def flat(self, position: Iterable[int]) -> int:
        flat = 0
        for p, size in zip(position, self.array.shape, strict=True):
            flat = flat * size + p
        return flat

    def axis_name(self, *axes: int) -> str:
        if self.axis_names:
            return ",".join(self.axis_names[axis] for axis in axes)
        return f"{self.axis_word} {','.join(map(str, axes))}"

    def axis_colour(self, *axes: int) -> str:
        if self.wrong_axis in axes:
            return "error"
        return "ink" if set(axes) & set(self.picked) else "muted"
