"""Run a call and keep what is needed to show how its result came about."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from .backends import execute, place
from .catalog import Op, find
from .core.arrays import Arg, Array, as_array, to_host
from .core.call import Call
from .core.plan import Plan
from .core.rules import Refusal, ScatterError
from .core.trace import Trace
from .draw import Drawable, Panel, Scene, scene_of
from .draw.words.numbers import nested
from .draw.words.text import report

MOST_PANELS = 8


class Explanation(Drawable):
    """One call, with its result or its refusal. Print it, save it, or let a notebook draw it."""

    def __init__(self, call: Call, device: str | None = None) -> None:
        self._call = call
        self._op = find(call.op)
        self._plan: Plan | None = None
        self._result: Array | None = None
        self.error: ScatterError | None = None
        try:
            # Copies keep the trace, which is built later, true to this moment.
            self._plan = self._op.lower(call.args, call.kwargs).map_arrays(lambda array: array.copy())
            with self._op.refusals():
                self._result = execute(self._plan if device is None else place(self._plan, device))
        except ScatterError as error:
            self.error = error
        self._arguments, self._arrays = _describe(self._op, call, self._plan, refused=self.error is not None)

    @property
    def result(self) -> Array:
        """The target after the call, or what a gather read. It raises `error` if the call was refused."""
        if self.error is not None:
            raise self.error
        assert self._result is not None
        return self._result

    @cached_property
    def _trace(self) -> Trace | None:
        """None when the call was refused before it had a plan."""
        if self._plan is None:
            return None
        return Trace(self._plan.map_arrays(to_host), None if self._result is None else to_host(self._result))

    @property
    def _panel(self) -> Panel:
        axis_word = self._op.entry.framework.axis_word
        return Panel(self._op.name, axis_word, self._arguments, self._trace, self.error, self._arrays)

    def _scene(self, view: str, width: int) -> Scene:
        return scene_of([self._panel], view, width)

    def __str__(self) -> str:
        return report(self._panel)

    __repr__ = __str__


class Comparison(Drawable):
    """Several calls, drawn side by side. Inputs that they share are drawn once."""

    def __init__(self, explanations: Sequence[Explanation]) -> None:
        if not all(isinstance(explanation, Explanation) for explanation in explanations):
            raise TypeError("compare takes what explain returns.")
        if not 1 <= len(explanations) <= MOST_PANELS:
            raise ValueError(f"A figure holds 1 to {MOST_PANELS} calls, not {len(explanations)}.")
        self._explanations = tuple(explanations)

    def _scene(self, view: str, width: int) -> Scene:
        return scene_of([explanation._panel for explanation in self._explanations], view, width)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self._explanations))

    __repr__ = __str__


def explain(op: str | Callable[..., Any], /, *args: Any, **kwargs: Any) -> Explanation:
    """Run `op` on copies of the arguments, and return an object that prints and draws what happened.

    >>> sr.explain("torch.scatter_add", [10, 20, 30], 0, [2, 0, 2], [1, 2, 3]).result
    array([12, 20, 34])
    """
    return Explanation(Call(find(op).name, args, kwargs))


def compare(*explanations: Explanation) -> Comparison:
    """Put calls side by side, such as an overwrite and an accumulation of one input."""
    return Comparison(explanations)


def _describe(
    op: Op, call: Call, plan: Plan | None, refused: bool
) -> tuple[tuple[tuple[str, str | None], ...], tuple[Arg, ...]]:
    """The arguments as a figure lists them, and for a refused call, copies of the arrays among them."""
    drawn = set(vars(op.entry.names).values()) - {op.entry.names.axis}
    if plan is not None:
        indices = (index.name for _, _, index in plan.address.indexed())
        drawn = {plan.target.name, *indices, *([plan.updates.name] if plan.updates else [])}
    arguments, arrays = [], []
    for name, value in _given(op, call):
        is_expression = isinstance(value, tuple | slice) or value is Ellipsis or f"{name}[0]" in drawn
        if (
            plan is None
            and not is_expression
            and name != "shape"
            and (isinstance(value, list) or getattr(value, "ndim", 0))
        ):
            drawn.add(name)
        if name in drawn and not is_expression or (name in drawn and plan is not None):
            parts, text = {name: value}, None
        elif isinstance(value, tuple | list) and not hasattr(value, "_fields") and name != "shape":
            parts = {
                f"{name}[{n}]": part
                for n, part in enumerate(value)
                if _is_array(part) or f"{name}[{n}]" in drawn
            }
            texts = [
                f"{name}[{n}]" if f"{name}[{n}]" in parts else _spelt(part)
                for n, part in enumerate(value[:32])
            ]
            text = f"({', '.join(texts)}{',' * (len(texts) == 1)})"
        else:
            parts, text = {}, _spelt(value)
        arguments.append((name, text))
        arrays += _readable(parts) if refused else []
    return tuple(arguments), tuple(arrays)


def _given(op: Op, call: Call) -> Iterator[tuple[str, Any]]:
    """What the caller passed, by name, and the defaults that choose a behaviour."""
    try:
        bound = op.bind(call.args, call.kwargs)
    except ScatterError:
        yield from zip(inspect.signature(op.lowering).parameters, call.args, strict=False)
        yield from call.kwargs.items()
        return
    for name, parameter in bound.signature.parameters.items():
        if name in bound.arguments:
            yield name, bound.arguments[name]
        elif (name in op.entry.modes or name == op.entry.names.axis) and isinstance(
            parameter.default, int | str
        ):
            if parameter.default != "":
                yield name, parameter.default


def _is_array(value: object) -> bool:
    return isinstance(value, list) or bool(getattr(value, "ndim", 0))


def _readable(values: dict[str, Any]) -> Iterator[Arg]:
    for name, value in values.items():
        try:
            yield Arg(name, to_host(as_array(name, value)).copy())
        except Refusal:
            continue


def _spelt(value: Any) -> str:
    if isinstance(value, slice):
        parts = ["" if part is None else _spelt(part) for part in (value.start, value.stop, value.step)]
        return ":".join(parts if parts[2] else parts[:2])
    if hasattr(value, "_fields"):
        return (
            f"({', '.join(f'{name}={_spelt(part)}' for name, part in value._asdict().items() if part != ())})"
        )
    if hasattr(value, "dtype") and (readable := list(_readable({"": value}))):
        return nested(readable[0].array, 16)
    text = "..." if value is Ellipsis else repr(value)
    return text if len(text) <= 60 else f"{text[:59]}…"
