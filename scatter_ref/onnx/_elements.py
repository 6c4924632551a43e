"""Ops in which each element of the index replaces one coordinate of its own position."""

from dataclasses import replace

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import along_axis
from ..core.arrays import Arg, ArrayLike, Shape, read_index
from ..core.bounds import WRAP
from ..core.plan import Plan
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import (
    axis_in_range,
    index_int32_or_int64,
    read_axis,
    same_dtype,
    shape_fault,
    target_has_an_axis,
)
from . import loops, samples
from ._opsets import LATEST, ONNX, opset_rule, read_data
from ._reductions import REDUCTIONS, reduce, reduction_rules

scatter_in_opset = opset_rule(9, 10, after="onnx.ScatterElements")
scatter_elements_in_opset = opset_rule(11, before="onnx.Scatter")
gather_elements_in_opset = opset_rule(11)


@rule("same-rank", "`{index}` has as many dimensions as `{target}`.")
def same_rank(index: Arg, shape: Shape) -> Fault | None:
    if index.ndim == len(shape):
        return None
    mend = "To pick whole slices, use onnx.ScatterND or onnx.Gather." if index.ndim < len(shape) else None
    return Fault(index.name, f"{index.name} is {index.ndim}-D, but data is {len(shape)}-D", mend=mend)


@rule("index-fits-data", "On every axis but `{axis}`, `{index}` is no longer than `{target}`.")
def index_fits_data(index: Arg, shape: Shape, axis: int) -> Fault | None:
    for d, (have, most) in enumerate(zip(index.shape, shape, strict=True)):
        if d != axis and have > most:
            return Fault(
                index.name, f"{index.name} has size {have} on axis {d}, but data has only {most}", axis=d
            )
    return None


@rule("updates-shape", "`{updates}` has the shape of `{index}`.")
def updates_shape(updates: Arg, index: Arg) -> Fault | None:
    fault = shape_fault(updates, index.shape)
    if fault and updates.ndim == index.ndim and all(map(int.__ge__, updates.shape, index.shape)):
        return replace(fault, mend="Slice it first. torch.scatter ignores the surplus, but ONNX does not.")
    return fault


def read_elements(indices: ArrayLike, shape: Shape, axis: int) -> tuple[Arg, int]:
    """Check an index into data of this shape, all but its values, and count `axis` from the front."""
    index = read_index("indices", indices)
    index_int32_or_int64(index)
    axis = read_axis("axis", axis, len(shape))
    same_rank(index, shape)
    index_fits_data(index, shape, axis)
    return index, axis


def _scatter(
    data: Arg, indices: ArrayLike, updates: ArrayLike, axis: int, reduction: str, opset: int
) -> Plan:
    index, axis = read_elements(indices, data.shape, axis)
    values = ONNX.read_updates("updates", updates, data.dtype)
    same_dtype(values, data)
    updates_shape(values, index)
    return reduce(data, along_axis(data.shape, axis, index, WRAP), values, reduction, opset)


def _index_rules(updates: str) -> dict[Rule[...], str]:
    return {
        target_has_an_axis: f"OP(10, [0]{updates})",
        index_int32_or_int64: f"OP([10, 20], [0.5]{updates})",
        axis_in_range: f"OP([10, 20], [0]{updates}, axis=1)",
        same_rank: f"OP([[10, 11], [20, 21]], [0]{updates})",
        index_fits_data: f"OP([[10, 11], [20, 21]], [[0, 1, 0]]{updates and ', [[1, 2, 3]]'})",
        WRAP.rule: f"OP([10, 20], [-3]{updates})",
    }


UPDATES_RULES: dict[Rule[...], str] = {
    same_dtype: "OP([10, 20], [0], [1.5])",
    updates_shape: "OP([10, 20], [0], [1, 2])",
}

