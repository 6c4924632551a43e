"""Build any reduction from the scatters that a target has."""

import numpy as np

from ..core.arrays import DType, kind
from .job import Job
from .problem import Made, Problem, refuse
from .writer import COMMON_DTYPES, HALF_DTYPES, Value, Writer

ARITHMETIC = ("add", "sub", "mul", "div", "mean")


def write(problem: Problem, w: Writer) -> tuple[str, Job]:
    _check_recipe(problem, w)
    job = Job(problem, w, _working_dtype(problem, w))
    result = (
        w.whole(job) if isinstance(problem.target, Made) and job.dtype == problem.plan.dtypes[2] else None
    )
    if result is None:
        job.read_target()
        job.read_updates()
        w.prepare(job)
        result = w.gather(job) if job.kind is None else _reduce(job)
        for step in reversed(job.undo):
            result = step(result)
    return w.finish(result, problem.plan.dtypes[2]), job


def _check_recipe(problem: Problem, w: Writer) -> None:
    title, how, work = w.framework.title, problem.reduction.kind, problem.plan.dtypes[1]
    for given in problem.inputs:
        if given.dtype.name in w.lacks:
            refuse(
                given.name,
                f"{given.name} is {given.dtype}, which {title} cannot compute with",
                "Cast it first.",
            )
    for index in problem.indices:
        if index.dtype == np.uint64 and problem.bounds.above != "refuse":
            detail = f"{index.name} is uint64, and its greatest values would turn negative in {title}"
            refuse(index.name, detail, "Cast it to int64 first.")
    if how == "div" and kind(work) in "iu":
        refuse("to", "integer division truncates at each step, and no recipe does that for every integer")
    if how == "div" and how not in w.kinds:
        detail = (
            f"{title} has no dividing scatter that takes every divisor, and reciprocals round and overflow"
        )
        refuse("to", detail, "Port it to numpy or jax.")
    if how == "mean" and work.name not in COMMON_DTYPES:
        detail = f"a mean in {work} sums and counts in that dtype, and frameworks differ on the division"
        refuse("to", detail, "Cast the data to int32, int64, float32 or float64 first.")


def _working_dtype(problem: Problem, w: Writer) -> DType:
    """The source's working dtype, or a wider one where the target has no kernel for it."""
    reduction, work = problem.reduction, problem.plan.dtypes[1]
    how = None if problem.updates is None else reduction.kind
    rounds_once = reduction.widen_half and work.name in HALF_DTYPES and how in ARITHMETIC
    cannot_blank = how is None and problem.bounds.below == "drop" and not w.selects(work)
    if w.supports(work, how) and not rounds_once and not cannot_blank:
        return work
    if work.name in HALF_DTYPES:
        return np.dtype(np.float32)
    wider = [np.dtype(name) for name in ("int32", "int64") if kind(work) in "biu" and np.can_cast(work, name)]
    if not wider:
        what = "gather" if how is None else f"{how} scatter"
        refuse("to", f"{w.framework.title} has no {what} for {work}, and no wider dtype holds it")
    return wider[0]


def _reduce(job: Job) -> Value:
    w, reduction, how = job.w, job.problem.reduction, job.kind
    assert how is not None
    if reduction.old == "reread":
        job.set_updates(w.binary(w.gather(job), "+", job.updates))
        return w.scatter(job, job.target, job.updates, "assign")
    if reduction.kind == "sub" and how == "add":
        number = job.updates.number
        job.set_updates(
            w.negative(job.updates) if number is None else w.number(np.asarray(np.negative(number)))
        )

    def each(number: int) -> Value:
        constant = np.array(number).astype(job.dtype)
        return w.number(constant) if w.takes_numbers else w.full_like(job.updates, constant)

    target, keeps_old = job.target, reduction.old == "combine" or how == "assign"
    if how in w.kinds and (keeps_old or w.can_ignore_old(job)):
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
        count = w.function("maximum", count, w.number(np.ones((), job.dtype)))
    return w.binary(total, "//" if kind(job.dtype) in "iu" else "/", count)
