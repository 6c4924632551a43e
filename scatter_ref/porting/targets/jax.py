"""JAX: `x.at[...]`, whose modes cover most bounds, and the segment ops."""

from dataclasses import replace

from ...core.arrays import DType, kind
from ...core.bounds import Bounds
from ...core.reductions import Kind
from ...jax._common import JAX
from ..job import Job
from ..problem import Input, Made
from ..writer import Along, Slices, Value
from .numpy import UFUNCS, NumpyWriter
from .python import PythonWriter

METHODS = UFUNCS | {"assign": "set", "min": "min", "max": "max"}
SEGMENT_OPS = {"add": "sum", "mul": "prod", "min": "min", "max": "max"}


class JaxWriter(NumpyWriter):
    framework = JAX
    xp, imports = "jnp", "import jax.numpy as jnp"
    tie = "signed"
    regroups = frozenset({"div"})
    _options = ""

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        return dtype.kind != "b" or kind in (None, "assign", "min", "max")

    def dtype(self, dtype: DType) -> str:
        return PythonWriter.dtype(self, dtype)

    def as_index(self, value: Value) -> Value:
        # `int` is the widest integer that is enabled.
        return Value(f"{value}.astype(int)", value.rank)

    def whole(self, job: Job) -> Value | None:
        problem, data = job.problem, job.problem.updates
        assert isinstance(problem.target, Made)
        count, bounds = problem.target.sizes[0], problem.bounds
        # JAX starts a float min or max from infinity, and other frameworks may not.
        same_start = (
            job.kind in ("add", "mul") or kind(job.dtype) != "f" or abs(problem.target.fill) == float("inf")
        )
        if not (
            isinstance(job.place, Slices) and job.index.rank == 1 and isinstance(data, Input) and same_start
        ):
            return None
        job.bounds = replace(bounds, above=bounds.below)
        mode = ', mode="clip"' if bounds.below == "clip" else ""
        self.imports = "import jax"
        call = (
            f"jax.ops.segment_{SEGMENT_OPS[problem.reduction.kind]}({data.name}, {job.index}, {count}{mode})"
        )
        return Value(call, problem.rank)

    def prepare(self, job: Job) -> None:
        source = job.problem.bounds
        if job.kind is None or source.above == "modulo":
            job.settle_bounds(wraps=True)
        elif source.below != "refuse":
            self._options = f', mode="{source.below}"' + ", wrap_negative_indices=False" * (not source.wrap)
            job.bounds = replace(source, above=source.below)
            self.truncates_indices = True
            if all(index.rank == 0 for index in job.problem.indices):
                # In every mode, JAX refuses a lone integer on an empty axis.
                job.return_if_empty(job.target)
        if source.below == "refuse":
            job.bounds = Bounds(True, "drop", "drop")
        self.arrange(job)

    def stays_along(self, job: Job) -> bool:
        return job.kind is None or (job.kind == "assign" and job.problem.index_fit == "broadcast")

    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value:
        if isinstance(place := job.place, Along):
            options = f"axis={place.axis}, inplace=False"
            return self.call("put_along_axis", target.rank, target, place.index, updates, options)
        return Value(
            f"{target}.at[{self.subscript(job)}].{METHODS[kind]}({updates}{self._options})", target.rank
        )
