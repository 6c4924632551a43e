"""The main view: where each update goes and why each cell has its value, for one call or several."""

from collections.abc import Sequence

from ..blocks import Block, centred, code, column, row, ruled, wrap
from ..panel import Panel
from ..parts import sheets, stages
from ..parts.closeup import closeup
from ..parts.detours import MOVED, detours
from ..parts.grid import grid
from ..parts.lanes import lanes
from ..parts.sharing import Sharing, sharing
from ..scene import line
from ..story import Story
from ..words.calls import contrasts, headings
from .refusal import refusal

_GUTTER = 32
_NARROWEST_PANEL = 300
_TALLEST_HOLE = 100


def flow(
    panels: Sequence[Panel], stories: Sequence[Story | None], width: float, with_formula: bool = False
) -> Block:
    call, titles = headings(panels)
    if len(panels) == 1:
        story = stories[0]
        sections = _sections(story, width, Sharing(), with_formula) if story else [refusal(panels[0], width)]
        return column([stages.heading(call, story, width), *sections], gap=18, align=0.5)
    known = [story for story in stories if story]
    shared = sharing(known)
    top = [
        code(call, width, 13, bold=True),
        stages.shared_inputs(known[0], shared, width) if shared.given else None,
    ]
    if len({panel.op for panel in panels}) > 1:
        top = [top[1], code(call, width, 13, "muted")]
    half = (width - _GUTTER) // 2
    beside = half >= _NARROWEST_PANEL and not any(
        _has_arrows_only_if_wide(story, half, width) for story in known
    )
    room, per_row = (half, 2) if beside else (width, 1)
    # Where one panel shows the old values cleared, the others show them kept.
    contrast = any(sheets.cleared_sheet(story) for story in known)
    subtitles = dict(zip(known, contrasts([story.trace for story in known]), strict=True))
    columns = []
    for panel, story, title in zip(panels, stories, titles, strict=True):
        if story is None:
            refused = refusal(panel, room, [*shared.given, *filter(None, [shared.target])])
            sections = [None, None, refused, None]
        else:
            sections = _sections(story, room, shared, with_formula, contrast)
        columns.append([stages.heading(title, None, room, subtitles[story] if story else ""), *sections])
    # Panels that share nothing and are drawn in different ways would only leave holes.
    heights = [own.height if own else 0 for _, _, own, _, _ in columns]
    level = bool(shared.given) or max(heights) - min(heights) <= _TALLEST_HOLE
    rows = [_side_by_side(columns[n : n + per_row], room, level) for n in range(0, len(columns), per_row)]
    return ruled([column(top, gap=12, align=0.5), *rows])


def _has_arrows_only_if_wide(story: Story, half: float, width: float) -> bool:
    """Arrows are worth more than standing side by side."""
    return lanes(story, half, False) is None and lanes(story, width, False) is not None


def _sections(
    story: Story, width: float, shared: Sharing, with_formula: bool, contrast: bool = False
) -> list[Block | None]:
    """A panel's formula, its own inputs, its picture, and the words below it."""
    rule, words = stages.rule(story, width, explained=not shared.given), stages.words(story, width)
    own = stages.own_inputs(story, width, shared.spread) if shared.given and not shared.routes else None
    below = [detours(story, width, MOVED)]
    if not shared.given and (drawn := lanes(story, width, with_inputs=True)):
        own, below = stages.spreading(story, width), [stages.destinations(story, width) or Block(), *below]
    elif (drawn := lanes(story, width, with_inputs=False)) and not shared.given:
        own = stages.inputs(story, width, with_target=True, spelt=True)
    elif drawn and not shared.has_target_of(story) and not story.plan.implicit_target:
        own = column([own, grid(sheets.old_sheet(story), width)], align=0.5)
    if drawn:
        return [rule if with_formula else None, own, column([drawn, *below], gap=18, align=0.5), words]
    with_target = not shared.has_target_of(story) or (contrast and not sheets.cleared_sheet(story))
    stage = [stages.change(story, width, with_target), stages.overview(story, width), detours(story, width)]
    enlarged = closeup(story, width)
    if shared.given:
        return [rule, own, column([*stage, enlarged], gap=18, align=0.5), words]
    picture = wrap(stage, width, 36, 0.5, leading=18, justify=0.5)
    if enlarged and picture.width + 36 + enlarged.width <= width:
        picture = row([picture, enlarged], 36, 0.5)
    else:
        words = wrap([enlarged, words], width, 36, 0.5, leading=18, justify=0.5)
    return [
        None,
        column([stages.inputs(story, width, with_target=False, spelt=True), rule], 18, 0.5),
        picture,
        words,
    ]


def _side_by_side(columns: Sequence[Sequence[Block | None]], room: float, level: bool) -> Block:
    """Panels with a rule between them. With `level`, each of their sections starts at one height."""
    out, y = Block(), 0.0
    if not level:
        columns = [[sections[0], column(sections[1:], gap=14, align=0.5)] for sections in columns]
    for sections in zip(*columns, strict=True):
        for n, section in enumerate(sections):
            if section and section.height:
                out.put(centred(section, room), n * (room + _GUTTER), y)
        y = out.height + 14
    for n in range(1, len(columns)):
        x = n * (room + _GUTTER) - _GUTTER / 2
        out.add(line((x, 0), (x, out.height)))
    return out
