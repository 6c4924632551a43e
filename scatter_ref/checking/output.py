"""Read another implementation's output, and bring it to the dtype in which it is judged."""

import numpy as np

from ..catalog.call import Call
from ..core.arrays import (
    Array,
    ArrayLike,
    as_array,
    cast_if_lossless,
    cast_quietly,
    is_literal,
    kind,
    literal_as,
    to_host,
)
from ..core.trace import same_value
from ..explanation import Explanation


def read_output(explanation: Explanation, actual: ArrayLike) -> tuple[Array, bool]:
    """A copy of the output, and whether its dtype counts: both it and the call's data must state one."""
    dtype = explanation.result.dtype
    op, call, plan = explanation.op, explanation.call, explanation.plan
    assert plan is not None
    data = plan.updates.name if plan.implicit_target and plan.updates else plan.target.name
    given = call.arguments
    with op.refusals():
        if is_literal(actual):
            return literal_as("actual", actual, dtype), False
        array = to_host(as_array("actual", actual)).copy()
    if data in given and is_literal(given[data]):
        return cast_if_lossless(array, dtype), False
    return array, True


def narrowed_call(explanation: Explanation, actual: Array) -> Call | None:
    """The call as the framework saw it, if the output shows that it narrowed the arrays, as JAX does."""
    call, framework, dtype = explanation.call, explanation.op.entry.framework, explanation.result.dtype
    return call.narrowed() if dtype != actual.dtype == framework.narrowed(dtype) else None


@np.errstate(all="ignore")
def comparable(actual: Array, expected: Array) -> tuple[Array, Array]:
    """The output in the result's dtype, and the flat cells whose values that dtype cannot hold.

    Between floats the coarser dtype decides, so that a wrong dtype alone makes no value wrong.
    """
    if actual.dtype == expected.dtype:
        return actual, np.zeros(0, np.intp)
    cast = cast_quietly(actual, expected.dtype)
    if kind(actual.dtype) in "fc" and kind(expected.dtype) in "fc":
        is_rounded = same_value(cast_quietly(expected, actual.dtype), actual)
        cast = np.where(is_rounded & (kind(actual.dtype) == kind(expected.dtype)), expected, cast)
        lost = actual.imag != cast.imag
    else:
        lost = ~same_value(cast_quietly(cast, actual.dtype), actual) | ((cast.real < 0) != (actual.real < 0))
    return cast, np.flatnonzero(lost)
