"""The option `:exercise:`: a call's inputs, a form for its result, and the figure as a folded answer."""

from collections.abc import Iterator
from typing import Any

from docutils import nodes

from ..backends import execute
from ..calltext import read
from ..checking.mistakes import MISTAKES
from ..core.arrays import kind, to_host
from ..core.trace import Trace
from ..draw.exercise import Question
from ..draw.live import script_json
from ..explanation import Explanation
from ..words.exercise import solved_cell
from ..words.numbers import number
from ..words.wording import phrases, say
from ._nodes import browser_html, folded, picture

MOST_CELLS = 24


def exercise(text: str, answer: nodes.Element, **options: Any) -> nodes.container:
    """`options` are the arguments of `Drawable.figure`."""
    calls, _ = read(text)
    if len(calls) != 1:
        raise ValueError(f"an exercise has one call, not {len(calls)}")
    explanation = Explanation(calls[0])
    result, trace = explanation.result, explanation.trace
    if not 1 <= result.size <= MOST_CELLS or kind(result.dtype) == "c":
        raise ValueError(f"the result of an exercise must have 1 to {MOST_CELLS} cells, and none complex")
    assert trace is not None
    # The author's alt text describes the answer.
    options["alt"] = None
    question = picture.of(Question(explanation.panel).figure(**options).drawing())
    cells = [solved_cell(trace, flat) for flat in range(result.size)]
    data = script_json({"shape": result.shape, "cells": cells, "slips": [*_slips(trace)]})
    return nodes.container(
        "",
        question.block(),
        browser_html(f'<script type="application/json">{data}</script>'),
        folded("", answer, title=say("exercise.answer")),
        classes=["scatter-exercise"],
    )


def _slips(trace: Trace) -> Iterator[dict[str, Any]]:
    """The whole result under each usual mistake that has words for a reader."""
    for name, mistake in MISTAKES.items():
        plans = mistake.variants(trace.plan) if f"slip.{name}" in phrases() else ()
        for plan in plans:
            if plan.result_shape == trace.plan.result_shape:
                values = [number(value) for value in to_host(execute(plan)).flat]
                yield {"values": values, "says": say(f"slip.{name}")}
