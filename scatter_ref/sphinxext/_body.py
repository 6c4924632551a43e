"""Run the body of a `scatter-python`, and explain its closing statements."""

import __future__

import ast
import copy
from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ..catalog import FRAMEWORKS, OPS
from ..draw import Drawable
from ..explanation import compare, explain
from ..movement import is_tensor
from ._closing import maker_of, names_read, split, variable_in

FILE = "<scatter-python>"
_VALUE = "__scatter_value__"
_NOT_DRAWABLE = (
    "The last line must be a call, an expression of arrays, a variable that one of these was assigned to, "
    "or what sr.explain or sr.compare returns."
)


class _Call(NamedTuple):
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def make(self) -> Any:
        return self.function(*self.args, **self.kwargs)


class Body:
    """`statement` is the one that is being run or explained."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._names: dict[str, Any] = {"__name__": "__main__"}
        self._flags = 0
        self.statement: ast.stmt | None = None

    def drawables(self) -> list[Drawable]:
        """The closing statements run on copies only, so each sees the same arrays."""
        leading, closing = split(ast.parse(self._source, FILE).body)
        makers = {
            name: maker_of(name, [*leading, *closing[:n]])
            for n, statement in enumerate(closing)
            if (name := variable_in(statement))
        }
        explained = {}
        for self.statement in leading:
            if self.statement in makers.values():
                explained[self.statement] = self._explain_and_run(self.statement)
            else:
                self._run(self.statement)
        shown = [*filter(None, makers.values()), *(each for each in closing if not variable_in(each))]
        drawn: list[Drawable] = []
        for statement in closing:
            self.statement = statement
            if not (name := variable_in(statement)):
                drawn += self._explained(statement, self._call_in(statement))
            elif isinstance(
                value := self._evaluate(ast.copy_location(ast.Name(name, ast.Load()), statement)), Drawable
            ):
                drawn.append(value)
            elif (maker := makers[name]) is None:
                raise TypeError(_NOT_DRAWABLE)
            # The figure of a result shows its inputs too.
            elif maker in explained and not any(name in names_read(s) for s in shown if s is not maker):
                self.statement = maker
                if isinstance(outcome := explained.pop(maker), Exception):
                    raise outcome
                drawn += outcome
        if not drawn:
            raise TypeError(_NOT_DRAWABLE)
        return drawn

    def _explain_and_run(self, statement: ast.stmt) -> list[Drawable] | Exception:
        """A failure to explain waits, as the statement's value may turn out to be a figure itself."""
        call = self._call_in(statement)
        outcome: list[Drawable] | Exception
        try:
            outcome = [] if call and call.function in (explain, compare) else self._explained(statement, call)
        except Exception as error:
            outcome = error
        is_refused = isinstance(outcome, list) and any(getattr(each, "error", None) for each in outcome)
        if call is not None:
            # Its arguments were evaluated once, and may be random.
            self._names[_VALUE] = None if is_refused else call.make()
            statement = copy.copy(statement)
            vars(statement)["value"] = ast.copy_location(ast.Name(_VALUE, ast.Load()), statement)
        if call is not None or not is_refused:
            self._run(statement)
        return outcome

    def _call_in(self, statement: ast.stmt) -> _Call | None:
        """The call that the statement is, or assigns to variables, with its arguments evaluated."""
        match statement:
            case ast.Expr(ast.Call() as call) | ast.Assign([ast.Name() | ast.Tuple()], ast.Call() as call):
                pass
            case ast.AnnAssign(ast.Name(), _, ast.Call() as call):
                pass
            case _:
                return None
        self._names[_VALUE] = lambda function, /, *args, **kwargs: _Call(function, args, kwargs)
        deferred = ast.Call(ast.Name(_VALUE, ast.Load()), [call.func, *call.args], call.keywords)
        return self._evaluate(ast.copy_location(deferred, call))

    def _explained(self, statement: ast.stmt, call: _Call | None) -> list[Drawable]:
        if call is None:
            return [self._explained_subscript(statement) or self._explained_expression(statement)]
        if call.function is compare:
            call.make()
            return list(call.args)
        return [
            call.make() if call.function is explain else explain(call.function, *call.args, **call.kwargs)
        ]

    def _explained_expression(self, statement: ast.stmt) -> Drawable:
        """As a function of its arrays, which has the expression's text for a name."""
        match statement:
            case ast.Assign([ast.Subscript(result)]) | ast.AugAssign(ast.Subscript(result) | result):
                shown: ast.AST = statement
                code = f"{ast.unparse(statement)}; return {ast.unparse(result)}"
            case ast.Expr(result) | ast.Assign(_, result) | ast.AnnAssign(_, _, ast.expr() as result):
                shown, code = result, f"return {ast.unparse(result)}"
            case _:
                raise TypeError(_NOT_DRAWABLE)
        arrays = [name for name in names_read(shown) if is_tensor(self._names.get(name))]
        if not arrays:
            if isinstance(figure := self._evaluate(result), Drawable):
                return figure
            raise TypeError(_NOT_DRAWABLE)
        made: dict[str, Callable[..., Any]] = {}
        exec(f"def function({', '.join(arrays)}): {code}", self._names, made)
        made["function"].__name__ = ast.unparse(shown)
        return explain(made["function"], *(self._names[name] for name in arrays))

    def _explained_subscript(self, statement: ast.stmt) -> Drawable | None:
        """As the catalog's op for `x[index]`, `x[index] = v` or `x[index] += v`, if there is one."""
        match statement:
            case ast.Assign([ast.Subscript() as subscript], value):
                op_of, values = attrgetter("assignment.sets"), [value]
            case ast.AugAssign(ast.Subscript() as subscript, ast.Add(), value):
                op_of, values = attrgetter("assignment.adds"), [value]
            case ast.Expr(ast.Subscript() as subscript) | ast.Assign(_, ast.Subscript() as subscript):
                op_of, values = attrgetter("subscript"), []
            case _:
                return None
        target = self._evaluate(subscript.value)
        framework = FRAMEWORKS.get(type(target).__module__.partition(".")[0])
        op = OPS.get(op_of(framework)) if framework else None
        if not (op and op.entry.fit and op.entry.fit.form == "expression"):
            return None
        self._names[_VALUE] = np.s_
        key = ast.Subscript(ast.Name(_VALUE, ast.Load()), subscript.slice, ast.Load())
        index = self._evaluate(ast.copy_location(key, subscript))
        parts = index if isinstance(index, tuple) else [index]
        # Slices alone have no index to follow.
        if not values and not any(is_tensor(part) or isinstance(part, list) for part in parts):
            return None
        return explain(op.name, target, index, *map(self._evaluate, values))

    def _evaluate(self, node: ast.expr) -> Any:
        return eval(compile(ast.fix_missing_locations(ast.Expression(node)), FILE, "eval"), self._names)

    def _run(self, statement: ast.stmt) -> None:
        code = compile(ast.Module([statement], []), FILE, "exec", self._flags)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        exec(code, self._names)
