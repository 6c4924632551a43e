"""TensorFlow: the `tensor_scatter_nd` family, `scatter_nd` and the segment ops."""

from dataclasses import replace

import numpy as np

from ...catalog import FRAMEWORKS
from ...core.arrays import Array, DType
from ...core.reductions import Kind
from .. import bad_indices, steps
from ..job import Dims, Indexing, Job, Kernel, NamedSizes, Sizes, Slices, Subscript, Tuples, Value, rank_of
from ..source_call import Input, NewTarget, SourceCall, refuse
from .python import PythonWriter
from .segments import SEGMENT_OPS, starts_from_identity

MOST_COORDINATES = 7
IGNORE = 'bad_indices_policy="IGNORE"'


class TfWriter(PythonWriter):
    framework = FRAMEWORKS["tf"]
    xp, imports = "tf", ("import tensorflow as tf",)
    kinds = ("assign", "add", "sub", "mul", "min", "max")

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        if dtype.kind == "c":
            return kind not in ("min", "max")
        return dtype.kind != "b" or kind in (None, "assign")

    def whole(self, source: SourceCall, place: Indexing, sizes: Sizes) -> tuple[Value, Kernel] | None:
        data, bounds = source.updates, source.bounds
        assert not isinstance(place, Subscript)
        if not isinstance(data, Input) or source.updates_fit != "exact" or not source.indices:
            return None
        is_plain = starts_from_identity(source, floats="finite")
        if is_plain and isinstance(place, Slices) and (bounds.below, bounds.above) == ("drop", "refuse"):
            name = f"math.unsorted_segment_{SEGMENT_OPS[source.reduction.kind]}"
            return self.call(name, source.rank, data.name, place.index, sizes[0]), Kernel(bounds, tie="new")
        if is_plain and source.reduction.kind == "add" and _refuses_alike(source):
            arguments = (place.index, data.name, self.shape(sizes), IGNORE if bounds.below == "drop" else "")
            return self.call("scatter_nd", source.rank, *arguments), Kernel(bounds)
        return None

    def prepare(self, job: Job) -> Job:
        if not _refuses_alike(job.source):
            self._spare_empty_outputs(job)
        job = bad_indices.settle(self, job, wraps=False, drops=bool(_policy(job)))
        job = steps.apply_scale(self, steps.index_tensors(self, job))
        if isinstance(job.place, Slices) and job.kind is None:
            return job
        if isinstance(job.place, Slices) and job.place.axis:
            job = self._axis_first(job, job.place.axis)
        if not isinstance(job.place, Tuples) or job.kind is not None:
            job = steps.spread(self, steps.to_tuples(self, job))
        assert isinstance(job.place, Tuples)
        if job.place.depth > MOST_COORDINATES:
            refuse("to", f"this needs {job.place.depth} coordinates, and TensorFlow takes {MOST_COORDINATES}")
        return job

    def _spare_empty_outputs(self, job: Job) -> None:
        """Its tuple ops refuse an empty output unless the index is empty too."""
        source = job.source
        if job.kind is None:
            if source.style == "tuple" and source.rank > source.axis + source.depth:
                self.return_if_empty(job.target, self.full(job.space, np.zeros((), job.dtype), job.target))
        elif not bad_indices.is_moved(job):
            has_slices = source.style != "axis" and source.rank > source.depth
            if has_slices or source.bounds.below == "drop":
                steps.return_if_empty(self, job, job.target)

    def _axis_first(self, job: Job, axis: int) -> Job:
        order = list(range(job.target.rank))
        order[0], order[axis] = axis, 0

        def swapped(value: Value) -> Value:
            return self.call("transpose", value.rank, value, order)

        job = steps.map_updates(self, steps.to_vector(self, job), swapped)
        job = replace(job, target=self.let("rows", swapped(job.target)), place=Slices(job.index, 0))
        return job.undone_by(lambda done: swapped(self.let("rows", done)))

    def kernel(self, job: Job) -> Kernel:
        return Kernel(job.bounds, nan="skip", regroups=job.kind == "mul")

    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value:
        if kind != "mul":
            name = f"tensor_scatter_nd_{'update' if kind == 'assign' else kind}"
            return self.call(name, target.rank, target, job.index, updates, _policy(job))
        # No tensor scatter multiplies, so each cell is made a segment.
        count = f"tf.size({target}, tf.int64)"
        cells = self.let("cells", self.reshape(self.arange(Value(count, 0)), [Dims(target)]))
        cells = self.let("cells", self.call("gather_nd", updates.rank, cells, job.index))
        factors = self.let("factors", self.call("math.unsorted_segment_prod", 1, updates, cells, count))
        return self.binary(target, "*", self.reshape(factors, [Dims(target)]))

    def nonzero(self, size: Value) -> Value:
        # Its sizes are tensors.
        return self.call("maximum", 0, size, 1)

    def gather(self, job: Job) -> Value:
        if isinstance(place := job.place, Slices):
            return self.call("gather", job.rank, job.target, place.index, f"axis={place.axis}")
        assert isinstance(place, Tuples)
        batch = f"batch_dims={place.batch}" if place.batch else ""
        return self.call("gather_nd", job.rank, job.target, place.index, batch, _policy(job))

    def is_float(self, value: Value) -> str:
        return f"{value}.dtype.is_floating"

    def limit(self, info: str, like: Value, end: str) -> str:
        return f"{like}.dtype.{end}"

    def numel(self, value: Value) -> str:
        return f"tf.size({value})"

    def shape(self, shape: Sizes) -> str:
        def vector(piece: int | Value | Dims | NamedSizes) -> str:
            if isinstance(piece, Dims):
                return self.dims(piece, f"tf.shape({piece.of})")
            return piece.name if isinstance(piece, NamedSizes) else f"[{piece}]"

        pieces = [vector(piece) for piece in shape if rank_of([piece])]
        if all(piece.startswith("[") for piece in pieces):
            return f"[{', '.join(piece[1:-1] for piece in pieces)}]"
        return pieces[0] if len(pieces) == 1 else f"tf.concat([{', '.join(pieces)}], 0)"

    def tensor(self, number: Array, like: Value | None = None) -> Value:
        return self.call("constant", 0, self.number(number), self.dtype_of(number, like))

    def full(self, shape: Sizes, number: Array, like: Value | None = None) -> Value:
        if not (fill := self.filling(number, like)[1]):
            return super().full(shape, number, like)
        constant = self.call("constant", 0, fill, self.dtype_of(number, like))
        return self.call("fill", rank_of(shape), self.shape(shape), constant)

    def size(self, value: Value, axis: int) -> Value:
        return Value(f"tf.shape({value}, tf.int64)[{axis}]", 0)

    def sizes(self, dims: Dims) -> Value:
        return Value(self.dims(dims, f"tf.shape({dims.of}, tf.int64)"), 1)

    def arange(self, size: Value, part: slice = slice(None)) -> Value:
        return self.sliced(self.call("range", 1, size), part)

    def cast(self, value: Value, dtype: DType) -> Value:
        return self.call("cast", value.rank, value, self.dtype(dtype))

    def reshape(self, value: Value, shape: Sizes) -> Value:
        return self.call("reshape", rank_of(shape), value, self.shape(shape))

    def flatten(self, value: Value) -> Value:
        return self.reshape(value, [-1])

    def crop(self, value: Value, sizes: Dims, first_axis: int) -> Value:
        if len(sizes.axes) == value.rank:
            return self.call("slice", value.rank, value, [0] * value.rank, self.shape([sizes]))
        return super().crop(value, sizes, first_axis)

    def greatest(self, value: Value) -> Value:
        return self.call("cast", 0, self.call("reduce_max", 0, value), "tf.int32")

    def all_of_last(self, value: Value) -> Value:
        return self.call("reduce_all", value.rank - 1, value, -1)

    def take(self, vector: Value, index: Value) -> Value:
        return self.call("gather", index.rank, vector, index)

    def select(self, value: Value, mask: Value, first_axis: int = 0) -> Value:
        axis = f"axis={first_axis}" if first_axis else ""
        return self.call("boolean_mask", value.rank - mask.rank + 1, value, mask, axis)


def _policy(job: Job) -> str:
    """The argument that drops bad indices, where the source does and the op has it."""
    return IGNORE if job.kind not in ("assign", "mul") and job.source.bounds.above == "drop" else ""


def _refuses_alike(source: SourceCall) -> bool:
    """Whether the source refuses the same empty outputs, as TensorFlow's own tuple ops do."""
    makes_nothing = isinstance(source.target, NewTarget) and 0 in source.target.sizes
    return source.style == "tuple" and not source.bounds.wrap and not makes_nothing
