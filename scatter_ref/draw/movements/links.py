"""Arrows, for a movement of a few whole rows, whole columns or single cells."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import position_of
from ...core.movement import CellId
from ...core.rules import subscript
from ..layout import Region, enclosed, wrap
from ..palette import HUES
from ..parts.arrows import DOWN, RIGHT, Direction, Trail, wire
from ..parts.cell_grid import CellGrid
from ..parts.cells import HEIGHT, CellSize
from ..parts.grid import grid
from ..parts.junctions import STRAIGHT_END
from ..parts.sheet import Sheet
from ..pictures.picture import MOST_CROSSING
from ..pictures.sides import TITLE_GAP
from ..pictures.whole_slices import labels
from ..scene import Item, Tag, Text
from .sheets import MovementSheets

_SWERVE = 64
_LEAST_LANE = 36
_MOST_LANES = 12
_MOST_ROWS = 3
# Between lanes, where an arrow runs beside the cells that it passes.
_GUTTER, _WIDE_GUTTER = 15, 22


class _Link(NamedTuple):
    """From a lane of the input to a lane of the output. A depth singles out one cell of the lane."""

    start: int
    end: int
    sources: tuple[int, ...]
    start_depth: int | None = None
    end_depth: int | None = None


def with_arrows(sheets: MovementSheets, width: float) -> Region | None:
    """All the arrays, with arrows from the one input whose values move."""
    groups, movement = sheets.groups, sheets.groups.movement
    takes = {place: origin.carried for place, origin in movement.cells.items()}
    if not any(takes.values()):
        takes = {place: movement.cells[place].picked_by for place in groups.outputs}
    read = {source.array for own in takes.values() for source in own}
    # An arrow says that the value itself goes there.
    if len(read) != 1 or groups.insets or "other" in movement.hows:
        return None
    is_choice = movement.has_winners
    is_paired = is_choice and len({sheet.array.shape for sheet in sheets.outputs}) == 1
    source, outs = sheets.inputs[number := read.pop()], sheets.outputs
    if (len(outs) > 1 and not is_paired) or not source.array.ndim or not all(map(_is_small, (source, *outs))):
        return None
    cells = {place.cell: [each.cell for each in own] for place, own in takes.items() if place.array == 0}
    is_vectors = source.array.ndim == 1 >= outs[0].array.ndim
    for direction in (DOWN,) if is_vectors else (RIGHT, DOWN):
        links = _links(cells, _lanes(source, direction), _lanes(outs[0], direction))
        # Tall arrays one above the other would make a portrait, so they stand side by side without arrows.
        rows = sum(len(_lanes(sheet, DOWN)[0]) for sheet in (source, outs[0]))
        if direction is DOWN and rows > _MOST_ROWS and not is_choice:
            return None
        # Rows that happen to be put in one order do not move together.
        if is_choice and any(len(link.sources) > 1 for link in links):
            continue
        if links and (region := _drawn(sheets, number, source, outs, links, direction, source.cells)):
            others = (grid(sheet, width) for sheet in sheets.inputs if sheet is not source)
            return wrap([*others, region], width, justify=0.5) if region.width <= width else None
    return None


def one_line(sheets: MovementSheets) -> Region | None:
    """Where each row or column is put in order by itself, the arrows of the first."""
    movement = sheets.groups.movement
    first = movement.origins[0][0] if movement.origins[0] else None
    if first is None or first.how not in ("chosen", "position") or len({r.array for r in first.rivals}) > 1:
        return None
    number, rivals = first.rivals[0].array, [rival.cell for rival in first.rivals]
    cells = [cell for cell, origin in enumerate(movement.origins[0]) if origin.rivals == first.rivals]
    source, out = _line(sheets.inputs[number], rivals), _line(sheets.outputs[0], cells)
    if source is None or out is None or not _is_small(source):
        return None
    starts = [rivals.index(movement.origins[0][cell].carried[0].cell) for cell in cells]
    links = [_Link(start, end, (start,)) for end, start in enumerate(starts)]
    return _drawn(sheets, number, source, [out], links, DOWN, rivals)


def _line(sheet: Sheet, cells: Sequence[int]) -> Sheet | None:
    """The cells as a vector, if they are all those along one axis."""
    positions = np.array([position_of(cell, sheet.array.shape) for cell in cells])
    axes = np.flatnonzero(np.ptp(positions, axis=0)).tolist()
    if len(axes) != 1 or len(cells) != sheet.array.shape[axes[0]]:
        return None
    at = tuple(":" if axis in axes else p for axis, p in enumerate(positions[0].tolist()))
    return replace(
        sheet,
        name=subscript(sheet.name, at),
        array=sheet.array.reshape(-1)[list(cells)],
        style=lambda n: replace(sheet.styles[cells[n]], tag=None),
        picked=(),
        axis_names=(sheet.axis_name(axes[0]),),
    )


def _is_small(sheet: Sheet) -> bool:
    return sheet.array.ndim <= 2 and sheet.array.size > 0 and max(sheet.array.shape, default=1) <= _MOST_LANES


def _lanes(sheet: Sheet, direction: Direction) -> list[list[int]]:
    """Each cell of a vector is a lane."""
    cells = np.atleast_1d(sheet.numbered)
    return (cells[:, None] if cells.ndim == 1 else cells if direction is RIGHT else cells.T).tolist()


def _links(takes: Mapping[int, list[int]], starts: list[list[int]], ends: list[list[int]]) -> list[_Link]:
    """None unless each lane of the output takes whole lanes, cell by cell or into one, or takes one cell."""
    where = {cell: (lane, depth) for lane, cells in enumerate(starts) for depth, cell in enumerate(cells)}
    links, depths = [], range(len(starts[0]))
    for end, cells in enumerate(ends):
        taken = [{where[source] for source in takes.get(cell, ())} for cell in cells]
        lanes = sorted({lane for own in taken for lane, _ in own})
        whole = [{(lane, depth) for lane in lanes} for depth in depths]
        if not lanes or taken in (whole, [set().union(*whole)]):
            links += [_Link(lane, end, tuple(starts[lane])) for lane in lanes]
        elif sum(map(len, taken)) == 1:
            ((lane, depth, arrival),) = ((*at, n) for n, own in enumerate(taken) for at in own)
            links.append(_Link(lane, end, (starts[lane][depth],), depth, arrival))
        else:
            return []
    # A gutter has room for one arrow.
    is_clear = len({(link.start, link.start_depth) for link in links}) == len({link.start for link in links})
    return links if is_clear and len(links) <= MOST_CROSSING else []


def _drawn(
    sheets: MovementSheets,
    number: int,
    source: Sheet,
    outs: Sequence[Sheet],
    links: Sequence[_Link],
    direction: Direction,
    flat: Sequence[int],
) -> Region | None:
    """`flat` has the input's own number for each cell of `source`. None if an arrow has no one colour."""
    groups = sheets.groups
    sources = [[CellId(number, flat[cell]) for cell in link.sources] for link in links]
    colours = [set(map(groups.inputs.get, own)) for own in sources]
    if any(len(own) > 1 or None in own for own in colours):
        return None
    size = CellSize.common(source.size, *(out.size for out in outs)).widened(_LEAST_LANE)
    length, breadth = direction.at(size.width, HEIGHT)
    has_gutters = any(link.start_depth is not None for link in links)
    gap = _WIDE_GUTTER if any(link.end_depth for link in links) else _GUTTER if has_gutters else 4
    pitch = breadth + gap

    def placed(sheet: Sheet, along: float) -> CellGrid:
        lanes = np.array(_lanes(sheet, direction))
        alongs = [along + n * (length + 4) for n in range(lanes.shape[1])]
        acrosses = [n * pitch for n in range(len(lanes))]
        if direction is RIGHT:
            return CellGrid(sheet, lanes.tolist(), alongs, acrosses, size)
        return CellGrid(sheet, lanes.T.tolist(), acrosses, alongs, size)

    first = placed(source, 0)
    leaving = direction.at(first.right, first.bottom)[0] + 3
    bent = leaving + (_SWERVE if any(link.start != link.end for link in links) else _SWERVE // 2)
    arrival = bent + STRAIGHT_END
    items: list[Item] = [*labels(first, direction, is_last=False, ruled=True), *first.items()]
    for link, own in zip(links, sources, strict=True):
        before, after = link.start * pitch + breadth / 2, link.end * pitch + breadth / 2
        trail = Trail.leaving(direction.at(leaving, before))
        if link.start_depth is not None and (middle := _middle(link.start_depth, length)) < leaving - length:
            edge, before = before + breadth / 2 + 1, before + pitch / 2
            corner = direction.at(middle, before)
            trail = Trail.leaving(direction.at(middle, edge)).through(corner, direction.at(leaving, before))
        ending = [direction.at(arrival - 2, after)]
        if link.end_depth:
            edge, after = after + breadth / 2 + 1, after + pitch / 2 + 6
            middle = arrival + _middle(link.end_depth, length)
            ending = [direction.at(middle, after), direction.at(middle, edge)]
        trail = trail.swerve(direction.at(bent, after), direction).through(*ending)
        tag = Tag("route", 0, tuple(map(groups.source_number, own)))
        items += wire(trail, HUES[groups.inputs[own[0]] % len(HUES)], tag)
    for n, out in enumerate(outs, 1):
        last = placed(out, arrival)
        words = list(_labels(last, direction, n == len(outs)))
        items += [*words, *last.items()]
        reach = max(item.bounds[2] for item in words) if direction is RIGHT else last.bottom
        arrival = max(reach, direction.at(last.right, last.bottom)[0]) + direction.at(18, 10)[0]
    return enclosed(items)


def _middle(depth: int, length: float) -> float:
    return depth * (length + 4) + length / 2


def _labels(cells: CellGrid, direction: Direction, is_last: bool) -> Iterator[Text]:
    """Outputs that stand together share the ruler of the last."""
    if not cells.sheet.array.ndim and direction is RIGHT:
        yield from cells.title_above("right")
    elif cells.sheet.array.ndim and (is_last or direction is RIGHT):
        yield from labels(cells, direction, is_last=True, ruled=is_last)
    else:
        yield from cells.title_before(-TITLE_GAP)
