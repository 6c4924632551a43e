"""What a page needs to explain a cell and step through the colours. `draw/script.py` describes the format."""

import itertools
from collections.abc import Collection, Iterator
from typing import Any

from ...words import movement as words
from ...words.story import MOST_STEPS
from ...words.wording import say
from ..scene import Tag
from ..script import ScriptStep, panel_script, step
from .sheets import MovementSheets

_MOST_ROWS = 64


def movement_script(sheets: MovementSheets, tags: Collection[Tag]) -> dict[str, Any]:
    """For the cells that are drawn. Each input cell counts as one write, and each colour is a step."""
    groups, movement = sheets.groups, sheets.groups.movement
    cells, writes = {tag.cell for tag in tags}, {n for tag in tags for n in tag.writes}
    outputs = {place: n for place in movement.cells if (n := groups.cell_number(place)) in cells}
    sources = (*movement.users, *movement.unread, *groups.picks)
    inputs = {place: n for place in sources if (n := groups.source_number(place)) in writes}
    known = [place for place, origin in movement.cells.items() if origin.how != "unknown"]
    made = list(_colour_steps(sheets)) if outputs and 1 < groups.count <= MOST_STEPS else []
    order: dict[str, Any] = {
        "name": say("order.index"),
        "cells": {str(n): words.equation(movement, place) for place, n in outputs.items()},
        "writes": {str(n): words.journey(movement, p, groups.picks.get(p)) for p, n in inputs.items()},
        "rows": [words.table_row(movement, place) for place in known[:_MOST_ROWS]],
        "steps": made if len(made) > 1 else [],
    }
    blank = {cell: ["", ""] for each in order["steps"] for cell in each["cells"]}
    return panel_script([order], [say("column.cell"), say("column.origin")], blank)


def _colour_steps(sheets: MovementSheets) -> Iterator[ScriptStep]:
    groups, movement = sheets.groups, sheets.groups.movement
    in_order = sorted(groups.outputs, key=groups.outputs.__getitem__)
    for group, same in itertools.groupby(in_order, groups.outputs.get):
        first, *rest = places = list(same)
        equation = words.equation(movement, first)
        cells = {
            str(groups.cell_number(p)): [sheets.outputs[p.array].texts[p.cell], groups.output_letter(p)]
            for p in places
        }
        source = (*movement.cells[first].carried, *movement.cells[first].picked_by)[0]
        said = say("equation.and so on", equation=equation) if rest else equation
        yield step(groups.source_number(source), groups.letter(group), said, cells)
