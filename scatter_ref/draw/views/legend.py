"""An API legend: the one self-contained figure of an op."""

from collections.abc import Sequence

from ..blocks import Block, column, label, prose, wrap
from ..panel import Panel
from ..scene import Box
from ..story import Story
from ..words.calls import facts, headings
from .flow import flow

_PADDING = 12
_NAME_WIDTH = 112


def legend(panels: Sequence[Panel], stories: Sequence[Story | None], width: float) -> Block:
    picture = flow(panels, stories, width, with_formula=True)
    titled = [
        (title, facts(story.plan)) for title, story in zip(headings(panels)[1], stories, strict=True) if story
    ]
    if not titled:
        return picture
    width = min(width, max(picture.width, 460))
    lines = []
    for name in titled[0][1]:
        answers = {answers[name] for _, answers in titled}
        texts = (
            list(answers) if len(answers) == 1 else [f"{title}: {answers[name]}" for title, answers in titled]
        )
        room = width - 2 * _PADDING - _NAME_WIDTH
        answer = column((prose(text, room, 13, "ink") for text in texts), gap=0)
        lines.append(
            wrap([Block(_NAME_WIDTH).put(label(name, 13, "muted", mono=False)), answer], width, gap=0)
        )
    table = column(lines, gap=3)
    footer = Block(width, table.height + 2 * _PADDING - 4)
    footer.add(Box(0, 0, footer.width, footer.height, None, "shade", 8)).put(table, _PADDING, _PADDING - 2)
    return column([picture, footer], gap=16)
