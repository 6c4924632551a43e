"""The writes one at a time: as a strip of frames for print, and as the frames of an animation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..blocks import MARGIN, Block, code, column, prose, row, wrap
from ..parts import sheets, stages
from ..parts.cells import Look, pill
from ..parts.grid import grid
from ..scene import Box, Hook, Item, Scene, Text
from ..story import Story
from ..words import remarks
from ..words.calls import call_line

_MOST_FRAMES = 12


def strip(story: Story, script: dict[str, Any], width: float) -> Block:
    heading = stages.heading(call_line(story.panel), story, width)
    inputs = stages.inputs(story, width, with_target=True)
    if not script["orders"]:
        note = prose("This call is not shown write by write: it has too many writes, or none.", width)
        return column(
            [heading, inputs, stages.change(story, width, with_target=False), note], gap=18, align=0.5
        )
    steps, out = script["orders"][0]["steps"], sheets.out_sheet(story)
    shown = [*range(min(len(steps), _MOST_FRAMES) - 1), len(steps) - 1]
    cleared = sheets.cleared_sheet(story)
    frames = [grid(cleared, width)] if cleared else []
    letters: dict[str, list[str]] = dict(script["start"])
    for number, step in enumerate(steps):
        letters |= step["cells"]
        if number not in shown:
            continue

        def look(flat: int, now: dict[str, list[str]] = dict(letters), step: dict[str, Any] = step) -> Look:  # noqa: B006
            final = out.look(flat)
            if str(flat) not in now:
                return Look()
            text, letter = now[str(flat)]
            if str(flat) in step["cells"]:
                return replace(final, letter=letter, text=text, double=False, weight=2.2, hook=None)
            return Look(final.stroke if letter else "line", letter=letter, text=text)

        picture = grid(replace(out, name=f"step {number + 1}", look=look), width)
        token = pill(sheets.write_look(story, number, Hook("route", story.number, (number,))))
        words = code(step["equation"], min(width, max(picture.width, 220)) - 32, 12)
        frames.append(column([picture, row([token, column([Block(1, 3), words], 0)], gap=8)], gap=8))
    skipped = f"Steps {_MOST_FRAMES} to {len(steps) - 1} are hidden." * (len(steps) > _MOST_FRAMES)
    notes = (prose(note, width) for note in (skipped, remarks.unpromised(story.trace)))
    return column([heading, inputs, wrap(frames, width, gap=36, leading=18), *notes], gap=18, align=0.5)


def animation(scene: Scene) -> list[Scene]:
    """The flow view before the call, after each write, and complete."""
    count = max((len(s["orders"][0]["steps"]) for s in scene.script if s["orders"]), default=0)
    if not count:
        return [scene]
    room = scene.width - 2 * MARGIN
    captions = [
        column(
            (code(text, room, 13, bold=True) for text in dict.fromkeys(_captions(scene.script, done))), gap=2
        )
        for done in range(count + 1)
    ]
    height = scene.height + int(max(caption.height for caption in captions)) + MARGIN
    frames = [
        replace(scene, height=height, items=(*_partway(scene, done), *caption.items(MARGIN, scene.height)))
        for done, caption in enumerate(captions)
    ]
    return [*frames, replace(scene, height=height)]


def _captions(scripts: Sequence[dict[str, Any]], done: int) -> Iterator[str]:
    for steps in (script["orders"][0]["steps"] for script in scripts if script["orders"]):
        if done <= len(steps):
            yield f"{steps[done - 1]['letter']}: {steps[done - 1]['equation']}" if done else "before the call"


def _partway(scene: Scene, done: int) -> Iterator[Item]:
    states = []
    for script in scene.script:
        steps = script["orders"][0]["steps"][:done] if script["orders"] else []
        states.append(
            script["start"] | {cell: shown for step in steps for cell, shown in step["cells"].items()}
        )
    for item in scene.items:
        hook = item.hook
        if hook is None or hook.panel is None or not scene.script[hook.panel]["orders"]:
            yield item
        elif hook.role == "out" and str(hook.cell) in states[hook.panel]:
            text, letter = states[hook.panel][str(hook.cell)]
            if isinstance(item, Text) and (shown := letter if item.part == "letter" else text):
                yield replace(item, text=shown)
            elif isinstance(item, Box):
                yield item if letter else replace(item, stroke="line", fill=None)
        elif hook.role != "verdict" and (hook.role != "arrow" or min(hook.writes) < done):
            yield item
