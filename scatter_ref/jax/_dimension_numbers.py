"""The dimension numbers of `lax.scatter`, and the rules that tie them to its arrays."""

import operator
from typing import Any, NamedTuple

from ..core.arrays import Arg
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import integer_argument, shape_fault

_NAME = "dimension_numbers"


class ScatterDimensionNumbers(NamedTuple):
    """How the axes of `operand`, `scatter_indices` and `updates` correspond.

    update_window_dims
        The axes of `updates` that run inside a window. The others say which window.
    inserted_window_dims
        The axes of `operand` on which a window is one cell thick and `updates` has no axis.
    scatter_dims_to_operand_dims
        For each number in an index vector, the axis of `operand` on which it starts the window.
    operand_batching_dims, scatter_indices_batching_dims
        Pairs of axes. A window's position on the one of `scatter_indices` is its coordinate on the one of
        `operand`.
    """

    update_window_dims: tuple[int, ...]
    inserted_window_dims: tuple[int, ...]
    scatter_dims_to_operand_dims: tuple[int, ...]
    operand_batching_dims: tuple[int, ...] = ()
    scatter_indices_batching_dims: tuple[int, ...] = ()


def update_scatter_dims(dims: ScatterDimensionNumbers, updates: Arg) -> list[int]:
    """The axes of the updates that say which window."""
    return [axis for axis in range(updates.ndim) if axis not in dims.update_window_dims]


def operand_window_dims(dims: ScatterDimensionNumbers, operand: Arg) -> list[int]:
    """The axes of the operand that `update_window_dims` run along."""
    thin = (*dims.inserted_window_dims, *dims.operand_batching_dims)
    return [axis for axis in range(operand.ndim) if axis not in thin]


@rule("dimension-numbers", "`dimension_numbers` is a `ScatterDimensionNumbers` of tuples of whole numbers.")
def has_the_fields(numbers: Any) -> Fault | None:
    for field in ScatterDimensionNumbers._fields:
        if not hasattr(numbers, field):
            return Fault(_NAME, f"{_NAME} is {numbers!r:.40}, not a ScatterDimensionNumbers")
        axes = getattr(numbers, field)
        if not isinstance(axes, tuple | list | range) or any(integer_argument.check(field, a) for a in axes):
            mend = f"Write ({axes},)." if type(axes) is int else None
            return Fault(_NAME, f"{field} is {axes!r:.40}, not a tuple of whole numbers", mend=mend)
    return None


@rule(
    "index-depth",
    "The last axis of `{index}` holds one number for each entry of `scatter_dims_to_operand_dims`.",
)
def index_depth(dims: ScatterDimensionNumbers, index: Arg) -> Fault | None:
    depth = len(dims.scatter_dims_to_operand_dims)
    if index.shape[-1:] == (depth,):
        return None
    detail = f"{index.name} has shape {index.shape}, but its last axis must have size {depth}"
    mend = f"To use each number as an index, pass {index.name}[..., None]." if depth == 1 else None
    return Fault(index.name, detail, axis=index.ndim - 1 if index.ndim else None, mend=mend)


@rule(
    "operand-rank",
    "`update_window_dims`, `inserted_window_dims` and `operand_batching_dims` together have one entry for "
    "each axis of `{target}`.",
)
def operand_rank(dims: ScatterDimensionNumbers, operand: Arg) -> Fault | None:
    counts = [len(dims.update_window_dims), len(dims.inserted_window_dims), len(dims.operand_batching_dims)]
    if sum(counts) == operand.ndim:
        return None
    named = "{} window, {} inserted and {} batching axes".format(*counts)
    return Fault(_NAME, f"{_NAME} has {named}, but {operand.name} is {operand.ndim}-D")


@rule(
    "updates-rank",
    "`{updates}` has an axis for each axis of `{index}` but the last, and for each of `update_window_dims`.",
)
def updates_rank(dims: ScatterDimensionNumbers, index: Arg, updates: Arg) -> Fault | None:
    rank = index.ndim - 1 + len(dims.update_window_dims)
    if updates.ndim == rank:
        return None
    return Fault(updates.name, f"{updates.name} is {updates.ndim}-D, but must be {rank}-D")


@rule(
    "dims-are-axes",
    "Each field names axes of its array, counted from 0, and none twice. The last axis of `{index}` is not "
    "a batching axis.",
)
def dims_are_axes(dims: ScatterDimensionNumbers, operand: Arg, index: Arg, updates: Arg) -> Fault | None:
    owners = (updates, operand, operand, operand, index)
    for field, axes, owner in zip(dims._fields, dims, owners, strict=True):
        count = owner.ndim - (owner is index)
        for k, axis in enumerate(axes):
            if not 0 <= axis < count:
                allowed = f"axes 0 to {count - 1}" if count > 1 else "only axis 0" if count else "no axis"
                return Fault(_NAME, f"{field}[{k}] is {axis}, but it can name {allowed} of {owner.name}")
            if axis in axes[:k]:
                return Fault(_NAME, f"{field} is {axes}, which names axis {axis} twice")
    return None


