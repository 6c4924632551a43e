"""Keep a fitted formula only if the function agrees with it on other values and other indices."""

import bisect
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..catalog.samples.values import Generator
from ..core.arrays import Arg, Array, float_limits, kind
from ..core.expressions import Apply, Expression, Number, Reduce, Variable, nodes, reads
from ..core.formula import Formula
from ..core.movement import CellId, Origin
from ..core.trace import same_value
from ..fitting import fitted
from .function_call import FunctionCall
from .trials import Trials

_SHUFFLES = 6
_FLAGS = (-2, -1, 0, 0.25, 1, 2, 3)
_DRAWS = 24
_MOST_SWEEPS = 24
_ENOUGH_AGREEMENTS = 3

Changes = Mapping[int, Array]


@dataclass
class Confirmation:
    """For output `number` of a call. `trials` is None if the call has nothing but indices."""

    call: FunctionCall
    trials: Trials | None
    output: Arg
    number: int
    rng: Generator = field(default_factory=lambda: np.random.default_rng(0))
    runs: list[tuple[Changes, Array]] = field(default_factory=list)

    @property
    def held(self) -> list[int]:
        data = self.trials.templates if self.trials else ()
        return [n for n, arg in enumerate(self.call.inputs) if n not in data and arg.size]

    def formula(self, origins: Sequence[Origin]) -> Formula | None:
        """It must read every index and mask. One that leaves any out fits the example by coincidence."""
        inputs = self.call.inputs
        if not all(_can_vary(inputs[n].array) for n in self.held) or self._follows_a_list(origins):
            return None
        names = {inputs[n].name for n in self.held}
        found = (each for each in fitted(self.output, origins, inputs, self.held) if names <= each.arrays)
        return next(filter(self._holds, found), None)

    def _follows_a_list(self, origins: Sequence[Origin]) -> bool:
        """Whether a setting lists the places that are read, and so is an index under another name."""
        if {len(origin.sources) for origin in origins} != {1}:
            return False
        sources = [origin.sources[0] for origin in origins]
        source, cells = self.call.inputs[sources[0].array], np.array([each.cell for each in sources])
        if len({each.array for each in sources}) > 1 or not source.ndim:
            return False
        lines = [
            (np.moveaxis(along.reshape(self.output.shape), axis, 0).reshape(count, -1)[:, 0].tolist(), size)
            for along, size in zip(np.unravel_index(cells, source.shape), source.shape, strict=True)
            for axis, count in enumerate(self.output.shape)
        ]
        lists = [value for _, value in self.call.settings if isinstance(value, list) and len(value) > 1]
        listed = [each for each in lists if all(type(n) is int for n in each) and not self.call.name_of(each)]
        return any(
            line == [n + size * (n < 0) for n in each] and line != list(range(size))
            for each in listed
            for line, size in lines
        )

    def _holds(self, formula: Formula) -> bool:
        try:
            return self._passes(formula)
        except ValueError:
            # With another mask or index it has no value, as when it takes the greatest of nothing.
            return False

    def _passes(self, formula: Formula) -> bool:
        # What refuted one formula refutes most others, and costs no run.
        if not all(self._agrees(formula, *run) for run in [({}, self.output.array), *self.runs]):
            return False
        own = tuple(self.call.inputs[n].array.tobytes() for n in self.held)
        tried, agreed, has_steered = set(), set(), False
        for indices in self._other_indices(formula):
            data = self._other_data()
            changes = {**data, **indices}
            key = tuple(indices[n].tobytes() for n in self.held)
            if key in tried or self._evaluated(formula, changes) is None:
                continue
            tried.add(key)
            if (actual := self._run(changes)) is not None:
                self.runs.append((changes, actual))
                if not self._agrees(formula, changes, actual):
                    return False
                agreed.add(key)
                has_steered = has_steered or not self._agrees(formula, data, actual)
        if not self.held:
            return bool(agreed)
        # If other indices that keep the shape change nothing, the formula reads them in vain.
        return has_steered and len(agreed - {own}) >= max(min(len(tried - {own}), _ENOUGH_AGREEMENTS), 1)

    def _other_data(self) -> Changes:
        if self.trials is None:
            return {}
        values = self.trials.random(self.rng)
        return self.trials.inputs(values if kind(self.output.dtype) in "fc" else np.rint(values * 20))

    def _other_indices(self, formula: Formula) -> Iterator[Changes]:
        """A wrong index can corrupt memory. So first come its own entries, exchanged and repeated, and zeros.

        Only a formula that got those right is trusted to say which other entries are in range.
        """
        own = {n: self.call.inputs[n].array for n in self.held}
        for turn in range(_SHUFFLES):
            yield {n: _exchanged(array, self.rng, repeats=turn > 1) for n, array in own.items()}
        yield {n: np.zeros_like(array) for n, array in own.items()}
        pools = {n: self._pools(formula, n) for n in own}
        sweeps = [
            math.ceil(len(pool) * len(each) / own[n].size) for n, each in pools.items() for pool in each
        ]
        for turn in range(min(max(sweeps, default=0), _MOST_SWEEPS)):
            rows = {n: (np.arange(own[n].size) + turn * own[n].size) // len(pools[n]) for n in own}
            yield {n: _drawn(own[n], pools[n], rows[n]) for n in own}
        for _ in range(_DRAWS):
            yield {n: _drawn(own[n], pools[n], self.rng.integers(1 << 30, size=own[n].size)) for n in own}

    def _pools(self, formula: Formula, number: int) -> list[Array]:
        """The entries that an index may hold, greatest first: for each coordinate if it holds tuples."""
        arg = self.call.inputs[number]
        if arg.dtype == bool:
            return [np.array([True, False])]
        own = [read for read in reads(formula.value) if read.array == arg.name]
        columns = arg.shape[-1] if arg.ndim and all(isinstance(read.at[-1], Number) for read in own) else 1
        if _is_flag(formula, arg.name):
            return [np.union1d(arg.array, [n for n in _FLAGS if n >= 0 or kind(arg.dtype) != "u"])[::-1]]
        sizes = dict(formula.sizes)
        compared = [
            sizes[part.name]
            for node in nodes(formula.value)
            if isinstance(node, Apply)
            and node.operator == "=="
            and any(read in node.operands for read in own)
            for part in node.operands
            if isinstance(part, Variable) and part.name in sizes
        ]
        stop = min(compared, default=max(self.output.size, *(each.size for each in self.call.inputs)) + 2)
        if kind(arg.dtype) in "iu":
            stop = min(stop, np.iinfo(arg.dtype).max)

        # A mask must not hide a read that is out of range.
        masks = {n: each.shape for n, each in enumerate(self.call.inputs) if each.dtype == bool}
        settled = [{n: np.full(shape, value) for n, shape in masks.items()} for value in (True, False)]

        def is_out_of_range(column: int, entry: int) -> bool:
            changed = arg.array.copy(order="C")
            changed.reshape(-1, columns)[:, column] = entry
            return any(self._evaluated(formula, {**each, number: changed}) is None for each in settled)

        pools = []
        for column in range(columns):
            entries = arg.array.reshape(-1, columns)[:, column]
            end = bisect.bisect(range(stop), False, key=partial(is_out_of_range, column))
            if end < min(stop, 2):
                raise ValueError(f"{formula} leaves {arg.name} no choice.")
            start = -end if entries.min() < 0 else 0
            pools.append(np.union1d(entries, np.arange(start, end))[::-1])
        return pools

    def _run(self, changes: Changes) -> Array | None:
        """None if the function refuses these, or gives them another shape. A formula is silent on those."""
        own = (self.call.attempt(changes) or [])[self.number :]
        return own[0] if own and own[0].shape == self.output.shape else None

    def _arrays(self, changes: Changes) -> dict[str, Array]:
        return {arg.name: _widened(changes.get(n, arg.array)) for n, arg in enumerate(self.call.inputs)}

    def _evaluated(self, formula: Formula, changes: Changes) -> Array | None:
        try:
            return formula.evaluate(self._arrays(changes))
        except IndexError:
            return None

    def _agrees(self, formula: Formula, changes: Changes, actual: Array) -> bool:
        if (expected := self._evaluated(formula, changes)) is None:
            return False
        # The origins were held to the last digits. What is left to find is a wrong cell, which is far off.
        rough = float(float_limits(actual.dtype).eps) if kind(actual.dtype) in "fc" else 0
        sizes = map(np.abs, (expected * 1.0, *self._arrays(changes).values()))
        scale = max(each[np.isfinite(each)].max(initial=1) for each in sizes)
        with np.errstate(all="ignore"):
            is_near = np.abs(expected - _widened(actual)) <= max(8 * rough, 1e-5) * scale
        return bool((is_near | same_value(expected, actual)).all())


def with_pickers(origins: Sequence[Origin], formula: Formula, inputs: Sequence[Arg]) -> list[Origin]:
    """Each origin with the cells of an index or mask that the formula reads for it."""
    numbers = {arg.name: n for n, arg in enumerate(inputs)}
    points = formula.points({arg.name: _widened(arg.array) for arg in inputs})
    pickers: list[list[CellId]] = [[] for _ in origins]
    for owner, name, cell in points.pickers(formula.value):
        pickers[owner].append(CellId(numbers[name], cell))
    return [o._replace(picked_by=tuple(dict.fromkeys(own))) for o, own in zip(origins, pickers, strict=True)]


def _can_vary(index: Array) -> bool:
    """Whether it is a mask, or whole numbers. If those are all zero, no other entry is known to be safe."""
    if kind(index.dtype) in "bc":
        return index.dtype == bool
    wide = _widened(index)
    return bool(wide.any() and np.isfinite(wide).all() and (wide == np.rint(wide)).all())


def _is_flag(formula: Formula, name: str) -> bool:
    """Whether the formula asks only for the sign of this array's entries, which then have no range."""
    places: list[Expression] = [part for read in reads(formula.value) for part in read.at]
    for node in nodes(formula.value):
        if isinstance(node, Reduce):
            places += [loop.stop for loop in node.loops]
        elif isinstance(node, Apply) and node.operator in ("==", "<"):
            places.append(node)
    return all(read.array != name for read in reads(*places))


def _widened(array: Array) -> Array:
    return array.astype(np.complex128 if kind(array.dtype) == "c" else np.float64)


def _exchanged(index: Array, rng: Generator, repeats: bool) -> Array:
    """Entries stay in their place on the last axis, which may hold the coordinates of a tuple."""
    rows = index.reshape(-1, index.shape[-1] if index.ndim > 1 and index.dtype != bool else 1)
    return rng.choice(rows, len(rows), replace=repeats).reshape(index.shape)


def _drawn(index: Array, pools: Sequence[Array], places: Array) -> Array:
    """An index whose entries are those at these places of the pools, which its cells take in turn."""
    columns = zip(pools, places.reshape(-1, len(pools)).T, strict=True)
    entries = np.column_stack([pool[at % len(pool)] for pool, at in columns])
    return entries.astype(index.dtype).reshape(index.shape)
