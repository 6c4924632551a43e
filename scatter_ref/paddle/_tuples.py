"""Ops that address by coordinates."""

import math
from collections.abc import Sequence

import numpy as np

from ..catalog import Entry, Fit, Names, Probe, find, op
from ..catalog.samples import diagrams
from ..core.addressing import aligned, by_tuple, unread
from ..core.arrays import COMPLEX_DTYPES, Arg, ArrayLike, namespace, read_index
from ..core.bounds import WRAP
from ..core.indexing import broadcast_over, is_mask
from ..core.plan import Plan
from ..core.reductions import ADD, ASSIGN
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import index_int32_or_int64, same_dtype, shape_fault
from ..core.torch_style import (
    PUT_RULES,
    checked_index,
    flag_argument,
    put_address,
    read_indices,
)
from ..torch import index_put as torch_index_put
from . import loops, samples
from ._common import (
    MOST_AXES,
    NARROW_DTYPES,
    PADDLE,
    any_paddle_dtype,
    read_bounds,
    target_dtype,
    write_bounds,
)

nd_add_dtype = target_dtype("uint8")
nd_dtype = target_dtype("uint8", role="updates")
gather_nd_dtype = target_dtype(*NARROW_DTYPES, *COMPLEX_DTYPES)


@rule("index-depth", "The last axis of `{index}` holds at most one coordinate for each axis of `{target}`.")
def index_depth(index: Arg, target: Arg) -> Fault | None:
    if index.ndim == 0:
        return Fault("index", "index is 0-d, so it has no last axis")
    if index.shape[-1] <= target.ndim:
        return None
    detail = f"the last axis of index has size {index.shape[-1]}, but {target.name} is {target.ndim}-D"
    mend = "To pick rows, add a trailing axis: index[:, None]." if index.ndim == 1 else None
    return Fault("index", detail, axis=index.ndim - 1, mend=mend)


updates_shape = Rule(
    "updates-shape", "`{updates}` has the shape `{index}.shape[:-1]`, then that of one slice.", shape_fault
)


def _add(target: Arg, index: ArrayLike, updates: Arg, implicit_target: bool = False) -> Plan:
    where = checked_index(read_index("index", index))
    index_depth(where, target)
    address = by_tuple(target.shape, where, write_bounds(target))
    updates_shape(updates, address.shape)
    return Plan(target, address, aligned(updates, address.shape), ADD, implicit_target=implicit_target)


SCATTER_ND_ADD = Entry(
    framework=PADDLE,
    names=Names("x", "index", "updates"),
    loop=loops.scatter_nd_add,
    sample=samples.scatter_nd_add,
    probe=Probe("{x}, {tuples}, {updates}"),
    fit=Fit("exact"),
    rules={
        nd_add_dtype: "OP([True, False], [[0]], [False])",
        same_dtype: "OP([10, 20], [[0]], [1.5])",
        index_int32_or_int64: "OP([10, 20], [[0.5]], [1])",
        index_depth: "OP([10, 20], [1, 0], [1, 2])",
        updates_shape: "OP([10, 20], [[1], [0]], [1])",
        WRAP.rule: "OP([10, 20], [[2]], [1])",
    },
    diagram=diagrams.TUPLE_WRITE,
    legend="""
        x = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(x, [[2, 1], [0, 3], [2, 1]], [3, 6, 4])
    """,
    counterpart=diagrams.pair("paddle.scatter(x, tuples, updates)", "OP(x, tuples, updates)"),
)


@op("paddle.scatter_nd_add", SCATTER_ND_ADD)
def scatter_nd_add(x: ArrayLike, index: ArrayLike, updates: ArrayLike, name: str | None = None) -> Plan:
    """Add each update to the element or slice of `x` whose coordinates are on the last axis of `index`.

    >>> sr.paddle.scatter_nd_add([[10, 11], [20, 21]], [[1, 0], [0, 1], [1, 0]], [1, 2, 3])
    array([[10, 13],
           [24, 21]])
    """
    target = PADDLE.read("x", x)
    values = PADDLE.read_updates("updates", updates, target.dtype)
    nd_add_dtype(target)
    same_dtype(values, target)
    return _add(target, index, values)


@rule("shape-of-sizes", "`shape` is a list of sizes, none negative, of an array that fits in memory.")
def shape_of_sizes(shape: Arg) -> Fault | None:
    if shape.ndim > 1 or shape.dtype.kind not in "iu":
        return Fault("shape", f"shape is {shape.ndim}-D {shape.dtype}, not a list of whole numbers")
    for k, size in enumerate(sizes := shape.array.reshape(-1).tolist()):
        if size < 0:
            return Fault("shape", f"shape[{k}] is {size}", (k,) if shape.ndim else ())
    if len(sizes) > 32 or math.prod(max(size, 1) for size in sizes) > np.iinfo(np.intp).max // 8:
        return Fault("shape", f"shape is {sizes!r:.60}, which is too large")
    return None


