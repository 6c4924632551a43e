"""Give a variable the values that a session printed for it, where call text has no better ones."""

import ast
import contextlib
import re
from typing import Any

import numpy as np

from .errors import CallTextError, Notice, Unknown
from .expressions import Evaluator
from .memory import changeable
from .source import Source
from .values import BARE, Symbol, Tensor, Unread

_LABEL = re.compile(r"\s*(Out\[\d*\]:|Parameter containing:|[A-Za-z_][\w ]*[=:])?\s*")
# PyTorch prints four decimals.
_PRINTED_ERROR = 1e-3


def use_output(evaluator: Evaluator, statement: ast.stmt) -> bool:
    """Whether the statement only shows a variable, which now has the values that were printed."""
    line = statement.end_lineno or statement.lineno
    name, output = _shown_name(statement), evaluator.source.outputs.get(line)
    if name is None or not output or isinstance(known := evaluator.names.get(name), Symbol):
        return False
    evaluator.recorder.settle()
    if (printed := _read(evaluator, "\n".join(output))) is None:
        return False
    try:
        evaluator.memory.check(name, known)
    except Unknown:
        _bind(evaluator, name, printed, [known])
    else:
        if name not in evaluator.names or isinstance(known, Unread):
            _bind(evaluator, name, printed, known.holds if known else [])
        elif not _replace_stand_in(evaluator, name, printed):
            return False
    evaluator.notices.append(Notice(line + 1, f"{name} takes the values printed here, to the digits shown"))
    return True


def _shown_name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Expr(value=ast.Name(id=name)):
            return name
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=arguments, keywords=[])):
            match arguments:
                case [ast.Name(id=name)] | [ast.Constant(value=str()), ast.Name(id=name)]:
                    return name
                case [ast.JoinedStr(values=[ast.Constant(), ast.FormattedValue(value=ast.Name(id=name))])]:
                    return name
    return None


def _read(evaluator: Evaluator, output: str) -> Any:
    with contextlib.suppress(CallTextError):
        text = _LABEL.sub("", output, count=1)
        reader = Evaluator(Source(text), {}, evaluator.budget, BARE)
        match reader.source.tree().body:
            case [ast.Expr(value=node)]:
                value = reader.value(node)
                # `print` shows an array with no commas, and a list with them.
                if isinstance(value, list) and "," not in text:
                    with reader.at(node):
                        return reader.maker.array(value)
                return None if reader.recorder.calls or reader.stand_ins else value
    return None


def _bind(evaluator: Evaluator, name: str, printed: Any, sources: list[Any]) -> None:
    known = evaluator.names.get(name)
    if isinstance(known, Tensor) and isinstance(printed, Tensor) and printed.origin is BARE:
        printed = Tensor(printed.array.astype(known.array.dtype), known.origin)
    if isinstance(printed, Tensor):
        # A print shows neither the layout of an array nor what it is a view of.
        array = evaluator.memory.new(printed.array, in_order=False)
        printed = Tensor(array, printed.origin, printed.is_variable)
        for storage in changeable(sources):
            evaluator.memory.may_share(array, storage)
    evaluator.names[name] = printed


def _replace_stand_in(evaluator: Evaluator, name: str, printed: Any) -> bool:
    """Values that differ from the print, after a stand-in was made, are taken to come from it."""
    known = evaluator.names[name]
    if not evaluator.stand_ins:
        return False
    if not isinstance(known, Tensor):
        evaluator.names[name] = printed
        return bool(printed != known)
    values = evaluator.maker.read(printed)
    is_close = values.shape == known.array.shape and np.allclose(
        values.astype(complex), known.array.astype(complex), _PRINTED_ERROR, _PRINTED_ERROR, equal_nan=True
    )
    if is_close and known not in evaluator.stand_ins:
        return False
    if values.shape == known.array.shape and known.array.flags.writeable and values.ndim:
        known.array[...] = values
        evaluator.memory.written(known.array)
    else:
        _bind(evaluator, name, evaluator.maker.tensor(values), [known])
    if known in evaluator.stand_ins and known not in evaluator.used:
        evaluator.notices.remove(evaluator.stand_ins[known])
        evaluator.used.add(known)
    return True
