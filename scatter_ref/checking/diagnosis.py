"""Find the mistakes under which a wrong output would have been right."""

from collections.abc import Iterator

import numpy as np

from ..backends import execute
from ..core.arrays import Array
from ..core.plan import Plan
from ..core.trace import Trace
from .legality import Judge
from .mistakes import MISTAKES, Mistake, flat_plan, readings
from .terms import Arrivals

# A mistake is tried on this many of the wrong cells before it is run in full, or on fewer if they are busy.
PROBES = 8
PROBED_UPDATES = 2**15


def run(plan: Plan) -> Trace:
    return Trace(plan, execute(plan))


def explains(trace: Trace, actual: Array) -> bool:
    return not Judge(trace).wrong_cells(actual).size


def is_gathered(plan: Plan, actual: Array) -> bool:
    """Whether an output of another shape than the result's is what reading at the index gives."""
    fitting = (read for read in readings(plan) if read.result_shape == actual.shape)
    return any(explains(run(read), actual) for read in fitting)


def diagnose(trace: Trace, actual: Array, wrong: Array) -> Iterator[Mistake]:
    count = np.clip(PROBED_UPDATES * actual.size // max(trace.plan.address.size, 1), 1, PROBES)
    probes = wrong[np.unique(np.linspace(0, wrong.size - 1, count).astype(np.intp))]
    own = None if trace.plan.is_gather else Arrivals.at(trace, probes)

    def survives_probes(plan: Plan) -> bool:
        if own is None or plan.is_gather:
            return True
        same_updates = plan.address is trace.plan.address and plan.updates is trace.plan.updates
        arrivals = own if same_updates else Arrivals.at(Trace(plan, None), probes)
        small = flat_plan(plan, plan.target.array.flat[probes], arrivals.slots, arrivals.values)
        return explains(run(small), actual.flat[probes])

    for mistake in MISTAKES.values():
        if any(
            survives_probes(plan) and explains(run(plan), actual) for plan in mistake.variants(trace.plan)
        ):
            yield mistake
