"""Paddle: `put_along_axis`, which has every reduction, and the narrower ops where they fit."""

from ...core.arrays import Array, DType
from ...core.reductions import Kind
from ...paddle._common import PADDLE
from ..job import Job
from ..problem import WHOLE
from ..writer import COMMON_DTYPES, Along, Dims, Slices, Subscript, Tuples, Value
from .python import PythonWriter, forwards, read_rank

REDUCE = {"add": "add", "mul": "mul", "min": "amin", "max": "amax", "mean": "mean"}


class PaddleWriter(PythonWriter):
    framework = PADDLE
    xp, imports = "paddle", "import paddle"
    nan = "skip"
    kinds = frozenset({"assign", "add", "mul", "min", "max", "mean"})
    lacks = frozenset({"uint16", "uint32", "uint64", "complex64", "complex128"})

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        return dtype.name in COMMON_DTYPES

    def prepare(self, job: Job) -> None:
        how, is_plain = job.kind, job.is_one_pass
        job.settle_bounds(wraps=True)
        job.index_tensors()
        if how is not None and job.problem.bounds.below == "drop":
            job.return_if_empty(job.target)
        if isinstance(job.place, Along) and job.problem.index_fit != "mutual":
            if job.fit != "crop":
                job.spread()
            return
        if not isinstance(job.place, Slices):
            job.to_tuples()
            job.spread()
            if how is None:
                return
            if how == "add" and is_plain:
                # scatter_nd_add takes an empty index to mean "add everywhere".
                job.return_if_empty(job.updates, of_target=False)
                return
            # index_put would fit an assignment, but it writes outside the tensor on a bad index.
            self.to_rows(job)
        job.vector_index()
        job.spread()
        assert isinstance(job.place, Slices)
        is_rows = job.place.axis == 0 and how in ("assign", "add")
        if how is not None and not is_rows and not (how == "add" and is_plain):
            job.to_along()

    def can_ignore_old(self, job: Job) -> bool:
        return True

    def sums_from_zero(self, job: Job) -> bool:
        return not isinstance(job.place, Along)

    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value:
        place, rank = job.place, target.rank
        assert not isinstance(place, Subscript)
        if isinstance(place, Tuples):
            return self.call("scatter_nd_add", rank, target, place.index, updates)
        if isinstance(place, Along):
            reduce = "" if kind == "assign" else f'reduce="{REDUCE[kind]}"'
            options = (reduce, "include_self=False" * (not old), "broadcast=False")
            return self.call("put_along_axis", rank, target, place.index, updates, place.axis, *options)
        if kind == "add" and old:
            alpha = "" if job.scale is None else f"alpha={self.number(job.scale)}"
            return self.call("index_add", rank, target, place.index, place.axis, updates, alpha)
        return self.call("scatter", rank, target, place.index, updates, f"overwrite={kind == 'assign'}")

    def gather(self, job: Job) -> Value:
        place, target = job.place, job.target
        assert not isinstance(place, Subscript)
        if isinstance(place, Along):
            return self.call(
                "take_along_axis", target.rank, target, place.index, place.axis, "broadcast=False"
            )
        if isinstance(place, Slices):
            return self.call("gather", target.rank, target, place.index, f"axis={place.axis}")
        if place.batch:
            job.long_indices()
            job.to_coordinates()
            job.to_tuples()
        return self.call("gather_nd", read_rank(job), target, job.index)

    def dtype(self, dtype: DType) -> str:
        return f'"{dtype.name}"'

    def tensor(self, number: Array) -> Value:
        return self.call("to_tensor", 0, self.number(number))

    def sizes(self, dims: Dims) -> Value:
        return self.let("sizes", self.call("to_tensor", 1, self.dims(dims)))

    def sliced(self, vector: Value, part: slice) -> Value:
        if part != WHOLE and (part.step or 1) < 0:
            vector, part = Value(f"{vector}.flip(0)", 1), forwards(part)
        return super().sliced(vector, part)

    def function(self, name: str, *values: Value) -> Value:
        if name == "where":
            return super().function(name, *values)
        return Value(f"{values[0]}.clip({'max' if name == 'minimum' else 'min'}={values[1]})", values[0].rank)
