"""The picture with arrows, for a call in which each write fills one cell of a vector, or one row or column.

Arrays stand in *bands* across the flow. On one side of the fan of arrows a lane is a write, and on the other
it is a place in the target. Old values enter `out` from behind, so that both kinds of arrow end on it.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..blocks import Block
from ..metrics import text_width
from ..scene import Box, Hook, Point, Text
from ..story import Story
from ..words.numbers import number
from . import sheets
from .arrows import Strand, arrow, fan, operator_sign
from .cells import GAP, HEIGHT, PILL_HEIGHT, CellSize, Look, cross, pill, pill_width
from .folding import WHOLE_UP_TO
from .grid import Sheet

_MOST_ARROWS = 8
_MOST_LANES = 12
_LINK = 22


@dataclass(frozen=True)
class _Band:
    """A sheet, or with None the writes as pills. `cells[lane]` lists that lane's flat cells."""

    sheet: Sheet | None
    cells: list[list[int]]
    is_target: bool = False
    is_reminder: bool = False


def lanes(story: Story, width: float, with_inputs: bool) -> Block | None:
    """None if the call is of another kind or does not fit. Without inputs, pills stand for the updates."""
    axis = _lane_axis(story)
    if axis is None:
        return None
    bands = _bands(story, axis, with_inputs)
    if bands is None:
        return None
    near, far = bands
    down = axis == story.plan.target.ndim - 1 and not any(
        b.sheet and b.sheet.array.ndim > story.plan.target.ndim for b in near + far
    )
    # A sign that is a word takes more of a fan that runs to the right.
    extra = 8 if down else 16 * (story.plan.reduction.kind in ("min", "max", "mean"))
    for fan_length in (96, 72):
        block = _Layout(story, axis, near, far, down, fan_length + extra).draw()
        if block.width <= width:
            return block
    return None


def _lane_axis(story: Story) -> int | None:
    plan, count = story.plan, story.trace.write_count
    shape, indexed = plan.target.shape, list(plan.address.indexed())
    if len(indexed) != 1 or len(shape) not in (1, 2) or plan.address.target_shape != shape:
        return None
    axis, coordinate, _ = indexed[0]
    if not (0 < count <= _MOST_ARROWS and 0 < plan.target.size <= WHOLE_UP_TO and shape[axis] <= _MOST_LANES):
        return None
    depth = plan.target.size // shape[axis]
    others_whole = all((c.start, c.step) == (0, 1) for c in plan.address.coordinates)
    fills_a_lane = coordinate.along is None and others_whole and plan.address.size == count * depth
    walks = {c.along for c in plan.address.coordinates} & story.trace.write_axes
    return axis if fills_a_lane and not walks else None


def _bands(story: Story, axis: int, with_inputs: bool) -> tuple[list[_Band], list[_Band]] | None:
    """The bands before the fan and after it, in the direction of flow."""
    plan, count = story.plan, story.trace.write_count

    def band(sheet: Sheet, lane_axis: int = axis, is_target: bool = False) -> _Band:
        cells = np.moveaxis(np.arange(sheet.array.size).reshape(sheet.array.shape), lane_axis, 0)
        return _Band(sheet, cells.reshape(len(cells), -1).tolist(), is_target)

    def lane_per_write(sheet: Sheet, cell_of: np.ndarray) -> _Band | None:
        if sheet.array.ndim != plan.target.ndim or sheet.array.shape[axis] > _MOST_LANES:
            return None
        made = band(sheet)
        lined_up = made.cells[:count] == [cell_of[write.elements].tolist() for write in story.writes.values()]
        return made if lined_up else None

    old, out = band(sheets.old_sheet(story), is_target=True), sheets.out_sheet(story)
    (index,) = sheets.index_sheets(story)
    index_band = band(index, 0) if index.array.shape in ((count,), (count, 1)) else None
    if plan.is_gather:
        out_band = lane_per_write(out, story.trace.sources)
        return ([old], [out_band, index_band]) if with_inputs and out_band and index_band else None
    cleared = sheets.cleared_sheet(story)
    far = [band(sheet, is_target=True) for sheet in (out, cleared) if sheet]
    if not with_inputs:
        reminder = (
            [replace(old, is_reminder=True)] if plan.target.ndim == 1 and not plan.implicit_target else []
        )
        return [_Band(None, [[n] for n in story.writes])], far + reminder
    *original, updates = sheets.update_sheets(story)
    update_band = lane_per_write(updates, np.arange(plan.address.size) if original else story.trace.sources)
    return ([index_band, update_band], [*far, old]) if index_band and update_band else None


