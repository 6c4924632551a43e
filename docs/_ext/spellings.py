"""Tell the search and the tables' filters what the catalog knows of how each op is written."""

import re
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from scatter_ref.catalog import FRAMEWORKS, OPS, Op
from scatter_ref.core.framework import Framework
from scatter_ref.draw.live import script_json

_HAS_FILTER = re.compile(r'<table class="[^"]*\bsortable\b')
# Before the site's other scripts.
_EARLY = 400


def _for_javascript(replacement: str) -> str:
    return re.sub(r"\\(\d)", r"$\1", replacement)


def _framework(framework: Framework) -> dict[str, Any]:
    return {
        "name": framework.name,
        "title": framework.title,
        "imports": dict(framework.imports),
        "aliases": [(pattern, _for_javascript(name)) for pattern, name in framework.aliases.items()],
        "methods": [(method.pattern, _for_javascript(method.op)) for method in framework.methods],
        "in_place_suffix": framework.in_place_suffix,
        "at_methods": framework.at_methods,
        "subscript": framework.subscript,
        "sets": framework.assignment.sets,
        "adds": framework.assignment.adds,
    }


def _op(op: Op) -> dict[str, Any]:
    return {
        "name": op.name,
        "summary": op.summary.replace("`", "").removesuffix("."),
        "twin_of": op.entry.twin_of,
        "modes": [f"{name}={value}" for name, values in op.entry.modes.items() for value in values],
        "numpy_arrays": op.entry.framework.numpy_arrays,
    }


def _add_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    if page != "search" and not _HAS_FILTER.search(context.get("body", "")):
        return
    objects = app.env.get_domain("scatter").get_objects()
    homes = {op: {"page": home, "anchor": anchor} for op, _, _, home, anchor, _ in objects}
    catalog = {
        "frameworks": [_framework(framework) for framework in FRAMEWORKS.values()],
        "ops": [_op(op) | homes.get(name, {}) for name, op in OPS.items()],
    }
    app.add_js_file(None, body=f"const CATALOG = {script_json(catalog)};", priority=_EARLY)
    app.add_js_file("spellings.js", priority=_EARLY)
    if page == "search":
        app.add_js_file("search.js", loading_method="defer")


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("html-page-context", _add_scripts)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
