"""The arrays of a call, coloured and lettered by what happens to each cell."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.addressing import Fixed, Operand
from ...core.arrays import Array
from ...words.calls import controls
from ...words.numbers import number as spelt
from ...words.story import Story
from ...words.wording import say
from ...words.writes import contributors, letters_text
from ..colours import write_colours
from ..scene import Tag
from .cells import PLAIN, UNUSED, CellStyle, tinted
from .folding import FOLDED_UP_TO
from .sheet import Sheet

_HIT = CellStyle("muted", "muted-fill")


def write_style(story: Story, number: int, tag: Tag, lost: bool = False) -> CellStyle:
    colour, letter = write_colours(story)[number], story.letters[number]
    if not story.writes[number].lands:
        return CellStyle("muted", "shade", "muted", letter, tag=tag)
    return _lost(story, CellStyle(colour, letter=letter, tag=tag)) if lost else tinted(colour, letter, tag)


def _lost(story: Story, style: CellStyle) -> CellStyle:
    is_compared = story.plan.reduction.kind in ("min", "max")
    return replace(style, dashed=not is_compared, crossed=is_compared)


@dataclass(frozen=True, eq=False)
class CallSheets:
    """The arrays of one call. Those that are `shared` between panels show nothing that depends on the panel.

    The flat cells in `focus` stay visible when the target is folded.
    """

    story: Story
    shared: bool = False
    focus: Sequence[int] = ()

    @cached_property
    def indices(self) -> list[Sheet]:
        return [self._index(operand) for operand in self.story.plan.address.indices.values()]

    @cached_property
    def updates(self) -> Sheet | None:
        """As they were passed."""
        trace, updates = self.story.trace, self.story.plan.updates
        if updates is None:
            return None

        def style(flat: int) -> CellStyle:
            element = trace.reader_of(flat)
            if element < 0:
                return UNUSED
            return PLAIN if self.story.shares_updates else self._carrying(element)

        focus = trace.source_of(np.array(self._elements, np.intp)).tolist()
        return Sheet(updates.name, updates.array, self._word, style, focus)

    @cached_property
    def spread(self) -> Sheet:
        """The updates in the shape of the update space, with one cell for each element."""
        updates, shape = self.story.plan.updates, self.story.plan.address.shape
        assert updates is not None
        array = np.broadcast_to(updates.view(shape), shape)
        return Sheet(updates.name, array, self._word, self._carrying, self._elements)

    @cached_property
    def target(self) -> Sheet:
        """Before the call, or what a gather reads."""
        story, reduction = self.story, self.story.plan.reduction

        def style(flat: int) -> CellStyle:
            if not story.load_at(flat):
                return PLAIN
            colour, numbers = self._colour_at(flat), story.writes_at(flat)
            tag = Tag("old", self._owner, numbers, flat)
            if story.plan.is_gather:
                return tinted(colour, tag=tag)
            if self.shared or story.old_counts(flat):
                return CellStyle(colour, tag=tag)
            if reduction.kind != "assign" and not reduction.uses_old:
                return CellStyle(colour, ink="muted", hatch=colour, tag=tag)
            return _lost(story, CellStyle(colour, ink="muted", tag=tag))

        return replace(self._like_target(story.plan.target.name, story.plan.target.array), style=style)

    @cached_property
    def out(self) -> Sheet:
        story = self.story

        def written(flat: int) -> CellStyle:
            tag = Tag("out", story.number, story.writes_at(flat), flat)
            if not story.load_at(flat):
                return CellStyle(tag=tag)
            history = story.cell(flat)
            style = tinted(self._colour_at(flat), contributors(story, history.elements, history.winner), tag)
            fill = None if history.winner == -1 else style.fill
            return replace(style, fill=fill, double=bool(story.trace.unpromised[flat]))

        def read(flat: int) -> CellStyle:
            number = story.write_of(flat)
            if number not in story.writes:
                return _HIT
            return write_style(story, number, Tag("out", story.number, (number,), flat))

        if story.plan.is_gather:
            featured = [int(e) for write in story.writes.values() for e in write.elements[:3]]
            return Sheet("out", story.result, self._word, read, [*self.focus, *featured])
        return replace(self._like_target("out", story.result), style=written)

    @property
    def _word(self) -> str:
        return self.story.panel.axis_word

    @property
    def _owner(self) -> int | None:
        return None if self.shared else self.story.number

    @cached_property
    def _by_interest(self) -> list[int]:
        """The featured writes, those of the collision first."""
        return list(dict.fromkeys([*self.story.colliding, *self.story.writes]))

    @cached_property
    def _elements(self) -> list[int]:
        """Elements of the update space that are worth showing."""
        story = self.story
        colliding = [] if story.collision is None else story.cell(story.collision).elements[:64].tolist()
        featured = [int(e) for number in self._by_interest for e in story.writes[number].elements[:3]]
        return [e for e in colliding if story.write_of(e) in story.writes] + featured

    def _carrying(self, element: int) -> CellStyle:
        story, number = self.story, self.story.write_of(element)
        if number not in story.writes:
            return PLAIN
        lost = not self.shared and story.loses(element)
        return write_style(story, number, Tag("update", self._owner, (number,)), lost)

    def _index(self, operand: Operand) -> Sheet:
        story = self.story
        users: dict[int, list[int]] = defaultdict(list)
        for number in self._by_interest:
            for flat in {each.cell for each in story.writes[number].lookups if each.name == operand.name}:
                users[flat].append(number)

        def style(flat: int) -> CellStyle:
            if not (numbers := users.get(flat)):
                return PLAIN if operand.mask is None else CellStyle(ink="muted")
            tag = Tag("index", self._owner, tuple(numbers))
            if len(numbers) > 1:
                return CellStyle("muted", letter=letters_text(story, sorted(numbers)), tag=tag)
            return replace(write_style(story, numbers[0], tag), fill=None)

        array = operand.argument.array
        holds_tuples = story.plan.address.style in ("tuple", "window") and operand.axes[-1:] == (Fixed(0),)
        # A column of tuples with one coordinate each would look like a vector.
        is_column = holds_tuples and operand.mask is None and array.shape[1:] == (1,)
        sheet = Sheet(operand.name, array, self._word, style, list(users), gives=self._gives(operand))
        return replace(sheet, spell=lambda value: f"[{spelt(value)}]") if is_column else sheet

    def _gives(self, operand: Operand) -> tuple[str, ...]:
        address = self.story.plan.address
        indexed = list(address.indexed())
        if (len(indexed) < 2 and address.style != "tuple") or operand.mask is not None:
            return ()
        kinds = ("row", "column") if len(address.target_shape) == 2 else ["axis"] * len(address.target_shape)
        # The columns of one argument differ only in where they are fixed on its last axis.
        own = [(index.axes[-1:], axis) for axis, _, index in indexed if index.name == operand.name]
        axes = (axis for _, axis in sorted(own, key=lambda pair: repr(pair[0])))
        return tuple(say(f"index.gives {kinds[axis]}", axis=f"{self._word} {axis}") for axis in axes)

    def _like_target(self, name: str, array: Array) -> Sheet:
        """Before and after share their folds and their cell size, so that they line up."""
        story, plan = self.story, self.story.plan
        featured = [int(flat) for n in self._by_interest for flat in story.writes[n].cells[:3] if flat >= 0]
        first = [*self.focus, *([] if story.collision is None else [story.collision])]
        touched = list(filter(story.load_at, range(array.size))) if array.size <= FOLDED_UP_TO else []
        picked = () if plan.is_flat else (*plan.address.indexed_axes, *controls(story))
        alike = () if plan.is_gather else (plan.target.array, story.result, *story.states)
        return Sheet(name, array, self._word, focus=first + featured + touched, picked=picked, alike=alike)

    def _colour_at(self, flat: int) -> str:
        story = self.story
        numbers = [n for n in story.order if n in story.writes_at(flat)]
        return write_colours(story)[numbers[-1]] if numbers else "muted"
