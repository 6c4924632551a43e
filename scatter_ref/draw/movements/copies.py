"""Colours for a function that only moves values: by input, part, window, patch, tile, or else by an axis."""

import math
import operator
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Arg, Shape
from ...core.movement import CellId, Movement, inverted
from ...core.rules import subscript
from ...words.wording import say
from ..palette import HUES
from .annotations import ArrayAxis, DrawnMovement
from .axes import by_axis, coordinates, long_axes, stays
from .groups import Grouping, Inset, by_inputs, by_outputs, is_complete


def of_copies(movement: DrawnMovement) -> Grouping:
    read = movement.read_inputs
    is_few = len(movement.readers) <= len(HUES)
    if len(read) > 1:
        if is_few and len(movement.outputs) == len(read):
            return by_inputs(movement, say("colours.from cell"), lambda place: place)
        return by_inputs(movement, say("colours.from input"), lambda place: place.array)
    (number,) = read
    if len(movement.outputs) > 1:
        parts = by_outputs(movement, say("colours.to part"), lambda place: place.array)
        return parts if is_complete(parts) else _by_best_axis(movement, number)
    shifts = _shifts(movement, movement.inputs[number])
    # As in a crop, a constant padding or a triangle.
    if len(set(shifts.values())) == 1:
        return by_inputs(movement, "", lambda place: 0)
    if found := boxes(movement, number) or _tiles(movement, number) or _blocks(movement, shifts):
        return found
    if is_few and _fills_blocks(movement):
        return by_inputs(movement, say("colours.from cell"), lambda place: place)
    return _by_best_axis(movement, number)


def extents(places: Collection[CellId], shape: Shape) -> tuple[int, ...] | None:
    """Of the box that these cells fill, if they do."""
    if not shape or not places:
        return None
    sizes = np.ptp(np.unravel_index([place.cell for place in places], shape), axis=1) + 1
    return tuple(sizes.tolist()) if math.prod(sizes) == len(places) == len(set(places)) else None


def slice_name(arg: Arg, axes: Sequence[int], position: Sequence[int]) -> str:
    """Such as `out[0, :, 2]`."""
    at = dict(zip(axes, position, strict=True))
    return subscript(arg.name, tuple(at.get(axis, ":") for axis in range(max(axes) + 1)))


def _shifts(movement: Movement, source: Arg) -> dict[CellId, tuple[int, ...]]:
    """How far each value has moved on each axis, if the output has the axes of the input."""
    (output,) = movement.outputs
    if output.ndim != source.ndim or not source.ndim:
        return {}
    before, after = (coordinates(arg.shape, *range(arg.ndim)) for arg in (source, output))
    return {
        place: tuple(map(operator.sub, after(place), before(origin.sources[0])))
        for place, origin in movement.cells.items()
        if origin.sources
    }


def _blocks(movement: DrawnMovement, shifts: dict[CellId, tuple[int, ...]]) -> Grouping | None:
    """A few boxes that each move whole, along two axes or more, as the quadrants of a roll do."""
    blocks = inverted({place: [shift] for place, shift in shifts.items()})
    is_few = 1 < len(blocks) <= min(len(HUES), len(shifts) - 1)
    if not is_few or np.count_nonzero(np.ptp(list(blocks), 0)) < 2:
        return None
    groups = by_outputs(movement, say("colours.blocks"), lambda place: blocks[shifts[place]][0])
    are_boxes = all(extents(block, movement.outputs[0].shape) for block in blocks.values())
    return groups if are_boxes and is_complete(groups) else None


class _Cut(NamedTuple):
    """The box of the input that each slice across some `axes` of the output reads.

    `sides` are the sizes of a box on the axes where it is more than one cell and less than all.
    """

    axes: tuple[int, ...]
    boxes: dict[tuple[int, ...], list[CellId]]
    sides: list[int]
    overlaps: bool

    @property
    def size(self) -> int:
        return max(map(len, self.boxes.values()))


