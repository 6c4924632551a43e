"""What still differs between a call and its port, each with an input that shows it.

The source's side of a note comes from running the op. The port's side comes from what its target is known
to do, and the conformance run holds the real framework to that.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..backends import execute
from ..calltext.formatting import spell
from ..core.arrays import Array, DType, Shape, kind
from ..core.plan import Plan
from ..core.reductions import Reduction, combine
from ..core.rules import Refusal, ScatterError
from .job import Job
from .problem import WHOLE, Input, Made, Part, Problem, at_least_one
from .recipe import ARITHMETIC
from .writer import plain

Topic = Literal["Bad index", "Order", "NaN", "Signed zero", "Rounding"]
Arrays = dict[Input, Array]
# A note's input may outgrow the call's own up to this, to reach a slice that the call misses.
_LONGEST_AXIS = 12
Lower = Callable[[Mapping[Input, Array]], Plan]


@dataclass(frozen=True)
class Note:
    """For `arrays`, the port raises nothing and leaves one of `outcomes` in the flat `cell` of its result.

    With no outcomes, the value is arbitrary.
    """

    topic: Topic
    text: str
    arrays: tuple[Array, ...]
    cell: int = 0
    outcomes: tuple[Array, ...] = ()


def find_notes(job: Job, source: str, lower: Lower) -> list[Note]:
    """`lower` gives the plan of the source call for other arrays."""
    arrays = _writing_inputs(job.problem, lower, 2)
    if arrays is None:
        return []
    finder = _Finder(job, source, lower)
    with np.errstate(all="ignore"):
        return [*finder.bad_indices(arrays), *finder.order(arrays), *finder.numerics(arrays)]


def _writing_inputs(problem: Problem, lower: Lower, count: int) -> Arrays | None:
    """None where constants in the call, such as a size of 0, leave no small input that writes anything."""
    arrays = _small_inputs(problem, count)
    try:
        execute(plan := lower(arrays))
    except (Refusal, ScatterError):
        return None
    return arrays if plan.address.size and plan.target.size else None


class _Finder:
    def __init__(self, job: Job, source: str, lower: Lower) -> None:
        self.job, self.problem, self.source, self.lower = job, job.problem, source, lower
        self.title = job.w.framework.title

    def note(self, topic: Topic, claim: str, arrays: Arrays, cell: int = 0, *outcomes: Array) -> Note:
        given = ", ".join(f"{i.name} = {_spelt(arrays[i])}" for i in self.problem.inputs)
        ordered = tuple(arrays[i] for i in self.problem.inputs)
        return Note(topic, f"{topic}: {claim} Input: {given}", ordered, cell, outcomes)

    def bad_indices(self, arrays: Arrays) -> Iterator[Note]:
        problem, ported = self.problem, self.job.bounds
        if not problem.indices:
            return
        index = problem.indices[0]
        axis = _axes(problem)[index]
        size = self.lower(arrays).address.target_shape[axis]

        def pointing_at(value: int) -> Arrays:
            changed = arrays[index].copy()
            changed[(..., 0) if problem.style == "tuple" else ...] = value
            return arrays | {index: changed}

        limits = np.iinfo(index.dtype) if index.dtype.kind in "iu" else None
        for value, name in ((-size - 1 if problem.bounds.wrap else -1, "a negative index"), (size, "")):
            if limits is None or not limits.min <= value <= limits.max:
                continue
            plan = self.lower(bad := pointing_at(value))
            coordinates = tuple(replace(c, bounds=ported) if c.index else c for c in plan.address.coordinates)
            as_ported = replace(plan, address=replace(plan.address, coordinates=coordinates))
            result = _result(as_ported)
            if result is None or _result(plan) is not None:
                continue
            what = (
                name if value == -1 else "an index before the start" if value < 0 else "an index past the end"
            )
            claim = f"{self.source} raises an error for {what}, but the port "
            if value == -1:
                claim += "counts it from the end."
            elif plan.is_gather:
                yield self.note("Bad index", claim + "reads a filler or the nearest cell.", bad)
                continue
            else:
                claim += "skips the update."
            cell = 0 if plan.is_gather else _first_cell(as_ported)
            yield self.note("Bad index", claim, bad, cell, result.flat[cell])
        if self.job.w.truncates_indices and index.dtype == np.int64:
            plan, huge = self.lower(arrays), pointing_at(2**32)
            cell, result, wanted = _first_cell(plan), execute(plan), _result(self.lower(huge))
            if wanted is not None and wanted.shape == result.shape and wanted.flat[cell] != result.flat[cell]:
                claim = f"{self.title} reads only the low 32 bits of an index, so 2**32 lands on 0."
                yield self.note("Bad index", claim, huge, cell, result.flat[cell])

    def order(self, arrays: Arrays) -> Iterator[Note]:
        if not self.problem.reduction.overwrites or not isinstance(self.problem.updates, Input):
            return
        plan = self.lower(arrays)
        cell, old, values = self.hit(plan)
        if plan.reduction.old == "reread":
            values = combine(old.astype(values.dtype), values, plan.reduction)
        values = np.unique(values.astype(plan.dtypes[2]))
        if len(values) > 1:
            claim = (
                f"where indices repeat, neither {self.source} nor {self.title} promises which update wins, "
                f"so {_cell_name(plan, cell)} may be {' or '.join(map(_number, values))}."
            )
            yield self.note("Order", claim, arrays, cell, *values)

    def numerics(self, arrays: Arrays) -> Iterator[Note]:
        job, how = self.job, self.problem.reduction.kind
        step, work, _ = self.problem.plan.dtypes
        if job.kind is None or kind(work) not in "fc" or how == "assign":
            return
        if kind(work) == "f" and how in ("min", "max"):
            cause = f"{self.source} and {self.title} treat"
            yield from self.search("NaN", f"{cause} NaN differently.", arrays, (1, np.nan, 2))
            yield from self.search("Signed zero", f"{cause} a tie of zeros differently.", arrays, (0.0, -0.0))
            return
        if (
            kind(work) == "f"
            and self.problem.reduction.old == "ignore"
            and how != "mul"
            and job.w.sums_from_zero(job)
        ):
            yield from self.search("Signed zero", "the port's sum starts from +0.", arrays, (-0.0,))
        if how in ARITHMETIC and (job.dtype != step or how in job.w.regroups):
            if how in job.w.regroups:
                cause = "the port multiplies a cell's updates together before it applies them."
            else:
                cause = f"the port computes each step in {job.dtype}, and {self.source} in {step}."
            # From a start of 0 or 1, two updates round only once, in any precision.
            arrays = _writing_inputs(self.problem, self.lower, 3) or arrays
            yield from self.search("Rounding", cause, arrays, (0.1, 1.3, 3.3, 100.9, 2048), 3)

    def search(
        self, topic: Topic, cause: str, arrays: Arrays, numbers: Sequence[float], count: int = 2
    ) -> Iterator[Note]:
        """Try each of `numbers` as the old value and as `count` updates, until the results differ."""
        target, updates = self.problem.target, self.problem.updates
        for old, *new in itertools.product(numbers, repeat=1 + count):
            tried = dict(arrays)
            if isinstance(target, Input) and kind(target.dtype) in "fc":
                tried[target] = np.full(arrays[target].shape, old, target.dtype)
            if isinstance(updates, Input) and (kind(updates.dtype) in "fc" or topic == "Rounding"):
                tried[updates] = np.resize(np.array(new).astype(updates.dtype), arrays[updates].shape)
            plan = self.lower(tried)
            cell, before, values = self.hit(plan)
            ours, theirs = execute(plan).flat[cell], self.predict(plan, before, values)
            if topic == "Signed zero":
                differs = ours == theirs and np.signbit(ours) != np.signbit(theirs)
            else:
                differs = ours != theirs and (ours == ours or theirs == theirs)
            if differs:
                name = _cell_name(plan, cell)
                claim = f"{cause} {name} is {_number(ours)} in the source and {_number(theirs)} in the port."
                yield self.note(topic, claim, tried, cell, theirs)
                return

    def hit(self, plan: Plan) -> tuple[int, Array, Array]:
        """The first cell that is written, its old value, and its updates in order."""
        assert plan.updates is not None
        cell, shape = _first_cell(plan), plan.address.shape
        values = np.broadcast_to(plan.updates.view(shape), shape)[plan.address.destinations() == cell]
        return cell, np.asarray(plan.target.array.flat[cell]), values

    def predict(self, plan: Plan, old: Array, values: Array) -> Array:
        """What the port leaves in one cell."""
        job, w, source = self.job, self.job.w, plan.reduction
        _, work, result = plan.dtypes
        values = values.astype(work)
        values = (values if plan.scale is None else values * plan.scale.array).astype(job.dtype)
        nan: Literal["skip", "propagate"] = "skip" if w.nan == "skip" else "propagate"
        reduction = Reduction(source.kind, nan=nan, tie=w.tie)

        def step(so_far: Array, value: Array) -> Array:
            if w.nan == "newest" and source.kind in ("min", "max") and so_far != so_far:
                return value
            return combine(np.asarray(so_far), np.asarray(value), reduction)

        start = old.astype(job.dtype)
        if source.old == "reread":
            values = values[-1:]
        elif source.old != "combine" and source.kind in ("min", "max"):
            start = values[0] if w.can_ignore_old(job) else values[-1]
        elif source.old != "combine":
            start = np.array(source.kind == "mul").astype(job.dtype)
        count = len(values) + source.uses_old
        if source.kind in w.regroups:
            values = np.multiply.accumulate(values)[-1:]
        total = functools.reduce(step, values, start)
        return np.asarray(total / count if source.kind == "mean" else total).astype(result)


def _result(plan: Plan) -> Array | None:
    try:
        return execute(plan)
    except Refusal:
        return None


def _first_cell(plan: Plan) -> int:
    return max(int(plan.address.destinations().flat[0]), 0)


def _cell_name(plan: Plan, cell: int) -> str:
    position = np.unravel_index(cell, plan.result_shape)
    return f"result[{', '.join(map(str, position))}]" if position else "result"


def _number(value: Array) -> str:
    return str(plain(np.asarray(value)))


def _spelt(array: Array) -> str:
    numbers = np.array([plain(np.asarray(n)) for n in array.flat[:25]], object)
    return " ".join(spell(numbers.reshape(array.shape).tolist() if array.size < 25 else array).split())


def _axes(problem: Problem) -> dict[Input, int]:
    """The first axis of the target that each index chooses."""
    if problem.style != "expression":
        return dict.fromkeys(problem.indices, problem.axis)
    addressing = [part for part in problem.parts if part is not None and part is not ...]
    return {part: axis for axis, part in enumerate(addressing) if isinstance(part, Input)}


def _least_size(part: object, given: int) -> int:
    """A small size for an axis, at which `part` of a subscript selects something."""
    if isinstance(part, slice):
        ends = [abs(end) + extra for end in (part.start, part.stop) if end is not None for extra in (1, 2)]
        return next(
            (n for n in sorted((1, 2, *ends, given)) if n <= max(given, _LONGEST_AXIS) and range(n)[part]),
            given,
        )
    if isinstance(part, int):
        return min(part + 1 if part >= 0 else -part, max(given, 1))
    return 2


def _small_inputs(problem: Problem, count: int = 2) -> Arrays:
    """Inputs of the call's ranks in which `count` updates, where the ranks allow it, go to one cell."""
    given, rank, axis = problem.plan.address.target_shape, problem.rank, problem.axis
    parts: list[Part]
    if problem.style == "expression":
        parts = [part for part in problem.parts if part is not None and part is not ...]
    else:
        parts = [*[WHOLE] * axis, *problem.parts * problem.depth]
    sizes = tuple(map(_least_size, parts + [WHOLE] * (rank - len(parts)), given))
    if isinstance(made := problem.target, Made):
        sizes = (*(size or 1 for size in made.sizes), *[1] * made.trailing)

    def pair(rank: int, at: int = -1) -> Shape:
        return tuple(count if d == at % rank else 1 for d in range(rank))

    shapes: dict[Input, Shape] = {}
    zero_d = isinstance(problem.target, Input) and not problem.target.rank
    for index in problem.indices:
        if problem.style == "tuple":
            outer = pair(index.rank - 1) if index.rank - 1 > axis else (1,) * axis
            shapes[index] = (*outer, problem.depth)
        else:
            shapes[index] = pair(index.rank, axis if problem.style == "axis" else -1)
            if zero_d or (problem.flat_index and problem.updates_fit != "cycle"):
                shapes[index] = shapes[index][::-1] if not zero_d else (1,) * index.rank
    if isinstance(problem.target, Input):
        shapes[problem.target] = pair(problem.target.rank) if problem.flat_target else sizes
    if isinstance(updates := problem.updates, Input):
        first = shapes.get(problem.indices[0], ()) if problem.indices else ()
        vector = (int(np.prod(first)),) if problem.flat_index else first
        if problem.style == "expression":
            subscript = tuple(
                np.zeros(shapes[p], int) if isinstance(p, Input) else 0 if isinstance(p, int) else p
                for p in problem.parts
            )
            space = np.broadcast_to(0, at_least_one(sizes))[subscript].shape
        elif problem.style == "tuple":
            space = (*first[:-1], *sizes[problem.depth :])
        else:
            space = vector if problem.style == "axis" else (*sizes[:axis], *vector, *sizes[axis + 1 :])
        padded = (1,) * updates.rank + space
        shapes[updates] = padded[len(padded) - updates.rank :]
        if isinstance(made, Made) and made.trailing:
            shapes[updates] = (*shapes[updates][: -made.trailing], *[1] * made.trailing)

    def filled(given: Input, dtype: DType) -> Array:
        numbers = [1] if given == problem.target else [2, 3] if given == problem.updates else [0]
        numbers = [n % 2 for n in numbers] if dtype.kind == "b" else numbers
        return np.resize(np.array(numbers).astype(dtype), shapes[given])

    return {given: filled(given, given.dtype) for given in problem.inputs}
