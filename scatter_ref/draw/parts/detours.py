"""Indices that lie off their axis: a strip of the axis, and where each such index stands and goes."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...core.trace import Fate, Lookup
from ...words.story import Story
from ...words.wording import say
from ..colours import write_colours
from ..layout import Region, enclosed, wrap
from ..metrics import text_width
from ..scene import Box, Item, Tag, Text
from .arrows import Trail, wire

_CELL = 26
_PADDING = 10
_GAP = 4
# Sets a position that does not exist apart from the axis.
_OUTSIDE_GAP = 12
_ARCH_PITCH = 10
_SHOWN_WHOLE = 8
_MOST_DETOURS = 4


@dataclass(frozen=True)
class _Detour:
    """One index value off its axis, with the writes that have it."""

    lookup: Lookup
    colour: str
    panel: int
    writes: list[int]


def detours(
    story: Story, width: float, fates: Collection[Fate] = ("wrapped", "clipped", "dropped")
) -> Region:
    """One strip for each axis on which an index meets one of these fates."""
    strips = []
    for axis, size in enumerate(story.plan.address.target_shape):
        found = _found(story, axis, fates)[:_MOST_DETOURS]
        name = "flat" if story.plan.is_flat else f"{story.panel.axis_word} {axis}"
        # What does not fit loses the middle of the axis first, and then detours.
        attempts = [(found, size <= _SHOWN_WHOLE), *((found[:n], False) for n in range(len(found), 0, -1))]
        drawn = (enclosed(_strip(name, size, some, whole)) for some, whole in attempts if some)
        strips.append(next((strip for strip in drawn if strip.width <= width), None))
    return wrap(strips, width, justify=0.5)


def _found(story: Story, axis: int, fates: Collection[Fate]) -> list[_Detour]:
    found: dict[int, _Detour] = {}
    for number, write in story.writes.items():
        for lookup in write.lookups:
            if lookup.axis == axis and lookup.fate in fates and (lookup.used is None or write.lands):
                colour = "error" if lookup.fate == "refused" else write_colours(story)[number]
                found.setdefault(lookup.given, _Detour(lookup, colour, story.number, [])).writes.append(
                    number
                )
    return list(found.values())


def _strip(name: str, size: int, found: Sequence[_Detour], whole: bool) -> Iterator[Item]:
    colours = {place: detour.colour for detour in found for place in _places(detour.lookup, size)}
    on_axis = set(range(size)) if whole or not size else {0, size - 1}
    middles = _middles(sorted(on_axis | colours.keys()), size)
    yield Text(-_PADDING, _CELL / 2, name, 12, anchor="end", bold=True)
    for (place, x), following in zip(middles.items(), [*list(middles)[1:], None], strict=True):
        colour, span = colours.get(place), _span(place)
        if is_on_axis := 0 <= place < size:
            yield Box(x - span / 2, 0, span, _CELL, colour or "line", colour and f"{colour}-fill", 4)
        ink = "error" if colour == "error" and not is_on_axis else "ink"
        yield Text(x, _CELL / 2, str(place), 12, ink, "middle", bold=not is_on_axis)
        if following is not None and following > place + 1:
            yield Text(x + span / 2 + _OUTSIDE_GAP / 2 + _GAP, _CELL / 2, "⋯", 13, "muted", "middle")
    yield from _arches([detour for detour in found if detour.lookup.used is not None], middles)
    if outside := [x for place, x in middles.items() if not 0 <= place < size]:
        for x in {min(outside), max(outside)} if min(middles) < 0 <= max(middles) - size else outside[:1]:
            yield Text(x, _CELL + 8, say("cell.outside"), 12, "muted", "middle", mono=False)


def _places(lookup: Lookup, size: int) -> list[int]:
    if lookup.used is not None:
        return [lookup.given, lookup.used]
    # A window that starts on the axis fails where it leaves it.
    return [lookup.given, size] if 0 <= lookup.given < size else [lookup.given]


def _span(place: int) -> int:
    return max(_CELL + _GAP, math.ceil(text_width(str(place), 12)) + _PADDING)


def _middles(places: Sequence[int], size: int) -> dict[int, float]:
    middles: dict[int, float] = {}
    x = 0.0
    for before, place in zip([places[0] - 1, *places], places, strict=False):
        if middles and (place > before + 1 or place in (0, size)):
            x += _OUTSIDE_GAP + _GAP
        middles[place] = x + _span(place) / 2
        x += _span(place) + _GAP
    return middles


def _arches(moved: Sequence[_Detour], middles: Mapping[int, float]) -> Iterator[Item]:
    """A bent arrow from each index to the place that it becomes, the shortest lowest."""
    ends = [(middles[each.lookup.given] - 3, middles[each.lookup.used or 0] + 3, each) for each in moved]
    for level, (start, end, detour) in enumerate(sorted(ends, key=lambda e: abs(e[0] - e[1])), 2):
        y, tag = -_ARCH_PITCH * level, Tag("arrow", detour.panel, tuple(detour.writes))
        yield from wire(
            Trail.leaving((start, 2)).through((start, y), (end, y), (end, -2)), detour.colour, tag
        )
