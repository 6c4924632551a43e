"""For a call along an axis: source and result share their columns, or rows, and each arrow stays in its own.

A *line* is one such column or row. Its arrows run on tracks beside it. A 3-D array is cut into planes.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import position_of
from ...words.story import Story
from ...words.wording import say
from ..layout import Region, column, enclosed, note, wrap
from ..parts.arrows import DOWN, RIGHT, Direction, Trail
from ..parts.cell_grid import LINE, CellGrid
from ..parts.cells import GAP, HEIGHT, ROW_PITCH, CellSize
from ..parts.junctions import Junction
from ..parts.sharing import Role
from ..parts.sheet import Sheet
from ..parts.sheets import CallSheets
from ..scene import Box, Item, Text
from .picture import Picture, Space

_MOST_IN_A_LINE = 6
_MOST_ARROWS = 32
_TRACK_PITCH = 8
_BETWEEN_LINES = 6
_BAND_INSET = 3
_BETWEEN_ARRAYS = 42
# Leaves room for the title and rulers of an input that stands level with `out`.
_BETWEEN_STACKED = 58


@dataclass(frozen=True)
class _Arrow:
    """One arrow, between positions on the indexed axis."""

    write: int
    start: int
    end: int
    junction: Junction


@dataclass(frozen=True)
class _Plane:
    """The flat cells of the source and of `out`, each as a matrix, and the links of each line."""

    names: tuple[str, str]
    row_axis: int
    source: np.ndarray
    out: np.ndarray
    links: Mapping[int, Sequence[_Arrow]]


@dataclass(frozen=True)
class _Shared:
    """What all planes share. `gap` is between the source and `out`."""

    source: Sheet
    out: Sheet
    direction: Direction
    gap: int


def along_axis(sheets: CallSheets, space: Space) -> Picture | None:
    story = sheets.story
    axis = _indexed_axis(story)
    if axis is None:
        return None
    source, holds = _source(sheets)
    direction = RIGHT if axis == story.plan.target.ndim - 1 else DOWN
    is_stacked = direction is DOWN and story.plan.target.ndim == 2
    gap = _BETWEEN_STACKED if is_stacked and not story.plan.is_gather else _BETWEEN_ARRAYS
    shared = _Shared(source, sheets.out, direction, gap)
    planes = _planes(story, source, sheets.out, axis, direction)
    regions = [region for plane in planes for region in _pieces(plane, shared, space.width)]
    region = wrap(regions, space.width, gap=26, leading=18, justify=0.5)
    if story.plan.target.ndim == 3:
        across = source.axis_name(_cutting_axis(axis))
        shapes = {"shape": source.shape_text, "out_shape": sheets.out.shape_text}
        cut = say("array.planes", name=source.name, axis=across, **shapes)
        return Picture(column([region, note(cut, space.width)], gap=6, align=0.5), holds)
    out_level = (len(source.array) - 1) * ROW_PITCH + HEIGHT + gap
    return Picture(region, holds, out_level=out_level if is_stacked and len(regions) == 1 else 0)


def _indexed_axis(story: Story) -> int | None:
    """None unless the index replaces one coordinate of each update's own position."""
    plan, address = story.plan, story.plan.address
    indexed = list(address.indexed())
    if len(indexed) != 1 or plan.target.ndim not in (2, 3) or len(address.shape) != plan.target.ndim:
        return None
    axis, coordinate, _ = indexed[0]
    others_stay = all(
        (c.along, c.start, c.step) == (d, 0, 1) for d, c in enumerate(address.coordinates) if d != axis
    )
    suits = others_stay and coordinate.along is None and not plan.is_flat
    is_few = address.size <= _MOST_ARROWS and address.shape[axis] <= _MOST_IN_A_LINE
    whole = plan.result_shape == address.shape or not plan.is_gather
    return axis if suits and is_few and whole else None


