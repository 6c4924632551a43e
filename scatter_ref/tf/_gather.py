"""The ops that read: by index tuple, and by slice."""

import math

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import by_slice, by_tuple
from ..core.arrays import Arg, ArrayLike, read_index
from ..core.bounds import DROP, STRICT
from ..core.plan import Plan
from ..core.rules import Fault, rule
from ..core.shared_rules import (
    axis_in_range,
    batch_dims_in_range,
    depth_fault,
    index_has_an_axis,
    read_axis,
    read_integer,
    same_batch_shape,
    target_has_an_axis,
)
from . import loops, samples
from ._common import MAX_DEPTH, POLICIES, TF, index_int16_to_int64, known_policy, read_policy


@rule(
    "index-depth",
    f"`batch_dims + {{index}}.shape[-1]` is at most `{{target}}.ndim`, and at most {MAX_DEPTH}.",
)
def index_depth(index: Arg, target: Arg, batch_dims: int) -> Fault | None:
    if batch_dims > MAX_DEPTH:
        return Fault("batch_dims", f"batch_dims is {batch_dims}")
    return depth_fault(index, target, 0, min(target.ndim, MAX_DEPTH) - batch_dims)


@rule("empty-params", "If `{target}` has no elements, `{index}` has no tuples.")
def empty_params(index: Arg, target: Arg) -> Fault | None:
    if target.size or not math.prod(index.shape[:-1]):
        return None
    detail = f"{index.name} has shape {index.shape}, but {target.name}, of shape {target.shape}, is empty"
    return Fault(index.name, detail)


GATHER_ND = Entry(
    framework=TF,
    names=Names("params", "indices"),
    loop=loops.gather_nd,
    sample=samples.gather_nd,
    probe=Probe("{x}, {tuples}"),
    fit=Fit("exact"),
    rules={
        index_int16_to_int64: "OP([10, 20], [[0.5]])",
        target_has_an_axis: "OP(10, [[0]])",
        index_has_an_axis: "OP([10, 20], 0)",
        batch_dims_in_range: "OP([10, 20], [[1], [0]], batch_dims=1)",
        same_batch_shape: "OP([[10, 11], [20, 21]], [[1], [0], [1]], batch_dims=1)",
        index_depth: "OP([10, 20, 30], [2, 0])",
        empty_params: "OP([], [[0]])",
        STRICT.rule: "OP([10, 20, 30], [[-1]])",
        known_policy: "OP([10, 20], [[0]], bad_indices_policy='ignore')",
    },
    diagram=diagrams.TUPLE_READ,
    legend="""
        params = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(params, [[2, 1], [0, 3], [1, 0], [0, 3]])
    """,
    modes={"bad_indices_policy": POLICIES},
)


@op("tf.gather_nd", GATHER_ND)
def gather_nd(
    params: ArrayLike,
    indices: ArrayLike,
    batch_dims: int = 0,
    name: str | None = None,
    bad_indices_policy: str = "",
) -> Plan:
    """Read the element or slice of `params` that each index tuple names.

    >>> sr.tf.gather_nd([[10, 11], [20, 21]], [[1, 0], [0, 1]])
    array([20, 11], dtype=int32)
    >>> sr.tf.gather_nd([[10, 11], [20, 21]], [[1], [0]], batch_dims=1)
    array([11, 20], dtype=int32)
    >>> sr.tf.gather_nd([10, 20, 30], [[2], [-1]], bad_indices_policy="IGNORE")
    array([30,  0], dtype=int32)
    """
    source, index = TF.read("params", params), read_index("indices", indices)
    batch_dims, bounds = read_integer("batch_dims", batch_dims), read_policy(bad_indices_policy)
    index_int16_to_int64(index)
    target_has_an_axis(source)
    index_has_an_axis(index)
    batch_dims_in_range(batch_dims, source, index)
    same_batch_shape(batch_dims, source, index)
    index_depth(index, source, batch_dims)
    empty_params(index, source)
    return Plan(source, by_tuple(source.shape, index, bounds, batch_dims))


@rule(
    "batch-dims-in-range",
    "`batch_dims` is at most `{index}.ndim`, from which a negative one counts back, and at most `{axis}`.",
)
def batches_come_first(batch_dims: int, index: Arg, axis: int) -> Fault | None:
    if abs(batch_dims) > index.ndim:
        return Fault("batch_dims", f"batch_dims is {batch_dims}, but {index.name} is {index.ndim}-D")
    if (count := _batch_axes(batch_dims, index)) > axis:
        return Fault("axis", f"axis {axis} is a batch axis", mend=f"Read along axis {count} or later.")
    return None


def _batch_axes(batch_dims: int, index: Arg) -> int:
    return batch_dims + index.ndim if batch_dims < 0 else batch_dims


GATHER = Entry(
    framework=TF,
    names=Names("params", "indices"),
    loop=loops.gather,
    sample=samples.gather,
    probe=Probe("{x}, {index}"),
    fit=Fit("exact"),
    rules={
        index_int16_to_int64: "OP([10, 20], [0.5])",
        target_has_an_axis: "OP(10, [0])",
        axis_in_range: "OP([10, 20], [0], axis=1)",
        batches_come_first: "OP([[10, 11], [20, 21]], 0, batch_dims=1)",
        same_batch_shape: "OP([[10, 11], [20, 21]], [1, 0, 1], batch_dims=1)",
        STRICT.rule: "OP([10, 20, 30], [-1])",
    },
    legend="""
        params = [[10, 11, 12], [20, 21, 22]]
        OP(params, [2, 0], axis=1, batch_dims=0)
        OP(params, [2, 0], axis=1, batch_dims=1)
    """,
)


@op("tf.gather", GATHER)
def gather(
    params: ArrayLike,
    indices: ArrayLike,
    validate_indices: bool | None = None,
    axis: int | None = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Plan:
    """Read a whole slice across `axis` for each index, or with `batch_dims` each batch's own slices.

    `axis` defaults to `batch_dims`. With `axis=0`, TensorFlow ignores `batch_dims`.

    >>> sr.tf.gather([[10, 11, 12], [20, 21, 22]], [2, 0], axis=1)
    array([[12, 10],
           [22, 20]], dtype=int32)
    >>> sr.tf.gather([[10, 11, 12], [20, 21, 22]], [2, 0], batch_dims=1)
    array([12, 20], dtype=int32)
    """
    source, index = TF.read("params", params), read_index("indices", indices)
    batch_dims = read_integer("batch_dims", batch_dims)
    axis = batch_dims if axis is None else read_integer("axis", axis)
    batch_dims = batch_dims if axis else 0
    index_int16_to_int64(index)
    target_has_an_axis(source)
    axis = read_axis("axis", axis, source.ndim)
    batches_come_first(batch_dims, index, axis)
    batches = _batch_axes(batch_dims, index)
    same_batch_shape(batches, source, index)
    # An index is checked as its slice is copied, so never where slices are empty.
    bounds = STRICT if all(source.shape[:axis] + source.shape[axis + 1 :]) else DROP
    return Plan(source, by_slice(source.shape, axis, index, bounds, batches))
