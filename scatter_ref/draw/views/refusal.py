"""A refused call: the cell or axis at fault, and the message where the result would be."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Arg
from ...core.rules import Fault
from ...words.panel import Panel
from ...words.story import Story
from ...words.wording import say
from ..layout import Region, code, column, framed, label, prose
from ..parts.cells import PLAIN, WRONG, CellStyle
from ..parts.detours import detours
from ..parts.grid import grids
from ..parts.sheet import Sheet

# A refused call is held to no size limit, so its index is followed only up to this many updates.
_MOST_TRACED = 10**7


def refusal(panel: Panel, width: float, drawn_already: Sequence[Sheet] = ()) -> Region:
    """The arrays and the message. Of those that are `drawn_already`, only the one at fault is repeated."""
    assert panel.error is not None
    fault = panel.error.fault
    own = [
        arg
        for arg in panel.arrays
        if arg.name == fault.argument
        or not any(np.array_equal(arg.array, sheet.array) for sheet in drawn_already)
    ]
    arrays = grids((_sheet(arg, fault, panel.axis_word) for arg in own), width)
    is_traced = panel.trace is not None and panel.trace.plan.address.size <= _MOST_TRACED
    off_axis = detours(Story(panel), width, ["refused"]) if is_traced else None
    room = min(width, 520) - 28
    title = say("error.title of a read" if panel.op.only_reads else "error.title")
    rule = say("error.rule", rule=panel.error.rule)
    message = column(
        [
            label(title, 13, "error", bold=True),
            prose(say("error.message", detail=fault.detail), room, colour="ink"),
            prose(fault.mend or "", room, colour="ink"),
            column([code(rule, room, 12, "muted"), prose(panel.error.sentence, room, 12)], gap=0),
        ],
        gap=6,
    )
    return column([arrays, off_axis, framed(message, None, "error", 14, 11)], gap=18, align=0.5)


def _sheet(arg: Arg, fault: Fault, axis_word: str) -> Sheet:
    if arg.name != fault.argument:
        return Sheet(arg.name, arg.array, axis_word)
    if fault.position is None or len(fault.position) != arg.ndim:
        return Sheet(arg.name, arg.array, axis_word, lambda flat: CellStyle("error"), wrong_axis=fault.axis)
    wrong = int(np.ravel_multi_index(fault.position, arg.shape)) if arg.ndim else 0
    return Sheet(arg.name, arg.array, axis_word, lambda flat: WRONG if flat == wrong else PLAIN, [wrong])
