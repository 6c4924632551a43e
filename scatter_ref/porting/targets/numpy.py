"""NumPy: assignment to a subscript, and `ufunc.at`."""

from dataclasses import replace

from ...catalog import FRAMEWORKS
from ...core.arrays import DType
from ...core.reductions import Kind
from .. import bad_indices, steps
from ..job import Along, Job, Kernel, Slices, Tuples, Value
from .python import PythonWriter

UFUNCS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "min": "minimum",
    "max": "maximum",
}


class NumpyWriter(PythonWriter):
    framework = FRAMEWORKS["numpy"]
    xp, imports = "np", ("import numpy as np",)
    kinds = ("assign", "add", "sub", "mul", "div", "min", "max")
    takes_numbers = mixes_integers = True

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        return True

    def dtype(self, dtype: DType) -> str:
        return '"bfloat16"' if dtype.name == "bfloat16" else super().dtype(dtype)

    def prepare(self, job: Job) -> Job:
        job = arrange(self, bad_indices.settle(self, job, wraps=True), job.kind in (None, "assign"))
        if job.kind not in (None, "assign") and job.target.rank == 1 < job.rank and job.updates.rank:
            # On a 1-D target, ufunc.at reads past the end of values that it should broadcast.
            return steps.spread(self, job)
        return job

    def kernel(self, job: Job) -> Kernel:
        return Kernel(job.bounds, tie="old" if job.dtype.name == "float16" else "new")

    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value:
        place, is_within = job.place, job.source.index_fit == "within"
        if target.name in self.parameters:
            target = self.let("result", self._own(target))
        if isinstance(place, Along):
            view = self.under(target, place.index, place.axis) if is_within else target
            self.lines.append(f"np.put_along_axis({view}, {place.index}, {updates}, axis={place.axis})")
        elif kind == "assign":
            self.lines.append(f"{target}[{self.subscript(job)}] = {updates}")
        else:
            where = self.subscript(job)
            where = f"np.s_[{where}]" if ":" in where else f"({where})"
            if updates.number is not None:
                # ufunc.at would compute each step in 64 bits.
                updates = Value(f"np.array({updates}, {target}.dtype)", 0)
            self.lines.append(f"np.{UFUNCS[kind]}.at({target}, {where}, {updates})")
        return target

    def return_if_empty(self, tested: Value, result: Value) -> None:
        super().return_if_empty(tested, self._own(result))

    def _own(self, value: Value) -> Value:
        return Value(f"{value}.copy()", value.rank) if value.name in self.parameters else value


def arrange(w: PythonWriter, job: Job, stays_along: bool) -> Job:
    """Make the place a subscript. With `stays_along`, an index along an axis has an op of its own."""
    job, place = steps.crop(w, job), job.place
    if isinstance(place, Along) and job.target.rank == 1:
        job = replace(job, place=Slices(place.index, 0))
    elif (isinstance(place, Tuples) and place.batch) or (isinstance(place, Along) and not stays_along):
        job = steps.to_coordinates(w, job)
    return steps.apply_scale(w, job)
