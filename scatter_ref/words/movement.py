"""A movement in words. Only what was confirmed is stated."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Arg, kind
from ..core.movement import CellId, Movement, Origin
from .arguments import call_line
from .arithmetic import applied, bracketed, stated
from .formula import cell_name
from .numbers import described, number
from .wording import joined, listing, say, sentence

_MOST_TERMS, _MOST_NAMES = 9, 6
_LONGEST_SHORT = 5


def headline(movement: Movement) -> str:
    """For a figure, which speaks of the function alone, and not of what could be found out about it."""
    if movement.obstacle in ("refusal", "no data"):
        return ""
    if not movement.obstacle and "unknown" in movement.hows:
        return ""
    return summary(movement)


def summary(movement: Movement) -> str:
    if movement.obstacle:
        return say(f"obstacle.{movement.obstacle}")
    if movement.cells and not movement.data:
        return say("cells.from index", names=listing((arg.name for arg in movement.inputs), "and"))
    if (positions := _positions(movement)) is not None:
        others = tuple(() if n == positions else own for n, own in enumerate(movement.origins))
        values = replace(movement, origins=others)
        first = (values.hows <= {"chosen"} and _order(movement, positions)) or (
            values.cells and summary(values)
        )
        holds = say("cells.positions", name=movement.outputs[positions].name)
        return joined([first, holds]) if first else say("cells.all position")
    if _is_running(movement):
        how = max(movement.cells.values(), key=lambda origin: len(origin.sources)).how
        return say("cells.running", origin=say(f"origin.{how}"))
    if movement.cells and all(_is_elementwise(movement, place) for place in movement.cells):
        return say("cells.elementwise")
    kinds: Counter[str] = Counter(origin.how for origin in movement.cells.values())
    if "weighted" in kinds and all(len(origin.sources) <= 1 for origin in movement.cells.values()):
        kinds = Counter({"scaled" if how == "weighted" else how: count for how, count in kinds.items()})
    if "products" in kinds:
        del kinds["product"]
    doubts = [how for how in ("chosen", "position", "unknown") if how in kinds]
    sentences = [say(f"cells.{'all' if len(kinds) == 1 else 'some'} {how}") for how in doubts]
    if known := [say(f"origin.{how}") for how, _ in kinds.most_common() if how not in doubts]:
        sentences.append(say("cells.each other" if doubts else "cells.each", origins=listing(known)))
    return joined(sentences) or say("cells.none")


def _is_elementwise(movement: Movement, place: CellId) -> bool:
    origin, shape = movement.cells[place], movement.outputs[place.array].shape
    return origin.how == "other" and all(
        (movement.inputs[n].shape, cell) == (shape, place.cell) for n, cell in origin.sources
    )


def _positions(movement: Movement) -> int | None:
    """The output that holds the positions of chosen cells. The first of a running choice is a constant."""
    kinds = [{origin.how for origin in own} for own in movement.origins]
    holding = (n for n, own in enumerate(kinds) if own - {"constant"} == {"position"})
    return next(holding, None)


def _order(movement: Movement, output: int) -> str:
    """A position is of the same rank whatever the values, so values that all differ tell which rank."""
    lines: dict[tuple[CellId, ...], list[CellId | None]] = {}
    for origin in movement.origins[output]:
        lines.setdefault(origin.rivals, []).append(origin.winner)
    ways = set()
    for rivals, winners in lines.items():
        values = np.array([value_of(movement.inputs, rival) for rival in rivals])
        if len(np.unique(values)) == len(values) > 1:
            rising, more = [rivals[n] for n in np.argsort(values)], " first" * (len(winners) > 1)
            orders = {"least": rising, "greatest": rising[::-1]}
            ways.add(next((way + more for way, own in orders.items() if own[: len(winners)] == winners), ""))
    return say(f"cells.{ways.pop()}") if len(ways) == 1 and "" not in ways else ""


def _is_running(movement: Movement) -> bool:
    """Whether, along some axis, each cell is made from all that the one before it is, and one cell more."""
    sources, shape = [set(origin.sources) for origin in movement.origins[0]], movement.outputs[0].shape
    if not sources or len(movement.hows - {"copy"}) != 1:
        return False
    for axis, size in enumerate(shape):
        lines = np.moveaxis(np.arange(len(sources)).reshape(shape), axis, -1).reshape(-1, size).tolist()
        pairs = ((sources[a], sources[b]) for line in lines for a, b in itertools.pairwise(line))
        if size > 1 and all(before < after and len(after - before) == 1 for before, after in pairs):
            return True
    return False


def notes(movement: Movement) -> Iterator[str]:
    held = [arg.name for n, arg in enumerate(movement.inputs) if n not in movement.data]
    if held and not movement.obstacle and not all(movement.formulas):
        yield say("input.held", names=listing(held, "and"))
    yield from conversions(movement)


def conversions(movement: Movement) -> Iterator[str]:
    dtypes = {
        (movement.inputs[origin.sources[0].array].dtype, movement.outputs[place.array].dtype)
        for place, origin in movement.cells.items()
        if origin.how == "copy"
    }
    for before, after in sorted(dtypes, key=str):
        if before != after:
            yield say("input.converted", before=before, after=after)


def name_of(arrays: Sequence[Arg], place: CellId) -> str:
    return cell_name(arrays[place.array].name, place.cell, arrays[place.array].shape)


def value_of(arrays: Sequence[Arg], place: CellId) -> Any:
    return arrays[place.array].array.flat[place.cell]


def short(value: Any) -> str:
    """A long float to two decimals, or to two digits if it is small."""
    text = number(value)
    if kind(np.asarray(value).dtype) == "c" and len(text) > 2 * _LONGEST_SHORT:
        return f"{short(value.real)}+{short(value.imag)}j".replace("+-", "-")
    is_short = len(text.lstrip("-")) <= _LONGEST_SHORT and "≈" not in text
    if kind(np.asarray(value).dtype) != "f" or is_short:
        return text
    size = abs(value := float(value))
    if 100 <= size < 1e9:
        return f"{value:.0f}"
    return f"{value:.2f}" if 0.01 <= size < 100 else f"{value:.2g}".replace("e+", "e")


def shortener(movement: Movement) -> Callable[[Any], str]:
    """`short`, unless it would make the values of a small array look alike."""
    for arg in (*movement.inputs, *movement.outputs):
        values = arg.array.reshape(-1)[:16]
        if len(set(map(short, values))) <= len(set(map(number, values))) / 2 > 0:
            return number
    return short


def rounds(movement: Movement, spell: Callable[[Any], str]) -> bool:
    """Whether `spell` drops digits without a mark that says so."""
    arrays = (arg.array.reshape(-1) for arg in (*movement.inputs, *movement.outputs))
    return any(spell(value) != number(value) for array in arrays for value in array)


def equation(
    movement: Movement, place: CellId, in_names: bool = True, spell: Callable[[Any], str] = number
) -> str:
    return _equation(movement, place, [name_of(movement.outputs, place)], in_names, spell)


def table_row(movement: Movement, place: CellId) -> list[str]:
    return [name_of(movement.outputs, place), _equation(movement, place, [], True, number)]


def _equation(
    movement: Movement, place: CellId, left: list[str], in_names: bool, spell: Callable[[Any], str]
) -> str:
    origin, value = movement.cells[place], value_of(movement.outputs, place)
    sources = origin.sources if origin.is_known else origin.carried
    values = {source: value_of(movement.inputs, source) for source in sources}
    texts = {each: name_of(movement.inputs, each) if in_names else spell(values[each]) for each in sources}
    is_rounded = any(spell(each) != number(each) for each in (value, *(() if in_names else values.values())))
    is_marked = is_rounded and origin.how != "position"
    result = f"≈{spell(value).lstrip('≈')}" if is_marked else spell(value)
    plain, most = stated(left, result) if left else result, _MOST_NAMES if in_names else _MOST_TERMS
    terms = [texts[source] for source in sources]
    terms = terms if len(terms) <= most else [*terms[: most - 2], "…", terms[-1]]
    match origin.how:
        case "unknown":
            return plain
        case "constant":
            return say("equation.constant", equation=plain)
        case "position":
            cell = stated([name_of(movement.inputs, sources[0])], spell(values[sources[0]]))
            return say("equation.position", equation=plain, cell=cell)
        case "other":
            return say("equation.from", equation=plain, sources=joined(terms, "items"))
        case "copy" | "chosen":
            return stated([*left, terms[0]], result) if in_names else plain
        case "product" if len(sources) > most:
            side = applied("mul", terms)
        case "weighted" | "product" | "products":
            side = _sum_of_terms(origin, texts, most)
        case "mean":
            side = f"({applied('add', terms)}) / {len(sources)}"
        case _:
            side = applied("add" if origin.how == "sum" else origin.how, terms)
    return stated([*left, side], result)


def _sum_of_terms(origin: Origin, texts: Mapping[CellId, str], most: int) -> str:
    """Such as `1·7 + 2·9`."""
    parts = []
    for weight, factors in sorted(origin.terms, key=lambda term: term.weight < 0):
        cells = [bracketed(texts[factor]) for factor in factors]
        shown = cells if cells and abs(weight) == 1 else [number(abs(weight)), *cells]
        parts.append(f"{'-' if weight < 0 else '+'} {'·'.join(shown)}")
    if len(parts) > most:
        parts = [*parts[: most - 2], "+ …", parts[-1]]
    return " ".join([parts[0].removeprefix("+ ").replace("- ", "-", 1), *parts[1:]])


def journey(movement: Movement, source: CellId, picks: Sequence[CellId] | None = None) -> str:
    """`picks` are the cells that it decides, if it is an entry of an index or mask."""
    cell = name_of(movement.inputs, source)
    chosen_for = (place for place, origin in movement.cells.items() if origin.winner == source)
    places = picks or movement.readers.get(source) or chosen_for
    names = [name_of(movement.outputs, place) for place in places]
    if len(names) > _MOST_NAMES:
        names = [*names[:3], say("input.more cells", count=len(names) - 3)]
    if not names:
        return say("input.unused", cell=cell)
    return say("input.picks" if picks else "write.lands", value=cell, place=listing(names, "and"))


def alt_text(movement: Movement, says: str) -> str:
    call = sentence(call_line(movement.name, movement.arguments))
    arrays = (described(arg.name, arg.array) for arg in (*movement.inputs, *movement.outputs))
    rules = (sentence(str(formula)) for formula in movement.formulas if formula)
    return joined([call, *rules, *arrays, says, *conversions(movement)])
