"""Ops that address by coordinates or by flat position."""

from collections.abc import Sequence

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import Address, Coordinate, Operand
from ..core.arrays import Arg, ArrayLike, read_index
from ..core.bounds import WRAP
from ..core.indexing import broadcast_over, within_rank
from ..core.plan import Plan
from ..core.reductions import ADD, ASSIGN
from ..core.rules import Fault, rule
from ..core.shared_rules import same_dtype
from ..core.torch_style import (
    PUT_RULES,
    flag_argument,
    is_number,
    put_address,
    read_indices,
)
from . import loops, samples
from ._common import (
    BYTE_MASK_OF_ONE,
    TORCH,
    as_mask,
    fills_by_mask,
    has_kernel,
    in_place,
    index_int64,
    no_lone_byte_mask,
    number_fits,
    read_scalar,
    unless_slices_are_empty,
)

INDEX_PUT = Entry(
    framework=TORCH,
    names=Names("input", "indices", "values"),
    loop=loops.index_put,
    sample=samples.index_put,
    probe=Probe("{x}, ({index},), {updates}", ("", "accumulate=True")),
    fit=Fit("broadcast", form="arrays"),
    rules=PUT_RULES
    | {
        has_kernel: 'OP(array([10, 20], dtype="uint32"), ([0],), [1])',
        number_fits: 'OP(array([10, 20], dtype="uint8"), ([True, False],), 300)',
        no_lone_byte_mask: f"OP([10, 20], ({BYTE_MASK_OF_ONE},), 1)",
    },
    diagram="OP([[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]], ([2, 0, 2], [1, 3, 1]), [3, 6, 4])",
    legend="""
        x = [[10, 11], [20, 21], [30, 31], [40, 41]]
        OP(x, ([2, 0, 2],), [[1], [3], [6]], accumulate=False)
        OP(x, ([2, 0, 2],), [[1], [3], [6]], accumulate=True)
    """,
    counterpart=diagrams.pair(
        "OP(x, (index,), updates, accumulate=False)", "OP(x, (index,), updates, accumulate=True)"
    ),
    modes={"accumulate": (False, True)},
    half_precision="round each step",
)


@op("torch.index_put", INDEX_PUT)
def index_put(
    input: ArrayLike, indices: Sequence[ArrayLike], values: ArrayLike, accumulate: bool = False
) -> Plan:
    """Assign `values` to `input[indices]`, or with `accumulate` add every one of them.

    A uint8 index is a mask. One value assigned through one mask is converted to the dtype of `input`.

    >>> sr.torch.index_put([[10, 11], [20, 21]], ([1, 0, 1], [0, 1, 0]), [1, 2, 3], accumulate=True)
    array([[10, 13],
           [24, 21]])
    """
    flag_argument("accumulate", accumulate)
    target = TORCH.read("input", input)
    has_kernel(target)
    given = read_indices(indices)
    parts = list(map(as_mask, given))
    within_rank("indices", len(parts), target)
    depth = sum(part.ndim if part.dtype == bool else 1 for part in parts)
    bounds = unless_slices_are_empty(WRAP, target.shape[:depth], target.shape[depth:])
    address = put_address(target, parts, bounds)
    updates = TORCH.read_updates("values", values, target.dtype)
    if not accumulate and fills_by_mask(given, updates.size):
        if updates.dtype != target.dtype:
            updates = read_scalar("values", updates.array.reshape(()), target.dtype)
        return Plan(target, address, broadcast_over(updates, address))
    same_dtype(updates, target)
    laid = broadcast_over(updates, address, spare_axes=False)
    return Plan(target, address, laid, ADD if accumulate else ASSIGN)


index_put_ = in_place(index_put, "([2, 0, 2],), [1, 2, 3], accumulate=True", leaves="[12, 20, 34]")


@rule("source-size", "`source` is an array with as many elements as `index`. Their shapes may differ.")
def one_for_each_index(source: Arg, index: Arg, is_array: bool) -> Fault | None:
    if not is_array:
        return Fault("source", "source is a number", mend="Fill an array with it.")
    if source.size == index.size:
        return None
    mend = "It does not repeat, as it would in numpy.put." if source.size < index.size else None
    return Fault("source", f"source has size {source.size}, but index has size {index.size}", mend=mend)


PUT = Entry(
    framework=TORCH,
    names=Names("input", "index", "source"),
    loop=loops.put_,
    sample=samples.put_,
    probe=Probe("{x}, {index}, {updates}", ("", "accumulate=True")),
    # A source of any shape is read flat, which is a cycle that never starts again.
    fit=Fit("cycle"),
    rules={
        flag_argument: "OP([10, 20], [0], [1], accumulate=1)",
        index_int64: 'OP([10, 20], array([0], dtype="int32"), [1])',
        same_dtype: "OP([10, 20], [0], [1.5])",
        one_for_each_index: "OP([10, 20], [1, 0], [1])",
        has_kernel: 'OP(array([10, 20], dtype="uint32"), [0], [1])',
        WRAP.rule: "OP([10, 20], [2], [1])",
    },
    legend="""
        input = [[10, 11, 12], [20, 21, 22]]
        OP(input, [4, 0, -1, 4], [5, 7, 2, 8])
    """,
    counterpart=diagrams.pair(
        "OP(x, index, updates, accumulate=False)", "OP(x, index, updates, accumulate=True)"
    ),
    modes={"accumulate": (False, True)},
    half_precision="round each step",
    writes="in place",
)


@op("torch.put_", PUT)
def put_(input: ArrayLike, index: ArrayLike, source: ArrayLike, accumulate: bool = False) -> Plan:
    """Replace or add to cells of `input`, which are numbered in row-major order whatever its shape.

    It writes into `input` and returns it.

    >>> x = np.array([[10, 11, 12], [20, 21, 22]])
    >>> sr.torch.put_(x, [4, 0, 4], [1, 2, 3], accumulate=True)
    array([[12, 11, 12],
           [20, 25, 22]])
    """
    flag_argument("accumulate", accumulate)
    target, where = TORCH.read("input", input), read_index("index", index)
    values = TORCH.read_updates("source", source, target.dtype)
    index_int64(where)
    same_dtype(values, target)
    one_for_each_index(values, where, not is_number(source))
    if where.size:
        has_kernel(target)
    coordinate = Coordinate(Operand("index", where.array, (0,), flat=True), WRAP)
    address = Address("slice", (where.size,), (target.size,), (coordinate,))
    updates = Operand("source", values.array, (0,), flat=True)
    return Plan(target, address, updates, ADD if accumulate else ASSIGN)
