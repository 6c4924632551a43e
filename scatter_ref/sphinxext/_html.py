"""Figures and folds in a web page, with their style sheet and script."""

from pathlib import Path
from urllib.parse import urlsplit

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.osutil import relative_uri
from sphinx.writers.html5 import HTML5Translator

from ..draw.live import javascript, stylesheet
from ..words.wording import in_language, language_of
from ._fallback import is_for_browsers
from ._nodes import folded, picture

_STATIC = Path(__file__).parent / "static"


def _joined(*names: str) -> str:
    return "".join((_STATIC / name).read_text("utf-8") for name in names)


def install(app: Sphinx) -> None:
    if not is_for_browsers(app.builder):
        return
    folder = Path(app.outdir, "_static")
    folder.mkdir(parents=True, exist_ok=True)
    styles, script = _joined("entries.css", "exercise.css"), _joined("exercise.js", "tabs.js")
    (folder / "scatter-ref.css").write_text(stylesheet() + styles, "utf-8")
    script += 'document.querySelectorAll(".scatter-tabs").forEach(makeTabs);\n'
    with in_language(language_of(app.config.language)):
        (folder / "scatter-ref.js").write_text(javascript(script), "utf-8")
    app.add_css_file("scatter-ref.css")
    app.add_js_file("scatter-ref.js", loading_method="defer")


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
