"""Rules that several frameworks share."""

import operator
from collections.abc import Collection
from typing import Any

from .arrays import Arg, Shape
from .rules import Fault, Rule, rule


def listed(items: Collection[object], last: str = "or") -> str:
    *head, tail = map(str, items)
    return f"{', '.join(head)} {last} {tail}" if head else tail


@rule("integer-argument", "An axis, size or offset is a whole number.")
def integer_argument(name: str, value: object) -> Fault | None:
    try:
        if not isinstance(value, bool):
            operator.index(value)  # type: ignore[arg-type]
            return None
    except TypeError:
        pass
    return Fault(name, f"{name} is {value!r:.40}, not a whole number")


def read_integer(name: str, value: Any) -> int:
    integer_argument(name, value)
    return operator.index(value)


@rule("axis-in-range", "`{axis}` is from -r to r - 1, where r is the rank of `{target}`.")
def axis_in_range(name: str, axis: int, rank: int) -> Fault | None:
    if -rank <= axis < rank:
        return None
    allowed = f"takes {-rank} to {rank - 1}" if rank else "has no axis"
    return Fault(name, f"{name} is {axis}, but an array of rank {rank} {allowed}")


def read_axis(name: str, value: object, rank: int) -> int:
    """Check an axis and count it from the front."""
    axis = read_integer(name, value)
    axis_in_range(name, axis, rank)
    return axis % rank


@rule("same-dtype", "`{updates}` has the dtype of `{target}`.")
def same_dtype(updates: Arg, target: Arg) -> Fault | None:
    if updates.dtype == target.dtype:
        return None
    detail = f"{updates.name} is {updates.dtype}, but {target.name} is {target.dtype}"
    return Fault(updates.name, detail, mend="Cast one of them.")


def dtype_rule(id: str, role: str, *names: str) -> Rule[[Arg]]:
    """A rule that the argument in `role` ("target", "index" or "updates") has one of these dtypes."""

    def check(arg: Arg) -> Fault | None:
        if arg.dtype.name in names:
            return None
        return Fault(arg.name, f"{arg.name} is {arg.dtype}, not {listed(names)}")

    return Rule(id, f"`{{{role}}}` is {listed(names)}.", check)


index_int32_or_int64 = dtype_rule("index-dtype", "index", "int32", "int64")


def choice_rule(name: str, *choices: object) -> Rule[[object]]:
    """A rule that the argument `name` is one of `choices`."""
    spelt = [repr(choice) for choice in choices]

    def check(value: object) -> Fault | None:
        if any(isinstance(value, type(choice)) and value == choice for choice in choices):
            return None
        return Fault(name, f"{name} is {value!r:.40}, not {listed(spelt)}")

    sentence = f"`{name}` is {listed([f'`{choice}`' for choice in spelt])}."
    return Rule(f"known-{name.replace('_', '-')}", sentence, check)


def shape_fault(arg: Arg, wanted: Shape) -> Fault | None:
    """The check behind any rule of the form "this argument has that shape"."""
    if arg.shape == wanted:
        return None
    differing = (d for d, (have, want) in enumerate(zip(arg.shape, wanted, strict=False)) if have != want)
    axis = next(differing) if arg.ndim == len(wanted) else None
    return Fault(arg.name, f"{arg.name} has shape {arg.shape}, but {wanted} would fit", axis=axis)
