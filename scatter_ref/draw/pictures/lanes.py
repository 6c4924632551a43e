"""For a call in which each write fills one cell of a vector, one row or one column.

Lanes run with the flow. On one side of the arrows a lane is a write, and on the other a place in the target.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.remembering import remembered
from ...words.arithmetic import beside
from ...words.story import Story
from ...words.wording import say
from ..layout import enclosed, moved
from ..parts.arrows import DOWN, RIGHT, Direction, Trail
from ..parts.brackets import brackets
from ..parts.cell_grid import LINE, CellGrid, Spill
from ..parts.cells import GAP, CellSize, pill_width
from ..parts.junctions import OPERATOR_REACH, STRAIGHT_END, Junction, dropped
from ..parts.sheet import Sheet
from ..parts.sheets import CallSheets
from ..scene import Item, Point, Tag, Text
from . import sides
from .picture import MOST_CROSSING, Picture, Says, Space

_MOST_PLACES = 12
# The blank that sets the lane of dropped writes apart from the array, in lanes.
_GHOST_GAP = 0.3
_CLEAR = 3


@dataclass(frozen=True)
class _Places:
    """The target's side. `cells[lane]` are flat cells, and `lane_of[write]` is None for a dropped write."""

    direction: Direction
    cells: list[list[int]]
    lane_of: Mapping[int, int | None]
    has_ruler_after: bool

    def cell_grid(self, sheet: Sheet, corner: Point, size: CellSize) -> CellGrid:
        rows = self.cells if self.direction is RIGHT else np.transpose(self.cells).tolist()
        return CellGrid.packed(sheet, rows, corner, size if self.direction is DOWN else None)

    @property
    def ghost(self) -> float:
        """The lane of dropped writes."""
        return len(self.cells) + _GHOST_GAP + self.has_ruler_after


def lanes(sheets: CallSheets, space: Space, direction: Direction) -> Picture | None:
    places = _places(sheets.story, direction)
    if places is None:
        return None
    return _reading(sheets, places, space) if sheets.story.plan.is_gather else _writing(sheets, places, space)


@remembered
def _places(story: Story, direction: Direction) -> _Places | None:
    target = story.plan.target
    if story.trace.write_count > MOST_CROSSING or (direction is DOWN and target.ndim > 2):
        return None
    matrix = np.arange(target.size).reshape(-1, target.shape[-1])
    cells = (matrix.T if direction is DOWN or target.ndim == 1 else matrix).tolist()
    filled = {n: write.cells.tolist() for n, write in story.writes.items()}
    if len(cells) > _MOST_PLACES or not all(filled[n] in cells for n, w in story.writes.items() if w.lands):
        return None
    lane_of = {n: cells.index(own) if own in cells else None for n, own in filled.items()}
    return _Places(direction, cells, lane_of, has_ruler_after=direction is DOWN and target.ndim == 2)


@remembered
def _junctions(places: _Places, story: Story) -> Mapping[int, Junction]:
    hit = sorted({lane for lane in places.lane_of.values() if lane is not None})
    return {lane: Junction.at(story, places.cells[lane], places.direction) for lane in hit}


def _writing(sheets: CallSheets, places: _Places, space: Space) -> Picture:
    story, direction = sheets.story, places.direction
    junctions = _junctions(places, story)
    tokens = (pill_width("a", value) for value in sides.token_values(story).values())
    least = [space.spacing.lane, *tokens, *(junction.breadth - GAP for junction in junctions.values())]
    size = _lane_size([sheets.out, sheets.spread, *sheets.indices], least)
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

    for n, lane in _losers_first(places, junctions):
        start = middle(n + shift)
        trail = Trail.leaving(direction.at(side.depth + _CLEAR, start))
        if lane is None:
            end = direction.at(edge - 5, middle(places.ghost))
        else:
            rivals = [
                middle(other + shift) for other in junctions[lane].writes if other not in junctions[lane].lost
            ]
            end = junctions[lane].end_of(
                n, direction.at(edge, middle(lane)), start - rivals[0] if rivals else -1
            )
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
    items += [*texts, *out.items(lettered=not annotated), *_ghost(story, places, edge, middle(places.ghost))]
    if annotated:
        items += _annotations(story, places, out, texts)
        beyond = max(item.bounds[2] for item in items) + LINE
        items += (replace(name, x=beyond) for name in axis_names)
    items += list(brackets(story, out, items))
    says: Says = "arithmetic" if annotated else "sources"
    return Picture(enclosed(items), side.holds, says, direction is RIGHT, out.top)


