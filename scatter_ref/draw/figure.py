"""From panels to a scene, and from a scene to a file or a notebook."""

import os
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.arrays import Array
from ..core.rules import listed
from ..words.alt import alt_text
from ..words.calls import headings
from ..words.panel import Panel
from ..words.story import Story
from ..words.wording import in_language, joined, say, sentence, table_of, worded
from .layout import MARGIN, Region, ruled, titled
from .live.drawing import Drawing
from .live.notebook import notebook_html
from .movements.annotations import Annotations
from .palette import THEMES
from .scene import NARROW, WIDE, Scene
from .script import other_orders, script, takes_order
from .svg import to_svg
from .views.flow import flow
from .views.index_diagram import index_diagram
from .views.legend import legend
from .views.mismatch import complaints, mismatch
from .views.steps import animation, strip

VIEWS = ("flow", "index", "steps", "legend")
FORMATS = ("svg", "png", "pdf", "gif")
WIDTHS = range(NARROW, 4001)


def _require(what: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise ValueError(f"The {what} is {value!r}, not {listed([repr(choice) for choice in choices])}.")


def _one_line(what: str, text: object) -> str:
    """An author's text, with single spaces and nothing that an SVG file cannot hold."""
    if not isinstance(text, str):
        raise TypeError(f"The {what} is {text!r}, not a string.")
    line = " ".join(text.split())
    for char in line:
        if unicodedata.category(char) in ("Cc", "Cs") or char in "\ufffe\uffff":
            raise ValueError(f"The {what} holds {char!r}, which is no text.")
    return line


def scene_of(panels: Sequence[Panel], view: str = "flow", width: int = WIDE) -> Scene:
    """A picture at most `width` pixels wide."""
    _require("view", view, VIEWS)
    stories = [None if panel.error else Story(panel, number, panels) for number, panel in enumerate(panels)]
    tellings = {say("order.index"): stories}
    for name, order in other_orders([story for story in stories if story and view != "steps"]).items():
        tellings[name] = [
            Story(story.panel, story.number, panels, order) if story and takes_order(story, order) else story
            for story in stories
        ]
    scene, *reordered = (
        _region(panels, own, view, width - 2 * MARGIN).scene(alt_text(panels, own))
        for own in tellings.values()
    )
    tags = {item.tag for each in (scene, *reordered) for item in each.items if item.tag}
    scripts = []
    for n, title in enumerate(headings(panels)[1]):
        drawn = sorted({h.cell for h in tags if h.role == "out" and h.panel == n and h.cell is not None})
        told = {name: own[n] for name, own in tellings.items() if own is stories or own[n] is not stories[n]}
        known = {name: story for name, story in told.items() if story}
        scripts.append(script(title, known, drawn, stepped=view != "steps"))
    return replace(scene, script=scripts, reordered=tuple(reordered))


def _region(panels: Sequence[Panel], stories: Sequence[Story | None], view: str, width: float) -> Region:
    if view in ("flow", "legend"):
        return (flow if view == "flow" else legend)(panels, stories, width)
    draw, pairs = index_diagram if view == "index" else strip, zip(panels, stories, strict=True)
    return ruled(draw(story, width) if story else flow([panel], [None], width) for panel, story in pairs)


def mismatch_scene(panel: Panel, actual: Array, wrong: Sequence[int] | Array, width: int = WIDE) -> Scene:
    """`actual` beside the reference, with its `wrong` flat cells marked."""
    story, cells = Story(panel), [int(flat) for flat in wrong]
    alt = joined([alt_text([panel], [story]), *map(sentence, complaints(story, actual, cells))])
    return mismatch(story, actual, cells, width - 2 * MARGIN).scene(alt)


class Drawable(ABC):
    """Anything that has a picture."""

    @abstractmethod
    def scene(self, view: str, width: int) -> Scene: ...

    def annotated(self, annotations: Annotations) -> "Drawable":
        """Itself, with an author's names and choices."""
        raise ValueError(
            f"{annotations.given[0]} is for the figure of a function that is drawn by running it. "
            "A scatter or gather op of the gallery has its own names and colours."
        )

    def figure(
        self,
        view: str = "flow",
        *,
        width: int = WIDE,
        alt: str | None = None,
        title: str | None = None,
        prose: bool = True,
        lang: str = "en",
        names: Mapping[str, str] | None = None,
        axes: Mapping[str, str | Sequence[str]] | None = None,
        colour_by: int | str | tuple[str, int | str] | None = None,
        cell: int | Sequence[int] | None = None,
        sentence: str | None = None,
    ) -> "Figure":
        """One view, for a notebook to show or for a file of legends. The arguments are those of `save`."""
        _require("view", view, VIEWS)
        table_of(lang)
        if width not in WIDTHS:
            raise ValueError(f"The width is {width!r}, not a whole number from {WIDTHS[0]} to {WIDTHS[-1]}.")
        alt = None if alt is None else _one_line("alt text", alt)
        title = None if title is None else _one_line("title", title)
        sentence = None if sentence is None else _one_line("sentence", sentence)
        annotations = Annotations(names, axes, colour_by, cell, sentence)
        drawable = self.annotated(annotations) if annotations.given else self
        return Figure(drawable, view, int(width), alt, title, prose, lang)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        view: str = "flow",
        theme: str = "light",
        width: int = WIDE,
        alt: str | None = None,
        title: str | None = None,
        prose: bool = True,
        lang: str = "en",
        names: Mapping[str, str] | None = None,
        axes: Mapping[str, str | Sequence[str]] | None = None,
        colour_by: int | str | tuple[str, int | str] | None = None,
        cell: int | Sequence[int] | None = None,
        sentence: str | None = None,
    ) -> None:
        """Draw into a .svg, .png, .pdf or .gif file. A GIF shows the writes one at a time.

        `view` is "flow", "index", "steps" or "legend", `theme` is "light" or "dark", and `width` is the most
        pixels that the layout may take, from 320 to 4000. `alt` replaces the alt text and `title` the call
        above the picture. Without `prose`, the figure holds only arrays, code, formulas and a legend's key.
        `lang` is "en", or "zh" for Simplified Chinese.

        The rest is for a function that is drawn by running it. `names` renames arrays, `axes` names their
        axes, `colour_by` is the axis to colour by, `cell` is the position in the result to spell out, and
        `sentence` replaces the one under the formula.
        """
        path = Path(path)
        format = path.suffix.lower().removeprefix(".")
        _require("file's suffix", f".{format}", [f".{known}" for known in FORMATS])
        _require("theme", theme, list(THEMES))
        figure = self.figure(
            view,
            width=width,
            alt=alt,
            title=title,
            prose=prose,
            lang=lang,
            names=names,
            axes=axes,
            colour_by=colour_by,
            cell=cell,
            sentence=sentence,
        )
        path.write_bytes(figure.to_bytes(format, theme))

    def _repr_svg_(self) -> str:
        return self.figure()._repr_svg_()

    def _repr_html_(self) -> str:
        return self.figure()._repr_html_()


