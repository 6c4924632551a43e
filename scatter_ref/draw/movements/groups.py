"""Which cells share a colour and a letter."""

import string
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...core.movement import CellId
from ...words.movement import value_of
from ...words.numbers import number
from .annotations import ArrayAxis, DrawnMovement

_LETTERS = string.ascii_letters

Key = Callable[[CellId], Hashable]


class Inset(NamedTuple):
    """A miniature that shows the `cells` of one group, for groups that share cells.

    Beside it stands `label`, or else the equation of the output cell at `place`.
    """

    group: int
    cells: frozenset[CellId]
    label: str = ""
    place: CellId | None = None
    is_of_output: bool = False


@dataclass(frozen=True)
class Grouping:
    """The group of each input cell and output cell that has one, and a sentence on their `meaning`.

    `axes` are those that the colours go by. `picks` has the output cells that each entry of an index or mask
    decides.
    """

    movement: DrawnMovement
    meaning: str = ""
    inputs: Mapping[CellId, int] = field(default_factory=dict)
    outputs: Mapping[CellId, int] = field(default_factory=dict)
    insets: tuple[Inset, ...] = ()
    axes: frozenset[ArrayAxis] = frozenset()
    picks: Mapping[CellId, list[CellId]] = field(default_factory=dict)
    has_letters: bool = True

    @cached_property
    def count(self) -> int:
        return len({*self.inputs.values(), *self.outputs.values()})

    def source_number(self, place: CellId) -> int:
        """A page numbers the cells straight through all inputs, and through all outputs."""
        return sum(arg.size for arg in self.movement.inputs[: place.array]) + place.cell

    def cell_number(self, place: CellId) -> int:
        return sum(arg.size for arg in self.movement.outputs[: place.array]) + place.cell

    def letter(self, group: int | None, source: CellId | None = None) -> str:
        """A single colour needs no letter to tell it from others."""
        if group is None or not self.has_letters:
            return ""
        if source in self._own_letters:
            return self._own_letters[source]
        return self._letters[group : group + 1] if self.count > 1 else ""

    def output_letter(self, place: CellId) -> str:
        sources = self.movement.cells[place].carried
        return self.letter(self.outputs.get(place), sources[0] if len(sources) == 1 else None)

    @cached_property
    def _letters(self) -> str:
        """They start at p where an array is called `a`."""
        has_a = any(arg.name == "a" for arg in self.movement.inputs)
        return _LETTERS[_LETTERS.index("p") :] if has_a else _LETTERS

    @cached_property
    def _own_letters(self) -> dict[CellId, str]:
        """Where equal values in one group leave open which went where, each cell has a letter of its own."""
        movement = self.movement
        groups = {place: group for place, group in self.inputs.items() if place in movement.readers}
        distinct = {(group, number(value_of(movement.inputs, place))) for place, group in groups.items()}
        is_open = len(distinct) < len(groups) <= 26 and movement.only_moves
        if not is_open or self.insets or self.picks:
            return {}
        return dict(zip(sorted(groups), self._letters, strict=False))


def _numbered(keys: Mapping[CellId, Hashable]) -> dict[CellId, int]:
    numbers = {key: n for n, key in enumerate(sorted(set(keys.values())))}  # type: ignore[type-var]
    return {place: numbers[key] for place, key in keys.items()}


def agreed(links: Mapping[CellId, Iterable[CellId]], groups: Mapping[CellId, int]) -> dict[CellId, int]:
    """The group of each cell whose linked cells, where they have one, all have the same."""
    found = {place: {groups[each] for each in own if each in groups} for place, own in links.items()}
    return {place: own.pop() for place, own in found.items() if len(own) == 1}


def by_inputs(
    movement: DrawnMovement, meaning: str, key: Key, cells: Iterable[CellId] | None = None
) -> Grouping:
    """Groups of input cells, by default those whose values arrive. An output cell follows its sources."""
    sources = {place: origin.carried for place, origin in movement.cells.items()}
    cells = {source for own in sources.values() for source in own} if cells is None else cells
    inputs = _numbered({place: key(place) for place in cells})
    return Grouping(movement, meaning, inputs, agreed(sources, inputs))


def by_outputs(
    movement: DrawnMovement, meaning: str, key: Key, cells: Iterable[CellId] | None = None
) -> Grouping:
    """Groups of output cells. An input cell has a colour if just one group uses it."""
    cells = movement.cells if cells is None else cells
    outputs = _numbered({place: key(place) for place in cells if movement.cells[place].reach})
    return Grouping(movement, meaning, agreed(movement.users, outputs), outputs)


def is_complete(groups: Grouping) -> bool:
    """Whether no input cell was left without a colour because groups share it."""
    return len(groups.inputs) == len(groups.movement.users)
