"""One cell of an array, and the small tokens that stand for an update."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ..layout import Region
from ..metrics import text_width
from ..palette import HUES
from ..scene import Box, Item, Path, Tag, Text

HEIGHT = 35
GAP = 3
ROW_PITCH = 40
PILL_HEIGHT = 22
# Where letters stand in the corners, values sit this far below the middle.
BELOW_LETTER = 5
_CROSS = "MLML"


@dataclass(frozen=True)
class CellStyle:
    """How a cell is drawn. `text` stands in for its value, and `hatch` names a hue.

    `dashed` is for a value that is overwritten, and `crossed` for one that loses a min or max.
    """

    stroke: str | None = "line"
    fill: str | None = None
    ink: str = "ink"
    letter: str = ""
    dashed: bool = False
    crossed: bool = False
    double: bool = False
    hatch: str | None = None
    weight: float = 1.5
    text: str | None = None
    tag: Tag | None = None


PLAIN = CellStyle()
UNUSED = CellStyle(fill="shade", ink="muted")
WRONG = CellStyle("error", "error-fill", weight=2.5)


def tinted(colour: str, letter: str = "", tag: Tag | None = None) -> CellStyle:
    return CellStyle(colour, f"{colour}-fill", letter=letter, tag=tag)


def in_hue(hue: int | None, letter: str = "", tag: Tag | None = None) -> CellStyle:
    """In the hue of that number, or in none."""
    return CellStyle(letter=letter, tag=tag) if hue is None else tinted(HUES[hue % len(HUES)], letter, tag)


@dataclass(frozen=True)
class CellSize:
    width: int = 34
    font: int = 14

    @classmethod
    def fitting(cls, texts: Iterable[str]) -> "CellSize":
        longest = max(texts, key=len, default="")
        font = 14 if len(longest) <= 3 else 13
        return cls(max(cls.width, math.ceil(text_width(longest, font)) + 9), font)

    @classmethod
    def common(cls, *sizes: "CellSize") -> "CellSize":
        return cls(max(size.width for size in sizes), min(size.font for size in sizes))

    def widened(self, *least_widths: int) -> "CellSize":
        return CellSize(max([self.width, *least_widths]), self.font)

    @property
    def pitch(self) -> int:
        return self.width + GAP


def cell(x: float, y: float, size: CellSize, text: str, style: CellStyle, lowered: float = 0) -> list[Item]:
    width, tag = size.width, style.tag
    items: list[Item] = []
    if style.hatch:
        items.append(hatching(x, y, width, HEIGHT, style.hatch, tag))
    if style.double:
        items.append(Box(x - 1, y - 1, width + 2, HEIGHT + 2, style.stroke, None, 6, 1.1, tag=tag))
        items.append(
            Box(x + 1.5, y + 1.5, width - 3, HEIGHT - 3, style.stroke, style.fill, 3.5, 1.1, tag=tag)
        )
    elif style.stroke:
        items.append(Box(x, y, width, HEIGHT, style.stroke, style.fill, 5, style.weight, style.dashed, tag))
    if style.crossed:
        items.append(cross(x + width - 7, y + 7, tag))
    if text := text if style.text is None else style.text:
        middle = y + HEIGHT / 2 + lowered
        items.append(Text(x + width / 2, middle, text, size.font, style.ink, "middle", part="value", tag=tag))
    if style.letter:
        items.append(Text(x + 4, y + 8.5, style.letter, 12, style.ink, bold=True, part="letter", tag=tag))
    return items


def cross(x: float, y: float, tag: Tag | None = None) -> Path:
    r = 2.5
    return Path(_CROSS, ((x - r, y - r), (x + r, y + r), (x - r, y + r), (x + r, y - r)), "ink", tag=tag)


def is_cross(item: Item) -> bool:
    return isinstance(item, Path) and (item.verbs, item.stroke) == (_CROSS, "ink")


def hatching(x: float, y: float, width: float, height: float, hue: str, tag: Tag | None = None) -> Path:
    left, top, across, down = x + 1.5, y + 1.5, width - 3, height - 3
    points = []
    for reach in range(6, int(across + down) - 2, 7):
        points.append((left + max(0, reach - down), top + min(reach, down)))
        points.append((left + min(reach, across), top + max(0, reach - across)))
    return Path("ML" * (len(points) // 2), tuple(points), f"{hue}-hatch", weight=1.2, tag=tag)


def pill_width(letter: str, value: str) -> int:
    padding = 13 if letter and value else 10
    return max(PILL_HEIGHT, math.ceil(text_width(letter, 12) + text_width(value, 13)) + padding)


def pill(style: CellStyle, value: str = "", width: float = 0) -> Region:
    """An update on its way: its letter, and its value if it has just one."""
    letter, tag, width = style.letter, style.tag, max(width, pill_width(style.letter, value))
    left = (width - text_width(letter, 12) - text_width(value, 13) - (4 if letter and value else 0)) / 2
    region = Region(width, PILL_HEIGHT)
    region.add(Box(0, 0, width, PILL_HEIGHT, style.stroke, style.fill, 12, 1.5, style.dashed, tag))
    if letter:
        region.add(Text(left, PILL_HEIGHT / 2, letter, 12, style.ink, bold=True, tag=tag))
    if value:
        region.add(Text(width - left, PILL_HEIGHT / 2, value, 13, style.ink, "end", tag=tag))
    return region
