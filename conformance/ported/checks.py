"""Hold a port, and its notes, to the reference."""

from collections.abc import Callable, Collection, Iterator
from typing import Literal, TypeAlias

import ml_dtypes
import numpy as np
from numpy.random import Generator

from scatter_ref import ScatterError
from scatter_ref.catalog.call import Call
from scatter_ref.core.arrays import kind
from scatter_ref.porting.modules import module
from scatter_ref.porting.notes import Topic, find_notes
from scatter_ref.porting.port import Port
from scatter_ref.porting.source_call import Arrays
from scatter_ref.porting.translation import ports_of

from ..answers import Answer, Died, Refused, agreement, describe, identical, reference
from .inputs import CALLS, SEED, calls_of, is_valid, varied

Ask: TypeAlias = Callable[[Call], Answer]
# A "failure" comes with a report.
Outcome: TypeAlias = tuple[Literal["refused", "ports", "runs", "recast runs", "notes", "failure"], str]
LEAST_VARIATIONS = 3


def check_op(op: str, target: str, ask: Ask, seed: int = SEED, count: int = CALLS) -> Iterator[Outcome]:
    for call, rng, edges in calls_of(op, seed, count):
        yield from check(call, target, ask, rng, edges)


def check(call: Call, target: str, ask: Ask, rng: Generator, edges: bool) -> Iterator[Outcome]:
    """Run a port on its call's arrays, on others in each dtype that it lists, and on those of its notes."""
    try:
        ports = ports_of(call, target)
    except ScatterError as error:
        yield (("refused", "") if error.rule == "portable" else ("failure", f"{call.text()}\n    {error}"))
        return
    yield "ports", ""
    own, code, notes = ports[0], module(ports), find_notes(ports)
    topics = {note.topic for note in notes}

    def answer(arrays: Arrays) -> Answer:
        return ask(Call(target, tuple(map(np.array, arrays.values())), {"code": code}))

    trials = [(own, own.source.arrays if is_valid(own.source, own.source.arrays) else None)]
    trials += [
        (port, varied(port, rng, edges)) for port in [*ports, *[own] * (LEAST_VARIATIONS - len(ports))]
    ]
    for port, arrays in trials:
        if arrays is None:
            continue
        if "NaN" in topics:
            with np.errstate(invalid="ignore"):
                arrays = {i: np.where(a != a, np.ones((), a.dtype), a) for i, a in arrays.items()}
        tried, theirs = port.source.call_with(arrays), answer(arrays)
        if _agrees(port, topics, tried, theirs):
            yield "runs" if port is own else "recast runs", ""
        else:
            sides = f"ours   {describe(reference(tried))}\n    theirs {describe(theirs)}"
            yield "failure", f"{tried.text()}\n    {sides}\n{code}"
    for note in notes:
        theirs = answer(note.arrays)
        if isinstance(theirs, np.ndarray) and (
            not note.outcomes or identical(np.array(note.outcomes), np.asarray(theirs.flat[note.cell])).any()
        ):
            yield "notes", ""
        else:
            yield "failure", f"untrue note: {note}\n    theirs {describe(theirs)}\n{code}"


def _agrees(port: Port, topics: Collection[Topic], call: Call, theirs: Answer) -> bool:
    """Bit for bit, but for what the port's notes admit."""
    ours = reference(call)
    assert not isinstance(ours, Refused)
    if isinstance(theirs, Refused | Died) or (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        return False
    excused = np.zeros(ours.shape, bool)
    if kind(ours.dtype) in "fc":
        a, b = ours.astype(np.complex128), theirs.astype(np.complex128)
        if "Signed zero" in topics or kind(ours.dtype) == "c":
            excused |= a == b
        if "Rounding" in topics or kind(ours.dtype) == "c":
            dtypes = (*port.source.plan.dtypes, port.dtype)
            error = 16 * max(float(ml_dtypes.finfo(dtype).eps) for dtype in dtypes)
            excused |= np.isclose(a, b, rtol=error, atol=10 * error) | ~(np.isfinite(a) & np.isfinite(b))
    return agreement(call, ours, np.where(excused, ours, theirs)) is not None
