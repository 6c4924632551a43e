"""The equation behind a cell of the result."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import kind
from ..core.formula import SIGNS
from ..core.reductions import Reduction, combine
from ..core.rules import subscript
from ..core.trace import Cell, Trace, Write
from .formula import cell_name, factor, start_name
from .numbers import nested, number
from .story import LONGEST_VECTOR, Story, shown_places
from .wording import has_prose, joined, listing, say


def equation(trace: Trace, flat: int) -> str:
    """One cell's arithmetic, in full precision, with each update named by its place in its argument."""
    if trace.plan.is_gather:
        return _read(trace, flat, exact=True)
    return spell(trace, [trace.cell(flat)], {}, exact=True)


def cell_equation(story: Story, flat: int, in_letters: bool = True) -> str:
    if story.plan.is_gather:
        return _read(story.trace, flat)
    return spell(story.trace, [story.cell(flat)], story.letters if in_letters else {})


def destination_equation(story: Story, flats: tuple[int, ...]) -> str:
    return spell(story.trace, [story.cell(flat) for flat in flats], story.letters, story.destinations[flats])


def read_equation(story: Story, write: Write) -> str:
    """One read of a gather: the whole slice if it is short, and otherwise its first cell."""
    if not write.lands or not 1 < write.elements.size <= LONGEST_VECTOR or write.position.count(None) > 1:
        return _read(story.trace, int(write.elements[0]))
    place = subscript("out", tuple(":" if p is None else p for p in write.position))
    return f"{place} = {story.labels[write.number]} = {nested(story.trace.value_of(write.elements))}"


def _read(trace: Trace, flat: int, exact: bool = False) -> str:
    assert trace.result is not None
    source, target = int(trace.grouped.destination_of(flat)), trace.plan.target
    name, value = cell_name("out", flat, trace.result.shape), number(trace.result.flat[flat], exact)
    if source < 0:
        return say("equation.out of range", equation=f"{name} = {value}")
    return stated([name, cell_name(target.name, source, target.shape)], value)


def spell(
    trace: Trace, cells: Sequence[Cell], letters: Mapping[int, str], label: str = "", exact: bool = False
) -> str:
    """The equation of one cell, or of several that the same writes reach, as vectors under `label`."""
    label, result = label or subscript("out", cells[0].position), _text([c.result for c in cells], exact)
    if not cells[0].elements.size:
        return stated([label, "old"], result)
    names, values = _working(trace, cells, letters, exact)
    text = stated([label, names] if values == result else [label, names, values], result)
    return _noted(text, trace, cells)


def beside(story: Story, flats: Sequence[int]) -> str:
    """What stands beside a destination: in numbers for a cell, and in letters for a row."""
    cells, overwrites = [story.cell(flat) for flat in flats], story.plan.reduction.overwrites
    names, values = _working(story.trace, cells, story.letters, exact=False)
    if len(cells) == 1:
        return _either(values, [number(value) for value in cells[0].others])
    is_open = overwrites and any(cell.others for cell in cells)
    rivals = [
        replace(cells[0], elements=cells[0].elements[: n + 1]) for n in range(cells[0].elements.size - 1)
    ]
    others = [_working(story.trace, [rival], story.letters, exact=False)[0] for rival in rivals if is_open]
    return _either(names, others)


def brief(story: Story, flats: tuple[int, ...]) -> str:
    """An equation under a picture that already shows the letters and the result."""
    cell = story.cell(flats[0])
    label = story.destinations.get(flats) or subscript("out", cell.position)
    if len(flats) > 1 or not _notes(story.trace, [cell]):
        return f"{label} {beside(story, flats)}"
    values = _working(story.trace, [cell], {}, exact=False)[1]
    return _noted(stated([label, values], number(cell.result)), story.trace, [cell])


def is_plain(story: Story, flat: int) -> bool:
    """Whether a cell is just what the operator makes of the values that are drawn."""
    return factor(story.plan) is None and _holds_in_real_numbers(story.trace, story.cell(flat))


def _either(value: str, others: Sequence[str]) -> str:
    """The right-hand side with its sign."""
    if not others:
        return f"= {value}"
    if not has_prose():
        return f"∈ {{{', '.join([value, *(others if len(others) <= 3 else [*others[:2], '…'])])}}}"
    shown = [*others[:2], say("equation.another")] if len(others) > 3 else others
    return f"= {say('equation.or', value=value, others=listing(shown))}"


def _text(values: Sequence[Any], exact: bool) -> str:
    texts = [number(value, exact) for value in values]
    return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"


def stated(sides: Sequence[str], result: str) -> str:
    return " = ".join(sides) + (f" ≈ {result[1:]}" if result.startswith("≈") else f" = {result}")


