"""From panels to a scene, and from a scene to a file or a notebook."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..core.arrays import Array
from ..core.rules import listed
from .blocks import MARGIN, Block, ruled
from .palette import THEMES
from .panel import Panel
from .scene import Scene
from .script import INDEX_ORDER, other_orders, script, takes_order
from .story import Story
from .svg import to_svg
from .views.flow import flow
from .views.index_diagram import index_diagram
from .views.legend import legend
from .views.mismatch import complaints, mismatch
from .views.steps import animation, strip
from .words.alt import alt_text
from .words.calls import headings

VIEWS = ("flow", "index", "steps", "legend")
FORMATS = ("svg", "png", "pdf", "gif")
WIDE = 720
NARROW = 320
_WIDTHS = range(NARROW, 4001)


def _require(what: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise ValueError(f"The {what} is {value!r}, not {listed([repr(choice) for choice in choices])}.")


def scene_of(panels: Sequence[Panel], view: str = "flow", width: int = WIDE) -> Scene:
    """A picture at most `width` pixels wide."""
    _require("view", view, VIEWS)
    stories = [None if panel.error else Story(panel, number, panels) for number, panel in enumerate(panels)]
    tellings = {INDEX_ORDER: stories}
    for name, order in other_orders([story for story in stories if story and view != "steps"]).items():
        tellings[name] = [
            Story(story.panel, story.number, panels, order) if story and takes_order(story, order) else story
            for story in stories
        ]
    scene, *reordered = (
        _block(panels, own, view, width - 2 * MARGIN).scene(alt_text(panels, own))
        for own in tellings.values()
    )
    hooks = {item.hook for each in (scene, *reordered) for item in each.items if item.hook}
    scripts = []
    for n, title in enumerate(headings(panels)[1]):
        drawn = sorted({h.cell for h in hooks if h.role == "out" and h.panel == n and h.cell is not None})
        told = {name: own[n] for name, own in tellings.items() if own is stories or own[n] is not stories[n]}
        known = {name: story for name, story in told.items() if story}
        scripts.append(script(title, known, drawn, stepped=view != "steps"))
    return replace(scene, script=scripts, reordered=tuple(reordered))


def _block(panels: Sequence[Panel], stories: Sequence[Story | None], view: str, width: float) -> Block:
    if view in ("flow", "legend"):
        return (flow if view == "flow" else legend)(panels, stories, width)
    return ruled(_alone(panel, story, view, width) for panel, story in zip(panels, stories, strict=True))


def _alone(panel: Panel, story: Story | None, view: str, width: float) -> Block:
    if story is None:
        return flow([panel], [None], width)
    return index_diagram(story, width) if view == "index" else strip(story, width)


def mismatch_scene(panel: Panel, actual: Array, wrong: Sequence[int] | Array, width: int = WIDE) -> Scene:
    """`actual` beside the reference, with its `wrong` flat cells marked."""
    story, cells = Story(panel), [int(flat) for flat in wrong]
    alt = " ".join([alt_text([panel], [story]), *(f"{text}." for text in complaints(story, actual, cells))])
    return mismatch(story, actual, cells, width - 2 * MARGIN).scene(alt)


class Drawable(ABC):
    """Anything that has a picture."""

    @abstractmethod
    def scene(self, view: str, width: int) -> Scene: ...

    def save(
        self, path: str | os.PathLike[str], *, view: str = "flow", theme: str = "light", width: int = WIDE
    ) -> None:
        """Draw into a .svg, .png, .pdf or .gif file. A GIF shows the writes one at a time.

        `view` is "flow", "index", "steps" or "legend", `theme` is "light" or "dark", and `width` is the most
        pixels that the layout may take, from 320 to 4000.
        """
        from . import paint

        path = Path(path)
        format = path.suffix.lower().removeprefix(".")
        _require("file's suffix", f".{format}", [f".{known}" for known in FORMATS])
        _require("theme", theme, list(THEMES))
        if width not in _WIDTHS:
            raise ValueError(
                f"The width is {width!r}, not a whole number from {_WIDTHS[0]} to {_WIDTHS[-1]}."
            )
        scene = self.scene(view, int(width))
        path.write_bytes(
            paint.to_gif(animation(scene), theme) if format == "gif" else paint.to_bytes(scene, format, theme)
        )

    def _repr_svg_(self) -> str:
        return to_svg(self.scene("flow", WIDE))
