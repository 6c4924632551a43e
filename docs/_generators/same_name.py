"""The table of all ops, and the page of drawn examples behind each of its columns."""

from collections import defaultdict
from functools import partial

from conformance.calls import framework_of, from_text
from conformance.departures import DEPARTURES, Case
from conformance.probes.behaviours import Finding, findings
from conformance.probes.rows import ROWS, Row
from conformance.recording import load
from scatter_ref.calltext import parse
from scatter_ref.catalog import FRAMEWORKS, OPS

from .myst import TITLES, blocks, call_figure, op_link, table

HEADINGS = {
    "duplicates": "Duplicates",
    "negative": "Index −1",
    "out-of-range": "Out of range",
    "old-value": "Old value",
    "broadcasting": "Broadcasts",
    "nan": "NaN",
}
_UNCHECKED = (
    "The framework makes no check, and writes to another cell, outside the array or nowhere. "
    "The reference refuses."
)
MEANINGS = {
    "duplicates": {
        "any one": "One update stays, but which is not promised. On a CPU it is usually the last.",
        "last": "The last update stays.",
        "same value": "Every update is the same number, so a repeat changes nothing.",
        "add": "Every update is added.",
        "subtract": "Every update is subtracted.",
        "multiply": "Every update is a factor.",
        "divide": "Every update is a divisor.",
        "min": "The least value stays.",
        "max": "The greatest value stays.",
        "mean": "The values are averaged.",
        "read again": "A gather reads the cell once for each index, so nothing collides.",
    },
    "negative": {
        "wraps": "The index counts from the end, so −1 is the last cell.",
        "error": "The call is refused.",
        "dropped": "The update is skipped, with no error.",
        "clipped": "The update goes to the first cell, with no error.",
    },
    "out-of-range": {
        "error": "The call is refused.",
        "dropped": "The update is skipped, with no error.",
        "clipped": "The update goes to the last cell, with no error.",
        "wraps": "The index is taken modulo the size of the axis.",
        "unchecked": _UNCHECKED,
    },
    "old-value": {
        "replaced": "An update takes the place of the old value.",
        "used": "The old value takes part in the arithmetic.",
        "left out": "A cell that is hit gets the reduction of its updates alone. The others are unchanged.",
        "no target": "The op makes its own result, and cells that no update reaches hold a fill value.",
    },
    "broadcasting": {
        "none": "There must be an update for each destination.",
        "scalar": "A single number may stand for all the updates, but an array is not broadcast.",
        "updates": "The updates broadcast to the shape that the index selects.",
        "index too": "The index broadcasts against the target as well, so one entry can write a whole row.",
        "repeats": "Updates that are too few are used again from the start.",
    },
    "nan": {
        "spreads": "An update that is NaN makes the cell NaN.",
        "skipped": "An update that is NaN is ignored.",
        "either": "The specification is silent and engines disagree. The reference spreads NaN and "
        "marks the cell.",
    },
}
# The usual surprises, which raise no error.
SILENT = {
    "any one",
    "dropped",
    "clipped",
    "unchecked",
    "left out",
    "index too",
    "repeats",
    "skipped",
    "either",
}


def _finding(row: Row, column: str) -> Finding | None:
    """What the reference does, but for a call on which the real framework writes where it should not."""
    found = findings(row)[column]
    if found and found.word == "error":
        case = Case(from_text(found.text), load(framework_of(row.op)).ask)
        if any(entry.corrupts and entry.covers(case) for entry in DEPARTURES):
            return found._replace(word="unchecked")
    return found


def _words(row: Row) -> list[str | None]:
    return [found and found.word for found in findings(row).values()]


def _shown_rows() -> list[Row]:
    """An in-place form that behaves like its op shares that op's row."""
    twins = {row: Row(OPS[row.op].entry.twin_of or row.op, row.arguments, row.mode) for row in ROWS}
    return [row for row, twin in twins.items() if row == twin or _words(row) != _words(twin)]


def _label(column: str, word: str, framework: str) -> str:
    return f"{column}-{word.replace(' ', '-')}-{framework}"


def overview() -> str:
    def cell(row: Row, column: str) -> str:
        if (found := _finding(row, column)) is None:
            return "–"
        link = f"{{ref}}`{found.word} <{_label(column, found.word, framework_of(row.op))}>`"
        return f"[{link}]{{.silent}}" if found.word in SILENT else link

    def name(row: Row) -> str:
        return op_link(row.op) + "".join(f" [`{part}`]{{.mode}}" for part in row.mode.split(", ") if part)

    rows = [[name(row), *(cell(row, column) for column in HEADINGS)] for row in _shown_rows()]
    return table(["Op", *HEADINGS.values()], rows, "compact sortable")


def _examples(column: str) -> str:
    groups: dict[tuple[str, str], list[tuple[Row, Finding]]] = defaultdict(list)
    for row in _shown_rows():
        if found := _finding(row, column):
            groups[found.word, framework_of(row.op)].append((row, found))
    parts = []
    for word in sorted({word for word, _ in groups}, key=list(MEANINGS[column]).index):
        parts += [f"## {word.capitalize()}", MEANINGS[column][word]]
        for framework in FRAMEWORKS:
            if group := groups.get((word, framework)):
                names = [op_link(row.op) + (f" with `{row.mode}`" if row.mode else "") for row, _ in group]
                parts += [f"({_label(column, word, framework)})=\n### {TITLES[framework]}"]
                parts += [f"{{.op-list}}\n{', '.join(names)}", call_figure(parse(group[0][1].text)[0])]
    return blocks(parts)


duplicates, negative, out_of_range, old_value, broadcasting, nan = (partial(_examples, c) for c in HEADINGS)
