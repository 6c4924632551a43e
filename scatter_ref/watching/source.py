"""Read the statement that a watched call was made by, where its source is at hand."""

import ast
import functools
import linecache
import textwrap
from dataclasses import dataclass

from ..catalog import FRAMEWORKS, OPS, scatters
from ..catalog.call import Call
from ..catalog.statement import Statement, is_changed_in_place, read_statement
from .places import Line, Location, Position


@dataclass
class _File:
    """`nodes` has each call and subscript under the place where it ends, with the statement around it."""

    nodes: dict[tuple[int | None, int | None], tuple[ast.stmt, ast.expr]]
    spans: dict[int, range]
    modules: set[str]


def statement_at(place: Location, call: Call) -> Statement:
    """What the source says, or else what the call's hook could tell without it."""
    if place.position is None or place.within:
        return call.statement
    found = _statement(place.at.file, place.position, call.op, tuple(call.parameters))
    return found if found.source else call.statement


@functools.lru_cache(maxsize=4096)
def changes_a_copy(file: str, position: Position) -> bool:
    """For a subscript that is being read, whether its statement only writes into the result."""
    whole, node = _parsed(file).nodes.get(position[:2], (None, None))
    return isinstance(node, ast.Subscript) and whole is not None and is_changed_in_place(whole, node)


@functools.lru_cache(maxsize=4096)
def source_of(line: Line) -> tuple[Line, str]:
    """The first line and the text of the whole statement that a line is part of."""
    if line.file.lower().endswith(".onnx"):
        return line, ""
    span = _parsed(line.file).spans.get(line.line, range(line.line, line.line + 1))
    text = "\n".join(linecache.getline(line.file, number).rstrip() for number in span)
    return Line(line.file, span.start), textwrap.dedent(text).strip()


@functools.lru_cache(maxsize=4096)
def _statement(file: str, position: Position, op: str, parameters: tuple[str, ...]) -> Statement:
    parsed, declared = _parsed(file), OPS[op]
    if position[:2] not in parsed.nodes:
        return Statement()
    whole, node = parsed.nodes[position[:2]]
    is_write = declared in scatters(declared.entry.framework.name)
    if isinstance(node, ast.Subscript) and is_write == isinstance(node.ctx, ast.Load):
        return Statement()
    if position.is_shown and isinstance(whole, ast.Expr):
        whole = ast.Return(whole.value)
    return read_statement(whole, node, declared, parameters, parsed.modules.__contains__)


@functools.lru_cache(maxsize=8)
def _parsed(file: str) -> _File:
    # A notebook has its imports in another cell.
    usual = {name for framework in FRAMEWORKS.values() for name in (framework.name, *framework.imports)}
    parsed = _File({}, {}, usual - {"tensor"})
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError, RecursionError):
        return parsed
    pending: list[tuple[ast.AST, ast.stmt]] = [(statement, statement) for statement in tree.body]
    while pending:
        node, whole = pending.pop()
        if isinstance(node, ast.stmt):
            whole = node
            if not hasattr(node, "body") and not isinstance(node, ast.Match):
                span = range(node.lineno, (node.end_lineno or node.lineno) + 1)
                parsed.spans.update(dict.fromkeys(span, span))
        if isinstance(node, ast.Call | ast.Subscript):
            parsed.nodes[node.end_lineno, node.end_col_offset] = whole, node
        elif isinstance(node, ast.alias):
            parsed.modules.add((node.asname or node.name).partition(".")[0])
        pending += [(child, whole) for child in ast.iter_child_nodes(node)]
    return parsed
