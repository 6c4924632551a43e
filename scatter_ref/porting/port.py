"""Write one port, and build its reduction from the scatters that the other framework has."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import COMMON_DTYPES, DType, is_half, kind
from . import first_steps, steps
from .job import Job, Kernel, Value
from .source_call import SourceCall, refuse
from .writer import Code, Writer

ARITHMETIC = ("add", "sub", "mul", "div", "mean")


@dataclass(frozen=True)
class Port:
    """The code for a call in the framework `title`, the dtype it computes in, and how its scatter behaves."""

    source: SourceCall
    title: str
    code: Code
    dtype: DType
    kernel: Kernel


def write(source: SourceCall, writer: type[Writer]) -> Port:
    w, result_dtype = writer(source), source.plan.dtypes[2]
    _check_portable(source, w)
    dtype, place = _working_dtype(source, w), first_steps.read_place(w, source)
    sizes = first_steps.read_sizes(w, source, place)
    if sizes and dtype == result_dtype and (whole := w.whole(source, place, sizes)):
        result, kernel = whole
    else:
        job = w.prepare(first_steps.read_job(w, source, place, sizes, dtype))
        result, kernel = w.gather(job) if job.kind is None else _reduce(w, job), w.kernel(job)
        for undo in job.undo:
            result = undo(result)
    return Port(source, w.framework.title, w.finish(result, result_dtype), dtype, kernel)


def _check_portable(source: SourceCall, w: Writer) -> None:
    title, how, work = w.framework.title, source.reduction.kind, source.plan.dtypes[1]
    for given in source.inputs:
        if given.dtype.name in w.lacks:
            refuse(
                given.name,
                f"{given.name} is {given.dtype}, which {title} cannot compute with",
                "Cast it first.",
            )
    for index in source.indices:
        if index.dtype == np.uint64 and source.bounds.above != "refuse":
            detail = f"{index.name} is uint64, and its greatest values would turn negative in {title}"
            refuse(index.name, detail, "Cast it to int64 first.")
    if how == "div" and kind(work) in "iu":
        refuse("to", "integer division truncates at each step, and no port can do that for every integer")
    if how == "div" and how not in w.kinds:
        detail = f"{title} has no scatter that divides by any value, and multiplying by 1/x is not exact"
        refuse("to", detail, "Port it to numpy or jax.")
    if how == "mean" and work.name not in COMMON_DTYPES:
        detail = f"a mean in {work} sums and counts in that dtype, and frameworks differ on the division"
        refuse("to", detail, "Cast the data to int32, int64, float32 or float64 first.")


def _working_dtype(source: SourceCall, w: Writer) -> DType:
    """The source's working dtype, or a wider one where the target has no kernel for it."""
    reduction, work = source.reduction, source.plan.dtypes[1]
    how = None if source.updates is None else reduction.kind
    rounds_once = reduction.widen_half and is_half(work) and how in ARITHMETIC
    cannot_blank = how is None and source.bounds.below == "drop" and not w.selects(work)
    if w.supports(work, how) and not rounds_once and not cannot_blank:
        return work
    if is_half(work):
        return np.dtype(np.float32)
    wider = [np.dtype(name) for name in ("int32", "int64") if kind(work) in "biu" and np.can_cast(work, name)]
    if not wider:
        what = "gather" if how is None else f"{how} scatter"
        refuse("to", f"{w.framework.title} has no {what} for {work}, and no wider dtype holds it")
    return wider[0]


def _reduce(w: Writer, job: Job) -> Value:
    reduction, how = job.source.reduction, job.kind
    assert how is not None
    if reduction.old == "reread":
        job = steps.with_updates(w, job, w.binary(w.gather(job), "+", job.updates))
        return w.scatter(job, job.target, job.updates, "assign")
    if reduction.kind == "sub" and how == "add":
        if job.updates.number is None:
            job = steps.with_updates(w, job, w.negative(job.updates))
        else:
            job = replace(job, updates=w.number(np.asarray(np.negative(job.updates.number))))

    def each(number: int) -> Value:
        constant = np.array(number).astype(job.dtype)
        return w.number(constant) if w.takes_numbers else w.full_like(job.updates, constant)

    target, keeps_old = job.target, reduction.old == "combine" or how == "assign"
    if how in w.kinds and (keeps_old or w.kernel(job).ignores_old):
        return w.scatter(job, target, job.updates, how, keeps_old)
    if not keeps_old:
        # Any of a cell's updates is a harmless start for its min or max.
        start = job.updates if how in ("min", "max") else each(how == "mul")
        target = w.let("result", w.scatter(job, target, start, "assign"))
    if how != "mean":
        return w.scatter(job, target, job.updates, how)
    total = w.let("result", w.scatter(job, target, job.updates, "add"))
    count = w.let("count", w.full_like(total, np.array(keeps_old).astype(job.dtype)))
    count = w.let("count", w.scatter(job, count, each(1), "add"))
    if not keeps_old:
        count = w.let("count", w.function("maximum", count, w.number(np.ones((), job.dtype))))
    return w.mean(total, count, job.dtype)
