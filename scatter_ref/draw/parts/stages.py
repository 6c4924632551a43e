"""The sections that several views share: what goes in, what changes, and the words below."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..blocks import Block, code, column, framed, label, prose, row, wrap
from ..scene import Hook
from ..story import Story
from ..words import remarks
from ..words.arithmetic import read_equation, site_equation
from ..words.calls import behaviour, reading
from ..words.formula import formula
from . import sheets
from .arrows import chain
from .cells import GAP, HEIGHT
from .folding import FOLDED_UP_TO
from .grid import FIRST_ROW, Sheet, grid
from .heatmap import heatmap
from .routes import capsules, routes
from .sharing import Sharing

_VERBS = {"assign": "write", "add": "add", "sub": "subtract", "mul": "multiply", "div": "divide"}
_MOST_EQUATIONS = 6
_MOST_UPRIGHT = 8


def heading(title: str, story: Story | None, width: float, subtitle: str = "") -> Block:
    subtitle = subtitle or (behaviour(story.plan) if story else "")
    size = 14 if code(title, width, 14).height <= label(title, 14).height else 13
    return column(
        [code(title, width, size, bold=True), prose(subtitle, width, centre=True)], gap=1, align=0.5
    )


def rule(story: Story, width: float, explained: bool = False) -> Block:
    """The formula. If `explained`, one along an axis is also put into words."""
    plan = story.plan
    in_words = explained and plan.address.style == "axis" and plan.target.ndim > 1
    words = prose(reading(plan, story.panel.axis_word), width, 12, centre=True) if in_words else None
    return column([framed(code(formula(plan), width - 24, 14)), words], gap=4, align=0.5)


def inputs(story: Story, width: float, with_target: bool, spelt: bool = False) -> Block:
    """The arrays that go in. With `spelt`, index tuples and windows have their destinations beside them."""
    target = sheets.old_sheet(story) if with_target else None
    return _inputs(story, target, sheets.given_sheets(story), width, spelt, shared=False)


def shared_inputs(story: Story, sharing: Sharing, width: float) -> Block:
    if sharing.routes:
        return _inputs(story, sharing.target, sharing.given, width, spelt=True, shared=True)
    given = [replace(sheet, upright=_goes_by_rows(story, sharing.given)) for sheet in sharing.given]
    return wrap(
        (grid(sheet, width) for sheet in (sharing.target, *given) if sheet), width, gap=32, justify=0.5
    )


def own_inputs(story: Story, width: float, any_spread: bool) -> Block:
    """What one panel makes of shared inputs that others read otherwise.

    If `any_spread` panel broadcasts them, each shows them as it uses them.
    """
    used = []
    if any_spread:
        given = sheets.given_sheets(story)
        spread = [
            sheets.spread_index_sheet(story),
            *[None] * (len(given) - 2),
            *sheets.update_sheets(story)[1:],
        ]
        for old, new in itertools.zip_longest(given, spread):
            used.append(replace(new or old, name=f"{old.name}, {_spreading(story) if new else 'as given'}"))
    return wrap(
        [*(grid(sheet, width) for sheet in used), destinations(story, width)], width, gap=20, justify=0.5
    )


def _inputs(
    story: Story, old: Sheet | None, given: Sequence[Sheet], width: float, spelt: bool, shared: bool
) -> Block:
    by_rows = _goes_by_rows(story, given)
    grids = [grid(replace(sheet, upright=by_rows), width) for sheet in given]
    if index := sheets.spread_index_sheet(story):
        grids[0] = chain([grids[0], grid(index, width)], ["broadcast"], width)
    for updates in sheets.update_sheets(story, shared)[1:]:
        grids[-1] = chain([grids[-1], grid(updates, width)], [_spreading(story)], width)
    target = grid(old, width) if old else None
    # The index and the updates are read together, so they stay together when the line is full.
    arrays = wrap([target, wrap(grids, width, gap=32, justify=0.5)], width, gap=32, justify=0.5)
    places = destinations(story, width, shared) if spelt else None
    if places is None:
        return arrays
    if by_rows and story.plan.address.style == "tuple":
        level = Block()
        for n, capsule in enumerate(capsules(story, width, shared)):
            level.put(capsule, 0, FIRST_ROW + n * (HEIGHT + GAP) + (HEIGHT - capsule.height) / 2)
        if (beside := row([target, *grids, level], gap=26)).width <= width:
            return beside
    return wrap([arrays, places], width, gap=24, align=1, justify=0.5)


def _goes_by_rows(story: Story, given: Sequence[Sheet]) -> bool:
    """Whether each write is a row of a matrix or a tuple, so that vectors are best drawn upright."""
    count = story.trace.write_count
    lined_up = all(sheet.array.ndim in (1, 2) and len(sheet.array) == count for sheet in given)
    has_rows = story.plan.address.style == "tuple" or any(sheet.array.ndim == 2 for sheet in given)
    return lined_up and has_rows and story.trace.write_axes == {0} and 0 < count <= _MOST_UPRIGHT


def _spreading(story: Story) -> str:
    return "repeat" if story.plan.updates is not None and story.plan.updates.flat else "broadcast"


def spreading(story: Story, width: float) -> Block | None:
    """The step that makes the updates, for a picture that shows them only once they are spread."""
    given = sheets.update_sheets(story)
    if len(given) < 2:
        return None
    outcome = column([Block(1, 22), code(f"to shape {given[1].array.shape}", width, 12, "muted")], gap=0)
    return chain([grid(given[0], width), outcome], [_spreading(story)], width)


def destinations(story: Story, width: float, shared: bool = False) -> Block | None:
    """Where the index alone does not make the destinations plain, spell them out."""
    style = story.plan.address.style
    if style == "window":
        return routes(story, width, most=6, shared=shared)
    if style == "tuple":
        return wrap(capsules(story, width, shared), width, gap=8, align=0.5, leading=7, justify=0.5)
    return None


def change(story: Story, width: float, with_target: bool = True) -> Block:
    """The target before, once cleared if the op does that, and after."""
    plan, cleared = story.plan, sheets.cleared_sheet(story)
    steps = [("", grid(sheets.old_sheet(story), width))] if with_target else []
    if cleared is not None:
        steps.append(("zero" if plan.reduction.old == "zero" else "clear", grid(cleared, width)))
    verb = "read" if plan.is_gather else _VERBS.get(plan.reduction.kind, plan.reduction.kind)
    steps.append((verb, grid(sheets.out_sheet(story), width)))
    return chain([block for _, block in steps], [verb for verb, _ in steps[1:]], width)


def overview(story: Story, width: float) -> Block | None:
    return heatmap(story, width) if story.plan.target.size > FOLDED_UP_TO else None


def _equations(story: Story) -> list[tuple[str, Hook]]:
    """Every destination's if they are few, and otherwise the first collisions'."""
    if story.plan.is_gather:
        reads = [write for write in story.writes.values() if write.elements.size]
        shown = reads if len(reads) <= _MOST_EQUATIONS else reads[:3]
        return [
            (read_equation(story, write), Hook("route", story.number, (write.number,))) for write in shown
        ]
    if not story.complete:
        sites = [site for site in story.sites if story.collision in site.cells] or story.sites[:3]
    elif len(story.sites) <= _MOST_EQUATIONS:
        sites = sorted(story.sites, key=lambda site: site.cells)
    else:
        sites = story.sites[:3]
    return [
        (site_equation(story, site), Hook("verdict", story.number, story.writes_at(site.cells[0])))
        for site in sites
    ]


def words(story: Story, width: float) -> Block:
    trace = story.trace
    lines = [code(text, width, hook=hook) for text, hook in _equations(story)]
    half = (len(lines) + 1) // 2
    equations = row([column(lines[:half], gap=3), column(lines[half:], gap=3)], gap=36)
    if len(lines) <= 3 or equations.width > width:
        equations = column(lines, gap=3)
    notes = [
        remarks.unused(trace),
        remarks.converted(trace),
        remarks.untouched(trace),
    ]
    if not story.plan.address.size:
        notes.insert(0, "There is nothing to read." if story.plan.is_gather else "There are no updates.")
    elif not story.complete:
        reach = f"{trace.write_count:,} index entries, which reach {np.count_nonzero(trace.counts):,} cells"
        notes.append(f"Letters mark {len(story.writes)} of {reach}.")
    warning = prose(remarks.unpromised(trace), width, colour="ink", hook=Hook("verdict", story.number))
    strays = (prose(note, width, colour="ink") for note in remarks.detours(story))
    return column(
        [equations, column([warning, *strays, *(prose(note, width) for note in notes)], gap=2)], gap=8
    )