def _reading(sheets: CallSheets, places: _Places, space: Space) -> Picture | None:
    story, direction = sheets.story, places.direction
    size = _lane_size([sheets.target, sheets.out], [space.spacing.lane])
    side = sides.of_sheets([sheets.out], direction, size, "right")
    if side is None:
        return None
    source = places.cell_grid(sheets.target, (0, 0), size)
    depth = direction.at(source.right, source.bottom)[0]
    junctions = {
        n: Junction(story, direction, (n,)) for n, lane in places.lane_of.items() if lane is not None
    }
    bent = depth + space.spacing.swerve
    edge = bent + STRAIGHT_END
    items = [*labels(source, direction, is_last=False, ruled=True), *source.items()]
    for n, junction in junctions.items():
        start, end = (sides.lane_middle(lane or 0, direction, size) for lane in (places.lane_of[n], n))
        trail = Trail.leaving(direction.at(depth + _CLEAR, start)).swerve(direction.at(bent, end), direction)
        items += junction.wire(n, trail.through(junction.end_of(n, direction.at(edge, end))))
    items += moved(side.items, direction.at(edge, 0))
    return Picture(enclosed(items), frozenset({"target"}), in_rows=direction is RIGHT)


def _lane_size(sheets: Sequence[Sheet], least_widths: Sequence[int]) -> CellSize:
    widest = max([*(sheet.size.width for sheet in sheets), *least_widths])
    return CellSize(widest, min(sheet.size.font for sheet in sheets))


def _losers_first(places: _Places, junctions: Mapping[int, Junction]) -> list[tuple[int, int | None]]:
    """Dashed arrows go underneath."""
    lost = {n for junction in junctions.values() for n in junction.lost}
    return sorted(places.lane_of.items(), key=lambda pair: pair[0] not in lost)


def labels(cell_grid: CellGrid, direction: Direction, is_last: bool, ruled: bool) -> list[Text]:
    """The title and rulers of the target or of `out`, on the sides that the arrows leave free."""
    shape = cell_grid.sheet.array.shape
    if direction is DOWN:
        ruler = cell_grid.column_ruler(len(shape) - 1, range(shape[-1]), below=is_last)
        rows = cell_grid.row_ruler([0], range(shape[0]), after=True) if len(shape) == 2 else []
        return [*cell_grid.title_before(-sides.TITLE_GAP), *ruler, *rows]
    leading = shape[:-1] or shape
    places = [",".join(map(str, position)) for position in np.ndindex(leading)]
    rows = cell_grid.row_ruler(range(len(leading)), places, after=is_last) if ruled else []
    spill: Spill = "right" if is_last else "left"
    if len(shape) == 1 or not ruled:
        return [*cell_grid.title_above(spill), *rows]
    return [
        *cell_grid.title(-3 * LINE + 4, spill),
        *cell_grid.column_ruler(len(shape) - 1, range(shape[-1])),
        *rows,
    ]


def _as_subscripts(texts: Sequence[Text], out: CellGrid) -> list[Text]:
    """A row's number leads into its arithmetic, so the name of the axis must stand beyond both."""
    kept = (text for text in texts if not text.upright)
    return [replace(text, text=f"[{text.text}]") if text.y > out.top else text for text in kept]


def _ghost(story: Story, places: _Places, edge: float, across: float) -> Iterator[Item]:
    """A word where dropped writes end, apart from the array and with no cell."""
    writes = tuple(n for n, lane in places.lane_of.items() if lane is None)
    if writes:
        at = (edge + 2, across) if places.direction is RIGHT else (across - 20, edge + 10)
        yield Text(*at, say("cell.dropped"), 12, "muted", mono=False, tag=Tag("arrow", story.number, writes))


def _annotations(story: Story, places: _Places, out: CellGrid, texts: Sequence[Text]) -> Iterator[Text]:
    x = math.ceil(max([out.right, *(text.bounds[2] for text in texts if text.y > out.top)])) + 7
    for lane, cells in enumerate(places.cells):
        y, writes = out.middle_of(lane, 0)[1], story.writes_at(cells[0])
        if writes:
            yield Text(x, y, beside(story, cells), 12, tag=Tag("verdict", story.number, writes))
        else:
            word = say("cell.no update" if story.plan.implicit_target else "cell.kept")
            yield Text(x, y, word, 12, "muted", mono=False)
