"""Call the implementation once, and judge what it did."""

import copy
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ...catalog.call import Call
from ...checking import Verdict
from ...checking.mistakes import MISTAKES
from ...core.arrays import as_array, is_literal
from ...core.rules import Refusal, ScatterError
from ...explanation import Explanation
from ..valid_call import ValidCall
from .bad_indices import BadIndex

Status = Literal["passed", "inconclusive", "unsupported", "failed"]
WRONG_VALUES, RAISED, NO_RESULT, UNCHECKED = "wrong-values", "raised", "no-result", "missing-bounds-check"
CHANGED, NOT_WRITTEN = "changed-argument", "not-in-place"


@dataclass(frozen=True, eq=False)
class CallOutcome:
    """The call that was `made` is `call`, but for its `bad_index`. A failure has a `symptom`.

    `changed` names the arguments that the function should have left alone. `other_place` says that the result
    is not where the op puts it, in a way that an adapter is allowed.
    """

    call: ValidCall
    bad_index: BadIndex | None
    made: Call
    status: Status = "failed"
    symptom: str = ""
    verdict: Verdict | None = None
    error: Exception | None = None
    changed: tuple[str, ...] = ()
    other_place: bool = False

    @property
    def failed(self) -> bool:
        return self.status == "failed"

    @property
    def kind(self) -> tuple[object, ...]:
        """Two failures of different kinds are never one fault."""
        return self.symptom, type(self.error), self.bad_index and self.bad_index.side

    def fails_like(self, other: "CallOutcome") -> bool:
        return self.failed and self.kind == other.kind

    @property
    def causes(self) -> tuple[str, ...]:
        """The common mistakes that would give these wrong values."""
        if self.verdict is None or self.symptom != WRONG_VALUES:
            return ()
        return self.verdict.causes[bool(self.verdict.misfit) :]

    @property
    def error_words(self) -> tuple[str, ...]:
        """The words of the function's error, without the numbers that differ from call to call."""
        return tuple(re.findall(r"\b[^\W\d]+\b", str(self.error or "")))


def outcome_of(function: Callable[[Call], Any], call: ValidCall, bad_index: BadIndex | None) -> CallOutcome:
    made = bad_index.put_into(call) if bad_index else call
    assert made is not None
    outcome, used = CallOutcome(call, bad_index, made), copy.deepcopy(made)
    try:
        actual = function(used)
        is_array = _is_array(actual)
    except NotImplementedError as error:
        return replace(outcome, status="unsupported", error=error)
    except Exception as error:
        return replace(outcome, status="passed" if bad_index else "failed", symptom=RAISED, error=error)
    if actual is None and call.declared.in_place:
        actual = used.args[0]
    if bad_index:
        return replace(outcome, status="failed" if is_array else "passed", symptom=UNCHECKED)
    try:
        verdict = Verdict(Explanation(made), actual)
    except ScatterError as error:
        return replace(outcome, symptom=NO_RESULT, error=error)
    if not verdict:
        return replace(outcome, symptom=_symptom(verdict), verdict=verdict)
    return _by_its_arguments(outcome, used, actual, verdict)


def _by_its_arguments(outcome: CallOutcome, used: Call, actual: Any, verdict: Verdict) -> CallOutcome:
    """Judge a call with a right result by what it left in the arguments that it `used`.

    An in-place kernel may stand for an op that returns a copy. A library with immutable tensors may stand
    for an in-place op, unless there is an op like it that returns a copy.
    """
    call, op = outcome.call, outcome.call.declared
    after, target = used.arguments, call.target_name or ""
    changed = tuple(name for name, value in call.arguments.items() if not _is_unchanged(value, after[name]))
    is_written = target in changed or op.in_place
    holds_result = is_written and (actual is after[target] or Verdict(verdict.explanation, after[target]))
    is_foreign = not isinstance(actual, np.ndarray) and not is_literal(actual)
    if op.in_place and not holds_result and (target in changed or op.entry.twin_of or not is_foreign):
        return replace(outcome, symptom=NOT_WRITTEN)
    if wrongly := tuple(name for name in changed if name != target or not holds_result):
        return replace(outcome, symptom=CHANGED, changed=wrongly)
    status: Status = "passed" if verdict.conclusive else "inconclusive"
    return replace(outcome, status=status, other_place=op.in_place != bool(holds_result))


def _is_unchanged(old: Any, new: Any) -> bool:
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray):
        return (old.dtype, old.shape, old.tobytes()) == (new.dtype, new.shape, new.tobytes())
    if isinstance(old, list | tuple) and type(new) is type(old):
        return len(old) == len(new) and all(map(_is_unchanged, old, new))
    return repr(old) == repr(new)


def _symptom(verdict: Verdict) -> str:
    """A wrong dtype may bring wrong values with it, but none that a common mistake explains."""
    has_own_cause = verdict.misfit == "dtype" and MISTAKES.keys() & set(verdict.causes)
    return f"wrong-{verdict.misfit}" if verdict.misfit and not has_own_cause else WRONG_VALUES


def _is_array(actual: Any) -> bool:
    """A lazy tensor raises only when it is read. None stands for the target."""
    try:
        as_array("actual", [] if actual is None else actual)
    except Refusal:
        return False
    return True
