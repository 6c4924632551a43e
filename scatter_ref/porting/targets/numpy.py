"""NumPy: assignment to a subscript, and `ufunc.at`."""

from ...core.arrays import DType
from ...core.reductions import Kind
from ...numpy._common import NUMPY
from ..job import Job
from ..writer import Along, Slices, Subscript, Tie, Tuples, Value
from .python import PythonWriter, read_rank

UFUNCS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "min": "minimum",
    "max": "maximum",
}


class NumpyWriter(PythonWriter):
    framework = NUMPY
    xp, imports = "np", "import numpy as np"
    tie: Tie = "new"
    kinds = frozenset({"assign", "add", "sub", "mul", "div", "min", "max"})
    takes_numbers = mixes_integers = True

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        return True

    def dtype(self, dtype: DType) -> str:
        return '"bfloat16"' if dtype.name == "bfloat16" else super().dtype(dtype)

    def prepare(self, job: Job) -> None:
        if job.dtype.name == "float16":
            self.tie = "old"
        job.settle_bounds(wraps=True)
        self.arrange(job)
        if job.kind not in (None, "assign") and job.target.rank == 1 < read_rank(job) and job.updates.rank:
            # On a 1-D target, ufunc.at reads past the end of values that it should broadcast.
            job.spread()

    def arrange(self, job: Job) -> None:
        job.crop()
        place = job.place
        is_batched = isinstance(place, Tuples) and place.batch > 0
        if isinstance(place, Along) and job.target.rank == 1:
            job.place = Slices(place.index, 0)
        elif is_batched or (isinstance(place, Along) and not self.stays_along(job)):
            job.to_coordinates()
        job.apply_scale()

    def stays_along(self, job: Job) -> bool:
        return job.kind in (None, "assign")

    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value:
        if target.text in [given.name for given in self.inputs]:
            target = self.let("result", Value(f"{target}.copy()", target.rank))
        place = job.place
        if isinstance(place, Along):
            view = (
                self.under(target, place.index, place.axis) if job.problem.index_fit == "within" else target
            )
            self.lines.append(f"np.put_along_axis({view}, {place.index}, {updates}, axis={place.axis})")
        elif kind == "assign":
            self.lines.append(f"{target}[{self.subscript(job)}] = {updates}")
        else:
            where = self.subscript(job)
            has_slice = ":" in where
            where = f"np.s_[{where}]" if has_slice else f"({where})"
            if updates.number is not None and job.dtype.name not in ("int64", "float64"):
                # ufunc.at would compute each step in 64 bits.
                updates = Value(f"np.array({updates}, {self.dtype(job.dtype)})", 0)
            self.lines.append(f"np.{UFUNCS[kind]}.at({target}, {where}, {updates})")
        return target

    def return_if_empty(self, tested: Value, result: Value) -> None:
        is_input = self.xp == "np" and result.text in [given.name for given in self.inputs]
        super().return_if_empty(tested, Value(f"{result}.copy()", result.rank) if is_input else result)

    def gather(self, job: Job) -> Value:
        place = job.place
        if isinstance(place, Along):
            view = self.under(job.target, place.index, place.axis)
            return self.call("take_along_axis", view.rank, view, place.index, f"axis={place.axis}")
        assert isinstance(place, Slices | Tuples | Subscript)
        return Value(f"{job.target}[{self.subscript(job)}]", read_rank(job))
