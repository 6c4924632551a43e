"""The main view: where each update goes and why each cell has its value, for one call or several."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.trace import same_value
from ..blocks import Block, centred, code, column, ruled, wrap
from ..panel import Panel
from ..parts import sheets, stages
from ..parts.closeup import closeup
from ..parts.detours import MOVED, detours
from ..parts.grid import grid
from ..parts.lanes import lanes
from ..scene import line
from ..story import Story
from ..words.calls import headings
from .refusal import refusal

_GUTTER = 32
_NARROWEST_PANEL = 300


class _Sharing(NamedTuple):
    """Whether all panels have the same index and updates, going to the same places, and the same target."""

    writes: bool = False
    target: bool = False


def flow(
    panels: Sequence[Panel], stories: Sequence[Story | None], width: float, with_formula: bool = False
) -> Block:
    call, titles = headings(panels)
    if len(panels) == 1:
        sections = _sections(panels[0], stories[0], width, _Sharing(), with_formula)
        return column([stages.heading(call, stories[0], width), *sections], gap=18, align=0.5)
    sharing, first = _sharing(stories), stories[0]
    top = [code(call, width, 13, bold=True)] if call else []
    if sharing.writes and first is not None:
        top.append(stages.inputs(first, width, sharing.target, shared=True, spelt=True))
    if call.startswith("with "):
        top.reverse()
    half = (width - _GUTTER) // 2
    beside = half >= _NARROWEST_PANEL and not any(
        _has_arrows_only_if_wide(story, half, width) for story in stories
    )
    room, per_row = (half, 2) if beside else (width, 1)
    columns = [
        [stages.heading(title, story, room), *_sections(panel, story, room, sharing, with_formula)]
        for panel, story, title in zip(panels, stories, titles, strict=True)
    ]
    rows = [_side_by_side(columns[n : n + per_row], room) for n in range(0, len(columns), per_row)]
    return ruled([column(top, gap=12, align=0.5), *rows])


def _has_arrows_only_if_wide(story: Story | None, half: float, width: float) -> bool:
    """Arrows are worth more than standing side by side."""
    return story is not None and lanes(story, half, False) is None and lanes(story, width, False) is not None


def _sections(
    panel: Panel, story: Story | None, width: float, sharing: _Sharing, with_formula: bool
) -> list[Block]:
    """A panel's picture, and the words below it."""
    if story is None:
        return refusal(panel, width)
    if not sharing.writes and (drawn := lanes(story, width, with_inputs=True)):
        above = [stages.spreading(story, width)]
        below = [stages.destinations(story, width)]
    elif drawn := lanes(story, width, with_inputs=False):
        old = None if sharing.target or story.plan.implicit_target else grid(sheets.old_sheet(story), width)
        above = [old if sharing.writes else stages.inputs(story, width, with_target=True, spelt=True)]
        below = []
    if drawn:
        rule = stages.rule(story, width) if with_formula else None
        parts = [rule, *above, drawn, *below, detours(story, width, MOVED)]
    else:
        change = stages.change(story, width, with_target=not sharing.target)
        details = [stages.overview(story, width), closeup(story, width), detours(story, width)]
        parts = [
            None if sharing.writes else stages.inputs(story, width, with_target=False, spelt=True),
            stages.rule(story, width),
            wrap([change, *details], width, gap=36, align=0.5, leading=18, justify=0.5),
        ]
    return [column(parts, gap=18, align=0.5), stages.words(story, width)]


def _sharing(stories: Sequence[Story | None]) -> _Sharing:
    first, *others = stories
    if first is None or any(story is None or story.plan.is_gather for story in stories):
        return _Sharing()
    known = [story for story in others if story is not None]

    def arrays(story: Story) -> list[np.ndarray]:
        given = (*sheets.index_sheets(story), *sheets.update_sheets(story))
        trace = story.trace
        return [*(sheet.array for sheet in given), trace.destinations, trace.sources, trace.write_numbers]

    mine = arrays(first)
    if not all(_same(mine, arrays(story)) and story.labels == first.labels for story in known):
        return _Sharing()
    return _Sharing(True, all(_same([first.plan.target.array], [story.plan.target.array]) for story in known))


def _same(these: Sequence[np.ndarray], those: Sequence[np.ndarray]) -> bool:
    return len(these) == len(those) and all(
        (a.shape, a.dtype) == (b.shape, b.dtype) and same_value(a, b).all()
        for a, b in zip(these, those, strict=True)
    )


def _side_by_side(columns: Sequence[Sequence[Block]], room: float) -> Block:
    """Panels with their sections level, and a rule between them."""
    out, y = Block(), 0.0
    for sections in zip(*columns, strict=True):
        for n, section in enumerate(sections):
            out.put(centred(section, room), n * (room + _GUTTER), y)
        y = out.height + 14
    for n in range(1, len(columns)):
        x = n * (room + _GUTTER) - _GUTTER / 2
        out.add(line((x, 0), (x, out.height)))
    return out
