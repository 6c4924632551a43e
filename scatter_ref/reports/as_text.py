"""What `print(explanation)` shows."""

import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Array
from ..core.movement import Movement
from ..core.rows import Rows
from ..core.rules import listed
from ..core.trace import Trace
from ..findings import Finding
from ..findings.indices import out_of_range
from ..words import movement as origins
from ..words import remarks
from ..words.arguments import call_line
from ..words.arithmetic import equation
from ..words.calls import behaviour
from ..words.formula import formula
from ..words.numbers import counted, printed
from ..words.panel import Panel

MOST_EQUATIONS = 12
MOST_PLACES = 5
MOST_NAMED = 3
# The other notes are about a whole program, or are said in other words.
_TOLD = ("dropped", "unused")


def text_report(panel: Panel, findings: Sequence[Finding]) -> str:
    lines = [panel.call_line]
    if panel.error is not None:
        error = panel.error
        lines += ["", f"Refused: {error.fault.detail}.", f"Rule {error.rule}: {error.sentence}"]
        return "\n".join([*lines, error.fault.mend] if error.fault.mend else lines)
    trace = panel.trace
    assert trace is not None and trace.result is not None
    lines.append(f"  {formula(trace.plan)}")
    paragraphs = [
        lines,
        _array_lines("out", trace.result),
        list(_collisions(trace)),
        [*filter(None, _notes(trace)), *(f.sentence for f in findings if f.is_note and f.kind in _TOLD)],
        [line for f in findings if not f.is_note for line in finding_lines(f)] or ["No findings."],
    ]
    return "\n\n".join("\n".join(paragraph) for paragraph in paragraphs if paragraph)


def movement_report(movement: Movement) -> str:
    lines = [call_line(movement.name, movement.arguments), f"  {origins.summary(movement)}"]
    lines += [*(f"  {formula}" for formula in movement.formulas if formula), ""]
    for output in movement.outputs:
        lines += [*_array_lines(output.name, output.array), ""]
    known = [place for place, origin in movement.cells.items() if origin.is_known]
    lines += [origins.equation(movement, place) for place in known[:MOST_EQUATIONS]]
    if len(known) > MOST_EQUATIONS:
        lines.append(f"and {len(known) - MOST_EQUATIONS:,} more")
    if movement.unread:
        lines.append(f"The result does not use {counted(len(movement.unread), 'input cell')}.")
    return "\n".join([*lines, *origins.notes(movement)]).rstrip()


def _array_lines(name: str, array: Array) -> list[str]:
    return [f"{name}: shape {array.shape}, {array.dtype}", textwrap.indent(printed(array), "  ")]


def finding_lines(finding: Finding) -> list[str]:
    return [f"{finding.kind}: {finding.sentence}", f"  {finding.mend}"]


def _shared(rows: Rows) -> int:
    """How many cells are reached more than once."""
    return 0 if rows.plan.is_gather else int(np.sum(rows.loads[1] > 1)) * rows.offsets.size


def _collisions(trace: Trace) -> Iterator[str]:
    """A few are spelt out cell by cell. With more, a row that one index entry writes counts once."""
    plan, rows, count = trace.plan, trace.grouped, _shared(trace.grouped)
    if not count:
        return
    assert plan.updates is not None
    if count <= MOST_EQUATIONS:
        yield f"More than one update reaches {counted(count, 'cell')}; {behaviour(plan)}:"
        for flat in rows.shared_cells().tolist():
            yield f"  {equation(trace, flat)}{_overwritten(trace, flat)}"
        return
    heads, loads = rows.loads
    shared = np.count_nonzero(loads > 1)
    yield (
        f"{int(loads.sum()):,} index entries point to {counted(heads.size, 'position')}, "
        f"{shared:,} of them more than once; {behaviour(plan)}:"
    )
    for head in heads[np.argsort(-loads, kind="stable")[: min(shared, MOST_PLACES)]].tolist():
        numbers = np.flatnonzero(rows.heads == head)
        names = [rows.part(plan.updates, n) for n in numbers[:MOST_NAMED].tolist()]
        more = [f"{numbers.size - len(names):,} more"] if numbers.size > len(names) else []
        yield f"  out[{', '.join(rows.position(head))}] receives {listed([*names, *more], 'and')}"
    if shared > MOST_PLACES:
        yield f"  and {shared - MOST_PLACES:,} more, with as many updates or fewer"


def _overwritten(trace: Trace, flat: int) -> str:
    assert trace.plan.updates is not None
    if not trace.plan.reduction.overwrites:
        return ""
    updates, sources = trace.plan.updates.argument, trace.source_of(trace.cell(flat).elements)
    losers = sources[sources != sources[-1]]
    if not losers.size:
        return f", the same for all {sources.size:,} updates"
    return f", which overwrites {remarks.cell_list(updates.name, losers, updates.shape)}"


def _notes(trace: Trace) -> Iterator[str]:
    if wrapped := out_of_range(trace.grouped, wrapped=True):
        count = wrapped.numbers.size
        yield wrapped.first + (f"; {count:,} indices wrap in all." if count > 1 else ".")
    yield remarks.converted(trace)
    reduction = trace.plan.reduction
    # Otherwise a finding says it better.
    if not reduction.overwrites or (reduction.kind == "assign" and _shared(trace.grouped) <= MOST_EQUATIONS):
        yield remarks.unpromised(trace, most=8, exact=True)
