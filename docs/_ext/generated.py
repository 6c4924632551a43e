"""Directives that put the output of a function in docs/_generators/ into a page."""

import importlib
import os
import sys
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata, OptionSpec

from scatter_ref.draw import Scene, arrays_scene
from scatter_ref.sphinxext._figures import CAPTION_AND_NAME, ScatterDirective
from scatter_ref.sphinxext._nodes import Drawing, picture

ROOT = Path(__file__).parents[2]
# The package has a fingerprint, and a page is no input of another page.
_UNTRACKED = {"scatter_ref", "build", "site-packages", "__pycache__"}
# Every file that a generator has opened. It only grows, because a generator may cache what it has read.
_opened: set[str] = set()
_running: list[str] = []


def _note_open(event: str, arguments: tuple[Any, ...]) -> None:
    if _running and event == "open" and isinstance(arguments[0], str | os.PathLike):
        _opened.add(os.path.abspath(arguments[0]))


def _inputs() -> list[Path]:
    """The project's modules and data files that generators have used."""
    modules = {vars(module).get("__file__") for module in list(sys.modules.values()) if module}
    paths = [Path(name) for name in _opened | modules if name and name.startswith(f"{ROOT}{os.sep}")]
    return [path for path in paths if _UNTRACKED.isdisjoint(path.relative_to(ROOT).parts) and path.is_file()]


class GeneratorDirective(ScatterDirective):
    required_arguments = 1

    def generate(self, *arguments: object) -> Any:
        topic, _, function = self.arguments[0].rpartition(".")
        _running.append(topic)
        try:
            output = getattr(importlib.import_module(f"docs._generators.{topic}"), function)(*arguments)
        finally:
            _running.pop()
        for path in _inputs():
            self.env.note_dependency(path)
        return output


class Generated(GeneratorDirective):
    """The function returns MyST text."""

    def build(self) -> list[nodes.Node]:
        # As MyST's own `include` does. A nested parse would keep headings from opening sections of the page.
        self.state._renderer.nested_render_text(self.generate(), self.lineno)
        return []


class GeneratedScene(GeneratorDirective):
    """The function takes a width, and returns a `draw.Scene` that fits it."""

    option_spec: ClassVar[OptionSpec] = CAPTION_AND_NAME

    def build(self) -> list[nodes.Node]:
        return [self.figure(picture(packed=Drawing.of(self.scene).packed()))]

    def scene(self, width: int) -> Scene:
        return self.generate(width)


class GeneratedArrays(GeneratedScene):
    """The function returns a list of `draw.Shown` and strings."""

    def scene(self, width: int) -> Scene:
        return arrays_scene(self.generate(), width)


def setup(app: Sphinx) -> ExtensionMetadata:
    sys.addaudithook(_note_open)
    app.setup_extension("scatter_ref.sphinxext")
    app.add_directive("generated", Generated)
    app.add_directive("generated-scene", GeneratedScene)
    app.add_directive("generated-arrays", GeneratedArrays)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
