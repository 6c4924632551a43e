"""`take`, which counts cells flat, and `take_along_dim`, a `gather` that broadcasts."""

from ..catalog import Entry, Fit, Names, Probe, op
from ..core.addressing import Address, Coordinate, Operand, along_axis_broadcast, by_slice
from ..core.arrays import Arg, ArrayLike, read_index
from ..core.bounds import MODULO, STRICT, WRAP
from ..core.plan import Plan
from ..core.rules import Rule
from ..core.shared_rules import axis_in_range, broadcasts_off_axis, no_cell_fault, out_fits, read_axis
from ..core.torch_style import checked_index, rank_fault
from . import loops, samples
from ._common import TORCH, has_kernel, index_int64

TAKE = Entry(
    framework=TORCH,
    names=Names("input", "index"),
    loop=loops.take,
    sample=samples.take,
    probe=Probe("{x}, {index}"),
    fit=Fit("exact"),
    rules={
        index_int64: 'OP([10, 20], array([0], dtype="int32"))',
        has_kernel: 'OP(array([10, 20], dtype="uint32"), [0])',
        WRAP.rule: "OP([10, 20], [2])",
        out_fits: "OP([10, 20], [0], out=array([0, 0]))",
    },
    legend="""
        input = [[10, 11, 12], [20, 21, 22]]
        OP(input, [4, 0, -1, 4])
    """,
)


@op("torch.take", TAKE)
def take(input: ArrayLike, index: ArrayLike, *, out: ArrayLike = None) -> Plan:
    """Read cells of `input`, which are numbered in row-major order whatever its shape.

    The result has the shape of `index`.

    >>> sr.torch.take([[10, 11, 12], [20, 21, 22]], [4, 0, -1])
    array([21, 10, 22])
    """
    target, where = TORCH.read("input", input), read_index("index", index)
    index_int64(where)
    if where.size:
        has_kernel(target)
    return Plan(target, by_slice((target.size,), 0, where, WRAP))


same_rank = Rule(
    "same-rank", "If `{axis}` is given, `{index}` has as many dimensions as `{target}`.", rank_fault
)
axis_has_a_cell = Rule(
    "axis-not-empty", "`{target}` is not empty on `{axis}`, unless the result is empty.", no_cell_fault
)

TAKE_ALONG_DIM = Entry(
    framework=TORCH,
    names=Names("input", "indices", axis="dim"),
    loop=loops.take_along_dim,
    sample=samples.take_along_dim,
    probe=Probe("{x}, {along}, 0"),
    fit=Fit("exact", index="mutual"),
    rules={
        same_rank: "OP([[10, 11], [20, 21]], [1, 0], 1)",
        index_int64: 'OP([10, 20], array([0], dtype="int32"), 0)',
        axis_in_range: "OP([10, 20], [0], 1)",
        broadcasts_off_axis: "OP([[10, 11, 12], [20, 21, 22]], [[1, 0]], 0)",
        has_kernel: 'OP(array([10, 20], dtype="uint32"), [0], 0)',
        axis_has_a_cell: "OP([], [0], 0)",
        STRICT.rule: "OP([10, 20], [2])",
        out_fits: "OP([10, 20], [0], 0, out=array([0, 0]))",
    },
    legend="""
        input = [[10, 11, 12, 13], [20, 21, 22, 23]]
        OP(input, [[3, 0, 2], [1, 1, 0]], dim=1)
    """,
)


@op("torch.take_along_dim", TAKE_ALONG_DIM)
def take_along_dim(
    input: ArrayLike, indices: ArrayLike, dim: int | None = None, *, out: ArrayLike = None
) -> Plan:
    """Read `input` as `torch.gather` does, but broadcast it and `indices` to each other on the other axes.

    Without `dim`, both count as flat.

    >>> sr.torch.take_along_dim([[10, 11, 12], [20, 21, 22]], [[2, 0]], dim=1)
    array([[12, 10],
           [22, 20]])
    """
    target, index = TORCH.read("input", input), read_index("indices", indices)
    plan = _flat(target, index) if dim is None else _along(target, index, dim)
    if plan.address.size:
        has_kernel(target)
    return plan


def _flat(target: Arg, index: Arg) -> Plan:
    coordinate = Coordinate(Operand(index.name, checked_index(index).array, (0,), flat=True), STRICT)
    return Plan(target, Address("slice", (index.size,), (target.size,), (coordinate,)))


def _along(target: Arg, index: Arg, dim: int) -> Plan:
    same_rank(index, target)
    index_int64(index)
    axis = read_axis("dim", dim, target.ndim)
    broadcasts_off_axis(index, target.shape, axis)
    address = along_axis_broadcast(target.shape, axis, index, MODULO)
    axis_has_a_cell(target, address)
    return Plan(target, address)
