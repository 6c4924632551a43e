"""For a call in which each write fills one cell of a vector, one row or one column.

A *lane* is one row or column of the picture, which runs with the arrows. On one side of them it holds
a write, and on the other a place in the target.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.weak_cache import remembered
from ...words.arithmetic import beside
from ...words.story import Story
from ...words.wording import say
from ..layout import enclosed, moved
from ..parts.arrows import DOWN, RIGHT, Direction, Trail
from ..parts.brackets import brackets
from ..parts.cell_grid import LINE, CellGrid, Spill
from ..parts.cells import GAP, CellSize, pill_width
from ..parts.junctions import OPERATOR_REACH, STRAIGHT_END, Junction, dropped, dropped_label
from ..parts.sheet import Sheet
from ..parts.sheets import CallSheets
from ..scene import Point, Tag, Text
from . import sides
from .picture import MOST_CROSSING, Picture, Says, Space

_MOST_PLACES = 12
# The blank that sets the lane of dropped writes apart from the array, in lanes.
_DROPPED_GAP = 0.3
_CLEAR = 3


@dataclass(frozen=True)
class _TargetLanes:
    """The target's side. `cells[lane]` are flat cells, and `lane_of[write]` is None for a dropped write."""

    direction: Direction
    cells: list[list[int]]
    lane_of: Mapping[int, int | None]

    def cell_grid(self, sheet: Sheet, corner: Point, size: CellSize) -> CellGrid:
        rows = self.cells if self.direction is RIGHT else np.transpose(self.cells).tolist()
        return CellGrid.packed(sheet, rows, corner, size if self.direction is DOWN else None)


def whole_slices(sheets: CallSheets, space: Space, direction: Direction) -> Picture | None:
    places = _target_lanes(sheets.story, direction)
    if places is None:
        return None
    return _reading(sheets, places, space) if sheets.story.plan.is_gather else _writing(sheets, places, space)


@remembered
def _target_lanes(story: Story, direction: Direction) -> _TargetLanes | None:
    target = story.plan.target
    if story.trace.write_count > MOST_CROSSING or (direction is DOWN and target.ndim > 2):
        return None
    matrix = np.arange(target.size).reshape(-1, target.shape[-1])
    cells = (matrix.T if direction is DOWN or target.ndim == 1 else matrix).tolist()
    filled = {n: write.cells.tolist() for n, write in story.writes.items()}
    if len(cells) > _MOST_PLACES or not all(filled[n] in cells for n, w in story.writes.items() if w.lands):
        return None
    lane_of = {n: cells.index(own) if own in cells else None for n, own in filled.items()}
    return _TargetLanes(direction, cells, lane_of)


@remembered
def _junctions(places: _TargetLanes, story: Story) -> Mapping[int, Junction]:
    hit = sorted({lane for lane in places.lane_of.values() if lane is not None})
    return {lane: Junction.at(story, places.cells[lane], places.direction) for lane in hit}


def _writing(sheets: CallSheets, places: _TargetLanes, space: Space) -> Picture:
    story, direction = sheets.story, places.direction
    junctions = _junctions(places, story)
    tokens = (pill_width("a", value) for value in sides.token_values(story).values())
    least = [space.spacing.lane, *tokens, *(junction.breadth - GAP for junction in junctions.values())]
    size = CellSize.common(*(sheet.size for sheet in (sheets.out, sheets.spread, *sheets.indices))).widened(
        *least
    )
    side = sides.sources(sheets, direction, size, space.with_inputs)
    reach = max((junction.reach for junction in junctions.values()), default=STRAIGHT_END)
    # Panels that flow down have their results level, with or without operators.
    edge = side.depth + space.spacing.swerve + max(reach, OPERATOR_REACH if direction is DOWN else 0)
    bent = edge - reach
    # Tokens are centred over the target, but sheets keep one left edge with it.
    shift = (len(places.cells) - side.lanes) / 2 if direction is DOWN and not side.holds else 0
    items = moved(side.items, direction.at(0, shift * size.pitch))

    def middle(lane: float) -> float:
        return sides.lane_middle(lane, direction, size)

    # Dropped writes end there. A ruler of rows takes a lane's room.
    beyond_last = middle(len(places.cells) + _DROPPED_GAP + (direction is DOWN and story.result.ndim == 2))
    # Dashed arrows go underneath.
    lost = {n for junction in junctions.values() for n in junction.lost}
    for n, lane in sorted(places.lane_of.items(), key=lambda pair: pair[0] not in lost):
        start = middle(n + shift)
        trail = Trail.leaving(direction.at(side.depth + _CLEAR, start))
        if lane is None:
            end = direction.at(edge - 5, beyond_last)
        else:
            rivals = [middle(other + shift) for other in junctions[lane].writes if other not in lost]
            aside = start - rivals[0] if rivals else -1
            end = junctions[lane].end_of(n, direction.at(edge, middle(lane)), aside)
        trail = trail.swerve(direction.at(bent, direction.at(*end)[1]), direction).through(end)
        items += dropped(story, n, trail) if lane is None else junctions[lane].wire(n, trail)
    for lane, junction in junctions.items():
        items += junction.operator(direction.at(edge, middle(lane)))

    out = places.cell_grid(sheets.out, direction.at(edge, 0), size)
    annotated = space.spacing.annotated and direction is RIGHT
    texts = labels(out, direction, is_last=True, ruled=not (space.beside_target and story.result.ndim == 2))
    axis_names = [text for text in texts if text.upright]
    if annotated:
        texts = _as_subscripts(texts, out)
    word_at = (edge + 2, beyond_last) if direction is RIGHT else (beyond_last - 20, edge + 10)
    items += [*texts, *out.items(lettered=not annotated), *dropped_label(story, word_at)]
    if annotated:
        items += _annotations(story, places, out, texts)
        beyond = max(item.bounds[2] for item in items) + LINE
        items += (replace(name, x=beyond) for name in axis_names)
    items += list(brackets(story, out, items))
    says: Says = "arithmetic" if annotated else "sources"
    return Picture(enclosed(items), side.holds, says, direction is RIGHT, out.top)


