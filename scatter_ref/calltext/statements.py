"""Read the lines of call text in order."""

import ast
import contextlib
import itertools
import keyword
import operator
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..catalog import FRAMEWORKS
from ..catalog.call import Call
from ..core.arrays import Array
from ..core.rules import listed
from .arithmetic import Number, binary
from .constructors import whole
from .errors import Advice, CallTextError, Notice, Unknown
from .expressions import Evaluator
from .limits import Budget
from .methods import SOME_DEVICE
from .outputs import use_output
from .plain import read_sequence
from .skipping import skip
from .source import Source
from .spellings import canonical, subscript_op
from .subscripts import as_assigned, as_meant
from .values import BARE, Symbol, Tensor, unwrap

# A block under one of these computes what it would without it.
_NEUTRAL_CONTEXTS = re.compile(
    r"(tf|torch)\.(cuda\.)?device|tf\.(GradientTape|name_scope)|jax\.default_device"
    r"|(torch|paddle)\.(no_grad|enable_grad|inference_mode)"
)


class Reading(NamedTuple):
    """A text's calls, and what whoever sees them must be told of how it was read."""

    calls: list[Call]
    notices: list[Notice]


def parse(text: str, **options: Any) -> list[Call]:
    """The calls alone, for a text that is known to give `read` nothing to say."""
    return read(text, **options).calls


def read(
    text: str,
    *,
    compare: str | None = None,
    framework: str | None = None,
    arrays: Mapping[str, Array] | None = None,
) -> Reading:
    """Read the calls in `text`, of which there is at least one, or raise `CallTextError`.

    `compare`, such as "a=1 | a=2", repeats a single call with other keywords. `framework` says whose method
    `x.scatter(...)` is where the constructors do not. `arrays` are variables that the text may use.
    """
    if framework is not None and framework not in FRAMEWORKS:
        raise CallTextError(f"the framework is {listed(FRAMEWORKS)}, not {framework!r}")
    with _reading(text, framework, arrays) as evaluator:
        try:
            return _calls(evaluator, compare)
        except CallTextError:
            if evaluator.recorder.calls or not evaluator.has_subscripted:
                raise
            # Beside another op, `x[index]` only computes an argument. Alone, it is the call.
            with contextlib.suppress(CallTextError), _reading(text, framework, arrays) as again:
                again.records_subscripts = True
                reading = _calls(again, compare)
                if all(call.op == call.declared.entry.framework.subscript for call in reading.calls):
                    return reading
            raise


def _calls(evaluator: Evaluator, compare: str | None) -> Reading:
    calls = evaluator.recorder.calls
    try:
        _read_all(evaluator, evaluator.source.tree().body)
    except CallTextError as error:
        error.calls, error.notices = calls, sorted(set(evaluator.notices)) if calls else []
        raise
    if evaluator.skipped and not calls:
        raise evaluator.skipped[0]
    if not calls:
        raise CallTextError("there is no call of an op, such as torch.scatter(x, 0, index, src)")
    calls = calls if compare is None else _variants(evaluator, compare)
    return Reading(calls, sorted(set(evaluator.notices)))


def parse_value(text: str, *, arrays: Mapping[str, Array] | None = None) -> Any:
    """Read one array, list or number, as it would stand after `name =`."""
    with _reading(text, None, arrays) as evaluator:
        match evaluator.source.tree().body:
            case [ast.Expr(value=node)]:
                with evaluator.at(node):
                    value = evaluator.value(node)
                    if evaluator.stand_ins:
                        raise CallTextError("this gives other values on each run", advice=Advice.LOAD_ARRAYS)
                    evaluator.maker.read(value)
                    evaluator.recorder.settle()
                    return unwrap(value)
    raise CallTextError("this takes one value, such as [1, 2, 3]")


