"""Choose how a GPU applies a pass. The table on the GPU page is made from this."""

from typing import Literal

from ...core.arrays import DType, kind
from ...core.reductions import Reduction

# "atomic unless zeros": atomics, except when the updates hold both +0 and -0, whose tie depends on order.
Method = Literal["store", "claim", "atomic", "atomic unless zeros", "sort"]


def method(reduction: Reduction, dtype: DType, ordered: bool) -> Method:
    """The method for a pass whose updates and target both have `dtype`."""
    family = kind(dtype)
    if reduction.kind == "assign":
        return "claim" if ordered else "store"
    is_sum = reduction.kind in ("add", "sub", "mean")
    if family == "c":
        return "atomic" if is_sum and not ordered else "sort"
    if reduction.kind in ("min", "max"):
        return "atomic unless zeros" if family == "f" and ordered and reduction.tie != "signed" else "atomic"
    if family == "f":
        return "sort" if ordered else "atomic"
    # Order cannot matter to integers, but without a native atomic a hot cell would retry for each collision.
    return "atomic" if family == "b" or (is_sum and dtype.itemsize >= 4) else "sort"
