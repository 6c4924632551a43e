"""Give each expression its value by walking the syntax tree. Only what is listed here can happen."""

import ast
import difflib
import inspect
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..catalog import FRAMEWORKS, OPS
from . import arithmetic
from .constructors import CONSTRUCTORS, IGNORED_KEYWORDS, Maker
from .errors import CallTextError
from .limits import MAX_NESTING, Budget
from .methods import ATTRIBUTES, METHODS, is_device
from .plain import PLAIN_FUNCTIONS, read_sequence, read_slice
from .recorder import Recorder
from .source import Source
from .spellings import at_op, canonical, function_op, method_names, method_op, unknown, usual_meaning
from .values import Symbol, Tensor, named_dtype

_CONSTANTS = {
    **dict.fromkeys(("nan", "NaN"), math.nan),
    **dict.fromkeys(("inf", "Inf"), math.inf),
    "nanj": complex(0, math.nan),
    "infj": complex(0, math.inf),
    "pi": math.pi,
    "newaxis": None,
    # As in `x.to(device)`, pasted without the line that chose the device.
    "device": "cpu",
    "Ellipsis": ...,
    "True_": True,
    "False_": False,
    "CLIP": "clip",
    "FILL_OR_DROP": "drop",
    "PROMISE_IN_BOUNDS": "promise_in_bounds",
}
_UNREPEATABLE = re.compile(r"\brand|\b(empty|normal|uniform)")


