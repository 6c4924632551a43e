"""The inputs that a picture does not hold, arranged to stand beside it or above it."""

from ..layout import Region, column, enclosed, row, wrap
from ..parts.grid import grid, grids
from ..parts.sharing import Inputs
from ..pictures.sides import in_rows

_GAP = 24
# Sheets that are lined up in rows bring space of their own.
_SIDE_GAP = 12


def across(inputs: Inputs, width: float, by_rows: bool = False) -> Region:
    """In a line if they fit. `by_rows` gives each write a row, where the index and the updates allow it."""
    side = in_rows(inputs.given) if by_rows else None
    given = enclosed(side.items) if side else None
    if given is None or given.width > width:
        given = grids(inputs.given, width, _GAP)
    target = grid(inputs.target, width) if inputs.target else None
    # The index and the updates are read together, so they stay together when the line is full.
    return wrap([target, given], width, _SIDE_GAP if side else _GAP, justify=0.5)


def down(inputs: Inputs, width: float, out_level: float) -> Region:
    """Beside a picture that flows down. What has the shape of `out` is level with it, and the rest above."""
    given = row((grid(sheet, width) for sheet in inputs.given), _GAP)
    upper, lower = (given, grid(inputs.target, width)) if inputs.target else (Region(), given)
    if not upper.height:
        return Region(level=(lower.level or 0) - out_level).put(lower)
    room = max((upper.level or 0) + out_level - (lower.level or 0), upper.height + 6)
    return column([Region(upper.width, room).put(upper), lower], gap=0, align=1)
