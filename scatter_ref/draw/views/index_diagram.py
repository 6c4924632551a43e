"""The index diagram: how each position and index value make a destination."""

from ..blocks import Block, column, wrap
from ..parts import captions
from ..parts.detours import detours
from ..parts.grid import grid
from ..parts.routes import routes
from ..parts.sharing import Inputs
from ..parts.sheets import Sheets
from ..story import Story
from ..words.calls import call_line, reading
from ..words.formula import formula
from . import inputs


def index_diagram(story: Story, width: float) -> Block:
    sheets = Sheets(story)
    given = Inputs.of(sheets).without(() if story.plan.is_gather else ["target"])
    stages = [inputs.across(given, width), routes(story, width), grid(sheets.out, width)]
    if wrap(stages, width, gap=24, align=0.5).height > max(stage.height for stage in stages):
        stages = [stages[0], wrap(stages[1:], width, gap=32, align=0.5, justify=0.5)]
    heading = captions.heading(call_line(story.panel), width, reading(story.plan, story.panel.axis_word))
    return column(
        [
            column([heading, captions.rule(formula(story.plan), width)], gap=5, align=0.5),
            wrap(stages, width, gap=24, align=0.5, leading=16, justify=0.5),
            detours(story, width),
            captions.notes(story, width),
        ],
        gap=12,
        align=0.5,
    )
