"""Plain arrays in a row, for pages that show the stages of a computation."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.arrays import Array
from ...words.numbers import described
from ...words.wording import joined
from ..layout import MARGIN, enclosed, wrap
from ..parts.cells import HEIGHT, CellStyle, in_hue
from ..parts.grid import grid
from ..parts.sheet import Sheet
from ..scene import Scene, Text


@dataclass(frozen=True)
class ColouredArray:
    """An array to draw. `colours` holds a palette number for each cell, or -1, and `letters` a tag or ""."""

    name: str
    array: Array
    colours: Array | None = None
    letters: Array | None = None
    note: str = ""

    def style(self, flat: int) -> CellStyle:
        letter = "" if self.letters is None else str(self.letters.flat[flat])
        colour = -1 if self.colours is None else int(self.colours.flat[flat])
        return in_hue(None if colour < 0 else colour, letter)


def arrays_scene(parts: Sequence[ColouredArray | str], width: int) -> Scene:
    """Draw the arrays left to right. A string, such as an arrow, stands between two of them."""
    room = width - 2 * MARGIN
    regions = [
        enclosed([Text(0, HEIGHT / 2, part, 15 if len(part) < 3 else 13, "muted")])
        if isinstance(part, str)
        else grid(Sheet(part.name, part.array, style=part.style, note=part.note), room)
        for part in parts
    ]
    alt = joined(described(part.name, part.array, 64) for part in parts if isinstance(part, ColouredArray))
    return wrap(regions, room, gap=22, justify=0.5).scene(alt)
