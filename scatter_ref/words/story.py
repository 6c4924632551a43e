"""Choose what a figure features, and give each write its letter."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..backends import execute
from ..core.arrays import Array
from ..core.replay import replay
from ..core.trace import Cell, Trace, Write
from ..core.weak_cache import remembered
from .formula import destination
from .numbers import number as spelt
from .panel import Panel

# i, j, k and l name positions, and x is often the target.
_LETTERS = "abcdefghmnpqrstuvwyzABCDEFGHJKLMNPQRSTUVWXYZαβγδεζηθλμξπρστφχψωΩ"
# NumPy calls its arrays a, b and v.
_LETTERS_BESIDE_A = "pqrstuwyzcdefghmn" + _LETTERS[_LETTERS.index("A") :] + "ΓΔΘ"
LONGEST_VECTOR = 4
MOST_STEPS = 32
_MOST_STEPPED_CELLS = 400
_MOST_TERMS = 5


class Story:
    """A call that has a trace. Every write is featured in a small call, and a telling few in a large one.

    With `order`, the writes are made in that order in place of index order, and all that is told follows it.
    """

    def __init__(
        self, panel: Panel, number: int = 0, beside: Sequence[Panel] = (), order: Sequence[int] = ()
    ) -> None:
        assert panel.trace is not None
        self.panel, self.number = panel, number
        self.trace: Trace = panel.trace
        self.plan = panel.trace.plan
        names = {name for each in (panel, *beside) for name, _ in each.arguments}
        self._alphabet = _LETTERS_BESIDE_A if "a" in names else _LETTERS
        self._order = tuple(order)

    @cached_property
    def result(self) -> Array:
        result = self.replayed(self._order)[0].result if self._order else self.trace.result
        assert result is not None
        return result

    @property
    def order(self) -> tuple[int, ...]:
        """The featured writes, in the order that they are made."""
        return self._order or tuple(self.writes)

    @property
    def complete(self) -> bool:
        return self.trace.write_count <= len(_LETTERS)

    @cached_property
    def is_broadcast(self) -> bool:
        """Whether some cell of the updates is used more than once."""
        updates = self.plan.updates
        return updates is not None and updates.array.size - self.trace.unread.size < self.plan.address.size

    @cached_property
    def shares_updates(self) -> bool:
        """Whether some cell of the updates serves more than one write."""
        updates = self.plan.updates
        if updates is None or not self.is_broadcast:
            return False
        sizes = dict(zip(updates.axes, updates.sizes, strict=True))
        return any(sizes.get(axis, 1) < count for axis, count in enumerate(self.trace.write_shape))

    @cached_property
    def collision(self) -> int | None:
        """The flat cell to spell out: the first that takes a few updates, or else the least crowded."""
        grouped = self.trace.grouped
        heads, loads = grouped.loads
        if self.plan.is_gather or loads.max(initial=0) < 2:
            return None
        return int(heads[loads > 1][np.maximum(loads[loads > 1], 4).argmin()] + grouped.offsets.min())

    @property
    def colliding(self) -> tuple[int, ...]:
        """The featured writes that reach the cell of the `collision`."""
        return () if self.collision is None else self.writes_at(self.collision)

    @cached_property
    def writes(self) -> dict[int, Write]:
        trace = self.trace
        numbers = set(range(trace.write_count if self.complete else 3))
        if not self.complete:
            lost = np.flatnonzero(trace.grouped.heads < 0)[:1]
            numbers.update(map(self.write_of, trace.grouped.elements(lost)))
            numbers.update(trace.detours[:1].tolist())
            if self.collision is not None and trace.result is not None:
                history = self.cell(self.collision)
                numbers.update(self.write_of(history.elements[place]) for place in shown_places(history))
        return {number: trace.write(number) for number in sorted(numbers)}

    @cached_property
    def dropped(self) -> tuple[int, ...]:
        """The featured writes that do not land."""
        return tuple(n for n, write in self.writes.items() if not write.lands)

    @cached_property
    def letters(self) -> dict[int, str]:
        return dict(zip(self.writes, self._alphabet, strict=False))

    @cached_property
    def labels(self) -> dict[int, str]:
        """Where each write goes, such as `out[1, :]`."""
        return {number: destination(self.plan, write) for number, write in self.writes.items()}

    @cached_property
    def destinations(self) -> dict[tuple[int, ...], str]:
        """The featured cells, collisions first. A short slice has one equation, under its write's label."""
        found = {}
        for number, write in self.writes.items():
            cells = tuple(write.cells[: LONGEST_VECTOR + 1].tolist())
            # An empty target has no cell for a write, even if its index is in range.
            if not write.lands or not cells or cells[0] < 0:
                continue
            if len(cells) > LONGEST_VECTOR:
                collision = self.collision if number in self.colliding else None
                cells = (self.trace.grouped.busiest(write.elements) if collision is None else collision,)
            # Windows may overlap in part, and then each cell has an equation of its own.
            reached_by = {self.trace.write_of(self.cell(flat).elements).tobytes() for flat in cells}
            spans = [n for n, at in zip(self.plan.address.shape, write.position, strict=True) if at is None]
            if len(cells) > 1 and len(reached_by) == 1 and sum(n > 1 for n in spans) == 1:
                found[cells] = self.labels[number]
            else:
                found |= {(flat,): "" for flat in cells}
        return dict(sorted(found.items(), key=lambda each: (self.load_at(each[0][0]) < 2, each[0])))

    @property
    def can_step(self) -> bool:
        small = max(self.plan.target.size, self.plan.address.size) <= _MOST_STEPPED_CELLS
        return small and self.plan.address.size > 0 and self.trace.write_count <= MOST_STEPS

    @cached_property
    def states(self) -> list[Array]:
        """The target after each write of a scatter that can be stepped through."""
        if self.plan.is_gather or not self.can_step:
            return []
        traces = (self.replayed(self.order[: done + 1])[0] for done in self.writes)
        return [trace.result for trace in traces if trace.result is not None]

    @remembered
    def replayed(self, writes: tuple[int, ...]) -> tuple[Trace, Array]:
        """Run just these writes, in this order. Also give the elements that they carry."""
        plan, elements = replay(self.trace, writes)
        return Trace(plan, execute(plan)), elements

    @remembered
    def cell(self, flat: int) -> Cell:
        return self.cell_after(self._order, flat) if self._order else self.trace.cell(flat)

    def cell_after(self, writes: tuple[int, ...], flat: int) -> Cell:
        """The history of a cell when just these writes are made, in this order."""
        partial, elements = self.replayed(writes)
        history = partial.cell(flat)
        return replace(history, elements=elements[history.elements])

    def write_of(self, element: int) -> int:
        return int(self.trace.write_of(int(element)))

    def load_at(self, flat: int) -> int:
        """How many updates reach a flat cell of the target."""
        return self.trace.grouped.load_at(flat)

    @remembered
    def writes_at(self, flat: int) -> tuple[int, ...]:
        """The featured writes that reach a flat cell of the target."""
        writes = self.writes if self.load_at(flat) else {}
        return tuple(n for n, write in writes.items() if flat in write.cells)

    def loses(self, element: int) -> bool:
        """Whether an update arrives but leaves no mark on the result."""
        reduction = self.plan.reduction
        if self.plan.is_gather or not (reduction.overwrites or reduction.kind in ("min", "max")):
            return False
        if (flat := int(self.trace.grouped.destination_of(int(element)))) < 0:
            return False
        history = self.cell(flat)
        if not reduction.overwrites and _ties(self.trace.value_of(element), history.result):
            return False
        return history.winner == -1 or bool(history.elements[history.winner] != element)

    def old_counts(self, flat: int) -> bool:
        """Whether the old value of a cell that is hit leaves a mark on the result."""
        reduction = self.plan.reduction
        if reduction.uses_old and reduction.kind in ("min", "max"):
            return self.cell(flat).winner == -1 or _ties(self.cell(flat).old, self.cell(flat).result)
        return reduction.uses_old


def _ties(value: Any, result: Any) -> bool:
    """Whether a value is as good as the winner of a min or max. The two zeros can be told apart."""
    return bool(value == result) and spelt(value) == spelt(result)


def shown_places(history: Cell) -> list[int]:
    """Which of a cell's updates to spell out: all of a few, or the first two, the winner and the last."""
    count = history.elements.size
    if count <= _MOST_TERMS:
        return list(range(count))
    return sorted({0, 1, max(history.winner or 0, 0), count - 1})
