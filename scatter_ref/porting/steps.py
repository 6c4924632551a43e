"""Steps that reshape a job's index and updates, until they are in a form that the target has an op for."""

import functools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .job import INT64, Along, Dims, Job, Slices, Subscript, Tuples, Value
from .source_call import WHOLE
from .writer import Writer


def rebound(w: Writer, old: Value, new: Value) -> Value:
    """`new` in the variable of `old`. Only a cast changes its dtype."""
    return old if new is old else replace(w.let(old.name, new), dtype=new.dtype or old.dtype)


def return_if_empty(w: Writer, job: Job, tested: Value) -> None:
    assert job.given.dtype is not None
    dtype = job.source.plan.dtypes[2]
    if job.kind is None:
        zeros = w.full(index_tensors(w, job).space, np.zeros((), dtype), job.given)
        w.return_if_empty(tested, zeros)
    else:
        w.return_if_empty(tested, w.converted(job.given, job.given.dtype, dtype))


# Indices


def with_index(w: Writer, job: Job, index: Value) -> Job:
    return map_indices(w, job, lambda *_: index)


def map_indices(w: Writer, job: Job, change: Callable[[Value, Dims], Value]) -> Job:
    """Rewrite each index, given the axes of the target that it chooses."""

    def changed(index: Value, first: int, count: int = 1) -> Value:
        return rebound(w, index, change(index, Dims(job.target, first, first + count)))

    place = job.place
    if not isinstance(place, Subscript):
        axes = (place.batch, place.depth) if isinstance(place, Tuples) else (place.axis,)
        return replace(job, place=replace(place, index=changed(place.index, *axes)))
    parts, axis = [], 0
    for part in place.parts:
        parts.append(changed(part, axis) if isinstance(part, Value) else part)
        axis += isinstance(part, Value | slice)
    return replace(job, place=replace(place, parts=tuple(parts)))


def index_tensors(w: Writer, job: Job) -> Job:
    return map_indices(w, job, lambda index, _: index if index.number is None else w.tensor(index.number))


def long_indices(w: Writer, job: Job, always: bool = False) -> Job:
    """Make the indices tensors, and int64 where the target cannot mix them with sizes otherwise."""
    if always or not w.mixes_integers:
        job = map_indices(w, job, lambda index, _: index if index.dtype == INT64 else w.as_index(index))
    return index_tensors(w, job)


# Updates


def with_updates(w: Writer, job: Job, updates: Value) -> Job:
    return replace(job, updates=rebound(w, job.updates, updates))


def map_updates(w: Writer, job: Job, change: Callable[[Value], Value]) -> Job:
    """Rearrange the updates, with one for each write. A lone number stays as it is."""
    if job.updates.number is not None:
        return job
    job = spread(w, job)
    return with_updates(w, job, change(job.updates))


def apply_scale(w: Writer, job: Job) -> Job:
    if job.scale is None:
        return job
    return replace(with_updates(w, job, w.binary(job.updates, "*", w.number(job.scale))), scale=None)


def crop(w: Writer, job: Job) -> Job:
    """Remove surplus updates."""
    if job.fit != "crop":
        return job
    if job.index.rank:
        first_axis = job.place.axis if isinstance(job.place, Slices) else 0
        job = with_updates(w, job, w.crop(job.updates, Dims(job.index), first_axis))
    return replace(job, fit="exact")


def spread(w: Writer, job: Job) -> Job:
    """Give the updates exactly the shape of the job's `space`."""
    if job.fit != "broadcast":
        return crop(w, job)
    job = index_tensors(w, job)
    if isinstance(job.place, Subscript):
        job = _full_coordinates(w, job)
    if job.updates.number is None:
        updates = w.broadcast_to(job.updates, job.space)
    else:
        updates = w.full(job.space, job.updates.number, like=job.target)
    return replace(with_updates(w, job, updates), fit="exact")


def spread_tensor(w: Writer, job: Job) -> Job:
    return job if job.updates.number is not None else spread(w, job)


# Other ways to say where


def to_vector(w: Writer, job: Job) -> Job:
    """Make the index of `Slices` 1-D."""
    job = index_tensors(w, job)
    if job.index.rank == 1:
        return job
    if job.kind is None:
        assert isinstance(job.place, Slices)
        shape, chosen = job.space, replace(w.let("chosen", w.flatten(job.index)), dtype=job.index.dtype)
        return replace(job, place=Slices(chosen, job.place.axis)).undone_by(lambda d: w.reshape(d, shape))
    job = spread_tensor(w, job)
    job = with_index(w, job, w.flatten(job.index))
    return map_updates(w, job, lambda updates: w.reshape(updates, job.space))


def to_along(w: Writer, job: Job) -> Job:
    """Repeat the index of `Slices` for each element of a slice."""
    assert isinstance(job.place, Slices)
    axis, job = job.place.axis, spread(w, to_vector(w, job))
    if job.target.rank > 1:
        column = w.pad_axes(job.index, 0, job.target.rank - axis - 1)
        job = with_index(w, job, w.broadcast_to(column, [Dims(job.updates)]))
    return replace(job, place=Along(job.index, axis))


