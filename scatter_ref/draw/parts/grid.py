"""An array of any rank and size, with its name, shape, rulers and axis names."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from ...core.arrays import position_of
from ...words.wording import say
from ..layout import Region, centred, code, column, enclosed, framed, label, prose, wrap
from ..metrics import text_width
from ..scene import Box, Item, Text
from .cell_grid import NAME_SIZE, CellGrid
from .cells import GAP, HEIGHT, ROW_PITCH, CellSize
from .sheet import MOST_PLANAR_AXES, Sheet

# The room of a run of rows or columns that is folded away.
_FOLD = 20
_EMPTY_WIDTH = 56
_LEAST_NOTE_WIDTH = 150
# Of a ruler of rows, besides its numbers.
_RULER_WIDTH = 23


def grid(sheet: Sheet, width: float) -> Region:
    return headed(sheet, _body(sheet, width), width)


def headed(sheet: Sheet, body: Region, width: float) -> Region:
    """Its cells between its name and its notes."""
    notes = [sheet.note] if sheet.note else []
    if hidden := sheet.array.size - len(sheet.cells):
        notes.append(say("array.hidden", count=hidden, size=sheet.array.size))
    name = code(sheet.name, width, NAME_SIZE, bold=True)
    shape = code(sheet.shape_text, width, 12, "muted" if sheet.wrong_axis is None else "error")
    heading = wrap([name, shape], width, gap=7, align=0.5, leading=0)
    room = min(width, max(body.width, heading.width, _LEAST_NOTE_WIDTH))
    return column([heading, body, *(prose(note, room, 12, centre=True) for note in notes)], gap=2, align=0.5)


def _body(sheet: Sheet, width: float) -> Region:
    array = sheet.array
    if not array.size:
        word = Text(_EMPTY_WIDTH / 2, HEIGHT / 2, say("array.empty"), 12, "muted", "middle")
        return enclosed([Box(0, 0, _EMPTY_WIDTH, HEIGHT, "line"), word])
    if array.ndim == 0:
        return _single(sheet, 0)
    if array.ndim <= 2:
        return plane(sheet, (), width)
    if array.ndim <= MOST_PLANAR_AXES:
        groups = (wrap(planes, width, gap=12) for planes in _planes(sheet, width))
        return wrap(groups, width, gap=12 if array.ndim == 3 else 28)
    return wrap((_coordinate_cell(sheet, flat, width) for flat in sheet.cells), width, gap=10, leading=12)


def _single(sheet: Sheet, flat: int) -> Region:
    return enclosed(CellGrid.packed(sheet, [[flat]]).items())


def _coordinate_cell(sheet: Sheet, flat: int, width: float) -> Region:
    position = ",".join(map(str, position_of(flat, sheet.array.shape)))
    return column([code(position, width, 12, "muted"), _single(sheet, flat)], gap=0, align=0.5)


def _planes(sheet: Sheet, width: float) -> Iterable[list[Region]]:
    """The planes, grouped by the first axis. Each stands under a tab that gives its leading coordinates."""
    groups: dict[int, list[Region]] = {}
    leading = ([p for p in positions if p is not None] for positions in sheet.positions[:-2])
    for prefix in itertools.product(*leading):
        colour = sheet.axis_colour(*range(len(prefix)))
        lines = (f"{sheet.axis_word} {axis} = {p}" for axis, p in enumerate(prefix))
        title = column((label(text, 12, colour, bold=colour != "muted") for text in lines), gap=0)
        cells = plane(sheet, prefix, width)
        tab = framed(centred(title, max(cells.width, title.width + 8)), across=0, down=1)
        groups.setdefault(prefix[0], []).append(column([tab, cells], gap=3, align=1))
    return groups.values()


def _widest(positions: Iterable[int | None]) -> float:
    return max(text_width(str(p), 12) for p in positions if p is not None)


def plane(sheet: Sheet, prefix: tuple[int, ...], width: float, has_row_ruler: bool = True) -> Region:
    """The last two axes, or the only one. Columns that do not fit continue below."""
    ruler = _RULER_WIDTH + _widest(sheet.positions[-2]) if sheet.array.ndim > 1 else 0
    size = CellSize(max(sheet.size.width, int(_widest(sheet.positions[-1])) + 2), sheet.size.font)
    chunks: list[list[int | None]] = [[]]
    used = ruler
    for p in sheet.positions[-1]:
        step = _FOLD if p is None else size.pitch
        if chunks[-1] and used + step > width:
            chunks.append([])
            used = ruler
        chunks[-1].append(p)
        used += step
    return column(
        (enclosed(_chunk(sheet, prefix, columns, size, has_row_ruler)) for columns in chunks), gap=8
    )


def _chunk(
    sheet: Sheet, prefix: tuple[int, ...], columns: Sequence[int | None], size: CellSize, has_row_ruler: bool
) -> Iterator[Item]:
    last = sheet.array.ndim - 1
    rows = sheet.positions[-2] if last else [0]
    xs = list(itertools.accumulate((_FOLD if p is None else size.pitch for p in columns[:-1]), initial=0))
    ys = list(itertools.accumulate((_FOLD if p is None else ROW_PITCH for p in rows[:-1]), initial=0))
    cells = [
        [None if r is None or c is None else sheet.flat((*prefix, r, c) if last else (c,)) for c in columns]
        for r in rows
    ]
    cell_grid = CellGrid(sheet, cells, xs, ys, size)
    yield from cell_grid.column_ruler(last, columns)
    if last and has_row_ruler:
        yield from cell_grid.row_ruler([last - 1], rows)
    yield from cell_grid.items()
    fold = (_FOLD - GAP) / 2
    for (x, c), (y, r) in itertools.product(zip(xs, columns, strict=True), zip(ys, rows, strict=True)):
        if c is None and r is not None:
            yield Text(x + fold, y + HEIGHT / 2, "⋯", 13, "muted", "middle")
        elif r is None and c is not None:
            yield Text(x + size.width / 2, y + fold, "⋯", 13, "muted", "middle", upright=True)
