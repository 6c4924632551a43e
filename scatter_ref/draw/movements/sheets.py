"""The arrays of any function's call, coloured and lettered."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ...core.movement import CellId, inverted
from ...words.movement import shortener
from ..parts.cells import PLAIN, UNUSED, CellStyle, in_hue
from ..parts.sheet import Sheet
from ..scene import Tag
from .annotations import ArrayAxis
from .groups import Grouping

_SHARED = CellStyle("muted")
_FEATURED_WEIGHT = 3


@dataclass(frozen=True, eq=False)
class MovementSheets:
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
        movement = self.groups.movement
        arg = movement.arrays(is_output)[n]
        return Sheet(
            arg.name,
            arg.array,
            movement.axis_word,
            lambda cell: style(CellId(n, cell)),
            picked=tuple(
                axis for axis in range(arg.ndim) if ArrayAxis(is_output, n, axis) in self.groups.axes
            ),
            axis_names=movement.axes.get(arg.name, ()),
            spell=self.spell,
            # A pattern needs all its cells.
            may_fold=False,
        )

    @cached_property
    def _arriving(self) -> set[CellId]:
        """The cells that are filled. One that only loses a comparison is outlined, as an index entry is."""
        groups, movement = self.groups, self.groups.movement
        if not movement.has_winners:
            return set(movement.users)
        shown = set(groups.inputs.values())
        places = (place for place, group in groups.outputs.items() if group in shown)
        return {source for place in places for source in movement.cells[place].carried}

    @cached_property
    def _featured(self) -> tuple[CellId, ...]:
        """The cells that the author's cell is made from."""
        place = self.groups.movement.featured
        origin = place and self.groups.movement.cells[place]
        return (*origin.carried, *origin.picked_by) if origin else ()

    def _input(self, place: CellId) -> CellStyle:
        groups, group = self.groups, self.groups.inputs.get(place)
        tag = Tag("index" if place in groups.picks else "update", 0, (groups.source_number(place),))
        if group is not None:
            style = in_hue(group, groups.letter(group, place), tag)
            style = style if place in self._arriving or place in groups.picks else replace(style, fill=None)
        elif place in groups.movement.unread:
            style = replace(UNUSED, tag=tag)
        elif place in groups.movement.users or place in groups.picks:
            style = replace(PLAIN if groups.inputs else _SHARED, tag=tag)
        else:
            style = PLAIN
        return replace(style, weight=_FEATURED_WEIGHT) if place in self._featured else style

    @cached_property
    def _entries(self) -> dict[CellId, list[CellId]]:
        return inverted(self.groups.picks)

    def _output(self, place: CellId) -> CellStyle:
        groups, origin = self.groups, self.groups.movement.cells[place]
        sources = [*(origin.carried if origin.rivals else origin.reach), *self._entries.get(place, ())]
        numbers = tuple(map(groups.source_number, dict.fromkeys(sources)))
        tag = Tag("out", 0, numbers, groups.cell_number(place))
        style = in_hue(groups.outputs.get(place), groups.output_letter(place), tag)
        if origin.how == "constant" and place not in groups.outputs:
            style = (
                CellStyle("muted", hatch="muted", tag=tag)
                if groups.movement.users
                else replace(UNUSED, tag=tag)
            )
        return replace(style, weight=_FEATURED_WEIGHT) if place == groups.movement.featured else style
