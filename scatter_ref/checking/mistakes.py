"""The common mistakes. Each turns a right plan into the plans that a wrong implementation might follow."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..backends import execute
from ..core.addressing import Address, Coordinate, Fixed, Operand, aligned, by_slice
from ..core.arrays import Arg, kind
from ..core.plan import Plan
from ..core.reductions import ADD, ASSIGN, Kind, Reduction
from ..core.replay import flat_plan

Variants = Iterator[Plan]


@dataclass(frozen=True)
class Mistake:
    """`name` is stable: manifests and JSON hold it. `sentence` follows "the implementation"."""

    name: str
    sentence: str
    variants: Callable[[Plan], Variants]


# In the order in which they are offered when several explain an output.
MISTAKES: dict[str, Mistake] = {}


def mistake(
    name: str, sentence: str, gathers: bool = False
) -> Callable[[Callable[[Plan], Variants]], Mistake]:
    def declare(variants: Callable[[Plan], Variants]) -> Mistake:
        def applicable(plan: Plan) -> Variants:
            if plan.address.size and plan.target.size and (gathers or not plan.is_gather):
                yield from variants(plan)

        MISTAKES[name] = Mistake(name, sentence, applicable)
        return MISTAKES[name]

    return declare


@mistake("unchanged", "returned the target unchanged")
def unchanged(plan: Plan) -> Variants:
    yield flat_plan(plan, plan.target.array, np.zeros(0, np.int64), np.zeros(0, plan.dtypes[0]))


@mistake(
    "lost-updates", "kept only one of the updates to a repeated index, as `a[i] += v` or a data race does"
)
def lost_updates(plan: Plan) -> Variants:
    if plan.reduction.uses_old and not plan.reduction.overwrites and plan.reduction.kind != "mean":
        yield _reducing(plan, old="reread")


@mistake("overwrote", "overwrote instead of accumulating")
def overwrote(plan: Plan) -> Variants:
    if plan.reduction.kind != "assign":
        yield replace(plan, reduction=ASSIGN)


@mistake("accumulated", "accumulated repeated updates instead of overwriting")
def accumulated(plan: Plan) -> Variants:
    if plan.reduction.kind == "assign":
        yield replace(plan, reduction=ADD)
        yield replace(plan, reduction=Reduction("add", old="zero"))
    elif plan.reduction.old == "reread":
        yield _reducing(plan, old="combine")


@mistake("counted-old-value", "included the target's old value in the reduction, but this call leaves it out")
def counted_old_value(plan: Plan) -> Variants:
    if plan.reduction.kind != "assign" and not plan.reduction.uses_old:
        yield _reducing(plan, old="combine")


@mistake("dropped-old-value", "left the target's old value out of the reduction, but this call includes it")
def dropped_old_value(plan: Plan) -> Variants:
    if plan.reduction.uses_old and not plan.reduction.overwrites and not plan.implicit_target:
        if plan.reduction.kind != "div":
            yield _reducing(plan, old="ignore")
        if plan.reduction.kind not in ("add", "sub"):
            yield _reducing(plan, old="zero")


@mistake("zeroed-every-row", "zeroed the whole target, including the rows that the index does not select")
def zeroed_every_row(plan: Plan) -> Variants:
    zeroed = replace(plan, target=Arg(plan.target.name, np.zeros_like(plan.target.array)))
    yield zeroed
    if plan.implicit_target and plan.reduction.kind in ("min", "max", "mul"):
        yield _reducing(zeroed, old="ignore")


@mistake("unwrapped-negative", "did not count a negative index from the end", gathers=True)
def unwrapped_negative(plan: Plan) -> Variants:
    if not _has_negative(plan, wrapped=True):
        return
    yield _bounded(plan, wrap=False, below="drop")
    yield _bounded(plan, wrap=False, below="clip")
    # Pointer arithmetic steps back into the row before.
    address, stride = plan.address, 1
    cells = address.destinations()
    lands = cells >= 0
    for coordinate, size in zip(address.coordinates[::-1], address.target_shape[::-1], strict=True):
        stride *= size
        if coordinate.index is not None and coordinate.bounds.wrap:
            cells = cells - stride * (coordinate.index.view(address.shape) < 0)
    values = None if plan.updates is None else plan.updates.view(address.shape)
    yield flat_plan(plan, plan.target.array, np.where(lands, cells, -1), values)


@mistake("wrapped-negative", "counted a negative index from the end, which this op does not do", gathers=True)
def wrapped_negative(plan: Plan) -> Variants:
    if _has_negative(plan, wrapped=False):
        yield _bounded(plan, wrap=True)


@mistake("clipped-index", "clipped an out-of-range index", gathers=True)
def clipped_index(plan: Plan) -> Variants:
    if any({c.bounds.below, c.bounds.above} & {"drop", "modulo"} for _, c, _ in plan.address.indexed()):
        yield _bounded(plan, below="clip", above="clip")


@mistake("dropped-index", "dropped an out-of-range index", gathers=True)
def dropped_index(plan: Plan) -> Variants:
    if any(c.bounds.above in ("clip", "modulo") for _, c, _ in plan.address.indexed()):
        yield _bounded(plan, below="drop", above="drop")


@mistake("broadcast-index", "broadcast the index across the target, which this op does not do")
def broadcast_index(plan: Plan) -> Variants:
    if (axis := element_axis(plan)) is None:
        return
    address, updates = plan.address, plan.updates
    assert updates is not None
    shape = tuple(
        full if size == 1 and d != axis else size
        for d, (size, full) in enumerate(zip(address.shape, address.target_shape, strict=True))
    )
    if shape != address.shape:
        coordinates = tuple(
            c if c.index is None else replace(c, index=_spread(c.index, shape)) for c in address.coordinates
        )
        yield replace(
            plan,
            address=replace(address, shape=shape, coordinates=coordinates),
            updates=_spread(updates, shape),
        )


@mistake("unbroadcast-index", "did not broadcast the index across the target, as this op does")
def unbroadcast_index(plan: Plan) -> Variants:
    if (axis := element_axis(plan)) is not None:
        index = plan.address.coordinates[axis].index
        assert index is not None
        shape = tuple(size if d in index.follows else 1 for d, size in enumerate(plan.address.shape))
        if shape != plan.address.shape:
            yield replace(plan, address=replace(plan.address, shape=shape))


@mistake("wrong-axis", "used the wrong axis", gathers=True)
def wrong_axis(plan: Plan) -> Variants:
    address = _bounded(plan, below="drop", above="drop").address
    for taken in itertools.chain(_other_axes(plan, address), _swapped_axes(address)):
        if all(_stays_inside(taken, axis) for axis in range(len(taken.target_shape))):
            yield replace(plan, address=taken)


@mistake(
    "gathered", "gathered instead of scattering: it read where the index points, and did not write there"
)
def gathered(plan: Plan) -> Variants:
    shape, room = plan.address.shape, plan.target.shape
    if len(shape) != len(room) or any(size > limit for size, limit in zip(shape, room, strict=True)):
        return
    corner = Address("view", shape, room, tuple(Coordinate(along=d) for d in range(len(shape))))
    for read in readings(plan):
        values = aligned(Arg("updates", execute(read)), shape)
        yield replace(plan, address=corner, updates=values)
        if shape == room and plan.reduction.kind != "assign":
            yield read


@mistake("ignored-strides", "read updates that are larger than the index as if they had the index's shape")
def ignored_strides(plan: Plan) -> Variants:
    updates, address = plan.updates, plan.address
    assert updates is not None
    if updates.follows == tuple(range(len(address.shape))) and updates.array.size > address.size:
        packed = updates.array.reshape(-1)[: address.size].reshape(address.shape)
        if address.style == "axis" and updates.array.shape[1:] != address.shape[1:]:
            yield replace(plan, updates=aligned(Arg(updates.name, packed), address.shape))


@mistake("ignored-scale", "did not scale the updates")
def ignored_scale(plan: Plan) -> Variants:
    if plan.scale is not None:
        yield replace(plan, scale=None)


@mistake("wrong-reduction", "used another reduction, such as min for max or a sum for a mean")
def wrong_reduction(plan: Plan) -> Variants:
    confused: dict[Kind, tuple[Kind, ...]] = {
        "add": () if kind(plan.dtypes[0]) == "b" else ("sub",),
        "sub": ("add",),
        "mul": ("add",),
        "div": ("mul",),
        "min": ("max", "add"),
        "max": ("min", "add"),
        "mean": ("add",),
    }
    for other in confused.get(plan.reduction.kind, ()):
        yield _reducing(plan, kind=other)


@mistake("wrong-nan", "skipped a NaN that this min or max propagates, or propagated one that it skips")
def wrong_nan(plan: Plan) -> Variants:
    if plan.reduction.kind in ("min", "max") and kind(plan.dtypes[0]) == "f":
        yield _reducing(plan, nan="skip" if plan.reduction.nan == "propagate" else "propagate")


def readings(plan: Plan) -> Variants:
    """Read a scatter's target, or its updates, where its index points."""
    if plan.updates is None or plan.address.style == "mask" or not any(plan.address.indexed()):
        return
    address, updates = _bounded(plan, below="drop", above="drop").address, plan.updates
    sources = [] if plan.implicit_target else [(plan.target.array, address)]
    if updates.array.ndim == len(address.target_shape):
        sources.append((updates.array, replace(address, target_shape=updates.array.shape)))
    for array, reading in sources:
        fits = all(_stays_inside(reading, axis) for axis in range(len(reading.target_shape)))
        if fits and address.size and array.dtype == plan.dtypes[2]:
            yield Plan(Arg("source", array), reading)


