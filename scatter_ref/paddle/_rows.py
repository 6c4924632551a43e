"""Ops whose index picks whole rows."""

from ..catalog import Entry, Names, op
from ..core.addressing import aligned, by_slice
from ..core.arrays import Arg, ArrayLike, Framework, read_index
from ..core.bounds import WRAP
from ..core.checks import index_int32_or_int64, same_dtype, shape_fault
from ..core.plan import Plan
from ..core.reductions import ASSIGN, Reduction
from ..core.rules import Fault, rule
from ..loops import paddle as loops

PADDLE = Framework("paddle", "Paddle")


@rule(
    "updates-are-rows",
    "`{updates}` has a row of `{target}`'s shape for each index. Surplus rows are ignored.",
)
def updates_are_rows(updates: Arg, count: int, target: Arg) -> Fault | None:
    rows = max(count, updates.shape[0]) if updates.ndim else count
    return shape_fault(updates, (rows, *target.shape[1:]))


SCATTER = Entry(
    framework=PADDLE,
    names=Names("x", "index", "updates"),
    loop=loops.scatter,
    rules={
        index_int32_or_int64: "OP([10, 20], [0.5], [1])",
        same_dtype: "OP([10, 20], [0], [1.5])",
        updates_are_rows: "OP([10, 20], [0, 1], [1])",
        WRAP.rule: "OP([10, 20], [2], [1])",
    },
    legend="""
        x = [[10, 11], [20, 21], [30, 31], [40, 41]]
        updates = [[1, 2], [3, 4], [5, 6]]
        OP(x, [2, 0, 2], updates, overwrite=True)
        OP(x, [2, 0, 2], updates, overwrite=False)
    """,
    counterpart="""
        x = [10, 20, 30, 40, 50]
        OP(x, [3, 1, 0, 1], [2, 7, 5, 4], overwrite=True)
        OP(x, [3, 1, 0, 1], [2, 7, 5, 4], overwrite=False)
    """,
    modes={"overwrite": (True, False)},
    half_precision="round each step",
)


@op("paddle.scatter", SCATTER)
def scatter(x: ArrayLike, index: ArrayLike, updates: ArrayLike, overwrite: bool = True) -> Plan:
    """Replace the indexed rows of `x`, with one update each or with the sum of their updates.

    >>> sr.paddle.scatter([10, 20, 30], [2, 0, 2], [1, 2, 3], overwrite=False)
    array([ 2, 20,  4])
    """
    target, rows = PADDLE.read("x", x), read_index("index", index)
    values = PADDLE.read_updates("updates", updates, target.dtype)
    index_int32_or_int64(rows)
    same_dtype(values, target)
    updates_are_rows(values, rows.size, target)
    address = by_slice(target.shape, 0, rows, WRAP)
    reduction = ASSIGN if overwrite else Reduction("add", old="zero")
    return Plan(target, address, aligned(values, address.shape), reduction)
