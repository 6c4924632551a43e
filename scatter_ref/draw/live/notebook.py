"""One figure as a notebook's output."""

import base64
import hashlib
from html import escape

from ..svg import to_svg
from .assets import javascript, stylesheet
from .drawing import Drawing, script_json


def notebook_html(drawing: Drawing, width: int) -> str:
    """A plain image, which its script replaces. A viewer that strips scripts and styles keeps the image."""
    image = base64.b64encode(to_svg(drawing.scene).encode()).decode()
    live = f"<style>{stylesheet()}</style>{drawing.html()}"
    # Not every notebook tells a script where it stands. Equal figures may share a name.
    name = f"scatter-{hashlib.sha256(live.encode()).hexdigest()[:16]}"
    markup = script_json(live)
    swap = f'for (const image of document.querySelectorAll("img.{name}")) image.outerHTML = {markup};\n'
    # The attribute keeps JupyterLab's shortcuts off the figure's keys.
    return (
        f'<div data-lm-suppress-shortcuts="true" style="max-width:{width}px;padding:1px">'
        f'<img class="{name}" alt="{escape(drawing.scene.alt)}" src="data:image/svg+xml;base64,{image}">'
        f"</div><script>{swap}{javascript()}</script>"
    )
