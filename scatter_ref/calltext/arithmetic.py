"""Operators on numbers, lists and arrays, as in `10**6`, `[0] * 3`, `arange(4) * 10` and `x > 0`."""

import ast
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arrays import DType, compare, is_half, kind, kind_level
from .constructors import Maker
from .errors import Unknown
from .limits import MAX_INTEGER_BITS
from .values import BARE, NUMPY, Tensor, origin_of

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
_COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
_TOO_LARGE = f"this number exceeds the limit of {MAX_INTEGER_BITS} bits"


def bounded(number: Any) -> Any:
    if isinstance(number, int) and number.bit_length() > MAX_INTEGER_BITS:
        raise ValueError(_TOO_LARGE)
    return number


def unary(apply: Callable[[Any], Any], value: Any, maker: Maker) -> Any:
    if isinstance(value, Tensor):
        maker = maker.of(value.origin)
        maker.budget.spend(value.array.shape)
        maker.require_kernel(apply.__name__, value.array.dtype)
        if apply is operator.pos and maker.dialect.torch_style and value.array.dtype != bool:
            return value
        return maker.new(apply(value.array), value)
    if not isinstance(value, Number):
        raise ValueError("`-`, `+` and `~` need a number or an array")
    # Python warns of `~True`.
    return apply(+value)


def binary(apply: Callable[[Any, Any], Any], left: Any, right: Any, maker: Maker) -> Any:
    if isinstance(left, Tensor) or isinstance(right, Tensor):
        return _on_arrays(apply, left, right, maker)
    if isinstance(left, Number) and isinstance(right, Number):
        integers = isinstance(left, int) and isinstance(right, int)
        if apply is operator.pow and integers and abs(left) > 1 and right.real > MAX_INTEGER_BITS:
            raise ValueError(_TOO_LARGE)
        return bounded(apply(left, right))
    if apply is operator.add and type(left) is type(right) and type(left) in (list, tuple):
        return left + right
    items, times = (right, left) if isinstance(left, int) else (left, right)
    if apply is operator.mul and type(items) in (list, tuple) and isinstance(times, int):
        maker.budget.spend_list_items(len(items) * times)
        return items * times
    raise Unknown("this operator takes numbers or arrays")


def _with_64_bit_integers(apply: Callable[[Any, Any], Any], left: Any, right: Any) -> tuple[Any, Any]:
    """Beside booleans a Python integer takes NumPy's default dtype, which has 32 bits in a browser."""
    if type(left) is int and right.dtype == bool:
        return np.int64(left), right
    # NumPy turns `** 2` into `square`, which gives int8 everywhere.
    if type(right) is int and left.dtype == bool and (apply, right) != (operator.pow, 2):
        return left, np.int64(right)
    return left, right


def _on_arrays(apply: Callable[[Any, Any], Any], left: Any, right: Any, maker: Maker) -> Tensor:
    origins = {origin_of(left), origin_of(right)} - {BARE}
    foreign = {origin for origin in origins if not origin.numpy_arrays}
    if len(foreign) > 1:
        raise Unknown("this mixes arrays from two frameworks")
    maker = maker.of(next(iter(foreign or origins), BARE))
    operands = [_operand(maker, x) for x in (left, right)]
    maker.budget.spend(np.broadcast_shapes(*map(np.shape, operands)))
    if maker.is_numpy:
        operands = list(_with_64_bit_integers(apply, *operands))
        return maker.new(
            compare(apply, *operands) if apply in _COMPARISONS else apply(*operands), left, right
        )
    dtype = _common_dtype(maker, apply, operands)
    for side, given, operand in zip(("left", "right"), (left, right), operands, strict=True):
        # NumPy then does the work, and only for an array on the right.
        by_numpy = maker.dialect.shares_with_numpy and origin_of(given) is NUMPY
        is_array = by_numpy and not isinstance(operand, Number)
        if is_array and (side == "left" or [dtype] != _dtypes(operands) or apply in _COMPARISONS):
            raise maker.unsure(f"a NumPy array on the {side}")
    if not (
        apply.__name__ in maker.dialect.scaling_operators and any(isinstance(x, Number) for x in operands)
    ):
        maker.require_kernel(apply.__name__, dtype)
    return maker.new(_compute(maker, apply, operands, dtype), left, right)


