"""A call in words: for a terminal, and as a figure's alt text."""

import textwrap
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Arg
from ..panel import Panel
from ..story import Story
from . import remarks
from .arithmetic import equation, spell
from .calls import behaviour, call_line
from .formula import formula
from .numbers import counted, nested, number

_MOST_EQUATIONS = 12


def report(panel: Panel) -> str:
    """What `print(explanation)` shows."""
    lines = [call_line(panel)]
    if panel.error is not None:
        error = panel.error
        lines += ["", f"Refused: {error.fault.detail}.", f"Rule {error.rule}: {error.sentence}"]
        return "\n".join([*lines, error.fault.mend] if error.fault.mend else lines)
    story = Story(panel)
    trace, result = story.trace, story.result
    shown = np.array2string(
        result, separator=", ", formatter={"all": lambda value: number(value, exact=True)}
    )
    lines += [
        f"  {formula(story.plan)}",
        "",
        f"out: shape {result.shape}, {result.dtype}",
        textwrap.indent(shown, "  "),
    ]
    collisions = np.flatnonzero((trace.counts > 1) & (not story.plan.is_gather))
    if collisions.size:
        lines += ["", f"{counted(collisions.size, 'collision')}; {behaviour(story.plan)}:"]
        for flat in collisions[:_MOST_EQUATIONS].tolist():
            lines.append(f"  {equation(trace, flat)}{_overwritten(story, flat)}")
        if collisions.size > _MOST_EQUATIONS:
            lines.append(f"  and {collisions.size - _MOST_EQUATIONS:,} more")
    notes = [
        *remarks.detours(story, lettered=False, most=8),
        remarks.unused(trace),
        remarks.converted(trace),
        remarks.unpromised(trace, most=8, exact=True),
    ]
    return "\n".join([*lines, "", *filter(None, notes)]).rstrip()


def _overwritten(story: Story, flat: int) -> str:
    assert story.plan.updates is not None
    if not story.plan.reduction.overwrites:
        return ""
    updates, losers = story.plan.updates.argument, story.cell(flat).elements[:-1]
    return f", over {remarks.cell_list(updates.name, story.trace.sources[losers], updates.shape)}"


def alt_text(panels: Sequence[Panel], stories: Sequence[Story | None]) -> str:
    sentences: list[str] = []
    for panel, story in zip(panels, stories, strict=True):
        sentences.append(f"{call_line(panel)}.")
        inputs = [
            f"{arg.name} is {nested(arg.array, 24)}." for arg in (_inputs(story) if story else panel.arrays)
        ]
        sentences += [sentence for sentence in dict.fromkeys(inputs) if sentence not in sentences]
        if story is None:
            assert panel.error is not None
            sentences.append(f"The call is refused: {panel.error.fault.detail}.")
            continue
        sentences.append(f"{behaviour(story.plan).capitalize()}, and out is {nested(story.result, 24)}.")
        if story.collision is not None:
            sentences.append(f"{spell(story.trace, [story.cell(story.collision)], {})}.")
        sentences += filter(None, [*remarks.detours(story), remarks.unpromised(story.trace, story=story)])
    return " ".join(sentences)


def _inputs(story: Story) -> list[Arg]:
    plan = story.plan
    operands = [index for _, _, index in plan.address.indexed()] + ([plan.updates] if plan.updates else [])
    return [plan.target] * (not plan.implicit_target) + [operand.argument for operand in operands]
