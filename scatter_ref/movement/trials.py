"""Decide which inputs are data, and run the function on other values of just those."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..catalog.samples.values import Generator
from ..core.arrays import Array, DType, kind
from ..core.movement import CellId, Obstacle
from ..core.rules import listed
from ..core.trace import same_value
from .function_call import FunctionCall

# Such an argument is never changed, even where the function would take floats for it.
_STEERING = re.compile(r"(^|_)(ind|index|indices|idx|ids|mask|cond|condition|shape|sizes?|repeats)($|_|\d)")
# Less than a half, so that an index still names its place after any cast but one that rounds outwards.
_NUDGE = 0.4
_MOST_SUBSETS = 32


class CannotTell(Exception):
    def __init__(self, obstacle: Obstacle) -> None:
        self.obstacle = obstacle


class Trial(NamedTuple):
    """One run: the data's values, as its dtypes held them, and what came of them."""

    values: Array
    outputs: Sequence[Array]


@dataclass(frozen=True)
class Trials:
    """Runs on a vector of values, one for each cell of the data, and gives one for each cell of the outputs.

    `templates` has the data's own values, in the dtypes that it is run with.
    """

    call: FunctionCall
    templates: Mapping[int, Array]
    shapes: Sequence[tuple[int, ...]]

    @property
    def places(self) -> list[CellId]:
        return [CellId(n, cell) for n, array in self.templates.items() for cell in range(array.size)]

    @property
    def is_confined(self) -> bool:
        """Whether some data takes only its own values, which are too few to tell arithmetic apart."""
        return any(kind(array.dtype) not in "fc" for array in self.templates.values())

    @cached_property
    def own(self) -> Array:
        return np.concatenate([array.reshape(-1) for array in self.templates.values()])

    def random(self, rng: Generator) -> Array:
        """Fractions of both signs, none near zero."""
        real, imag = rng.uniform(0.5, 2, (2, self.own.size)) * rng.choice([-1, 1], (2, self.own.size))
        return real + 1j * imag if kind(self.own.dtype) == "c" else real

    def keeps_integers(self, source: CellId, dtype: DType) -> bool:
        """Whether the caller gave integers there, and `dtype` is of integers that hold them all."""
        return kind(dtype) in "iu" and np.can_cast(self.call.inputs[source.array].dtype, dtype)

    def runs_on_integers(self, rng: Generator) -> Iterator[Trial]:
        """Other values in the caller's own dtypes, if some are integers: they round where floats don't."""
        given = {n: self.call.inputs[n].array for n in self.templates}
        has_integers = any(kind(array.dtype) in "iu" for array in given.values())
        for _ in range(3) if has_integers and not self.is_confined else ():
            inputs = {n: np.empty_like(array) for n, array in given.items()}
            for array in inputs.values():
                array[...] = rng.integers(1, 10, array.shape)
            yield self._trial(inputs)

    def run(self, values: Array) -> Trial:
        return self._trial(self.inputs(values))

    def _trial(self, inputs: Mapping[int, Array]) -> Trial:
        if (outputs := self.call.attempt(inputs)) is None:
            raise CannotTell("refusal")
        if [output.shape for output in outputs] != self.shapes:
            raise CannotTell("shape")
        return Trial(np.concatenate([a.reshape(-1).astype(self.own.dtype) for a in inputs.values()]), outputs)

    def inputs(self, values: Array) -> dict[int, Array]:
        inputs, start = {}, 0
        for n, template in self.templates.items():
            part = values[start : start + template.size].reshape(template.shape)
            inputs[n] = np.empty_like(template)
            if kind(template.dtype) in "fc":
                inputs[n][...] = part if kind(template.dtype) == "c" else part.real
            else:
                inputs[n][...] = _among(np.unique(template), part.real)
            start += template.size
        return inputs


def _among(pool: Array, values: Array) -> Array:
    """Each value as one of the pool, of which the function is known to take all."""
    places = np.where(
        np.abs(values) < 2, (values % 1 * pool.size).astype(int) % pool.size, np.where(values < 0, 0, -1)
    )
    return np.where(np.isin(values, pool), values, pool[places])


