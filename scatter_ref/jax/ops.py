"""Reductions over the rows that share a segment id."""

from ..catalog import op
from ..core.arrays import ArrayLike
from ..core.plan import Plan
from . import _segments
from ._common import Mode

__all__ = ["segment_max", "segment_min", "segment_prod", "segment_sum"]


@op("jax.ops.segment_sum", _segments.entry("add"))
def segment_sum(
    data: ArrayLike,
    segment_ids: ArrayLike,
    num_segments: int | None = None,
    indices_are_sorted: bool = False,
    unique_indices: bool = False,
    bucket_size: int | None = None,
    mode: Mode = None,
    out_sharding: object = None,
) -> Plan:
    """Sum the rows of `data` that have the same id. A segment with no row is 0.

    >>> sr.jax.ops.segment_sum([1, 2, 3, 4], [2, 0, 2, -1])
    array([2, 0, 4], dtype=int32)
    """
    return _segments.lower("add", data, segment_ids, num_segments, bucket_size, mode)


@op("jax.ops.segment_prod", _segments.entry("mul"))
def segment_prod(
    data: ArrayLike,
    segment_ids: ArrayLike,
    num_segments: int | None = None,
    indices_are_sorted: bool = False,
    unique_indices: bool = False,
    bucket_size: int | None = None,
    mode: Mode = None,
    out_sharding: object = None,
) -> Plan:
    """Multiply the rows of `data` that have the same id. A segment with no row is 1.

    >>> sr.jax.ops.segment_prod([2, 5, 3], [2, 0, 2])
    array([5, 1, 6], dtype=int32)
    """
    return _segments.lower("mul", data, segment_ids, num_segments, bucket_size, mode)


@op("jax.ops.segment_min", _segments.entry("min"))
def segment_min(
    data: ArrayLike,
    segment_ids: ArrayLike,
    num_segments: int | None = None,
    indices_are_sorted: bool = False,
    unique_indices: bool = False,
    bucket_size: int | None = None,
    mode: Mode = None,
    out_sharding: object = None,
) -> Plan:
    """Take the least of the rows of `data` that have the same id, column by column.

    A segment with no row is `inf`, or the greatest integer of the dtype.

    >>> sr.jax.ops.segment_min([4.0, 5.0, 7.0], [2, 0, 2])
    array([ 5., inf,  4.], dtype=float32)
    """
    return _segments.lower("min", data, segment_ids, num_segments, bucket_size, mode)


@op("jax.ops.segment_max", _segments.entry("max"))
def segment_max(
    data: ArrayLike,
    segment_ids: ArrayLike,
    num_segments: int | None = None,
    indices_are_sorted: bool = False,
    unique_indices: bool = False,
    bucket_size: int | None = None,
    mode: Mode = None,
    out_sharding: object = None,
) -> Plan:
    """Take the greatest of the rows of `data` that have the same id, column by column.

    A segment with no row is `-inf`, or the least integer of the dtype.

    >>> sr.jax.ops.segment_max([4, 5, 7], [2, 0, 2])
    array([          5, -2147483648,           7], dtype=int32)
    """
    return _segments.lower("max", data, segment_ids, num_segments, bucket_size, mode)
