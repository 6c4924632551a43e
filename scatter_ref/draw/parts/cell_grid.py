"""Cells of a sheet in rows and columns at given places, and the labels around them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..metrics import text_width
from ..scene import Item, Point, Text
from .cells import BELOW_LETTER, HEIGHT, ROW_PITCH, CellSize, CellStyle, cell
from .sheet import Sheet

# One line of a ruler or a title.
LINE = 15
# From the cells to the middle of the nearest line.
_CLEARANCE = 9
NAME_SIZE = 13

# The side on which a title that is wider than its cells may stick out.
Spill = Literal["left", "both", "right"]


@dataclass(frozen=True)
class CellGrid:
    """`cells[row][column]` is a flat cell of the sheet, or None. `xs` and `ys` are left and top edges."""

    sheet: Sheet
    cells: Sequence[Sequence[int | None]]
    xs: Sequence[float]
    ys: Sequence[float]
    size: CellSize

    @classmethod
    def packed(
        cls,
        sheet: Sheet,
        cells: Sequence[Sequence[int]],
        corner: Point = (0, 0),
        size: CellSize | None = None,
    ) -> "CellGrid":
        size = size or sheet.size
        xs = [corner[0] + n * size.pitch for n in range(len(cells[0]))]
        return cls(sheet, cells, xs, [corner[1] + n * ROW_PITCH for n in range(len(cells))], size)

    @property
    def left(self) -> float:
        return self.xs[0]

    @property
    def right(self) -> float:
        return self.xs[-1] + self.size.width

    @property
    def top(self) -> float:
        return self.ys[0]

    @property
    def bottom(self) -> float:
        return self.ys[-1] + HEIGHT

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def middle_of(self, row: int, column: int) -> Point:
        return self.xs[column] + self.size.width / 2, self.ys[row] + HEIGHT / 2

    def items(self, lettered: bool = True) -> Iterator[Item]:
        sheet = self.sheet
        has_letters = lettered and any(style.letter for style in sheet.styles.values())
        lowered = BELOW_LETTER if has_letters else 0
        for y, row in zip(self.ys, self.cells, strict=True):
            before = None
            for x, flat in zip(self.xs, row, strict=True):
                style = None if flat is None else sheet.styles[flat]
                if flat is not None and style is not None:
                    hides_letter = style.letter and (not has_letters or _continues(style, before))
                    shown = replace(style, letter="") if hides_letter else style
                    yield from cell(x, y, self.size, sheet.texts[flat], shown, lowered)
                before = style

    def column_ruler(self, labels: Sequence[object] = (), below: bool = False) -> list[Text]:
        """A label for each column, by default its number, and the axis's name beyond. None labels nothing."""
        axis, (outward, edge) = self.sheet.array.ndim - 1, (1, self.bottom) if below else (-1, self.top)
        y, colour = edge + outward * _CLEARANCE, self.sheet.axis_colour(axis)
        texts = [
            Text(x + self.size.width / 2, y, str(label), 12, colour, "middle")
            for x, label in zip(self.xs, labels or range(len(self.xs)), strict=True)
            if label is not None
        ]
        return [*texts, self._axis_name([axis], (self.centre[0], y + outward * (LINE - 1)))]

    def ruler_of_all_rows(self, after: bool) -> list[Text]:
        """For the rows of all planes below one another, or for the cells of an upright vector."""
        leading = self.sheet.array.shape[:-1] or self.sheet.array.shape
        labels = [",".join(map(str, position)) for position in np.ndindex(leading)]
        return self.row_ruler(range(len(leading)), labels, after)

    def row_ruler(self, axes: Sequence[int], labels: Sequence[object], after: bool = False) -> list[Text]:
        outward, edge = (1, self.right) if after else (-1, self.left)
        x, colour = edge + outward * 5, self.sheet.axis_colour(*axes)
        texts = [
            Text(x, y + HEIGHT / 2, str(label), 12, colour, "start" if after else "end")
            for y, label in zip(self.ys, labels, strict=True)
            if label is not None
        ]
        beyond = x + outward * (max(text.width for text in texts) + _CLEARANCE + 1)
        name = self._axis_name(axes, (beyond, self.centre[1]))
        # A single letter on its side reads as another.
        return [*texts, replace(name, upright=len(name.text) > 1)]

    def title(self, y: float, spill: Spill = "both", name: str = "") -> list[Text]:
        """The name and shape on one line. A `name`, such as that of a plane, stands for both."""
        first, *rest = self._names(name)
        span = first.width + sum(text_width(" ", 12) + text.width for text in rest)
        left = self._title_middle(span, spill) - span / 2
        return [
            replace(first, x=left, y=y, anchor="start"),
            *(replace(text, x=left + span, y=y, anchor="end") for text in rest),
        ]

    def title_above(self, spill: Spill = "both", lines_below: int = 0) -> list[Text]:
        """The name over the shape, with room for some lines between them and the cells."""
        texts, y = self._names(), self.top - _CLEARANCE - 1 - LINE * (lines_below + 1)
        x = self._title_middle(max(text.width for text in texts), spill)
        return [replace(text, x=x, y=y + n * LINE) for n, text in enumerate(texts)]

    def title_before(self, right: float) -> list[Text]:
        """The name over the shape, to the left of the cells."""
        y = self.centre[1] - LINE / 2
        return [replace(text, x=right, y=y + n * LINE, anchor="end") for n, text in enumerate(self._names())]

    def _title_middle(self, span: float, spill: Spill) -> float:
        excess = max(0, (span - (self.right - self.left)) / 2 - _CLEARANCE / 2)
        return self.centre[0] + {"left": -excess, "both": 0, "right": excess}[spill]

    def _names(self, name: str = "") -> list[Text]:
        texts = [Text(0, 0, name or self.sheet.name, NAME_SIZE, anchor="middle", bold=True)]
        return texts if name else [*texts, Text(0, 0, self.sheet.shape_text, 12, "muted", "middle")]

    def _axis_name(self, axes: Sequence[int], at: Point) -> Text:
        colour, name = self.sheet.axis_colour(*axes), self.sheet.axis_name(*axes)
        return Text(*at, name, 12, colour, "middle", bold=colour != "muted")


def _continues(style: CellStyle, before: CellStyle | None) -> bool:
    """A run of cells that belong to the same writes has its letter once."""
    if before is None or style.tag is None or before.tag is None:
        return False
    return (style.letter, style.tag.writes) == (before.letter, before.tag.writes)