SCATTER_ND = Entry(
    framework=PADDLE,
    names=Names("out", "index", "updates"),
    loop=loops.scatter_nd,
    sample=samples.scatter_nd,
    probe=Probe("{tuples}, {updates}, ({size},)"),
    fit=Fit("exact", shape="shape"),
    rules={
        nd_dtype: "OP([[0]], [True], [2])",
        shape_of_sizes: "OP([[0]], [1], [-1])",
        index_int32_or_int64: "OP([[0.5]], [1], [2])",
        index_depth: "OP([1, 0], [1, 2], [2])",
        updates_shape: "OP([[1], [0]], [1], [2])",
        WRAP.rule: "OP([[2]], [1], [2])",
    },
    diagram=diagrams.TUPLE_WRITE_INTO_ZEROS,
    legend="OP([[2, 1], [0, 3], [2, 1]], [3, 6, 4], [3, 4])",
    counterpart=diagrams.pair("paddle.scatter([0, 0, 0, 0, 0], tuples, updates)", "OP(tuples, updates, [5])"),
)


@op("paddle.scatter_nd", SCATTER_ND)
def scatter_nd(index: ArrayLike, updates: ArrayLike, shape: Sequence[int], name: str | None = None) -> Plan:
    """Add the updates into zeros of the given `shape`, at the coordinates on the last axis of `index`.

    >>> sr.paddle.scatter_nd([[2], [0], [2]], [1, 2, 3], [4])
    array([2, 0, 4, 0])
    """
    values, sizes = PADDLE.read("updates", updates), read_index("shape", shape)
    nd_dtype(values)
    shape_of_sizes(sizes)
    xp = namespace(values.array)
    zeros = xp.broadcast_to(xp.zeros((), values.dtype), tuple(sizes.array.reshape(-1).tolist()))
    return _add(Arg("zeros", zeros), index, values, implicit_target=True)


GATHER_ND = Entry(
    framework=PADDLE,
    names=Names("x", "index"),
    loop=loops.gather_nd,
    sample=samples.gather_nd,
    probe=Probe("{x}, {tuples}"),
    fit=Fit("exact"),
    rules={
        gather_nd_dtype: 'OP(array([10, 20], dtype="uint32"), [[0]])',
        index_int32_or_int64: "OP([10, 20], [[0.5]])",
        index_depth: "OP([10, 20], [1, 0])",
        WRAP.rule: "OP([10, 20], [[2]])",
    },
    diagram=diagrams.TUPLE_READ,
    legend="""
        x = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(x, [[2, 1], [0, 3], [2, 1]])
    """,
)


@op("paddle.gather_nd", GATHER_ND)
def gather_nd(x: ArrayLike, index: ArrayLike, name: str | None = None) -> Plan:
    """Read the elements or slices of `x` whose coordinates are on the last axis of `index`.

    >>> sr.paddle.gather_nd([[10, 11], [20, 21]], [[1, 0], [0, -1]])
    array([20, 11])
    """
    target, where = PADDLE.read("x", x), read_index("index", index)
    gather_nd_dtype(target)
    index_int32_or_int64(where)
    index_depth(where, target)
    return Plan(target, by_tuple(target.shape, where, read_bounds(target.shape[where.shape[-1] :])))


@rule("put-ranks", "`{target}` has at most 6 axes, and some array in `{index}` has at least one.")
def put_ranks(target: Arg, indices: Sequence[Arg]) -> Fault | None:
    if target.ndim > MOST_AXES:
        return Fault(target.name, f"{target.name} has {target.ndim} axes")
    if any(index.ndim for index in indices):
        return None
    return Fault("indices", "every array in indices is 0-d", mend="Give one of them the shape (1,).")


INDEX_PUT = find(torch_index_put).entry.but(
    framework=PADDLE,
    names=Names("x", "indices", "value"),
    rules=PUT_RULES
    | {
        any_paddle_dtype: 'OP(array([10, 20], dtype="uint32"), ([0],), [1])',
        put_ranks: "OP([10, 20], (array(0),), [1])",
    },
    facts={"out of range": "unchecked"},
)


@op("paddle.index_put", INDEX_PUT)
def index_put(
    x: ArrayLike,
    indices: Sequence[ArrayLike],
    value: ArrayLike,
    accumulate: bool = False,
    name: str | None = None,
) -> Plan:
    """Assign `value` to `x[indices]`, or with `accumulate` add every element of it.

    >>> sr.paddle.index_put([[10, 11], [20, 21]], ([1, 0, 1], [0, 1, 0]), [1, 2, 3], accumulate=True)
    array([[10, 13],
           [24, 21]])
    """
    flag_argument("accumulate", accumulate)
    target, parts = PADDLE.read("x", x), read_indices(indices)
    values = PADDLE.read_updates("value", value, target.dtype)
    any_paddle_dtype(target)
    put_ranks(target, parts)
    same_dtype(values, target)
    address = put_address(target, parts, write_bounds(target))
    if address.size == 0 and any(map(is_mask, parts)):
        # When a mask selects nothing, Paddle does not look at the shape of the value.
        laid = unread(values, address)
    else:
        laid = broadcast_over(values, address, spare_axes=values.size == 1)
    return Plan(target, address, laid, ADD if accumulate else ASSIGN)
