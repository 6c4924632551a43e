"""What a page needs to explain a cell, step through the writes and try other orders, all computed here.

A scene has one script for each panel. Cells are flat positions in the result, as strings::

    title     what sets the panel apart from the others, if there are any
    gathers   whether the call reads
    head      the headings of the table of writes
    start     {cell: [value, letter]} before the first write, for each cell that will change
    orders    [{name,
                cells: {cell: its equation}, for each cell that is drawn
                writes: {number: a sentence on where that write goes}
                rows: the table of writes
                steps: [{write, letter, equation, cells: {cell: [value, letter]}}]}]

The first order is index order, and later ones list only the `cells` and `writes` that differ from it. A call
that is too large to step through has no steps. A cell with an empty letter has not been written yet.
A step with `is_sentence` has words in place of an equation.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..words.arithmetic import cell_equation, read_equation, spell
from ..words.numbers import number
from ..words.story import Story
from ..words.wording import say
from ..words.writes import contributors, journey, table_head, table_rows

_MOST_SHUFFLES = 3
_SHUFFLE_TRIES = 24

ScriptStep = dict[str, Any]


def other_orders(stories: Sequence[Story]) -> dict[str, list[int]]:
    """Orders in which other updates win, where a call does not promise its winners."""
    open_ = (s for s in stories if s.can_step and s.plan.reduction.overwrites and s.trace.unpromised.any())
    story = next(open_, None)
    if story is None:
        return {}

    def winners(order: Sequence[int]) -> frozenset[tuple[int, int]]:
        return frozenset(
            {flat: n for n in order for flat in story.writes[n].cells.tolist() if flat >= 0}.items()
        )

    forward, shuffler = list(story.writes), random.Random(0)
    orders = {say("order.reversed"): forward[::-1]}
    seen = winners(forward) | winners(forward[::-1])
    for _ in range(_SHUFFLE_TRIES):
        shuffled = sorted(forward, key=lambda _: shuffler.random())
        if len(orders) <= _MOST_SHUFFLES and not winners(shuffled) <= seen:
            orders[say("order.shuffle", number=len(orders))] = shuffled
            seen |= winners(shuffled)
    return orders


def takes_order(story: Story, order: Sequence[int]) -> bool:
    """Whether the framework may make the call's writes in this order."""
    return story.can_step and not story.plan.is_gather and len(order) == len(story.writes)


def panel_script(
    orders: Sequence[dict[str, Any]] = (),
    head: Sequence[str] = (),
    start: Mapping[str, list[str]] = {},
    title: str = "",
    gathers: bool = False,
) -> dict[str, Any]:
    return {"title": title, "gathers": gathers, "head": [*head], "start": {**start}, "orders": [*orders]}


def script(title: str, stories: Mapping[str, Story], cells: Sequence[int], stepped: bool) -> dict[str, Any]:
    """`stories` has the call in each order that it can take, by name. It is empty for a refused call."""
    if not stories:
        return panel_script(title=title)
    orders: list[dict[str, Any]] = [
        {
            "name": name,
            "cells": {str(flat): cell_equation(story, flat) for flat in cells},
            "writes": {str(n): f"{story.letters[n]}: {journey(story, n)}" for n in story.writes},
            "rows": table_rows(story),
            "steps": list(steps(story)) if stepped else [],
        }
        for name, story in stories.items()
    ]
    first, story = orders[0], next(iter(stories.values()))
    for order in orders[1:]:
        for part in ("cells", "writes"):
            order[part] = {key: text for key, text in order[part].items() if text != first[part][key]}
    return panel_script(
        orders, table_head(story), start(story) if first["steps"] else {}, title, story.plan.is_gather
    )


def start(story: Story) -> dict[str, list[str]]:
    if story.plan.is_gather:
        return {str(flat): ["", ""] for flat in range(story.result.size)}
    reduction, old = story.plan.reduction, story.plan.target.array
    cleared = {"zero": "0", "ignore": ""}.get(reduction.old) if reduction.kind != "assign" else None
    hit = np.flatnonzero(story.trace.counts).tolist()
    return {str(flat): [number(old.flat[flat]) if cleared is None else cleared, ""] for flat in hit}


def steps(story: Story) -> Iterator[ScriptStep]:
    for done, n in enumerate(story.order if story.can_step else (), 1):
        write, letter = story.writes[n], story.letters[n]
        if story.plan.is_gather:
            cells = {str(e): [number(story.result.flat[e]), letter] for e in write.elements.tolist()}
            equation = read_equation(story, write)
        else:
            so_far = {
                flat: story.cell_after(story.order[:done], flat) for flat in write.cells.tolist() if flat >= 0
            }
            cells = {
                str(flat): [number(cell.result), contributors(story, cell.elements, cell.winner)]
                for flat, cell in so_far.items()
            }
            if (label := story.destinations.get(tuple(so_far))) is None:
                yield step(n, letter, journey(story, n), cells) | {"is_sentence": True}
                continue
            equation = spell(story.trace, list(so_far.values()), story.letters, label)
        yield step(n, letter, equation, cells)


def step(write: int, letter: str, equation: str, cells: Mapping[str, list[str]]) -> ScriptStep:
    return {"write": write, "letter": letter, "equation": equation, "cells": cells}
