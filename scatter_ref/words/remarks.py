"""Sentences about what a reader could miss in one call."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import without_repeats
from ..core.plan import Plan
from ..core.rows import BATCH
from ..core.trace import Lookup, Trace
from .formula import cell_name, fill_text
from .numbers import number
from .story import Story
from .wording import joined, listing, say, sentence


def cell_list(name: str, cells: np.ndarray, shape: tuple[int, ...], most: int = 3) -> str:
    names = [cell_name(name, int(flat), shape) for flat in cells[:most]]
    return listing([*names, say("more", count=cells.size - most)] if cells.size > most else names, "and")


def unpromised(trace: Trace, most: int = 2, exact: bool = False, story: Story | None = None) -> str:
    """With `story`, the values other than those that its order leaves."""
    assert trace.result is not None
    cells = np.flatnonzero(trace.unpromised)
    if not cells.size:
        return ""
    clauses = []
    for flat in cells[:most].tolist():
        others = (story or trace).cell(flat).others
        values = [number(value, exact) for value in others[:3]]
        values += [say("note.another update")] * (len(others) > 3)
        cell = cell_name("out", flat, trace.result.shape)
        clauses.append(say("note.case", cell=cell, values=listing(values)))
    if cells.size > most:
        clauses.append(say("note.more cases", count=cells.size - most))
    key = "note.order cases" if trace.plan.reduction.overwrites else "note.NaN cases"
    return say(key, cases=joined(clauses, "clauses"))


def notes(story: Story, with_promise: bool) -> Iterator[str]:
    """What stands below a picture. `with_promise` says who wins, which a legend leaves to its facts."""
    trace, plan = story.trace, story.plan
    if not plan.address.size:
        yield say("note.no reads" if plan.is_gather else "note.no updates")
    if with_promise and trace.unpromised.any():
        yield say("note.open order" if plan.reduction.overwrites else "note.open NaN")
    yield from (*detours(story), *_broadcasts(story))
    if plan.updates is not None and trace.unread.size:
        updates = plan.updates.argument
        unread = cell_list(updates.name, trace.unread, updates.shape)
        yield say("note.unread", cells=unread, count=trace.unread.size)
    yield converted(trace)
    if plan.address.size and not story.complete:
        cells = trace.grouped.loads[0].size * trace.grouped.offsets.size
        yield say("note.letters", count=len(story.writes), entries=trace.write_count, cells=cells)


def _broadcasts(story: Story) -> Iterator[str]:
    plan, address, updates = story.plan, story.plan.address, story.plan.updates
    for index in address.indices.values():
        if index.mask_cells is not None and np.unique(index.mask_cells).size < index.mask_cells.size:
            yield say("note.broadcast", name=index.name, shape=plan.target.shape)
        elif address.style == "axis" and 0 < story.trace.write_count < address.size:
            yield say("note.broadcast", name=index.name, shape=address.shape)
    if updates is not None and updates.array.ndim and story.is_broadcast:
        yield say(
            "note.repeats" if updates.flat else "note.broadcast", name=updates.name, shape=address.shape
        )


def converted(trace: Trace) -> str:
    plan, step = trace.plan, trace.plan.dtypes[0]
    if plan.updates is None or not plan.address.size or np.can_cast(plan.updates.array.dtype, step):
        return ""
    read = without_repeats(plan.updates.view(plan.address.shape))
    for start in range(0, read.size, BATCH):
        given = read.flat[start : start + BATCH]
        with np.errstate(all="ignore"):
            pair = given.astype(np.complex128), plan.converted(given).astype(np.complex128)
            if not np.allclose(*pair, rtol=1e-6, atol=0, equal_nan=True):
                return say("note.converted", name=plan.updates.name, dtype=step)
    return ""


def detour(lookup: Lookup, plan: Plan, index: str) -> str:
    """What became of one index value that was not used as it stood. `index` is how to write it."""
    fate: str = "filled" if lookup.fate == "dropped" and plan.is_gather else lookup.fate
    if lookup.fate == "dropped" and lookup.extent > 1 and lookup.given >= 0:
        fate = f"window {fate}"
    return say(f"fate.{fate}", index=index, used=lookup.used, extent=lookup.extent, fill=fill_text(plan))


def detour_clauses(story: Story, most: int) -> Iterator[str]:
    rows = [write for n, write in story.writes.items() if n in story.trace.detours][:most]
    for write in rows:
        lookup = next(x for x in write.lookups if x.fate != "direct" and (write.lands or x.used is None))
        where = cell_name(lookup.name, lookup.cell, story.plan.address.indices[lookup.name].argument.shape)
        yield detour(lookup, story.plan, f"{where} = {lookup.given}")


def detours(story: Story, most: int = 4) -> Iterator[str]:
    told = list(detour_clauses(story, most))
    yield from map(sentence, told)
    if more := story.trace.detours.size - len(told):
        yield say("note.more bad indices", count=more)
