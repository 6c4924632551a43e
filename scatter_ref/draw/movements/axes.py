"""Colour by the coordinate on one axis."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.arrays import Shape, position_of
from ...core.movement import CellId
from ...words.wording import listing, say
from .annotations import ArrayAxis, DrawnMovement
from .groups import Grouping, by_inputs, by_outputs


def coordinates(shape: Shape, *axes: int) -> Callable[[CellId], tuple[int, ...]]:
    along = np.indices(shape).reshape(len(shape), -1)[list(axes)].T.tolist()
    return lambda place: tuple(along[place.cell])


def long_axes(movement: DrawnMovement, is_output: bool, number: int) -> list[ArrayAxis]:
    """Those of one array that have several cells."""
    shape = movement.arrays(is_output)[number].shape
    return [ArrayAxis(is_output, number, axis) for axis, size in enumerate(shape) if size > 1]


def by_axis(movement: DrawnMovement, axis: ArrayAxis) -> Grouping:
    arg = movement.array_of(axis)
    key, meaning = coordinates(arg.shape, axis.axis), _meaning(movement, axis)
    cells = [CellId(axis.array, cell) for cell in range(arg.size)]
    if axis.is_output:
        groups = by_outputs(movement, meaning, key, cells)
    else:
        groups = by_inputs(movement, meaning, key, [place for place in cells if place not in movement.unread])
    return replace(groups, axes=frozenset({axis, *_goes_to(movement, axis)}))


def _meaning(movement: DrawnMovement, axis: ArrayAxis) -> str:
    arg = movement.array_of(axis)
    name, way = movement.axis_name(axis), "to" if axis.is_output else "from"
    if arg.ndim <= 2 and arg.name not in movement.axes:
        return say(f"colours.{way} {'cell' if arg.ndim == 1 else ('row', 'column')[axis.axis]}")
    out = movement.outputs[0]
    after = [movement.axis_name(each) for each in _goes_to(movement, axis)]
    if after and after != [name]:
        return say("colours.axis moves", axis=name, array=arg.name, after=listing(after, "and"), out=out.name)
    return say(f"colours.{way} place", axis=name)


def _goes_to(movement: DrawnMovement, axis: ArrayAxis) -> list[ArrayAxis]:
    """The axes of the output that, by the formula, an input's axis is spread over."""
    if axis.is_output or len(movement.formulas) != 1 or not (formula := movement.formulas[0]):
        return []
    return [
        ArrayAxis(True, 0, each) for each in formula.output_axes(movement.inputs[axis.array].name, axis.axis)
    ]


def stays(movement: DrawnMovement, axis: ArrayAxis) -> bool:
    """Whether every value keeps its coordinate on this axis, counted from the last or from the first."""
    rank = movement.array_of(axis).ndim
    pairs = [
        (
            position_of(place.cell, movement.outputs[place.array].shape),
            position_of(source.cell, movement.inputs[source.array].shape),
        )
        for place, origin in movement.cells.items()
        for source in dict.fromkeys([*origin.carried[:1], *origin.carried[-1:]])
    ]
    return any(
        all(after[at : at + 1 or None] == before[at : at + 1 or None] != () for after, before in pairs)
        for at in (axis.axis - rank, axis.axis)
    )
