"""The short paragraph that goes above a legend. It is made from what the calls do, never from a name."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Arg, Shape
from ..core.movement import Movement
from ..core.plan import Plan
from .arguments import call_line
from .arithmetic import cell_equation
from .calls import behaviour, duplicates, headings, reading
from .formula import formula, route
from .movement import headline
from .numbers import number
from .panel import Panel
from .remarks import detour_clauses
from .story import Story
from .wording import capitalized, joined, listing, say, sentence


class _Remark(NamedTuple):
    """One thing to say of a call: as it reads after "With overwrite=True,", and as it reads alone."""

    clause: str
    alone: str

    @classmethod
    def in_words(cls, clause: str) -> "_Remark":
        return cls(clause, sentence(capitalized(clause)))


def caption(panels: Sequence[Panel]) -> str:
    """What holds for every call is said once, before what sets each apart."""
    stories = [None if panel.error else Story(panel) for panel in panels]
    (shared, titles), names = headings(panels), dict.fromkeys(panel.op.name for panel in panels)
    arrays = [story.plan.arguments if story else p.arrays for p, story in zip(panels, stories, strict=True)]
    # Several ops may call one array by several names.
    everywhere = [a for a in arrays[0] if all(a.shape in (b.shape for b in own) for own in arrays)]
    has_one_route = len({route(story.plan) for story in stories if story and not story.plan.is_gather}) <= 1
    remarks = [[*_remarks(panel, story, has_one_route)] for panel, story in zip(panels, stories, strict=True)]
    common = [remark for remark in remarks[0] if all(remark in own for own in remarks)]
    sentences = [_shows(shared if len(names) == 1 else listing(names, "and"), everywhere)]
    sentences += [remark.alone for remark in common]
    for title, each in zip(titles, remarks, strict=True):
        if own := [remark for remark in each if remark not in common]:
            sentences += [
                _of_one_call(title, len(names), own[0].clause),
                *(remark.alone for remark in own[1:]),
            ]
    return joined(sentences)


def movement_caption(movement: Movement) -> str:
    call, outputs = call_line(movement.name, movement.arguments), movement.outputs
    rules = joined((str(rule) for rule in movement.formulas if rule), "clauses")
    if len(outputs) == 1:
        shown = [_shows(call, movement.inputs), _result(outputs[0].shape).alone]
    else:
        shown = [_shows(call, [*movement.inputs, *outputs])]
    return joined([*shown, headline(movement), rules and say("caption.rule", formula=rules)])


def _shows(call: str, arrays: Iterable[Arg]) -> str:
    shapes = [*dict.fromkeys(say("caption.shape", name=a.name, shape=a.shape) for a in arrays if a.ndim)]
    if not shapes:
        return say("caption.shows alone", call=call)
    items, last = say("caption.between shapes").join(shapes[:-1]), shapes[-1]
    return say(
        "caption.shows", call=call, shapes=say("caption.and", items=items, last=last) if items else last
    )


def _result(shape: Shape) -> _Remark:
    return _Remark.in_words(say("caption.result", shape=shape))


def _of_one_call(title: str, ops: int, behaviour: str) -> str:
    """`title` is what sets it apart from the others, which have so many `ops`."""
    if title == say("call.default"):
        return sentence(say("caption.by default", behaviour=behaviour))
    if ops == 1 and "=" in title:
        return sentence(say("caption.with settings", settings=title, behaviour=behaviour))
    return sentence(say("caption.with op", op=title, behaviour=behaviour))


def _remarks(panel: Panel, story: Story | None, with_rule: bool) -> Iterator[_Remark]:
    if story is None:
        assert panel.error is not None
        yield _Remark.in_words(say("caption.refused", rule=panel.error.rule))
        return
    plan, where = story.plan, reading(story.plan, panel.axis_word)
    rule = str(formula(plan)) if plan.is_gather else route(plan)
    yield _result(story.result.shape)
    yield _Remark.in_words(say("noted", text=where, note=rule) if with_rule else where)
    yield _Remark.in_words(_at_a_cell(plan))
    flat = 0 if plan.is_gather and story.result.size else story.collision
    if flat is not None:
        text = cell_equation(story, flat, in_letters=False)
        yield _Remark(text, say("caption.example", equation=text))
    yield from (_Remark(text, sentence(text)) for text in detour_clauses(story, most=3))
    if not plan.is_gather and (untouched := np.flatnonzero(story.trace.counts == 0)).size:
        key = "caption.filled" if plan.implicit_target else "caption.kept"
        yield _Remark.in_words(say(key, value=number(story.result.flat[untouched[0]])))


def _at_a_cell(plan: Plan) -> str:
    """What becomes of the old value, and of an index that repeats."""
    reduction, does, repeats = plan.reduction, behaviour(plan), duplicates(plan)
    if not plan.is_gather and reduction.kind != "assign" and not plan.implicit_target:
        if reduction.old == "zero":
            does = say("caption.zero")
        elif reduction.old == "ignore":
            does = say("caption.ignore", behaviour=does)
    if repeats == "impossible":
        return does
    if repeats == reduction.kind:
        repeats = "added" if repeats == "add" else "combined"
    return joined([does, say("caption.repeats", outcome=say(f"repeats.{repeats}"))], "clauses")
