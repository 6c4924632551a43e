"""A call's arguments as a figure lists them."""

from collections.abc import Iterable
from typing import Any

from ..catalog import Op
from ..catalog.call import Call
from ..core.arrays import Arg, as_array, private_copy, to_host
from ..core.plan import Plan
from ..core.rules import Refusal
from .numbers import nested
from .wording import say

_LONGEST_TEXT = 60
_MOST_PARTS = 32

# Each argument in order, with its value as text, or None for an array that is drawn.
Settings = tuple[tuple[str, str | None], ...]


def describe(call: Call, plan: Plan | None) -> tuple[Settings, dict[str, Any]]:
    """Each argument with its value as text, or None if it is drawn; and the drawn values by name."""
    given = _given(call)
    names = _guess_drawn(call.declared, given) if plan is None else {arg.name for arg in plan.arguments}
    texts: list[tuple[str, str | None]] = []
    drawn = {}
    for name, value in given.items():
        parts = _parts(name, value)
        if name in names:
            drawn[name] = value
            texts.append((name, None))
        elif names & parts.keys():
            drawn |= {part: item for part, item in parts.items() if part in names}
            texts.append((name, None))
            texts += [(part, spelt(item)) for part, item in parts.items() if part not in names]
        elif type(value) is tuple:
            items = [spelt(item) for item in parts.values()]
            texts.append((name, f"({', '.join(items)}{',' if len(items) == 1 else ''})"))
        else:
            texts.append((name, spelt(value)))
    return tuple(texts), drawn


def call_line(name: str, arguments: Settings) -> str:
    """The call with arrays by name. A value that stands before an array, or inside one, is given after it.

    `index[1]` is a part of the argument `index`. Without such an argument, it is one that has no name.
    """
    names = dict(arguments)
    last_array = max((i for i, (_, value) in enumerate(arguments) if value is None), default=-1)
    inside, early, parts = [], [], []
    for i, (own, value) in enumerate(arguments):
        if own.endswith("]") and own.partition("[")[0] in names:
            parts.append((own, value))
        elif own.endswith("]"):
            inside.append(value or own)
        elif i <= last_array:
            inside.append(own)
            early.append((own, value))
        else:
            inside.append(f"{own}={value}")
    call, after = f"{name}({', '.join(inside)})", settings([*early, *parts])
    if not all(word.isidentifier() for word in name.split(".")):
        # An expression, such as `a @ b`, holds its arguments already.
        return name
    return say("call.with", call=call, settings=after) if after else call


def settings(arguments: Iterable[tuple[str, str | None]]) -> str:
    return ", ".join(f"{name}={value}" for name, value in arguments if value is not None)


def snapshot(values: dict[str, Any]) -> tuple[Arg, ...]:
    """Copies of those values that can be read as arrays."""
    arrays = []
    for name, value in values.items():
        try:
            arrays.append(Arg(name, private_copy(to_host(as_array(name, value)))))
        except Refusal:
            continue
    return tuple(arrays)


def _given(call: Call) -> dict[str, Any]:
    """What the caller passed, and the axis even where it is the default."""
    axis_word, passed = call.declared.entry.framework.axis_word, call.arguments
    return {
        name if name.isidentifier() else spelt(name): value
        for name, value in call.with_defaults.items()
        if name in passed or (name == axis_word and type(value) is int)
    }


def _parts(name: str, value: object) -> dict[str, Any]:
    """The items of an index expression, named as a plan names them."""
    items = value[:_MOST_PARTS] if isinstance(value, list | tuple) else ()
    return {f"{name}[{n}]": item for n, item in enumerate(items)}


def _guess_drawn(op: Op, given: dict[str, Any]) -> set[str]:
    """A call that was refused early has no plan to say which arguments are its arrays."""
    roles = op.entry.names
    names = set()
    for name, value in given.items():
        holds_arrays = isinstance(value, list) and any(hasattr(item, "dtype") for item in value[:1])
        if name == roles.index and (type(value) is tuple or holds_arrays):
            names |= {part for part, item in _parts(name, value).items() if _has_axes(item)}
        elif name in (roles.target, roles.index, roles.updates) or _has_axes(value):
            names.add(name)
    return {
        name for name in names - {op.shape_argument} if name not in given or snapshot({name: given[name]})
    }


def _has_axes(value: object) -> bool:
    return isinstance(value, list) or getattr(value, "ndim", 0) > 0


def spelt(value: Any) -> str:
    if isinstance(value, slice):
        parts = [spelt(part) for part in (value.start, value.stop, value.step)]
        if value.step is None:
            parts = parts[1:2] if value.start is None else parts[:2]
        return f"slice({', '.join(parts)})"
    if hasattr(value, "_asdict"):
        fields = (f"{name}={spelt(part)}" for name, part in value._asdict().items() if str(part) != "()")
        return f"({', '.join(fields)})"
    if hasattr(value, "dtype") and (arrays := snapshot({"": value})):
        return nested(arrays[0].array, 16)
    text = "..." if value is Ellipsis else " ".join(repr(value).split())
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"