class _Layout:
    """Positions are (across the flow, along it), and `_at` turns them to (x, y)."""

    def __init__(
        self, story: Story, axis: int, near: list[_Band], far: list[_Band], down: bool, fan_length: int
    ) -> None:
        self.story, self.axis, self.near, self.far, self.down, self.fan_length = (
            story,
            axis,
            near,
            far,
            down,
            fan_length,
        )
        self.block = Block()
        named = [band.sheet for band in near + far if band.sheet]
        self.target = next(band.sheet for band in near + far if band.sheet and band.is_target)
        self.values = {
            n: number(story.trace.values[write.elements[0]]) if write.elements.size == 1 else ""
            for n, write in story.writes.items()
        }
        pills = max(pill_width("a", value) for value in self.values.values()) if near[0].sheet is None else 0
        # An index that is off the axis points at a ghost lane past that end.
        strays = sorted({write.lookups[0].given for write in story.writes.values() if not write.lands})
        count = story.plan.target.shape[axis]
        self.places = [p for p in strays if p < 0] + list(range(count)) + [p for p in strays if p >= 0]
        ruler = max(text_width(str(p), 12) for p in self.places)
        widest = max(*(sheet.size.width for sheet in named), pills, math.ceil(ruler) + 2)
        self.common = CellSize(widest, min(sheet.size.font for sheet in named))
        self.pills = widest if down else pills
        self.pitch, self.breadth = (self.common.pitch, widest) if down else (HEIGHT + GAP, HEIGHT)
        self.write_lanes = max(len(band.cells) for band in near + far if not band.is_target)
        names = [text for band in near + far for text in self._heading(band)] + [
            self.target.axis_name(axis, 0, 0)
        ]
        self.origin = math.ceil(max(text.width for text in names)) + 10 if down else 56

    def _at(self, across: float, along: float) -> Point:
        return (across, along) if self.down else (along, across)

    def _size(self, sheet: Sheet) -> CellSize:
        return self.common if self.down else sheet.size

    def _step(self, band: _Band) -> float:
        if band.sheet is None:
            return (PILL_HEIGHT if self.down else self.pills) + GAP
        if band.is_reminder:
            return 18 + GAP
        return HEIGHT + GAP if self.down else band.sheet.size.pitch

    def _depth(self, band: _Band) -> float:
        return self._step(band) * len(band.cells[0]) - GAP

    def _centre(self, lane: int, is_target: bool) -> float:
        """The middle of a write's lane, or of a place in the target."""
        count, slot = (len(self.places), self.places.index(lane)) if is_target else (self.write_lanes, lane)
        slack = (
            (max(len(self.places), self.write_lanes) - count) / 2
            if self.down or self.near[0].sheet is None
            else 0
        )
        return self.origin + math.floor((slot + slack) * self.pitch) + self.breadth / 2

    def _heading(self, band: _Band) -> list[Text]:
        if band.sheet is None:
            return []
        if band.is_reminder:
            return [Text(0, 0, "old", 12, "muted")]
        return [Text(0, 0, band.sheet.name, 14, bold=True), Text(0, 0, band.sheet.shape_text, 12, "muted")]

    def _overhang(self, band: _Band) -> float:
        """How far a heading on top of a band reaches past each side of it."""
        widest = max((text.width for text in self._heading(band)), default=0)
        return 0 if self.down else max(0, math.ceil((widest - self._depth(band)) / 2))

    def draw(self) -> Block:
        first, last = self.near[0], self.far[-1]
        along = self._ruler(first, 0, before=True) if first.sheet else 0
        along = self._side(self.near, max(along, self._overhang(first)))
        length = max(self.fan_length, self._overhang(self.near[-1]) + self._overhang(self.far[0]) + 10)
        self._fan(along, length)
        self._ghosts(along + length if self.far[0].is_target else along - self._depth(first))
        along = self._side(self.far, along + length)
        along += max(self._ruler(last, along, before=False), self._overhang(last))
        across = self.origin + max(len(self.places), self.write_lanes) * self.pitch - GAP
        is_matrix = self.story.plan.target.ndim == 2
        self.block.width, self.block.height = self._at(across + 18 * is_matrix, along)
        return self.block

    def _side(self, bands: list[_Band], along: float) -> float:
        for before, band in zip([None, *bands], bands, strict=False):
            if before is not None:
                least = (
                    _LINK
                    if band.is_target
                    else GAP
                    if self.down and len(band.cells[0]) == 1 == len(before.cells[0])
                    else 12
                )
                gap = max(least, 0 if self.down else self._overhang(before) + self._overhang(band) + 16)
                if band.is_target:
                    self._links(band, along + gap - 2, along + 2)
                along += gap
            self._band(band, along)
            along += self._depth(band)
        return along

    def _band(self, band: _Band, along: float) -> None:
        story, sheet, step = self.story, band.sheet, self._step(band)
        for lane, cells in enumerate(band.cells):
            centre = self._centre(lane, band.is_target)
            if sheet is None:
                look = sheets.write_look(
                    story, lane, Hook("update", story.number, (lane,)), self._loses(lane)
                )
                across = centre - (self.pills if self.down else PILL_HEIGHT) / 2
                self.block.put(pill(look, self.values[lane], self.pills), *self._at(across, along))
            elif band.is_reminder:
                look = sheet.look(lane)
                old = number(sheet.array[lane])
                self.block.add(
                    Text(centre, along + 9, old, self.common.font - 1, look.ink, "middle", hook=look.hook)
                )
            else:
                for k, flat in enumerate(cells):
                    sheet.draw(
                        self.block,
                        flat,
                        *self._at(centre - self.breadth / 2, along + k * step),
                        self._size(sheet),
                    )
        middle, heading = along + self._depth(band) / 2, self._heading(band)
        for n, text in enumerate(heading):
            if self.down:
                self.block.add(
                    replace(
                        text, x=self.origin - 10, y=middle + 16 * n - 8 * (len(heading) - 1), anchor="end"
                    )
                )
            else:
                self.block.add(replace(text, x=middle, y=9 + 17 * n, anchor="middle"))
        if sheet is not None and sheet.array.ndim == 2:
            self._depth_ruler(band, sheet, along)

    def _depth_ruler(self, band: _Band, sheet: Sheet, along: float) -> None:
        end = (
            self._centre(self.places[-1] if band.is_target else len(band.cells) - 1, band.is_target)
            + self.breadth / 2
        )
        for k in range(len(band.cells[0])):
            middle = along + (k + 0.5) * self._step(band) - GAP / 2
            self.block.add(
                Text(
                    *self._at(end + 10 if self.down else self.origin - 10, middle),
                    str(k),
                    12,
                    "muted",
                    "middle",
                )
            )
        if band is self.far[0] and not self.down:
            self.block.add(sheet.axis_name(1 - self.axis, along + self._depth(band) / 2, end + 11))

    def _ruler(self, band: _Band, along: float, before: bool) -> float:
        """Number the lanes at the outer edge of a band, and give the room that takes."""
        places = self.places if band.is_target else list(range(self.write_lanes))
        room = 18 if self.down else math.ceil(max(text_width(str(p), 12) for p in places)) + 8
        name_room = 18 * (band.is_target and not self.down)
        middle = along + name_room * before + room / 2 + (-1 if before else 2)
        for place in places:
            colour = "ink" if band.is_target and 0 <= place < len(band.cells) else "muted"
            self.block.add(
                Text(*self._at(self._centre(place, band.is_target), middle), str(place), 12, colour, "middle")
            )
        if band.is_target and self.down:
            self.block.add(replace(self.target.axis_name(self.axis, self.origin - 10, middle), anchor="end"))
        elif band.is_target:
            across = (self._centre(places[0], True) + self._centre(places[-1], True)) / 2
            self.block.add(
                self.target.axis_name(self.axis, along + (7 if before else room + 11), across, upright=True)
            )
        return room + name_room

    def _ghosts(self, along: float) -> None:
        band = self.far[0] if self.far[0].is_target else self.near[0]
        width, height = self._at(self.breadth, self._depth(band))
        for place in self.places:
            if not 0 <= place < len(band.cells):
                x, y = self._at(self._centre(place, True) - self.breadth / 2, along)
                self.block.add(
                    Box(x, y, width, height, "line", dashed=True),
                    *cross(x + width / 2, y + height / 2, "muted"),
                )

    def _loses(self, write: int) -> bool:
        return all(self.story.loses(element) for element in self.story.writes[write].elements)

    def _fan(self, along: float, length: float) -> None:
        story, reduction = self.story, self.story.plan.reduction
        strands, operators = [], {}
        for n, write in story.writes.items():
            lookup = write.lookups[0]
            ends = (
                self._centre(n, False),
                self._centre(lookup.given if lookup.used is None else lookup.used, True),
            )
            start, end = ends[::-1] if story.plan.is_gather else ends
            strand = Strand(start, end, story.colours[n], Hook("arrow", story.number, (n,)))
            strands.append(
                replace(strand, fate="dropped" if not write.lands else "loses" if self._loses(n) else "lands")
            )
            combines = strands[-1].fate == "lands" and reduction.kind != "assign"
            if combines and story.trace.counts[write.cells[0]] + reduction.uses_old > 1:
                operators[end] = operator_sign(reduction)
        self.block.put(fan(strands, operators, length, self.down), *self._at(0, along))

    def _links(self, band: _Band, tail: float, tip: float) -> None:
        """Show, lane by lane, whether what this band holds is carried on toward `out`."""
        assert band.sheet is not None
        for lane, cells in enumerate(band.cells):
            look: Look = band.sheet.look(cells[0])
            if look.text == "":
                continue
            stopped = all(band.sheet.look(flat).dashed for flat in cells)
            centre = self._centre(lane, True)
            self.block.add(
                *arrow(
                    self._at(centre, tail), self._at(centre, tip), look.stroke or "line", look.hook, stopped
                )
            )
