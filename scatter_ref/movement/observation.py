"""What `explain` gives for a function that is not in the catalog."""

import copy
import functools
import itertools
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..catalog import FRAMEWORKS
from ..core.arrays import Arg, kind, position_of
from ..core.movement import Movement, Origin, Term
from ..core.rules import Refusal
from ..draw import Annotations, Drawable, Scene
from ..draw.movements.annotations import annotated
from ..draw.movements.view import movement_scene
from ..reports.as_text import movement_report
from ..words.arguments import spelt
from ..words.caption import movement_caption
from ..words.formula import flat_cell
from ..words.wording import in_language
from .confirmation import Confirmation, with_pickers
from .function_call import FunctionCall, as_numpy, outputs_of
from .inference import origins
from .trials import CannotTell, Trials, are_same, data_of

# A function that drops each cell at random by halves passes this many repeats only by a rare chance.
_REPEATS = 8


class Observation(Drawable):
    """One call of any function, with where each cell of its outputs comes from."""

    error = None
    findings = notes = ()

    def __init__(
        self,
        function: Callable[..., Any],
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        data: Collection[str] | None = None,
    ) -> None:
        try:
            call = FunctionCall(function, args, kwargs)
            returned = call.returned({})
            outputs = outputs_of(returned)
        except Refusal as refusal:
            raise ValueError(f"{_name(function)}: {refusal.fault.detail}.") from None
        self.result = as_numpy(returned, (output.array.copy() for output in outputs))
        self.movement = _movement(function, call, outputs, [data] if isinstance(data, str) else data)
        self._drawn = annotated(self.movement, Annotations())

    @property
    def formula(self) -> str | None:
        """The rule as Python text, where one holds for other values and other indices."""
        return self.movement.formula

    def sources(
        self, position: int | Sequence[int], output: int = 0
    ) -> list[tuple[str, tuple[int, ...]]] | None:
        """The argument and position of each use of an input by one cell. None where that is not known."""
        movement = self.movement
        if not 0 <= output < len(movement.outputs):
            raise IndexError(f"output is {output}, but the function has {len(movement.outputs)}.")
        origin = movement.origins[output][flat_cell(position, movement.outputs[output].shape)]
        inputs = ((movement.inputs[n], cell) for n, cell in origin.sources)
        return [(arg.name, position_of(cell, arg.shape)) for arg, cell in inputs] if origin.is_known else None

    def caption(self, lang: str = "en") -> str:
        """The short paragraph that goes above the legend. `lang` is "en" or "zh"."""
        with in_language(lang):
            return movement_caption(self.movement)

    def scene(self, view: str, width: int) -> Scene:
        """There is no index and there are no writes, so every view is the same picture."""
        return movement_scene(self._drawn, width)

    def annotated(self, annotations: Annotations) -> "Observation":
        other = copy.copy(self)
        other._drawn = annotated(self.movement, annotations)
        return other

    def __str__(self) -> str:
        return movement_report(self.movement)

    __repr__ = __str__


def _movement(
    function: Callable[..., Any], call: FunctionCall, outputs: Sequence[Arg], named: Collection[str] | None
) -> Movement:
    unexplained = Movement(
        _name(function),
        _axis_word(call),
        tuple(_arguments(call)),
        call.inputs,
        frozenset(),
        tuple(outputs),
        tuple((Origin("unknown"),) * output.size for output in outputs),
        (None,) * len(outputs),
    )
    arrays = [output.array for output in outputs]
    if not all(are_same(call.run({}), arrays) for _ in range(_REPEATS)):
        return replace(unexplained, obstacle="random")
    data = data_of(call, named)
    unexplained = replace(unexplained, data=frozenset(data))
    if not unexplained.cells:
        return unexplained
    if not data:
        return _from_indices(unexplained, call) or replace(unexplained, obstacle="no data")
    trials = Trials(call, data, [np.shape(array) for array in arrays])
    try:
        found = origins(trials, arrays)
    except CannotTell as stop:
        return replace(unexplained, obstacle=stop.obstacle)
    is_doubtful = not named and any(origin.how == "unknown" for origin in found)
    marked = _from_indices(unexplained, call) if is_doubtful else None
    return marked or _with_formulas(unexplained, call, trials, found)


def _from_indices(movement: Movement, call: FunctionCall) -> Movement | None:
    """What indices and masks alone make, such as a one-hot, is told only by its formula."""
    kinds = [{kind(arg.dtype) for arg in arrays} for arrays in (call.inputs, movement.outputs)]
    if not kinds[0] or kinds[0] - set("biu") or "c" in kinds[1]:
        return None
    values = (float(str(value * 1)) for output in movement.outputs for value in output.array.flat)
    marks = [Origin("constant", (), (Term(value, ()),)) for value in values]
    marked = _with_formulas(replace(movement, data=frozenset()), call, None, marks)
    return marked if all(marked.formulas) else None


def _with_formulas(
    movement: Movement, call: FunctionCall, trials: Trials | None, found: Sequence[Origin]
) -> Movement:
    cells, formulas, each = iter(found), [], []
    for number, output in enumerate(movement.outputs):
        own = list(itertools.islice(cells, output.size))
        formulas.append(formula := Confirmation(call, trials, output, number).formula(own))
        each.append(tuple(with_pickers(own, formula, call.inputs) if formula else own))
    return replace(movement, origins=tuple(each), formulas=tuple(formulas))


def _arguments(call: FunctionCall) -> Iterator[tuple[str, str | None]]:
    """An array that was passed before is given by its first name."""
    arrays = {leaf.argument for leaf in call.leaves}
    for name, value in call.settings:
        items = [call.name_of(item) for item in value] if isinstance(value, list | tuple) else []
        if name in arrays:
            has_repeats = all(items) and len(set(items)) < len(items)
            yield name, f"[{', '.join(map(str, items))}]" if has_repeats else None
        else:
            yield name, call.name_of(value) or spelt(value)


def _name(function: Callable[..., Any]) -> str:
    """The shortest path by which its package offers it, such as `paddle.roll`."""
    if isinstance(function, functools.partial):
        return _name(function.func)
    own = getattr(function, "__name__", type(function).__name__)
    packages = (getattr(function, "__module__", None) or "__main__").split(".")
    parents = [".".join(packages[:n]) for n in range(1, len(packages) + 1)]
    # One that is defined in a private module is offered by another of the same package.
    others = sorted((path for path in list(sys.modules) if path.startswith(f"{packages[0]}.")), key=len)
    for path in itertools.chain(
        parents, (p for p in others if own in getattr(sys.modules[p], "__dict__", ()))
    ):
        offered = vars(sys.modules[path]).items() if path in sys.modules else ()
        names = [name for name, value in offered if value is function and not name.startswith("_")]
        if names and not any(part.startswith("_") for part in path.split(".")):
            return f"{path}.{own if own in names else names[0]}"
    return "function" if own == "<lambda>" else own


def _axis_word(call: FunctionCall) -> str:
    packages = {type(leaf.tensor).__module__.partition(".")[0] for leaf in call.leaves}
    return next((framework.axis_word for name, framework in FRAMEWORKS.items() if name in packages), "axis")