def _source(sheets: CallSheets) -> tuple[Sheet, frozenset[Role]]:
    updates = sheets.story.plan.updates
    if sheets.updates is None or updates is None:
        return sheets.target, frozenset({"target"})
    if updates.axes == tuple(range(sheets.story.plan.target.ndim)) and not sheets.story.is_broadcast:
        return sheets.updates, frozenset({"updates"})
    return sheets.spread, frozenset()


def _cutting_axis(axis: int) -> int:
    return 1 if axis == 0 else 0


def _planes(story: Story, source: Sheet, out: Sheet, axis: int, direction: Direction) -> Iterator[_Plane]:
    plan = story.plan
    links: dict[tuple[int, ...], list[_Arrow]] = defaultdict(list)
    for element, flat in enumerate(story.trace.destinations.tolist()):
        if flat >= 0:
            position = position_of(element, plan.address.shape)
            place = position_of(flat, plan.target.shape)[axis]
            start, end = (place, position[axis]) if plan.is_gather else (position[axis], place)
            junction = Junction.at(story, [element if plan.is_gather else flat], direction.crosswise)
            line = position[:axis] + position[axis + 1 :]
            links[line].append(_Arrow(story.write_of(element), start, end, junction))
    if plan.target.ndim == 2:
        yield _Plane(
            ("", ""), 0, source.numbered, out.numbered, {line: own for (line,), own in links.items()}
        )
        return
    cut = _cutting_axis(axis)
    for at in range(max(source.array.shape[cut], out.array.shape[cut])):
        subscript = ", ".join(str(at) if d == cut else ":" for d in range(3))
        # A plane that one of the two lacks is an empty matrix.
        source_cells, out_cells = (
            sheet.numbered.take(at, cut) if at < sheet.array.shape[cut] else np.zeros((0, 0), int)
            for sheet in (source, out)
        )
        own_links = {line: own for (plane, line), own in links.items() if plane == at}
        names = (f"{source.name}[{subscript}]", f"out[{subscript}]")
        yield _Plane(names, 1 - cut, source_cells, out_cells, own_links)


def _pieces(plane: _Plane, shared: _Shared, width: float) -> list[Region]:
    """The plane in one region, or where its columns do not fit, in several."""
    count = int(max(shared.direction.at(*cells.shape[::-1])[1] for cells in (plane.source, plane.out)))
    for most, is_even in itertools.product(range(count, 0, -1), (True, False)):
        runs = (range(first, min(first + most, count)) for first in range(0, count, most))
        regions = [enclosed(_lines(plane, shared, run, is_even)) for run in runs]
        if shared.direction is RIGHT or all(region.width <= width for region in regions):
            break
    return regions


def _gutter(links: Sequence[_Arrow]) -> float:
    return max((link.junction.reach for link in links), default=0) + _TRACK_PITCH * len(links)


def _lines(plane: _Plane, shared: _Shared, lines: range, is_even: bool) -> Iterator[Item]:
    """Evenly spaced lines look more like one array, but take more room."""
    direction, size = shared.direction, CellSize.common(shared.source.size, shared.out.size)
    junctions = [link.junction for links in plane.links.values() for link in links if direction is RIGHT]
    out_size = size.widened(*(junction.breadth - GAP for junction in junctions))
    breadth = direction.at(size.width, HEIGHT)[1]
    gutters = [_gutter(plane.links.get(line, ())) for line in lines[1:]]
    pitches = (breadth + _BETWEEN_LINES + (max(gutters) if is_even else own) for own in gutters)
    edges = list(itertools.accumulate(pitches, initial=0.0))

    def cell_grid(sheet: Sheet, cells: np.ndarray, begin: float, size: CellSize) -> CellGrid | None:
        cells = cells[:, lines.start : lines.stop] if direction is DOWN else cells[lines.start : lines.stop]
        if not cells.size:
            return None
        packed = CellGrid.packed(sheet, cells.tolist(), direction.at(begin, 0), size)
        if direction is DOWN:
            return replace(packed, xs=edges[: cells.shape[1]])
        return replace(packed, ys=edges[: len(cells)])

    first = cell_grid(shared.source, plane.source, 0, size)
    begin = direction.at(first.right, first.bottom)[0] + shared.gap if first else 0
    last = cell_grid(shared.out, plane.out, begin, out_size)
    arrows: list[Item] = []
    if first and last:
        for n, line in enumerate(lines):
            arrows += _arrows(plane.links.get(line, ()), first, last, n, direction)
    for present in filter(None, (first, last)):
        yield from _bands(present, direction)
    yield from arrows
    above = _gutter(plane.links.get(lines[0], ())) if direction is RIGHT else 0
    for grid, name in zip((first, last), plane.names, strict=True):
        if grid:
            yield from _labels(grid, name, plane.row_axis, lines, direction, grid is last, above)
            yield from grid.items()


