"""Lead from a step of PyTorch's backward pass to the forward line that it belongs to.

Autograd numbers its nodes as it makes them, and it has made a call's node just before our kernel runs.
"""

import contextlib
import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from ..catalog import OPS
from ..catalog.call import Call
from ..catalog.statement import Statement
from ..core.rows import Rows
from ..findings import Finding
from ..findings.fixes import Fixes
from ..findings.indices import times
from .examining import quoted
from .patching import after, methods
from .places import Location
from .sites import count_calls

torch = import_module("torch")

MOST_REMEMBERED = 4096
# A write through a view is wrapped in a node that is made this many numbers later, at most.
_WRAPPED_WITHIN = 3


class Forward(NamedTuple):
    """`op` is empty for a read. `overwritten` is what to report if the gradient is taken."""

    number: int
    place: Location
    op: str = ""
    statement: Statement = Statement()
    overwritten: Finding | None = None
    is_cropped: bool = False


_forwards: dict[int, Forward] = {}
_doubtful: set[int] = set()
# Their nodes have no number.
_without_derivative: dict[object, Forward] = {}


@contextlib.contextmanager
def hooks() -> Iterator[None]:
    try:
        with methods(torch.autograd, {"_engine_run_backward": after(_backward)}):
            yield
    finally:
        _forwards.clear()
        _doubtful.clear()
        _without_derivative.clear()


def is_recorded(args: tuple[Any, ...]) -> bool:
    return any(getattr(arg, "requires_grad", False) for arg in args) and torch.is_grad_enabled()


def remember_read(place: Location) -> None:
    _keep(Forward(torch._C._autograd._get_sequence_nr() - 1, place))


def remember_write(
    updates_need_grad: bool,
    has_derivative: bool,
    call: Call,
    place: Location,
    found: list[Finding],
    rows: Rows | None,
) -> None:
    """There are no `rows` for a call that is known to overwrite nothing of note."""
    overwritten = None
    if updates_need_grad and rows and rows.plan.reduction.kind == "assign":
        heads, loads = rows.loads
        if count := int(np.count_nonzero(loads > 1)):
            shared = int(np.argmax(loads > 1))
            sentence = (
                f"{rows.place(int(heads[shared])).capitalize()} is written {times(int(loads[shared]))} "
                "and keeps one update, but the backward pass gives its gradient to all of them."
            )
            overwritten = Finding("gradient", count, sentence, Fixes(call).add_up())
    number = torch._C._autograd._get_sequence_nr() - 1
    is_cropped = any(finding.kind == "unused" for finding in found)
    forward = Forward(number, place, call.op, call.statement, overwritten, is_cropped)
    if has_derivative:
        _keep(forward)
    else:
        _without_derivative[forward.place.key] = forward


def _keep(forward: Forward) -> None:
    slot = forward.number % MOST_REMEMBERED
    _forwards[slot] = forward
    _doubtful.add(slot) if forward.overwritten else _doubtful.discard(slot)


def forward_of(node: Any, earlier: int = 0) -> Forward | None:
    number = node._sequence_nr() - earlier
    forward = _forwards.get(number % MOST_REMEMBERED)
    return forward if forward and forward.number == number else None


def _backward(error: Exception | None, outputs: Any, *_: Any, **__: Any) -> None:
    if isinstance(error, RuntimeError):
        _blame(list(_writes(outputs)), error)
    elif _doubtful and not error:
        for _node, forward in _writes(outputs):
            if forward.overwritten:
                count_calls(forward.place, forward.op, [forward.overwritten], calls=0)
                _doubtful.discard(forward.number % MOST_REMEMBERED)


def _writes(outputs: Any) -> Iterator[tuple[Any, Forward]]:
    """The nodes behind these tensors that a watched scatter made."""
    pending, seen = [getattr(output, "grad_fn", getattr(output, "node", None)) for output in outputs], set()
    while pending:
        node = pending.pop()
        if node is None or node in seen:
            continue
        seen.add(node)
        pending += [following for following, _ in node.next_functions]
        steps = range(_WRAPPED_WITHIN + 1 if node.name().endswith("CopySlices") else 1)
        if (forward := next(filter(None, (forward_of(node, n) for n in steps)), None)) and forward.op:
            yield node, forward


def _blame(writes: list[tuple[Any, Forward]], error: RuntimeError) -> None:
    """PyTorch does not say which node failed, so ask each of ours whether it would."""
    message = str(error)

    def report(forward: Forward, cause: str, mend: str) -> None:
        count_calls(forward.place, forward.op, [Finding("gradient", 1, f"{cause} {quoted(error)}", mend)], 0)

    for forward in _without_derivative.values() if "aten::scatter" in message else ():
        said = forward.statement
        line = re.sub(r"\bscatter(_?)\(", r"scatter_reduce\1(", said.source or "scatter(..., reduce='add')")
        line = line.replace("'add'", "'sum'").replace("'multiply'", "'prod'")
        report(forward, "This call has no derivative.", f"Use the op that has one: {line}")
    for node, forward in writes:
        x, source = forward.statement.target or "input", forward.statement.source or f"{forward.op}(...)"
        earlier = node.next_functions[0][0]
        if _is_changed(node, message):
            cause = "A tensor that this call saved for the backward pass was changed in place afterwards."
            report(forward, cause, f"Change a copy of it, as in: {source}.clone()")
        elif OPS[forward.op].in_place and _is_changed(earlier, message, "_saved_result"):
            cause = f"This line overwrites a result that {earlier.name()} needs for the backward pass."
            report(forward, cause, f"Write into a copy: {x} = {x}.clone()")
        elif f"{node.name()} returned an invalid" in message and forward.is_cropped:
            cause = "The backward pass of this call fails, as the index is smaller than the values."
            report(forward, cause, "Give the index and the values the same shape.")


def _is_changed(node: Any, message: str, start: str = "_saved_") -> bool:
    for name in (name for name in dir(node) if name.startswith(start)):
        try:
            getattr(node, name)
        except RuntimeError as error:
            if "modified by an inplace" in str(error) and "modified by an inplace" in message:
                return True
    return False
