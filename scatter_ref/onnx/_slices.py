"""Ops that read or write whole slices across one axis."""

from dataclasses import replace

from ..catalog import Entry, Fit, Names, Probe, op
from ..core.addressing import Address, Coordinate, Operand, aligned, by_slice
from ..core.arrays import Arg, ArrayLike, read_index
from ..core.bounds import MODULO, WRAP, Bounds, index_in_range
from ..core.plan import Plan
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import (
    axis_in_range,
    choice_rule,
    dtype_rule,
    index_int32_or_int64,
    read_axis,
    same_dtype,
    shape_fault,
    target_has_an_axis,
)
from . import loops, samples
from ._opsets import LATEST, ONNX, opset_rule, read_data

gather_in_opset = opset_rule(1)

GATHER = Entry(
    framework=ONNX,
    names=Names("data", "indices"),
    loop=loops.gather,
    sample=samples.gather,
    probe=Probe("{x}, {index}"),
    fit=Fit("exact"),
    rules={
        gather_in_opset: "OP([10, 20], [0], opset=0)",
        target_has_an_axis: "OP(10, [0])",
        index_int32_or_int64: "OP([10, 20], [0.5])",
        axis_in_range: "OP([10, 20], [0], axis=1)",
        WRAP.rule: "OP([10, 20], [-3])",
    },
    legend="""
        data = [[10, 11], [20, 21], [30, 31], [40, 41]]
        OP(data, [2, 0, 2], axis=0)
    """,
)


@op("onnx.Gather", GATHER)
def Gather(data: ArrayLike, indices: ArrayLike, axis: int = 0, *, opset: int = LATEST) -> Plan:
    """Read a whole slice across `axis` for each index. The shape of `indices` takes that axis's place.

    >>> sr.onnx.Gather([[10, 11, 12], [20, 21, 22]], [2, 0], axis=1)
    array([[12, 10],
           [22, 20]])
    >>> sr.onnx.Gather([[10, 11, 12], [20, 21, 22]], -1)
    array([20, 21, 22])
    """
    source, index = read_data("data", data, opset, gather_in_opset), read_index("indices", indices)
    index_int32_or_int64(index)
    return Plan(source, by_slice(source.shape, read_axis("axis", axis, source.ndim), index, WRAP))


tensor_scatter_in_opset = opset_rule(24)
index_int64 = dtype_rule("index-dtype", "index", "int64")
window_in_range = replace(
    index_in_range,
    sentence="In `'linear'` mode, each value of `{index}` is from 0 to n - m, for m steps in a cache of n.",
)


class _WindowBounds(Bounds):
    @property
    def rule(self) -> Rule[...]:
        return window_in_range


MODES = {"linear": _WindowBounds(wrap=False, below="refuse", above="refuse"), "circular": MODULO}
known_mode = choice_rule("mode", *MODES)


@rule("sequence-axis", "`{axis}` is not the first axis, which is the batch.")
def sequence_axis(given: int, axis: int, cache: Arg) -> Fault | None:
    if axis:
        return None
    detail = f"axis is {given}, which is the batch axis of {cache.name}, of shape {cache.shape}"
    return Fault("axis", detail, mend="Pass axis=1." if cache.ndim == 2 else None)


@rule("update-shape", "`{updates}` has the shape of `{target}`, except that it may be shorter on `{axis}`.")
def update_shape(update: Arg, cache: Arg, axis: int) -> Fault | None:
    wanted = list(cache.shape)
    if update.ndim == cache.ndim:
        wanted[axis] = min(update.shape[axis], cache.shape[axis])
    return shape_fault(update, tuple(wanted))


@rule("one-index-per-sample", "`{index}` has shape `({target}.shape[0],)`.")
def one_index_per_sample(index: Arg, cache: Arg) -> Fault | None:
    return shape_fault(index, cache.shape[:1])


TENSOR_SCATTER = Entry(
    framework=ONNX,
    names=Names("past_cache", "write_indices", "update"),
    loop=loops.tensor_scatter,
    sample=samples.tensor_scatter,
    probe=Probe("[{matrix}], [[{updates}]], [{last}]", ("", 'mode="circular"')),
    fit=Fit("exact"),
    rules={
        tensor_scatter_in_opset: "OP([[10, 11, 12]], [[1]], [0], axis=1, opset=23)",
        target_has_an_axis: "OP(10, 1)",
        known_mode: "OP([[10, 11, 12]], [[1]], [0], axis=1, mode='wrap')",
        axis_in_range: "OP([[10, 11, 12]], [[1]], [0], axis=2)",
        sequence_axis: "OP([[10, 11, 12]], [[1]], [0])",
        same_dtype: "OP([[10, 11, 12]], [[1.5]], [0], axis=1)",
        update_shape: "OP([[10, 11, 12]], [[1, 2, 3, 4]], [0], axis=1)",
        index_int64: "OP([[10, 11, 12]], [[1]], array([0], dtype='int32'), axis=1)",
        one_index_per_sample: "OP([[10, 11, 12]], [[1, 2]], [0, 1], axis=1)",
        window_in_range: "OP([[10, 11, 12]], [[1, 2]], [2], axis=1)",
    },
    legend="""
        past_cache = [[10, 11, 12, 13], [20, 21, 22, 23]]
        OP(past_cache, [[2, 7], [6, 4]], [2, 1], axis=1)
    """,
    modes={"mode": tuple(MODES)},
)


@op("onnx.TensorScatter", TENSOR_SCATTER)
def TensorScatter(
    past_cache: ArrayLike,
    update: ArrayLike,
    write_indices: ArrayLike | None = None,
    axis: int = -2,
    mode: str = "linear",
    *,
    opset: int = LATEST,
) -> Plan:
    """Copy a cache, and write each sample's new steps along `axis`, from that sample's write index on.

    >>> sr.onnx.TensorScatter([[10, 11, 12], [20, 21, 22]], [[1, 2], [3, 4]], [1, 0], axis=1)
    array([[10,  1,  2],
           [ 3,  4, 22]])
    >>> sr.onnx.TensorScatter([[10, 11, 12]], [[1, 2]], [2], axis=1, mode="circular")
    array([[ 2, 11,  1]])
    """
    cache = read_data("past_cache", past_cache, opset, tensor_scatter_in_opset)
    values = ONNX.read_updates("update", update, cache.dtype)
    known_mode(mode)
    sequence = read_axis("axis", axis, cache.ndim)
    sequence_axis(axis, sequence, cache)
    same_dtype(values, cache)
    update_shape(values, cache, sequence)
    coordinates = [Coordinate(along=d) for d in range(cache.ndim)]
    if write_indices is not None:
        index = read_index("write_indices", write_indices)
        index_int64(index)
        one_index_per_sample(index, cache)
        coordinates[sequence] = Coordinate(Operand(index.name, index.array, (0,)), MODES[mode], sequence)
    address = Address(
        "view" if write_indices is None else "window", values.shape, cache.shape, tuple(coordinates)
    )
    return Plan(cache, address, aligned(values, address.shape))
