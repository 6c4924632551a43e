"""The first steps: from the source call's arguments to a job."""

from dataclasses import replace

import numpy as np

from ..core.arrays import DType
from ..core.reductions import Kind
from . import steps
from .job import INT64, Along, Dims, Indexing, Job, Sizes, Slices, Subscript, Tuples, Value
from .source_call import Input, NewTarget, SourceCall
from .writer import Writer


def read_place(w: Writer, source: SourceCall) -> Indexing:
    def read(part: Input | int, axis: int) -> Value:
        if isinstance(part, int):
            if source.flat_index:
                return replace(w.let("index", w.full([1], np.array(part, INT64))), dtype=INT64)
            return replace(w.integer(part), name=f"at{axis}")
        index = w.parameter(part)
        if part.dtype.name not in ("int32", "int64"):
            index = steps.rebound(w, index, w.as_index(index))
        return steps.rebound(w, index, w.flatten(index)) if source.flat_index else index

    parts = tuple(read(p, k) if isinstance(p, Input | int) else p for k, p in enumerate(source.parts))
    if source.style == "expression":
        return Subscript(parts)
    (index,) = Subscript(parts).arrays
    if source.style == "tuple":
        return Tuples(index, source.depth, source.axis)
    if source.batched:
        return Tuples(steps.rebound(w, index, w.pad_axes(index, 0, 1)), 1, source.axis)
    return (Along if source.style == "axis" else Slices)(index, source.axis)


def read_sizes(w: Writer, source: SourceCall, place: Indexing) -> Sizes:
    """The leading sizes of the target, if the op makes it."""
    made, fit = source.target, source.call.declared.entry.fit
    if not isinstance(made, NewTarget):
        return []
    assert fit is not None and not isinstance(place, Subscript)
    sizes = tuple(size for size in made.sizes if size is not None)
    if fit.shape:
        return [w.define(fit.shape, sizes)]
    if fit.rows and sizes:
        return [w.define(fit.rows, sizes[0])]
    index = place.index if place.index.number is None else w.tensor(place.index.number)
    return [w.binary(w.greatest(index), "+", w.integer(1))]


def read_job(w: Writer, source: SourceCall, place: Indexing, sizes: Sizes, dtype: DType) -> Job:
    given, target = _read_target(w, source, sizes, dtype)
    job = Job(source, _last_kind(w, source), dtype, given, target, place, source.bounds)
    job = job.undone_by(lambda done: w.converted(done, dtype, source.plan.dtypes[2]))
    if source.index_fit == "broadcast":
        axis = source.axis
        shape = [Dims(target, 0, axis), Dims(job.index, axis, axis + 1), Dims(target, axis + 1)]
        job = steps.with_index(w, job, w.broadcast_to(job.index, shape))
    if source.updates is None:
        is_scalar = source.flat_index and not source.plan.result_shape
        return job.undone_by(lambda done: w.reshape(done, [])) if is_scalar else job
    if source.flat_target:
        job = job.undone_by(lambda done: w.reshape(done, [Dims(given)]))
    if isinstance(source.updates, Input):
        return _read_updates(w, job, source.updates)
    with np.errstate(all="ignore"):
        number, scale = source.updates.astype(source.plan.dtypes[1]), source.plan.scale
        number = np.asarray(number if scale is None else number * scale.array).astype(dtype)
    return replace(job, updates=replace(w.number(number), name="updates"), fit="broadcast")


def _last_kind(w: Writer, source: SourceCall) -> Kind | None:
    if source.updates is None:
        return None
    if source.reduction.overwrites:
        return "assign"
    return "add" if source.reduction.kind == "sub" and "sub" not in w.kinds else source.reduction.kind


def _read_target(w: Writer, source: SourceCall, sizes: Sizes, dtype: DType) -> tuple[Value, Value]:
    """The target as it is given, and as it is worked on."""
    target, like = source.target, None
    if isinstance(target, Input):
        given = replace(w.parameter(target), dtype=target.dtype)
        value = w.converted(w.flatten(given) if source.flat_target else given, target.dtype, dtype)
        return given, given if value is given else w.let("flat" if source.flat_target else "wide", value)
    if isinstance(source.updates, Input):
        updates = w.parameter(source.updates)
        sizes = [*sizes, Dims(updates, updates.rank - target.trailing)]
        like = updates if source.updates.dtype == dtype else None
    start = replace(w.let("start", w.full(sizes, target.fill.astype(dtype), like)), dtype=dtype)
    return start, start


def _read_updates(w: Writer, job: Job, given: Input) -> Job:
    plan, fit = job.source.plan, job.source.updates_fit
    rank, work = len(plan.address.shape), plan.dtypes[1]
    scale = None if plan.scale is None else plan.scale.array
    value = updates = w.parameter(given)
    if fit == "cycle" and given.rank:
        value = value if given.rank == 1 else w.flatten(value)
    elif given.rank > rank:
        value = w.reshape(value, [Dims(value, given.rank - rank)])
    elif given.rank < rank or fit == "cycle":
        fit = "broadcast"
    value = w.converted(w.converted(value, given.dtype, work), work, job.dtype)
    if scale is not None and job.dtype != work:
        # The source rounds each product to its own dtype.
        product = w.binary(value, "*", w.number(scale.astype(job.dtype)))
        value, scale = w.cast(w.cast(product, work), job.dtype), None
    job = replace(job, updates=steps.rebound(w, updates, value), fit=fit if rank else "exact", scale=scale)
    return _cycled(w, job) if job.fit == "cycle" else job


def _cycled(w: Writer, job: Job) -> Job:
    job = steps.index_tensors(w, job)
    steps.return_if_empty(w, job, job.updates)
    turn = w.binary(w.arange(w.size(job.index, 0)), "%", w.size(job.updates, 0))
    return replace(steps.with_updates(w, job, w.take(job.updates, turn)), fit="exact")
