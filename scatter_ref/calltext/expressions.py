"""Give each expression its value by walking the syntax tree. Only what is listed here can happen."""

import ast
import difflib
import inspect
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ..catalog import FRAMEWORKS, OPS
from ..catalog.call import Call
from ..catalog.statement import is_changed_in_place, read_statement
from ..core.framework import Framework
from . import arithmetic
from .constructors import CONSTRUCTORS, IGNORED_KEYWORDS, SYNONYMS, Maker, whole
from .errors import CallTextError, Notice, Raises, Undefined, Unknown, unsupported
from .jax_functions import REWRITES, Jitted, check_jitted, jit
from .limits import MAX_NESTING, Budget
from .memory import Memory
from .methods import ATTRIBUTES, METHODS, SOME_DEVICE, is_device
from .missing import exists, no_function
from .plain import PLAIN_FUNCTIONS, read_sequence, read_slice
from .recorder import Recorder
from .source import Source
from .spellings import (
    at_op,
    canonical,
    did_you_mean,
    function_op,
    method_names,
    method_ops,
    no_op,
    usual_meaning,
    which_is_meant,
)
from .stand_ins import STAND_INS, StandIns
from .subscripts import has_an_array, read_part
from .values import BARE, NUMPY, Symbol, Tensor, TopK, Unread, leaves, named_dtype, origin_of

_CONSTANTS = {
    **dict.fromkeys(("nan", "NaN"), math.nan),
    **dict.fromkeys(("inf", "Inf"), math.inf),
    "nanj": complex(0, math.nan),
    "infj": complex(0, math.inf),
    "pi": math.pi,
    "newaxis": None,
    # As in `x.to(device)`, pasted without the line that chose the device.
    "device": SOME_DEVICE,
    "Ellipsis": ...,
    "True_": True,
    "False_": False,
    "CLIP": "clip",
    "FILL_OR_DROP": "drop",
    "PROMISE_IN_BOUNDS": "promise_in_bounds",
}
_SYNTAX: dict[type[ast.AST], str] = {
    ast.BitAnd: "the operator `&`",
    ast.BitOr: "the operator `|`",
    ast.BitXor: "the operator `^`",
    ast.MatMult: "the operator `@`",
    ast.And: "`and`",
    ast.Or: "`or`",
    ast.Not: "`not`",
    ast.ListComp: "a list comprehension",
}


