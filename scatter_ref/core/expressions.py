"""The nodes of a `Formula`. Each prints as the Python that it means."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from .rules import subscript

# Python's order of binding. Any other operator is printed as a call, such as `abs(i - 1)`.
_CHOICE, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _ATOM = range(8)
_BINDING = {
    "and": _AND,
    "not": _NOT,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _COMPARISON),
    **dict.fromkeys(("+", "-"), _SUM),
    **dict.fromkeys(("*", "/", "//", "%"), _PRODUCT),
    "neg": _SIGN,
}


@dataclass(frozen=True)
class Number:
    """With a `name`, such as `step`, that is printed in place of the value."""

    value: Any
    name: str = ""

    def __str__(self) -> str:
        is_whole = isinstance(self.value, float) and self.value.is_integer() and abs(self.value) < 1e15
        return self.name or repr(int(self.value) if is_whole else self.value)


@dataclass(frozen=True)
class Variable:
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Read:
    """One cell of an array, of its `flat` view, or of the `argwhere` of a mask."""

    array: str
    at: tuple["Expression", ...]
    view: Literal["", "flat", "argwhere"] = ""

    def __str__(self) -> str:
        names = {"": self.array, "flat": f"{self.array}.flat", "argwhere": f"argwhere({self.array})"}
        return subscript(names[self.view], self.at)


@dataclass(frozen=True)
class Apply:
    """An operator of Python, "neg", "real", "imag", or one of the functions abs, min, max and complex."""

    operator: str
    operands: tuple["Expression", ...]

    def __str__(self) -> str:
        if self.operator in ("real", "imag"):
            return f"{_within(self.operands[0], _ATOM)}.{self.operator}"
        if self.operator not in _BINDING:
            return f"{self.operator}({', '.join(map(str, self.operands))})"
        binding, (first, *rest) = _BINDING[self.operator], self.operands
        if not rest:
            return {"neg": "-", "not": "not "}[self.operator] + _within(first, binding)
        # A factor of a coordinate is set tight, as in `2*i + k`.
        is_tight = self.operator == "*" and isinstance(first, Number) and not any(reads(self))
        parts = [_within(first, binding), *(_within(operand, binding + 1) for operand in rest)]
        return ("*" if is_tight else f" {self.operator} ").join(parts)


@dataclass(frozen=True)
class Between:
    """`start <= value < stop`."""

    start: "Expression"
    value: "Expression"
    stop: "Expression"

    def __str__(self) -> str:
        return f"{self.start} <= {self.value} < {self.stop}"


@dataclass(frozen=True)
class Bounded:
    """An index on an axis of `size`: "wrap" counts a negative one from the end, "clip" moves it inside."""

    how: Literal["wrap", "clip"]
    index: "Expression"
    size: int

    def __str__(self) -> str:
        return f"{self.how}({self.index})"


class Loop(NamedTuple):
    variable: Variable
    stop: "Expression"


@dataclass(frozen=True)
class Reduce:
    """`body` over all turns of the `loops` for which `where` holds."""

    function: Literal["sum", "prod", "min", "max"]
    body: "Expression"
    loops: tuple[Loop, ...]
    where: "Expression | None" = None

    def __str__(self) -> str:
        loops = "".join(f" for {variable} in range({stop})" for variable, stop in self.loops)
        return f"{self.function}({self.body}{loops}{f' if {self.where}' if self.where else ''})"


@dataclass(frozen=True)
class Choice:
    test: "Expression"
    then: "Expression"
    otherwise: "Expression"

    def __str__(self) -> str:
        return f"{_within(self.then, _AND)} if {self.test} else {self.otherwise}"


Expression: TypeAlias = Number | Variable | Read | Apply | Between | Bounded | Reduce | Choice


def _within(node: Expression, binding: int) -> str:
    match node:
        case Apply(operator):
            own = _BINDING.get(operator, _ATOM)
        case Between():
            own = _COMPARISON
        case Choice():
            own = _CHOICE
        case _:
            own = _ATOM
    return str(node) if own >= binding else f"({node})"


def children(node: Expression) -> tuple[Expression, ...]:
    match node:
        case Read(_, parts) | Apply(_, parts):
            return parts
        case Between(first, second, third) | Choice(first, second, third):
            return first, second, third
        case Bounded(_, index):
            return (index,)
        case Reduce(_, body, loops, where):
            return body, *(loop.stop for loop in loops), *([where] if where else [])
    return ()


def nodes(*roots: Expression) -> Iterator[Expression]:
    """Each of them, and everything inside it."""
    for root in roots:
        yield root
        yield from nodes(*children(root))


def reads(*roots: Expression) -> Iterator[Read]:
    return (each for each in nodes(*roots) if isinstance(each, Read))


def apply(operator: str, *operands: Expression | int) -> Apply:
    return Apply(operator, tuple(Number(each) if isinstance(each, int) else each for each in operands))


def total(terms: Iterable[tuple[float, Expression | None]]) -> Expression:
    """The sum of each factor times its expression, in this order. None stands for 1."""
    result: Expression | None = None
    for factor, node in terms:
        if factor and result is None:
            result = _scaled(factor, node)
        elif factor and result is not None:
            result = apply("-" if factor < 0 else "+", result, _scaled(abs(factor), node))
    return Number(0) if result is None else result


def _scaled(factor: float, node: Expression | None) -> Expression:
    if node is None:
        return Number(factor)
    if abs(factor) == 1:
        return node if factor > 0 else apply("neg", node)
    return apply("*", Number(factor), node)
