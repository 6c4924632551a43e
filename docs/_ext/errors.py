"""Lead a pasted error to its section, from the search and from the playground."""

import re
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from conformance.errors import ERRORS
from scatter_ref.catalog import FRAMEWORKS
from scatter_ref.draw.live import script_json

# After the search's other scripts, so that an error goes before all that they find.
_LATE = 950


def known_errors() -> list[dict[str, Any]]:
    return [
        {
            "page": f"errors/{framework}",
            "anchor": f"{framework}-{error.anchor}",
            "framework": FRAMEWORKS[framework].title,
            "names": [framework, FRAMEWORKS[framework].title, *_aliases(framework)],
            "words": error.words,
            "summary": re.split(r"(?<=\w)\. ", error.cause.replace("`", ""))[0].removesuffix("."),
        }
        for framework, errors in ERRORS.items()
        for error in errors
    ]


def _aliases(framework: str) -> list[str]:
    return [name for name, path in FRAMEWORKS[framework].imports.items() if path.endswith("numpy")]


def _add_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    if page in ("search", "playground"):
        uri = app.builder.get_relative_uri
        errors = [
            error | {"address": f"{uri(page, error['page'])}#{error['anchor']}"} for error in known_errors()
        ]
        app.add_js_file(None, body=f"const ERRORS = {script_json(errors)};", priority=_LATE)
        app.add_js_file("errors.js", loading_method="defer", priority=_LATE)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("html-page-context", _add_scripts)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
