"""Mend what Sphinx's own HTML lacks for keyboards and screen readers."""

import re
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

_CAPTION = '<p class="caption" role="heading"'
# Either may scroll sideways, and then a keyboard has to reach it.
_SCROLLING = re.compile(r'<(pre|div class="table-wrapper[^"]*")>')


def _mend(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    if tree := context.get("furo_navigation_tree"):
        context["furo_navigation_tree"] = tree.replace(_CAPTION, f'{_CAPTION} aria-level="2"')
    if body := context.get("body"):
        context["body"] = _SCROLLING.sub(r'<\1 tabindex="0">', body)


def setup(app: Sphinx) -> ExtensionMetadata:
    # After the theme, which makes the navigation.
    app.connect("html-page-context", _mend, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
