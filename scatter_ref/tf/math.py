"""The ops of `tf.math`, which reduce the rows of `data` into numbered segments."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..catalog import Entry, Fit, Names, Probe, op
from ..core.addressing import aligned, by_slice
from ..core.arrays import Arg, Array, ArrayLike, DType, Shape, float_limits, read_index
from ..core.bounds import DROP, Bounds
from ..core.plan import Plan
from ..core.reductions import Kind, Reduction
from ..core.rules import Fault, Rule, rule
from ..core.segments import FLOAT64, integer_sums_fit
from ..core.shared_rules import index_int32_or_int64, read_integer
from . import loops, samples
from ._common import TF, filled, index_int16_to_int64, output_size, updates_are_numeric, updates_are_real

__all__ = [
    "unsorted_segment_max",
    "unsorted_segment_mean",
    "unsorted_segment_min",
    "unsorted_segment_prod",
    "unsorted_segment_sum",
]

DROP_NEGATIVE = Bounds(wrap=False, below="drop", above="refuse")
START_NAMES = {"add": "zeros", "mean": "zeros", "mul": "ones", "min": "highest", "max": "lowest"}


@rule("ids-shape", "The shape of `{updates}` starts with the shape of `{index}`.")
def ids_shape(ids: Arg, data: Arg) -> Fault | None:
    if data.shape[: ids.ndim] == ids.shape:
        return None
    detail = f"{ids.name} has shape {ids.shape}, but {data.shape[: ids.ndim]} would fit"
    fault = Fault(ids.name, f"{detail} {data.name}, of shape {data.shape}")
    if ids.shape[-1] == 1 and data.shape[: ids.ndim - 1] == ids.shape[:-1]:
        return replace(fault, axis=ids.ndim - 1, mend=f"Pass {ids.name}[..., 0].")
    return fault


@rule("segment-count", "`num_segments` is 0 or more.")
def segment_count(count: int) -> Fault | None:
    return None if count >= 0 else Fault("num_segments", f"num_segments is {count}")


def _dtype_rules(kind: Kind) -> tuple[Rule[[Arg]], Rule[[Arg]]]:
    """The rule for the ids, and the rule for the data."""
    return (
        index_int16_to_int64 if kind in ("add", "mean") else index_int32_or_int64,
        updates_are_real if kind in ("min", "max", "mean") else updates_are_numeric,
    )


def _start(kind: Kind, dtype: DType) -> Array:
    if kind in ("add", "mean", "mul"):
        return np.array(kind == "mul").astype(dtype)
    limits = np.iinfo(dtype) if dtype.kind in "iu" else float_limits(dtype)
    return np.array(limits.max if kind == "min" else limits.min, dtype)


def _lower(kind: Kind, data: ArrayLike, segment_ids: ArrayLike, num_segments: int) -> Plan:
    values, ids = TF.read("data", data), read_index("segment_ids", segment_ids)
    count = read_integer("num_segments", num_segments)
    ids_dtype, data_dtype = _dtype_rules(kind)
    ids_dtype(ids)
    data_dtype(values)
    ids_shape(ids, values)
    segment_count(count)
    shape = (count, *values.shape[ids.ndim :])
    if kind == "mean":
        return _mean(values, ids, shape)
    target = filled(START_NAMES[kind], _start(kind, values.dtype), shape, "num_segments")
    # TensorFlow does not look at the ids of empty data.
    address = by_slice(shape, 0, ids, DROP_NEGATIVE if values.size else DROP)
    reduction = Reduction(kind, tie="new")
    return Plan(target, address, aligned(values, address.shape), reduction, implicit_target=True)


def _mean(data: Arg, ids: Arg, shape: Shape) -> Plan:
    integer_sums_fit(data, ids)
    work = result = data.dtype
    if data.dtype.kind in "iu":
        work, result = FLOAT64, np.dtype(np.float32 if data.dtype.itemsize < 4 else np.float64)
    zeros = filled("zeros", np.zeros((), result), shape, "num_segments")
    address, mean = by_slice(shape, 0, ids, DROP_NEGATIVE), Reduction("mean", old="ignore")
    return Plan(zeros, address, aligned(data, address.shape), mean, implicit_target=True, work_dtype=work)


def _entry(
    kind: Kind, start: Callable[[DType], float], combine: Callable[[Array, Array], Array], legend_data: str
) -> Entry:
    ids_dtype, data_dtype = _dtype_rules(kind)
    # int8 keeps the value of an empty segment short enough to draw.
    spelt = "array({}, dtype='int8')" if kind in ("min", "max") else "{}"
    data = [2, 4, 6, 7] if kind == "min" else [2, 7, 6, 4]
    return Entry(
        framework=TF,
        names=Names(START_NAMES[kind], "segment_ids", "data"),
        loop=partial(loops.unsorted_segment, start=start, combine=combine),
        sample=partial(samples.segments, how=kind),
        probe=Probe("{updates}, {index}, {size}"),
        fit=Fit("exact", rows="num_segments"),
        rules={
            ids_dtype: "OP([1, 2], [0.5, 1.0], 2)",
            data_dtype: "OP([True, False], [0, 1], 2)",
            ids_shape: "OP([1, 2, 3], [0, 1], 2)",
            segment_count: "OP([1, 2], [0, 1], -1)",
            output_size: "OP([1, 2], [0, 1], 4000000000000000000)",
            DROP_NEGATIVE.rule: "OP([1, 2], [0, 2], 2)",
        },
        legend=f"""
            data = {spelt.format(legend_data)}
            OP(data, [2, 0, 2, 1], 4)
        """,
        counterpart=f"""
            data = {spelt.format(data)}
            segment_ids = [3, 1, 0, 1]
            tf.scatter_update({spelt.format([int(_start(kind, np.dtype("int8")))] * 5)}, segment_ids, data)
            OP(data, segment_ids, 5)
        """,
        half_precision=None if kind in ("min", "max") else "round each step",
    )


@op("tf.math.unsorted_segment_sum", _entry("add", loops.zero, loops.add, "[[1, 2], [3, 4], [9, 6], [7, 5]]"))
def unsorted_segment_sum(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int, name: str | None = None
) -> Plan:
    """Sum the rows of `data` that share a segment id. An empty segment is 0.

    >>> sr.tf.math.unsorted_segment_sum([1, 2, 3, 9], [2, 0, 2, -1], 3)
    array([2, 0, 4], dtype=int32)
    """
    return _lower("add", data, segment_ids, num_segments)


@op(
    "tf.math.unsorted_segment_prod",
    _entry("mul", loops.one, loops.multiply, "[[2, 3], [4, 8], [5, 6], [7, 9]]"),
)
def unsorted_segment_prod(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int, name: str | None = None
) -> Plan:
    """Multiply the rows of `data` that share a segment id. An empty segment is 1.

    >>> sr.tf.math.unsorted_segment_prod([2, 5, 3], [2, 0, 2], 3)
    array([5, 1, 6], dtype=int32)
    """
    return _lower("mul", data, segment_ids, num_segments)


@op(
    "tf.math.unsorted_segment_min",
    _entry("min", loops.highest, loops.least, "[[2, 9], [4, 8], [5, 6], [7, 3]]"),
)
def unsorted_segment_min(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int, name: str | None = None
) -> Plan:
    """Take the least of the rows of `data` that share a segment id.

    An empty segment holds the dtype's highest finite value. NaN spreads.

    >>> sr.tf.math.unsorted_segment_min([2, 5, 3], [2, 0, 2], 3)
    array([         5, 2147483647,          2], dtype=int32)
    """
    return _lower("min", data, segment_ids, num_segments)


@op(
    "tf.math.unsorted_segment_max",
    _entry("max", loops.lowest, loops.greatest, "[[2, 9], [4, 8], [5, 6], [7, 3]]"),
)
def unsorted_segment_max(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int, name: str | None = None
) -> Plan:
    """Take the greatest of the rows of `data` that share a segment id.

    An empty segment holds the dtype's lowest finite value. NaN spreads.

    >>> sr.tf.math.unsorted_segment_max([2, 5, 3], [2, 0, 2], 3)
    array([          5, -2147483648,           3], dtype=int32)
    """
    return _lower("max", data, segment_ids, num_segments)


_MEAN = _entry("mean", loops.zero, loops.add, "[[1.0, 2.0], [3.0, 4.0], [9.0, 7.0], [8.0, 6.0]]")


@op(
    "tf.math.unsorted_segment_mean",
    _MEAN.but(
        loop=loops.unsorted_segment_mean,
        rules={**_MEAN.rules, integer_sums_fit: "OP(array([200, 100], dtype='uint8'), [0, 0], 1)"},
    ),
)
def unsorted_segment_mean(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int, name: str | None = None
) -> Plan:
    """Average the rows of `data` that share a segment id. An empty segment is 0.

    Integers of 8 or 16 bits give float32, and wider ones float64.

    >>> sr.tf.math.unsorted_segment_mean([2, 5, 3], [2, 0, 2], 3)
    array([5. , 0. , 2.5])
    """
    return _lower("mean", data, segment_ids, num_segments)