def boxes(movement: DrawnMovement, number: int, axis: int | None = None) -> Grouping | None:
    """Windows if the boxes overlap, or else patches. With an `axis`, only slices across it are tried."""
    (output,) = movement.outputs
    leading = (tuple(range(count)) for count in range(1, output.ndim))
    ways = dict.fromkeys([*leading, *((n,) for n in range(output.ndim))]) if axis is None else [(axis,)]
    cuts = [cut for axes in ways if (cut := _cut(movement, number, axes))]
    if not cuts:
        return None
    # The first cells of all windows make a box too. The call's own numbers tell which is the window.
    settings = {int(n) for _, text in movement.arguments for n in re.findall(r"\d+", text or "")}
    named = sorted((cut for cut in cuts if set(cut.sides) <= settings), key=lambda cut: -cut.size)
    cut, *others = named or cuts
    groups = by_outputs(movement, say("colours.patches"), coordinates(output.shape, *cut.axes))
    groups = replace(groups, axes=frozenset(ArrayAxis(True, 0, n) for n in cut.axes if output.shape[n] > 1))
    if not cut.overlaps:
        return groups
    shown = enumerate(sorted(cut.boxes.items())[: len(HUES)])
    insets = tuple(Inset(n, frozenset(box), slice_name(output, cut.axes, at)) for n, (at, box) in shown)
    # They are not called windows if another axis may be the one that counts the windows.
    is_flat = sum(size > 1 for n, size in enumerate(output.shape) if n not in cut.axes) < len(cut.sides)
    rivals = (other for other in others if not set(other.axes) & set(cut.axes))
    is_open = any(is_flat or other.size != cut.size for other in rivals)
    return replace(
        groups,
        meaning=say("colours.slices" if is_open else "colours.windows", out=output.name),
        inputs=dict.fromkeys(insets[0].cells, 0),
        outputs={place: group for place, group in groups.outputs.items() if group < len(insets)},
        insets=insets,
    )


def _cut(movement: Movement, number: int, axes: tuple[int, ...]) -> _Cut | None:
    key, shape = coordinates(movement.outputs[0].shape, *axes), movement.inputs[number].shape
    slices: dict[tuple[int, ...], list[CellId]] = {}
    for place, origin in movement.cells.items():
        slices.setdefault(key(place), []).extend(origin.sources)
    sizes = [size for box in slices.values() if (size := extents(box, shape))]
    if not 1 < len({frozenset(box) for box in slices.values()}) == len(sizes) == len(slices):
        return None
    sides = [side for side, whole in zip(max(sizes, key=math.prod), shape, strict=True) if 1 < side < whole]
    overlaps = sum(map(len, slices.values())) > len(movement.readers)
    return _Cut(axes, slices, sides, overlaps) if len(sides) >= (1 if overlaps else 2) else None


def _tiles(movement: DrawnMovement, number: int) -> Grouping | None:
    """The whole input, again and again along one of its own axes."""
    (output,), source = movement.outputs, movement.inputs[number]
    if not 0 < source.ndim <= output.ndim or not all(origin.sources for origin in movement.cells.values()):
        return None
    shape = (1,) * (output.ndim - source.ndim) + source.shape
    counts = [after // before for after, before in zip(output.shape, shape, strict=True)]
    taken = np.reshape([origin.sources[0].cell for origin in movement.origins[0]], output.shape)
    is_tiled = np.array_equal(taken, np.tile(np.arange(source.size).reshape(shape), counts))
    if not is_tiled or not any(count > 1 < size for count, size in zip(counts, shape, strict=True)):
        return None
    position = coordinates(output.shape, *range(output.ndim))
    return by_outputs(
        movement, say("colours.tiles"), lambda place: tuple(np.floor_divide(position(place), shape))
    )


def _fills_blocks(movement: Movement) -> bool:
    """Whether each cell grows along two axes or more."""
    blocks = (extents(readers, movement.outputs[0].shape) for readers in movement.readers.values())
    return all(box and sum(extent > 1 for extent in box) > 1 for box in blocks)


def _by_best_axis(movement: DrawnMovement, number: int) -> Grouping:
    """Values must move along it. Best is an axis of planes, such as channels: the layout shows it least."""

    def rank(axis: ArrayAxis, groups: Grouping) -> tuple[bool, bool, bool, bool, int]:
        is_of_planes = axis.axis < movement.array_of(axis).ndim - 2
        is_output_planes, lacks_hues = is_of_planes and axis.is_output, groups.count > len(HUES)
        return stays(movement, axis), not is_of_planes, lacks_hues, is_output_planes, _seams(groups)

    axes = long_axes(movement, False, number) + long_axes(movement, True, 0) * (len(movement.outputs) == 1)
    options = ((axis, by_axis(movement, axis)) for axis in axes)
    varied = [(axis, groups) for axis, groups in options if groups.count > 1 and is_complete(groups)]
    if not varied:
        return by_inputs(movement, say("colours.from cell"), lambda place: place)
    return min(varied, key=lambda option: rank(*option))[1]


def _seams(groups: Grouping) -> int:
    """How often the colour changes between neighbours."""
    seams = 0
    for arrays, own in ((groups.movement.inputs, groups.inputs), (groups.movement.outputs, groups.outputs)):
        for n, arg in enumerate(arrays):
            colours = np.reshape([own.get(CellId(n, cell), -1) for cell in range(arg.size)], arg.shape)
            seams += sum(int(np.count_nonzero(np.diff(colours, axis=axis))) for axis in range(arg.ndim))
    return seams
