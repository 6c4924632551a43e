"""The middle of a figure: arrows from where values are to where they go, ending in `out`."""

from collections.abc import Iterator
from dataclasses import replace

from ..parts.arrows import DOWN, RIGHT
from ..parts.folding import WHOLE_UP_TO
from ..parts.sheets import Sheets
from .gutters import gutters
from .lanes import lanes
from .picture import SQUEEZES, Fit, Picture, Squeeze
from .plain import plain
from .tracks import tracks

__all__ = ["SQUEEZES", "Fit", "Picture", "Squeeze", "picture"]


def picture(sheets: Sheets, fit: Fit) -> Picture:
    """The first kind of picture that suits the call and fits."""
    fitting = (each for each in _with_arrows(sheets, fit) if each and each.block.width <= fit.width)
    return next(fitting, None) or plain(sheets, fit.width)


def _with_arrows(sheets: Sheets, fit: Fit) -> Iterator[Picture | None]:
    plan = sheets.story.plan
    arrays = [plan.target.array, *([plan.updates.array] if plan.updates else [])]
    if plan.target.ndim not in (1, 2, 3) or not all(
        0 < size <= WHOLE_UP_TO for size in (plan.address.size, *(a.size for a in arrays))
    ):
        return
    for direction in (DOWN, RIGHT):
        yield lanes(sheets, fit, direction)
    yield tracks(sheets, fit)
    yield gutters(sheets, fit)
    if fit.with_inputs and fit.squeeze == SQUEEZES[-1]:
        # Tokens take less room than the inputs that they stand for.
        yield from _with_arrows(sheets, replace(fit, with_inputs=False))
