"""Place the inputs that all calls share, and the calls, in the lowest way that keeps their arrows."""

import itertools
import math
from collections.abc import Iterator, Sequence

from ...core.weak_cache import remembered
from ..layout import Region, centred, column, row, ruled
from ..parts.sharing import Inputs, Role
from ..pictures import SPACINGS
from ..scene import line
from . import inputs
from .panels import PanelBody, PanelContent

_LEAST_GUTTER, _MOST_GUTTER = 14, 36
_LEAST_PANEL = 150
_LEAST_HALF = 280
_SECTION_GAP = 8
# The words of panels that differ more in height than this are not levelled.
_TALLEST_HOLE = 50


def arranged(parts: Sequence[PanelContent], given: Inputs, width: float) -> Region:
    """All in one line, or else the calls in pairs below the inputs, or else one below another."""
    half = width if len(parts) == 1 else max((width - _MOST_GUTTER) // 2, _LEAST_HALF)
    tightest = [part.body(given, SPACINGS[-1], width, half, in_line=False) for part in parts]

    def attempts(room: float, in_line: bool = False) -> Iterator[list[PanelBody]]:
        """From the most comfortable on, those that lose no arrows."""
        for spacing in SPACINGS if any(body.has_arrows for body in tightest) else SPACINGS[-1:]:
            bodies = [part.body(given, spacing, width, room, in_line) for part in parts]
            if all(body.has_arrows >= best.has_arrows for body, best in zip(bodies, tightest, strict=True)):
                yield bodies

    if len(parts) <= 2 and all(body.picture and not body.has_own_inputs for body in tightest):
        for bodies in attempts(half, in_line=True):
            first = bodies[0].picture
            assert first is not None
            left = _beside(given, _held(bodies), first.out_level, first.in_rows, width)
            if _spare(bodies, left, width) >= 0:
                return _line(bodies, left, width)
    for bodies in attempts(half) if len(parts) > 1 else ():
        pairs = [bodies[n : n + 2] for n in range(0, len(bodies), 2)]
        if all(_spare(pair, Region(), width) >= 0 for pair in pairs):
            return _below(given, pairs, width)
    return _below(given, [[body] for body in next(attempts(width))], width)


def _held(bodies: Sequence[PanelBody]) -> frozenset[Role]:
    """The inputs that every picture holds."""
    return frozenset.intersection(*(body.picture.holds if body.picture else frozenset() for body in bodies))


@remembered
def _beside(given: Inputs, held: frozenset[Role], out_level: float, in_rows: bool, width: float) -> Region:
    if out_level:
        return inputs.down(given.without(held), width, out_level)
    return inputs.across(given.without(held), width, in_rows)


def _below(given: Inputs, lines: Sequence[Sequence[PanelBody]], width: float) -> Region:
    bodies = list(itertools.chain(*lines))
    by_rows = all(body.picture and body.picture.in_rows for body in bodies)
    regions = [
        inputs.across(given.without(_held(bodies)), width, by_rows),
        *(_line(own, Region(), width) for own in lines),
    ]
    return ruled(regions) if len(bodies) > 1 else column(regions, gap=16, align=0.5)


def _spare(bodies: Sequence[PanelBody], left: Region, width: float) -> float:
    """The width that is left over when these stand in one line."""
    panels = sum(max(math.ceil(body.region.width), _LEAST_PANEL) + _LEAST_GUTTER for body in bodies)
    return width - panels - (math.ceil(left.width) or -_LEAST_GUTTER)


def _line(bodies: Sequence[PanelBody], left: Region, width: float) -> Region:
    """Panels side by side after `left`, with their headings, their cells and their words level."""
    spare, gutters = max(_spare(bodies, left, width), 0), len(bodies) - (0 if left.width else 1)
    gutter = min(_LEAST_GUTTER + spare // max(gutters, 1), _MOST_GUTTER)
    if not bodies[0].part.title:
        (body,) = bodies
        return column([row([left, body.region], gutter), body.words(width)], _SECTION_GAP + 2, align=0.5)
    share = (spare - (gutter - _LEAST_GUTTER) * gutters) // len(bodies)
    rooms = [max(body.region.width, _LEAST_PANEL) + share for body in bodies]
    first = left.width + gutter if left.width else 0
    xs = list(itertools.accumulate((room + gutter for room in rooms[:-1]), initial=first))
    places = list(zip(bodies, xs, rooms, strict=True))

    out = Region()
    for body, x, room in places:
        out.put(centred(body.part.heading(room), room), x, 0)
    # The inputs have no heading, so they may reach up beside those of the panels.
    level = max(out.height + _SECTION_GAP + max(body.region.level or 0 for body in bodies), left.level or 0)
    out.put(left, 0, level - (left.level or 0))
    tops = [level - (body.region.level or 0) for body in bodies]
    bottoms = [top + body.region.height for top, body in zip(tops, bodies, strict=True)]
    if max(bottoms) - min(bottoms) <= _TALLEST_HOLE:
        bottoms = [max(bottoms)] * len(bodies)
    for (body, x, room), top, bottom in zip(places, tops, bottoms, strict=True):
        out.put(centred(body.region, room), x, top)
        if (words := body.words(room)).height:
            out.put(centred(words, room), x, bottom + _SECTION_GAP)
    return out.add(*(line((x - gutter / 2, 0), (x - gutter / 2, out.height)) for x in xs if x))
