"""Choose what the colours stand for, so that the rule shows."""

from dataclasses import replace

from ...core.movement import inverted
from ...words.wording import say
from .annotations import ArrayAxis, DrawnMovement
from .axes import by_axis
from .combinations import of_combinations
from .copies import boxes, of_copies
from .groups import Grouping, agreed, by_inputs, by_outputs, is_complete
from .picks import Picks, picks_of


def grouping(movement: DrawnMovement) -> Grouping:
    """An entry of an index or mask takes the colour of what it picks."""
    picks = picks_of(movement)
    groups = _as_asked(movement, movement.colour_by) if movement.colour_by else _of_data(movement, picks)
    entries = {} if groups.insets else agreed(picks, groups.outputs)
    return replace(groups, inputs={**groups.inputs, **entries}, picks=picks)


def _as_asked(movement: DrawnMovement, axis: ArrayAxis) -> Grouping:
    """Slices of the output that share their sources may be windows."""
    groups, read = by_axis(movement, axis), movement.read_inputs
    copies_one_array = movement.only_moves and len(read) == len(movement.outputs) == 1
    if axis.is_output and copies_one_array and not is_complete(groups):
        return boxes(movement, read[0], axis.axis) or groups
    return groups


def _of_data(movement: DrawnMovement, picks: Picks) -> Grouping:
    if not movement.users:
        return _of_marks(movement, picks)
    if movement.hows <= {"chosen", "position"}:
        return _of_choices(movement)
    if any(len(set(origin.reach)) > 1 for origin in movement.cells.values()):
        return of_combinations(movement)
    return _by_entry(movement, picks) or of_copies(movement)


def _by_entry(movement: DrawnMovement, picks: Picks) -> Grouping | None:
    """Entries that pick the same cells share a colour. A mask leaves the colours to the data."""
    if not picks or len(movement.read_inputs) > 1:
        return None
    number = max({entry.array for entry in picks}, key=lambda n: movement.inputs[n].size)
    taken = [
        frozenset(source for place in places for source in movement.cells[place].sources)
        for entry, places in sorted(picks.items())
        if entry.array == number
    ]
    parts = list(dict.fromkeys(filter(None, taken)))
    part_of = {source: n for n, part in enumerate(parts) for source in part}
    is_mask_of_cells = movement.inputs[number].dtype == bool and all(len(part) == 1 for part in parts)
    if is_mask_of_cells or len(part_of) != sum(map(len, parts)) or len(part_of) != len(movement.readers):
        return None
    return by_inputs(
        movement, say("colours.entries", index=movement.inputs[number].name), part_of.__getitem__
    )


def _of_marks(movement: DrawnMovement, picks: Picks) -> Grouping:
    """Where indices alone make the result, as in a one-hot, each entry colours the cell that it sets."""
    marked = {
        entry: [place for place in places if movement.outputs[place.array].array.flat[place.cell]]
        for entry, places in sorted(picks.items())
    }
    marks = [own[0] for own in marked.values() if len(own) == 1]
    if not marks or len(set(marks)) < len(marked):
        return Grouping(movement)
    meaning = say("colours.entries", index=movement.inputs[next(iter(marked)).array].name)
    return Grouping(movement, meaning, outputs={place: n for n, place in enumerate(marks)})


def _of_choices(movement: DrawnMovement) -> Grouping:
    """By the place that a value takes, counted among the cells that have the same rivals."""
    if len({origin.rivals for origin in movement.origins[0]}) == len(movement.origins[0]):
        by_cell = by_outputs(movement, say("colours.to cell"), lambda place: place.cell)
        return by_cell if is_complete(by_cell) else of_combinations(movement)
    lines = inverted({place: [(place.array, origin.rivals)] for place, origin in movement.cells.items()})
    turns = {place: turn for line in lines.values() for turn, place in enumerate(line)}
    chosen_for = inverted({place: origin.carried[:1] for place, origin in movement.cells.items()})
    return Grouping(movement, say("colours.to rank"), agreed(chosen_for, turns), turns)
