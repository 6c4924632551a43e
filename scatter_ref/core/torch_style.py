"""Rules that PyTorch and Paddle share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .addressing import Address
from .arrays import Arg, ArrayLike, DType, Shape, as_array, namespace, read_index, real_unless_complex
from .bounds import WRAP, Bounds
from .indexing import by_expression, indices_broadcast, mask_fits, updates_broadcast, within_rank
from .rules import Fault, Rule, rule
from .shared_rules import dtype_rule, index_int32_or_int64, same_dtype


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
    detail = f"{arg.name} has shape {arg.shape}, but {other.name} is {other.ndim}-D"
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


mask_is_boolean = dtype_rule("mask-dtype", "index", "bool")


@rule(
    "enough-source",
    "`{updates}` has an element for each true cell of the broadcast `mask`. The rest is not read.",
)
def enough_source(source: Arg, count: int) -> Fault | None:
    if source.size >= count:
        return None
    detail = f"the mask selects {count} of the cells, but {source.name} has only {source.size} to give"
    return Fault(source.name, detail)


@rule("mask-broadcasts", "`mask` and `{target}` broadcast together.")
def mask_broadcasts_with(mask: Arg, target: Arg) -> Fault | None:
    for back, (size, room) in enumerate(zip(mask.shape[::-1], target.shape[::-1], strict=False), 1):
        if size != room and 1 not in (size, room):
            detail = f"mask has shape {mask.shape}, which does not broadcast with {target.shape}"
            mend = "Add a trailing axis." if mask.shape == target.shape[:-1] else None
            return Fault("mask", detail, axis=mask.ndim - back, mend=mend)
    return None


@rule("index-in-range", "`index` is from -n to n - 1, for an axis of size n.")
def position_in_range(index: int, axis: int, target: Arg) -> Fault | None:
    size = target.shape[axis]
    if -size <= index < size:
        return None
    allowed = f"takes indices from {-size} to {size - 1}" if size else "has no room for it"
    return Fault("index", f"index is {index}, but axis {axis} of {target.name} {allowed}")


def checked_index(index: Arg) -> Arg:
    """Check an index's dtype. Neither framework looks at that of an empty index."""
    if index.size == 0 and index.dtype.name not in ("int32", "int64"):
        return Arg(index.name, namespace(index.array).zeros(index.shape, np.int64))
    index_int32_or_int64(index)
    return index


def real_if_needed(updates: Arg, dtype: DType) -> Arg:
    """Complex updates lose their imaginary part on the way to real numbers."""
    return Arg(updates.name, real_unless_complex(updates.array, dtype))


def broadcast_fault(arg: Arg, shape: Shape) -> Fault | None:
    """The check behind any rule of the form "this argument broadcasts to that shape"."""
    fault = updates_broadcast.check(arg, shape, spare_axes=False)
    return replace(fault, mend="Add a trailing axis.") if fault and arg.shape == shape[:-1] else fault


@rule("tuple-of-indices", "`{index}` is a tuple or list of one or more arrays, for the leading axes.")
def tuple_of_indices(indices: object) -> Fault | None:
    if not isinstance(indices, tuple | list):
        detail = f"indices is of type {type(indices).__name__}"
        return Fault("indices", detail, mend="Wrap a single index, as in (index,).")
    if not indices:
        return Fault("indices", "indices is empty")
    for k, part in enumerate(indices):
        if part is None or part is ... or isinstance(part, slice) or is_number(part):
            mend = "Give an array for each axis, as in ([0, 2],) for rows 0 and 2."
            return Fault("indices", f"indices[{k}] is {part!r:.40}, not an array", mend=mend)
    return None


def read_indices(indices: Sequence[ArrayLike]) -> list[Arg]:
    """Read the `indices` of `index_put`."""
    tuple_of_indices(indices)
    return [read_index(f"indices[{k}]", part) for k, part in enumerate(indices)]


@rule("index-dtype", "Each array in `{index}` is int32, int64 or a mask.")
def index_or_mask(index: Arg) -> Fault | None:
    if index.dtype.name in ("int32", "int64", "bool"):
        return None
    return Fault(index.name, f"{index.name} is {index.dtype}, not int32, int64 or bool")


def put_address(target: Arg, indices: Sequence[Arg], bounds: Bounds) -> Address:
    for index in indices:
        index_or_mask(index)
    return by_expression(target, "indices", indices, bounds, exact_masks=True)


# The rules of `index_put`, each with call text that breaks it.
PUT_RULES: dict[Rule[...], str] = {
    tuple_of_indices: "OP([10, 20], [1, 0], [1, 2])",
    index_or_mask: "OP([10, 20], ([0.5],), [1])",
    within_rank: "OP([10, 20], ([0], [1]), [1])",
    mask_fits: "OP([10, 20], ([True, False, True],), [1])",
    indices_broadcast: "OP([[10, 11], [20, 21]], ([0, 1], [0, 1, 0]), [1])",
    WRAP.rule: "OP([[10, 11], [20, 21]], ([0], [2]), [1])",
    same_dtype: "OP([10, 20], ([0],), [1.5])",
    updates_broadcast: "OP([10, 20], ([1, 0],), [1, 2, 3])",
    flag_argument: "OP([10, 20], ([0],), [1], accumulate=1)",
}
