"""How arrows arrive at a destination: at an operator, which the old value enters too, or one by one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...words.formula import start_name
from ...words.numbers import number
from ...words.story import Story
from ...words.wording import say
from ..colours import write_colours
from ..metrics import text_width
from ..scene import Box, Item, Point, Tag, Text
from .arrows import HEAD, RIGHT, Direction, Ending, Trail, head, wire

_SIGNS = {"add": "+", "sub": "−", "mul": "×", "div": "÷"}
_OPERATOR_HEIGHT = 18
# From an operator to its cell.
_STEM = 12
# The arrowhead by which the old value enters.
_INLET = 6
# How far beside the winner's arrow an overwritten one stops, and how far short.
_ASIDE, _SHORT = 11, 5
_CLEAR_OF_CELL = 1.5
# The room before a cell for an arrowhead, and for an operator that is entered from above.
STRAIGHT_END = HEAD + 4
OPERATOR_REACH = _STEM + _OPERATOR_HEIGHT + 2


@dataclass(frozen=True)
class Junction:
    """The end of the arrows that enter one cell, or one slice, in `direction`.

    `sign` is empty where nothing is combined, and `old` where no old value takes part. The writes in `lost`
    leave no mark on the result.
    """

    story: Story
    direction: Direction
    writes: tuple[int, ...]
    lost: frozenset[int] = frozenset()
    sign: str = ""
    old: str = ""

    @classmethod
    def at(cls, story: Story, cells: Sequence[int], direction: Direction) -> "Junction":
        """For flat cells of the result that the same writes reach."""
        if story.plan.is_gather:
            return cls(story, direction, (story.write_of(cells[0]),))
        reduction, writes = story.plan.reduction, story.writes_at(cells[0])
        elements = [int(element) for flat in cells for element in story.cell(flat).elements]
        lost = frozenset(writes) - {story.write_of(e) for e in elements if not story.loses(e)}
        if reduction.uses_old:
            old = number(story.cell(cells[0]).old) if len(cells) == 1 else start_name(story.plan)
        else:
            old = "0" if reduction.old == "zero" else ""
        combines = reduction.kind != "assign" and (old or len(elements) > len(cells))
        sign = _SIGNS.get(reduction.kind, reduction.kind) if combines else ""
        return cls(story, direction, writes, lost, sign, old)

    @property
    def reach(self) -> float:
        """The room before the cell in which arrows must run straight."""
        if not self.sign:
            return STRAIGHT_END
        return _STEM + math.ceil(self._depth_with_old) + (2 * _SHORT if self._stops_losers else 2)

    @property
    def breadth(self) -> int:
        """The least distance to the next junction in a row of cells."""
        return math.ceil(self.left_reach + self._operator_width / 2) if self.sign else 0

    @property
    def left_reach(self) -> float:
        """The room to the left of an arrow that enters from above."""
        old = text_width(self.old, 12) + _INLET + 1 if self.old else 0
        return self._operator_width / 2 + old + 3 if self.sign else 0

    def end_of(self, write: int, tip: Point, side: float = -1) -> Point:
        """Where a write's trail must end. `tip` is on the cell's edge, and a loser stops on that `side`."""
        if self.stops(write):
            back = self.reach - _SHORT if self.sign else _SHORT
            return self.direction.moved(tip, -back, math.copysign(_ASIDE, side))
        if self.sign:
            return self.direction.moved(self._operator_centre(tip), -self._operator_depth / 2)
        return self.direction.moved(tip, -_CLEAR_OF_CELL)

    def stops(self, write: int) -> bool:
        """Whether a write is overwritten, so that its arrow is dashed and ends short of the cell."""
        return self._stops_losers and write in self.lost

    def wire(self, write: int, trail: Trail) -> list[Item]:
        lost = self.stops(write)
        ending: Ending = "bar" if lost else "open" if self.sign else "head"
        return wire(trail, write_colours(self.story)[write], _tag(self.story, write), ending, lost)

    def operator(self, tip: Point) -> list[Item]:
        if not self.sign:
            return []
        direction, width, centre = self.direction, self._operator_width, self._operator_centre(tip)
        colour, tag = write_colours(self.story)[self.writes[-1]], _tag(self.story, *self.writes)
        outlet = Trail.leaving(direction.moved(centre, self._operator_depth / 2))
        (x, y), is_word = centre, len(self.sign) > 1
        corner = (x - width / 2, y - _OPERATOR_HEIGHT / 2)
        return [
            *wire(outlet.through(direction.moved(tip, -_CLEAR_OF_CELL)), colour, tag),
            Box(*corner, width, _OPERATOR_HEIGHT, colour, "paper", 9, tag=tag),
            Text(x, y - 0.5, self.sign, 12 if is_word else 14, "ink", "middle", bold=not is_word, tag=tag),
            *self._old_value(centre, tag),
        ]

    def _old_value(self, centre: Point, tag: Tag) -> list[Item]:
        """Above the operator or to its left, whichever the arrows leave free."""
        if not self.old:
            return []
        x, y = centre
        if self.direction is RIGHT:
            inlet = (x, y - _OPERATOR_HEIGHT / 2)
            text = Text(x, inlet[1] - _INLET - 6, self.old, 12, "muted", "middle", tag=tag)
        else:
            inlet = (x - self._operator_width / 2, y)
            text = Text(inlet[0] - _INLET - 1, y, self.old, 12, "muted", "end", tag=tag)
        return [head(inlet, (text.x, text.y), "muted", tag, _INLET), text]

    @property
    def _stops_losers(self) -> bool:
        """Under min and max a loser is compared, so it reaches the operator."""
        return bool(self.lost) and self.story.plan.reduction.overwrites

    @property
    def _operator_width(self) -> float:
        return math.ceil(text_width(self.sign, 12)) + 9 if len(self.sign) > 1 else _OPERATOR_HEIGHT

    @property
    def _operator_depth(self) -> float:
        return self._operator_width if self.direction is RIGHT else _OPERATOR_HEIGHT

    @property
    def _depth_with_old(self) -> float:
        """An old value above the operator may be wider than it."""
        return max(self._operator_depth, text_width(self.old, 12) if self.direction is RIGHT else 0)

    def _operator_centre(self, tip: Point) -> Point:
        return self.direction.moved(tip, -_STEM - self._depth_with_old / 2)


def dropped(story: Story, write: int, trail: Trail) -> list[Item]:
    """The arrow of a write whose index is off its axis."""
    return wire(trail, "muted", _tag(story, write), "bar")


def dropped_label(story: Story, at: Point) -> list[Item]:
    """A word where such arrows end, if there are any."""
    word = Text(*at, say("cell.dropped"), 12, "muted", mono=False, tag=_tag(story, *story.dropped))
    return [word] if story.dropped else []


def _tag(story: Story, *writes: int) -> Tag:
    return Tag("arrow", story.number, writes)
