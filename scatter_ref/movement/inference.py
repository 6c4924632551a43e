"""Find each output cell's origin by changing one input cell at a time, then confirm it on other values."""

import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Array, float_limits, kind
from ..core.movement import CellId, Origin, Term
from ..core.trace import same_value
from .claims import HIGH, LOW, Claim, Response, candidates, equal_sources, has_one_rank, holds
from .trials import CannotTell, Trial, Trials

_SCALES = (1.0, 1e-3, 1e4)
# The product of two such numbers is still a float32.
_EXTREME_SCALES = (1e15, 1e-15)
_MOST_OWN_NUMBERS = 8
_NOT_FINITE = (np.nan, np.inf, -np.inf)


@dataclass(frozen=True)
class _Runs:
    """A row of `values` for each run, and for each cell of the outputs what it held in each run."""

    values: Array
    cells: Sequence[Array]

    @classmethod
    def of(cls, runs: Sequence[Trial]) -> "_Runs":
        outputs = (np.stack(same) for same in zip(*(outputs for _, outputs in runs), strict=True))
        cells = [cell for output in outputs for cell in output.reshape(len(runs), -1).T]
        return cls(np.stack([values for values, _ in runs]), cells)


def origins(trials: Trials, own_outputs: Sequence[Array]) -> list[Origin]:
    """For each cell of the outputs in turn."""
    with np.errstate(all="ignore"):
        inquiry = _Inquiry(trials, own_outputs)
        found = [inquiry.origin(cell) for cell in range(sum(output.size for output in own_outputs))]
        return inquiry.with_winners(found, [output.size for output in own_outputs])


