"""TensorFlow: the `tensor_scatter_nd` family, `scatter_nd` and the segment ops."""

import numpy as np

from ...core.arrays import Array, DType
from ...core.reductions import Kind
from ...tf._common import TF
from ..job import Job
from ..problem import Input, Made, refuse
from ..writer import Along, Dims, NanRule, Sizes, Slices, Tuples, Value, rank_of
from .jax import SEGMENT_OPS
from .python import PythonWriter, read_rank

MOST_COORDINATES = 7
IGNORE = 'bad_indices_policy="IGNORE"'


class TfWriter(PythonWriter):
    framework = TF
    xp, imports = "tf", "import tensorflow as tf"
    nan: NanRule = "skip"
    kinds = frozenset({"assign", "add", "sub", "mul", "min", "max"})
    regroups = frozenset({"mul"})
    _policy = ""

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        if dtype.kind == "c":
            return kind not in ("min", "max")
        return dtype.kind != "b" or kind in (None, "assign")

    def whole(self, job: Job) -> Value | None:
        problem, data, bounds = job.problem, job.problem.updates, job.problem.bounds
        assert isinstance(problem.target, Made)
        if not isinstance(data, Input) or problem.updates_fit != "exact" or job.index.number is not None:
            return None
        if isinstance(job.place, Slices) and (bounds.below, bounds.above) == ("drop", "refuse"):
            self.nan, self.tie = "propagate", "new"
            self.regroups = frozenset()
            name = f"math.unsorted_segment_{SEGMENT_OPS[problem.reduction.kind]}"
            return self.call(name, problem.rank, data.name, job.index, problem.target.sizes[0])
        if isinstance(job.place, Tuples) and not bounds.wrap and all(problem.target.sizes):
            policy = IGNORE * (bounds.below == "drop")
            return self.call(
                "scatter_nd", problem.rank, job.index, data.name, list(problem.target.sizes), policy
            )
        return None

    def prepare(self, job: Job) -> None:
        how, problem = job.kind, job.problem
        if how is not None and not _is_own(job):
            # These ops refuse an empty output unless the index is empty too.
            may_hit_nothing = problem.style != "axis" and problem.rank > problem.depth
            if may_hit_nothing or problem.bounds.below == "drop":
                job.return_if_empty(job.target)
        if (
            how is None
            and problem.style == "tuple"
            and problem.rank > problem.axis + problem.depth
            and not _is_own(job)
        ):
            # gather_nd refuses to read empty slices.
            self.return_if_empty(job.target, self.full(job.space(), np.zeros((), job.dtype)))
        drops = how not in ("assign", "mul") and problem.bounds.above == "drop"
        self._policy = IGNORE * drops
        job.settle_bounds(wraps=False, drops=drops)
        job.index_tensors()
        job.apply_scale()
        if isinstance(job.place, Slices) and how is None:
            return
        if isinstance(job.place, Slices) and job.place.axis:
            self._axis_first(job, job.place.axis)
        if not isinstance(job.place, Tuples) or how is not None:
            job.to_tuples()
        job.spread()
        assert isinstance(job.place, Tuples)
        if job.place.depth > MOST_COORDINATES:
            refuse("to", f"this needs {job.place.depth} coordinates, and TensorFlow takes {MOST_COORDINATES}")

    def _axis_first(self, job: Job, axis: int) -> None:
        job.vector_index()
        job.spread(unless_number=True)
        order = list(range(job.target.rank))
        order[0], order[axis] = axis, 0

        def swapped(value: Value) -> Value:
            return self.call("transpose", value.rank, value, order)

        if job.updates.number is None:
            job.set_updates(swapped(job.updates))
        job.retarget(
            "rows", swapped(job.target), Slices(job.index, 0), lambda done: swapped(self.let("rows", done))
        )

    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value:
        if kind != "mul":
            name = f"tensor_scatter_nd_{'update' if kind == 'assign' else kind}"
            return self.call(name, target.rank, target, job.index, updates, self._policy)
        # No tensor scatter multiplies, so each cell is made a segment.
        count = f"tf.size({target}, tf.int64)"
        cells = self.let("cells", self.reshape(self.arange(Value(count, 0)), [Dims(target)]))
        cells = self.let("cells", self.call("gather_nd", updates.rank, cells, job.index))
        factors = self.let("factors", self.call("math.unsorted_segment_prod", 1, updates, cells, count))
        return self.binary(target, "*", self.reshape(factors, [Dims(target)]))

    def gather(self, job: Job) -> Value:
        place, rank = job.place, read_rank(job)
        if isinstance(place, Tuples):
            batch = f"batch_dims={place.batch}" if place.batch else ""
            return self.call("gather_nd", rank, job.target, place.index, batch, self._policy)
        assert isinstance(place, Slices | Along)
        return self.call("gather", rank, job.target, place.index, f"axis={place.axis}")

    def numel(self, value: Value) -> str:
        return f"tf.size({value})"

    def shape(self, shape: Sizes) -> str:
        pieces = [
            self.dims(p, f"tf.shape({p.of})") if isinstance(p, Dims) else f"[{p}]"
            for p in shape
            if not isinstance(p, Dims) or p.axes
        ]
        if all(piece.startswith("[") for piece in pieces):
            return f"[{', '.join(piece[1:-1] for piece in pieces)}]"
        return pieces[0] if len(pieces) == 1 else f"tf.concat([{', '.join(pieces)}], 0)"

    def tensor(self, number: Array) -> Value:
        return self.call("constant", 0, self.number(number), self.dtype(number.dtype))

    def full(self, shape: Sizes, number: Array) -> Value:
        if number == 1 or not any(number.tobytes()):
            return super().full(shape, number)
        return self.call("fill", rank_of(shape), self.shape(shape), self.tensor(number))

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

    def crop(self, value: Value, sizes: Dims, first: int = 0) -> Value:
        if len(sizes.axes) == value.rank:
            return self.call("slice", value.rank, value, [0] * value.rank, self.shape([sizes]))
        return super().crop(value, sizes, first)

    def greatest(self, value: Value) -> Value:
        return self.call("cast", 0, self.call("reduce_max", 0, value), "tf.int32")

    def all_of_last(self, value: Value) -> Value:
        return self.call("reduce_all", value.rank - 1, value, -1)

    def take(self, value: Value, index: Value) -> Value:
        return self.call("gather", index.rank, value, index)

    def select(self, value: Value, keep: Value, axis: int = 0) -> Value:
        return self.call("boolean_mask", value.rank - keep.rank + 1, value, keep, f"axis={axis}" * bool(axis))


def _is_own(job: Job) -> bool:
    """Whether the source refuses the same empty outputs, as TensorFlow's own tuple ops do."""
    problem = job.problem
    makes_nothing = isinstance(problem.target, Made) and 0 in problem.target.sizes
    return problem.style == "tuple" and not problem.bounds.wrap and not makes_nothing
