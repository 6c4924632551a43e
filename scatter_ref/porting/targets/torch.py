"""PyTorch: the scatter family along an axis, the index family by slice, and `index_put` by tuple."""

from ...core.arrays import Array, DType
from ...core.reductions import Kind
from ...torch._common import TORCH
from ..job import Job
from ..problem import WHOLE
from ..writer import COMMON_DTYPES, HALF_DTYPES, Along, Dims, Sizes, Slices, Subscript, Tuples, Value, rank_of
from .python import PythonWriter, forwards, read_rank

REDUCE = {"add": "sum", "mul": "prod", "min": "amin", "max": "amax", "mean": "mean"}


class TorchWriter(PythonWriter):
    framework = TORCH
    xp, imports = "torch", "import torch"
    kinds = frozenset({"assign", "add", "mul", "min", "max", "mean"})
    takes_numbers = mixes_integers = True

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        if dtype.kind == "u" and dtype.itemsize > 1:
            return False
        if kind in (None, "assign") or dtype.name in COMMON_DTYPES:
            return True
        if dtype.name in HALF_DTYPES:
            # Whether a sum rounds at each step or once varies with the op, the rank and the index dtype.
            return kind in ("min", "max")
        return dtype.kind in "iu" or (dtype.kind == "c" and kind in ("add", "sub", "mul"))

    def prepare(self, job: Job) -> None:
        how, place = job.kind, job.place
        fills = how == "assign" and job.updates.number is not None and job.problem.reduction.old != "reread"
        if isinstance(place, Along) and job.problem.index_fit != "mutual":
            job.settle_bounds(wraps=False)
            # An int32 index fails once it has been expanded.
            job.long_indices(always=job.problem.index_fit == "broadcast")
            if not fills and job.fit != "crop":
                job.spread()
            return
        if isinstance(place, Tuples) and place.depth == 1 and how not in (None, "assign", "add"):
            self.to_rows(job)
            place = job.place
        job.settle_bounds(wraps=fills or not isinstance(place, Slices))
        if not isinstance(job.place, Slices):
            if not isinstance(job.place, Tuples) or job.place.batch:
                job.to_coordinates()
            job.index_tensors()
            if how in (None, "assign", "add"):
                return
            self.to_rows(job, must_wrap=True)
        else:
            job.long_indices(always=how == "assign" or (how == "add" and not job.is_one_pass))
        job.vector_index()
        job.spread(unless_number=fills)
        if job.dtype.kind == "c" and how == "mul":
            job.to_along()

    def can_ignore_old(self, job: Job) -> bool:
        return isinstance(job.place, Along) or job.kind != "add"

    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value:
        place, is_number = job.place, updates.number is not None
        if isinstance(place, Tuples | Subscript):
            values = f"{target}.new_tensor({updates})" if is_number else updates
            call = f"index_put({self._tuple(place)}, {values}{', accumulate=True' * (kind == 'add')})"
            return Value(f"{target}.{call}", target.rank)
        along, options = isinstance(place, Along), ""
        if kind == "assign":
            method = "scatter" if along else "index_fill" if is_number else "index_copy"
        elif kind == "add" and old:
            method = "scatter_add" if along else "index_add"
            options = "" if job.scale is None else f", alpha={self.number(job.scale)}"
        else:
            method = "scatter_reduce" if along else "index_reduce"
            options = f', "{REDUCE[kind]}"' + ", include_self=False" * (not old)
        return Value(f"{target}.{method}({place.axis}, {place.index}, {updates}{options})", target.rank)

    def gather(self, job: Job) -> Value:
        place = job.place
        if isinstance(place, Tuples):
            return Value(f"{job.target}[{self._tuple(place)}]", read_rank(job))
        if isinstance(place, Subscript):
            return Value(f"{job.target}[{self.subscript(job)}]", read_rank(job))
        method = "gather" if isinstance(place, Along) else "index_select"
        return Value(f"{job.target}.{method}({place.axis}, {place.index})", job.target.rank)

    def _tuple(self, place: Tuples | Subscript) -> str:
        if isinstance(place, Tuples):
            return f"{place.index}.unbind(-1)"
        return f"({''.join(f'{array}, ' for array in place.arrays)})"

    @property
    def _device(self) -> str:
        return f"device={self.inputs[0].name}.device" if self.inputs else ""

    def call(self, function: str, rank: int, *arguments: object) -> Value:
        makes_a_tensor = function in ("arange", "tensor", "zeros", "ones", "full")
        return super().call(function, rank, *arguments, self._device if makes_a_tensor else "")

    def numel(self, value: Value) -> str:
        return f"{value}.numel()"

    def tensor(self, number: Array) -> Value:
        return self.call("tensor", 0, self.number(number))

    def sizes(self, dims: Dims) -> Value:
        return self.let("sizes", self.call("tensor", 1, self.dims(dims)))

    def sliced(self, vector: Value, part: slice) -> Value:
        if part != WHOLE and (part.step or 1) < 0:
            vector, part = Value(f"{vector}.flip(0)", 1), forwards(part)
        return super().sliced(vector, part)

    def cast(self, value: Value, dtype: DType) -> Value:
        return Value(
            f"{value}.long()" if dtype.name == "int64" else f"{value}.to({self.dtype(dtype)})", value.rank
        )

    def broadcast_to(self, value: Value, shape: Sizes) -> Value:
        return Value(f"{value}.expand({self.shape(shape)})", rank_of(shape))

    def function(self, name: str, *values: Value) -> Value:
        if name == "where":
            return super().function(name, *values)
        return Value(
            f"{values[0]}.clamp({'max' if name == 'minimum' else 'min'}={values[1]})", values[0].rank
        )
