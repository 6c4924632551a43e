"""`scatter-figure` and `scatter-index`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import OptionSpec

from ..calltext import format_calls, parse
from ..explanation import Comparison, Explanation
from ._cache import cached_file
from ._domain import depend_on_package
from ._nodes import Drawing, picture

logger = logging.getLogger(__name__)


class ScatterDirective(SphinxDirective):
    """A directive that runs the package. Whatever goes wrong is a warning at its line."""

    def run(self) -> Sequence[nodes.Node]:
        depend_on_package(self.env)
        try:
            return self.build()
        except Exception as error:
            is_worded = isinstance(error, ValueError | RuntimeError)
            self.warn(str(error) if is_worded else f"{type(error).__name__}: {error}")
            return []

    def build(self) -> Sequence[nodes.Node]:
        raise NotImplementedError

    def warn(self, cause: str) -> None:
        # Otherwise a second build would skip the page and pass.
        self.env.note_reread()
        logger.warning("%s: %s", self.name, cause, location=self.get_location(), type="scatter")

    def draw(self, text: str, view: str, compare: str | None = None, refused: bool = False) -> picture:
        calls, device = parse(text, compare=compare), self.config.scatter_device
        explanations = [Explanation(call, device) for call in calls]
        comparison = Comparison(explanations)
        errors = [explanation.error for explanation in explanations if explanation.error]
        if errors and not refused:
            may_be_meant = errors[0].rule != "signature" and "refused" in (self.option_spec or ())
            hint = " Add :refused: to draw the refusal." * may_be_meant
            self.warn(f"{errors[0]}{hint}")
        if refused and not errors:
            self.warn("the figure has :refused:, but no call in it is refused")

        def make() -> bytes:
            drawing = Drawing.of(lambda width: comparison.scene(view, width))
            return replace(
                drawing,
                text=str(comparison),
                call_text=text if compare is None else format_calls(calls),
                file_stem=calls[0].op if view == "legend" else f"{calls[0].op}-{view}",
            ).packed()

        return picture(packed=cached_file(self.env, (text, compare, view, device), "zlib", make).read_bytes())

    def figure(self, drawn: picture) -> nodes.Element:
        """Apply `:caption:` and `:name:`. Without them there is no figure, which LaTeX would let float."""
        is_figure = self.options.keys() & {"caption", "name"}
        node = (nodes.figure if is_figure else nodes.container)("", drawn, classes=["scatter-block"])
        self.set_source_info(node)
        if caption := self.options.get("caption"):
            inline, messages = self.parse_inline(caption, lineno=self.lineno)
            node.append(nodes.caption(caption, "", *inline, *messages))
            self.set_source_info(node[-1])
        self.add_name(node)
        return node


CAPTION_AND_NAME: OptionSpec = {
    "caption": directives.unchanged_required,
    "name": directives.unchanged_required,
}


class FigureDirective(ScatterDirective):
    has_content = True
    option_spec: ClassVar[OptionSpec] = CAPTION_AND_NAME | {
        "compare": directives.unchanged_required,
        "refused": directives.flag,
        "steps": directives.flag,
    }

    def build(self) -> list[nodes.Node]:
        view = "steps" if "steps" in self.options else "flow"
        drawn = self.draw(
            "\n".join(self.content), view, self.options.get("compare"), "refused" in self.options
        )
        return [self.figure(drawn)]


class IndexDirective(ScatterDirective):
    has_content = True
    option_spec: ClassVar[OptionSpec] = CAPTION_AND_NAME

    def build(self) -> list[nodes.Node]:
        return [self.figure(self.draw("\n".join(self.content), "index"))]
