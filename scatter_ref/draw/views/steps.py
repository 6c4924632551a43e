"""The writes one at a time: as a strip of frames for print, and as the frames of an animation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...words import remarks
from ...words.story import Story
from ...words.wording import has_prose, say
from ..layout import MARGIN, Region, code, column, prose, row, wrap
from ..parts.cells import CellStyle, pill
from ..parts.grid import grid
from ..parts.sharing import Inputs
from ..parts.sheets import CallSheets, write_style
from ..scene import Box, Item, Scene, Tag, Text
from ..script import ScriptStep, start, steps
from . import captions, inputs

_MOST_FRAMES = 12
_LEAST_FRAME_WIDTH = 220


def strip(story: Story, width: float) -> Region:
    sheets, made = CallSheets(story), list(steps(story))
    top = [captions.call_heading(story, width), inputs.across(Inputs.of(sheets), width)]
    if not made:
        return column([*top, grid(sheets.out, width), prose(say("steps.none"), width)], gap=16, align=0.5)
    numbers = [n for n in range(1, len(made) + 1) if n < _MOST_FRAMES or n == len(made)]
    frames = [_frame(sheets, made[:number], width) for number in numbers]
    skipped = say("steps.hidden", first=_MOST_FRAMES, last=len(made) - 1) if len(made) > _MOST_FRAMES else ""
    notes = (prose(note, width) for note in (skipped, remarks.unpromised(story.trace)))
    return column([*top, wrap(frames, width, gap=36, leading=18), *notes], gap=16, align=0.5)


def _frame(sheets: CallSheets, made: Sequence[ScriptStep], width: float) -> Region:
    story, step = sheets.story, made[-1]
    state = _state_after(start(story), made)

    def style(flat: int) -> CellStyle:
        if str(flat) not in state:
            return CellStyle()
        final, (text, letter) = sheets.out.style(flat), state[str(flat)]
        if str(flat) in step["cells"]:
            return replace(final, letter=letter, text=text, double=False, weight=2.2, tag=None)
        return CellStyle(final.stroke if letter else "line", letter=letter, text=text)

    picture = grid(replace(sheets.out, name=say("steps.number", number=len(made)), style=style), width)
    token = pill(write_style(story, step["write"], Tag("route", story.number, (step["write"],))))
    words = code(_said(step), min(width, max(picture.width, _LEAST_FRAME_WIDTH)) - 32, 12)
    return column([picture, row([token, column([Region(1, 3), words], 0)], gap=8)], gap=8)


def _state_after(first: Mapping[str, list[str]], made: Sequence[ScriptStep]) -> dict[str, list[str]]:
    """The value and the letter of each cell that the call changes."""
    return {**first, **{cell: shown for step in made for cell, shown in step["cells"].items()}}


def _said(step: ScriptStep) -> str:
    """A write that has no equation is told in a sentence."""
    return step["equation"] if has_prose() or "is_sentence" not in step else ""


def animation(scene: Scene) -> list[Scene]:
    """The flow view before the call, after each write, and complete."""
    count = max((len(_steps(script)) for script in scene.script), default=0)
    if not count:
        return [scene]
    room = scene.width - 2 * MARGIN
    texts = (dict.fromkeys(_captions(scene.script, done)) for done in range(count + 1))
    below = [column((code(text, room, bold=True) for text in own), gap=2) for own in texts]
    height = scene.height + int(max(caption.height for caption in below)) + MARGIN
    frames = [
        replace(scene, height=height, items=(*_partway(scene, done), *caption.items(MARGIN, scene.height)))
        for done, caption in enumerate(below)
    ]
    return [*frames, replace(scene, height=height)]


def _steps(script: dict[str, Any]) -> list[ScriptStep]:
    return script["orders"][0]["steps"] if script["orders"] else []


def _captions(scripts: Sequence[dict[str, Any]], done: int) -> Iterator[str]:
    if not done and has_prose():
        yield say("steps.before")
    for script in scripts:
        for step in _steps(script)[done - 1 : done] if done else ():
            yield ": ".join(filter(None, [script["title"], step["letter"], _said(step)]))


def _partway(scene: Scene, done: int) -> Iterator[Item]:
    states = [_state_after(script["start"], _steps(script)[:done]) for script in scene.script]
    for item in scene.items:
        tag = item.tag
        if tag is None or tag.panel is None or not _steps(scene.script[tag.panel]):
            yield item
        elif tag.role == "out" and str(tag.cell) in states[tag.panel]:
            text, letter = states[tag.panel][str(tag.cell)]
            if isinstance(item, Text) and (shown := letter if item.part == "letter" else text):
                yield replace(item, text=shown)
            elif isinstance(item, Box):
                yield item if letter else replace(item, stroke="line", fill=None)
        elif tag.role != "verdict" and (tag.role != "arrow" or min(tag.writes) < done):
            yield item
