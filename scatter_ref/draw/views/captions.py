"""The words around a picture: its heading above, and below only what the picture cannot show."""

from collections.abc import Iterator

from ...words import remarks
from ...words.arithmetic import brief, destination_equation, is_plain, read_equation
from ...words.calls import behaviour
from ...words.story import Story
from ...words.wording import say, shown_heading
from ..layout import Region, code, column, framed, note, prose, wrap
from ..pictures.picture import Says
from ..scene import Tag

_MOST_EQUATIONS = 4


def heading(title: str, width: float, subtitle: str = "") -> Region:
    """Of a whole figure. An author's title takes its place."""
    return panel_heading(shown_heading(title), width, subtitle)


def panel_heading(title: str, width: float, subtitle: str = "") -> Region:
    return column([code(title, width, bold=True), note(subtitle, width)], gap=0, align=0.5)


def call_heading(story: Story, width: float) -> Region:
    return heading(story.panel.call_line, width, behaviour(story.plan))


def rule(formula: str, width: float, in_words: str = "") -> Region:
    parts = [framed(code(formula, width - 20), across=10, down=3), note(in_words, width)]
    return wrap(parts, width, gap=12, align=0.5, leading=2, justify=0.5)


def equations(story: Story, says: Says, width: float) -> Region:
    """For the cells that need one, given how much the picture `says`."""
    lines = [code(text, width, 12, tag=tag) for text, tag in _equations(story, says)]
    return wrap(lines[:_MOST_EQUATIONS], width, gap=26, align=0, leading=1, justify=0.5)


def _equations(story: Story, says: Says) -> Iterator[tuple[str, Tag]]:
    if story.plan.is_gather:
        reads = [write for write in story.writes.values() if write.elements.size] if says == "nothing" else []
        for write in reads[:3]:
            yield read_equation(story, write), Tag("route", story.number, (write.number,))
        return
    collisions = [cells for cells in story.destinations if story.load_at(cells[0]) > 1]
    if says == "nothing":
        featured = [cells for cells in collisions if story.complete or story.collision in cells]
        chosen, spell = (featured or list(story.destinations))[:3], destination_equation
    else:
        # Rounding or a factor is spelt out once, for one cell.
        odd = next(
            (flat for cells in story.destinations for flat in cells if not is_plain(story, flat)), None
        )
        others = [cells for cells in collisions if says == "sources" and odd not in cells]
        chosen, spell = others if odd is None else [(odd,), *others], brief
    for cells in chosen:
        yield spell(story, cells), Tag("verdict", story.number, story.writes_at(cells[0]))


def glosses(story: Story, width: float) -> Region:
    lines = []
    for _, field, value in story.plan.glosses:
        pair = [code(f"{field}={value}", width, 12), prose(say(f"gloss.{field}"), width, 12)]
        lines.append(wrap(pair, width, 8, align=0, leading=0))
    return column(lines, gap=0)


def notes(story: Story, width: float, with_promise: bool = True) -> Region:
    texts = remarks.notes(story, with_promise)
    return wrap((note(text, width) for text in texts), width, 6, 0, leading=0, justify=0.5)
