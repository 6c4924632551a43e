"""The arrays of any function's call, coloured and lettered."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ...core.movement import CellId
from ...words.movement import carried, reach, shortener
from ..parts.cells import PLAIN, UNUSED, CellStyle, in_hue
from ..parts.sheet import Sheet
from ..scene import Tag
from .annotations import Axis
from .groups import Grouping, users

_SHARED = CellStyle("muted")
_FEATURED_WEIGHT = 3


@dataclass(frozen=True, eq=False)
class Sheets:
    groups: Grouping

    @cached_property
    def inputs(self) -> list[Sheet]:
        return [self._sheet(False, n, self._input) for n in range(len(self.groups.movement.inputs))]

    @cached_property
    def outputs(self) -> list[Sheet]:
        return [self._sheet(True, n, self._output) for n in range(len(self.groups.movement.outputs))]

    @cached_property
    def spell(self) -> Callable[[Any], str]:
        return shortener(self.groups.movement)

    def _sheet(self, is_output: bool, n: int, style: Callable[[CellId], CellStyle]) -> Sheet:
        subject = self.groups.subject
        arg = subject.arrays(is_output)[n]
        return Sheet(
            arg.name,
            arg.array,
            subject.movement.axis_word,
            lambda cell: style(CellId(n, cell)),
            picked=tuple(axis for axis in range(arg.ndim) if Axis(is_output, n, axis) in self.groups.axes),
            axis_names=subject.axes.get(arg.name, ()),
            spell=self.spell,
            # A pattern needs all its cells.
            may_fold=False,
        )

    @cached_property
    def _used(self) -> set[CellId]:
        return set(users(self.groups.movement))

    @cached_property
    def _arriving(self) -> set[CellId]:
        """The cells that are filled. One that only loses a comparison is outlined, as an index entry is."""
        groups = self.groups
        shown = set(groups.inputs.values())
        places = (place for place, group in groups.outputs.items() if group in shown)
        cells = groups.movement.cells
        is_contest = any(origin.winner for origin in cells.values())
        return {source for place in places for source in carried(cells[place])} if is_contest else self._used

    @cached_property
    def _featured(self) -> tuple[CellId, ...]:
        """The cells that the author's cell is made from."""
        place = self.groups.subject.cell
        origin = place and self.groups.movement.cells[place]
        return (*carried(origin), *origin.picked_by) if origin else ()

    def _input(self, place: CellId) -> CellStyle:
        groups, group = self.groups, self.groups.inputs.get(place)
        tag = Tag("index" if place in groups.picks else "update", 0, (groups.source_number(place),))
        if group is not None:
            style = in_hue(group, groups.letter(group, place), tag)
            style = style if place in self._arriving or place in groups.picks else replace(style, fill=None)
        elif place in groups.movement.unread:
            style = replace(UNUSED, tag=tag)
        elif place in self._used or place in groups.picks:
            style = replace(PLAIN if groups.inputs else _SHARED, tag=tag)
        else:
            style = PLAIN
        return replace(style, weight=_FEATURED_WEIGHT) if place in self._featured else style

    @cached_property
    def _entries(self) -> dict[CellId, list[CellId]]:
        entries: dict[CellId, list[CellId]] = {}
        for entry, places in self.groups.picks.items():
            for place in places:
                entries.setdefault(place, []).append(entry)
        return entries

    def _output(self, place: CellId) -> CellStyle:
        groups, origin = self.groups, self.groups.movement.cells[place]
        sources = [*(carried(origin) if origin.rivals else reach(origin)), *self._entries.get(place, ())]
        tag = Tag(
            "out", 0, tuple(map(groups.source_number, dict.fromkeys(sources))), groups.cell_number(place)
        )
        style = in_hue(groups.outputs.get(place), groups.output_letter(place), tag)
        if origin.how == "constant" and place not in groups.outputs:
            style = CellStyle("muted", hatch="muted", tag=tag) if self._used else replace(UNUSED, tag=tag)
        return replace(style, weight=_FEATURED_WEIGHT) if place == groups.subject.cell else style
