"""The main view: where each update goes and why each cell has its value, for one call or several."""

from collections.abc import Sequence

import numpy as np

from ...core.trace import same_value
from ..blocks import Block, centred, code, column, divider, prose, wrap
from ..panel import Panel
from ..parts import sheets, stages
from ..parts.closeup import closeup
from ..parts.detours import MOVED, detours
from ..parts.lanes import lanes
from ..scene import line
from ..story import Story
from ..words.calls import behaviour, headings
from ..words.formula import formula
from .refusal import refusal

_GUTTER = 32
_NARROWEST_PANEL = 300


def flow(
    panels: Sequence[Panel], stories: Sequence[Story | None], width: float, with_formula: bool = False
) -> Block:
    call, titles = headings(panels)
    if len(panels) == 1:
        heading = _heading(call, stories[0], width, align=0)
        return column([heading, *_sections(panels[0], stories[0], width, False, False, with_formula)], gap=18)
    share_writes, share_target = _shared(stories)
    first = stories[0]
    top = [code(call, width, 13, bold=True)] if call else []
    if share_writes and first is not None:
        top += [
            stages.inputs(first, width, share_target, shared=True),
            stages.addresses(first, width, shared=True) or Block(),
        ]
    half = (width - _GUTTER) // 2
    beside = half >= _NARROWEST_PANEL and not any(
        _needs_width(story, half, width, share_writes) for story in stories
    )
    room = half if beside else width
    columns = [
        [
            _heading(title, story, room, align=0.5),
            *_sections(panel, story, room, share_writes, share_target, with_formula),
        ]
        for panel, story, title in zip(panels, stories, titles, strict=True)
    ]
    per_row = 2 if beside else 1
    rows = [_side_by_side(columns[n : n + per_row], room) for n in range(0, len(columns), per_row)]
    full = max(block.width for block in rows)
    blocks = [column((centred(block, full) for block in top if block.width), gap=16)] if top else []
    return column([block for part in blocks + rows for block in (divider(full), part)][1:], gap=16)


def _needs_width(story: Story | None, half: float, width: float, shared: bool) -> bool:
    """Arrows are worth more than standing side by side."""
    return story is not None and not lanes(story, half, False) and bool(lanes(story, width, False)) and shared


def _heading(title: str, story: Story | None, width: float, align: float) -> Block:
    subtitle = prose(behaviour(story.plan), width) if story else None
    return column([code(title, width, 14 if align else 13, bold=True), subtitle], gap=1, align=align)


def _sections(
    panel: Panel,
    story: Story | None,
    width: float,
    share_writes: bool,
    share_target: bool,
    with_formula: bool,
) -> list[Block]:
    """A panel's picture, and the words below it."""
    if story is None:
        return refusal(panel, width)
    rule = code(formula(story.plan), width, 14)
    drawn = None if share_writes else lanes(story, width, with_inputs=True)
    if drawn is not None:
        parts = [drawn, stages.addresses(story, width)]
    else:
        drawn = lanes(story, width, with_inputs=False)
        if not share_writes:
            parts = [
                stages.inputs(story, width, with_target=drawn is not None),
                stages.addresses(story, width),
            ]
        else:
            parts = [stages.target(story, width) if drawn is not None and not share_target else None]
        parts.append(drawn)
    if drawn is None:
        change = stages.change(story, width, with_target=not share_target)
        parts += [
            rule,
            wrap(
                [change, stages.overview(story, width), closeup(story, width)],
                width,
                gap=36,
                align=0.5,
                leading=18,
            ),
        ]
    elif with_formula:
        parts.append(rule)
    parts.append(detours(story, width) if drawn is None else detours(story, width, MOVED))
    return [column(parts, gap=18, align=0.5 * share_writes), stages.words(story, width)]


def _shared(stories: Sequence[Story | None]) -> tuple[bool, bool]:
    """Whether all panels have the same index and updates, going to the same places, and the same target."""
    first, *others = stories
    if first is None or any(story is None or story.plan.is_gather for story in stories):
        return False, False
    known = [story for story in others if story is not None]

    def arrays(story: Story) -> list[np.ndarray]:
        given = (*sheets.index_sheets(story), *sheets.update_sheets(story))
        trace = story.trace
        return [*(sheet.array for sheet in given), trace.destinations, trace.sources, trace.write_numbers]

    mine = arrays(first)
    if not all(_same(mine, arrays(story)) and story.labels == first.labels for story in known):
        return False, False
    return True, all(_same([first.plan.target.array], [story.plan.target.array]) for story in known)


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
