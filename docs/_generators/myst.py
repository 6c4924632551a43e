"""Pieces of MyST text that the generators share."""

from collections.abc import Iterable, Sequence

from scatter_ref import explain
from scatter_ref.calltext import format_calls
from scatter_ref.catalog import FRAMEWORKS
from scatter_ref.core.call import Call

TITLES = {name: framework.title for name, framework in FRAMEWORKS.items()}


def blocks(parts: Iterable[str]) -> str:
    return "\n\n".join(parts) + "\n"


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], classes: str = "", align: str = "---"
) -> str:
    """`align` holds for every column but the first."""
    rule = ["---", *[align] * (len(header) - 1)]
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, rule, *rows)]
    attributes = [f"{{{' '.join(f'.{name}' for name in classes.split())}}}"] if classes else []
    return "\n".join([*attributes, *lines])


def figure(*lines: str) -> str:
    return "\n".join(["```{scatter-figure}", *lines, "```"])


def call_figure(call: Call) -> str:
    refused = explain(call.op, *call.args, **call.kwargs).error is not None
    return figure(*[":refused:"] * refused, "", format_calls([call]))


def op_link(op: str) -> str:
    return f"{{scatter-op}}`{op}`"
