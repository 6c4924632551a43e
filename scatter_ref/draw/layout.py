"""Rectangles of items that know their size, and the ways to arrange them."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..words.wording import has_prose
from .metrics import is_wide, text_width
from .scene import ANCHORS, Anchor, Box, Item, Point, Scene, Tag, Text, line

MARGIN = 8
_TITLE_SIZE = 13
_TITLE_GAP = 4
# A subscript such as `out[1, 2]` counts as one word, and so does a shape.
_WORD = re.compile(r"\S*\[[^\]]*\]\S*|\([\d, ]+\)\S*|\S+")
# No line ends with one of the first, or starts with one of the second.
_OPENING, _CLOSING = " ([{（［「『《〈【“‘", " )]},.;:!?%）］」』》〉】”’，。、；：！？…"


@dataclass
class Region:
    """`level` is how far down the first row of cells is, if there is one."""

    width: float = 0
    height: float = 0
    parts: list[tuple[float, float, "Region | Item"]] = field(default_factory=list)
    level: float | None = None

    def add(self, *items: Item) -> "Region":
        """Add items at their own coordinates. The region does not grow."""
        self.parts.extend((0, 0, item) for item in items)
        return self

    def put(self, region: "Region", x: float = 0, y: float = 0) -> "Region":
        """Place another region, and grow to hold it."""
        self.parts.append((x, y, region))
        self.width, self.height = max(self.width, x + region.width), max(self.height, y + region.height)
        if self.level is None and region.level is not None:
            self.level = y + region.level
        return self

    def items(self, left: float, top: float) -> Iterator[Item]:
        for x, y, part in self.parts:
            x, y = x + left, y + top
            if isinstance(part, Region):
                yield from part.items(x, y)
            else:
                yield part.moved(x, y)

    def scene(self, alt: str, script: Sequence[dict[str, Any]] = ()) -> Scene:
        width, height = (math.ceil(side + 2 * MARGIN) for side in (self.width, self.height))
        items = tuple(item for item in self.items(MARGIN, MARGIN) if not _is_left_out(item))
        return Scene(width, height, items, alt, list(script))


def _is_left_out(item: Item) -> bool:
    """Prose is whatever is not set in monospace."""
    return isinstance(item, Text) and not item.mono and not has_prose()


def moved(items: Iterable[Item], offset: Point) -> list[Item]:
    return [item.moved(*offset) for item in items]


def enclosed(items: Iterable[Item]) -> Region:
    """A region just large enough for items that lie anywhere. Their y of 0 is its level."""
    items = list(items)
    inner = Region().add(*items)
    lefts, tops, rights, bottoms = zip(*(item.bounds for item in items), strict=True)
    left, top = math.floor(min(lefts)), math.floor(min(tops))
    return Region(math.ceil(max(rights)) - left, math.ceil(max(bottoms)) - top, [(-left, -top, inner)], -top)


def _present(regions: Iterable[Region | None]) -> list[Region]:
    return [region for region in regions if region is not None and (region.width or region.height)]


def column(regions: Iterable[Region | None], gap: float = 14, align: float = 0) -> Region:
    """Top to bottom. `align` is 0 for left, 0.5 for centre and 1 for right."""
    present, out, y = _present(regions), Region(), 0.0
    width = max((region.width for region in present), default=0)
    for region in present:
        out.put(region, round((width - region.width) * align), y)
        y += region.height + gap
    return out


def row(regions: Iterable[Region | None], gap: float = 28, align: float | None = None) -> Region:
    """Left to right. `align` is 0 for top, 0.5 for middle, or None to level their first rows of cells."""
    present, out, x = _present(regions), Region(), 0.0
    height = max((region.height for region in present), default=0)
    level = max((region.level or 0 for region in present), default=0)
    for region in present:
        y = level - (region.level or 0) if align is None else round((height - region.height) * align)
        out.put(region, x, y)
        x += math.ceil(region.width) + gap
    return out


def wrap(
    regions: Iterable[Region | None],
    width: float,
    gap: float = 28,
    align: float | None = None,
    leading: float = 14,
    justify: float = 0,
) -> Region:
    """Like `row`, but start a new line when `width` is full. `justify` aligns the lines as in `column`."""
    lines: list[list[Region]] = []
    used = math.inf
    for region in _present(regions):
        if used + region.width > width:
            lines.append([])
            used = 0
        lines[-1].append(region)
        used += math.ceil(region.width) + gap
    return column((row(own, gap, align) for own in lines), leading, justify)


def centred(region: Region, width: float) -> Region:
    return Region(width).put(region, max(0, round((width - region.width) / 2)))


def framed(
    region: Region, fill: str | None = "shade", stroke: str | None = None, across: float = 12, down: float = 5
) -> Region:
    """A frame that has lost all its words as prose goes too, with any swatches that they explained."""
    if not has_prose() and not any(isinstance(item, Text) and item.mono for item in region.items(0, 0)):
        return Region()
    frame = Region(math.ceil(region.width) + 2 * across, region.height + 2 * down)
    return frame.add(Box(0, 0, frame.width, frame.height, stroke, fill, 7)).put(region, across, down)


def divider(width: float) -> Region:
    return Region(width, 1).add(line((0, 0.5), (width, 0.5)))


def ruled(regions: Iterable[Region]) -> Region:
    """A centred column with a line between its regions."""
    present = _present(regions)
    rule = divider(max(region.width for region in present))
    return column([part for region in present for part in (rule, region)][1:], gap=16, align=0.5)


def label(
    text: str,
    size: float = 13,
    colour: str = "ink",
    mono: bool = True,
    bold: bool = False,
    tag: Tag | None = None,
    anchor: Anchor = "start",
) -> Region:
    """One line of text. It stays at its `anchor` when a viewer's font is narrower than ours."""
    if not text:
        return Region()
    width, height = text_width(text, size, mono), round(size * 1.4)
    item = Text(width * ANCHORS[anchor], height / 2, text, size, colour, anchor, mono, bold, tag=tag)
    return Region() if _is_left_out(item) else Region(width, height).add(item)


