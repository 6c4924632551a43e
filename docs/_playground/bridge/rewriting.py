"""Make a text say something else, and keep its names, comments and layout wherever that is possible.

A control knows the calls that it wants. It guesses at small changes to the text, and a guess is taken only if
the text then parses to those calls. If none does, the calls are written afresh.
"""

import ast
import contextlib
import itertools
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from scatter_ref.calltext import CallTextError, format_calls, parse
from scatter_ref.core.call import Call

_MOST_GUESSES = 24


class Patch(NamedTuple):
    """New text for what lies between two places, each a line from 1 and a byte in it, as `ast` counts."""

    start: tuple[int, int]
    end: tuple[int, int]
    text: str


def end_of(node: ast.expr | ast.keyword) -> tuple[int, int]:
    assert node.end_lineno is not None and node.end_col_offset is not None
    return node.end_lineno, node.end_col_offset


def replacing(node: ast.expr, text: str) -> Patch:
    return Patch((node.lineno, node.col_offset), end_of(node), text)


def rewrite(
    text: str,
    wanted: Sequence[Call],
    guesses: Callable[[list[ast.AST]], Iterable[Sequence[Patch]]],
    settled: int,
) -> tuple[str, list[Call]]:
    """Only the first `settled` calls must come out as wanted, because later ones may use their results."""
    goal = format_calls(wanted[:settled])
    # A pasted session is call text, but not Python.
    with contextlib.suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
        for patches in itertools.islice(guesses(list(ast.walk(ast.parse(text)))), _MOST_GUESSES):
            with contextlib.suppress(CallTextError):
                calls = parse(patched := _patched(text, patches))
                if len(calls) == len(wanted) and format_calls(calls[:settled]) == goal:
                    return patched, calls
    fresh = format_calls(wanted)
    return fresh, parse(fresh)


def _patched(text: str, patches: Sequence[Patch]) -> str:
    data = text.encode()
    starts = [0, 0, *itertools.accumulate(map(len, data.splitlines(keepends=True)))]
    for (line, column), (end_line, end_column), new in sorted(patches, reverse=True):
        data = data[: starts[line] + column] + new.encode() + data[starts[end_line] + end_column :]
    return data.decode()
