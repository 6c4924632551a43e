"""What a page needs to explain a cell, step through the writes and try other orders, all computed here.

A scene has one script for each panel. Cells are flat positions in the result, as strings::

    cells   {cell: its equation}, for each cell that is drawn
    writes  {number: a sentence on where that write goes}
    start   {cell: [value, letter]} before the first write, for each cell that will change
    orders  [{name, cells: {cell: its equation in this order},
              steps: [{write, letter, equation, cells: {cell: [value, letter]}}]}]
    table   {head: [...], rows: [[...], ...]}, the trace

The first order is index order. Others follow only where the winner is not promised, and a call that is too
large to step through has none. A cell with an empty letter has not been written yet.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .parts.routes import route_table
from .parts.sheets import contributors
from .story import Story
from .words import remarks
from .words.arithmetic import cell_equation, read_equation, spell
from .words.numbers import nested, number

_SHUFFLES = 3


def script(story: Story | None, drawn_cells: Sequence[int] = ()) -> dict[str, Any]:
    if story is None:
        return {"cells": {}, "writes": {}, "start": {}, "orders": [], "table": {"head": [], "rows": []}}
    return {
        "cells": {str(flat): cell_equation(story, flat) for flat in drawn_cells},
        "writes": {str(n): f"{story.letters[n]}: {_journey(story, n)}" for n in story.writes},
        "start": _start(story) if story.can_step else {},
        "orders": [_order(story, name, order) for name, order in _orders(story).items()],
        "table": _table(story),
    }


def _fate(story: Story, n: int) -> str:
    write = story.writes[n]
    fates = [
        remarks.detour(lookup, story.plan.is_gather) for lookup in write.lookups if lookup.fate != "direct"
    ]
    if 0 < write.elements.size <= 64 and all(story.loses(element) for element in write.elements):
        fates.append(
            "overwritten" if story.plan.reduction.overwrites else f"loses the {story.plan.reduction.kind}"
        )
    return "; ".join(fates)


def _carried(story: Story, n: int) -> str:
    values = story.trace.values[story.writes[n].elements]
    return number(values[0]) if values.size == 1 else nested(values, 8)


def _journey(story: Story, n: int) -> str:
    verb = "comes from" if story.plan.is_gather else "goes to" if story.writes[n].lands else "would go to"
    fate = _fate(story, n)
    return f"{_carried(story, n)} {verb} {story.labels[n]}" + (f" ({fate})" if fate else "")


def _table(story: Story) -> dict[str, Any]:
    headings, texts = route_table(story, list(story.writes))
    place = "source" if story.plan.is_gather else "destination"
    rows = [
        [story.letters[n], *texts[n], story.labels[n], _carried(story, n), _fate(story, n)]
        for n in story.writes
    ]
    return {"head": ["letter", *headings, place, "value", "remark"], "rows": rows}


def _start(story: Story) -> dict[str, list[str]]:
    if story.plan.is_gather:
        return {str(flat): ["", ""] for flat in range(story.result.size)}
    reduction, old = story.plan.reduction, story.plan.target.array
    cleared = {"zero": "0", "ignore": ""}.get(reduction.old) if reduction.kind != "assign" else None
    hit = np.flatnonzero(story.trace.counts).tolist()
    return {str(flat): [number(old.flat[flat]) if cleared is None else cleared, ""] for flat in hit}


def _orders(story: Story) -> dict[str, list[int]]:
    if not story.can_step:
        return {}
    forward = list(story.writes)
    orders = {"index order": forward}
    if story.plan.reduction.overwrites and story.trace.unpromised.any():
        orders["reversed"] = forward[::-1]
        shuffler = random.Random(0)
        for _ in range(8 * _SHUFFLES):
            shuffled = sorted(forward, key=lambda _: shuffler.random())
            if shuffled not in orders.values() and len(orders) < 2 + _SHUFFLES:
                orders[f"shuffle {len(orders) - 1}"] = shuffled
    return orders


def _order(story: Story, name: str, order: Sequence[int]) -> dict[str, Any]:
    steps = []
    equations: dict[str, str] = {}
    for done, n in enumerate(order, 1):
        write, letter = story.writes[n], story.letters[n]
        if story.plan.is_gather:
            cells = {str(e): [number(story.result.flat[e]), letter] for e in write.elements.tolist()}
            equation = read_equation(story, write)
        elif not write.lands:
            cells, equation = {}, _journey(story, n)
        else:
            partial, elements = story.replayed(order[:done])
            histories = {flat: partial.cell(flat) for flat in write.cells.tolist()}
            histories = {flat: replace(h, elements=elements[h.elements]) for flat, h in histories.items()}
            cells = {
                str(f): [number(h.result), contributors(story, h.elements, h.winner)]
                for f, h in histories.items()
            }
            own = {
                str(flat): spell(story.trace, [history], story.letters) for flat, history in histories.items()
            }
            equations |= own
            whole = next((site for site in story.sites if site.cells == tuple(histories)), None)
            equation = (
                spell(story.trace, list(histories.values()), story.letters, whole.label)
                if whole
                else _journey(story, n)
            )
        steps.append({"write": n, "letter": letter, "equation": equation, "cells": cells})
    return {"name": name, "steps": steps, "cells": equations}
