"""Call text: optional `name = value` lines, then one call for each panel. It is parsed, never executed."""

import ast
import math
import textwrap
from typing import Any

import numpy as np

from ..core.call import Call


class CallTextError(ValueError):
    """Text that is not call text. `line` and `column` count from 1."""

    def __init__(self, cause: str, line: int = 1, column: int = 1) -> None:
        super().__init__(f"line {line}, column {column}: {cause}")
        self.cause, self.line, self.column = cause, line, column


def parse(text: str, *, compare: str | None = None) -> list[Call]:
    """Read the calls in `text`. `compare`, such as "a=1 | a=2", repeats a single call with other keywords."""
    names: dict[str, Any] = {"nan": math.nan, "inf": math.inf}

    def value(node: ast.AST | None) -> Any:
        match node:
            case None:
                return None
            case ast.Constant():
                return node.value
            case ast.Name() if node.id in names:
                return names[node.id]
            case ast.UnaryOp(op=ast.USub()):
                return -value(node.operand)
            case ast.List():
                return [value(item) for item in node.elts]
            case ast.Tuple():
                return tuple(value(item) for item in node.elts)
            case ast.Call(func=ast.Name(id="array" | "slice" | "ScatterDimensionNumbers" as name)):
                import scatter_ref

                inner = call(node)
                make: Any = {"array": np.array, "slice": slice}.get(name)
                return (make or scatter_ref.jax.lax.ScatterDimensionNumbers)(*inner.args, **inner.kwargs)
        raise CallTextError("this is not a value", node.lineno, node.col_offset + 1)

    def call(node: Any) -> Call:
        kwargs = {keyword.arg: value(keyword.value) for keyword in node.keywords}
        return Call(ast.unparse(node.func), tuple(map(value, node.args)), kwargs)

    calls = []
    for statement in ast.parse(textwrap.dedent(text)).body:
        if isinstance(statement, ast.Assign):
            names[ast.unparse(statement.targets[0])] = value(statement.value)
        else:
            calls.append(call(statement.value))
    if compare is None:
        return calls
    variants = [call(ast.parse(f"f({part})", mode="eval").body) for part in compare.split("|")]
    return [Call(calls[0].op, calls[0].args, calls[0].kwargs | variant.kwargs) for variant in variants]
