"""Colours for a function whose cells are each made from several: by the cell, line or window that is made."""

from dataclasses import replace

from ...core.movement import CellId, inverted
from ...words.wording import say
from ..palette import HUES
from .annotations import ArrayAxis, DrawnMovement
from .axes import by_axis, coordinates, long_axes, stays
from .copies import extents, slice_name
from .groups import Grouping, Inset, agreed, by_inputs, by_outputs, is_complete

_MOST_CELLS = 2 * len(HUES)
_MOST_IN_PLANES = 4


def of_combinations(movement: DrawnMovement) -> Grouping:
    axes = long_axes(movement, True, 0)
    moving = [axis for axis in axes if not stays(movement, axis)]
    if windows := _added_windows(movement):
        return windows
    is_one_line = len(movement.outputs) == len(moving) == 1 and len(axes) > 1
    if is_one_line and is_complete(by_line := by_axis(movement, moving[0])):
        return by_line
    twins = inverted({place: [frozenset(origin.reach)] for place, origin in movement.cells.items()})
    first_twin = {place: own[0] for own in twins.values() for place in own}
    alike = by_outputs(movement, say("colours.made from"), first_twin.__getitem__)
    if is_complete(alike) and alike.count <= _MOST_CELLS:
        return alike
    if by_factor := _by_first_factor(movement):
        return by_factor
    return _a_few_cells(movement, (moving or axes)[-1:])


def _by_first_factor(movement: DrawnMovement) -> Grouping | None:
    """Where each cell of one input meets all of another, as in an outer product or a broadcast."""
    read = movement.read_inputs
    cells = [place for place in movement.readers if place.array == read[0]]
    is_one_each = all(sorted(s.array for s in origin.sources) == read for origin in movement.cells.values())
    if not is_one_each or not 1 < len(cells) <= len(HUES):
        return None
    meaning = say("colours.cells of", array=movement.inputs[read[0]].name)
    return by_inputs(movement, meaning, lambda place: place, cells)


def _a_few_cells(movement: DrawnMovement, along: list[ArrayAxis]) -> Grouping:
    """Each with a miniature of its sources. The inputs themselves show those of one."""
    sizes = {place: len(origin.reach) for place, origin in movement.cells.items() if origin.reach}
    featured = movement.featured if movement.featured in sizes else max(sizes, key=sizes.__getitem__)
    assert featured is not None
    places = [place for place in sizes if place.array == featured.array]
    shape = movement.outputs[featured.array].shape
    if len(places) > _MOST_IN_PLANES:
        free = [axis.axis for axis in along if axis.array == featured.array]
        others = coordinates(shape, *(axis for axis in range(len(shape)) if axis not in free))
        line = [place for place in places if others(place) == others(featured)]
        start = max(0, line.index(featured) - len(HUES) + 1) if movement.featured else 0
        places = line[start : start + len(HUES)]
        featured = featured if featured in places else max(places, key=sizes.__getitem__)
    if featured != movement.featured and len({sizes[place] for place in places}) == len(places):
        # The last cell of a running sum would look like a plain sum.
        featured = places[len(places) // 2]
    outputs = {place: n for n, place in enumerate(places)}
    insets = tuple(Inset(n, frozenset(movement.cells[at].reach), place=at) for at, n in outputs.items())
    outputs |= {
        place: outputs[twin]
        for place, origin in movement.cells.items()
        if origin.how == "position" and (twin := CellId(featured.array, place.cell)) in outputs
    }
    inputs = dict.fromkeys(movement.cells[featured].reach, outputs[featured])
    return Grouping(movement, say("colours.some cells"), inputs, outputs, insets)


def _added_windows(movement: DrawnMovement) -> Grouping | None:
    """Slices of the input that each land on another box of the output, where the boxes overlap."""
    read = movement.read_inputs
    if len(read) != 1 or len(movement.outputs) != 1 or any(len(own) > 1 for own in movement.readers.values()):
        return None
    source = movement.inputs[number := read[0]]
    for axis in reversed(range(source.ndim)):
        key = coordinates(source.shape, axis)
        boxes: dict[tuple[int, ...], list[CellId]] = {}
        for place, readers in sorted(movement.readers.items()):
            boxes.setdefault(key(place), []).extend(readers)
        is_distinct = 1 < len(boxes) == len({frozenset(box) for box in boxes.values()})
        are_boxes = all(len(box) > 1 and extents(box, movement.outputs[0].shape) for box in boxes.values())
        if is_distinct and are_boxes:
            shown = sorted(boxes)[: len(HUES)]
            cells = [place for place in movement.readers if key(place) in shown]
            groups = by_inputs(movement, say("colours.windows"), key, cells)
            alone = {place: o.sources for place, o in movement.cells.items() if len(o.sources) == 1}
            insets = tuple(
                Inset(n, frozenset(boxes[at]), slice_name(source, [axis], at), is_of_output=True)
                for n, at in enumerate(shown)
            )
            axes = frozenset({ArrayAxis(False, number, axis)})
            return replace(groups, outputs=agreed(alone, groups.inputs), insets=insets, axes=axes)
    return None