def prose(
    text: str, width: float, size: float = 13, colour: str = "muted", anchor: Anchor = "start"
) -> Region:
    lines = _break_lines(_WORD.findall(text), width, size, mono=False)
    return column(
        (label(line, size, colour, mono=False, anchor=anchor) for line in lines), 0, ANCHORS[anchor]
    )


def note(text: str, width: float, colour: str = "muted") -> Region:
    """Small, centred prose."""
    return prose(text, width, 12, colour, "middle")


def code(
    text: str,
    width: float,
    size: float = 13,
    colour: str = "ink",
    bold: bool = False,
    tag: Tag | None = None,
) -> Region:
    """Monospace text that breaks before "=" where it can, and indents what follows."""
    lines, indent = [text], 2 * text_width(" ", size)
    if text_width(text, size) > width:
        sides = re.split(r" (?=[-+*/]?= |[≈∈] )", text)
        if len(sides) > 2 and text_width(" ".join(sides[-2:]), size) <= width - indent:
            # A result does not stand on a line of its own.
            sides[-2:] = [" ".join(sides[-2:])]
        lines = _break_lines(sides, width - indent, size, mono=True)
    out = Region()
    for number, part in enumerate(lines):
        out.put(label(part, size, colour, bold=bold, tag=tag), indent if number else 0, out.height)
    return out


def titled(scene: Scene, title: str, width: int) -> Scene:
    """The scene below an author's title, which may widen it up to `width`."""
    lines = _break_lines(_WORD.findall(title), width - 2 * MARGIN, _TITLE_SIZE, mono=True)
    heading = column((label(text, _TITLE_SIZE, bold=True, anchor="middle") for text in lines), 0, align=0.5)
    whole = max(scene.width, math.ceil(heading.width) + 2 * MARGIN)
    top = list(heading.items((whole - heading.width) / 2, MARGIN))
    across, down = (whole - scene.width) // 2, math.ceil(heading.height) + _TITLE_GAP

    def lowered(own: Scene) -> Scene:
        items = (*top, *moved(own.items, (across, down)))
        return replace(own, width=max(whole, own.width + across), height=own.height + down, items=items)

    return replace(lowered(scene), reordered=tuple(map(lowered, scene.reordered)))


def _break_lines(words: Iterable[str], width: float, size: float, mono: bool) -> list[str]:
    lines: list[str] = []
    # Each with what joins it to the one before.
    pending = [(" ", word) for word in words][::-1]
    while pending:
        joint, word = pending.pop()
        fits_a_line = text_width(word, size, mono) <= width
        if lines and text_width(lines[-1] + joint + word, size, mono) <= width:
            lines[-1] += joint + word
        elif not (mono and fits_a_line) and len(parts := _parts(word, fits_a_line)) > 1:
            pending += [*parts[:0:-1], (joint, parts[0][1])]
        elif fits_a_line or len(word) == 1:
            lines.append(word)
        else:
            fits = max([1, *(n for n in range(len(word)) if text_width(word[:n], size, mono) <= width)])
            cut = word.find("(", 0, fits) + 1 or word.rfind(".", 0, fits) + 1 or fits
            lines.append(word[:cut])
            pending.append(("", word[cut:]))
    return lines


def _parts(word: str, fits_a_line: bool) -> list[tuple[str, str]]:
    """The largest pieces that it may be broken into, each with its joint. Chinese breaks without a space."""
    if not fits_a_line and len(pieces := _WORD.findall(word)) > 1:
        return [(" ", piece) for piece in pieces]
    cuts = [n for n, pair in enumerate(itertools.pairwise(word), 1) if _may_break_between(*pair)]
    if cuts or fits_a_line:
        return [("", word[start:stop]) for start, stop in itertools.pairwise([0, *cuts, len(word)])]
    return [(" ", piece) for piece in word.split()]


def _may_break_between(before: str, after: str) -> bool:
    return (is_wide(before) or is_wide(after)) and before not in _OPENING and after not in _CLOSING