def read_values(text: str, *, arrays: Mapping[str, Array] | None = None) -> dict[str, Any]:
    """Read `name = value` lines, and give each array, list or number by its name."""
    with _reading(text, None, arrays) as evaluator:
        statements = evaluator.source.tree().body
        _read_all(evaluator, statements)
        if evaluator.skipped:
            raise evaluator.skipped[0]
        if evaluator.stand_ins:
            raise CallTextError("a random value gives no example", advice=Advice.LOAD_ARRAYS)
        evaluator.recorder.settle()
        return {
            name: unwrap(value)
            for name, value in evaluator.names.items()
            if not isinstance(value, Symbol | str)
        }


@contextlib.contextmanager
def _reading(text: str, framework: str | None, arrays: Mapping[str, Array] | None) -> Iterator[Evaluator]:
    supplied = {name: np.asarray(array) for name, array in (arrays or {}).items()}
    budget = Budget(sum(array.size for array in supplied.values()))
    names = {name: Tensor(array.copy, BARE) for name, array in supplied.items()}
    # Values overflow and convert silently, as they do in the frameworks.
    with np.errstate(all="ignore"):
        yield Evaluator(Source(text), dict(names), budget, FRAMEWORKS[framework] if framework else BARE)


def _read_all(evaluator: Evaluator, statements: list[ast.stmt]) -> None:
    for statement, following in itertools.zip_longest(statements, statements[1:]):
        if isinstance(statement, ast.If | ast.With) and _runs_plainly(evaluator, statement):
            _read_all(evaluator, statement.body)
            continue
        evaluator.statement = statement
        ends_line = following is None or following.lineno != statement.end_lineno
        try:
            with evaluator.at(statement):
                if not (ends_line and use_output(evaluator, statement)):
                    _read(evaluator, statement)
        except Unknown as error:
            with evaluator.at(statement):
                skip(evaluator, statement, error)


def _runs_plainly(evaluator: Evaluator, statement: ast.stmt) -> bool:
    """Whether this is a block whose body runs once, as it would on its own."""
    match statement:
        case ast.If(test=ast.Compare(ast.Name(id="__name__"), [ast.Eq()], [ast.Constant(value="__main__")])):
            return True
        case ast.With(items=items):
            if any(
                item.optional_vars and ast.unparse(item.optional_vars) in evaluator.names for item in items
            ):
                return False
            contexts = [item.context_expr for item in items]
            with contextlib.suppress(Unknown):
                functions = [
                    evaluator.evaluate(c.func) if isinstance(c, ast.Call) else None for c in contexts
                ]
                return all(isinstance(f, Symbol) and _NEUTRAL_CONTEXTS.fullmatch(f.path) for f in functions)
    return False


def _read(evaluator: Evaluator, statement: ast.stmt) -> None:
    match statement:
        case ast.Import(names=aliases):
            for alias in aliases:
                path = alias.name if alias.asname else alias.name.partition(".")[0]
                evaluator.names[alias.asname or path] = Symbol(canonical(path))
        case ast.ImportFrom(module=module, names=aliases):
            for alias in aliases:
                if alias.name == "*":
                    raise ValueError("`import *` hides where functions come from; import them by name")
                evaluator.names[alias.asname or alias.name] = Symbol(canonical(f"{module}.{alias.name}"))
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=shown)):
            for node in shown:
                kinds = set(map(type, ast.walk(node)))
                evaluator.has_subscripted |= ast.Subscript in kinds
                if kinds & {ast.Call, ast.NamedExpr} or (
                    evaluator.records_subscripts and ast.Subscript in kinds
                ):
                    evaluator.value(node)
        case ast.Expr(value=node):
            evaluator.value(node)
        case ast.Assign(targets=[ast.Name(id="device")], value=ast.Call() | ast.IfExp() as node):
            evaluator.names["device"] = "cpu" if ast.unparse(node).endswith(".device('cpu')") else SOME_DEVICE
        case ast.Assign(targets=targets, value=node):
            value = evaluator.value(node)
            for target in targets:
                _assign(evaluator, target, value)
        case ast.AnnAssign(target=target, value=ast.expr() as node):
            _assign(evaluator, target, evaluator.value(node))
        case ast.AugAssign(target=ast.Subscript() as target, op=ast.Add(), value=node):
            _assign_at(evaluator, target, evaluator.value(node), adds=True)
        case ast.AugAssign():
            raise Unknown("among in-place operators, only a[i] += v is supported")
        case ast.Pass():
            pass
        case _:
            word = re.split(r"\W", evaluator.source.lines[statement.lineno - 1].strip())[0]
            what = f"`{word}`" if keyword.iskeyword(word) else "this"
            raise Unknown(f"{what} is not call text, which has only imports, assignments and calls")


