"""What a verdict says when rounding could hide a lost update in a legal output."""

from typing import NamedTuple

from ..core.arrays import position_of
from ..core.plan import Plan
from ..core.rules import subscript
from .precision import joint_precision

# The roundings of a mean's division, either way, stay below one part in this many times the roundoff.
MEAN_MARGIN = 8


class Doubt(NamedTuple):
    """A cell that could have lost an update unnoticed, and the input that would settle it."""

    position: tuple[int, ...]
    sentence: str
    mend: str


def doubt_about(plan: Plan, cell: int) -> Doubt:
    position, own = position_of(cell, plan.result_shape), joint_precision(plan.dtypes)
    if plan.reduction.kind in ("mul", "div"):
        data = "powers of two, few enough that no partial product overflows or underflows"
    elif plan.reduction.kind == "mean":
        limit = own.exact_up_to // MEAN_MARGIN
        data = f"whole numbers whose count times their total magnitude is at most {limit:,.0f} in each cell"
    else:
        data = f"whole numbers whose magnitudes total at most {own.exact_up_to:,.0f} in each cell"
        if plan.scale is not None and plan.scale.array != 1:
            data += f", with {plan.scale.name}=1"
    wider = ", or try the same code in float32" if own.digits < 24 else ""
    sentence = f"Rounding could hide a lost update in {subscript('out', position)}."
    return Doubt(position, sentence, f"For a conclusive check, use {data}{wider}.")
