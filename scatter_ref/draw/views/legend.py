"""An API legend: the one self-contained figure of an op."""

from collections.abc import Iterator, Mapping, Sequence

from ...words.calls import facts
from ...words.panel import Panel
from ...words.story import Story
from ...words.wording import say
from ..layout import Region, column, label, note, row
from ..parts.cells import is_cross
from ..parts.footer import PADDING, footer, swatch
from ..scene import Box, Path
from .flow import flow

# Fits the column of Sphinx's default theme.
_USUAL_WIDTH = 640


def legend(panels: Sequence[Panel], stories: Sequence[Story | None], width: float) -> Region:
    """Facts that differ between the panels stand under each, and the others once, at the foot."""
    known = {story: facts(story.panel.op, story.plan) for story in stories if story}
    first = next(iter(known.values()), {})
    common = {
        name: text
        for name, text in first.items()
        if all((name, text) in own.items() for own in known.values())
    }

    def footnote(story: Story, room: float) -> Region:
        own = {name: text for name, text in known[story].items() if name not in common}
        return column(_facts(own, room), gap=0, align=0.5)

    picture = flow(panels, stories, width, footnote)
    if not known:
        return picture
    span = min(width, max(picture.width, _USUAL_WIDTH))
    entries = [*_facts(common, span - 2 * PADDING), *_key(picture, list(known))]
    return column([picture, footer(entries, span)], gap=10, align=0.5)


def _facts(lines: Mapping[str, str], width: float) -> Iterator[Region]:
    for topic, text in lines.items():
        name = say(f"topic.{topic}")
        pair = row([label(name, 12, "muted", False, anchor="end"), label(text, 12, mono=False)], gap=4)
        yield pair if pair.width <= width else note(f"{name} {text}", width, "ink")


def _key(picture: Region, stories: Sequence[Story]) -> Iterator[Region]:
    """The marks that the picture uses."""
    items = list(picture.items(0, 0))
    if any(isinstance(item, Box | Path) and item.dashed for item in items):
        yield swatch("dashed", say("key.overwritten"))
    if any(map(is_cross, items)):
        yield swatch("crossed", say("key.beaten"))
    if any(isinstance(item, Path) and (item.stroke or "").endswith("hatch") for item in items):
        yield swatch("hatched", say("key.hatched"))
    if any(story.trace.unpromised.any() for story in stories):
        yield swatch("double", say("key.double"))
