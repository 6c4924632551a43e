"""For writes to any cells: each arrow runs in the gutter above a row, and turns into its cell."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...words.story import Story
from ..layout import enclosed, moved
from ..parts.arrows import DOWN, RIGHT, Trail
from ..parts.brackets import brackets
from ..parts.cell_grid import LINE, CellGrid
from ..parts.cells import GAP, HEIGHT, ROW_PITCH, CellSize
from ..parts.junctions import STRAIGHT_END, Junction, dropped, dropped_label
from ..parts.risers import Course, risers
from ..parts.sheet import Sheet
from ..parts.sheets import CallSheets
from ..scene import Box, Item, Point, Tag, Text
from . import sides
from .picture import MOST_CROSSING, Picture, Space

_MOST_ENDS = 16
_MOST_ROWS = 8
_TRACK_PITCH = 8
_FORK = 6
# How far the outline of a dropped window reaches past the last column.
_OVERHANG = 18
_BETWEEN_PLANES = 10
_CLEAR = 3

# For each row of the target, the columns that each write reaches there.
Reached = Mapping[int, Mapping[int, Sequence[int]]]
# The height of the track of each (row, write).
Tracks = Mapping[tuple[int, int], float]


def any_cells(sheets: CallSheets, space: Space) -> Picture | None:
    story, target = sheets.story, sheets.story.plan.target
    is_few = story.trace.write_count <= MOST_CROSSING and story.plan.address.size <= _MOST_ENDS
    if not is_few or target.size // target.shape[-1] > _MOST_ROWS:
        return None
    reached: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for n, write in story.writes.items():
        for flat in write.cells[write.cells >= 0].tolist():
            reached[flat // target.shape[-1]][n].append(flat % target.shape[-1])
    return _reading(sheets, reached, space) if story.plan.is_gather else _writing(sheets, reached, space)


def _writing(sheets: CallSheets, reached: Reached, space: Space) -> Picture:
    story, columns = sheets.story, sheets.story.plan.target.shape[-1]
    junctions = {
        divmod(flat, columns): Junction.at(story, [flat], DOWN)
        for flat in np.flatnonzero(story.trace.counts).tolist()
    }
    size = sheets.out.size.widened(*(junction.breadth - GAP for junction in junctions.values()))
    side = sides.sources(sheets, RIGHT, size, space.with_inputs)
    bent = side.depth + space.spacing.swerve
    # An old value reaches back to the left of the first column.
    in_first_column = (junction for (_, column), junction in junctions.items() if column == 0)
    margin = max([8, *(math.ceil(junction.left_reach - size.width / 2) for junction in in_first_column)])
    reach = {row: max(j.reach for (r, _), j in junctions.items() if r == row) for row in reached}
    # The nearest cell has the lowest track, so that no arrow crosses another as it drops.
    out, tracks = _spaced(sheets.out, size, bent + margin, reached, reach, min, side.lanes)
    outside = max(out.bottom + 3 * LINE, sides.lane_middle(max(story.dropped, default=0), RIGHT, size))
    courses = {
        n: Course(
            [sides.lane_middle(n, RIGHT, size)], [outside] if n in story.dropped else _heights(tracks, n)
        )
        for n in story.writes
    }
    xs = risers({n: course for n, course in courses.items() if course.ends}, side.depth + _CLEAR, bent)

    def leaving(n: int, y: float, *then: Point) -> Trail:
        start = courses[n].starts[0]
        return Trail.leaving((side.depth + _CLEAR, start)).through((xs[n], start), (xs[n], y), *then)

    items = list(side.items)
    ends = [
        (n, row, column) for row, writes in reached.items() for n, own in writes.items() for column in own
    ]
    for n, row, column in sorted(ends, key=lambda end: not junctions[end[1:]].stops(end[0])):
        junction, y = junctions[row, column], tracks[row, n]
        end = junction.end_of(n, _top_of(out, row, column))
        trail = leaving(n, y, (end[0], y), end)
        solid = [c for c in reached[row][n] if not junctions[row, c].stops(n)]
        if junction.stops(n) and solid:
            # The dashes begin where they leave the write's solid line.
            fork = min(end[0], _top_of(out, row, max(solid))[0]) - _FORK
            trail = Trail.leaving((fork, y)).through((end[0], y), end)
        items += junction.wire(n, trail)
    for (row, column), junction in junctions.items():
        items += junction.operator(_top_of(out, row, column))
    windows = {n: box for n in story.dropped if (box := _overhang(story, n, out))}
    items += [
        *_labels(out, tracks, ruler_after=True, overhang=bool(windows)),
        *out.items(),
        *windows.values(),
    ]
    for n in story.dropped:
        x = out.right + _OVERHANG / 2 + 1 if n in windows else bent + 10
        up = [(x, windows[n].bounds[3] + _CLEAR)] if n in windows else []
        items += dropped(story, n, leaving(n, outside, (x, outside), *up))
    items += dropped_label(story, (bent + 17, outside + LINE * 0.7 * bool(windows)))
    items += list(brackets(story, out, items))
    return Picture(enclosed(items), side.holds, in_rows=True)


def _overhang(story: Story, n: int, out: CellGrid) -> Box | None:
    """The outline of a dropped window that starts in a row of `out`, and runs past its end."""
    write, address = story.writes[n], story.plan.address
    if address.style != "window" or story.plan.is_flat:
        return None
    starts = {lookup.axis: lookup.given if lookup.used is None else lookup.used for lookup in write.lookups}
    position = []
    for axis, (coordinate, size) in enumerate(zip(address.coordinates, address.target_shape, strict=True)):
        at = 0 if coordinate.along is None else write.position[coordinate.along]
        position.append(starts.get(axis, coordinate.start) + (at or 0))
        spans_rows = at is None and axis < story.plan.target.ndim - 1 and coordinate.extent(address.shape) > 1
        if spans_rows or not 0 <= position[-1] < size:
            return None
    row, column = divmod(out.sheet.flat(position), len(out.xs))
    left, tag = out.xs[column] - 1.5, Tag("arrow", story.number, (n,))
    return Box(left, out.ys[row] - 2, out.right + _OVERHANG - left, HEIGHT + 4, "muted", None, 6, 2, tag=tag)


def _reading(sheets: CallSheets, reached: Reached, space: Space) -> Picture | None:
    story = sheets.story
    side = sides.in_rows([sheets.out], "right")
    if side is None:
        return None
    reach, size = dict.fromkeys(reached, 6), sheets.target.size
    source, tracks = _spaced(sheets.target, size, 0, reached, reach, lambda own: -max(own), side.lanes)
    bent = source.right + space.spacing.swerve
    edge = bent + STRAIGHT_END
    items: list[Item] = [*_labels(source, tracks, ruler_after=False), *source.items()]
    courses = {n: Course(_heights(tracks, n), [sides.lane_middle(n, RIGHT, size)]) for _, n in tracks}
    xs = risers(courses, source.right, bent)
    for (row, n), y in tracks.items():
        junction, lane = Junction(story, RIGHT, (n,)), courses[n].ends[0]
        for column in reached[row][n]:
            start = _top_of(source, row, column)
            corners = (start[0], y), (xs[n], y), (xs[n], lane)
            items += junction.wire(
                n, Trail.leaving(start).through(*corners, junction.end_of(n, (edge, lane)))
            )
    items += moved(side.items, (edge, 0))
    return Picture(enclosed(items), frozenset({"target"}), in_rows=True)


def _heights(tracks: Tracks, write: int) -> list[float]:
    return [y for (_, own), y in tracks.items() if own == write]


def _spaced(
    sheet: Sheet,
    size: CellSize,
    left: float,
    reached: Reached,
    reach: Mapping[int, float],
    nearest: Callable[[Sequence[int]], int],
    lanes: int,
) -> tuple[CellGrid, Tracks]:
    """The target with a gutter above each row that needs one, and the tracks in them.

    It is centred on the `lanes` of the writes. Of two writes, the `nearest` has the lower track.
    """
    shape = sheet.array.shape
    rows = sheet.numbered.reshape(-1, shape[-1]).tolist()
    tracks: dict[tuple[int, int], float] = {}
    tops, y = [], 0.0
    for row in range(len(rows)):
        if row and len(shape) > 2 and row % shape[-2] == 0:
            y += _BETWEEN_PLANES
        writes = sorted(reached.get(row, ()), key=lambda n: nearest(reached[row][n]))
        if writes:
            y += _TRACK_PITCH * len(writes) + reach[row]
            tracks |= {
                (row, n): y - reach[row] - _TRACK_PITCH * (track + 0.5) for track, n in enumerate(writes)
            }
        tops.append(y)
        y += ROW_PITCH
    shift = (lanes * ROW_PITCH - y) // 2
    cell_grid = replace(CellGrid.packed(sheet, rows, (left, 0), size), ys=[top + shift for top in tops])
    return cell_grid, {key: height + shift for key, height in tracks.items()}


def _top_of(cell_grid: CellGrid, row: int, column: int) -> Point:
    return DOWN.moved(cell_grid.middle_of(row, column), -HEIGHT / 2)


def _labels(cell_grid: CellGrid, tracks: Tracks, ruler_after: bool, overhang: bool = False) -> list[Text]:
    top = min([cell_grid.top, *tracks.values()])
    title = cell_grid.title(top - LINE + 1, "right" if ruler_after else "left")
    rows = cell_grid.ruler_of_all_rows(ruler_after) if cell_grid.sheet.array.ndim > 1 else []
    return [
        *title,
        *cell_grid.column_ruler(below=True),
        *(text.moved(_OVERHANG * overhang, 0) for text in rows),
    ]
