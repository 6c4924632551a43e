"""Below the picture: miniatures of groups that share cells, and the arithmetic of a few cells."""

import math
from dataclasses import replace

from ...core.movement import CellId
from ...words import movement as words
from ..layout import Region, code, column, row, wrap
from ..metrics import text_width
from ..parts.cells import PLAIN, CellStyle, in_hue, pill
from ..parts.mosaic import mosaic
from ..scene import Tag
from .groups import Inset
from .sheets import MovementSheets

_MOST_EQUATIONS = 4
_MOST_TILES, _MOST_VALUES = 100, 20
_TILE = 11
_OUTSIDE = replace(PLAIN, ink="muted")


def insets(sheets: MovementSheets, width: float) -> Region:
    """As a list, or as cards side by side if that is lower."""
    parts = [(_miniatures(sheets, inset, width), inset) for inset in sheets.groups.insets]
    if not parts:
        return Region()
    cards = [column([tiles, _caption(sheets, inset, width)], gap=3, align=0.5) for tiles, inset in parts]
    options = [_evenly(cards, width)]
    room = width - parts[0][0].width - 12
    if room >= min(width * 2 / 3, max(_caption(sheets, inset, width).width for _, inset in parts)):
        lines = [row([tiles, _caption(sheets, inset, room)], gap=12, align=0.5) for tiles, inset in parts]
        # One vector above another shows how a window slides or grows.
        if parts[0][0].height < 2 * _TILE:
            return column(lines, gap=3)
        options.append(_evenly(lines, width))
    return min(options, key=lambda region: region.height)


def _evenly(regions: list[Region], width: float, gap: float = 22, leading: float = 8) -> Region:
    """In columns of one width."""
    span = math.ceil(max(region.width for region in regions))
    lines = math.ceil(len(regions) / max(1, (width + gap) // (span + gap)))
    room = math.ceil(len(regions) / lines) * (span + gap) - gap
    return wrap((Region(span).put(region) for region in regions), room, gap, 0, leading)


def _caption(sheets: MovementSheets, inset: Inset, width: float) -> Region:
    text = inset.label if inset.place is None else _equation(sheets, inset.place)
    return _lettered(sheets, inset.group, text, width)


def _lettered(
    sheets: MovementSheets, group: int | None, text: str, width: float, tag: Tag | None = None
) -> Region:
    letter = sheets.groups.letter(group)
    token = pill(in_hue(group, letter, tag)) if group is not None and sheets.groups.count > 1 else Region()
    return row([token, code(text, width - token.width - 6, 12, tag=tag)], gap=6, align=0.5)


def _miniatures(sheets: MovementSheets, inset: Inset, width: float) -> Region:
    """Of each array that the groups use differently."""
    groups = sheets.groups
    arrays = sheets.outputs if inset.is_of_output else sheets.inputs
    uses = [
        {frozenset(place for place in each.cells if place.array == n) for each in groups.insets}
        for n in range(len(arrays))
    ]
    numbers = [n for n, own in enumerate(uses) if len(own) > 1 and arrays[n].array.size <= _MOST_TILES]
    winner = inset.place and groups.movement.cells[inset.place].winner

    def miniature(n: int) -> Region:
        sheet = arrays[n]

        def style(cell: int) -> CellStyle:
            if CellId(n, cell) not in inset.cells:
                return _OUTSIDE
            own = in_hue(inset.group)
            return own if winner in (None, CellId(n, cell)) else replace(own, fill=None)

        is_line = sheet.array.size == max(sheet.array.shape, default=1)
        has_values = len(numbers) == 1 and not inset.is_of_output and (is_line or inset.place is None)
        if not has_values or sheet.array.size > _MOST_VALUES:
            return mosaic(sheet, style, _TILE, width)
        tile = max(23, math.ceil(max(text_width(text, 12) for text in sheet.texts.values())) + 8)
        return mosaic(sheet, style, tile, width, has_values=True)

    return wrap(map(miniature, numbers), width, gap=10, align=0.5)


def equations(sheets: MovementSheets, width: float, has_values: bool) -> Region:
    """The author's cell, or else the first of each colour where that is more than a plain copy."""
    groups = sheets.groups
    told = {inset.place for inset in groups.insets}
    if groups.movement.featured:
        places = [] if groups.movement.featured in told else [groups.movement.featured]
    else:
        places = [] if any(told) else _telling(sheets, has_values)
    lines = [
        _lettered(sheets, groups.outputs.get(place), _equation(sheets, place), width, Tag("verdict", 0))
        for place in places
    ]
    return _evenly(lines, width, leading=3) if lines else Region()


def _telling(sheets: MovementSheets, has_values: bool) -> list[CellId]:
    groups, cells = sheets.groups, sheets.groups.movement.cells
    firsts: dict[object, CellId] = {}
    for place, origin in sorted(cells.items(), key=lambda pair: -len(pair[1].sources)):
        if origin.how not in ("copy", "constant", "chosen", "position", "other", "unknown"):
            firsts.setdefault((groups.outputs.get(place), origin.how), place)
    positions = [place for place, origin in cells.items() if origin.how == "position"][:1]
    if firsts:
        most = _MOST_EQUATIONS - len(positions) if has_values and not groups.insets else 1
        return [*sorted(firsts.values())[:most], *positions]
    copies = [place for place in groups.outputs if cells[place].how == "copy"]
    if has_values:
        return (positions or [place for place in copies if cells[place].picked_by])[:1]
    return positions or copies[len(copies) // 3 :][:1]


def _equation(sheets: MovementSheets, place: CellId) -> str:
    movement = sheets.groups.movement
    is_plain = movement.cells[place].how in ("copy", "chosen", "other") and not sheets.groups.insets
    return words.equation(movement, place, in_names=is_plain, spell=sheets.spell)
