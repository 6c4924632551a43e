"""The index diagram: how each position and index value make a destination."""

from ..blocks import Block, code, column, prose, wrap
from ..parts import stages
from ..parts.detours import detours
from ..parts.routes import routes
from ..story import Story
from ..words import remarks
from ..words.calls import call_line
from ..words.formula import formula


def index_diagram(story: Story, width: float) -> Block:
    table = routes(story, width)
    room = width - table.width - 36
    change = stages.change(story, width)
    notes = filter(None, [remarks.detours(story), remarks.unpromised(story.trace)])
    return column(
        [
            column(
                [code(call_line(story.panel), width, 13, bold=True), prose(_reading(story), width)], gap=1
            ),
            stages.inputs(story, width, with_target=False),
            code(formula(story.plan), width, 15, bold=True),
            wrap([table, change], width, gap=36, align=0.5, leading=18)
            if change.width <= room
            else column([table, change], 18),
            detours(story, width),
            column((prose(note, width) for note in notes), gap=2),
        ],
        gap=18,
    )


def _reading(story: Story) -> str:
    """How to read the index, in one line."""
    address, word = story.plan.address, story.panel.axis_word
    axes = ", ".join(str(axis) for axis, _, _ in address.indexed())
    if address.style == "window":
        return "start + batch + offset gives each window's place"
    if address.style == "mask":
        return "the true cells of the mask are taken in row-major order"
    if not axes:
        return "there is no index array; the arguments fix the place"
    if address.target_shape != story.plan.target.shape:
        return "the index counts cells in row-major order"
    if len(address.target_shape) == 1:
        return "each index value names one cell"
    if address.style == "tuple":
        return f"each tuple gives the coordinates on {word} {axes}"
    if address.style == "slice":
        return f"each index value picks a whole slice along {word} {axes}"
    return f"the index value is the coordinate on {word} {axes}; its own position gives the others"