@dataclass(frozen=True, repr=False)
class Figure:
    """A drawable, and how its author wants it drawn."""

    drawable: Drawable
    view: str
    width: int
    alt: str | None
    title: str | None
    prose: bool
    lang: str

    def scene(self, width: int) -> Scene:
        with in_language(self.lang):
            return replace(self._scene(width), lang=self.lang)

    def _scene(self, width: int) -> Scene:
        seen: set[str] = set()
        with worded(has_prose=self.prose, headings=seen):
            scene = self.drawable.scene(self.view, width)
        # Several headings tell calls apart, so they stay below the title.
        if self.title is not None and len(seen) == 1:
            with worded(has_prose=self.prose, has_headings=False):
                scene = self.drawable.scene(self.view, width)
        if self.title:
            scene = titled(scene, self.title, width)
        if self.alt is None:
            return scene
        reordered = tuple(replace(other, alt=self.alt) for other in scene.reordered)
        return replace(scene, alt=self.alt, reordered=reordered)

    def to_bytes(self, format: str, theme: str = "light") -> bytes:
        from . import paint

        scene = self.scene(self.width)
        if format != "gif":
            return paint.to_bytes(scene, format, theme)
        with in_language(self.lang), worded(has_prose=self.prose):
            return paint.to_gif(animation(scene), theme)

    def drawing(self, call_text: str = "") -> Drawing:
        """For a page that has `live.stylesheet()`, and runs `live.javascript()` after its figures."""
        drawing = Drawing.of(self.scene, self.width)
        return replace(
            drawing, text=str(self.drawable), call_text=call_text, file_stem=f"scatter-{self.view}"
        )

    def __repr__(self) -> str:
        return str(self.drawable)

    def _repr_svg_(self) -> str:
        return to_svg(self.scene(self.width))

    def _repr_html_(self) -> str:
        with in_language(self.lang):
            return notebook_html(self.drawing(), self.width)
