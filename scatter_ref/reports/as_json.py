"""What `--json` prints. docs/howto/explain.md, check.md and watch.md define the fields."""

import json
import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from ..core.arrays import Array, Shape, kind, position_of
from ..core.rows import BATCH
from ..core.rules import ScatterError
from ..core.trace import Trace
from ..findings import Finding
from ..words.arithmetic import equation
from ..words.panel import Panel

VERSION = 1
# Each list of cells or updates is cut to this length, and its `count` gives the full one.
MOST_LISTED = 100
# The same for a brief report, which also leaves out the values of the result.
MOST_LISTED_IN_BRIEF = 3


def to_json(report: dict[str, Any]) -> str:
    return json.dumps({"version": VERSION, **report}, allow_nan=False)


def describe_explanation(panel: Panel, found: Sequence[Finding], brief: bool = False) -> dict[str, Any]:
    op, trace = panel.op.name, panel.trace
    findings = [describe_finding(finding) for finding in found if not finding.is_note]
    notes = [describe_finding(finding) for finding in found if finding.is_note]
    if panel.error is not None:
        return {"op": op, "refusal": describe_refusal(panel.error), "findings": findings, "notes": notes}
    assert trace is not None and trace.result is not None
    plan, result = trace.plan, trace.result
    collisions = np.zeros(0, int) if plan.is_gather else trace.grouped.shared_cells()
    unpromised = np.flatnonzero(trace.unpromised)
    also_legal = (describe_values(trace.cell(flat).others[:MOST_LISTED]) for flat in map(int, unpromised))
    moved = plan.updates.argument.shape if plan.updates else result.shape
    histories = (_collision(trace, flat, moved) for flat in collisions)
    listed = partial(describe_cells, most=MOST_LISTED_IN_BRIEF if brief else MOST_LISTED)
    values = {} if brief else {"values": describe_values(result)}
    return {
        "op": op,
        "refusal": None,
        "findings": findings,
        "notes": notes,
        "result": {"dtype": result.dtype.name, "shape": result.shape, **values},
        "collisions": listed(collisions, result.shape, histories),
        "dropped": listed(_dropped(trace, moved), moved),
        "unused": listed(trace.unread, moved),
        "unpromised": listed(unpromised, result.shape, ({"also_legal": values} for values in also_legal)),
    }


def describe_finding(finding: Finding) -> dict[str, Any]:
    return {"kind": finding.kind, "count": finding.count, "sentence": finding.sentence, "mend": finding.mend}


def describe_refusal(error: ScatterError) -> dict[str, Any]:
    fault = error.fault
    return {
        "rule": error.rule,
        "argument": error.argument,
        "position": fault.position,
        "mend": fault.mend,
        "message": str(error),
    }


def _dropped(trace: Trace, shape: Shape) -> Array:
    """The flat cells of the updates, or of a gather's result, whose index is out of range."""
    rows, marks = trace.grouped, np.zeros(math.prod(shape), bool)
    numbers, columns = np.flatnonzero(rows.heads < 0), np.arange(rows.offsets.size)
    for some in np.array_split(numbers, numbers.size * columns.size // BATCH + 1):
        marks[trace.source_of(rows.elements(some[:, None], columns))] = True
    return np.flatnonzero(marks)


def _collision(trace: Trace, flat: int, updates_shape: Shape) -> dict[str, Any]:
    cell = trace.cell(flat)
    details = ({"value": describe_values(value)} for value in cell.values)
    return {
        "old": describe_values(cell.old),
        "updates": describe_cells(trace.source_of(cell.elements), updates_shape, details),
        "result": describe_values(cell.result),
        "equation": equation(trace, flat),
    }


def describe_cells(
    cells: Array, shape: Shape, details: Iterable[dict[str, Any]] = repeat({}), most: int = MOST_LISTED
) -> dict[str, Any]:
    """`details` has further fields for each cell, and is read only as far as the cells are listed."""
    first = zip(cells[:most].tolist(), details, strict=False)
    return {"count": cells.size, "first": [{"position": position_of(n, shape), **own} for n, own in first]}


def describe_values(array: Any) -> Any:
    """Nested lists in strict JSON: NaN and infinities are strings, and a complex number is a pair."""
    array = np.asarray(array)
    if kind(array.dtype) == "c":
        array = np.stack([array.real, array.imag], axis=-1)
    if kind(array.dtype) != "f":
        return array.tolist()
    array = array.astype(float)
    if np.isfinite(array).all():
        return array.tolist()
    plain = array.astype(object)
    plain[np.isnan(array)], plain[array == np.inf], plain[array == -np.inf] = "nan", "inf", "-inf"
    return plain.tolist()