@rule("dims-sorted", "`update_window_dims`, `inserted_window_dims` and `operand_batching_dims` are sorted.")
def dims_sorted(dims: ScatterDimensionNumbers) -> Fault | None:
    for field in ("update_window_dims", "inserted_window_dims", "operand_batching_dims"):
        axes = getattr(dims, field)
        if list(axes) != sorted(axes):
            return Fault(_NAME, f"{field} is {axes}, not {tuple(sorted(axes))}")
    return None


@rule(
    "batching-axes-apart",
    "No axis in `operand_batching_dims` is also in `inserted_window_dims` or `scatter_dims_to_operand_dims`.",
)
def batching_axes_apart(dims: ScatterDimensionNumbers) -> Fault | None:
    for field in ("inserted_window_dims", "scatter_dims_to_operand_dims"):
        if shared := set(getattr(dims, field)) & set(dims.operand_batching_dims):
            return Fault(_NAME, f"axis {min(shared)} is in both operand_batching_dims and {field}")
    return None


@rule(
    "batching-axes-pair-up",
    "`operand_batching_dims` and `scatter_indices_batching_dims` pair up axes of equal size.",
)
def batching_axes_pair_up(dims: ScatterDimensionNumbers, operand: Arg, index: Arg) -> Fault | None:
    ours, theirs = dims.operand_batching_dims, dims.scatter_indices_batching_dims
    if len(ours) != len(theirs):
        return Fault(_NAME, f"operand_batching_dims is {ours}, but scatter_indices_batching_dims is {theirs}")
    wanted = list(index.shape)
    for axis, partner in zip(ours, theirs, strict=True):
        wanted[partner] = operand.shape[axis]
    return shape_fault(index, tuple(wanted))


@rule(
    "one-window-per-index",
    "Without its window axes, `{updates}` has the shape of `{index}` without its last axis.",
)
def one_window_per_index(dims: ScatterDimensionNumbers, index: Arg, updates: Arg) -> Fault | None:
    wanted = list(updates.shape)
    for axis, size in zip(update_scatter_dims(dims, updates), index.shape[:-1], strict=True):
        wanted[axis] = size
    return shape_fault(updates, tuple(wanted))


@rule("window-fits", "A window is no larger than `{target}` on any axis.")
def window_fits(dims: ScatterDimensionNumbers, operand: Arg, updates: Arg) -> Fault | None:
    for axis, partner in zip(dims.update_window_dims, operand_window_dims(dims, operand), strict=True):
        if updates.shape[axis] > operand.shape[partner]:
            room = f"axis {partner} of {operand.name} has size {operand.shape[partner]}"
            return Fault(
                updates.name,
                f"{updates.name} has size {updates.shape[axis]} on axis {axis}, but {room}",
                axis=axis,
            )
    return None


def _call(arrays: str, numbers: str) -> str:
    return f"OP({arrays}, ScatterDimensionNumbers({numbers}))"


_SQUARE = "[[10, 11], [20, 21]]"

RULES: dict[Rule[...], str] = {
    has_the_fields: _call("[10, 20], [[0]], [1]", "(), 0, 0"),
    index_depth: _call("[10, 20, 30], [2, 0], [1, 2]", "(), (0,), (0,)"),
    operand_rank: _call(f"{_SQUARE}, [[0]], [[1, 2]]", "(1,), (), (0,)"),
    updates_rank: _call(f"{_SQUARE}, [[0]], [1, 2]", "(1,), (0,), (0,)"),
    dims_are_axes: _call("[10, 20], [[0]], [1]", "(), (0,), (-1,)"),
    dims_sorted: _call(f"{_SQUARE}, [[0, 1]], [1]", "(), (1, 0), (0, 1)"),
    batching_axes_apart: _call(f"{_SQUARE}, [[1], [0]], [1, 2]", "(), (1,), (0,), (0,), (0,)"),
    batching_axes_pair_up: _call(f"{_SQUARE}, [[1]], [1]", "(), (1,), (1,), (0,), (0,)"),
    one_window_per_index: _call("[10, 20, 30], [[2], [0]], [1, 2, 3]", "(), (0,), (0,)"),
    window_fits: _call("[10, 20], [[0]], [[1, 2, 3]]", "(1,), (), (0,)"),
}


def read_dimension_numbers(numbers: Any, operand: Arg, index: Arg, updates: Arg) -> ScatterDimensionNumbers:
    """Check ours or JAX's own against the arrays. Each check relies on those before it."""
    has_the_fields(numbers)
    fields = (getattr(numbers, field) for field in ScatterDimensionNumbers._fields)
    dims = ScatterDimensionNumbers(*(tuple(map(operator.index, axes)) for axes in fields))
    index_depth(dims, index)
    operand_rank(dims, operand)
    updates_rank(dims, index, updates)
    dims_are_axes(dims, operand, index, updates)
    dims_sorted(dims)
    batching_axes_apart(dims)
    batching_axes_pair_up(dims, operand, index)
    one_window_per_index(dims, index, updates)
    window_fits(dims, operand, updates)
    return dims