def _operand(maker: Maker, value: Any) -> Any:
    if isinstance(value, Tensor) and value.origin.numpy_arrays and isinstance(value.array, np.generic):
        value = maker.number(value)
    if isinstance(value, list | tuple) and not (maker.is_numpy or maker.dialect.strict):
        raise maker.unsure("a list as an operand")
    return value if isinstance(value, Number) else maker.read(value)


def _dtypes(operands: list[Any]) -> list[DType]:
    return list(dict.fromkeys(x.dtype for x in operands if not isinstance(x, Number)))


def _lifts(maker: Maker, lower: DType, higher: DType) -> bool:
    """Whether an array takes the dtype of one of a higher kind, as a mask does beside integers."""
    is_plain = higher.kind != "c" and not any(d.kind == "u" and d.itemsize > 1 for d in (lower, higher))
    return maker.dialect.lifts_kinds and is_plain and kind_level(lower) < kind_level(higher)


def _common_dtype(maker: Maker, apply: Callable[[Any, Any], Any], operands: list[Any]) -> DType:
    """The dtype that a framework other than NumPy brings both sides to."""
    dtype, *lower = sorted(_dtypes(operands), key=kind_level, reverse=True)
    if lower and (apply is operator.pow or not _lifts(maker, lower[0], dtype)):
        raise maker.unsure(f"arithmetic between {lower[0]} and {dtype}", "Cast one side")
    has_booleans = any(np.asarray(x).dtype == bool for x in operands)
    if has_booleans and apply not in (operator.eq, operator.ne):
        if maker.dialect.strict or apply in (operator.sub, operator.floordiv, operator.mod):
            raise maker.unsure("this operator on booleans")
        if apply is operator.pow and all(np.asarray(x).dtype == bool for x in operands):
            raise maker.unsure("a power of booleans")
    for number in (np.dtype(type(x)) for x in operands if isinstance(x, Number)):
        if kind_level(number) > kind_level(dtype):
            if maker.dialect.strict:
                raise maker.raises(f"combining this number with {dtype}")
            wider = maker.default_dtype(number)
            dtype = np.result_type(dtype, wider) if kind(dtype) == "f" else wider
    if apply is operator.truediv and dtype.kind in "biu":
        return maker.dtype(maker.dialect.quotients.get(dtype.itemsize), float)
    return dtype


def _compute(maker: Maker, apply: Callable[[Any, Any], Any], operands: list[Any], dtype: DType) -> Any:
    if dtype.kind in "iu":
        if apply in (operator.floordiv, operator.mod) and not np.all(operands[1]):
            raise maker.unsure("a division of integers by zero")
        if apply in _COMPARISONS:
            # A number past the dtype's range may wrap first.
            exact = compare(apply, *operands)
            if not np.array_equal(exact, apply(*(np.asarray(x).astype(dtype) for x in operands))):
                raise maker.unsure(f"a number outside the range of {dtype}")
            return exact
    sides = [np.asarray(x, dtype) for x in operands]
    if is_half(dtype) and apply.__name__ in maker.dialect.single_precision_operators:
        # A product has its number on the right, however it is written.
        for side in (0, 1) if apply is operator.mul else (1,):
            if isinstance(operands[side], Number):
                sides[side] = np.asarray(operands[side], np.float32)
    if apply is operator.floordiv and kind(dtype) == "f" and maker.dialect.floors_quotients:
        return np.floor(sides[0] / sides[1])
    result = apply(*sides)
    return result if apply in _COMPARISONS else result.astype(dtype)