def _assign(evaluator: Evaluator, target: ast.expr, value: Any) -> None:
    match target:
        case ast.Name(id=name):
            evaluator.names[name] = value
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            if any(isinstance(part, ast.Starred) for part in parts):
                raise Unknown("assigning to a starred name is not supported")
            values = read_sequence(evaluator.maker, value)
            if len(values) != len(parts):
                raise ValueError(f"there are {len(parts)} names for {len(values)} values")
            for part, item in zip(parts, values, strict=True):
                _assign(evaluator, part, item)
        case ast.Subscript():
            _assign_at(evaluator, target, value, adds=False)
        case ast.Attribute(attr="requires_grad" | "stop_gradient"):
            pass
        case _:
            raise Unknown("only a name, or a[i], can be assigned to")


def _assign_at(evaluator: Evaluator, target: ast.Subscript, value: Any, adds: bool) -> None:
    array, index = evaluator.value(target.value), evaluator.value(target.slice)
    if isinstance(index, Tensor) and isinstance(array, list) and index.array.ndim == 0:
        index = whole(index)
    is_item = type(index) is int or (isinstance(index, slice) and isinstance(value, list | tuple | Tensor))
    if isinstance(array, list) and is_item:
        _assign_in_list(evaluator, array, index, value, adds, target.lineno)
    else:
        evaluator.recorder.settle()
        value = as_assigned(array, index, value)
        op, index = subscript_op(array, as_meant(array, index), adds)
        evaluator.record(Call(op, (array, index, value)), target, writes=True)
    evaluator.done.add(target)


def _assign_in_list(
    evaluator: Evaluator, items: list[Any], index: Any, value: Any, adds: bool, line: int
) -> None:
    """Do what Python does. It is also a call of NumPy's op, if that gives the same."""
    changed = list(items)
    if adds and not (type(index) is int and isinstance(items[index], Number)):
        raise Unknown("`+=` can add only to a number in a list", "Make the list an array")
    if isinstance(index, slice):
        changed[index] = read_sequence(evaluator.maker, value)
    elif -len(items) <= index < len(items):
        changed[index] = binary(operator.add, items[index], value, evaluator.maker) if adds else value
    try:
        before, after = (evaluator.maker.read(state) for state in (items, changed))
        is_op = (before.shape, before.dtype) == (after.shape, after.dtype)
    except ValueError:
        is_op = False
    if is_op:
        op, _ = subscript_op(None, index, adds)
        evaluator.recorder.record(Call(op, (items, index, value)), line, writes=False)
    elif isinstance(index, int) and not -len(items) <= index < len(items):
        raise IndexError("this is past the end of the list")
    items[:] = changed


def _variants(evaluator: Evaluator, compare: str) -> list[Call]:
    recorder = evaluator.recorder
    if len(recorder.calls) > 1:
        raise CallTextError(f"compare repeats a single call, but there are {len(recorder.calls)}")
    base = recorder.calls.pop()
    for part in compare.split("|"):
        try:
            evaluator.source = Source(f"keywords({part}\n)")
            match evaluator.source.tree().body:
                case [ast.Expr(value=ast.Call(func=ast.Name(), args=[]) as node)]:
                    with evaluator.at(node):
                        recorder.add(base.replace(**evaluator.arguments(node)[1]))
                case _:
                    raise CallTextError("each part must be keyword arguments, such as overwrite=False")
        except CallTextError as error:
            reason = f"in the compare part {part.strip()!r:.60}, {error.reason}"
            raise CallTextError(reason, error.remedy, error.advice) from None
    return recorder.calls
