"""Colour by the coordinate on one axis."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.arrays import Shape, position_of
from ...core.movement import CellId
from ...words.movement import carried
from ...words.wording import listing, say
from .annotations import Axis, Subject
from .groups import Grouping, by_inputs, by_outputs


def coordinates(shape: Shape, *axes: int) -> Callable[[CellId], tuple[int, ...]]:
    along = np.indices(shape).reshape(len(shape), -1)[list(axes)].T.tolist()
    return lambda place: tuple(along[place.cell])


def by_axis(subject: Subject, axis: Axis) -> Grouping:
    movement, arg = subject.movement, subject.arrays(axis.is_output)[axis.array]
    key, meaning = coordinates(arg.shape, axis.axis), _meaning(subject, axis)
    cells = [CellId(axis.array, cell) for cell in range(arg.size)]
    if axis.is_output:
        groups = by_outputs(subject, meaning, key, cells)
    else:
        groups = by_inputs(subject, meaning, key, [place for place in cells if place not in movement.unread])
    return replace(groups, axes=frozenset({axis, *_goes_to(subject, axis)}))


def _meaning(subject: Subject, axis: Axis) -> str:
    arg = subject.arrays(axis.is_output)[axis.array]
    name, way = subject.axis_name(arg, axis.axis), "to" if axis.is_output else "from"
    if arg.ndim <= 2 and arg.name not in subject.axes:
        return say(f"colours.{way} {'cell' if arg.ndim == 1 else ('row', 'column')[axis.axis]}")
    out = subject.movement.outputs[0]
    after = [subject.axis_name(out, each.axis) for each in _goes_to(subject, axis)]
    if after and after != [name]:
        return say("colours.axis moves", axis=name, array=arg.name, after=listing(after, "and"), out=out.name)
    return say(f"colours.{way} place", axis=name)


def _goes_to(subject: Subject, axis: Axis) -> list[Axis]:
    """The axes of the output that, by the formula, an input's axis is spread over."""
    movement = subject.movement
    if axis.is_output or len(movement.formulas) != 1 or not (formula := movement.formulas[0]):
        return []
    return [Axis(True, 0, each) for each in formula.output_axes(movement.inputs[axis.array].name, axis.axis)]


def stays(subject: Subject, axis: Axis) -> bool:
    """Whether every value keeps its coordinate on this axis, counted from the last or from the first."""
    movement, rank = subject.movement, subject.arrays(axis.is_output)[axis.array].ndim
    pairs = [
        (
            position_of(place.cell, movement.outputs[place.array].shape),
            position_of(source.cell, movement.inputs[source.array].shape),
        )
        for place, origin in movement.cells.items()
        for source in dict.fromkeys([*carried(origin)[:1], *carried(origin)[-1:]])
    ]
    return any(
        all(after[at : at + 1 or None] == before[at : at + 1 or None] != () for after, before in pairs)
        for at in (axis.axis - rank, axis.axis)
    )
