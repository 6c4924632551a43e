"""The index diagram: how each position and index value make a destination."""

from ..blocks import Block, column, prose, wrap
from ..parts import stages
from ..parts.detours import detours
from ..parts.routes import routes
from ..story import Story
from ..words import remarks
from ..words.calls import call_line


def index_diagram(story: Story, width: float) -> Block:
    notes = [*remarks.detours(story), remarks.unpromised(story.trace)]
    parts = [routes(story, width), stages.change(story, width), detours(story, width)]
    return column(
        [
            stages.heading(call_line(story.panel), story, width, _reading(story)),
            stages.inputs(story, width, with_target=False),
            stages.rule(story, width),
            wrap(parts, width, gap=36, align=0.5, leading=18, justify=0.5),
            column((prose(note, width) for note in notes), gap=2),
        ],
        gap=18,
        align=0.5,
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