def _reading(sheets: CallSheets, places: _TargetLanes, space: Space) -> Picture | None:
    story, direction = sheets.story, places.direction
    size = CellSize.common(sheets.target.size, sheets.out.size).widened(space.spacing.lane)
    side = sides.of_sheets([sheets.out], direction, size, "right")
    if side is None:
        return None
    source = places.cell_grid(sheets.target, (0, 0), size)
    depth = direction.at(source.right, source.bottom)[0]
    bent = depth + space.spacing.swerve
    edge = bent + STRAIGHT_END
    items = [*labels(source, direction, is_last=False, ruled=True), *source.items()]
    for n, lane in places.lane_of.items():
        if lane is None:
            continue
        start, end = (sides.lane_middle(each, direction, size) for each in (lane, n))
        junction = Junction(story, direction, (n,))
        trail = Trail.leaving(direction.at(depth + _CLEAR, start)).swerve(direction.at(bent, end), direction)
        items += junction.wire(n, trail.through(junction.end_of(n, direction.at(edge, end))))
    items += moved(side.items, direction.at(edge, 0))
    return Picture(enclosed(items), frozenset({"target"}), in_rows=direction is RIGHT)


def labels(cell_grid: CellGrid, direction: Direction, is_last: bool, ruled: bool) -> list[Text]:
    """The title and rulers of the target or of `out`, on the sides that the arrows leave free."""
    is_vector = cell_grid.sheet.array.ndim == 1
    if direction is DOWN:
        rows = [] if is_vector else cell_grid.ruler_of_all_rows(after=True)
        return [*cell_grid.title_before(-sides.TITLE_GAP), *cell_grid.column_ruler(below=is_last), *rows]
    rows = cell_grid.ruler_of_all_rows(after=is_last) if ruled else []
    spill: Spill = "right" if is_last else "left"
    if is_vector or not ruled:
        return [*cell_grid.title_above(spill), *rows]
    return [*cell_grid.title(-3 * LINE + 4, spill), *cell_grid.column_ruler(), *rows]


def _as_subscripts(texts: Sequence[Text], out: CellGrid) -> list[Text]:
    """A row's number leads into its arithmetic, so the name of the axis must stand beyond both."""
    kept = (text for text in texts if not text.upright)
    return [replace(text, text=f"[{text.text}]") if text.y > out.top else text for text in kept]


def _annotations(story: Story, places: _TargetLanes, out: CellGrid, texts: Sequence[Text]) -> Iterator[Text]:
    x = math.ceil(max([out.right, *(text.bounds[2] for text in texts if text.y > out.top)])) + 7
    for lane, cells in enumerate(places.cells):
        y, writes = out.middle_of(lane, 0)[1], story.writes_at(cells[0])
        if writes:
            yield Text(x, y, beside(story, cells), 12, tag=Tag("verdict", story.number, writes))
        else:
            word = say("cell.no update" if story.plan.implicit_target else "cell.kept")
            yield Text(x, y, word, 12, "muted", mono=False)
