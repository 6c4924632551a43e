"""`lax.dynamic_slice` and `dynamic_update_slice`: one window, which is moved back inside the operand."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..catalog import Entry, Names, Probe
from ..core.addressing import Address, Coordinate, Fixed, Operand, aligned
from ..core.arrays import Arg, ArrayLike, read_index
from ..core.indexing import integers
from ..core.plan import Plan
from ..core.rules import Fault, rule
from ..core.shared_rules import same_dtype, shape_fault
from . import _common as common
from . import loops, samples
from ._common import JAX

Flags = bool | Sequence[bool]


@rule("one-start-per-axis", "`{index}` has one number for each axis of `{target}`.")
def one_start_per_axis(starts: Arg, target: Arg) -> Fault | None:
    return shape_fault(starts, (target.ndim,))


@rule("starts-dtype", "The arrays in `{index}` have one dtype.")
def starts_share_a_dtype(starts: Sequence[Any]) -> Fault | None:
    names = sorted({str(start.dtype) for start in starts if hasattr(start, "dtype")})
    if len(names) < 2:
        return None
    return Fault("start_indices", f"start_indices mixes {names[0]} and {names[1]}", mend="Cast one of them.")


@rule(
    "update-fits", "`{updates}` has as many dimensions as `{target}`, and is no longer than it on any axis."
)
def update_fits(update: Arg, target: Arg) -> Fault | None:
    if update.ndim != target.ndim:
        detail = f"{update.name} has shape {update.shape}, but {target.name} is {target.ndim}-D"
        return Fault(update.name, detail, mend="Add axes of size 1." if update.ndim < target.ndim else None)
    return shape_fault(update, tuple(map(min, update.shape, target.shape)))


@rule(
    "negative-start",
    "`allow_negative_indices` is one flag, or one for each axis. Where it is false, a start that is a "
    "plain number is not negative.",
)
def negatives_allowed(allowed: Sequence[object], rank: int, numbers: Sequence[Any]) -> Fault | None:
    if len(allowed) != rank:
        return Fault("allow_negative_indices", f"there are {len(allowed)} flags for {rank} axes")
    for axis, start in enumerate(numbers):
        if isinstance(start, int | np.integer) and start < 0 and not allowed[axis]:
            return Fault("start_indices", f"start_indices[{axis}] is {start}", (axis,))
    return None


UPDATE = Entry(
    framework=JAX,
    names=Names("operand", "start_indices", "update"),
    loop=loops.dynamic_update_slice,
    sample=samples.dynamic_update_slice,
    probe=Probe("{x}, [{value}], [{last}]"),
    fit=None,
    rules={
        integers: "OP([10, 20], [1], [0.5])",
        one_start_per_axis: "OP([[10, 11], [20, 21]], [[1]], [0])",
        starts_share_a_dtype: 'OP([[10, 11]], [[1]], (array(0, dtype="int8"), array(1, dtype="int32")))',
        same_dtype: "OP([10, 20], [1.5], [0])",
        update_fits: "OP([10, 20], [1, 2, 3], [0])",
        negatives_allowed: "OP([10, 20], [1], [-1], allow_negative_indices=False)",
    },
    legend="""
        operand = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(operand, [[2, 7], [6, 4]], [0, 1])
    """,
    diagram="OP([10, 20, 30, 40, 50], [2, 7, 6], [4])",
)


@rule("slice-fits", "`slice_sizes` has a size for each axis of `{target}`, from 0 to that axis's own.")
def slice_fits(sizes: Arg, target: Arg) -> Fault | None:
    if sizes.shape == (target.ndim,) and ((sizes.array >= 0) & (sizes.array <= target.shape)).all():
        return None
    return Fault(
        sizes.name, f"{sizes.name} is {sizes.array.tolist()}, but {target.name} has shape {target.shape}"
    )


SLICE = Entry(
    framework=JAX,
    names=Names("operand", "start_indices", sizes="slice_sizes"),
    loop=loops.dynamic_slice,
    sample=samples.dynamic_slice,
    probe=Probe("{x}, [{last}], [1]"),
    fit=None,
    rules={
        integers: "OP([10, 20], [0.5], (1,))",
        one_start_per_axis: "OP([[10, 11], [20, 21]], [0], (1, 1))",
        starts_share_a_dtype: 'OP([[10, 11]], (array(0, dtype="int8"), array(1, dtype="int32")), (1, 1))',
        slice_fits: "OP([10, 20], [0], (3,))",
        negatives_allowed: "OP([10, 20], [-1], (1,), allow_negative_indices=False)",
    },
    legend="""
        operand = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(operand, [0, 1], (2, 2))
    """,
    diagram="OP([10, 20, 30, 40, 50], [4], (3,))",
)


def lower_update(
    operand: ArrayLike, update: ArrayLike, start_indices: ArrayLike, allow_negative: Flags
) -> Plan:
    target = JAX.read("operand", operand)
    coordinates = _read_starts(target, start_indices, allow_negative)
    values = JAX.read_updates("update", update, target.dtype)
    same_dtype(values, target)
    update_fits(values, target)
    address = Address("window" if target.ndim else "view", values.shape, target.shape, coordinates)
    return Plan(target, address, aligned(values, address.shape))


def lower_slice(
    operand: ArrayLike, start_indices: ArrayLike, slice_sizes: ArrayLike, allow_negative: Flags
) -> Plan:
    target, sizes = JAX.read("operand", operand), read_index("slice_sizes", slice_sizes)
    coordinates = _read_starts(target, start_indices, allow_negative)
    integers(sizes)
    slice_fits(sizes, target)
    shape = tuple(sizes.array.tolist())
    return Plan(target, Address("window" if target.ndim else "view", shape, target.shape, coordinates))


def _read_starts(target: Arg, start_indices: ArrayLike, allow_negative: Flags) -> tuple[Coordinate, ...]:
    starts = read_index("start_indices", start_indices)
    listed = start_indices if isinstance(start_indices, list | tuple) else ()
    allowed = allow_negative if isinstance(allow_negative, list | tuple) else [allow_negative] * target.ndim
    one_start_per_axis(starts, target)
    starts_share_a_dtype(listed)
    if starts.size:
        integers(starts)
    negatives_allowed(allowed, target.ndim, listed)
    return tuple(
        Coordinate(
            Operand(starts.name, starts.array, (Fixed(axis),)), common.bounds("clip", bool(wraps)), axis
        )
        for axis, wraps in enumerate(allowed)
    )
