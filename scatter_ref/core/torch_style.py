"""Rules that PyTorch and Paddle share."""

from typing import Any

import numpy as np

from .arrays import Arg, ArrayLike, Shape, as_array
from .rules import Fault, rule


@rule("flag-argument", "A flag is `True` or `False`.")
def flag_argument(name: str, value: object) -> Fault | None:
    if isinstance(value, bool | np.bool_):
        return None
    return Fault(name, f"{name} is {value!r:.40}, not True or False")


def is_number(value: object) -> bool:
    """Say whether `value` is a bare number, which the frameworks tell from a 0-d tensor."""
    return isinstance(value, int | float | complex | np.generic)


@rule("single-number", "A fill value or a factor is one number, or a 0-d array.")
def single_number(arg: Arg) -> Fault | None:
    if arg.ndim == 0:
        return None
    return Fault(arg.name, f"{arg.name} has shape {arg.shape}, but a single number would fit")


def read_number(name: str, value: ArrayLike) -> Any:
    array = as_array(name, value)
    single_number(Arg(name, array))
    return array.item()


def rank_fault(arg: Arg, other: Arg) -> Fault | None:
    if arg.ndim == other.ndim:
        return None
    detail = f"{arg.name} has shape {arg.shape}, but {other.name} has rank {other.ndim}"
    trailing = f"{arg.name}[{', '.join([':'] * arg.ndim + ['None'] * (other.ndim - arg.ndim))}]"
    mend = f"Add the missing axes, as in {trailing}." if arg.ndim < other.ndim else None
    return Fault(arg.name, detail, mend=mend)


@rule("index-within-target", "On every axis but `{axis}`, `{index}` is no longer than `{target}`.")
def index_within_target(index: Arg, target: Arg, axis: int) -> Fault | None:
    for d, (size, room) in enumerate(zip(index.shape, target.shape, strict=False)):
        if d != axis and size > room:
            detail = f"{index.name} has size {size} on axis {d}, but {target.name} has only {room}"
            return Fault(index.name, detail, axis=d)
    return None


@rule("index-within-updates", "On every axis, `{index}` is no longer than `{updates}`. The rest is not read.")
def index_within_updates(index: Arg, updates: Arg) -> Fault | None:
    sizes = zip(index.shape or (1,), updates.shape or (1,), strict=True)
    for d, (size, room) in enumerate(sizes):
        if size > room:
            detail = f"{updates.name} has size {room} on axis {d}, but {index.name} needs {size}"
            mend = f"It is not broadcast: expand it to {index.shape} first." if room == 1 else None
            return Fault(updates.name, detail, axis=d if updates.ndim else None, mend=mend)
    return None


def broadcast_fault(arg: Arg, shape: Shape) -> Fault | None:
    """The check behind any rule of the form "this argument broadcasts to that shape"."""
    extra = arg.ndim - len(shape)
    clashes = [d for d, size in enumerate(arg.shape) if d < extra or size not in (1, shape[d - extra])]
    if not clashes:
        return None
    detail = f"{arg.name} has shape {arg.shape}, which does not broadcast to {shape}"
    mend = "Add a trailing axis." if extra < 0 and arg.shape == shape[:-1] else None
    return Fault(arg.name, detail, axis=clashes[0], mend=mend)