def _reducing(plan: Plan, **changes: Any) -> Plan:
    return replace(plan, reduction=replace(plan.reduction, **changes))


def _bounded(plan: Plan, **changes: Any) -> Plan:
    coordinates = tuple(replace(c, bounds=replace(c.bounds, **changes)) for c in plan.address.coordinates)
    return replace(plan, address=replace(plan.address, coordinates=coordinates))


def _has_negative(plan: Plan, wrapped: bool) -> bool:
    indexed = plan.address.indexed()
    return any(
        c.bounds.wrap == wrapped and index.view(plan.address.shape).min() < 0 for _, c, index in indexed
    )


def element_axis(plan: Plan) -> int | None:
    """The axis of a plan in which each element of the index replaces one coordinate of its own position."""
    address = plan.address
    axes = [axis for axis, _, _ in address.indexed()]
    fits = address.style == "axis" and len(address.shape) == len(address.target_shape) and len(axes) == 1
    return axes[0] if fits else None


def _spread(operand: Operand, shape: tuple[int, ...]) -> Operand:
    """The operand over a larger update space. Where it is too short, its first position repeats."""
    if operand.flat:
        return operand
    axes = tuple(
        Fixed(0) if isinstance(axis, int) and size < shape[axis] else axis
        for axis, size in zip(operand.axes, operand.array.shape, strict=True)
    )
    return replace(operand, axes=axes)


