"""JAX: `x.at[...]`, whose modes cover most bounds, and the segment ops."""

from dataclasses import replace

from ...catalog import FRAMEWORKS
from ...core.arrays import DType
from ...core.bounds import Bounds
from ...core.reductions import Kind
from .. import bad_indices, steps
from ..job import INT64, Along, Indexing, Job, Kernel, Sizes, Slices, Value
from ..source_call import Input, SourceCall
from .numpy import UFUNCS, NumpyWriter, arrange
from .python import PythonWriter
from .segments import SEGMENT_OPS, starts_from_identity

METHODS = UFUNCS | {"assign": "set", "min": "min", "max": "max"}


class JaxWriter(PythonWriter):
    framework = FRAMEWORKS["jax"]
    xp, imports = "jnp", ("import jax.numpy as jnp", "import jax")
    kinds = NumpyWriter.kinds
    takes_numbers = mixes_integers = True

    def supports(self, dtype: DType, kind: Kind | None) -> bool:
        return dtype.kind != "b" or kind in (None, "assign", "min", "max")

    def as_index(self, value: Value) -> Value:
        # `int` is the widest integer that is enabled.
        return Value(f"{value}.astype(int)", value.rank, dtype=INT64)

    def whole(self, source: SourceCall, place: Indexing, sizes: Sizes) -> tuple[Value, Kernel] | None:
        data, bounds, how = source.updates, source.bounds, source.reduction.kind
        if not isinstance(place, Slices) or place.index.rank != 1 or not isinstance(data, Input):
            return None
        if bounds.wrap or not starts_from_identity(source, floats="infinite"):
            return None
        mode = ', mode="clip"' if bounds.below == "clip" else ""
        call = f"jax.ops.segment_{SEGMENT_OPS[how]}({data.name}, {place.index}, {sizes[0]}{mode})"
        return Value(call, source.rank), Kernel(replace(bounds, above=bounds.below), tie="signed")

    def prepare(self, job: Job) -> Job:
        if job.kind is None or job.bounds.above == "modulo":
            job = bad_indices.settle(self, job, wraps=True)
        elif _mode(job) and all(index.rank == 0 for index in job.source.indices):
            # In every mode, JAX refuses a lone integer on an empty axis.
            steps.return_if_empty(self, job, job.target)
        stays_along = job.kind is None or (job.kind == "assign" and job.source.index_fit == "broadcast")
        return arrange(self, job, stays_along)

    def kernel(self, job: Job) -> Kernel:
        bounds = job.source.bounds
        if bounds.below == "refuse":
            bounds = Bounds(True, "drop", "drop")
        bounds = replace(bounds, above=bounds.below)
        return Kernel(bounds, tie="signed", regroups=job.kind == "div", truncates_indices=bool(_mode(job)))

    def scatter(self, job: Job, target: Value, updates: Value, kind: Kind, old: bool = True) -> Value:
        if isinstance(place := job.place, Along):
            options = f"axis={place.axis}, inplace=False"
            return self.call("put_along_axis", target.rank, target, place.index, updates, options)
        return Value(
            f"{target}.at[{self.subscript(job)}].{METHODS[kind]}({updates}{_mode(job)})", target.rank
        )


def _mode(job: Job) -> str:
    """The arguments that make a scatter treat a bad index as the source does, where there are any."""
    bounds = job.source.bounds
    if job.kind is None or bounds.below not in ("drop", "clip"):
        return ""
    return f', mode="{bounds.below}"' + ("" if bounds.wrap else ", wrap_negative_indices=False")