def _working(trace: Trace, cells: Sequence[Cell], letters: Mapping[int, str], exact: bool) -> tuple[str, str]:
    """The right-hand side in names, and in values."""
    plan, first = trace.plan, cells[0]
    reduction, count = plan.reduction, first.elements.size
    assert plan.updates is not None
    updates, scale = plan.updates.argument, factor(plan)
    places = [count - 1] if reduction.overwrites else shown_places(first)
    names, values = [], []
    for before, place in zip([places[0] - 1, *places], places, strict=False):
        if place > before + 1:
            names.append("…")
            values.append("…")
        element = int(first.elements[place])
        letter = letters.get(trace.write_of(element))
        name = letter or cell_name(updates.name, int(trace.source_of(element)), updates.shape)
        value = _text([cell.values[place] for cell in cells], exact)
        names.append(f"{scale.name}*{name}" if scale else name)
        values.append(f"{bracketed(number(scale.array))}*{bracketed(value)}" if scale else value)
    if reduction.uses_old:
        names.insert(0, start_name(plan))
        values.insert(0, _text([cell.old for cell in cells], exact))
    elif reduction.old == "zero":
        names.insert(0, "0")
        values.insert(0, "0")
    divisor = count + reduction.uses_old
    return _reduced(names, reduction, divisor), _reduced(values, reduction, divisor)


def _noted(equation: str, trace: Trace, cells: Sequence[Cell]) -> str:
    notes, dtype = joined(_notes(trace, cells), "items"), cells[0].result.dtype
    return say("equation.noted", equation=equation, notes=notes, dtype=dtype) if notes else equation


def _notes(trace: Trace, cells: Sequence[Cell]) -> list[str]:
    first, notes = cells[0], []
    if not trace.plan.reduction.overwrites and len(shown_places(first)) < first.elements.size:
        notes.append(say("equation.updates", count=first.elements.size))
    if not all(_holds_in_real_numbers(trace, cell) for cell in cells):
        notes.append(say("equation.dtype", dtype=first.result.dtype))
        if kind(first.result.dtype) in "iu" and kind(first.values.dtype) in "iu" and len(cells) == 1:
            notes += _rounding(trace, first)
    return notes


def _rounding(trace: Trace, cell: Cell) -> list[str]:
    """Which way an integer quotient was rounded, where that alone explains it."""
    ideal = _ideal(trace, cell)
    if trace.plan.reduction.kind not in ("div", "mean") or not abs(ideal - int(cell.result)) < 1:
        return []
    is_floored = trace.plan.reduction.kind == "mean" and int(cell.result) < ideal
    return [say("equation.floored" if is_floored else "equation.truncated")]


def bracketed(term: str) -> str:
    return f"({term})" if term.lstrip("≈").startswith("-") or (term.endswith("j") and term != "j") else term


def applied(operation: str, terms: Sequence[str]) -> str:
    """The terms with a sign between them, or as the arguments of a function."""
    if operation not in SIGNS:
        return f"{operation}({', '.join(terms)})"
    first = bracketed(terms[0]) if terms[0].endswith("j") else terms[0]
    return f" {SIGNS[operation]} ".join([first, *map(bracketed, terms[1:])])


def _reduced(terms: list[str], reduction: Reduction, divisor: int) -> str:
    if len(terms) == 1:
        return terms[0]
    if reduction.kind == "mean":
        return f"({applied('add', terms)}) / {divisor}"
    return applied("add" if reduction.kind == "assign" else reduction.kind, terms)


def _ideal(trace: Trace, cell: Cell) -> Any:
    """What the equation gives in the widest floats."""
    plan, reduction = trace.plan, trace.plan.reduction
    wide = np.complex128 if kind(cell.values.dtype) == "c" else np.float64
    with np.errstate(all="ignore"):
        terms = cell.values.astype(wide)[-1 if reduction.overwrites else 0 :]
        if scale := factor(plan):
            terms = terms * scale.array.astype(wide)
        if reduction.uses_old:
            terms = np.append(wide(cell.old), terms)
        if reduction.kind in ("add", "mean"):
            return terms.sum() / (terms.size if reduction.kind == "mean" else 1)
        return functools.reduce(lambda old, new: combine(old, new, reduction), terms[:1000])


def _holds_in_real_numbers(trace: Trace, cell: Cell) -> bool:
    """False where the dtype's rounding or overflow would make the equation look wrong."""
    if trace.plan.reduction.kind in ("min", "max"):
        return True
    ideal, tolerance = _ideal(trace, cell), 1e-5 if kind(cell.result.dtype) in "fc" else 1e-14
    with np.errstate(all="ignore"):
        result = np.asarray(cell.result).astype(np.result_type(ideal))
        # `isclose` is slow, and most results are exact.
        return bool(ideal == result or np.isclose(ideal, result, rtol=tolerance, atol=0, equal_nan=True))
