"""Figures and folds in a web page."""

import json
from urllib.parse import quote, urlsplit

from docutils import nodes
from sphinx.util.osutil import relative_uri
from sphinx.writers.html5 import HTML5Translator

from ._assets import width_class
from ._nodes import folded, picture


def visit_picture(translator: HTML5Translator, node: picture) -> None:
    drawing = node.drawing
    data = {"script": drawing.scene.script, "call": drawing.call_text, "name": drawing.file_stem}
    if drawing.call_text and (url := translator.config.scatter_playground_url):
        if not urlsplit(url).netloc:
            url = relative_uri(translator.builder.get_target_uri(translator.builder.current_docname), url)
        data["playground"] = f"{url}#call={quote(drawing.call_text, safe='')}"
    # No text of the author's may close the script element.
    embedded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    switch = f" {width_class(drawing.scene.width)}" if drawing.narrow_svg else ""
    translator.body.append(
        f'<div class="scatter-figure{switch}">{drawing.wide_svg}{drawing.narrow_svg}'
        f'<script type="application/json">{embedded}</script></div>\n'
    )
    raise nodes.SkipNode


def visit_folded(translator: HTML5Translator, node: folded) -> None:
    translator.body.append(translator.starttag(node, "details", CLASS="scatter-folded"))
    translator.body.append(f"<summary>{translator.encode(node['title'])}</summary>\n")


def depart_folded(translator: HTML5Translator, node: folded) -> None:
    translator.body.append("</details>\n")