class Evaluator:
    """`names` holds the variables, and a `Symbol` for each imported name."""

    def __init__(self, source: Source, names: dict[str, Any], budget: Budget, framework: str | None) -> None:
        self.source, self.names, self.budget, self.framework = source, names, budget, framework
        self.recorder = Recorder(budget)
        self._depth = 0
        self._in_list = False

    @contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        """Report what goes wrong inside, NumPy's complaints included, at this node's place in the text."""
        try:
            yield
        except CallTextError:
            raise
        except (ValueError, TypeError, IndexError, ArithmeticError, MemoryError) as error:
            raise self.source.error(str(error) or "there is not enough memory", node) from None

    def value(self, node: ast.expr) -> Any:
        """The value of an expression. Of dotted names, only constants and dtypes have one."""
        found = self.evaluate(node)
        if not isinstance(found, Symbol) or found.path in ("int", "float", "complex"):
            return found
        with self.at(node):
            if found.name in _CONSTANTS:
                return _CONSTANTS[found.name]
            if (dtype := named_dtype(found)) is not None:
                return dtype
            raise ValueError(unknown(found.path, self.names, "value named"))

    def evaluate(self, node: ast.expr) -> Any:
        if self._depth > MAX_NESTING:
            raise self.source.error(f"this is nested past the limit of {MAX_NESTING}", node)
        self._depth += 1
        with self.at(node):
            found = self._evaluate(node)
        self._depth -= 1
        return found

    def _evaluate(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=constant) if not isinstance(constant, bytes):
                return arithmetic.bounded(constant)
            case ast.Name(id=name) if name in self.names:
                self.recorder.settle()
                return self._counted(self.names[name])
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
                return arithmetic.unary(arithmetic.UNARY[type(op)], self.value(node.operand), self.budget)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in arithmetic.BINARY:
                return self._binary(left, op, right)
            case ast.Compare(left=left, ops=[test], comparators=[right]) if type(test) in arithmetic.BINARY:
                return self._binary(left, test, right)
            case ast.Attribute():
                return self._attribute(self.evaluate(node.value), node.attr)
            case ast.Subscript():
                return self._subscript(node)
            case ast.Call():
                return self._call(node)
            case ast.IfExp(body=first, orelse=second):
                # The device changes no answer, so the condition need not be read.
                if is_device(self.value(first)) and is_device(self.value(second)):
                    return "cpu"
                raise ValueError("`if` can choose only between devices; write the value that you mean")
        raise ValueError("this is not a value of call text, which has numbers, lists, arrays and slices")

    def _items(self, nodes: list[ast.expr]) -> list[Any]:
        items: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                items += read_sequence(self.budget, self.value(node.value))
            else:
                items.append(self.value(node))
        return items

    def _list(self, nodes: list[ast.expr]) -> list[Any]:
        for node in nodes:
            if isinstance(node, ast.Constant) and node.value is ...:
                cause = "`...` stands for values that the print left out; paste them all, as .tolist() gives"
                raise self.source.error(cause, node)
        outer, self._in_list = self._in_list, True
        items = self._items(nodes)
        self._in_list = outer
        return items

    def _counted(self, value: Any, depth: int = 0) -> Any:
        """Charge for a list at each use, since lists of lists double in size for nothing."""
        if isinstance(value, list | tuple):
            if depth >= MAX_NESTING:
                raise ValueError(f"this list is nested past the limit of {MAX_NESTING}")
            self.budget.spend_list_items(len(value))
            for item in value:
                self._counted(item, depth + 1)
        return value

    def _binary(self, left: ast.expr, op: ast.AST, right: ast.expr) -> Any:
        a, b = self.value(left), self.value(right)
        if isinstance(op, ast.Add | ast.Sub):
            if isinstance(a, int | float) and isinstance(b, complex) and not b.real:
                # Python's own sum would lose the sign of a zero part, which a printed complex number keeps.
                return complex(a, b.imag if isinstance(op, ast.Add) else -b.imag)
            if self._in_list and re.fullmatch(r"\s+[-+]", self.source.between(left, right)):
                cause = "this could be two values or one sum; add a comma, or a space after the sign"
                raise self.source.error(cause, right)
        return self._counted(arithmetic.binary(arithmetic.BINARY[type(op)], a, b, self.budget))

    def _attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Symbol):
            return Symbol(canonical(f"{owner.path}.{name}"))
        if name not in ATTRIBUTES:
            raise ValueError(unknown(name, ATTRIBUTES, "attribute"))
        return ATTRIBUTES[name](self._tensor(owner))

    def _subscript(self, node: ast.Subscript) -> Any:
        if isinstance(node.value, ast.List):
            raise self.source.error("a comma seems to be missing", node.slice)
        owner, index = self.evaluate(node.value), self.value(node.slice)
        if isinstance(owner, Symbol):
            if owner.name != "s_":
                raise ValueError(unknown(owner.path, self.names, "value named"))
            return index
        parts = index if isinstance(index, tuple) else (index,)
        if not all(part is None or part is ... or type(part) in (int, slice) for part in parts):
            raise ValueError(
                "reading takes integers, slices, None and `...`; for an index array use a gather op"
            )
        if type(owner) in (list, tuple) and isinstance(index, int | slice):
            return owner[index]
        tensor = self._tensor(owner)
        return Tensor(tensor.array[index], tensor.origin)

    def _call(self, node: ast.Call) -> Any:
        match node.func:
            case ast.Attribute(value=ast.Subscript(value=ast.Attribute(value=array, attr="at")) as at):
                leading = [self.value(array), self.value(at.slice)]
                name = at_op(node.func.attr)
                args, kwargs = self.arguments(node)
                return self.recorder.record(name, [*leading, *args], kwargs, node.lineno, writes=False)
            case ast.Attribute(
                value=ast.Call(func=ast.Attribute(attr="empty") as made) as empty, attr="fill_"
            ):
                zeros = self._attribute(self.evaluate(made.value), "zeros")
                return self._method(self._function(zeros, empty), "fill_", node)
            case ast.Attribute(value=owner_node, attr=name):
                owner = self.evaluate(owner_node)
                if not isinstance(owner, Symbol):
                    return self._method(owner, name, node)
                is_package = owner.framework or owner.path in ("scatter_ref", "torch_scatter")
                if "." not in owner.path and not is_package:
                    if difflib.get_close_matches(owner.path[:80], FRAMEWORKS):
                        raise ValueError(unknown(f"{owner.path}.{name}", OPS, "op"))
                    raise ValueError(unknown(owner.path, self.names, "value named"))
                return self._function(self._attribute(owner, name), node)
        function = self.evaluate(node.func)
        if not isinstance(function, Symbol):
            raise ValueError("this is a value, which cannot be called")
        return self._function(function, node)

    def arguments(self, node: ast.Call) -> tuple[list[Any], dict[str, Any]]:
        args, kwargs = self._items(node.args), {}
        for keyword in node.keywords:
            if keyword.arg is None:
                raise self.source.error("write the keywords out, without **", keyword.value)
            if keyword.arg in kwargs:
                raise self.source.error(f"{keyword.arg} is given twice", keyword.value)
            where = keyword.arg in ("device", "place")
            kwargs[keyword.arg] = None if where else self.value(keyword.value)
        return args, kwargs

    def _function(self, symbol: Symbol, node: ast.Call) -> Any:
        if found := function_op(symbol.path):
            written = ast.unparse(node.func)
            is_catalog_name = written == found.op and written.partition(".")[0] not in self.names
            writes = found.writes and not is_catalog_name
            return self.recorder.record(found.op, *self.arguments(node), node.lineno, writes)
        if symbol.path.startswith(("torch_scatter.", "torch_geometric.")):
            raise ValueError(
                f"{symbol.path:.80} is not in the catalog. The nearest op is torch.scatter_reduce, which "
                "takes the target first and does not broadcast the index"
            )
        if _UNREPEATABLE.search(symbol.path):
            raise ValueError(f"{symbol.name} gives other values on each run; paste the values, or load them")
        function = self._plain_function(symbol)
        if function is None:
            root = symbol.path.removesuffix(symbol.name)
            known = list(OPS)
            if root in ("", "jax.numpy.", f"{symbol.framework}."):
                known += [root + name for name in (*CONSTRUCTORS, *METHODS) if "." not in name]
            raise ValueError(unknown(symbol.path, known, "op or function"))
        return self._apply(
            symbol.name, function, [Maker(symbol.framework, self.budget)], *self.arguments(node)
        )

    def _plain_function(self, symbol: Symbol) -> Callable[..., Any] | None:
        name = symbol.name
        if symbol.path in PLAIN_FUNCTIONS or name in ("ScatterDimensionNumbers", "IndexedSlices"):
            return PLAIN_FUNCTIONS.get(symbol.path) or PLAIN_FUNCTIONS[name]
        if symbol.framework is None and "." in symbol.path:
            return None
        if (dtype := named_dtype(symbol)) is not None:
            return lambda maker, value: maker.tensor(maker.read(value, dtype)[()])
        if constructor := CONSTRUCTORS.get(f"{symbol.framework}.{name}", CONSTRUCTORS.get(name)):
            return constructor
        if name in METHODS and name != "size":
            return lambda maker, x, *args, **kwargs: self._apply(
                name, METHODS[name], [maker, maker.asarray(x)], list(args), kwargs
            )
        return None

    def _method(self, owner: Any, name: str, node: ast.Call) -> Any:
        args, kwargs = self.arguments(node)
        imported = {value.framework for value in self.names.values() if isinstance(value, Symbol)}
        if found := method_op(name, owner, [*args, *kwargs.values()], self.framework, imported):
            if found.takes_slices:
                slices = args.pop(0) if args else kwargs.pop(next(iter(kwargs)))
                args = [slices.indices, slices.values, *args]
            return self.recorder.record(found.op, [owner, *args], kwargs, node.lineno, found.writes)
        if name not in METHODS:
            raise ValueError(unknown(name, {*METHODS, *method_names()}, "method"))
        tensor = self._tensor(owner)
        return self._apply(name, METHODS[name], [Maker(tensor.origin, self.budget), tensor], args, kwargs)

    def _apply(
        self,
        name: str,
        function: Callable[..., Any],
        leading: list[Any],
        args: list[Any],
        kwargs: dict[str, Any],
    ) -> Any:
        kwargs = {keyword: value for keyword, value in kwargs.items() if keyword not in IGNORED_KEYWORDS}
        try:
            inspect.signature(function).bind(*leading, *args, **kwargs)
        except TypeError as error:
            raise ValueError(f"these arguments do not fit {name} ({error})") from None
        self.recorder.settle()
        return function(*leading, *args, **kwargs)

    def _tensor(self, value: Any) -> Tensor:
        self.recorder.settle()
        return value if isinstance(value, Tensor) else Maker(None, self.budget).asarray(value)
