"""The same updates in another order, or only some of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .addressing import Address, Coordinate, Operand
from .arrays import Array
from .bounds import DROP
from .plan import Plan
from .trace import Trace


def replay(trace: Trace, writes: Sequence[int]) -> tuple[Plan, Array]:
    """A plan that applies just these writes of a scatter, in this order, and the elements that it carries."""
    plan = trace.plan
    assert plan.updates is not None
    elements = np.concatenate([np.zeros(0, np.intp), *map(trace.elements_of, writes)])
    index = Operand("index", trace.destinations[elements], (0,))
    address = Address("axis", elements.shape, (plan.target.size,), (Coordinate(index, DROP),))
    return replace(
        plan, address=address, updates=Operand(plan.updates.name, trace.values[elements], (0,))
    ), elements
