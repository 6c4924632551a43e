"""Find the mistakes under which a wrong output would have been right."""

from collections.abc import Iterator

import numpy as np

from ..backends import execute
from ..core.arrays import Array
from ..core.plan import Plan
from ..core.trace import Trace
from .legality import Arrivals, wrong_cells
from .mistakes import MISTAKES, Mistake, flat_plan

# A mistake is tried on this many of the wrong cells before it is run in full.
PROBES = 8


def run(plan: Plan) -> Trace:
    return Trace(plan, execute(plan))


def explains(trace: Trace, actual: Array) -> bool:
    return not wrong_cells(trace, actual).size


def diagnose(trace: Trace, actual: Array, wrong: Array) -> Iterator[Mistake]:
    probes = wrong[np.unique(np.linspace(0, wrong.size - 1, PROBES).astype(np.intp))]
    own = Arrivals(trace, probes)

    def survives_probes(plan: Plan) -> bool:
        if plan.is_gather:
            return True
        same_updates = plan.address is trace.plan.address and plan.updates is trace.plan.updates
        arrivals = own if same_updates else Arrivals(Trace(plan, None), probes)
        old = plan.target.array.reshape(-1)[probes]
        return explains(
            run(flat_plan(plan, old, arrivals.slots, arrivals.values)), actual.reshape(-1)[probes]
        )

    for mistake in MISTAKES.values():
        if any(
            survives_probes(plan) and explains(run(plan), actual) for plan in mistake.variants(trace.plan)
        ):
            yield mistake
