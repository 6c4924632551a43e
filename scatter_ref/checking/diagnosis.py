"""Find the mistakes under which a wrong output would have been right."""

from collections.abc import Iterator

import numpy as np

from ..backends import execute
from ..core.arrays import Arg, Array
from ..core.plan import Plan
from ..core.replay import flat_plan
from ..core.trace import Trace
from .arrivals import Arrivals
from .legality import Checker
from .mistakes import MISTAKES, Mistake, readings

# Of busy cells, only enough are probed to hold about this many updates.
PROBED_UPDATES = 2**15


def run(plan: Plan) -> Trace:
    return Trace(plan, execute(plan))


def explains(trace: Trace, actual: Array) -> bool:
    return not Checker.of(trace).wrong_cells(actual).size


def is_gathered(plan: Plan, actual: Array) -> bool:
    """Whether an output of another shape than the result's is what reading at the index gives."""
    fitting = (read for read in readings(plan) if read.result_shape == actual.shape)
    return any(explains(run(read), actual) for read in fitting)


def diagnose(checker: Checker, actual: Array, probes: Array) -> Iterator[Mistake]:
    """A mistake is tried on `probes`, a few of the wrong cells, before it is run in full."""
    right = checker.trace.plan
    own = None if right.is_gather else checker.arrivals(probes).first(PROBED_UPDATES)

    def survives_probes(plan: Plan) -> bool:
        if own is None or plan.is_gather:
            return True
        same_updates = plan.address is right.address and plan.updates is right.updates
        arrivals = own if same_updates else Arrivals.at(Trace(plan, None), own.cells)
        small = flat_plan(plan, plan.target.array.flat[own.cells], arrivals.slots, arrivals.values)
        return not Checker(run(small), checker.is_coarse).wrong_cells(actual.flat[own.cells]).size

    def run_in_full(plan: Plan) -> Trace:
        has_many_losers = plan.reduction.old == "reread" and plan.address.size > actual.size
        if has_many_losers and plan.address is right.address and len(set(plan.dtypes)) == 1:
            return Trace(plan, _last_updates_applied(plan, checker.counts))
        return run(plan)

    for mistake in MISTAKES.values():
        plans = filter(survives_probes, mistake.variants(right))
        if any(explains(run_in_full(plan), actual) for plan in plans):
            yield mistake


def _last_updates_applied(plan: Plan, counts: Array) -> Array:
    """The result of `a[i] += v`, from just the last update of each cell, so that the others cost little."""
    blank = Arg("last", np.zeros(plan.address.target_shape, plan.dtypes[0]))
    last = execute(Plan(blank, plan.address, plan.updates)).reshape(-1)
    old = plan.target.array.reshape(-1)
    return np.where(counts > 0, plan.left_by(last, old), plan.stored(old)).reshape(plan.result_shape)
