"""Find the inputs that all panels of a figure have in common, so that they are drawn once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core.arrays import Array
from ...core.trace import same_value
from ..story import Story
from . import sheets
from .cells import PLAIN, Look
from .grid import Sheet


@dataclass(frozen=True)
class Sharing:
    """`given` is the shared index and updates, and `target` the shared target.

    `routes` says that every update also goes to the same place in each panel, and `spread` that some panel
    broadcasts what it is given.
    """

    given: Sequence[Sheet] = ()
    target: Sheet | None = None
    routes: bool = False
    spread: bool = False

    def has_target_of(self, story: Story) -> bool:
        return self.target is not None and _same(self.target.array, story.plan.target.array)


def sharing(stories: Sequence[Story]) -> Sharing:
    if len({story.plan.is_gather for story in stories}) != 1:
        return Sharing()
    per_panel = [sheets.given_sheets(story, shared=True) for story in stories]
    if len({len(given) for given in per_panel}) != 1:
        return Sharing()
    given = [_merged(group) for group in zip(*per_panel, strict=True)]
    if not all(given):
        return Sharing()
    first = stories[0]
    routes = all(
        story.labels == first.labels
        and story.plan.address.style == first.plan.address.style
        and _same(story.trace.sources, first.trace.sources)
        and _same(story.trace.destinations, first.trace.destinations)
        for story in stories
    )
    with_targets = [story for story in stories if not story.plan.implicit_target] or stories
    target = _merged([sheets.old_sheet(story, shared=True) for story in with_targets])
    # One number for every write needs no picture of its broadcast in each panel.
    are_numbers = all(story.plan.updates and not story.plan.updates.array.ndim for story in stories)
    spread = any(
        (sheets.is_broadcast(story) and not are_numbers) or sheets.spread_index_sheet(story)
        for story in stories
    )
    return Sharing([sheet for sheet in given if sheet], target, routes, spread)


def _same(a: Array, b: Array) -> bool:
    return a.shape == b.shape and bool(same_value(a, b).all())


def _merged(group: Sequence[Sheet]) -> Sheet | None:
    """One sheet for all, with colour only where they agree. None if their values or letters differ."""
    first = group[0]
    if not all(_same(sheet.array, first.array) and sheet.shape_text == first.shape_text for sheet in group):
        return None
    looks: dict[int, Look] = {}
    for flat in first.cells:
        each = [sheet.look(flat) for sheet in group]
        lettered = {(look.letter, look.hook): look for look in each if look.letter}
        if len(lettered) > 1:
            return None
        if all(look == each[0] for look in each):
            looks[flat] = each[0]
        elif lettered:
            ((letter, hook),) = lettered
            coloured = [look for look in each if look.letter]
            agreed = all(look == coloured[0] for look in coloured)
            looks[flat] = coloured[0] if agreed else Look("ink", letter=letter, weight=1.2, hook=hook)
    name = " / ".join(dict.fromkeys(sheet.name for sheet in group))
    note = first.note if all(sheet.note == first.note for sheet in group) else ""
    return replace(first, name=name, note=note, look=lambda flat: looks.get(flat, PLAIN))
