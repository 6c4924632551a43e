"""Whether rounding could hide a lost update in an output that is legal."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import kind
from ..core.rules import subscript
from ..core.trace import Trace
from ..draw.words.formula import position_of
from .legality import Arrivals, tolerances
from .rounding import precision


class Doubt(NamedTuple):
    """A cell that could have lost an update unnoticed, and the input that would settle it."""

    position: tuple[int, ...]
    sentence: str
    mend: str


def find_doubt(trace: Trace) -> Doubt | None:
    plan, reduction = trace.plan, trace.plan.reduction
    if plan.is_gather or kind(plan.dtypes[1]) not in "fc" or kind(plan.dtypes[2]) not in "fc":
        return None
    assert trace.result is not None
    arrivals = Arrivals(trace, np.arange(trace.result.size))
    bounds, values = tolerances(trace, arrivals.cells), arrivals.values.astype(complex)
    with np.errstate(all="ignore"):
        if reduction.kind in ("mul", "div"):
            values = (values - 1) * trace.result.reshape(-1)[arrivals.slots].astype(complex)
        hidden = arrivals.slots[(values != 0) & (np.abs(values) <= 2 * bounds[arrivals.slots])]
    if not hidden.size:
        return None
    position = position_of(int(hidden[0]), trace.result.shape)
    limit = 1 / precision(plan.dtypes[1]).roundoff
    return Doubt(
        position,
        f"Rounding could hide a lost update in {subscript('out', position)}.",
        f"To settle it, use whole numbers whose magnitudes total at most {limit:,.0f} in each cell.",
    )
