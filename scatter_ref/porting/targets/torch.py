"""PyTorch: the scatter family along an axis, the index family by slice, and `index_put` by tuple."""

from ...catalog import FRAMEWORKS
from ...core.arrays import COMMON_DTYPES, DType, is_half
from ...core.reductions import Kind
from .. import bad_indices, steps
from ..job import Along, Job, Kernel, Sizes, Slices, Subscript, Tuples, Value, rank_of
from .torch_like import TorchLikeWriter

REDUCE = {"add": "sum", "mul": "prod", "min": "amin", "max": "amax", "mean": "mean"}


class TorchWriter(TorchLikeWriter):
    framework = FRAMEWORKS["torch"]
    xp, imports = "torch", ("import torch",)
    constructor, clamp = "tensor", "clamp"
    takes_numbers = mixes_integers = True

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        if dtype.kind == "u" and dtype.itemsize > 1:
            return False
        if kind in (None, "assign") or dtype.name in COMMON_DTYPES:
            return True
        if is_half(dtype):
            # Whether a sum rounds at each step or once varies with the op, the rank and the index dtype.
            return kind in ("min", "max")
        return dtype.kind in "iu" or (dtype.kind == "c" and kind in ("add", "sub", "mul"))

    def prepare(self, job: Job) -> Job:
        how, old, fit = job.kind, job.source.reduction.old, job.source.index_fit
        fills = how == "assign" and job.updates.number is not None and old != "reread"
        has_tuple_op = how in (None, "assign", "add")
        if isinstance(job.place, Along) and fit != "mutual":
            # An int32 index fails once it has been expanded.
            job = steps.long_indices(self, bad_indices.settle(self, job, wraps=False), fit == "broadcast")
            return job if fills or job.fit == "crop" else steps.spread(self, job)
        if isinstance(job.place, Tuples) and job.place.depth == 1 and not has_tuple_op:
            job = self.to_rows(job)
        job = bad_indices.settle(self, job, wraps=fills or not isinstance(job.place, Slices))
        if isinstance(job.place, Slices):
            job = steps.long_indices(self, job, always=how == "assign" or (how == "add" and old != "combine"))
        else:
            if not isinstance(job.place, Tuples) or job.place.batch:
                job = steps.to_coordinates(self, job)
            job = steps.index_tensors(self, job)
            if has_tuple_op:
                return job
            job = self.to_rows(job)
        job = steps.to_vector(self, job)
        if job.dtype.kind == "c" and how == "mul":
            return steps.to_along(self, job)
        return job if fills else steps.spread(self, job)

    def kernel(self, job: Job) -> Kernel:
        # index_reduce takes long slices in vector instructions, which break a tie the other way.
        in_vectors = isinstance(job.place, Slices) and job.target.rank > 1 and job.kind in ("min", "max")
        return Kernel(
            job.bounds,
            tie="either" if in_vectors else "old",
            ignores_old=isinstance(job.place, Along) or job.kind != "add",
        )

    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value:
        place, is_number = job.place, updates.number is not None
        if isinstance(place, Tuples | Subscript):
            values = f"{target}.new_tensor({updates})" if is_number else updates
            options = ", accumulate=True" if kind == "add" else ""
            return Value(f"{target}.index_put({self._tuple(place)}, {values}{options})", target.rank)
        along, options = isinstance(place, Along), ""
        if kind == "assign":
            method = "scatter" if along else "index_fill" if is_number else "index_copy"
        elif kind == "add" and old:
            method = "scatter_add" if along else "index_add"
            options = "" if job.scale is None else f", alpha={self.number(job.scale)}"
        else:
            method = "scatter_reduce" if along else "index_reduce"
            options = f', "{REDUCE[kind]}"' + ("" if old else ", include_self=False")
        return Value(f"{target}.{method}({place.axis}, {place.index}, {updates}{options})", target.rank)

    def gather(self, job: Job) -> Value:
        place = job.place
        if isinstance(place, Tuples):
            return Value(f"{job.target}[{self._tuple(place)}]", job.rank)
        if isinstance(place, Subscript):
            return super().gather(job)
        method = "gather" if isinstance(place, Along) else "index_select"
        return Value(f"{job.target}.{method}({place.axis}, {place.index})", job.target.rank)

    def _tuple(self, place: Tuples | Subscript) -> str:
        if isinstance(place, Tuples):
            return f"{place.index}.unbind(-1)"
        return f"({''.join(f'{array}, ' for array in place.arrays)})"

    def call(self, function: str, rank: int, *arguments: object) -> Value:
        if function in ("arange", "tensor", "zeros", "ones", "full") and self.parameters:
            arguments = (*arguments, f"device={self.parameters[0]}.device")
        return super().call(function, rank, *arguments)

    def numel(self, value: Value) -> str:
        return f"{value}.numel()"

    def cast(self, value: Value, dtype: DType) -> Value:
        return Value(
            f"{value}.long()" if dtype.name == "int64" else f"{value}.to({self.dtype(dtype)})", value.rank
        )

    def broadcast_to(self, value: Value, shape: Sizes) -> Value:
        return Value(f"{value}.expand({self.shape(shape)})", rank_of(shape))
