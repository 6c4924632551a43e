"""An API legend: the one self-contained figure of an op."""

from collections.abc import Sequence

from ..blocks import Block, centred, column, framed, label, prose, row
from ..panel import Panel
from ..parts.key import key
from ..story import Story
from ..words.calls import facts, headings
from .flow import flow

_PADDING = 12
_NAME_WIDTH = 108


def legend(panels: Sequence[Panel], stories: Sequence[Story | None], width: float) -> Block:
    picture = flow(panels, stories, width, with_formula=True)
    titled = [
        (title, facts(story.plan) | dict(story.panel.facts))
        for title, story in zip(headings(panels)[1], stories, strict=True)
        if story
    ]
    if not titled:
        return picture
    inside, lines = width - 2 * _PADDING, []
    for name in titled[0][1]:
        distinct = {answers[name] for _, answers in titled}
        texts = distinct if len(distinct) == 1 else [f"{title}: {answers[name]}" for title, answers in titled]
        answer = column((prose(text, inside - _NAME_WIDTH, 13, "ink") for text in texts), gap=0)
        lines.append(row([Block(_NAME_WIDTH).put(label(name, 13, "muted", mono=False)), answer], gap=0))
    table = row([column(lines[::3], gap=3), column(lines[1:3], gap=3)], gap=32)
    if table.width > inside:
        table = column(lines, gap=3)
    footer = framed(centred(table, inside), across=_PADDING, down=10)
    marks = key(picture, [story for story in stories if story], width)
    return column([picture, column([marks, footer], gap=10, align=0.5)], gap=20, align=0.5)
