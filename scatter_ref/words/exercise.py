"""For each cell of a result that a reader is to work out: what counts as right, and why."""

from typing import Any

from ..core.trace import Trace
from .arithmetic import equation
from .calls import behaviour
from .formula import cell_name
from .numbers import number
from .remarks import detour
from .wording import joined, say


def solved_cell(trace: Trace, flat: int) -> dict[str, Any]:
    """`right` has several values where the framework does not promise one."""
    assert trace.result is not None
    others = () if trace.plan.is_gather else trace.cell(flat).others
    return {
        "name": cell_name("out", flat, trace.result.shape),
        "right": [number(value) for value in (trace.result.flat[flat], *others)],
        "why": _why(trace, flat),
        "equation": equation(trace, flat),
    }


def _why(trace: Trace, flat: int) -> str:
    if trace.plan.is_gather:
        cause = _cause(trace, flat)
        return say("exercise.reads", cause=cause) if cause else ""
    elements = trace.cell(flat).elements.tolist()
    if not elements:
        return say("exercise.untouched")
    assert trace.plan.updates is not None
    updates, arrivals = trace.plan.updates.argument, []
    for element in elements:
        update = cell_name(updates.name, int(trace.source_of(element)), updates.shape)
        cause = _cause(trace, element)
        arrivals.append(say("exercise.sent" if cause else "exercise.lands", update=update, cause=cause))
    if len(arrivals) == 1 and trace.plan.reduction.kind == "assign":
        return arrivals[0]
    return joined([*arrivals, say("exercise.rule", behaviour=behaviour(trace.plan))])


def _cause(trace: Trace, element: int) -> str:
    """The entries of the index that place an element, such as `index[1] = 3`."""
    causes = []
    for lookup in trace.write(int(trace.write_of(element))).lookups:
        argument = trace.plan.address.indices[lookup.name].argument
        entry = cell_name(lookup.name, lookup.cell, argument.shape)
        text = f"{entry} = {number(argument.array.flat[lookup.cell])}"
        if lookup.fate != "direct":
            text = say("noted", text=text, note=detour(lookup, trace.plan, str(lookup.given)))
        causes.append(text)
    return joined(dict.fromkeys(causes), "items")
