"""What `find_call` returns."""

import textwrap
from collections.abc import Sequence
from functools import cached_property
from html import escape
from typing import NamedTuple

import numpy as np

from ..catalog.call import Call
from ..core.arrays import Array
from ..core.expressions import Number, Read
from ..core.formula import Formula
from ..core.literals import indented, spell
from ..core.reductions import UFUNCS
from ..draw import Drawable, Scene
from ..explanation import Explanation
from ..movement import Observation
from ..recipes import RECIPES, TARGETS, Recipe, address
from ..words.numbers import counted
from .candidates import Candidate, Inputs

NEAREST = 3


class Difference(NamedTuple):
    """Inputs on which the first answer gives `first`, and another gives `other`."""

    inputs: dict[str, Array]
    first: Array
    other: Array


class Answer(Drawable):
    """One rule that fits. It prints as its formula and its code, and draws the example."""

    def __init__(self, candidate: Candidate, alike: Sequence[Candidate], inputs: Inputs) -> None:
        self._candidate, self._inputs = candidate, inputs
        self._formula = next(filter(None, (each.formula for each in (candidate, *alike))), None)
        self.recipe: Recipe | None = None if isinstance(candidate.rule, Formula) else candidate.rule[0]

    @property
    def formula(self) -> str | None:
        """The rule as one line of Python, or None for a task that has none, such as a softmax by group."""
        return None if self._formula is None else str(self._formula)

    @property
    def heading(self) -> str:
        """The formula with what the output starts as, or else the name of the recipe."""
        if self._formula is None:
            assert self.recipe is not None
            return self.recipe.title
        start = self._formula.start
        if start is None:
            return str(self._formula)
        begins = start if isinstance(start, Number) else f"a copy of {start}"
        return f"{self._formula}, where {self._formula.place.array} starts as {begins}"

    def code(self, to: str = "torch") -> str:
        """A module that defines `solution`, whose parameters are the inputs."""
        if to not in TARGETS:
            raise ValueError(f"to is {to!r}, but must be one of {', '.join(TARGETS)}.")
        return self._candidate.code(to)

    @cached_property
    def _explanation(self) -> Drawable:
        formula = self._formula
        if formula and formula.start is not None and not isinstance(formula.value, Read):
            # No input's values move, so only the op's own figure has arrows to show.
            return Explanation(_numpy_call(formula, self._inputs))
        given = [array if array.ndim else array.item() for array in self._inputs.values()]
        data = [name for name, a in self._inputs.items() if a.ndim and name not in self._candidate.indices]
        return Observation(self._candidate.function, given, {}, data or None)

    def scene(self, view: str, width: int) -> Scene:
        return self._explanation.scene(view, width)

    def text(self, to: str = "torch") -> str:
        return f"{self.heading}\n\n{textwrap.indent(self.code(to).rstrip(), '    ')}"

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>{super()._repr_html_()}"


class Answers(list[Answer]):
    """The simplest first. `differences` has an input on which each later one parts from the first."""

    def __init__(
        self,
        answers: Sequence[Answer],
        inputs: Inputs,
        want: Array,
        differences: Sequence[Difference] = (),
        rejected: int = 0,
    ) -> None:
        super().__init__(answers)
        self.differences, self._inputs, self._want, self._rejected = list(differences), inputs, want, rejected

    @property
    def nearest(self) -> list[Recipe]:
        """The recipes whose inputs and output are most like the example's."""
        own = _traits(self._inputs, self._want)

        def distance(recipe: Recipe) -> int:
            example = recipe.arrays(recipe.example)
            theirs = _traits(example, recipe.loop(**example))
            return sum(a != b for a, b in zip(own, theirs, strict=True))

        return sorted(RECIPES.values(), key=distance)[:NEAREST]

    @property
    def remark(self) -> str:
        """Why there is no answer, or more than one."""
        if len(self) > 1:
            return (
                f"This example fits {len(self)} different rules. Choose by the inputs on which they differ."
            )
        if self:
            return ""
        fitted = f"{counted(self._rejected, 'rule')} fit the given inputs, but not the function on others. "
        return (
            f"Nothing fits. {fitted * bool(self._rejected)}We tried {len(RECIPES)} recipes, and "
            "reads, writes and reductions through the integer inputs, with batch dimensions and offsets."
        )

    def text(self, to: str = "torch") -> str:
        if not self:
            recipes = (f"  {recipe.title}: {address(recipe)}" for recipe in self.nearest)
            return "\n".join([self.remark, "The nearest recipes, as paths in the built site:", *recipes])
        if len(self) == 1:
            return self[0].text(to)
        paragraphs = [self.remark, f"1. {self[0].text(to)}"]
        for number, (answer, difference) in enumerate(zip(self[1:], self.differences, strict=True), 2):
            paragraphs += [
                f"{number}. {answer.text(to)}",
                textwrap.indent(difference_text(difference, number), "   "),
            ]
        return "\n\n".join(paragraphs)

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        figure = self[0].figure()._repr_html_() if self else ""
        return f"<pre>{escape(str(self))}</pre>{figure}"


def _traits(inputs: Inputs, want: Array) -> list[object]:
    """What can be seen of a task without knowing its rule."""
    arrays = [array for array in inputs.values() if np.ndim(array)]
    return [
        len(arrays),
        sorted(array.ndim for array in arrays),
        want.ndim,
        np.isin(want, (0, 1)).all(),
        any(np.isin(want[want != 0], array).all() for array in arrays),
        any(array.shape == want.shape for array in arrays),
        want.size > max((array.size for array in arrays), default=0),
    ]


def _numpy_call(formula: Formula, inputs: Inputs) -> Call:
    points, start = formula.points(inputs), formula.start
    *index, values = (points.values(part).reshape(*points.sizes.values()) for part in formula.parts)
    target = np.full(formula.shape, start.value) if isinstance(start, Number) else inputs[str(start)].copy()
    if formula.reduction.old == "ignore":
        target[tuple(index)] = values
    op = "setitem" if formula.reduction.overwrites else f"{UFUNCS[formula.reduction.kind].__name__}.at"
    updates = formula.value.value if isinstance(formula.value, Number) else values
    return Call(f"numpy.{op}", (target, tuple(index) if len(index) > 1 else index[0], updates))


def difference_text(difference: Difference, number: int) -> str:
    lines = [indented(f"  {name} = ", spell(array.tolist())) for name, array in difference.inputs.items()]
    for rule, result in ((1, difference.first), (number, difference.other)):
        shown = result.round(4) if result.dtype.kind == "f" else result
        lines.append(indented(f"rule {rule} gives ", spell(shown.tolist())))
    return "\n".join(["On", *lines])
