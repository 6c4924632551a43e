"""The same updates in another order, or only some of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .addressing import Address, Coordinate, aligned
from .arrays import Arg, Array
from .bounds import DROP
from .plan import Plan
from .trace import Trace


def flat_plan(plan: Plan, target: Array, cells: Array, values: Array | None) -> Plan:
    """`plan`'s arithmetic, with a destination in `target` spelt out for each value. Others are dropped."""
    index = Coordinate(aligned(Arg("index", cells), cells.shape), DROP)
    address = Address("axis", cells.shape, (target.size,), (index,))
    updates = None if values is None else aligned(Arg("updates", values), cells.shape)
    return replace(plan, target=Arg(plan.target.name, target), address=address, updates=updates)


def replay(trace: Trace, writes: Sequence[int]) -> tuple[Plan, Array]:
    """A plan that applies just these writes of a scatter, in this order, and the elements that it carries."""
    elements = np.concatenate([np.zeros(0, np.intp), *map(trace.elements_of, writes)])
    cells, values = trace.destinations[elements], trace.values[elements]
    return flat_plan(trace.plan, trace.plan.target.array, cells, values), elements
