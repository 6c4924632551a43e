"""The middle of a figure: arrows from where values are to where they go, ending in `out`."""

from collections.abc import Iterator
from dataclasses import replace

from ..parts.arrows import DOWN, RIGHT
from ..parts.folding import WHOLE_UP_TO
from ..parts.sheets import CallSheets
from .along_axis import along_axis
from .any_cells import any_cells
from .picture import SPACINGS, Picture, Space, Spacing
from .plain import plain
from .whole_slices import whole_slices

__all__ = ["SPACINGS", "Picture", "Space", "Spacing", "picture"]


def picture(sheets: CallSheets, space: Space) -> Picture:
    """The first kind of picture that suits the call and fits."""
    fitting = (each for each in _with_arrows(sheets, space) if each and each.region.width <= space.width)
    return next(fitting, None) or plain(sheets, space.width)


def _with_arrows(sheets: CallSheets, space: Space) -> Iterator[Picture | None]:
    plan = sheets.story.plan
    arrays = [plan.target.array, *([plan.updates.array] if plan.updates else [])]
    is_small = all(0 < size <= WHOLE_UP_TO for size in (plan.address.size, *(a.size for a in arrays)))
    if plan.target.ndim not in (1, 2, 3) or not is_small:
        return
    has_whole_slices = False
    for direction in (DOWN, RIGHT):
        yield (whole := whole_slices(sheets, space, direction))
        has_whole_slices |= whole is not None
    # The others would cut those slices up, so they wait until that picture cannot fit at all.
    if not has_whole_slices or (space.spacing == SPACINGS[-1] and not space.with_inputs):
        yield along_axis(sheets, space)
        yield any_cells(sheets, space)
    if space.with_inputs and space.spacing == SPACINGS[-1]:
        # Tokens take less room than the inputs that they stand for.
        yield from _with_arrows(sheets, replace(space, with_inputs=False))
