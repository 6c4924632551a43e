"""Paddle: `put_along_axis`, which has every reduction, and the narrower ops where they fit."""

from ...catalog import FRAMEWORKS
from ...core.arrays import COMMON_DTYPES, DType
from ...core.reductions import Kind
from .. import bad_indices, steps
from ..job import Along, Job, Kernel, Slices, Subscript, Tuples, Value
from .torch_like import TorchLikeWriter

REDUCE = {"add": "add", "mul": "mul", "min": "amin", "max": "amax", "mean": "mean"}


class PaddleWriter(TorchLikeWriter):
    framework = FRAMEWORKS["paddle"]
    xp, imports = "paddle", ("import paddle",)
    constructor, clamp = "to_tensor", "clip"
    lacks = ("uint16", "uint32", "uint64", "complex64", "complex128")

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        return dtype.name in COMMON_DTYPES

    def prepare(self, job: Job) -> Job:
        how = job.kind
        only_adds = how == "add" and job.source.reduction.old == "combine"
        job = steps.index_tensors(self, bad_indices.settle(self, steps.apply_scale(self, job), wraps=True))
        if how is not None and job.bounds.below == "drop":
            steps.return_if_empty(self, job, job.target)
        if isinstance(job.place, Along) and job.source.index_fit != "mutual":
            return job if job.fit == "crop" else steps.spread(self, job)
        if not isinstance(job.place, Slices):
            if isinstance(job.place, Tuples) and job.place.batch:
                job = steps.to_coordinates(self, steps.long_indices(self, job))
            job = steps.spread(self, steps.to_tuples(self, job))
            if only_adds:
                # scatter_nd_add takes an empty index to mean "add everywhere".
                steps.return_if_empty(self, job, job.updates)
            if only_adds or how is None:
                return job
            # index_put would fit an assignment, but it writes outside the tensor on a bad index.
            job = self.to_rows(job)
        job = steps.spread(self, steps.to_vector(self, job))
        assert isinstance(job.place, Slices)
        has_slice_op = how is None or only_adds or (job.place.axis == 0 and how in ("assign", "add"))
        return job if has_slice_op else steps.to_along(self, job)

    def kernel(self, job: Job) -> Kernel:
        return Kernel(
            job.bounds, nan="skip", ignores_old=True, sums_from_zero=not isinstance(job.place, Along)
        )

    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value:
        place, rank = job.place, target.rank
        assert not isinstance(place, Subscript)
        if isinstance(place, Tuples):
            return self.call("scatter_nd_add", rank, target, place.index, updates)
        if isinstance(place, Along):
            reduce = "" if kind == "assign" else f'reduce="{REDUCE[kind]}"'
            options = (reduce, "" if old else "include_self=False", "broadcast=False")
            return self.call("put_along_axis", rank, target, place.index, updates, place.axis, *options)
        if kind == "add" and old:
            return self.call("index_add", rank, target, place.index, place.axis, updates)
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
        return self.call("gather_nd", job.rank, target, place.index)

    def dtype(self, dtype: DType) -> str:
        return f'"{dtype.name}"'

    def binary(self, left: Value, symbol: str, right: Value) -> Value:
        if symbol == "*" and right.number is not None:
            # With a bare number, Paddle rounds it to float64 and adds +0 to the product.
            right = self.tensor(right.number, like=left)
        return super().binary(left, symbol, right)

    def negative(self, value: Value) -> Value:
        return self.binary(value, "*", self.integer(-1))
