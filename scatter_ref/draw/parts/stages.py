"""The sections that several views share: what goes in, what changes, and the words below."""

import numpy as np

from ..blocks import Block, code, column, prose, wrap
from ..scene import Hook
from ..story import Story
from ..words import remarks
from ..words.arithmetic import cell_equation, site_equation
from . import sheets
from .arrows import chain
from .folding import FOLDED_UP_TO
from .grid import grid
from .heatmap import heatmap
from .routes import capsules, routes

_VERBS = {"assign": "write", "add": "add", "sub": "subtract", "mul": "multiply", "div": "divide"}


def inputs(story: Story, width: float, with_target: bool, shared: bool = False) -> Block:
    blocks = [grid(sheets.old_sheet(story, shared), width)] if with_target else []
    for sheet in sheets.index_sheets(story, shared):
        blocks.append(grid(sheet, width))
    if broadcast := _broadcast_index(story, width):
        blocks[-1] = chain([blocks[-1], broadcast], ["broadcast"], width)
    if updates := [grid(sheet, width) for sheet in sheets.update_sheets(story, shared)]:
        repeats = story.plan.updates is not None and story.plan.updates.flat
        blocks.append(chain(updates, ["repeat" if repeats else "broadcast"] * (len(updates) - 1), width))
    return wrap(blocks, width, gap=32)


def _broadcast_index(story: Story, width: float) -> Block | None:
    """An index along an axis has one value for each update, unless it was broadcast."""
    address = story.plan.address
    if address.style != "axis" or not 0 < story.trace.write_count < address.size:
        return None
    return grid(sheets.spread_index_sheet(story), width)


def addresses(story: Story, width: float, shared: bool = False) -> Block | None:
    """Where the index alone does not make the destinations plain, spell them out."""
    style = story.plan.address.style
    if style == "window":
        return routes(story, width, most=6, shared=shared)
    return capsules(story, width, shared) if style == "tuple" else None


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


def equations(story: Story, most: int = 4) -> list[tuple[str, Hook]]:
    """Every destination's if they are few, and otherwise the collisions' first."""
    if story.plan.is_gather:
        firsts = [(n, int(write.elements[0])) for n, write in story.writes.items() if write.elements.size]
        return [(cell_equation(story, flat), Hook("route", story.number, (n,))) for n, flat in firsts[:most]]
    sites = sorted(story.sites[:most], key=lambda site: site.cells)
    if len(story.sites) > most:
        sites = story.sites[
            : max(2, min(most, sum(story.trace.counts[site.cells[0]] > 1 for site in story.sites)))
        ]
    return [
        (site_equation(story, site), Hook("verdict", story.number, story.writes_at(site.cells[0])))
        for site in sites
    ]


def words(story: Story, width: float) -> Block:
    trace = story.trace
    lines = [code(text, width, hook=hook) for text, hook in equations(story)]
    hit = int(np.count_nonzero(trace.counts))
    notes = [
        remarks.unpromised(trace),
        remarks.detours(story),
        remarks.converted(trace),
        remarks.untouched(trace),
    ]
    if not story.complete:
        notes.append(
            f"Letters mark {len(story.writes)} of {trace.write_count:,} index entries, which reach {hit:,} cells."
        )
    elif not story.plan.address.size:
        notes.insert(0, "There is nothing to read." if story.plan.is_gather else "There are no updates.")
    sentences = [
        prose(note, width, hook=Hook("verdict", story.number) if note is notes[0] else None)
        for note in notes
        if note
    ]
    return column([column(lines, gap=3), column(sentences, gap=2)], gap=8)


def target(story: Story, width: float) -> Block:
    return grid(sheets.old_sheet(story), width)