class _Inquiry:
    def __init__(self, trials: Trials, own_outputs: Sequence[Array]) -> None:
        self.trials, self.places, self.rng = trials, trials.places, np.random.default_rng(0)
        size = len(self.places)
        self.own = _Runs.of([Trial(trials.own, own_outputs), *trials.runs_on_integers(self.rng)])
        self.ordinary = _Runs.of([trials.run(values) for values in self._ordinary_values()])
        self.extreme = [_Runs.of(runs)] if (runs := list(self._extreme_runs())) else []
        base = 1 + (self.rng.permutation(size) + 0.5) / size
        self.base = base.astype(np.result_type(trials.own.real, np.float32)).astype(np.float64)
        self.before, self.at_zero = self._wide(self.base), self._wide(np.zeros(size))
        self.high = self._each_set_to(HIGH)
        self.low = self._each_set_to(complex(LOW, LOW) if kind(trials.own.dtype) == "c" else LOW)
        self.moved = ~same_value(self.high, self.before) | ~same_value(self.low, self.before)
        self._with_others_changed: dict[tuple[int, ...], _Runs] = {}

    def origin(self, cell: int) -> Origin:
        sources, fails_at_extremes = np.flatnonzero(self.moved[:, cell]), False
        for claim in () if self.trials.is_confined else candidates(self._response(sources, cell)):
            if self._holds(claim, cell, [self.ordinary]):
                if self._holds(claim, cell, [self.own, *self.extreme]):
                    terms = tuple(Term(weight, self._cells(uses)) for weight, uses in claim.terms)
                    return Origin(claim.how, self._cells(claim.uses), terms)
                fails_at_extremes = True
        each = tuple(sources.tolist())
        equal = (equal_sources(each, runs.values, runs.cells[cell]) for runs in (self.own, self.ordinary))
        if len(each) > 1 and all(in_runs.any(1).all() for in_runs in equal):
            return Origin("chosen", rivals=self._cells(each))
        if len(each) > 1 and (winner := self._located(each, cell)):
            return Origin("position", winner=winner, rivals=self._cells(each))
        if self.extreme and (fails_at_extremes or not each):
            each = tuple(np.flatnonzero(self.moved[:, cell] | self._moved_at_extremes[:, cell]).tolist())
        return Origin("other", self._cells(each)) if each and self._suffice(each, cell) else Origin("unknown")

    def with_winners(self, found: Sequence[Origin], sizes: Sequence[int]) -> list[Origin]:
        """Equal values go by the positions that the function returned, or else each to a cell in turn."""
        outputs = [CellId(n, cell) for n, size in enumerate(sizes) for cell in range(size)]
        located = {(at.cell, o.rivals): o.winner for at, o in zip(outputs, found, strict=True) if o.winner}
        numbers = {place: n for n, place in enumerate(self.places)}
        completed, taken = [], set()
        # The last cell of a sort is the greatest, but it is one of a kind with the others.
        ranked = {origin.rivals for origin in found if origin.how == "chosen"}
        for at, origin, cells in zip(outputs, found, self.own.cells, strict=True):
            if origin.how in ("chosen", "min", "max"):
                rivals = origin.rivals or origin.sources
                is_equal = equal_sources([numbers[r] for r in rivals], self.own.values, cells)[0]
                equal = list(itertools.compress(rivals, is_equal))
                best = located.get((at.cell, rivals))
                winner = min(equal, key=lambda r: (r != best, (at.array, rivals, r) in taken))
                taken.add((at.array, rivals, winner))
                origin = Origin("chosen") if rivals in ranked else origin
                origin = origin._replace(winner=winner, rivals=rivals)
            completed.append(origin)
        return completed

    def _cells(self, uses: Sequence[int]) -> tuple[CellId, ...]:
        return tuple(self.places[use] for use in uses)

    def _response(self, sources: Array, cell: int) -> Response:
        dtype = self.ordinary.cells[cell].dtype
        epsilon = float(float_limits(dtype).eps) if kind(dtype) in "fc" else 0.0
        high, low = self.high[sources, cell], self.low[sources, cell]
        at_zero = complex(self.at_zero[cell])
        return Response(sources, self.base[sources], self.before[cell], high, low, at_zero, epsilon)

    def _holds(self, claim: Claim, cell: int, batches: Sequence[_Runs]) -> bool:
        for runs in batches:
            values, cells = runs.values, runs.cells[cell]
            if claim.how == "constant":
                own = self.own.cells[cell]
                is_true = same_value(cells.astype(own.dtype) if kind(own.dtype) in "fc" else cells, own[0])
            elif claim.how == "copy" and self.trials.keeps_integers(self.places[claim.uses[0]], cells.dtype):
                # Only fractions and extremes are lost, which the caller's dtype cannot hold anyway.
                is_true = holds(claim, np.trunc(values.real), cells) | any(runs is e for e in self.extreme)
            else:
                is_true = holds(claim, values, cells)
            if not is_true.all():
                return False
        return True

    def _located(self, sources: tuple[int, ...], cell: int) -> CellId | None:
        """The source whose place the cell gives: among the sources, or flat in the last axes of its array."""
        if self.trials.is_confined or kind(self.ordinary.cells[cell].dtype) not in "iu":
            return None
        rivals, batches = self._cells(sources), (self.own, self.ordinary)
        shape = self.trials.call.inputs[rivals[0].array].shape
        flat = ([rival.cell % math.prod(shape[axis:]) for rival in rivals] for axis in range(len(shape)))
        for numbering in (list(range(len(rivals))), *flat):
            given = np.concatenate([runs.cells[cell] for runs in batches]).tolist()
            if set(given) <= set(numbering):
                places = np.array([numbering.index(number) for number in given])
                if has_one_rank(sources, np.concatenate([runs.values for runs in batches]), places):
                    return rivals[places[0]]
        return None

    def _suffice(self, sources: tuple[int, ...], cell: int) -> bool:
        """Whether the cell stays as it is when all other cells take values of every sign and size."""
        rows = self.ordinary.values
        if sources not in self._with_others_changed:
            kept = np.isin(np.arange(len(self.places)), sources)
            pairs = zip([self.trials.own, *rows], [*rows, rows[0]], strict=True)
            runs = [self.trials.run(np.where(kept, own, other)) for own, other in pairs]
            self._with_others_changed[sources] = _Runs.of(runs)
        changed = self._with_others_changed[sources].cells[cell]
        is_same = same_value(changed[1:], self.ordinary.cells[cell])
        return bool(is_same.all() and same_value(changed[0], self._own_as_floats.cells[cell][0]))

    @cached_property
    def _own_as_floats(self) -> _Runs:
        return _Runs.of([self.trials.run(self.trials.own)])

    @cached_property
    def _moved_at_extremes(self) -> Array:
        moved = np.zeros_like(self.moved)
        for value in (*_NOT_FINITE, 0):
            with contextlib.suppress(CannotTell):
                moved |= ~same_value(self._each_set_to(value), self.before)
        return moved

    def _wide(self, values: Array) -> Array:
        outputs = self.trials.run(values).outputs
        return np.concatenate([each.reshape(-1).astype(np.complex128) for each in outputs])

    def _each_set_to(self, value: complex) -> Array:
        """A row of the outputs' cells for each input cell that is changed."""
        numbers = np.arange(len(self.base))
        return np.array([self._wide(np.where(numbers == n, value, self.base)) for n in numbers])

    def _ordinary_values(self) -> Iterator[Array]:
        """Each cell gets both signs and several sizes. Ties and zeros expose a choice by value."""
        for scale in _SCALES:
            values = self.trials.random(self.rng) * scale
            yield from (values, -values)
        size = len(self.places)
        yield from (np.zeros(size), np.full(size, 1.5), self.rng.integers(0, 2, size) * 1.5)

    def _numbers_at_hand(self) -> list[float]:
        """Those that a function may compare a cell with: small whole ones, its settings and other cells."""
        settings = [value for _, value in self.trials.call.settings if isinstance(value, int | float)]
        own = np.unique(self.trials.own.real)[:_MOST_OWN_NUMBERS].tolist()
        return list(dict.fromkeys([-1.0, 1.0, 2.0, *map(float, settings), *own]))

    def _extreme_runs(self) -> Iterator[Trial]:
        """A function may refuse such values, which makes no claim about the others false."""
        values = self.trials.random(self.rng)
        half = self.rng.permutation(len(values)) % 2 == 0
        rows = [values * scale * sign for scale in _EXTREME_SCALES for sign in (1, -1)]
        rows += [np.where(part, value, values) for value in _NOT_FINITE for part in (half, ~half, True)]
        rows += [np.full(len(values), number) for number in self._numbers_at_hand()]
        for row in () if self.trials.is_confined else rows:
            try:
                yield self.trials.run(row)
            except CannotTell as stop:
                if stop.obstacle != "refusal":
                    raise
