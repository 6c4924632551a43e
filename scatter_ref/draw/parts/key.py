"""A key to the marks that a picture uses."""

from collections.abc import Sequence

from ..blocks import Block, label, row, wrap
from ..scene import Box, Item, Path, Text
from ..story import Story

_SIDE = 16


def key(picture: Block, stories: Sequence[Story], width: float) -> Block:
    items = list(picture.items(0, 0))
    cells = [item for item in items if isinstance(item, Box) and item.hook and item.hook.role != "arrow"]
    frame = Box(0, 0, _SIDE, _SIDE, "muted", None, 3, 1.2)
    letter = next((letter for story in stories for letter in story.letters.values()), "")
    marks: list[tuple[bool, Sequence[Item], str]] = [
        (
            any(isinstance(item, Text) and item.part == "letter" for item in items),
            [frame, Text(_SIDE / 2, _SIDE / 2 - 0.5, letter, 12, anchor="middle", bold=True)],
            "same letter, same entry",
        ),
        (
            any(box.dashed for box in cells),
            [Box(0, 0, _SIDE, _SIDE, "muted", None, 3, 1.2, dashed=True)],
            "not in the result",
        ),
        (
            any(isinstance(item, Path) and (item.stroke or "").endswith("hatch") for item in items),
            [frame, Path("MLMLML", ((1, 8), (8, 1), (1, 15), (15, 1), (8, 15), (15, 8)), "muted", weight=1)],
            "old value discarded",
        ),
        (
            any(story.trace.unpromised.any() for story in stories),
            [frame, Box(3, 3, _SIDE - 6, _SIDE - 6, "muted", None, 1.5, 1)],
            "not promised",
        ),
    ]
    entries = (
        row([Block(_SIDE, _SIDE).add(*swatch), label(meaning, 12, "muted", mono=False)], gap=6, align=0.5)
        for used, swatch, meaning in marks
        if used
    )
    return wrap(entries, width, gap=18, leading=5, justify=0.5)
