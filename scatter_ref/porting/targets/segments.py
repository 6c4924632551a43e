"""When a target's own segment ops, which make their result, can stand for the source."""

from typing import Literal

import numpy as np

from ...core.arrays import float_limits, kind
from ..source_call import NewTarget, SourceCall

SEGMENT_OPS = {"add": "sum", "mul": "prod", "min": "min", "max": "max"}


def starts_from_identity(source: SourceCall, floats: Literal["finite", "infinite"]) -> bool:
    """Whether the source reduces into leading axes that start as the reduction's identity."""
    assert isinstance(source.target, NewTarget)
    fill, how = source.target.fill, source.reduction.kind
    if how not in SEGMENT_OPS or source.reduction.old != "combine" or source.axis:
        return False
    if how in ("add", "mul") or fill.dtype == bool:
        return bool(fill == (how in ("mul", "min")))
    if kind(fill.dtype) in "fc" and floats == "infinite":
        return bool(fill == (np.inf if how == "min" else -np.inf))
    limits = np.iinfo(fill.dtype) if fill.dtype.kind in "iu" else float_limits(fill.dtype)
    return bool(fill == (limits.max if how == "min" else limits.min))
