"""Figures and folds in a web page."""

from urllib.parse import urlsplit

from docutils import nodes
from sphinx.util.osutil import relative_uri
from sphinx.writers.html5 import HTML5Translator

from ._nodes import folded, picture


def visit_picture(translator: HTML5Translator, node: picture) -> None:
    url = translator.config.scatter_playground_url
    if url and not urlsplit(url).netloc:
        url = relative_uri(translator.builder.get_target_uri(translator.builder.current_docname), url)
    translator.body.append(node.drawing.html(url))
    raise nodes.SkipNode


def visit_folded(translator: HTML5Translator, node: folded) -> None:
    translator.body.append(translator.starttag(node, "details", CLASS="scatter-folded"))
    translator.body.append(f"<summary>{translator.encode(node['title'])}</summary>\n")


def depart_folded(translator: HTML5Translator, node: folded) -> None:
    translator.body.append("</details>\n")
