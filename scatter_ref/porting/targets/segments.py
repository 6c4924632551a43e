"""When a target's own segment ops, which make their result, can stand for the source."""

from typing import Literal

import numpy as np

from ...core.arrays import kind
from ..problem import Made, Problem

SEGMENT_OPS = {"add": "sum", "mul": "prod", "min": "min", "max": "max"}


def starts_from_identity(problem: Problem, float_limits: Literal["finite", "infinite"]) -> bool:
    """Whether the source reduces into leading axes that start as the reduction's identity."""
    assert isinstance(problem.target, Made)
    fill, how = problem.target.fill, problem.reduction.kind
    if how not in SEGMENT_OPS or problem.reduction.old != "combine" or problem.axis:
        return False
    if how in ("add", "mul") or fill.dtype == bool:
        return bool(fill == (how in ("mul", "min")))
    if kind(fill.dtype) in "iu":
        return bool(fill == (np.iinfo(fill.dtype).max if how == "min" else np.iinfo(fill.dtype).min))
    infinity = np.array(np.inf if how == "min" else -np.inf, fill.dtype)
    return bool(fill == (infinity if float_limits == "infinite" else np.nextafter(infinity, -infinity)))