class Evaluator:
    """`names` holds the variables, and a `Symbol` for each imported name.

    `done` has the calls and assignments that were read, and `used` the stand-ins that a name has given.
    `has_subscripted` says that an `x[index]` was met, which is a call only with `records_subscripts`.
    """

    def __init__(self, source: Source, names: dict[str, Any], budget: Budget, framework: Framework) -> None:
        self.source, self.names, self.budget, self.framework = source, names, budget, framework
        self.memory = Memory()
        self.maker = Maker(BARE, budget, self.memory)
        self.recorder = Recorder(budget, self.memory)
        self.notices = list(source.notices)
        self.skipped: list[Unknown] = []
        self.done: set[ast.AST] = set()
        self.stand_ins: dict[Tensor, Notice] = {}
        self.used: set[Tensor] = set()
        self.has_subscripted = self.records_subscripts = False
        self.statement: ast.stmt = ast.Pass()
        self._copies: dict[ast.stmt, str] = {}
        self._modules_written: set[str] = set()
        self._depth = 0
        self._in_list = False

    @contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        """Report what goes wrong inside, NumPy's complaints included, at this node's place in the text."""
        try:
            yield
        except CallTextError as error:
            error.at(*self.source.place(node))
            raise
        except RecursionError:
            raise self.source.error(f"this is nested deeper than the limit of {MAX_NESTING}", node) from None
        except (ValueError, TypeError, IndexError, ArithmeticError, MemoryError) as error:
            raise self.source.error(str(error) or "there is not enough memory", node) from None

    def record(self, call: Call, node: ast.expr, writes: bool) -> Tensor:
        """Record the call that `node` makes. A bare call is how call text asks for a result."""
        said = read_statement(self.statement, node, call.declared, list(call.parameters), self._is_module)
        said = replace(said, is_discarded=False, copy=self._copies.get(self.statement, "") if writes else "")
        return self.recorder.record(call.written_as(said), node.lineno, writes)

    def _is_module(self, name: str) -> bool:
        return isinstance(self.names.get(name, Symbol(name)), Symbol)

    def value(self, node: ast.expr) -> Any:
        """The value of an expression. Of dotted names, only constants and dtypes have one."""
        found = self.evaluate(node)
        if type(found) is not Symbol or found.path in ("int", "float", "complex"):
            return found
        with self.at(node):
            if found.name in _CONSTANTS:
                return _CONSTANTS[found.name]
            if (dtype := named_dtype(found)) is not None:
                return dtype
            raise self._no_value(node)

    def _no_value(self, node: ast.expr) -> Unknown:
        if not isinstance(node, ast.Name):
            return unsupported(f"{ast.unparse(node):.80}")
        variables = [name for name, value in self.names.items() if not isinstance(value, Symbol)]
        return Undefined(f"there is no value named {node.id:.80}", did_you_mean(node.id, variables))

    def evaluate(self, node: ast.expr) -> Any:
        if self._depth > MAX_NESTING:
            raise self.source.error(f"this is nested deeper than the limit of {MAX_NESTING}", node)
        self._depth += 1
        try:
            with self.at(node):
                return self._evaluate(node)
        finally:
            self._depth -= 1

    def _evaluate(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=constant) if not isinstance(constant, bytes):
                return arithmetic.bounded(constant)
            case ast.Name(id=name) if name in self.names:
                return self._variable(name)
            case ast.Name(id=name):
                return Symbol(usual_meaning(name))
            case ast.List(elts=items):
                return self._list(items)
            case ast.Tuple(elts=items):
                return tuple(self._items(items))
            case ast.Slice():
                return read_slice(
                    *(part and self.value(part) for part in (node.lower, node.upper, node.step))
                )
            case ast.UnaryOp(op=op) if type(op) in arithmetic.UNARY:
                return arithmetic.unary(arithmetic.UNARY[type(op)], self.value(node.operand), self.maker)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in arithmetic.BINARY:
                return self._binary(left, op, right)
            case ast.Compare(left=left, ops=[test], comparators=[right]) if type(test) in arithmetic.BINARY:
                return self._binary(left, test, right)
            case ast.Attribute():
                return self._attribute(self.evaluate(node.value), node.attr)
            case ast.Subscript():
                return self._subscript(node)
            case ast.Call():
                result = self._call(node)
                self.done.add(node)
                return result
            case ast.IfExp(body=first, orelse=second):
                # The device changes no value, so the condition need not be read.
                if all(_may_be_device(side) and is_device(self.value(side)) for side in (first, second)):
                    return SOME_DEVICE
                raise Unknown("`if` can choose only between devices", "Write the value that you mean")
        raise unsupported(_SYNTAX.get(type(getattr(node, "op", node)), "this kind of expression"))

    def _variable(self, name: str) -> Any:
        self.recorder.settle()
        value = self.names[name]
        if isinstance(value, Unread):
            raise value.error.with_traceback(None)
        self.memory.check(name, self.counted(value))
        if isinstance(value, Tensor) and value in self.stand_ins:
            self.used.add(value)
        return value

    def _items(self, nodes: list[ast.expr]) -> list[Any]:
        items: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                items += read_sequence(self.maker, self.value(node.value))
            else:
                items.append(self.value(node))
        return items

    def _list(self, nodes: list[ast.expr]) -> list[Any]:
        for node in nodes:
            if isinstance(node, ast.Constant) and node.value is ...:
                cause = "`...` stands for values that the print left out; paste them all, as .tolist() gives"
                raise self.source.error(cause, node)
        outer, self._in_list = self._in_list, True
        try:
            return self._items(nodes)
        finally:
            self._in_list = outer

    def counted(self, value: Any, depth: int = 0) -> Any:
        """Charge for a list at each use, since lists of lists double in size for nothing."""
        if isinstance(value, list | tuple):
            if depth >= MAX_NESTING:
                raise ValueError(f"this list is nested deeper than the limit of {MAX_NESTING}")
            self.budget.spend_list_items(len(value))
            for item in value:
                self.counted(item, depth + 1)
        return value

    def _binary(self, left: ast.expr, op: ast.AST, right: ast.expr) -> Any:
        a, b = self.value(left), self.value(right)
        self.recorder.settle()
        if isinstance(op, ast.Add | ast.Sub):
            if isinstance(a, int | float) and isinstance(b, complex) and not b.real:
                # Python's own sum would lose the sign of a zero part, which a printed complex number keeps.
                return complex(a, b.imag if isinstance(op, ast.Add) else -b.imag)
            if self._in_list and re.fullmatch(r"\s+[-+]", self.source.between(left, right)):
                cause = "this could be two values or one sum; add a comma, or a space after the sign"
                raise self.source.error(cause, right)
        return self.counted(arithmetic.binary(arithmetic.BINARY[type(op)], a, b, self.maker))

    def _attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Symbol):
            return Symbol(canonical(f"{owner.path}.{name}"))
        if isinstance(owner, TopK) and name in TopK._fields:
            return getattr(owner, name)
        tensor = self._having(owner, name, ATTRIBUTES, "attribute")
        return ATTRIBUTES[name](tensor)

    def _having(self, owner: Any, name: str, names: Iterable[str], what: str) -> Tensor:
        """`owner` as an array, if it has this method or attribute."""
        origin = origin_of(owner)
        own = origin.dialect.methods
        if own is not None and name in names and name not in own:
            raise unsupported(f"the {what} {name} on {origin.title} arrays")
        if name not in names:
            offered = {*names} if own is None else own & {*names}
            offered |= method_names(origin) if what == "method" else set()
            raise unsupported(f"the {what} {name:.80}", did_you_mean(name, offered))
        return self._tensor(owner)

    def _subscript(self, node: ast.Subscript) -> Any:
        if isinstance(node.value, ast.List):
            raise self.source.error("a comma seems to be missing", node.slice)
        owner = self.evaluate(node.value)
        if isinstance(owner, Symbol) and owner.name != "s_":
            raise self._no_value(node.value)
        index = self.value(node.slice)
        if isinstance(owner, Symbol):
            return index
        if type(owner) in (list, tuple, TopK):
            if isinstance(index, int | slice):
                return owner[index]
            if isinstance(index, Tensor) and index.array.ndim == 0:
                return owner[whole(index)]
        tensor = self._tensor(owner)
        if has_an_array(index) and is_changed_in_place(self.statement, node):
            self._copies[self.statement] = ast.unparse(node)
        framework = self.framework if tensor.origin is BARE else tensor.origin
        if has_an_array(index) and framework.subscript:
            self.has_subscripted = True
            if self.records_subscripts:
                return self.record(Call(framework.subscript, (tensor, index)), node, writes=False)
        return read_part(self.maker.of(tensor.origin), tensor, index)

    def _call(self, node: ast.Call) -> Any:
        match node.func:
            case ast.Attribute(value=ast.Subscript(value=ast.Attribute(value=array, attr="at")) as at):
                leading = [self.value(array), self.value(at.slice)]
                name = at_op(node.func.attr, leading[0], self._imported())
                args, kwargs = self.arguments(node)
                self.done.add(at)
                return self.record(Call(name, (*leading, *args), kwargs), node, writes=False)
            case ast.Attribute(
                value=ast.Call(func=ast.Attribute(attr="empty") as made) as empty, attr="fill_"
            ):
                zeros = self._attribute(self.evaluate(made.value), "zeros")
                return self._method(self._function(zeros, empty), "fill_", node)
            case ast.Attribute(value=owner_node, attr=name):
                owner = self.evaluate(owner_node)
                if not isinstance(owner, Symbol):
                    return self._method(owner, name, node)
                is_package = owner.framework is not BARE or owner.path in ("scatter_ref", "torch_scatter")
                is_undefined = isinstance(owner_node, ast.Name) and owner_node.id not in self.names
                if is_undefined and (not is_package or owner.name in CONSTRUCTORS):
                    if difflib.get_close_matches(owner.path[:80], FRAMEWORKS) and not is_package:
                        raise no_op(f"{owner.path}.{name}", OPS)
                    raise self._no_value(owner_node)
                return self._function(self._attribute(owner, name), node)
        function = self.evaluate(node.func)
        if not isinstance(function, Symbol):
            raise ValueError("this is a value, which cannot be called")
        return self._function(function, node)

    def arguments(self, node: ast.Call) -> tuple[list[Any], dict[str, Any]]:
        args, kwargs = self._items(node.args), {}
        for keyword in node.keywords:
            if keyword.arg is None:
                raise Unknown("write the keywords out, without **").at(*self.source.place(keyword.value))
            if keyword.arg in kwargs:
                raise self.source.error(f"{keyword.arg} is given twice", keyword.value)
            where = keyword.arg in ("device", "place")
            kwargs[keyword.arg] = _device(keyword.value) if where else self.value(keyword.value)
        return args, kwargs

    def _function(self, symbol: Symbol, node: ast.Call) -> Any:
        written = ast.unparse(node.func)
        module = written.partition(".")[0]
        if found := function_op(symbol.path):
            args, kwargs = self.arguments(node)
            call = Call(found.op, tuple(args), kwargs)
            if isinstance(symbol, Jitted):
                check_jitted(symbol, call)
            if found.writes and module in self.names and "." in written and not written.endswith(found.op):
                _require_own_target(call)
            is_real = module in self._modules_written and re.fullmatch(
                symbol.framework.dialect.real_in_place, found.op
            )
            is_catalog_name = written == found.op and module not in self.names and not is_real
            return self.record(call, node, found.writes and not is_catalog_name)
        self._modules_written.add(module)
        maker = self.maker.of(symbol.framework)
        if symbol.path in REWRITES:
            call = self._apply(symbol.name, partial(REWRITES[symbol.path], maker), *self.arguments(node))
            self.notices.append(Notice(node.lineno, f"{written} is shown as the equivalent {call.op}"))
            return self.record(call, node, writes=False)
        if symbol.path in STAND_INS:
            return self._stand_in(symbol, maker, node)
        if symbol.path == "jax.jit":
            keywords = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
            compiled = [self.evaluate(argument) for argument in node.args]
            return self._apply(symbol.name, jit, compiled, keywords)
        if (function := self._plain_function(symbol)) is None:
            error = no_function(symbol, node)
            # Calls of ops among its arguments still count.
            with suppress(Unknown):
                self.arguments(node)
            raise error
        if not exists(symbol):
            cause = f"{symbol.framework.title} has no {written}, so it is read as a generic {symbol.name}"
            self.notices.append(Notice(node.lineno, cause))
        args, kwargs = self.arguments(node)
        takes_tensors = symbol.name in METHODS or symbol.name.endswith(("_like", "stack"))
        is_given_numpy = NUMPY in map(origin_of, leaves(args[:1]))
        if takes_tensors and is_given_numpy and maker.dialect.torch_style and module in self.names:
            # In a real program, a NumPy array stands for nothing else.
            raise maker.unsure("a NumPy array here")
        return self._apply(symbol.name, partial(function, maker), args, kwargs)

    def _stand_in(self, symbol: Symbol, maker: Maker, node: ast.Call) -> Tensor:
        keywords = [keyword for keyword in node.keywords if keyword.arg not in ("seed", "generator")]
        arguments = self.arguments(ast.Call(node.func, node.args, keywords))
        draw = partial(STAND_INS[symbol.path], StandIns(maker, len(self.stand_ins)))
        made = self._apply(symbol.name, draw, *arguments)
        cause = f"seeded values stand in for {ast.unparse(node.func)}, so your values will differ"
        self.stand_ins[made] = Notice(node.lineno, cause)
        self.notices.append(self.stand_ins[made])
        return made

    def _plain_function(self, symbol: Symbol) -> Callable[..., Any] | None:
        name = symbol.name
        if symbol.path in PLAIN_FUNCTIONS or name in ("ScatterDimensionNumbers", "IndexedSlices"):
            return PLAIN_FUNCTIONS.get(symbol.path) or PLAIN_FUNCTIONS[name]
        # A name such as `torch.sparse.tensor` is another function.
        module = symbol.path.rpartition(".")[0]
        if module not in ("", symbol.framework.name, symbol.framework.dialect.module, "tf.math"):
            return None
        if (dtype := named_dtype(symbol)) is not None:
            return lambda maker, value: maker.tensor(maker.read(value, dtype)[()])
        if constructor := CONSTRUCTORS.get(f"{symbol.framework.name}.{name}", CONSTRUCTORS.get(name)):
            return constructor
        # A bare `max` is Python's own.
        if name in METHODS and name != "size" and symbol.path != "max":
            return lambda maker, x, *args, **kwargs: self._apply(
                name, partial(METHODS[name], maker, maker.own(x)), list(args), kwargs
            )
        return None

    def _imported(self) -> set[Framework]:
        return {value.framework for value in self.names.values() if isinstance(value, Symbol)}

    def _method(self, owner: Any, name: str, node: ast.Call) -> Any:
        args, kwargs = self.arguments(node)
        if offers := method_ops(name, owner, [*args, *kwargs.values()], self.framework, self._imported()):
            found, ops = offers[0], [offer.op for offer in offers]
            if found.takes_slices:
                slices = args.pop(0) if args else kwargs.pop(next(iter(kwargs)))
                args = [slices.indices, slices.values, *args]
            call = Call(found.op, (owner, *args), kwargs)
            if len(ops) > 1 and self.recorder.is_contradicted(call, ops[1:]):
                raise which_is_meant(name, ops)
            return self.record(call, node, found.writes)
        tensor = self._having(owner, name, METHODS, "method")
        if name == "to" and kwargs.get("device"):
            args.append(kwargs["device"])
        return self._apply(name, partial(METHODS[name], self.maker.of(tensor.origin), tensor), args, kwargs)

    def _apply(self, name: str, function: Callable[..., Any], args: list[Any], given: dict[str, Any]) -> Any:
        signature = inspect.signature(function)
        kwargs = {keyword: value for keyword, value in given.items() if keyword not in IGNORED_KEYWORDS}
        for keyword, ours in SYNONYMS.items():
            if keyword in kwargs and ours in signature.parameters and ours not in kwargs:
                kwargs[ours] = kwargs.pop(keyword)
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            raise Unknown(f"these arguments do not fit {name} ({error})") from None
        self.recorder.settle()
        return function(*args, **kwargs)

    def _tensor(self, value: Any) -> Tensor:
        self.recorder.settle()
        return value if isinstance(value, Tensor) else self.maker.asarray(value)


def _device(node: ast.expr) -> str:
    return "cpu" if isinstance(node, ast.Constant) and node.value == "cpu" else SOME_DEVICE


def _may_be_device(node: ast.expr) -> bool:
    """Only one side of an `if` runs, so neither may do anything."""
    return not isinstance(node, ast.Call) or ast.unparse(node.func).endswith("device")


def _require_own_target(call: Call) -> None:
    """A framework's real function cannot write into another's array."""
    framework = call.declared.entry.framework
    if call.args and origin_of(call.args[0]) not in (BARE, framework):
        raise Raises(f"{framework.title} cannot write into an array from {call.args[0].origin.title}")
