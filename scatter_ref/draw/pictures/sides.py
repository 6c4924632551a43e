"""The side of a picture that has one lane for each write: its index and update, or a token for them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.weak_cache import remembered
from ...words.numbers import number
from ...words.story import Story
from ..layout import moved
from ..metrics import text_width
from ..parts.arrows import RIGHT, Direction
from ..parts.cell_grid import CellGrid, Spill
from ..parts.cells import GAP, HEIGHT, PILL_HEIGHT, ROW_PITCH, CellSize, pill, pill_width
from ..parts.sharing import Role
from ..parts.sheet import Sheet
from ..parts.sheets import CallSheets, write_style
from ..scene import Item, Tag, Text

_BETWEEN_SHEETS, _BETWEEN_TITLES = 14, 9
_BETWEEN_BANDS = 12
_MOST_LANES = 12
TITLE_GAP = 10


@dataclass(frozen=True)
class WriteSide:
    """Items that begin at 0 along the flow and are `depth` deep, with lane 0 beginning at 0 across it."""

    items: Sequence[Item]
    depth: float
    lanes: int
    holds: frozenset[Role] = frozenset()


def lined_up(sheet: Sheet, direction: Direction) -> list[list[int]] | None:
    """The sheet's cells in rows and columns, if lane n across `direction` holds just those of write n."""
    if sheet.array.ndim not in (1, 2) or not 0 < sheet.array.size == len(sheet.cells):
        return None
    # A vector runs across the lanes, or along the only one.
    whole = sheet.numbered
    for cells in [whole] if whole.ndim == 2 else [whole[:, None], whole[None]]:
        lanes = (cells if direction is RIGHT else cells.T).tolist()
        tags = [(n, tag) for n, lane in enumerate(lanes) for flat in lane if (tag := sheet.styles[flat].tag)]
        is_spare = sheet.array.ndim == 1 and len(lanes) == 1 and len(tags) < sheet.array.size
        if tags and all(tag.writes == (n,) for n, tag in tags) and len(lanes) <= _MOST_LANES and not is_spare:
            return cells.tolist()
    return None


def in_rows(sheets: Sequence[Sheet], spill: Spill = "both") -> WriteSide | None:
    """Sheets side by side with a row for each write. None if one of them has no such rows.

    The title of the last may `spill` only away from the arrows.
    """
    items: list[Item] = []
    x, depth, titles_end, lanes = 0.0, 0.0, 0.0, 0
    caption_lines = int(any(sheet.gives for sheet in sheets))
    for sheet in sheets:
        if (cells := lined_up(sheet, RIGHT)) is None:
            return None
        gives = sheet.gives if len(sheet.gives) == len(cells[0]) else ()
        captions = [Text(0, -10, text, 12, "ink", "middle") for text in gives]
        size = sheet.size.widened(*(math.ceil(caption.width) + GAP for caption in captions))
        cell_grid = CellGrid.packed(sheet, cells, size=size)
        title = cell_grid.title_above(spill if sheet is sheets[-1] else "both", caption_lines)
        captions = [replace(text, x=cell_grid.middle_of(0, n)[0]) for n, text in enumerate(captions)]
        if items:
            # Titles keep clear of titles, and cells of cells.
            after_title = titles_end + _BETWEEN_TITLES - min(text.bounds[0] for text in title)
            x = math.ceil(max(depth + _BETWEEN_SHEETS, after_title))
        items += moved([*title, *captions, *cell_grid.items()], (x, 0))
        depth, lanes = x + cell_grid.right, max(lanes, len(cells))
        titles_end = x + max(text.bounds[2] for text in title)
    return WriteSide(items, depth, lanes) if sheets else None


def _in_columns(sheets: Sequence[Sheet], size: CellSize) -> WriteSide | None:
    items: list[Item] = []
    y, lanes = 0.0, 0
    for sheet in sheets:
        if (cells := lined_up(sheet, Direction.DOWN)) is None:
            return None
        cell_grid = CellGrid.packed(sheet, cells, (0, y), size)
        items += [*cell_grid.title_before(-TITLE_GAP), *cell_grid.items()]
        y, lanes = cell_grid.bottom + _BETWEEN_BANDS, max(lanes, len(cells[0]))
    return WriteSide(items, y - _BETWEEN_BANDS, lanes)


def of_sheets(
    sheets: Sequence[Sheet], direction: Direction, size: CellSize, spill: Spill
) -> WriteSide | None:
    return in_rows(sheets, spill) if direction is RIGHT else _in_columns(sheets, size)


def sources(sheets: CallSheets, direction: Direction, size: CellSize, with_inputs: bool) -> WriteSide:
    """Where a scatter's arrows start. `size` is that of a lane of a picture that flows down."""
    return _sources(sheets, direction, CellSize() if direction is RIGHT else size, with_inputs)


@remembered
def _sources(sheets: CallSheets, direction: Direction, size: CellSize, with_inputs: bool) -> WriteSide:
    assert sheets.updates is not None
    # One number that fills whole slices is shown best by tokens.
    fills = sheets.updates.array.size == 1 and sheets.story.plan.address.size > len(sheets.story.writes)
    if with_inputs and not fills:
        carried = sheets.spread if sheets.story.shares_updates else sheets.updates
        held: set[Role] = set() if sheets.story.shares_updates else {"updates"}
        if side := of_sheets([*sheets.indices, carried], direction, size, "left"):
            return replace(side, holds=frozenset({*held, "indices"}))
        if side := of_sheets([carried], direction, size, "left"):
            return replace(side, holds=frozenset(held))
    return _tokens(sheets.story, direction, size)


@remembered
def token_values(story: Story) -> Mapping[int, str]:
    """What each token shows besides its letter: the value, if the write has just one."""
    trace = story.trace
    return {
        n: number(trace.values[write.elements[0]]) if np.ptp(trace.source_of(write.elements)) == 0 else ""
        for n, write in story.writes.items()
    }


def _tokens(story: Story, direction: Direction, size: CellSize) -> WriteSide:
    values = token_values(story)
    has_values = any(values.values())
    width = max(pill_width("a", value) for value in values.values()) if has_values else text_width("a", 13)
    depth = direction.at(math.ceil(width), PILL_HEIGHT)[0]

    def token(n: int) -> Iterator[Item]:
        tag = Tag("update", story.number, (n,))
        x, y = direction.at(depth / 2, lane_middle(n, direction, size))
        if has_values:
            style = write_style(story, n, tag, lost=all(map(story.loses, story.writes[n].elements)))
            yield from pill(style, values[n], width).items(x - width / 2, y - PILL_HEIGHT / 2)
        else:
            yield Text(x, y, story.letters[n], 13, "ink", "middle", bold=True, tag=tag)

    return WriteSide([item for n in story.writes for item in token(n)], depth, len(values))


def lane_middle(lane: float, direction: Direction, size: CellSize) -> float:
    return lane * ROW_PITCH + HEIGHT / 2 if direction is RIGHT else lane * size.pitch + size.width / 2
