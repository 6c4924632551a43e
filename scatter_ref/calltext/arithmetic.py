"""Operators on numbers, lists and arrays, as in `10**6`, `[0] * 3`, `arange(4) * 10` and `x > 0`."""

import ast
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arrays import kind
from .constructors import Maker
from .limits import MAX_INTEGER_BITS, Budget
from .values import Tensor, default_dtype

BINARY: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
UNARY: dict[type[ast.AST], Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}
Number = int | float | complex
_TOO_LARGE = f"this number is past the limit of {MAX_INTEGER_BITS} bits"


def bounded(number: Any) -> Any:
    if isinstance(number, int) and number.bit_length() > MAX_INTEGER_BITS:
        raise ValueError(_TOO_LARGE)
    return number


def unary(apply: Callable[[Any], Any], value: Any, budget: Budget) -> Any:
    if isinstance(value, Tensor):
        budget.spend(value.array.shape)
        return Tensor(apply(value.array), value.origin)
    if not isinstance(value, Number):
        raise ValueError("a sign goes before a number or an array")
    return apply(value)


def binary(apply: Callable[[Any, Any], Any], left: Any, right: Any, budget: Budget) -> Any:
    if isinstance(left, Tensor) or isinstance(right, Tensor):
        return _on_arrays(apply, left, right, budget)
    if isinstance(left, Number) and isinstance(right, Number):
        integers = isinstance(left, int) and isinstance(right, int)
        if apply is operator.pow and integers and abs(left) > 1 and right.real > MAX_INTEGER_BITS:
            raise ValueError(_TOO_LARGE)
        return bounded(apply(left, right))
    if apply is operator.add and type(left) is type(right) and type(left) in (list, tuple):
        return left + right
    items, times = (right, left) if isinstance(left, int) else (left, right)
    if apply is operator.mul and type(items) in (list, tuple) and isinstance(times, int):
        budget.spend_list_items(len(items) * times)
        return items * times
    raise ValueError("this operator takes numbers or arrays")


def _with_64_bit_integers(apply: Callable[[Any, Any], Any], left: Any, right: Any) -> tuple[Any, Any]:
    """Beside booleans a Python integer takes NumPy's default dtype, which has 32 bits in a browser."""
    if type(left) is int and right.dtype == bool:
        return np.int64(left), right
    # NumPy turns `** 2` into `square`, which gives int8 everywhere.
    if type(right) is int and left.dtype == bool and (apply, right) != (operator.pow, 2):
        return left, np.int64(right)
    return left, right


def _on_arrays(apply: Callable[[Any, Any], Any], left: Any, right: Any, budget: Budget) -> Tensor:
    origin = next((x.origin for x in (left, right) if isinstance(x, Tensor) and x.origin), None)
    maker = Maker(origin, budget)
    operands: list[Any] = [x if isinstance(x, Number) else maker.read(x) for x in (left, right)]
    budget.spend(np.broadcast_shapes(*map(np.shape, operands)))
    result = apply(*_with_64_bit_integers(apply, *operands))
    if origin in ("numpy", None):
        return Tensor(result, origin)
    dtype, *others = {x.dtype for x in operands if not isinstance(x, Number)}
    if others:
        raise ValueError("frameworks differ on arithmetic that mixes dtypes; cast one side")
    if kind(result.dtype) != "b" and kind(result.dtype) != kind(dtype):
        divides_in_tf = origin == "tf" and apply is operator.truediv
        result = result.astype(np.float64 if divides_in_tf else default_dtype(result.dtype, origin))
    elif kind(result.dtype) != "b":
        result = result.astype(dtype)
    return Tensor(result, origin)
