"""The program's source files, parsed."""

import ast
import functools
import linecache
import textwrap
from dataclasses import dataclass

from ..catalog import FRAMEWORKS
from .places import Line


@dataclass
class SourceFile:
    """`nodes` has each call and subscript under the place where it ends, with the statement around it."""

    nodes: dict[tuple[int | None, int | None], tuple[ast.stmt, ast.expr]]
    spans: dict[int, range]
    modules: set[str]


@functools.lru_cache(maxsize=4096)
def source_of(line: Line) -> tuple[Line, str]:
    """The first line and the text of the whole statement that a line is part of."""
    if line.file.lower().endswith(".onnx"):
        return line, ""
    span = parse_file(line.file).spans.get(line.line, range(line.line, line.line + 1))
    text = "\n".join(linecache.getline(line.file, number).rstrip() for number in span)
    return Line(line.file, span.start), textwrap.dedent(text).strip()


@functools.lru_cache(maxsize=8)
def parse_file(file: str) -> SourceFile:
    # A notebook has its imports in another cell.
    usual = {name for framework in FRAMEWORKS.values() for name in (framework.name, *framework.imports)}
    parsed = SourceFile({}, {}, usual - {"tensor"})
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
