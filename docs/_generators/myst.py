"""Pieces of MyST text that the comparison pages share."""

from collections.abc import Iterable, Sequence

from scatter_ref import explain
from scatter_ref.calltext import format_calls
from scatter_ref.catalog import OPS
from scatter_ref.core.call import Call

TITLES = {op.name.partition(".")[0]: op.entry.framework.title for op in OPS.values()}


def blocks(parts: Iterable[str]) -> str:
    return "\n\n".join(parts) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], classes: str = "compact") -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([f"{{{' '.join(f'.{name}' for name in classes.split())}}}", *lines])


def figure(call: Call) -> str:
    refused = explain(call.op, *call.args, **call.kwargs).error is not None
    return "\n".join(["```{scatter-figure}", *[":refused:"] * refused, "", format_calls([call]), "```"])


def op_link(op: str) -> str:
    return f"{{scatter-op}}`{op}`"
