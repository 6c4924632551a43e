"""An array of any rank and size, with its name, shape, rulers and axis names."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.arrays import Array
from ..blocks import Block, centred, code, column, framed, label, prose, wrap
from ..metrics import text_width
from ..scene import Box, Text
from ..words.formula import position_of
from ..words.numbers import number
from .cells import GAP, HEIGHT, MIDDLE, PLAIN, CellSize, Look, cell
from .folding import visible

_EVERYDAY_DTYPES = ("int32", "int64", "float32", "float64", "bool")
_FOLD = 20
_RULER = 18
_AXIS_NAME = 15
# How far below the top of a drawn matrix its first row begins.
FIRST_ROW = 23 + _RULER + _AXIS_NAME


@dataclass
class Sheet:
    """An array, and how to draw each flat cell of it.

    `focus` lists the cells to keep when it is folded. `picked` are the axes that an index chooses along, and
    `wrong_axis` one that a refusal blames. The cells also fit the values at the same places in `alike`.
    An `upright` vector is drawn as a column.
    """

    name: str
    array: Array
    axis_word: str = "axis"
    look: Callable[[int], Look] = lambda flat: PLAIN
    focus: Sequence[int] = ()
    note: str = ""
    picked: tuple[int, ...] = ()
    wrong_axis: int | None = None
    alike: Sequence[Array] = ()
    upright: bool = False

    @cached_property
    def positions(self) -> list[list[int | None]]:
        return visible(self.array.shape, self.focus)

    @cached_property
    def cells(self) -> list[int]:
        """The flat cells that are shown."""
        if not self.array.size:
            return []
        if self.array.ndim > 4:
            first = dict.fromkeys([*self.focus[:24], *range(min(self.array.size, 64))])
            return sorted(list(first)[: 64 if self.array.size <= 64 else 24])
        shown = ([p for p in positions if p is not None] for positions in self.positions)
        return [self.flat(position) for position in itertools.product(*shown)]

    @cached_property
    def size(self) -> CellSize:
        values = (array.flat[self.cells] for array in (self.array, *self.alike))
        return CellSize.fitting(number(value) for array in values for value in np.unique(array))

    @property
    def shape_text(self) -> str:
        dtype = self.array.dtype.name
        return f"{self.array.shape or 'scalar'}" + ("" if dtype in _EVERYDAY_DTYPES else f" {dtype}")

    def flat(self, position: Iterable[int]) -> int:
        flat = 0
        for p, size in zip(position, self.array.shape, strict=True):
            flat = flat * size + p
        return flat

    def draw(self, block: Block, flat: int, x: float, y: float, size: CellSize | None = None) -> None:
        block.add(*cell(x, y, size or self.size, number(self.array.flat[flat]), self.look(flat)))

    def axis_colour(self, axis: int) -> str:
        return "error" if axis == self.wrong_axis else "ink" if axis in self.picked else "muted"

    def axis_name(self, axis: int, x: float, y: float, upright: bool = False) -> Text:
        colour = self.axis_colour(axis)
        return Text(
            x, y, f"{self.axis_word} {axis}", 12, colour, "middle", bold=colour != "muted", upright=upright
        )


def grid(sheet: Sheet, width: float) -> Block:
    array = sheet.array
    notes = [sheet.note] if sheet.note else []
    if not array.size:
        body = Block(64, HEIGHT).add(
            Box(0, 0, 64, HEIGHT, "line", dashed=True), Text(32, HEIGHT / 2, "empty", 12, "muted", "middle")
        )
    elif array.ndim == 0:
        body = Block(sheet.size.width, HEIGHT)
        sheet.draw(body, 0, 0, 0)
    elif array.ndim == 1 and sheet.upright:
        body = _upright(sheet)
    elif array.ndim <= 2:
        body = _plane(sheet, (), width)
    elif array.ndim <= 4:
        groups = (wrap(planes, width, gap=14, align=1, leading=14) for planes in _planes(sheet, width))
        body = wrap(groups, width, gap=14 if array.ndim == 3 else 30, align=1, leading=14)
    else:
        body = wrap((_coordinate_cell(sheet, flat, width) for flat in sheet.cells), width, gap=10, leading=12)
    if len(sheet.cells) < array.size:
        notes.append(f"{array.size - len(sheet.cells):,} of {array.size:,} cells are hidden")
    name = code(sheet.name, width, 14, bold=True)
    shape = code(sheet.shape_text, width, 12, "muted" if sheet.wrong_axis is None else "error")
    heading = wrap([name, shape], width, gap=8, align=0.5, leading=0)
    room = min(width, max(body.width, heading.width, 150))
    return column([heading, body, *(prose(note, room, 12) for note in notes)], gap=3)


def _planes(sheet: Sheet, width: float) -> Iterable[list[Block]]:
    """The planes, grouped by the first axis. Each stands under a tab that gives its leading coordinates."""
    groups: dict[int, list[Block]] = {}
    for prefix in itertools.product(*sheet.positions[:-2]):
        known = tuple(p for p in prefix if p is not None)
        if len(known) < len(prefix):
            continue
        colours = {sheet.axis_colour(axis) for axis in range(len(known))}
        colour = next(c for c in ("error", "ink", "muted") if c in colours)
        lines = (f"{sheet.axis_word} {axis} = {p}" for axis, p in enumerate(known))
        title = column((label(text, 12, colour, bold=colour != "muted") for text in lines), gap=0)
        name_rows = not groups or (len(known) == 2 and known[0] not in groups)
        plane = _plane(sheet, known, width, name_rows)
        span = max(plane.width - _row_ruler_width(sheet, name_rows), title.width + 8)
        tab = framed(centred(title, span), across=0, down=1)
        groups.setdefault(known[0], []).append(column([tab, plane], gap=2, align=1))
    return groups.values()


def _row_ruler_width(sheet: Sheet, named: bool) -> int:
    if sheet.array.ndim == 1:
        return 0
    return 18 * named + round(max(text_width(str(p), 12) for p in sheet.positions[-2] if p is not None)) + 6


def _plane(sheet: Sheet, prefix: tuple[int, ...], width: float, name_rows: bool = True) -> Block:
    """The last two axes, or the only one. Columns that do not fit continue below."""
    rows = [0] if sheet.array.ndim == 1 else sheet.positions[-2]
    left = _row_ruler_width(sheet, name_rows)
    ruler_width = max(text_width(str(p), 12) for p in sheet.positions[-1] if p is not None)
    size = CellSize(max(sheet.size.width, int(ruler_width) + 2), sheet.size.font)
    chunks: list[list[int | None]] = [[]]
    used = left
    for p in sheet.positions[-1]:
        step = _FOLD if p is None else size.pitch
        if chunks[-1] and used + step - GAP > width:
            chunks.append([])
            used = left
        chunks[-1].append(p)
        used += step
    return column(
        (_chunk(sheet, prefix, rows, c, size, left, not n, name_rows) for n, c in enumerate(chunks)),
        gap=6,
    )


def _chunk(
    sheet: Sheet,
    prefix: tuple[int, ...],
    rows: Sequence[int | None],
    columns: Sequence[int | None],
    size: CellSize,
    left: int,
    name_columns: bool,
    name_rows: bool,
) -> Block:
    last = sheet.array.ndim - 1
    xs = list(itertools.accumulate((_FOLD if p is None else size.pitch for p in columns), initial=left))
    top = _RULER + _AXIS_NAME * name_columns
    ys = list(itertools.accumulate((_FOLD if p is None else HEIGHT + GAP for p in rows), initial=top))
    block = Block(xs[-1] - GAP, ys[-1] - GAP)
    if name_columns:
        name = sheet.axis_name(last, max((left + block.width) / 2, 23), 8)
        block.add(name).put(Block(name.x + name.width / 2))
    if last and name_rows:
        name = sheet.axis_name(last - 1, 7, min((top + block.height) / 2, block.height - 23), upright=True)
        block.add(name)
    for x, p in zip(xs, columns, strict=False):
        if p is not None:
            block.add(Text(x + size.width / 2, top - 10, str(p), 12, sheet.axis_colour(last), "middle"))
    for y, r in zip(ys, rows, strict=False):
        if last and r is not None:
            block.add(Text(left - 6, y + MIDDLE, str(r), 12, sheet.axis_colour(last - 1), "end"))
        for x, p in zip(xs, columns, strict=False):
            if r is not None and p is not None:
                sheet.draw(block, sheet.flat((*prefix, r, p) if last else (p,)), x, y, size)
            elif r is not None:
                block.add(Text(x + 7.5, y + MIDDLE, "⋯", 13, "muted", "middle"))
            elif p is not None:
                block.add(Text(x + size.width / 2, y + 7.5, "⋯", 13, "muted", "middle", upright=True))
    return block


def _coordinate_cell(sheet: Sheet, flat: int, width: float) -> Block:
    block = Block(sheet.size.width, HEIGHT)
    sheet.draw(block, flat, 0, 0)
    position = ",".join(map(str, position_of(flat, sheet.array.shape)))
    return column([code(position, width, 12, "muted"), block], gap=0, align=0.5)


def _upright(sheet: Sheet) -> Block:
    """A short vector as a column, level with the rows of a matrix beside it."""
    left, top = 32, _RULER + _AXIS_NAME
    block = Block(left + sheet.size.width, top + sheet.array.size * (HEIGHT + GAP) - GAP)
    block.add(sheet.axis_name(0, 7, min((top + block.height) / 2, block.height - 23), upright=True))
    for flat in sheet.cells:
        y = top + flat * (HEIGHT + GAP)
        block.add(Text(left - 6, y + MIDDLE, str(flat), 12, sheet.axis_colour(0), "end"))
        sheet.draw(block, flat, left, y)
    return block
