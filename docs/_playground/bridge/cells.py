"""The calls' small arrays and numbers as grids of cells, and the text after one cell is changed."""

import ast
import contextlib
import copy
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from scatter_ref.calltext import CallTextError, parse_value
from scatter_ref.calltext.formatting import spell
from scatter_ref.catalog import OPS
from scatter_ref.core.call import Call
from scatter_ref.draw.words.numbers import number

from .arguments import named, with_argument
from .rewriting import Patch, replacing, rewrite

MOST_CELLS = 100
_LITERALS = {"torch": "tensor", "paddle": "to_tensor", "tf": "constant", "jnp": "array", "np": "array"}
# A call's number, an argument's name, and which item of it where it is a tuple.
Place = tuple[int, str, int | None]


def grids(calls: Sequence[Call]) -> list[dict[str, Any]]:
    """Calls that give equal values in one role share a grid. A larger array has no `cells`."""
    found: dict[object, dict[str, Any]] = {}
    for n, call in enumerate(calls):
        roles = {name: role for role, name in vars(OPS[call.op].entry.names).items()}
        for name, item, value in _values(call):
            if (cells := _cells(value)) is None:
                continue
            texts = [_text(cell) for cell in cells.flat] if cells.size <= MOST_CELLS else None
            label = name if item is None else f"{name}[{item}]"
            grid = {"name": label, "shape": cells.shape, "cells": texts, "places": []}
            key = (roles.get(name, name), item, cells.shape, str(cells.dtype), str(texts))
            found.setdefault(key, grid)["places"].append((n, name, item))
    return sorted(found.values(), key=lambda grid: not grid["shape"])


def _has_items(value: Any) -> bool:
    return type(value) is tuple or (type(value) is list and any(isinstance(v, np.ndarray) for v in value))


def _values(call: Call) -> Iterator[tuple[str, int | None, Any]]:
    for name, value in named(call).items():
        if _has_items(value):
            yield from ((name, item, part) for item, part in enumerate(value[:8]))
        elif name not in OPS[call.op].entry.modes:
            yield name, None, value


def _cells(value: Any) -> np.ndarray | None:
    """A list becomes an array of objects, so that each number stays as it was typed."""
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value) if value.size else None
    if type(value) in (list, int, float, complex):
        cells = np.array(value, object)
        if cells.size and all(isinstance(cell, int | float | complex) for cell in cells.flat):
            return cells
    return None


def _text(cell: Any) -> str:
    return number(cell, exact=True) if isinstance(cell, np.generic) else spell(cell)


def edit(
    text: str, calls: Sequence[Call], places: Sequence[Place], cell: int, value: str
) -> tuple[str, list[Call]]:
    typed, wanted = _number(value), list(calls)
    for n, name, item in places:
        old = (
            {(a, b): given for a, b, given in _values(calls[n])}.get((name, item)) if n < len(calls) else None
        )
        if (cells := _cells(old)) is None or cell >= cells.size:
            raise ValueError(f"The text no longer has this cell of {name}.")
        new, whole = _changed(name, old, cells, cell, typed), named(calls[n])[name]
        if item is not None:
            new = type(whole)([*whole[:item], new, *whole[item + 1 :]])
        wanted[n] = with_argument(wanted[n], name, new)
    assert cells is not None

    def guesses(nodes: list[ast.AST]) -> Iterator[list[Patch]]:
        inner = {item for node in nodes if isinstance(node, ast.List) for item in node.elts}
        literals = [
            leaves[cell]
            for node in nodes
            if node not in inner
            and (leaves := _leaves(node, cells.shape))
            and _reads_as(leaves[cell], cells, cell)
        ]
        patches = [replacing(leaf, spell(typed)) for leaf in literals]
        if len(patches) > 1:
            yield patches
        yield from ([patch] for patch in patches)
        # Writing out only the constructor keeps later calls tied to the results of earlier ones.
        for node in nodes:
            if isinstance(node, ast.Call) and (written := _written_out(node, cells, cell, typed)):
                yield [replacing(node, written)]

    return rewrite(text, wanted, guesses, settled=places[-1][0] + 1)


def _written_out(node: ast.Call, cells: np.ndarray, cell: int, typed: int | float | complex) -> str | None:
    """For a constructor such as `torch.zeros(3)` that gives `cells`, the same framework's literal array."""
    source = ast.unparse(node)
    prefix = source.partition(".")[0]
    with contextlib.suppress(CallTextError):
        if prefix in _LITERALS and cells.dtype != object and spell(parse_value(source)) == spell(cells):
            values = _changed("", cells, cells, cell, typed).tolist()
            return f"{prefix}.{_LITERALS[prefix]}({spell(values)}, dtype={prefix}.{cells.dtype})"
    return None


def _number(text: str) -> int | float | complex:
    with contextlib.suppress(CallTextError):
        if isinstance(value := parse_value(text), int | float | complex):
            return value
    raise ValueError("A cell takes one number, such as 3, -0.5, nan or True.")


def _changed(name: str, old: Any, cells: np.ndarray, cell: int, typed: int | float | complex) -> Any:
    new = copy.copy(cells)
    with contextlib.suppress(OverflowError, ValueError, TypeError), np.errstate(all="ignore"):
        new.flat[cell] = typed
        if new.dtype == object:
            return new.tolist()
        if new.dtype.kind in "fc" or new.flat[cell].item() == typed:
            return new if isinstance(old, np.ndarray) else new[()]
    raise ValueError(f"{name} is {cells.dtype}, which cannot hold {spell(typed):.24}.")


def _leaves(node: ast.AST, shape: tuple[int, ...]) -> list[ast.expr]:
    """The items of nested lists of this shape, or none."""
    level = [node] if isinstance(node, ast.expr) else []
    for size in shape:
        if not all(isinstance(part, ast.List | ast.Tuple) and len(part.elts) == size for part in level):
            return []
        level = [item for part in level for item in getattr(part, "elts", ())]
    return level


def _reads_as(leaf: ast.expr, cells: np.ndarray, cell: int) -> bool:
    """Whether this may be where the cell's value is written. Only a parse can tell for `nan` or `1 / 3`."""
    try:
        written = ast.literal_eval(leaf)
        return (
            isinstance(written, int | float | complex) and np.array(written, cells.dtype) == cells.flat[cell]
        )
    except (ValueError, TypeError, OverflowError):
        return cells.ndim > 0
