"""Fit whole formulas: sort each cell's terms into kinds, and tell apart cells that have different kinds."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from ..core.arrays import Arg, Array
from ..core.expressions import Choice, Expression, Number, Read, apply, reads, total
from ..core.formula import Formula
from ..core.movement import Origin, Term
from .conditions import conditions
from .space import IndexSpace, shortest
from .terms import MOST_OPTIONS, Function, Terms, combinations, looped, single

_LETTERS = "ijklmnpqrstuvw"
# Past these, a formula is a table of the example and teaches nothing.
_MOST_CASES, _MOST_KINDS, _MOST_READS = 5, 6, 8


class _Kind(NamedTuple):
    """Of a term. `turn` keeps apart the terms of a stencil, which are spelt out one by one."""

    weight: float
    arrays: tuple[int, ...]
    operator: str
    turn: int


class _Cell(NamedTuple):
    """The flat cells that its terms of each kind read. The constant is text, so that NaN equals itself."""

    terms: Mapping[_Kind, list[tuple[int, ...]]]
    constant: str


def fitted(
    output: Arg, origins: Sequence[Origin], inputs: Sequence[Arg], indices: Collection[int]
) -> list[Formula]:
    """Formulas under which each flat cell of `output` has its origin, the shortest first.

    `indices` are the numbers of the `inputs` that may be read as an index or a mask. Every formula is right
    for these. With others, some or all of the formulas may be wrong.
    """
    names = [letter for letter in _LETTERS if all(letter != arg.name for arg in inputs)]
    function = _function(origins)
    ranks = output.ndim + max((arg.ndim for arg in inputs), default=0)
    if not origins or function is None or ranks >= len(names):
        return []
    sizes = dict(zip(names, output.shape, strict=False))
    space = IndexSpace.grid({inputs[n].name: _as_index(inputs[n].array) for n in indices}, sizes)
    cells = [_cell(origin, function) for origin in origins]
    values = _Fitter(inputs, cells, function, names[output.ndim :]).values(space)
    place = Read(output.name, tuple(space.variables))
    short = (value for value in values if len(list(reads(value))) <= _MOST_READS)
    formulas = (Formula(place, value, tuple(sizes.items()), output.shape) for value in short)
    return [each for each in formulas if output.name not in each.arrays]


def _as_index(array: Array) -> Array:
    return array if array.dtype == bool else array.astype(np.int64)


def _function(origins: Sequence[Origin]) -> Function | None:
    """The one way in which all cells combine their terms."""
    functions: set[str] = set()
    for origin in origins:
        if origin.how in ("min", "max"):
            functions.add(origin.how)
        elif not origin.terms and origin.how not in ("real", "imag", "complex"):
            return None
        elif origin.how == "product" and max(Counter(cell.array for cell in origin.sources).values()) > 2:
            functions.add("prod")
        elif origin.how not in ("copy", "constant", "product"):
            functions.add("sum")
    if functions & {"min", "max"} and any(origin.how == "product" for origin in origins):
        return None
    return cast(Function, next(iter(functions), "sum")) if len(functions) < 2 else None


def _cell(origin: Origin, function: Function) -> _Cell:
    operator, terms = "*", origin.terms
    if origin.how in ("real", "imag", "complex"):
        operator, terms = origin.how, (Term(1, origin.sources),)
    elif function != "sum" and origin.sources:
        terms = tuple(Term(1, (source,)) for source in origin.sources)
    arrays = [tuple(factor.array for factor in term.factors) for term in terms]
    weights = Counter(own for own, _ in {(own, term.weight) for own, term in zip(arrays, terms, strict=True)})
    kinds: dict[_Kind, list[tuple[int, ...]]] = {}
    for own, (weight, factors) in zip(arrays, terms, strict=True):
        if factors:
            turns = (_Kind(weight, own, operator, turn) for turn in itertools.count())
            kind = next(each for each in turns if weights[own] == 1 or each not in kinds)
            kinds.setdefault(kind, []).append(tuple(factor.cell for factor in factors))
    return _Cell(kinds, repr(float(sum(term.weight for term in terms if not term.factors))))


@dataclass(frozen=True)
class _Fitter:
    inputs: Sequence[Arg]
    cells: Sequence[_Cell]
    function: Function
    loop_names: Sequence[str]

    def values(self, space: IndexSpace) -> list[Expression]:
        """For the cells that own the points of the space."""
        cells = [self.cells[owner] for owner in space.owners]
        found = list(self._alike(space, cells))
        if space.arrays or not found:
            found += self._by_cases(space, cells)
        return shortest(found, MOST_OPTIONS)

    def _by_cases(self, space: IndexSpace, cells: Sequence[_Cell]) -> Iterator[Expression]:
        labels = [(frozenset(cell.terms), cell.constant) for cell in cells]
        cases = sorted(dict.fromkeys(labels), key=lambda label: _order(*label))
        for case in cases if 1 < len(cases) <= _MOST_CASES else ():
            inside = np.array([label == case for label in labels])
            if tests := conditions(space, inside):
                parts = [tests, self.values(space[inside]), self.values(space[~inside])]
                yield from itertools.starmap(Choice, combinations(parts))
                # Only an index can make the rest fit better after another first case.
                if not space.arrays or len(cases) > 2:
                    return

    def _alike(self, space: IndexSpace, cells: Sequence[_Cell]) -> Iterator[Expression]:
        kinds = sorted(
            {kind for cell in cells for kind in cell.terms}, key=lambda k: (k.weight < 0, k.arrays, k)
        )
        if len({cell.constant for cell in cells}) > 1 or len(kinds) > _MOST_KINDS:
            return
        constant = float(cells[0].constant)
        if not kinds:
            yield Number(constant)
            return
        for parts in combinations([self._of_kind(space, cells, kind) for kind in kinds]):
            if self.function == "sum":
                yield total([*map(_weighted, kinds, parts), (constant, None)])
            else:
                yield apply(self.function.replace("prod", "*"), *parts) if len(parts) > 1 else parts[0]

    def _of_kind(self, space: IndexSpace, cells: Sequence[_Cell], kind: _Kind) -> list[Expression]:
        rows = np.array(
            [(n, *read) for n, cell in enumerate(cells) for read in sorted(cell.terms.get(kind, ()))]
        )
        terms = Terms([self.inputs[n] for n in kind.arrays], kind.operator, rows[:, 0], rows[:, 1:])
        counts = np.bincount(terms.owners, minlength=len(cells))
        found = single(space, terms) if (counts == 1).all() else []
        can_loop = counts.all() or self.function == "sum"
        if can_loop and (counts.max() > 1 or space.arrays):
            found += looped(space, terms, self.function, self.loop_names)
        return found


def _order(kinds: frozenset[_Kind], constant: str) -> tuple[object, ...]:
    """Data before constants, in the order of the arguments, and zero last."""
    return not kinds, sorted(kind.arrays for kind in kinds), constant == "0.0"


def _weighted(kind: _Kind, part: Expression) -> tuple[float, Expression]:
    """A mean of four is written `/ 4`."""
    divisor = 1 / abs(kind.weight) if kind.weight else 0
    if 1 < divisor < 1e6 and math.isclose(divisor, round(divisor), rel_tol=1e-12):
        return math.copysign(1, kind.weight), apply("/", part, round(divisor))
    return kind.weight, part
