"""The equation behind a cell of the result."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.arrays import kind
from ...core.reductions import Reduction, combine
from ...core.rules import subscript
from ...core.trace import Cell, Trace, Write
from ..story import LONGEST_VECTOR, Site, Story, shown_places
from .formula import SIGNS, cell_name, start_name
from .numbers import counted, nested, number


def equation(trace: Trace, flat: int) -> str:
    """One cell's arithmetic, in full precision, with each update named by its place in its argument."""
    if trace.plan.is_gather:
        return _read(trace, flat, exact=True)
    return spell(trace, [trace.cell(flat)], {}, exact=True)


def site_equation(story: Story, site: Site) -> str:
    return spell(story.trace, [story.cell(flat) for flat in site.cells], story.letters, site.label)


def cell_equation(story: Story, flat: int) -> str:
    return _read(story.trace, flat) if story.plan.is_gather else site_equation(story, Site("", (flat,)))


def read_equation(story: Story, write: Write) -> str:
    """One read of a gather: the whole slice if it is short, and otherwise its first cell."""
    if not write.lands or not 1 < write.elements.size <= LONGEST_VECTOR or write.position.count(None) > 1:
        return _read(story.trace, int(write.elements[0]))
    place = subscript("out", tuple(":" if p is None else p for p in write.position))
    return f"{place} = {story.labels[write.number]} = {nested(story.trace.values[write.elements])}"


def _read(trace: Trace, flat: int, exact: bool = False) -> str:
    assert trace.result is not None
    source, target = int(trace.destinations[flat]), trace.plan.target
    name, value = cell_name("out", flat, trace.result.shape), number(trace.result.flat[flat], exact)
    if source < 0:
        return f"{name} = {value} (its index is out of range)"
    return f"{name} = {cell_name(target.name, source, target.shape)} = {value}".replace("= ≈", "≈ ")


def spell(
    trace: Trace, cells: Sequence[Cell], letters: Mapping[int, str], label: str = "", exact: bool = False
) -> str:
    """The equation of one cell, or of several that the same writes reach, as vectors under `label`."""
    plan, first = trace.plan, cells[0]
    reduction = plan.reduction
    assert plan.updates is not None
    updates = plan.updates.argument

    def text(values: Sequence[Any]) -> str:
        texts = [number(value, exact) for value in values]
        return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"

    label, result = label or subscript("out", first.position), text([cell.result for cell in cells])
    count = first.elements.size
    if not count:
        return f"{label} = old = {result}".replace("= ≈", "≈ ")
    places = [count - 1] if reduction.overwrites else shown_places(first)
    names, values = [], []
    for before, place in zip([places[0] - 1, *places], places, strict=False):
        if place > before + 1:
            names.append("…")
            values.append("…")
        element = first.elements[place]
        letter = letters.get(int(trace.write_numbers[element]))
        name = letter or cell_name(updates.name, int(trace.sources[element]), updates.shape)
        value = text([cell.values[place] for cell in cells])
        names.append(f"{plan.scale.name}*{name}" if plan.scale else name)
        values.append(f"{_bracketed(number(plan.scale.array))}*{_bracketed(value)}" if plan.scale else value)
    if reduction.uses_old:
        names.insert(0, start_name(plan))
        values.insert(0, text([cell.old for cell in cells]))
    elif reduction.old == "zero":
        names.insert(0, "0")
        values.insert(0, "0")
    divisor = count + reduction.uses_old
    sides = [label, _joined(names, reduction, divisor), _joined(values, reduction, divisor), result]
    if sides[2] == result:
        del sides[2]
    remarks = [counted(count, "update")] if "…" in names else []
    if not all(_holds_in_real_numbers(trace, cell) for cell in cells):
        remarks.append(f"in {first.result.dtype}")
    stated = " = ".join(sides[:-1]) + (f" ≈ {result[1:]}" if result.startswith("≈") else f" = {result}")
    return stated + (f" ({', '.join(remarks)})" if remarks else "")


def _bracketed(term: str) -> str:
    return f"({term})" if term.lstrip("≈").startswith("-") or (term.endswith("j") and term != "j") else term


def _joined(terms: list[str], reduction: Reduction, divisor: int) -> str:
    if len(terms) == 1:
        return terms[0]
    if reduction.kind in ("min", "max"):
        return f"{reduction.kind}({', '.join(terms)})"
    first = _bracketed(terms[0]) if terms[0].endswith("j") else terms[0]
    joined = f" {SIGNS.get(reduction.kind, '+')} ".join([first, *map(_bracketed, terms[1:])])
    return f"({joined}) / {divisor}" if reduction.kind == "mean" else joined


def _holds_in_real_numbers(trace: Trace, cell: Cell) -> bool:
    """False where the dtype's rounding or overflow would make the equation look wrong."""
    plan, reduction = trace.plan, trace.plan.reduction
    wide = np.complex128 if kind(cell.values.dtype) == "c" else np.float64
    with np.errstate(all="ignore"):
        terms = cell.values.astype(wide)[-1 if reduction.overwrites else 0 :]
        if plan.scale:
            terms = terms * plan.scale.array.astype(wide)
        if reduction.uses_old:
            terms = np.append(wide(cell.old), terms)
        if reduction.kind in ("min", "max"):
            return True
        if reduction.kind in ("add", "mean"):
            ideal = terms.sum() / (terms.size if reduction.kind == "mean" else 1)
        else:
            ideal = functools.reduce(lambda old, new: combine(old, new, reduction), terms[:1000])
        tolerance = 1e-5 if kind(cell.result.dtype) in "fc" else 1e-14
        return bool(np.isclose(ideal, wide(cell.result), rtol=tolerance, atol=0, equal_nan=True))