def to_tuples(w: Writer, job: Job) -> Job:
    """Stack the coordinates, with at least one axis before the one that holds them."""
    job = index_tensors(w, crop(w, job))
    if isinstance(job.place, Slices) and not job.place.axis:
        job = replace(job, place=Tuples(rebound(w, job.index, w.pad_axes(job.index, 0, 1)), 1))
    elif not isinstance(job.place, Tuples):
        job = _full_coordinates(w, long_indices(w, job) if isinstance(job.place, Subscript) else job)
        assert isinstance(job.place, Subscript)
        arrays = job.place.arrays
        tuples = replace(w.let("tuples", w.stack_last(arrays)), dtype=arrays[-1].dtype)
        job = replace(job, place=Tuples(tuples, len(arrays)))
    if job.index.rank > 1:
        return job
    job = with_index(w, job, w.pad_axes(job.index, 1, 0))
    if job.kind is None:
        inner = job.space[1:]
        return job.undone_by(lambda done: w.reshape(done, inner))
    return with_updates(w, job, w.pad_axes(job.updates, 1, 0)) if job.fit == "exact" else job


def to_coordinates(w: Writer, job: Job) -> Job:
    """Give each leading axis of the target an array of coordinates. They broadcast together."""
    job = crop(w, job)
    match job.place:
        case Tuples(index, depth, batch):
            shared = [_walk(w, d, w.size(index, d), index.rank - d - 2) for d in range(batch)]
            columns = [w.let(f"i{batch + k}", column(index, k)) for k in range(depth)]
            return replace(job, place=Subscript((*shared, *columns), full=range(batch, batch + depth)))
        case Along(_, axis):
            job = long_indices(w, job) if job.target.rank > 1 else index_tensors(w, job)
            index, is_mutual = job.index, job.source.index_fit == "mutual"
            sized = job.target if is_mutual else index
            parts = (
                index if d == axis else _walk(w, d, w.size(sized, d), index.rank - d - 1)
                for d in range(index.rank)
            )
            return replace(job, place=Subscript(tuple(parts), full=() if is_mutual else (axis,)))
        case Slices(index, axis):
            job = replace(job, place=Subscript((*[WHOLE] * axis, index)))
        case Subscript(parts=given) if all(isinstance(part, Value) for part in given):
            return job
    job = long_indices(w, job)
    assert isinstance(job.place, Subscript)
    return replace(job, place=Subscript(_subscript_coordinates(w, job.place, job.target)))


def column(tuples: Value, k: int) -> Value:
    return Value(f"{tuples}[..., {k}]", tuples.rank - 1, dtype=tuples.dtype)


def _walk(w: Writer, axis: int, size: Value, after: int, part: slice = WHOLE) -> Value:
    return replace(w.let(f"i{axis}", w.pad_axes(w.arange(size, part), 0, after)), dtype=INT64)


def _subscript_coordinates(w: Writer, place: Subscript, target: Value) -> tuple[Value, ...]:
    def padded(axis: int, index: Value, before: int, after: int) -> Value:
        return replace(w.let(f"i{axis}", w.pad_axes(index, before, after)), dtype=index.dtype)

    chosen = [k for k, part in enumerate(place.parts) if isinstance(part, Value)]
    block = max(index.rank for index in place.arrays)
    # The indices share one block of axes. It stands where they do, or first if anything parts them.
    block_at = chosen[0] if chosen[-1] - chosen[0] + 1 == len(chosen) else 0
    widths = [int(part is None or isinstance(part, slice)) for part in place.parts]
    coordinates: list[Value] = []
    for k, part in enumerate(place.parts):
        axis = len(coordinates)
        if isinstance(part, slice):
            after = sum(widths[k + 1 :]) + (block if k < block_at else 0)
            coordinates.append(_walk(w, axis, w.size(target, axis), after, part))
        elif isinstance(part, Value):
            after = sum(widths[block_at:]) if part.rank else 0
            coordinates.append(padded(axis, part, 0, after) if after else part)
    if max(coordinate.rank for coordinate in coordinates) < (rank := block + sum(widths)):
        coordinates[0] = padded(0, coordinates[0], rank - coordinates[0].rank, 0)
    return tuple(coordinates)


def _full_coordinates(w: Writer, job: Job) -> Job:
    """Coordinates that all have one shape."""
    job = to_coordinates(w, job)
    assert isinstance(job.place, Subscript)
    arrays, full = job.place.arrays, job.place.full
    if len(arrays) == 1:
        return job
    grid = (
        arrays[full[0]] if full else w.let("grid", functools.reduce(lambda a, b: w.binary(a, "+", b), arrays))
    )
    parts = (
        a if d in full else replace(w.let(f"i{d}", w.broadcast_to(a, [Dims(grid)])), dtype=a.dtype)
        for d, a in enumerate(arrays)
    )
    return replace(job, place=Subscript(tuple(parts), full=range(len(arrays))))
