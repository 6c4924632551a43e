"""An array of any shape, with its name, shape, rulers and axis names."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from ...words.wording import say
from ..layout import Region, centred, code, column, enclosed, framed, label, note, row, wrap
from ..metrics import text_width
from ..scene import Box, Item, Text
from .cell_grid import NAME_SIZE, CellGrid
from .cells import GAP, HEIGHT, ROW_PITCH, CellSize
from .sheet import Sheet

# The room of a run of rows or columns that is folded away.
_FOLD = 20
_EMPTY_WIDTH = 56
_PLANE_GAP = 10
_LEAST_NOTE_WIDTH = 150
# Of a ruler of rows, besides its numbers.
_RULER_WIDTH = 23


def grid(sheet: Sheet, width: float) -> Region:
    return headed(sheet, _body(sheet, width), width)


def grids(sheets: Iterable[Sheet], width: float, gap: float = 32) -> Region:
    return wrap((grid(sheet, width) for sheet in sheets), width, gap, justify=0.5)


def headed(sheet: Sheet, body: Region, width: float) -> Region:
    """Its cells between its name and its notes."""
    notes = [sheet.note] if sheet.note else []
    if hidden := sheet.array.size - len(sheet.cells):
        notes.append(say("array.hidden", count=hidden, size=sheet.array.size))
    name = code(sheet.name, width, NAME_SIZE, bold=True)
    shape = code(sheet.shape_text, width, 12, "muted" if sheet.wrong_axis is None else "error")
    heading = wrap([name, shape], width, gap=7, align=0.5, leading=0)
    room = min(width, max(body.width, heading.width, _LEAST_NOTE_WIDTH))
    return column([heading, body, *(note(text, room) for text in notes)], gap=2, align=0.5)


def _body(sheet: Sheet, width: float) -> Region:
    array = sheet.array
    if not array.size:
        word = Text(_EMPTY_WIDTH / 2, HEIGHT / 2, say("array.empty"), 12, "muted", "middle")
        return enclosed([Box(0, 0, _EMPTY_WIDTH, HEIGHT, "line"), word])
    if array.ndim == 0:
        return enclosed(CellGrid.packed(sheet, [[0]]).items())
    return _plane(sheet, (), width) if array.ndim <= 2 else _planes(sheet, width)


def _planes(sheet: Sheet, width: float) -> Region:
    """Planes stand under tabs, which leave out any axis of size one. A line of them shares one ruler."""
    leading = [[p for p in positions if p is not None] for positions in sheet.positions[:-2]]
    axes = [axis for axis, size in enumerate(sheet.array.shape[:-2]) if size > 1]
    colour, columns = sheet.axis_colour(*axes), _edges(sheet.positions[-1], sheet.size.pitch)[-1] - GAP

    def tabbed(prefix: tuple[int, ...], is_first: bool) -> Region:
        lines = (f"{sheet.axis_name(axis)} = {prefix[axis]}" for axis in axes)
        title = column((label(text, 12, colour, bold=colour != "muted") for text in lines), gap=0)
        cells = _plane(sheet, prefix, width, is_first)
        tab = framed(centred(title, max(min(cells.width, columns), title.width + 8)), across=0, down=1)
        return column([tab if axes else None, cells], gap=3, align=1)

    prefixes = list(itertools.product(*leading))
    # The last has the longest tab.
    first, other = tabbed(prefixes[-1], True), tabbed(prefixes[-1], False)
    most = 1 + max(0, int((width - first.width) // (math.ceil(other.width) + _PLANE_GAP)))
    run = len(leading[axes[-1]]) if axes else 1
    runs = [
        column(
            row([tabbed(prefix, n == 0) for n, prefix in enumerate(line)], _PLANE_GAP)
            for line in _cut(own, math.ceil(run / math.ceil(run / most)))
        )
        for own in _cut(prefixes, run)
    ]
    return wrap(runs, width, gap=22)


def _cut(items: Sequence[tuple[int, ...]], size: int) -> list[Sequence[tuple[int, ...]]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _edges(positions: Iterable[int | None], pitch: int) -> list[int]:
    """Where each row or column starts, and where the last ends."""
    return list(itertools.accumulate((_FOLD if p is None else pitch for p in positions), initial=0))


def _widest(positions: Iterable[int | None]) -> float:
    return max(text_width(str(p), 12) for p in positions if p is not None)


def _plane(sheet: Sheet, prefix: tuple[int, ...], width: float, has_row_ruler: bool = True) -> Region:
    """The last two axes, or the only one. Columns that do not fit continue below."""
    ruler = _RULER_WIDTH + _widest(sheet.positions[-2]) if sheet.array.ndim > 1 else 0
    size = sheet.size.widened(int(_widest(sheet.positions[-1])) + 2)
    chunks: list[list[int | None]] = [[]]
    used = ruler
    for p in sheet.positions[-1]:
        step = _FOLD if p is None else size.pitch
        if chunks[-1] and used + step > width:
            chunks.append([])
            used = ruler
        chunks[-1].append(p)
        used += step
    return column((enclosed(_chunk(sheet, prefix, own, size, has_row_ruler)) for own in chunks), gap=8)


def _chunk(
    sheet: Sheet, prefix: tuple[int, ...], columns: Sequence[int | None], size: CellSize, has_row_ruler: bool
) -> Iterator[Item]:
    last = sheet.array.ndim - 1
    rows = sheet.positions[-2] if last else [0]
    xs, ys = _edges(columns, size.pitch)[:-1], _edges(rows, ROW_PITCH)[:-1]
    cells = [
        [None if r is None or c is None else sheet.flat((*prefix, r, c) if last else (c,)) for c in columns]
        for r in rows
    ]
    cell_grid = CellGrid(sheet, cells, xs, ys, size)
    yield from cell_grid.column_ruler(columns)
    if last and has_row_ruler:
        yield from cell_grid.row_ruler([last - 1], rows)
    yield from cell_grid.items()
    fold = (_FOLD - GAP) / 2
    for (x, c), (y, r) in itertools.product(zip(xs, columns, strict=True), zip(ys, rows, strict=True)):
        if c is None and r is not None:
            yield Text(x + fold, y + HEIGHT / 2, "⋯", 13, "muted", "middle")
        elif r is None and c is not None:
            yield Text(x + size.width / 2, y + fold, "⋯", 13, "muted", "middle", upright=True)
