"""The index diagram: how each position and index value make a destination."""

from ..blocks import Block, column, wrap
from ..parts import stages
from ..parts.detours import detours
from ..parts.routes import routes
from ..story import Story
from ..words.calls import call_line, reading


def index_diagram(story: Story, width: float) -> Block:
    parts = [routes(story, width), stages.change(story, width), detours(story, width)]
    return column(
        [
            stages.heading(call_line(story.panel), story, width, reading(story.plan, story.panel.axis_word)),
            stages.inputs(story, width, with_target=False),
            stages.rule(story, width),
            wrap(parts, width, gap=36, align=0.5, leading=18, justify=0.5),
            stages.words(story, width),
        ],
        gap=18,
        align=0.5,
    )
