"""What came of a call, and whether a framework's answer agrees with the reference."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from scatter_ref import ScatterError
from scatter_ref.catalog.call import Call
from scatter_ref.core.arrays import Array, kind
from scatter_ref.core.trace import Trace


@dataclass(frozen=True)
class Refused:
    """An exception. For the reference `cause` is the id of the rule, and for a framework the class's name."""

    cause: str
    message: str = ""


@dataclass(frozen=True)
class Died:
    """The framework's process ended or stopped answering."""

    cause: str


Answer: TypeAlias = Array | Refused | Died
Agreement = Literal["equal", "legal", "refused"]


def reference(call: Call) -> Array | Refused:
    call = call.map_arrays(np.copy)
    try:
        result = call.run()
    except ScatterError as error:
        return Refused(error.rule, str(error))
    return next(iter(call.arguments.values())) if call.declared.in_place else result


def identical(a: Array, b: Array) -> Array:
    """Element-wise equality under which NaN is itself and the two zeros differ."""
    if a.dtype.kind == "c":
        return identical(a.real, b.real) & identical(a.imag, b.imag)
    if kind(a.dtype) != "f":
        return np.asarray(a == b)
    with np.errstate(all="ignore"):
        return np.asarray((a == b) & (np.signbit(a) == np.signbit(b)) | (a != a) & (b != b))


def agreement(call: Call, ours: Array | Refused, theirs: Answer) -> Agreement | None:
    """None is a mismatch. "legal" differs only in cells that the reference marks as not promised."""
    if isinstance(ours, Refused) or isinstance(theirs, Refused | Died):
        return "refused" if isinstance(ours, Refused) and isinstance(theirs, Refused) else None
    if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        return None
    differing = np.flatnonzero(~identical(ours, theirs))
    if not differing.size:
        return "equal"
    trace = Trace(call.plan, ours)
    if trace.plan.is_gather:
        return None
    return "legal" if all(_is_legal(trace, int(flat), theirs.flat[flat]) for flat in differing) else None


def _is_legal(trace: Trace, flat: int, value: np.generic) -> bool:
    cell, reduction = trace.cell(flat), trace.plan.reduction
    legal = list(cell.others)
    if reduction.kind == "assign":
        legal += list(cell.values)
    elif trace.unpromised[flat] and not reduction.overwrites:
        # An engine that lets a NaN replace the running extreme, and a number replace NaN, can end on any.
        legal += list(cell.values)
    return bool(identical(np.array(legal, value.dtype), np.asarray(value)).any())


def describe(answer: Answer) -> str:
    if isinstance(answer, Died):
        return f"died: {answer.cause}"
    if isinstance(answer, Refused):
        return f"refused: {answer.cause}: {answer.message}"
    return f"{answer.dtype}{list(answer.shape)} {answer.tolist()}"
