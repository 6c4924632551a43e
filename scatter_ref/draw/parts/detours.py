"""Indices that lie off their axis: ghost cells past the edge, with a bent arrow or a cross."""

import math
from collections.abc import Collection

from ...core.trace import Fate, Lookup
from ..blocks import Block, column, prose, wrap
from ..metrics import text_width
from ..scene import Box, Hook, Path, Text
from ..story import Story
from .arrows import head
from .cells import cross

MOVED: tuple[Fate, ...] = ("wrapped", "clipped")
_CELL = 26
_LEVEL = 10


def detours(story: Story, width: float, fates: Collection[Fate] = (*MOVED, "dropped")) -> Block:
    """One strip for each axis on which an index meets one of these fates."""
    by_axis: dict[int, dict[int, tuple[Lookup, list[int]]]] = {}
    for number, write in story.writes.items():
        for lookup in write.lookups:
            if lookup.fate in fates and (lookup.used is None or write.lands):
                by_axis.setdefault(lookup.axis, {}).setdefault(lookup.given, (lookup, []))[1].append(number)
    strips = []
    for axis, found in sorted(by_axis.items()):
        attempts = (
            _strip(story, axis, list(found.values())[:most], whole)
            for most, whole in ((4, True), (4, False), (2, False), (1, False))
        )
        strips.append(next((strip for strip in attempts if strip.width <= width), None))
    if not any(strips):
        return Block()
    name = "out" if story.plan.implicit_target else story.plan.target.name
    caption = prose(f"positions in {name}; dashed ones do not exist", width, 12, centre=True)
    return column([wrap(strips, width, align=1), caption], gap=4, align=0.5)


def _strip(story: Story, axis: int, found: list[tuple[Lookup, list[int]]], whole: bool) -> Block:
    size = story.plan.address.target_shape[axis]
    real = set(range(size)) if whole and size <= 8 else {0, size - 1} if size else set()
    colours = {
        p: story.colours[numbers[0]]
        for lookup, numbers in found
        for p in (lookup.given, lookup.used)
        if p is not None
    }
    colours |= {lookup.given: "error" for lookup, _ in found if lookup.fate == "refused"}
    for lookup, _ in found:
        overhang = (
            range(lookup.given + 1, lookup.given + min(lookup.extent, 3)) if lookup.used is None else ()
        )
        colours |= dict.fromkeys(overhang, colours[lookup.given])
    shown = real | set(colours)
    # A gap of one place would take nearly as much room as the place itself.
    places = sorted(shown | {place + 1 for place in shown if whole and place + 2 in shown})
    moved = [(lookup, numbers) for lookup, numbers in found if lookup.used is not None]
    top = 14 + _LEVEL * max(len(moved), 1)
    flat = story.plan.address.target_shape != story.plan.target.shape
    name = Text(0, top + _CELL / 2, "flat" if flat else f"{story.panel.axis_word} {axis}", 12, bold=True)
    block, centres, x = Block().add(name), {}, math.ceil(name.width) + 10.0
    for before, place in zip([places[0] - 1, *places], places, strict=False):
        if place > before + 1:
            block.add(Text(x + 6, top + _CELL / 2, "⋯", 13, "muted", "middle"))
            x += 16
        span = max(_CELL + 4, math.ceil(text_width(str(place), 12)) + 10)
        colour, ghost = colours.get(place), not 0 <= place < size
        block.add(
            Box(
                x,
                top,
                span,
                _CELL,
                colour or "line",
                f"{colour}-fill" if colour and not ghost else None,
                4,
                dashed=ghost,
            )
        )
        block.add(Text(x + span / 2, top + _CELL / 2, str(place), 12, "ink", "middle"))
        centres[place] = x + span / 2
        x += span + 4
    for lookup, numbers in found:
        if lookup.used is None:
            # A window that starts on the axis fails where it leaves it.
            at = size if 0 <= lookup.given < size and size in centres else lookup.given
            block.add(
                *cross(
                    centres[at],
                    top - 11,
                    colours[lookup.given],
                    Hook("arrow", story.number, tuple(numbers)),
                )
            )
    for level, (lookup, numbers) in enumerate(
        sorted(moved, key=lambda pair: abs(pair[0].given - (pair[0].used or 0)))
    ):
        start, end, y = centres[lookup.given] - 3, centres[lookup.used or 0] + 3, top - 22 - _LEVEL * level
        turn, colour, hook = (
            math.copysign(8, end - start),
            colours[lookup.given],
            Hook("arrow", story.number, tuple(numbers)),
        )
        points = (
            *((start, top - 2), (start, y + 8), (start, y), (start, y), (start + turn, y)),
            *((end - turn, y), (end, y), (end, y), (end, y + 8), (end, top - 8)),
        )
        block.add(
            Path("MLCCCLCCCL", points, colour, weight=1.6, hook=hook),
            head((end, top - 2), (end, y), colour, hook, 8),
        )
    block.width, block.height = x - 4, top + _CELL
    return block
