"""A wrong cell, as data and as text."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..core.arrays import Array
from ..core.rules import listed
from ..words.arithmetic import equation, spell
from ..words.numbers import number
from .legality import Checker

SHOWN_ALTERNATIVES = 4
# A bound below this allows only for flushed subnormal numbers, and is not worth a mention.
LEAST_TOLERANCE = 1e-30


class Mismatch(NamedTuple):
    """`others` are the further values that may win the cell."""

    equation: str
    expected: Any
    actual: Any
    tolerance: float
    others: tuple[Any, ...]

    def __str__(self) -> str:
        return f"{self.equation}, but actual has {number(self.actual, exact=True)}{self._remark()}"

    def _remark(self) -> str:
        if self.others:
            shown = [number(value, exact=True) for value in self.others[:SHOWN_ALTERNATIVES]]
            more = len(self.others) - len(shown)
            return f" (also legal: {listed([*shown, f'{more:,} more'] if more else shown)})"
        if not self.tolerance > LEAST_TOLERANCE:
            return ""
        if abs(complex(self.actual) - complex(self.expected)) <= self.tolerance:
            return " (no order of the operations gives that value)"
        return f" (rounding allows ±{float(f'{self.tolerance:.2g}'):g} around the exact result)"


def mismatches(checker: Checker, actual: Array, cells: Array) -> Iterator[Mismatch]:
    trace = checker.trace
    if trace.plan.is_gather:
        for flat in cells.tolist():
            yield Mismatch(equation(trace, flat), trace.flat_result[flat], actual.flat[flat], 0.0, ())
        return
    arrivals = checker.arrivals(cells)
    for slot, (flat, tolerance) in enumerate(zip(cells.tolist(), checker.tolerances(arrivals), strict=True)):
        cell = trace.cell(flat, arrivals.elements[arrivals.slots == slot])
        text = spell(trace, [cell], {}, exact=True)
        yield Mismatch(text, cell.result, actual.flat[flat], float(tolerance), cell.others)
