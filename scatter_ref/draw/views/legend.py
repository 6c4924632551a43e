"""An API legend: the one self-contained figure of an op."""

from collections.abc import Iterator, Mapping, Sequence

from ..blocks import Block, centred, column, framed, label, prose, row, wrap
from ..panel import Panel
from ..parts.cells import hatching
from ..scene import Box, Item, Path
from ..story import Story
from ..wording import has_prose
from ..words.calls import facts
from .flow import flow

_PADDING = 10
_SWATCH = 14
_SHARES = (1, 0.9, 0.8, 0.7, 0.6)
# Fits the column of Sphinx's default theme.
_USUAL_WIDTH = 640


def legend(panels: Sequence[Panel], stories: Sequence[Story | None], width: float) -> Block:
    """Facts that differ between the panels stand under each, and the others once, at the foot."""
    known = {story: facts(story.plan) | dict(story.panel.facts) for story in stories if story}
    first = next(iter(known.values()), {})
    common = {name: text for name, text in first.items() if all(own[name] == text for own in known.values())}

    def footnote(story: Story, room: float) -> Block:
        own = {name: text for name, text in known[story].items() if name not in common}
        return column(_facts(own, room), gap=0, align=0.5)

    picture = flow(panels, stories, width, footnote)
    if not known or not has_prose():
        return picture
    inside = min(width, max(picture.width, _USUAL_WIDTH)) - 2 * _PADDING
    entries = [*_facts(common, inside), *_key(picture, list(known))]
    footer = _balanced(entries, inside)
    return column([picture, framed(centred(footer, inside), across=_PADDING, down=5)], gap=10, align=0.5)


def _balanced(entries: Sequence[Block], width: float) -> Block:
    """In the fewest lines, and those of about one length."""
    wrapped = [wrap(entries, width * share, gap=18, align=0.5, leading=2, justify=0.5) for share in _SHARES]
    return min(wrapped, key=lambda block: (block.height, block.width))


def _facts(lines: Mapping[str, str], width: float) -> Iterator[Block]:
    for name, text in lines.items():
        pair = row([label(f"{name}:", 12, "muted", False, anchor="end"), label(text, 12, mono=False)], gap=4)
        yield pair if pair.width <= width else prose(f"{name}: {text}", width, 12, "ink", centre=True)


def _key(picture: Block, stories: Sequence[Story]) -> Iterator[Block]:
    """The marks that the picture uses."""
    items = list(picture.items(0, 0))
    frame = Box(0, 0, _SWATCH, _SWATCH, "muted", None, 3, 1.2)
    if any(isinstance(item, Box | Path) and item.dashed for item in items):
        yield _swatch([Box(0, 0, _SWATCH, _SWATCH, "muted", None, 3, 1.2, dashed=True)], "has no effect here")
    if any(isinstance(item, Path) and (item.stroke or "").endswith("hatch") for item in items):
        yield _swatch([hatching(0, 0, _SWATCH, _SWATCH, "muted"), frame], "old value discarded")
    if any(story.trace.unpromised.any() for story in stories):
        yield _swatch(
            [frame, Box(2.5, 2.5, _SWATCH - 5, _SWATCH - 5, "muted", None, 1.5, 1)], "value not promised"
        )


def _swatch(items: Sequence[Item], meaning: str) -> Block:
    return row(
        [Block(_SWATCH, _SWATCH).add(*items), label(meaning, 12, "muted", mono=False)], gap=5, align=0.5
    )