def data_of(call: FunctionCall, named: Collection[str] | None) -> dict[int, Array]:
    """The inputs that may be changed, by number, in the widest floats that the function takes.

    Integers count as data only if the function takes floats in their place and passes a fraction on. An index
    does neither, so it is never given another whole number. What the caller has `named` is data in any case.
    """
    candidates = _candidates(call, named)
    for numbers in [candidates] if named else itertools.islice(_subsets(call, candidates), _MOST_SUBSETS):
        for real, complex_ in ((np.float64, np.complex128), (np.float32, np.complex64)):
            arrays = {n: call.inputs[n].array for n in numbers}
            floats = {n: a.astype(complex_ if kind(a.dtype) == "c" else real) for n, a in arrays.items()}
            if (outputs := call.attempt(floats)) is not None:
                data = {n: a for n, a in floats.items() if named or not _steers(call, floats, n, outputs)}
                return floats if len(data) < len(floats) and _only_compares(call, floats, outputs) else data
    return {n: call.inputs[n].array for n in candidates} if named else {}


def _candidates(call: FunctionCall, named: Collection[str] | None) -> list[int]:
    leaves = [(n, leaf) for n, leaf in enumerate(call.leaves) if call.inputs[n].size]
    if named is None:
        return [n for n, leaf in leaves if call.inputs[n].dtype != bool and not _STEERING.search(leaf.name)]
    known = dict.fromkeys(name for leaf in call.leaves for name in (leaf.argument, leaf.name))
    if unknown := [name for name in named if name not in known]:
        raise ValueError(
            f"data_arguments has {unknown[0]!r}, but the arrays are {listed(list(known), 'and')}."
        )
    return [n for n, leaf in leaves if leaf.name in named or leaf.argument in named]


def _subsets(call: FunctionCall, candidates: Sequence[int]) -> Iterator[list[int]]:
    """All candidates, then fewer and fewer of the arguments that hold integers."""
    integers = [n for n in candidates if kind(call.inputs[n].dtype) not in "fc"]
    arguments = list(dict.fromkeys(call.leaves[n].argument for n in integers))
    for count in range(len(arguments), -1, -1):
        for kept in itertools.combinations(arguments, count):
            if numbers := [n for n in candidates if n not in integers or call.leaves[n].argument in kept]:
                yield numbers


def _steers(call: FunctionCall, floats: Mapping[int, Array], number: int, outputs: Sequence[Array]) -> bool:
    """Whether an input holds whole numbers, and a fraction more makes no difference."""
    array = floats[number]
    if kind(array.dtype) == "c" or not np.array_equal(array, np.rint(array)):
        return False
    # Zeros stay, since they may be the false cells of a mask.
    # Each has another fraction, or a difference of two cells would hide it.
    fractions = np.random.default_rng(0).uniform(_NUDGE / 4, _NUDGE, array.shape)
    nudged = np.array(array + fractions * (np.sign(array) if array.any() else 1), array.dtype)
    again = call.attempt({**floats, number: nudged})
    if again is None:
        return True
    # A cast to integers hides the fraction too, but then the very values come out.
    is_cast = len(call.leaves) == 1 and all(np.array_equal(output, array) for output in again)
    return are_same(again, outputs) and not is_cast


def _only_compares(call: FunctionCall, floats: Mapping[int, Array], outputs: Sequence[Array]) -> bool:
    """Whether only the order of the values matters, as to an argmax. A shrunk index would be all zeros."""
    arrays = floats.values()
    if any(array.size > 1 and np.unique(array).size == 1 for array in arrays):
        return False
    largest = max(np.abs(array).max() for array in arrays)
    shrunk = call.attempt({n: np.asarray(array / (4 * largest + 4)) for n, array in floats.items()})
    is_positions = all(kind(output.dtype) in "iu" for output in outputs)
    return is_positions and shrunk is not None and are_same(shrunk, outputs)


def are_same(these: Sequence[Array], those: Sequence[Array]) -> bool:
    shapes = [a.shape for a in these] == [b.shape for b in those]
    return shapes and all(same_value(a, b).all() for a, b in zip(these, those, strict=True))
