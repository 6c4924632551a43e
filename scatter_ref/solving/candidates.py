"""What might be the answer, as code that can be run: a formula or a recipe, with a choice of its sizes."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.expressions import Number, Read, Variable, reads
from ..core.formula import Formula
from ..recipes import RECIPES, Recipe, Size
from .code import formula_code
from .formulas import close, cost, formulas
from .read_code import axes_of_size, numbers_equal_to

MOST_FORMULAS = 24
# What a recipe counts as, in the parts of a formula.
RECIPE_COST = 7
Inputs = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class Candidate:
    """Those with one `rule` differ only in where they take a size from. `indices` name positions."""

    rule: Formula | tuple[Recipe, tuple[str, ...]]
    code: Callable[[str], str]
    indices: frozenset[str]
    used: frozenset[str]
    cost: int

    @property
    def formula(self) -> Formula | None:
        return self.rule if isinstance(self.rule, Formula) else None

    @functools.cached_property
    def function(self) -> Callable[..., Any]:
        # The code is ours, and holds nothing of the user's but names that have been checked.
        names: dict[str, Any] = {}
        exec(self.code("numpy"), names)
        return names["solution"]

    def run(self, inputs: Inputs) -> Array | None:
        """None where the code raises an error."""
        with contextlib.suppress(IndexError, ValueError, TypeError, OverflowError), np.errstate(all="ignore"):
            return np.asarray(
                self.function(**{name: a.copy() if a.ndim else a.item() for name, a in inputs.items()})
            )
        return None


def agree(a: Array | None, b: Array) -> bool:
    with np.errstate(all="ignore"):
        return a is not None and a.shape == b.shape and bool(close(a, b).all())


def candidates(inputs: Inputs, want: Array) -> list[Candidate]:
    """Those that give the example, the simplest first."""
    with np.errstate(all="ignore"):
        found, recipes = list(dict.fromkeys(formulas(inputs, want))), list(_recipes(inputs, want))
    arrays = {name for name, array in inputs.items() if array.ndim}
    found.sort(key=lambda formula: (len(arrays - formula.arrays), cost(formula)))
    every = [each for f in found[:MOST_FORMULAS] for each in _of_formula(f, inputs, want)] + recipes
    every.sort(key=lambda each: (len(arrays - each.used), each.cost))
    return [each for each in every if agree(each.run(inputs), want)]


def _of_formula(formula: Formula, inputs: Inputs, want: Array) -> Iterator[Candidate]:
    indices = frozenset(read.array for read in formula.index_reads)
    is_made = isinstance(formula.start, Number)
    options = [_sizes(formula, axis, inputs) for axis in range(want.ndim * is_made)]
    kind = "f" if formula.reduction.kind == "mean" else want.dtype.kind
    for sizes in itertools.islice(itertools.product(*options), 9):
        code = functools.partial(formula_code, formula, inputs, sizes, kind)
        yield Candidate(formula, code, indices, formula.arrays, cost(formula))


def _sizes(formula: Formula, axis: int, inputs: Inputs) -> list[str | Size]:
    """Where one size of an output that the code makes may come from, the likeliest first."""
    size, part = formula.shape[axis], formula.place.at[axis]
    axes = axes_of_size(formula, inputs, size)
    if isinstance(part, Variable):
        return [next((text for coordinate, text in axes if coordinate == part), str(size))]
    # As in a graph, where messages are read from the nodes and sent to them.
    texts = [*numbers_equal_to(inputs, size), *(text for coordinate, text in axes if any(reads(coordinate)))]
    largest = [Size(part.array)] if isinstance(part, Read) and inputs[part.array].max() + 1 == size else []
    return [*texts[:1], *largest, str(size), *(text for _, text in axes[:1])]


def _recipes(inputs: Inputs, want: Array) -> Iterator[Candidate]:
    arrays = [name for name, array in inputs.items() if array.ndim]
    guesses = {*want.shape, *(a.item() for a in inputs.values() if not a.ndim and a.dtype.kind == "i")}
    if want.ndim:
        # How many a row keeps, as in a top-k.
        guesses.add(int(np.count_nonzero(want.reshape(-1, want.shape[-1])[0])))
    for recipe in RECIPES.values():
        own = [name for name in recipe.parameters if name not in recipe.numbers]
        for order in itertools.permutations(arrays) if len(own) == len(arrays) else ():
            names = dict(zip(own, order, strict=True))
            given = {ours: inputs[theirs] for ours, theirs in names.items()}
            for values in itertools.product(sorted(guesses), repeat=len(recipe.numbers)):
                numbers = dict(zip(recipe.numbers, values, strict=True))
                if agree(recipe.answer(given | numbers), want):
                    yield from _of_recipe(recipe, names, numbers, inputs)


def _of_recipe(
    recipe: Recipe, names: dict[str, str], numbers: dict[str, int], inputs: Inputs
) -> Iterator[Candidate]:
    """`names` has the caller's name for each of the recipe's arrays."""
    indices = frozenset(theirs for ours, theirs in names.items() if ours not in recipe.data)
    rule, ours_of = (recipe, tuple(names.values())), {theirs: ours for ours, theirs in names.items()}
    for ours, value in numbers.items():
        equal = (name for name in numbers_equal_to(inputs, value) if inputs[name].dtype.kind == "i")
        if free := next((name for name in equal if name not in ours_of), None):
            ours_of[free] = ours
    # Each input is a parameter, in the caller's order, whether the recipe needs it or not.
    named = {ours_of.get(name, f"unused_{name}"): name for name in inputs}
    left = {name: value for name, value in numbers.items() if name not in named}
    for constants in ({name: left[name] for name in left if name not in recipe.sizes}, left):
        code = functools.partial(recipe.code, function="solution", names=named, constants=constants)
        yield Candidate(rule, code, indices, frozenset(names.values()), RECIPE_COST)