def _bands(cell_grid: CellGrid, direction: Direction) -> Iterator[Item]:
    """The tracks part an array's lines, so a band joins the cells that were neighbours across each."""
    width = cell_grid.size.width
    along, across = (cell_grid.ys, cell_grid.xs) if direction is DOWN else (cell_grid.xs, cell_grid.ys)
    length, breadth = direction.at(width, HEIGHT)
    for start, (before, after) in itertools.product(along, itertools.pairwise(across)):
        corner = direction.at(start + _BAND_INSET, before + breadth)
        size = direction.at(length - 2 * _BAND_INSET, after - before - breadth)
        yield Box(*corner, *size, None, "muted-fill", 0)


def _arrows(
    links: Sequence[_Arrow], source: CellGrid, out: CellGrid, line: int, direction: Direction
) -> Iterator[Item]:
    def port(cell_grid: CellGrid, position: int) -> tuple[float, float]:
        """The middle of a cell's edge on the side of the tracks."""
        column_, row = (int(n) for n in direction.at(position, line))
        breadth = direction.at(cell_grid.size.width, HEIGHT)[1]
        return direction.moved(cell_grid.middle_of(row, column_), across=-breadth / 2)

    reach = max((link.junction.reach for link in links), default=0)
    # The arrow that starts first runs outermost, so that none cross as they leave.
    nested = sorted(links, key=lambda link: (-link.start, link.end))
    losers_first = sorted(enumerate(nested, 1), key=lambda pair: pair[1].write not in pair[1].junction.lost)
    for track, link in losers_first:
        start, end = port(source, link.start), link.junction.end_of(link.write, port(out, link.end))
        across = direction.at(*start)[1] - reach - track * _TRACK_PITCH + 2
        corners = (direction.at(direction.at(*point)[0], across) for point in (start, end))
        yield from link.junction.wire(link.write, Trail.leaving(start).through(*corners, end))
    for position, junction in {link.end: link.junction for link in links}.items():
        yield from junction.operator(port(out, position))


def _labels(
    cell_grid: CellGrid,
    name: str,
    row_axis: int,
    lines: range,
    direction: Direction,
    is_out: bool,
    above: float,
) -> Iterator[Text]:
    """Titles and rulers keep to the sides that the tracks leave free. `above` is the room of those on top."""
    rows, columns = len(cell_grid.ys), len(cell_grid.xs)
    if direction is DOWN:
        yield from cell_grid.row_ruler([row_axis], range(rows), after=True)
        if is_out:
            yield from cell_grid.title(cell_grid.bottom + LINE - 2, name=name)
        else:
            yield from cell_grid.column_ruler(lines[:columns])
            yield from cell_grid.title(cell_grid.top - 3 * LINE + 4, name=name)
    else:
        yield from cell_grid.title(cell_grid.top - above - LINE + 2, "right" if is_out else "left", name)
        yield from cell_grid.column_ruler(below=True)
        yield from cell_grid.row_ruler([row_axis], lines[:rows], after=is_out)
