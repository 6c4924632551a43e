"""How each write finds its destination, as a table."""

import math
from collections.abc import Sequence

from ...core.trace import Write
from ...words.formula import addressed_name, destination_parts
from ...words.story import Story
from ...words.wording import has_prose, say
from ...words.writes import route_table
from ..colours import write_colours
from ..layout import Region, code, column, divider, label, prose, row
from ..metrics import text_width
from ..scene import Box, Tag, Text
from .cells import pill
from .sheets import write_style

_MOST_ROWS = 12


def _chosen(story: Story, most: int) -> list[int]:
    """The first writes, but with room kept for a collision and for an index that is off its axis."""
    return sorted(list(dict.fromkeys([*story.colliding[:2], *story.dropped[:1], *story.writes]))[:most])


def _if_dropped(write: Write) -> str:
    return "" if write.lands else f" {say('write.dropped')}"


def routes(story: Story, width: float) -> Region:
    chosen = _chosen(story, _MOST_ROWS)
    headings, texts = route_table(story, chosen)
    tags = {number: Tag("route", story.number, (number,)) for number in chosen}
    pills = {number: pill(write_style(story, number, tag)) for number, tag in tags.items()}
    target = say("column.source" if story.plan.is_gather else "column.destination") if has_prose() else ""
    is_sum = story.plan.address.style == "window"
    titles = [f"+ {text}" if is_sum and n else text for n, text in enumerate(headings)]
    lines = [[Region(), *(label(text, 12, "muted") for text in (*titles, "", target))]]
    for number, tag in tags.items():
        cells = [label(text, tag=tag) for text in texts[number]]
        if story.writes[number].lookups and not is_sum:
            cells[-1] = _runs([(texts[number][-1], True)], write_colours(story)[number], tag)
        cells += [label("→", colour="muted", tag=tag), _destination(story, number, tag)]
        lines.append([pills[number], *cells])
    table = _table(lines)
    if table.width > width:
        rows = []
        for n in chosen:
            given = (f"{h}={t.replace(' ', '')}" for h, t in zip(headings, texts[n], strict=True))
            text = " ".join([*given, "→", story.labels[n] + _if_dropped(story.writes[n])])
            rows.append(row([pills[n], code(text, width - 34, 12, tag=tags[n])], 8))
        table = column(rows, 5)
    hidden = story.trace.write_count - len(chosen)
    rest = prose(say("and more", count=hidden), width, 12) if hidden else None
    return column([table, rest], gap=4) if chosen else Region()


def _destination(story: Story, number: int, tag: Tag) -> Region:
    """The destination, with a tint behind each coordinate that came from the index."""
    write = story.writes[number]
    parts, from_index = destination_parts(story.plan, write), {lookup.axis for lookup in write.lookups}
    runs = [(addressed_name(story.plan) + "[" * bool(parts), False)]
    for axis, part in enumerate(parts):
        runs += [(part, axis in from_index), (", " if axis < len(parts) - 1 else "]", False)]
    return _runs([*runs, (_if_dropped(write), False)], write_colours(story)[number], tag)


def _runs(runs: Sequence[tuple[str, bool]], colour: str, tag: Tag) -> Region:
    region, x = Region(0, 22), 0.0
    for text, tinted in runs:
        span = text_width(text, 13)
        if tinted:
            region.add(Box(x + 1, 1, span + 8, 20, colour, f"{colour}-fill", 4, 1, tag=tag))
        if text.strip():
            indent = text_width(text, 13) - text_width(text.lstrip(), 13)
            region.add(Text(x + 5 * tinted + indent, 11, text.strip(), tag=tag))
        x += span + 10 * tinted
    region.width = x
    return region


def _table(lines: Sequence[Sequence[Region]]) -> Region:
    widths = [math.ceil(max(region.width for region in regions)) for regions in zip(*lines, strict=True)]
    rows = []
    for regions in lines:
        line, x = Region(0, 26), 0.0
        for n, (region, width) in enumerate(zip(regions, widths, strict=True)):
            indent = 0 if n == len(widths) - 1 else round((width - region.width) / 2)
            line.put(region, x + indent, (26 - region.height) / 2)
            x += width + 12
        rows.append(line)
    return column([rows[0], divider(sum(widths) + 12 * (len(widths) - 1)), Region(1, 1), *rows[1:]], gap=2)
