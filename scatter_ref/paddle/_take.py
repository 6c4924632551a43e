"""`take_along_axis`, the reverse of `put_along_axis`."""

from dataclasses import replace

from ..catalog import Entry, Fit, Names, Probe, op
from ..core.addressing import along_axis, along_axis_broadcast
from ..core.arrays import ArrayLike, read_index
from ..core.bounds import DROP, WRAP
from ..core.plan import Plan
from ..core.rules import Rule
from ..core.shared_rules import axis_in_range, broadcasts_off_axis, index_int32_or_int64, out_fits, read_axis
from ..core.torch_style import checked_index, index_within_target, rank_fault
from . import loops, samples
from ._common import PADDLE
from ._elements import has_kernel

same_rank = Rule("same-rank", "`{index}` has as many dimensions as `{target}`.", rank_fault)


broadcasts = replace(
    broadcasts_off_axis,
    sentence="With `broadcast`, `{index}` and `{target}` broadcast to each other on every axis but `{axis}`.",
)
within_target = replace(
    index_within_target,
    sentence="Without `broadcast`, `{index}` is no longer than `{target}` on any axis but `{axis}`.",
)

TAKE_ALONG_AXIS = Entry(
    framework=PADDLE,
    names=Names("arr", "indices"),
    loop=loops.take_along_axis,
    sample=samples.take_along_axis,
    probe=Probe("{x}, {along}, 0", ("", "broadcast=False")),
    fit=Fit("exact", index="mutual", in_mode={("broadcast", False): Fit("exact")}),
    rules={
        has_kernel: "OP([True, False], [0], 0)",
        same_rank: "OP([[10, 11], [20, 21]], [1, 0], 1)",
        axis_in_range: "OP([10, 20], [0], 1)",
        index_int32_or_int64: "OP([10, 20], [0.5], 0)",
        broadcasts: "OP([[10, 11, 12], [20, 21, 22]], [[1, 0]], 0)",
        within_target: "OP([[10, 11], [20, 21]], [[0, 0, 0]], 0, broadcast=False)",
        WRAP.rule: "OP([10, 20], [2], 0)",
        out_fits: "OP([10, 20], [0], 0, out=array([0, 0]))",
    },
    legend="""
        arr = [[10, 11], [20, 21], [30, 31]]
        OP(arr, [[2], [0]], 0, broadcast=True)
        OP(arr, [[2], [0]], 0, broadcast=False)
    """,
    modes={"broadcast": (True, False)},
)


@op("paddle.take_along_axis", TAKE_ALONG_AXIS)
def take_along_axis(
    arr: ArrayLike, indices: ArrayLike, axis: int, broadcast: bool = True, *, out: ArrayLike = None
) -> Plan:
    """Read `arr` at each position of `indices`, with the coordinate on `axis` taken from `indices`.

    >>> sr.paddle.take_along_axis([[10, 11], [20, 21]], [[1]], 0)
    array([[20, 21]])
    >>> sr.paddle.take_along_axis([[10, 11], [20, 21]], [[1]], 0, broadcast=False)
    array([[20]])
    """
    target, index = PADDLE.read("arr", arr), read_index("indices", indices)
    has_kernel(target)
    same_rank(index, target)
    axis = read_axis("axis", axis, target.ndim)
    # An empty array reads as zeros, without a look at the index.
    bounds = WRAP if target.size else DROP
    if broadcast:
        broadcasts(index, target.shape, axis)
        address = along_axis_broadcast(target.shape, axis, checked_index(index), bounds)
    else:
        within_target(index, target, axis)
        address = along_axis(target.shape, axis, checked_index(index), bounds)
    return Plan(target, address)
