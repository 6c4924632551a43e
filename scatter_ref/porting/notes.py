"""What still differs between a call and its port, each with an input that shows it.

The source's side of a note comes from running the op. The port's side comes from its `Kernel`, and the
conformance run holds the real framework to that.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..backends import execute
from ..core.addressing import aligned, by_slice
from ..core.arrays import Arg, Array, DType, kind
from ..core.bounds import STRICT
from ..core.literals import ALWAYS_WRITTEN_OUT, spell
from ..core.plan import Plan
from ..core.reductions import Reduction
from ..core.rules import Refusal
from ..words.formula import cell_name
from .job import INT64
from .port import ARITHMETIC, Port
from .small_inputs import colliding
from .source_call import Arrays, Input
from .writer import plain

Topic = Literal["Bad index", "Order", "NaN", "Signed zero", "Rounding"]
Tie = Literal["old", "new", "signed"]
ROUNDED_NUMBERS = (0.1, 1.3, 3.3, 100.9, 2048)


@dataclass(frozen=True)
class Note:
    """For `arrays`, the port raises nothing and leaves one of `outcomes` in the flat `cell` of its result.

    With no outcomes, the value is arbitrary.
    """

    topic: Topic
    claim: str
    arrays: Arrays
    cell: int = 0
    outcomes: tuple[Array, ...] = ()

    def __str__(self) -> str:
        given = ", ".join(f"{given.name} = {_spelt(array)}" for given, array in self.arrays.items())
        return f"{self.topic}: {self.claim} Input: {given}"


def find_notes(ports: Sequence[Port]) -> list[Note]:
    """`ports` share their code. Each topic on numbers is shown in the first dtype that it applies to."""
    if (arrays := colliding(ports[0].source, 2)) is None:
        return []
    on_numbers: dict[Topic, Note] = {}
    with np.errstate(all="ignore"):
        for port in ports:
            for note in _numerics(port):
                where = "" if port is ports[0] else f"in {port.source.data[0].dtype}, "
                on_numbers.setdefault(note.topic, replace(note, claim=where + note.claim))
        return [*_bad_indices(ports[0], arrays), *_order(ports[0], arrays), *on_numbers.values()]


def _bad_indices(port: Port, arrays: Arrays) -> Iterator[Note]:
    source = port.source
    if not source.indices or (index := source.indices[0]).dtype.kind not in "iu":
        return
    plan, limits = source.call_with(arrays).plan, np.iinfo(index.dtype)
    position = [part for part in source.parts if isinstance(part, Input | int)].index(index)
    size = [plan.address.target_shape[axis] for axis, _, _ in plan.address.indexed()][position]

    def pointing_at(value: int, dtype: DType = index.dtype) -> Arrays:
        changed = arrays[index].astype(dtype)
        changed[(..., 0) if source.style == "tuple" else ...] = value
        return arrays | {index: changed}

    below = (-size - 1, "an index before the start") if source.bounds.wrap else (-1, "a negative index")
    for value, what in (below, (size, "an index past the end")):
        if not limits.min <= value <= limits.max:
            continue
        refused = source.call_with(bad := pointing_at(value)).plan
        coordinates = tuple(replace(c, bounds=port.kernel.bounds) for c in refused.address.coordinates)
        as_ported = replace(refused, address=replace(refused.address, coordinates=coordinates))
        if (result := _result(as_ported)) is None or _result(refused) is not None:
            continue
        claim = f"{source.call.op} raises an error for {what}, but the port"
        if plan.is_gather and value != -1:
            yield Note("Bad index", f"{claim} reads a fill value or the nearest cell.", bad)
        else:
            deed = "counts it from the end" if value == -1 else "skips the update"
            cell = 0 if plan.is_gather else _first_cell(as_ported)
            yield Note("Bad index", f"{claim} {deed}.", bad, cell, (result.flat[cell],))
    if port.kernel.truncates_indices and index.dtype.name in ("int32", "int64"):
        huge, cell, result = pointing_at(2**32, INT64), _first_cell(plan), execute(plan)
        wanted = _result(source.call_with(huge).plan)
        if wanted is not None and wanted.shape == result.shape and wanted.flat[cell] != result.flat[cell]:
            claim = f"{port.title} reads only the low 32 bits of an index, so 2**32 lands on 0."
            yield Note("Bad index", claim, huge, cell, (result.flat[cell],))


def _order(port: Port, arrays: Arrays) -> Iterator[Note]:
    plan = port.source.call_with(arrays).plan
    if not plan.reduction.overwrites or not isinstance(port.source.updates, Input):
        return
    cell, old, values = _first_hit(plan)
    values = np.unique(plan.left_by(plan.converted(values), old))
    if len(values) > 1:
        claim = (
            f"where indices repeat, neither {port.source.call.op} nor {port.title} promises which update "
            f"wins, so {_cell_name(plan, cell)} may be {' or '.join(map(_number, values))}."
        )
        yield Note("Order", claim, arrays, cell, tuple(values))


def _numerics(port: Port) -> Iterator[Note]:
    plan, name = port.source.plan, port.source.call.op
    (step, work, _), how = plan.dtypes, plan.reduction.kind
    if kind(work) == "f" and how in ("min", "max"):
        cause = f"{name} and {port.title} treat"
        yield from _search(port, "NaN", f"{cause} NaN differently.", (1, np.nan, 2))
        yield from _search(port, "Signed zero", f"{cause} a tie of zeros differently.", (0.0, -0.0))
    if kind(work) not in "fc" or how not in ARITHMETIC:
        return
    if kind(work) == "f" and plan.reduction.old == "ignore" and how != "mul" and port.kernel.sums_from_zero:
        yield from _search(port, "Signed zero", "the port's sum starts from +0.", (-0.0,))
    # From a start of 0 or 1, two updates round only once in any precision, so these take three.
    if port.kernel.regroups:
        cause = "the port multiplies a cell's updates together before it applies them."
        yield from _search(port, "Rounding", cause, ROUNDED_NUMBERS, 3)
    elif port.dtype != step:
        cause = f"the port computes each step in {port.dtype}, and {name} in {step}."
        yield from _search(port, "Rounding", cause, ROUNDED_NUMBERS, 3)


def _search(port: Port, topic: Topic, cause: str, numbers: Sequence[float], count: int = 2) -> Iterator[Note]:
    """Try each of `numbers` as the old value and as `count` updates, until the results differ."""
    target, updates = port.source.target, port.source.updates
    if (arrays := colliding(port.source, count) or colliding(port.source, 2)) is None:
        return
    ties: Sequence[Tie] = ("old", "new") if port.kernel.tie == "either" else (port.kernel.tie,)
    for old, *new in itertools.product(numbers, repeat=1 + count):
        tried = dict(arrays)
        if isinstance(target, Input) and kind(target.dtype) in "fc":
            tried[target] = np.full(arrays[target].shape, old, target.dtype)
        if isinstance(updates, Input) and (kind(updates.dtype) in "fc" or topic == "Rounding"):
            tried[updates] = np.resize(np.array(new).astype(updates.dtype), arrays[updates].shape)
        plan = port.source.call_with(tried).plan
        cell, before, values = _first_hit(plan)
        ours, outcomes = execute(plan).flat[cell], [_in_port(port, plan, before, values, tie) for tie in ties]
        for theirs in outcomes:
            if topic == "Signed zero":
                differs = ours == theirs and np.signbit(ours) != np.signbit(theirs)
            else:
                differs = ours != theirs and (ours == ours or theirs == theirs)
            if differs:
                maybe = "may be " if len(set(map(_number, outcomes))) > 1 else ""
                sides = f"{_number(ours)} in the original and {maybe}{_number(theirs)} in the port"
                yield Note(topic, f"{cause} {_cell_name(plan, cell)} is {sides}.", tried, cell, (*outcomes,))
                return


def _in_port(port: Port, plan: Plan, old: Array, values: Array, tie: Tie) -> Array:
    """What the port leaves in a cell that holds `old` and gets `values`."""
    kernel, (_, work, result) = port.kernel, plan.dtypes
    values = values.astype(work) if plan.scale is None else values.astype(work) * plan.scale.array
    old, values = old.astype(port.dtype), values.astype(port.dtype)
    nan: Literal["skip", "propagate"] = "skip" if kernel.nan == "skip" else "propagate"
    reduction = Reduction(plan.reduction.kind, plan.reduction.old, nan, tie)
    if reduction.kind in ("min", "max"):
        if reduction.old == "ignore" and not kernel.ignores_old:
            old, reduction = values[-1], replace(reduction, old="combine")
        run = np.append(old, values)
        if kernel.nan == "newest" and (nans := np.flatnonzero(run[:-1] != run[:-1])).size:
            old, values = run[nans[-1] + 1], run[nans[-1] + 1 :]
    elif reduction.old == "ignore" and reduction.kind != "mul":
        reduction = replace(reduction, old="zero")
    if kernel.regroups:
        values = _one_cell(old, values, Reduction("mul", "ignore"))
    return _one_cell(old, values, reduction).astype(result)[0]


def _one_cell(old: Array, values: Array, reduction: Reduction) -> Array:
    address = by_slice((1,), 0, Arg("index", np.zeros(values.shape, int)), STRICT)
    updates = aligned(Arg("values", values), address.shape)
    return execute(Plan(Arg("old", np.reshape(old, 1)), address, updates, reduction))


def _result(plan: Plan) -> Array | None:
    try:
        return execute(plan)
    except Refusal:
        return None


def _first_cell(plan: Plan) -> int:
    return max(int(plan.address.destinations().flat[0]), 0)


def _first_hit(plan: Plan) -> tuple[int, Array, Array]:
    """The first cell that is written, its old value, and its updates in order."""
    assert plan.updates is not None
    cell, shape = _first_cell(plan), plan.address.shape
    values = np.broadcast_to(plan.updates.view(shape), shape)[plan.address.destinations() == cell]
    return cell, np.asarray(plan.target.array.flat[cell]), values


def _cell_name(plan: Plan, cell: int) -> str:
    return cell_name("result", cell, plan.result_shape)


def _number(value: Array) -> str:
    return str(plain(np.asarray(value)))


def _spelt(array: Array) -> str:
    if array.size <= ALWAYS_WRITTEN_OUT:
        array = np.array([plain(np.asarray(n)) for n in array.flat], object).reshape(array.shape).tolist()
    return " ".join(spell(array).split())