SCATTER_ELEMENTS = Entry(
    framework=ONNX,
    names=Names("data", "indices"),
    loop=loops.scatter_elements,
    sample=samples.scatter_elements,
    probe=Probe("{x}, {along}, {updates}", ("", 'reduction="add"', 'reduction="max"')),
    fit=Fit("exact"),
    rules={
        scatter_elements_in_opset: "OP([10, 20], [0], [1], opset=10)",
        **_index_rules(", [1]"),
        **UPDATES_RULES,
        **reduction_rules("OP({}, [0], [1], {})"),
    },
    legend="""
        data = [[10, 11], [20, 21], [30, 31]]
        indices = [[2, 1], [2, 0]]
        updates = [[2, 7], [6, 4]]
        OP(data, indices, updates, axis=0, reduction="none")
        OP(data, indices, updates, axis=0, reduction="add")
    """,
    counterpart=diagrams.pair(
        'OP(x, index, updates, reduction="none")', 'OP(x, index, updates, reduction="add")'
    ),
    modes={"reduction": tuple(REDUCTIONS)},
    half_precision="round each step",
)


@op("onnx.ScatterElements", SCATTER_ELEMENTS)
def ScatterElements(
    data: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    axis: int = 0,
    reduction: str = "none",
    *,
    opset: int = LATEST,
) -> Plan:
    """Copy `data`, and send each update to its own position, with the `axis` coordinate taken from `indices`.

    A mean alone sums half precision in float32. It counts the old value once and floors integers.

    >>> sr.onnx.ScatterElements([[10, 11, 12], [20, 21, 22]], [[2], [-3]], [[5], [6]], axis=1)
    array([[10, 11,  5],
           [ 6, 21, 22]])
    >>> sr.onnx.ScatterElements([10, 20, 30], [2, 0, 2], [1, 5, 3], reduction="mean")
    array([ 7, 20, 11])
    """
    target = read_data("data", data, opset, scatter_elements_in_opset)
    return _scatter(target, indices, updates, axis, reduction, opset)


SCATTER = Entry(
    framework=ONNX,
    names=Names("data", "indices"),
    loop=loops.scatter,
    sample=samples.scatter,
    probe=Probe("{x}, {along}, {updates}"),
    fit=Fit("exact"),
    rules={
        scatter_in_opset: "OP([10, 20], [0], [1], opset=11)",
        **_index_rules(", [1]"),
        **UPDATES_RULES,
    },
    legend="""
        data = [[10, 11, 12, 13], [20, 21, 22, 23]]
        OP(data, [[3, 0], [1, 1]], [[2, 7], [6, 4]], axis=1)
    """,
    counterpart=diagrams.pair(
        "OP(x, index, updates)", 'onnx.ScatterElements(x, index, updates, reduction="add")'
    ),
)


@op("onnx.Scatter", SCATTER)
def Scatter(
    data: ArrayLike, indices: ArrayLike, updates: ArrayLike, axis: int = 0, *, opset: int = 10
) -> Plan:
    """Copy `data`, and overwrite elements along `axis`, as `ScatterElements` does from opset 11.

    >>> sr.onnx.Scatter([10, 20, 30], [2, 0], [1, 2])
    array([ 2, 20,  1])
    """
    return _scatter(read_data("data", data, opset, scatter_in_opset), indices, updates, axis, "none", opset)


GATHER_ELEMENTS = Entry(
    framework=ONNX,
    names=Names("data", "indices"),
    loop=loops.gather_elements,
    sample=samples.gather_elements,
    probe=Probe("{x}, {along}"),
    fit=Fit("exact"),
    rules={gather_elements_in_opset: "OP([10, 20], [0], opset=10)", **_index_rules("")},
    legend="""
        data = [[10, 11, 12, 13], [20, 21, 22, 23]]
        OP(data, [[3, 0], [1, 1]], axis=1)
    """,
)


@op("onnx.GatherElements", GATHER_ELEMENTS)
def GatherElements(data: ArrayLike, indices: ArrayLike, axis: int = 0, *, opset: int = LATEST) -> Plan:
    """Read one element for each index, at the index's own position with the `axis` coordinate replaced.

    >>> sr.onnx.GatherElements([[10, 11, 12], [20, 21, 22]], [[2], [-3]], axis=1)
    array([[12],
           [20]])
    """
    source = read_data("data", data, opset, gather_elements_in_opset)
    index, axis = read_elements(indices, source.shape, axis)
    return Plan(source, along_axis(source.shape, axis, index, WRAP))
