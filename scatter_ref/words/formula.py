"""Spell where updates go: for any position, and for one write."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.addressing import Fixed, Operand
from ..core.arrays import Arg, Shape, position_of
from ..core.expressions import Bounded, Expression, Number, Read, Variable, apply, total
from ..core.formula import Formula
from ..core.plan import Plan
from ..core.rules import subscript
from ..core.trace import Write
from .numbers import number
from .wording import say


def variable(axis: int) -> str:
    return "ijkl"[axis] if axis < 4 else f"i{axis}"


def flat_cell(position: int | Sequence[int], shape: Shape) -> int:
    """Of a position as a user gives it, which may count from the end."""
    coordinates = tuple(np.atleast_1d(position).tolist())
    fits = len(coordinates) == len(shape) and all(
        isinstance(p, int) and -n <= p < n for p, n in zip(coordinates, shape, strict=False)
    )
    if not fits:
        raise IndexError(f"The position is {position!r}, but the result has shape {shape}.")
    return int(np.ravel_multi_index(coordinates, shape, mode="wrap")) if shape else 0


def cell_name(name: str, flat: int, shape: Shape) -> str:
    return subscript(name, position_of(flat, shape))


def addressed_name(plan: Plan) -> str:
    """The array that the index points into."""
    name = plan.target.name if plan.is_gather else "out"
    return f"{name}.flat" if plan.is_flat else name


def start_name(plan: Plan) -> str:
    """What to call the value that a cell starts from. In a target that the op made, that is a number."""
    if not plan.implicit_target:
        return "old"
    name, array = plan.target.name, plan.target.array
    return {"zeros": "0", "ones": "1"}.get(name) or (
        number(array.flat[0], exact=True) if array.size else name
    )


def factor(plan: Plan) -> Arg | None:
    """What every update is multiplied by, unless that is one."""
    return plan.scale if plan.scale and plan.scale.array != 1 else None


def fill_text(plan: Plan) -> str:
    """What a gather gives where its index is dropped."""
    return say("cell.zero") if plan.fill is None else number(plan.fill.array)


def formula(plan: Plan) -> Formula:
    """The op for this call's ranks and axis, such as `out[index[i, j], j] += src[i, j]`."""
    address = plan.address
    parts = tuple(_coordinate(plan, axis) for axis in range(len(address.coordinates)))
    place = Read(
        plan.target.name if plan.is_gather else "out",
        tuple(dict.fromkeys(parts)) if address.style == "mask" else parts,
        "flat" if plan.is_flat else "",
    )
    sizes = tuple((variable(axis), size) for axis, size in enumerate(address.shape))
    if plan.updates is None:
        out = Read("out", tuple(Variable(variable(axis)) for axis in range(len(plan.result_shape))))
        return Formula(out, place, sizes, plan.result_shape)
    start: Number | str = plan.target.name
    if plan.implicit_target:
        start = Number(plan.target.array.flat[0].item() if plan.target.size else 0, start_name(plan))
    return Formula(place, _update(plan, plan.updates), sizes, plan.result_shape, plan.reduction, start)


def route(plan: Plan) -> str:
    """Where updates go, whatever becomes of them there."""
    rule = formula(plan)
    return f"{rule.place} ← {rule.value}"


def reference(operand: Operand) -> Read:
    """An argument's element at any position of the update space."""
    where = tuple(
        Number(axis.position) if isinstance(axis, Fixed) else Variable(variable(axis))
        for axis in operand.axes
    )
    if operand.mask is not None:
        return Read(operand.name, where, "argwhere")
    return Read(operand.name, where, "flat" if operand.flat and operand.array.ndim != 1 else "")


def _update(plan: Plan, updates: Operand) -> Expression:
    if updates.unread:
        axes = tuple(range(len(plan.address.shape))) if updates.array.ndim else ()
        updates = replace(updates, axes=axes, flat=False)
    read = reference(updates)
    if updates.flat and updates.array.size < plan.address.size:
        read = replace(read, at=(apply("%", *read.at, Number(updates.array.size, f"{updates.name}.size")),))
    return apply("*", Read(scale.name, ()), read) if (scale := factor(plan)) else read


def _coordinate(plan: Plan, axis: int) -> Expression:
    coordinate, size = plan.address.coordinates[axis], plan.address.target_shape[axis]
    bounds, name = coordinate.bounds, plan.target.name
    terms: list[tuple[float, Expression | None]] = []
    if coordinate.index:
        index: Expression = reference(coordinate.index)
        if bounds.above == "clip":
            starts = size - coordinate.extent(plan.address.shape) + 1
            index = Bounded("clip", Bounded("wrap", index, size) if bounds.wrap else index, starts)
        terms.append((1, index))
    start = coordinate.start
    terms.append((1, Number(start, coordinate.start_name)) if coordinate.start_name else (start, None))
    if coordinate.along is not None:
        along, step = Variable(variable(coordinate.along)), coordinate.step
        is_named = coordinate.step_name and abs(step) != 1
        terms.append(
            (1, apply("*", Number(step, coordinate.step_name), along)) if is_named else (step, along)
        )
    if coordinate.index and bounds.above == "modulo":
        spelt = f"{name}.size" if plan.is_flat else f"{name}.shape[{axis}]"
        return apply("%", total(terms), Number(size, spelt))
    return total(terms)


def destination(plan: Plan, write: Write) -> str:
    """Where one write goes, such as `out[1, 0, :]`. One that does not land keeps its index as given."""
    return subscript(addressed_name(plan), destination_parts(plan, write))


def destination_parts(plan: Plan, write: Write) -> tuple[str, ...]:
    address, parts = plan.address, []
    starts = {lookup.axis: lookup.given if lookup.used is None else lookup.used for lookup in write.lookups}
    for axis, (coordinate, size) in enumerate(zip(address.coordinates, address.target_shape, strict=True)):
        start, step = starts.get(axis, coordinate.start), coordinate.step
        at = 0 if coordinate.along is None else write.position[coordinate.along]
        if at is not None:
            parts.append(str(start + step * at))
            continue
        stop = start + step * coordinate.extent(address.shape)
        if (start, stop, step) == (0, size, 1) and axis not in starts:
            parts.append(":")
        elif coordinate.bounds.above == "modulo" and stop > size:
            parts.append(f"({start}:{stop}) % {size}")
        else:
            parts.append(f"{start}:{'' if stop < 0 and step < 0 else stop}{'' if step == 1 else f':{step}'}")
    return tuple(parts)
