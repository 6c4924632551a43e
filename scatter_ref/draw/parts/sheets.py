"""The arrays of a call, coloured and lettered by what happens to each cell."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.addressing import Operand
from ...core.arrays import Array
from ..scene import Hook
from ..story import Story
from .cells import GHOST, PLAIN, Look, tinted
from .grid import Sheet

_HIT = Look("muted", "muted-fill")


def _owner(story: Story, shared: bool) -> int | None:
    return None if shared else story.number


def _by_interest(story: Story) -> list[int]:
    """The featured writes, those of the collision first."""
    colliding = story.writes_at(story.collision) if story.collision is not None else ()
    return list(dict.fromkeys([*colliding, *story.writes]))


def write_look(story: Story, number: int, hook: Hook, lost: bool = False) -> Look:
    colour, letter = story.colours[number], story.letters[number]
    if not story.writes[number].lands:
        return Look("muted", ink="muted", letter=letter, dashed=True, hook=hook)
    return Look(colour, letter=letter, dashed=True, hook=hook) if lost else tinted(colour, letter, hook)


def index_sheets(story: Story, shared: bool = False) -> list[Sheet]:
    operands = {index.name: index for _, _, index in story.plan.address.indexed()}
    return [_index_sheet(story, operand, shared) for operand in operands.values()]


def _index_sheet(story: Story, operand: Operand, shared: bool) -> Sheet:
    users: dict[int, list[int]] = defaultdict(list)
    for number in _by_interest(story):
        for flat in {lookup.cell for lookup in story.writes[number].lookups if lookup.name == operand.name}:
            users[flat].append(number)

    def look(flat: int) -> Look:
        if not (numbers := users.get(flat)):
            return PLAIN if operand.mask is None else Look(ink="muted")
        hook = Hook("index", _owner(story, shared), tuple(numbers))
        if len(numbers) > 1:
            return Look("muted", letter=letters_text(story, sorted(numbers)), hook=hook)
        return replace(write_look(story, numbers[0], hook), fill=None)

    return Sheet(operand.name, operand.argument.array, story.panel.axis_word, look, list(users))


def is_broadcast(story: Story) -> bool:
    return (
        not story.plan.is_gather and int(np.count_nonzero(story.trace.readers >= 0)) < story.plan.address.size
    )


def update_sheets(story: Story, shared: bool = False) -> list[Sheet]:
    """The updates, and if they are broadcast, a second sheet of what they become."""
    trace, updates, word = story.trace, story.plan.updates, story.panel.axis_word
    if updates is None:
        return []
    elements = [int(e) for number in _by_interest(story) for e in story.writes[number].elements[:3]]
    if story.collision is not None:
        colliding = story.cell(story.collision).elements[:64].tolist()
        elements = [e for e in colliding if story.write_of(e) in story.writes] + elements

    def carrying(element: int) -> Look:
        number = story.write_of(element)
        if number not in story.writes:
            return PLAIN
        hook = Hook("update", _owner(story, shared), (number,))
        return write_look(story, number, hook, lost=not shared and story.loses(element))

    def look(flat: int) -> Look:
        element = int(trace.readers[flat])
        return replace(GHOST, fill="shade") if element < 0 else PLAIN if spread else carrying(element)

    spread = is_broadcast(story)
    note = "grey: unused" if (trace.readers < 0).any() else ""
    given = Sheet(updates.name, updates.array, word, look, trace.sources[elements].tolist(), note)
    if not spread:
        return [given]
    shape = story.plan.address.shape
    return [given, Sheet(updates.name, np.broadcast_to(updates.view(shape), shape), word, carrying, elements)]


def given_sheets(story: Story, shared: bool = False) -> list[Sheet]:
    """The index and the updates as they were passed."""
    return index_sheets(story, shared) + update_sheets(story, shared)[:1]


def _target_sheet(story: Story, name: str, array: Array, focus: Sequence[int] = ()) -> Sheet:
    """Before and after share their folds and their cell size, so that they line up."""
    plan, counts = story.plan, story.trace.counts
    featured = [int(flat) for n in _by_interest(story) for flat in story.writes[n].cells[:3] if flat >= 0]
    first = [*focus, *([] if story.collision is None else [story.collision])]
    touched = np.flatnonzero(counts)[:256].tolist() if counts.size <= 400 else []
    picked = (
        tuple(axis for axis, _, _ in plan.address.indexed())
        if plan.address.target_shape == array.shape
        else ()
    )
    alike = () if plan.is_gather else (plan.target.array, story.result, *story.states)
    return Sheet(
        name, array, story.panel.axis_word, focus=first + featured + touched, picked=picked, alike=alike
    )


def _colour_at(story: Story, flat: int) -> str:
    numbers = story.writes_at(flat)
    return story.colours[numbers[-1]] if numbers else "muted"


def letters_text(story: Story, numbers: Sequence[int]) -> str:
    return ",".join(story.letters[n] for n in numbers) if len(numbers) <= 3 else f"×{len(numbers)}"


def old_sheet(story: Story, shared: bool = False, focus: Sequence[int] = ()) -> Sheet:
    """The target before the call, or what a gather reads."""

    def look(flat: int) -> Look:
        if not story.trace.counts[flat]:
            return PLAIN
        colour, numbers = _colour_at(story, flat), story.writes_at(flat)
        hook = Hook("old", _owner(story, shared), numbers, flat)
        if story.plan.is_gather:
            return tinted(colour, letters_text(story, numbers), hook)
        if shared or story.old_counts(flat):
            return Look(colour, hook=hook)
        return Look(colour, ink="muted", dashed=True, hook=hook)

    target = story.plan.target
    return replace(_target_sheet(story, target.name, target.array, focus), look=look)


def cleared_sheet(story: Story) -> Sheet | None:
    """The target once the op has discarded the old values that it will not use."""
    plan = story.plan
    if plan.implicit_target or plan.reduction.kind == "assign" or plan.reduction.uses_old:
        return None
    zeroes = plan.reduction.old == "zero"

    def look(flat: int) -> Look:
        if not story.trace.counts[flat]:
            return PLAIN
        colour, hook = _colour_at(story, flat), Hook("old", story.number, story.writes_at(flat), flat)
        return Look(colour, hatch=colour, text="0" if zeroes else "", hook=hook)

    return replace(_target_sheet(story, "zeroed" if zeroes else "cleared", plan.target.array), look=look)


def contributors(story: Story, elements: Array, winner: int | None) -> str:
    """The letters of the updates that make up a cell, from its history."""
    if winner == -1:
        return "old"
    elements = elements if winner is None else elements[winner : winner + 1]
    if elements.size > 3:
        return f"×{elements.size}" if elements.size < 1000 else "many"
    numbers = [story.write_of(element) for element in elements]
    if all(number in story.letters for number in numbers):
        return letters_text(story, numbers)
    return f"×{elements.size}" if elements.size > 1 else ""


def out_sheet(story: Story, focus: Sequence[int] = ()) -> Sheet:
    trace = story.trace

    def written(flat: int) -> Look:
        if not trace.counts[flat]:
            return Look(hook=Hook("out", story.number, (), flat))
        history, hook = story.cell(flat), Hook("out", story.number, story.writes_at(flat), flat)
        look = tinted(_colour_at(story, flat), contributors(story, history.elements, history.winner), hook)
        return replace(
            look, fill=None if history.winner == -1 else look.fill, double=bool(trace.unpromised[flat])
        )

    def read(flat: int) -> Look:
        number = story.write_of(flat)
        return (
            write_look(story, number, Hook("out", story.number, (number,), flat))
            if number in story.writes
            else _HIT
        )

    if story.plan.is_gather:
        featured = [int(e) for write in story.writes.values() for e in write.elements[:3]]
        return Sheet("out", story.result, story.panel.axis_word, read, [*focus, *featured])
    return replace(_target_sheet(story, "out", story.result, focus), look=written)


def spread_index_sheet(story: Story) -> Sheet | None:
    """An index along an axis has one value for each update. If it had fewer, this is it broadcast."""
    address = story.plan.address
    if address.style != "axis" or not 0 < story.trace.write_count < address.size:
        return None
    ((_, _, index),), (given,) = address.indexed(), index_sheets(story)
    cells, spread = (
        np.broadcast_to(a, address.shape) for a in (index.cells(address.shape), index.view(address.shape))
    )
    return Sheet(index.name, spread, story.panel.axis_word, lambda flat: given.look(int(cells.flat[flat])))
