"""The step that spells out what the source does with a negative or out-of-range index."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from . import steps
from .job import Along, Dims, Job, Slices, Tuples, Value
from .writer import Writer


def settle(w: Writer, job: Job, wraps: bool, drops: bool = False) -> Job:
    """Write what is missing from an op that may wrap a negative index, and may drop a bad one."""
    bounds, zero, one = job.source.bounds, w.integer(0), w.integer(1)

    def wrapped(index: Value, size: Value) -> Value:
        return w.function("where", w.binary(index, "<", zero), w.binary(index, "+", size), index)

    def clipped(index: Value, size: Value) -> Value:
        return w.function("minimum", w.function("maximum", index, zero), w.binary(size, "-", one))

    # The shape of a read along an axis is known only once it is made, so it cannot return early.
    reads_along = job.kind is None and isinstance(job.place, Along)
    if is_moved(job) and not reads_along:
        steps.return_if_empty(w, job, job.target)
    if bounds.wrap and (bounds.below != "refuse" or not wraps):
        job = _rewrite(w, job, wrapped)
    if bounds.above == "modulo":
        return _rewrite(
            w, job, lambda index, size: w.binary(index, "%", w.nonzero(size) if reads_along else size)
        )
    if bounds.above == "clip":
        return _rewrite(w, job, clipped)
    if bounds.below == "drop":
        return replace(job, bounds=replace(bounds, above="drop")) if drops else _drop(w, job)
    return replace(job, bounds=replace(bounds, wrap=bounds.wrap or wraps))


def is_moved(job: Job) -> bool:
    """Whether the source moves a bad index onto its axis. `settle` then returns early on an empty target."""
    return job.source.bounds.above in ("clip", "modulo")


def _rewrite(w: Writer, job: Job, change: Callable[[Value, Value], Value]) -> Job:
    def room(dims: Dims) -> Value:
        return w.sizes(dims) if isinstance(job.place, Tuples) else w.size(dims.of, dims.start)

    return steps.map_indices(w, steps.long_indices(w, job), lambda index, dims: change(index, room(dims)))


def _drop(w: Writer, job: Job) -> Job:
    def in_range(index: Value, room: Value) -> Value:
        keep = w.binary(index, ">=", w.integer(0))
        return w.binary(keep, "&", w.binary(index, "<", room)) if job.bounds.above == "drop" else keep

    job = steps.long_indices(w, job)
    if isinstance(job.place, Slices):
        axis, job = job.place.axis, steps.spread_tensor(w, steps.to_vector(w, job))
        keep = w.let("keep", in_range(job.index, w.size(job.target, axis)))
    else:
        axis, job = 0, steps.to_tuples(w, job)
        assert isinstance(job.place, Tuples)
        room = w.sizes(Dims(job.target, job.place.batch, job.place.batch + job.place.depth))
        keep = w.let("keep", w.all_of_last(in_range(job.index, room)))
    if job.kind is not None:
        job = steps.map_updates(w, job, lambda updates: w.select(updates, keep, axis))
        return steps.with_index(w, job, w.select(job.index, keep))

    def blanked(done: Value) -> Value:
        read = w.let("read", done)
        kept = w.pad_axes(keep, 0, read.rank - keep.rank)
        return w.function("where", kept, read, w.full_like(read, np.zeros((), job.dtype)))

    safe = w.function("where", w.pad_axes(keep, 0, 1), job.index, w.integer(0))
    return steps.with_index(w, job, safe).undone_by(blanked)