def _other_axes(plan: Plan, address: Address) -> Iterator[Address]:
    """The addresses of the same call with another value for its axis."""
    indexed = list(address.indexed())
    if len(indexed) != 1:
        return
    ((axis, coordinate, index),) = indexed
    for other in set(range(len(address.target_shape))) - {axis}:
        if element_axis(plan) is not None:
            coordinates = (
                coordinate if d == other else Coordinate(along=d) for d in range(len(address.shape))
            )
            yield replace(address, coordinates=tuple(coordinates))
        elif address.style == "slice" and not index.flat and len(index.follows) == index.array.ndim:
            moved = by_slice(address.target_shape, other, Arg(index.name, index.array), coordinate.bounds)
            is_scalar = plan.updates is not None and not plan.updates.follows
            if moved.shape == address.shape or is_scalar:
                yield moved


def _swapped_axes(address: Address) -> Iterator[Address]:
    """Two neighbouring coordinates change places, as when rows are taken for columns."""
    if address.style not in ("axis", "mask"):
        for d in range(len(address.coordinates) - 1):
            c = address.coordinates
            yield replace(address, coordinates=(*c[:d], c[d + 1], c[d], *c[d + 2 :]))


def _stays_inside(address: Address, axis: int) -> bool:
    coordinate = address.coordinates[axis]
    last = coordinate.start + coordinate.step * (coordinate.extent(address.shape) - 1)
    return max(coordinate.start, last) < address.target_shape[axis]
