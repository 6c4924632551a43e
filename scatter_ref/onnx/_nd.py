"""Ops whose index holds tuples."""

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import by_tuple
from ..core.arrays import Arg, ArrayLike, read_index
from ..core.bounds import WRAP
from ..core.plan import Plan
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import (
    batch_dims_in_range,
    depth_fault,
    index_has_an_axis,
    read_integer,
    same_batch_shape,
    same_dtype,
    shape_fault,
    target_has_an_axis,
)
from . import loops, samples
from ._opsets import LATEST, ONNX, needs_opset, opset_rule, read_data, tuple_dtype
from ._reductions import REDUCTIONS, reduce, reduction_rules

nd_in_opset = opset_rule(11)


@rule("index-depth", "The index depth, `{index}.shape[-1]`, is at most `{target}.ndim`.")
def scatter_depth(index: Arg, data: Arg) -> Fault | None:
    return depth_fault(index, data, 0, data.ndim)


@rule(
    "index-depth",
    "The index depth, `{index}.shape[-1]`, is from 1 to `{target}.ndim` less `batch_dims`.",
)
def gather_depth(index: Arg, data: Arg, batch_dims: int) -> Fault | None:
    return depth_fault(index, data, 1, data.ndim - batch_dims)


@rule("updates-shape", "`{updates}` has shape `{index}.shape[:-1] + {target}.shape[k:]`, for index depth k.")
def updates_shape(updates: Arg, index: Arg, data: Arg) -> Fault | None:
    return shape_fault(updates, index.shape[:-1] + data.shape[index.shape[-1] :])


@rule("batch-dims-in-opset", "A `batch_dims` other than 0 needs opset 12.")
def batch_dims_in_opset(batch_dims: int, opset: int) -> Fault | None:
    return needs_opset("batch_dims", batch_dims, 12, opset) if batch_dims else None


def _read(data: ArrayLike, indices: ArrayLike, opset: int) -> tuple[Arg, Arg]:
    target, index = read_data("data", data, opset, nd_in_opset), read_index("indices", indices)
    tuple_dtype(index, opset)
    index_has_an_axis(index)
    return target, index


def _index_rules(updates: str) -> dict[Rule[...], str]:
    return {
        nd_in_opset: f"OP([10, 20], [[0]]{updates}, opset=10)",
        target_has_an_axis: f"OP(10, [[0]]{updates})",
        tuple_dtype: f"OP([10, 20], array([[0]], dtype='int32'){updates}, opset=18)",
        index_has_an_axis: f"OP([10, 20], 0{updates})",
        WRAP.rule: f"OP([10, 20], [[-3]]{updates})",
    }


SCATTER_ND = Entry(
    framework=ONNX,
    names=Names("data", "indices"),
    loop=loops.scatter_nd,
    sample=samples.scatter_nd,
    probe=Probe("{x}, {tuples}, {updates}", ("", 'reduction="add"', 'reduction="max"')),
    fit=Fit("exact"),
    rules={
        **_index_rules(", [1]"),
        scatter_depth: "OP([10, 20, 30], [2, 0], [1, 2])",
        same_dtype: "OP([10, 20], [[0]], [1.5])",
        updates_shape: "OP([[10, 11], [20, 21]], [[1]], [[5]])",
        **reduction_rules("OP({}, [[0]], [1], {})"),
    },
    diagram=diagrams.TUPLE_WRITE,
    legend="""
        data = [[10, 11], [20, 21], [30, 31], [40, 41]]
        updates = [[2, 3], [4, 5], [6, 8]]
        OP(data, [[2], [0], [2]], updates, reduction="none")
        OP(data, [[2], [0], [2]], updates, reduction="add")
    """,
    counterpart=diagrams.pair(
        'OP(x, tuples, updates, reduction="none")', 'OP(x, tuples, updates, reduction="add")'
    ),
    modes={"reduction": tuple(REDUCTIONS)},
    half_precision="round each step",
)


@op("onnx.ScatterND", SCATTER_ND)
def ScatterND(
    data: ArrayLike, indices: ArrayLike, updates: ArrayLike, reduction: str = "none", *, opset: int = LATEST
) -> Plan:
    """Copy `data`, and send each update to the element or slice that its index tuple names.

    A mean alone sums half precision in float32. It counts the old value once and floors integers.

    >>> sr.onnx.ScatterND([[10, 11], [20, 21]], [[-1, 0]], [5])
    array([[10, 11],
           [ 5, 21]])
    >>> sr.onnx.ScatterND([[10, 11], [20, 21]], [[1], [1]], [[50, 5], [40, 6]], reduction="max")
    array([[10, 11],
           [50, 21]])
    """
    target, index = _read(data, indices, opset)
    values = ONNX.read_updates("updates", updates, target.dtype)
    scatter_depth(index, target)
    same_dtype(values, target)
    updates_shape(values, index, target)
    return reduce(target, by_tuple(target.shape, index, WRAP), values, reduction, opset)


GATHER_ND = Entry(
    framework=ONNX,
    names=Names("data", "indices"),
    loop=loops.gather_nd,
    sample=samples.gather_nd,
    probe=Probe("{x}, {tuples}"),
    fit=Fit("exact"),
    rules={
        **_index_rules(""),
        batch_dims_in_opset: "OP([[10, 11], [20, 21]], [[1], [0]], batch_dims=1, opset=11)",
        batch_dims_in_range: "OP([10, 20], [[1], [0]], batch_dims=1)",
        same_batch_shape: "OP([[10, 11]], [[1], [0]], batch_dims=1)",
        gather_depth: "OP([10, 20, 30], [2, 0])",
    },
    diagram=diagrams.TUPLE_READ,
    legend="""
        data = [[10, 11], [20, 21], [30, 31], [40, 41]]
        OP(data, [[2], [0], [2]])
    """,
)


@op("onnx.GatherND", GATHER_ND)
def GatherND(data: ArrayLike, indices: ArrayLike, batch_dims: int = 0, *, opset: int = LATEST) -> Plan:
    """Read the element or slice of `data` that each index tuple names.

    >>> sr.onnx.GatherND([[10, 11], [20, 21]], [[1, 0], [0, -1]])
    array([20, 11])
    >>> sr.onnx.GatherND([[10, 11], [20, 21]], [[1], [0]], batch_dims=1)
    array([11, 20])
    """
    source, index = _read(data, indices, opset)
    batch_dims = read_integer("batch_dims", batch_dims)
    batch_dims_in_opset(batch_dims, opset)
    batch_dims_in_range(batch_dims, source, index)
    same_batch_shape(batch_dims, source, index)
    gather_depth(index, source, batch_dims)
    return Plan(source, by_tuple(source.shape, index, WRAP, batch_dims))
