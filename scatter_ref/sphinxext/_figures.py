"""What all figure directives share, and `scatter-figure` and `scatter-index`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import OptionSpec

from ..calltext import read
from ..catalog.call import format_calls
from ..core.rules import ScatterError
from ..draw import NARROW, VIEWS, WIDE
from ..draw.figure import WIDTHS
from ..explanation import Comparison, Explanation
from ..words.wording import in_language, language_of
from ._cache import cached_file
from ._domain import depend_on_package
from ._exercise import exercise
from ._nodes import picture

logger = logging.getLogger(__name__)

FIGURE_OPTIONS: OptionSpec = {
    "caption": directives.unchanged_required,
    "name": directives.unchanged_required,
    "view": lambda text: directives.choice(text or "", VIEWS),
    "alt": directives.unchanged_required,
    "title": directives.unchanged,
    "width": lambda text: directives.length_or_percentage_or_unitless(text or "", "px"),
    "align": lambda text: directives.choice(text or "", ("left", "center", "right")),
    "no-prose": directives.flag,
}


def _notices(drawn: picture) -> list[nodes.paragraph]:
    """What the reader must know of how the text was read, such as that its values are stand-ins."""
    texts: list[str] = drawn.get("notices", [])
    return [nodes.paragraph(text, text) for text in texts]


class ScatterDirective(SphinxDirective):
    """A directive that runs the package. Whatever goes wrong is a warning at its line."""

    def run(self) -> Sequence[nodes.Node]:
        depend_on_package(self.env)
        try:
            with in_language(self.lang):
                return self.build()
        except Exception as error:
            is_worded = isinstance(error, ValueError | RuntimeError)
            self.warn(str(error) if is_worded else f"{type(error).__name__}: {error}")
            return []

    @property
    def lang(self) -> str:
        return language_of(self.config.language)

    def build(self) -> Sequence[nodes.Node]:
        raise NotImplementedError

    def warn(self, cause: str, place: str | None = None) -> None:
        # Otherwise a second build would skip the page and pass.
        self.env.note_reread()
        logger.warning("%s: %s", self.name, cause, location=place or self.get_location(), type="scatter")

    def check_refusals(self, outcomes: Sequence[ScatterError | None]) -> None:
        error = next((error for error in outcomes if error is not None), None)
        if error is None and "refused" in self.options:
            self.warn("the figure has :refused:, but no call in it is refused")
        if error is not None and "refused" not in self.options:
            may_be_meant = error.rule != "signature" and "refused" in (self.option_spec or ())
            self.warn(f"{error} Add :refused: to draw the refusal." if may_be_meant else str(error))

    def drawing_options(self, default_view: str) -> dict[str, Any]:
        """The arguments of `Drawable.figure`. A width that is not in pixels is the page's to work out."""
        pixels = re.fullmatch(r"([\d.]+)px", self.options.get("width", ""))
        return {
            "view": self.options.get("view", default_view),
            "width": min(max(int(float(pixels[1])), NARROW), WIDTHS[-1]) if pixels else WIDE,
            "alt": self.options.get("alt"),
            "title": self.options.get("title"),
            "prose": "no-prose" not in self.options,
            "lang": self.lang,
        }

    def draw(self, text: str, view: str, **options: Any) -> picture:
        """Call text, with the arguments of `Drawable.figure`."""
        compare, device = self.options.get("compare"), self.config.scatter_device
        calls, notices = read(text, compare=compare)
        explanations = [Explanation(call, device) for call in calls]
        figure = Comparison(explanations).figure(view, **options)
        self.check_refusals([explanation.error for explanation in explanations])

        def make() -> bytes:
            drawing = figure.drawing(text if compare is None else format_calls(calls))
            stem = calls[0].op if view == "legend" else f"{calls[0].op}-{view}"
            return replace(drawing, file_stem=stem).packed()

        key = (text, compare, view, options, device)
        packed = cached_file(self.env, key, "zlib", make).read_bytes()
        return picture(packed=packed, notices=[str(notice) for notice in notices])

    def figure(self, drawn: picture) -> nodes.Element:
        """Caption, name and place it. With none of these there is no figure, which LaTeX would let float."""
        if not self.options.keys() & {"caption", "name", "width", "align"}:
            return self.block(drawn)
        node = nodes.figure("", drawn, classes=["scatter-block"])
        self.set_source_info(node)
        if self.options.keys() & {"width", "align"}:
            node["width"] = self.options.get("width") or f"{drawn.drawing.scene.width}px"
            node["align"] = self.options.get("align", "center")
        if caption := self.options.get("caption"):
            inline, messages = self.state.inline_text(caption, self.lineno)
            node.append(nodes.caption(caption, "", *inline, *messages))
            self.set_source_info(node[-1])
        if notices := _notices(drawn):
            node.append(nodes.legend("", *notices))
        self.add_name(node)
        return node

    def block(self, drawn: picture) -> nodes.container:
        node = drawn.block(*_notices(drawn))
        self.set_source_info(node)
        return node


class FigureDirective(ScatterDirective):
    default_view = "flow"
    has_content = True
    option_spec: ClassVar[OptionSpec] = FIGURE_OPTIONS | {
        "compare": directives.unchanged_required,
        "exercise": directives.flag,
        "refused": directives.flag,
        "steps": directives.flag,
    }

    def build(self) -> list[nodes.Node]:
        options = self.drawing_options("steps" if "steps" in self.options else self.default_view)
        if "steps" in self.options and options["view"] != "steps":
            raise ValueError(f":steps: and :view: {options['view']} ask for different views")
        if "exercise" in self.options and self.options.keys() & {"compare", "refused"}:
            raise ValueError("an exercise has one result, so it takes neither :compare: nor :refused:")
        text = "\n".join(self.content)
        figure = self.figure(self.draw(text, **options))
        return [exercise(text, figure, **options) if "exercise" in self.options else figure]


class IndexDirective(FigureDirective):
    option_spec: ClassVar[OptionSpec] = FIGURE_OPTIONS
    default_view = "index"
