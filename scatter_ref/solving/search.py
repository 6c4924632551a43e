"""Choose among the candidates by the user's function, or else tell them apart."""

import keyword
import warnings
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np

from ..core.arrays import Array, as_array, kind, to_host
from ..core.expressions import Apply, nodes
from ..core.rules import Refusal
from ..movement.copies import Copier
from ..movement.tensors import is_tensor, like
from ..recipes.source import IMPORTS
from .answers import Answer, Answers, Difference
from .candidates import RECIPE_COST, Candidate, Inputs, agree, candidates
from .trials import longer, trials

MOST_VALUES, MOST_AXES, MOST_INPUTS = 500, 4, 5
MOST_ANSWERS = 4
# An answer that has this many more parts than the simplest is a coincidence of the example.
_SLACK = 2
_RESERVED = (*IMPORTS, "len", "int", "float", "bool", "range")


def find_call(want: Any, /, **inputs: Any) -> Answers:
    """The calls that make `want` from the inputs, the simplest first. `want` may be a function of the inputs.

    >>> print(sr.find_call([[12], [20]], x=[[10, 11, 12], [20, 21, 22]], idx=[[2], [0]])[0].formula)
    out[i, j] = x[i, idx[i, j]]
    """
    if not 1 <= len(inputs) <= MOST_INPUTS:
        raise ValueError(
            f"find_call takes 1 to {MOST_INPUTS} inputs by name, such as x=..., not {len(inputs)}."
        )
    for name in inputs:
        if not name.isidentifier() or keyword.iskeyword(name) or name in _RESERVED:
            raise ValueError(f"An input cannot be named {name!r}, as the answer's code could not use it.")
    arrays = {name: _read(name, value) for name, value in inputs.items()}
    if not callable(want):
        wanted = _read("want", want)
        return _told_apart(candidates(arrays, wanted), arrays, wanted)
    function = _on_copies(want, inputs)
    wanted = _read("the function's result", function(arrays))
    return _confirmed(candidates(arrays, wanted), arrays, wanted, function)


def _read(name: str, value: Any) -> Array:
    try:
        array = to_host(as_array(name, value))
    except Refusal as refusal:
        raise ValueError(f"{refusal.fault.detail}.") from None
    if array.size > MOST_VALUES or array.ndim > MOST_AXES:
        limit = f"at most {MOST_VALUES} values in {MOST_AXES} dimensions"
        raise ValueError(f"{name} has shape {array.shape}, but an example has {limit}. Make it smaller.")
    if not array.size or kind(array.dtype) == "c":
        raise ValueError(
            f"{name} is {'complex' if array.size else 'empty'}, but an example needs real numbers."
        )
    return array.astype({"f": np.float64, "b": bool}.get(kind(array.dtype), np.int64))


def _on_copies(function: Callable[..., Any], given: dict[str, Any]) -> Callable[[Inputs], Any]:
    """It gets arrays of the library and dtype that the user gave."""

    def own(name: str, array: Array) -> Any:
        if not is_tensor(given[name]):
            return array.copy() if array.ndim else given[name]
        return like(given[name], array.astype(as_array(name, given[name]).dtype))

    return lambda arrays: Copier().copy("The function", function)(**{n: own(n, a) for n, a in arrays.items()})


def _confirmed(
    found: list[Candidate], inputs: Inputs, want: Array, function: Callable[[Inputs], Any]
) -> Answers:
    def accepted(each: Iterable[Inputs]) -> list[tuple[Inputs, Array]]:
        results = []
        for trial in each:
            try:
                with warnings.catch_warnings(), np.errstate(all="ignore"):
                    warnings.simplefilter("ignore")
                    result = to_host(as_array("result", function(trial))).copy()
            except Exception:
                continue
            # The mean of an empty group is NaN, which says that the function is not meant for this.
            if not np.isnan(result.astype(float)).any():
                results.append((trial, result))
        return results

    integers = {name for name, array in inputs.items() if array.ndim and array.dtype.kind == "i"}

    @cache
    def cases(indices: frozenset[str]) -> list[tuple[Inputs, Array]]:
        return accepted(trials(inputs, indices))

    def holds(candidate: Candidate) -> bool:
        known = cases(candidate.indices | (integers - candidate.used))
        # A recipe may raise an error where its assumption fails, as that is no wrong answer.
        results = [(candidate.run(trial), result) for trial, result in known]
        results = [pair for pair in results if pair[0] is not None or candidate.formula]
        return len(results) > max(len(known) // 3, 2) and all(agree(*pair) for pair in results)

    kept = [candidate for candidate in found if holds(candidate)]
    if not kept:
        return Answers([], inputs, want, rejected=len({each.rule for each in found}))
    # A loop may have its sizes written into it, so longer inputs only decide where a size comes from.
    others = accepted(longer(inputs))
    variants = (each for each in kept if each.rule == kept[0].rule)
    best = max(variants, key=lambda each: sum(agree(each.run(trial), result) for trial, result in others))
    return Answers([_answer([best, *kept], inputs)], inputs, want)


def _answer(alike: list[Candidate], inputs: Inputs) -> Answer:
    """A recipe's code is the better one, if it does the same as the first, on longer inputs too."""
    first, cases = alike[0], list(longer(inputs))
    results = [(case, result) for case in cases if (result := first.run(case)) is not None]
    recipes = (each for each in alike if not each.formula)
    same = (each for each in recipes if all(agree(each.run(case), result) for case, result in results))
    return Answer(next(same, first), alike, inputs)


def _told_apart(found: list[Candidate], inputs: Inputs, want: Array) -> Answers:
    found = [each for each in found if not _is_far_fetched(each, want)]
    first_of: dict[object, Candidate] = {}
    for candidate in found:
        if candidate.used >= found[0].used:
            first_of.setdefault(candidate.rule, candidate)
    groups: list[list[Candidate]] = []
    differences = []
    for candidate in first_of.values():
        apart = [_difference(group[0], candidate, inputs) for group in groups]
        if None in apart:
            groups[apart.index(None)].append(candidate)
        elif len(groups) < MOST_ANSWERS and (
            not candidate.formula or candidate.cost <= found[0].cost + _SLACK
        ):
            groups.append([candidate])
            differences += apart[:1]
    answers = [_answer(group, inputs) for group in groups]
    return Answers(answers, inputs, want, differences=list(filter(None, differences)))


def _is_far_fetched(candidate: Candidate, want: Array) -> bool:
    """With enough arithmetic on its coordinates, a formula fits any few numbers."""
    parts = candidate.formula.parts if candidate.formula else ()
    steps = sum(isinstance(node, Apply) for node in nodes(*parts))
    evidence = want.size - int(np.unique(want, return_counts=True)[1].max())
    return steps > 0 and candidate.cost + 2 * steps > RECIPE_COST + evidence


def _difference(a: Candidate, b: Candidate, inputs: Inputs) -> Difference | None:
    for trial in trials(inputs, a.indices | b.indices):
        first, second = a.run(trial), b.run(trial)
        if first is not None and second is not None and not agree(first, second):
            return Difference(dict(trial), first, second)
    return None
