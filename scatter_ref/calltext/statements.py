"""Read the lines of call text in order."""

import ast
import contextlib
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..catalog import FRAMEWORKS, OPS
from ..core.arrays import Array
from ..core.call import Call
from ..core.rules import ScatterError, listed
from .constructors import Maker
from .errors import CallTextError
from .expressions import Evaluator
from .limits import Budget
from .plain import read_sequence
from .source import Source
from .spellings import canonical, subscript_op
from .values import Symbol, Tensor, unwrap


def parse(
    text: str,
    *,
    compare: str | None = None,
    framework: str | None = None,
    arrays: Mapping[str, Array] | None = None,
) -> list[Call]:
    """Read the calls in `text`, of which there is at least one, or raise `CallTextError`.

    `compare`, such as "a=1 | a=2", repeats a single call with other keywords. `framework` says whose method
    `x.scatter(...)` is where the constructors do not. `arrays` are variables that the text may use.
    """
    if framework is not None and framework not in FRAMEWORKS:
        raise CallTextError(f"the framework is {listed(FRAMEWORKS)}, not {framework!r}")
    with _reading(text, framework, arrays) as evaluator:
        calls = evaluator.recorder.calls
        try:
            for statement in evaluator.source.tree().body:
                with evaluator.at(statement):
                    _read(evaluator, statement)
        except CallTextError as error:
            error.calls = calls
            raise
        if not calls:
            raise CallTextError("there is no call of an op, such as torch.scatter(x, 0, index, src)")
        return calls if compare is None else _variants(evaluator, compare)


def parse_value(text: str, *, arrays: Mapping[str, Array] | None = None) -> Any:
    """Read one array, list or number, as it would stand after `name =`."""
    with _reading(text, None, arrays) as evaluator:
        match evaluator.source.tree().body:
            case [ast.Expr(value=node)]:
                with evaluator.at(node):
                    value = evaluator.value(node)
                    Maker(None, evaluator.budget).read(value)
                    evaluator.recorder.settle()
                    return unwrap(value)
    raise CallTextError("this takes one value, such as [1, 2, 3]")


@contextlib.contextmanager
def _reading(text: str, framework: str | None, arrays: Mapping[str, Array] | None) -> Iterator[Evaluator]:
    supplied = {name: np.asarray(array) for name, array in (arrays or {}).items()}
    budget = Budget(sum(array.size for array in supplied.values()))
    names = {name: Tensor(array.copy, None) for name, array in supplied.items()}
    # Values overflow and convert silently, as they do in the frameworks.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield Evaluator(Source(text), dict(names), budget, framework)


def _read(evaluator: Evaluator, statement: ast.stmt) -> None:
    match statement:
        case ast.Import(names=aliases):
            for alias in aliases:
                path = alias.name if alias.asname else alias.name.partition(".")[0]
                evaluator.names[alias.asname or path] = Symbol(canonical(path))
        case ast.ImportFrom(module=module, names=aliases):
            for alias in aliases:
                if alias.name == "*":
                    raise ValueError("`import *` hides whose functions these are; import them by name")
                evaluator.names[alias.asname or alias.name] = Symbol(canonical(f"{module}.{alias.name}"))
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=shown)):
            for node in shown:
                if any(isinstance(part, ast.Call) for part in ast.walk(node)):
                    evaluator.value(node)
        case ast.Expr(value=node):
            evaluator.value(node)
        case ast.Assign(targets=[ast.Name(id="device")], value=ast.Call() | ast.IfExp()):
            evaluator.names["device"] = "cpu"
        case ast.Assign(targets=targets, value=node):
            value = evaluator.value(node)
            for target in targets:
                _assign(evaluator, target, value)
        case ast.AnnAssign(target=target, value=ast.expr() as node):
            _assign(evaluator, target, evaluator.value(node))
        case ast.AugAssign(target=ast.Subscript() as target, op=ast.Add(), value=node):
            _assign_at(evaluator, target, evaluator.value(node), adds=True)
        case ast.AugAssign():
            raise ValueError("of the assignments with an operator, only a[i] += v is in the catalog")
        case _:
            raise ValueError("this is not call text, which has only imports, assignments and calls")


def _assign(evaluator: Evaluator, target: ast.expr, value: Any) -> None:
    match target:
        case ast.Name(id=name):
            evaluator.names[name] = value
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            values = read_sequence(evaluator.budget, value)
            if len(values) != len(parts):
                raise ValueError(f"there are {len(parts)} names for {len(values)} values")
            for part, item in zip(parts, values, strict=True):
                _assign(evaluator, part, item)
        case ast.Subscript():
            _assign_at(evaluator, target, value, adds=False)
        case ast.Attribute(attr="requires_grad" | "stop_gradient"):
            pass
        case _:
            raise ValueError("only a name, or a[i], can be assigned to")


def _assign_at(evaluator: Evaluator, target: ast.Subscript, value: Any, adds: bool) -> None:
    array = evaluator.value(target.value)
    op, index = subscript_op(array, evaluator.value(target.slice), adds)
    evaluator.recorder.record(op, [array, index, value], {}, target.lineno, writes=True)


def _variants(evaluator: Evaluator, compare: str) -> list[Call]:
    recorder = evaluator.recorder
    if len(recorder.calls) > 1:
        raise CallTextError(f"compare repeats a single call, but there are {len(recorder.calls)}")
    base = recorder.calls.pop()
    positional: list[str] = []
    with contextlib.suppress(ScatterError):
        positional = list(OPS[base.op].bind(base.args, base.kwargs).arguments)[: len(base.args)]
    for part in compare.split("|"):
        try:
            evaluator.source = Source(f"keywords({part}\n)")
            match evaluator.source.tree().body:
                case [ast.Expr(value=ast.Call(func=ast.Name(), args=[]) as node)]:
                    with evaluator.at(node):
                        changes = evaluator.arguments(node)[1]
                        args = list(base.args)
                        for name in changes.keys() & positional:
                            args[positional.index(name)] = changes.pop(name)
                        recorder.add(Call(base.op, tuple(args), base.kwargs | changes))
                case _:
                    raise CallTextError("each part is keywords, such as overwrite=False")
        except CallTextError as error:
            raise CallTextError(f"in the compare part {part.strip()!r:.60}, {error.cause}") from None
    return recorder.calls
