"""Tell the search the words in which people ask for each recipe."""

from typing import Any

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from scatter_ref.draw.live import script_json
from scatter_ref.recipes import PAGES

# Before search.js, so that an op which the query spells still goes first.
_EARLY = 450


def _add_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    if page != "search":
        return
    recipes = [
        {
            "page": f"recipes/{name}",
            "anchor": recipe.anchor,
            "title": recipe.title,
            "words": " ".join([recipe.name, *recipe.words]),
            "summary": recipe.summary.replace("`", "").removesuffix("."),
        }
        for name, own in PAGES.items()
        for recipe in own
    ]
    app.add_js_file(None, body=f"const RECIPES = {script_json(recipes)};", priority=_EARLY)
    app.add_js_file("recipe-search.js", loading_method="defer", priority=_EARLY)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("html-page-context", _add_scripts)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
