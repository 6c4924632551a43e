"""What is known of a function with no plan: its inputs, its outputs and each output cell's origin."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from .arrays import Arg
from .formula import Formula

# "sum", "mean" and "product" take each source once. "weighted" is any other sum of multiples of cells, with
# perhaps a constant, and "products" is a sum of products of cells. "other" is some other arithmetic on just
# its sources. "chosen" is one of several cells, by their values, and "position" is the place of such a cell.
How = Literal[
    "copy",
    "constant",
    "sum",
    "mean",
    "product",
    "weighted",
    "products",
    "min",
    "max",
    "real",
    "imag",
    "complex",
    "other",
    "chosen",
    "position",
    "unknown",
]
# Why nothing at all is known of the cells.
Obstacle = Literal["random", "shape", "refusal", "no data"]
Key = TypeVar("Key")


class CellId(NamedTuple):
    """A flat cell of one of several arrays."""

    array: int
    cell: int


class Term(NamedTuple):
    """`weight` times the product of some input cells. With no `factors` it is a constant."""

    weight: float
    factors: tuple[CellId, ...]


class Origin(NamedTuple):
    """How a cell of an output is made.

    sources
        The cells of the data that it is made from, whatever their values. "chosen" and "position" have none.
    terms
        The cell is their sum, so `1·7 + 2·9` can be written out. A copy, constant, sum, mean or product has
        them too. They are empty for every other `how`.
    picked_by
        The cells of an index or mask that say which sources it takes. Known only where there is a formula.
    winner, rivals
        For "chosen", "min" and "max", the cell that it holds in this call, and all that other values could
        make it hold. For "position", the winner is the cell whose place it gives.
    """

    how: How
    sources: tuple[CellId, ...] = ()
    terms: tuple[Term, ...] = ()
    picked_by: tuple[CellId, ...] = ()
    winner: CellId | None = None
    rivals: tuple[CellId, ...] = ()

    @property
    def is_known(self) -> bool:
        """Whether it is made from the same cells whatever their values."""
        return self.how not in ("chosen", "position", "unknown")

    @property
    def reach(self) -> tuple[CellId, ...]:
        """Every cell of the data that bears on it."""
        return self.sources or self.rivals

    @property
    def carried(self) -> tuple[CellId, ...]:
        """The cells that it is made from in this call."""
        return (self.winner,) if self.winner else self.sources


def inverted(links: Mapping[CellId, Iterable[Key]]) -> dict[Key, list[CellId]]:
    """For each thing that some cells link to, those cells."""
    cells: dict[Key, list[CellId]] = {}
    for place, keys in links.items():
        for key in dict.fromkeys(keys):
            cells.setdefault(key, []).append(place)
    return cells


@dataclass(frozen=True, eq=False)
class Movement:
    """`arguments` has each in order, with its value as text, or None for one that holds arrays.

    `data` are the inputs that were varied. The others, such as indices, were held as given.
    `origins[n][cell]` is for a flat cell of output n. `formulas[n]` is the rule of output n, where one was
    confirmed. It calls arrays by their names in `inputs`, and knows how it reads their axes.
    """

    name: str
    axis_word: str
    arguments: tuple[tuple[str, str | None], ...]
    inputs: tuple[Arg, ...]
    data: frozenset[int]
    outputs: tuple[Arg, ...]
    origins: tuple[tuple[Origin, ...], ...]
    formulas: tuple[Formula | None, ...]
    obstacle: Obstacle | None = None

    @property
    def formula(self) -> str | None:
        """A line for each output that has one."""
        return "\n".join(str(formula) for formula in self.formulas if formula) or None

    @property
    def depends_on_values(self) -> bool:
        """Whether arrows from each origin's `winner` hold for this call alone, as for a sort or an argmax."""
        return not self.hows.isdisjoint({"chosen", "position"})

    @cached_property
    def hows(self) -> frozenset[How]:
        """Every way in which some cell is made."""
        return frozenset(origin.how for origin in self.cells.values())

    @cached_property
    def cells(self) -> dict[CellId, Origin]:
        return {
            CellId(n, cell): origin for n, own in enumerate(self.origins) for cell, origin in enumerate(own)
        }

    @cached_property
    def readers(self) -> dict[CellId, list[CellId]]:
        """For each input cell that is known to be read, the output cells that read it."""
        return inverted({place: origin.sources for place, origin in self.cells.items()})

    @cached_property
    def unread(self) -> frozenset[CellId]:
        """The cells of the data that nothing reads, which can be told only if every origin is known."""
        if not all(origin.is_known for origin in self.cells.values()) or self.obstacle:
            return frozenset()
        cells = (CellId(n, cell) for n in self.data for cell in range(self.inputs[n].size))
        return frozenset(place for place in cells if place not in self.readers)
