"""The style sheet and script of a web page. Colours and breakpoints are generated from the drawing code."""

import math
from pathlib import Path

from sphinx.application import Sphinx

from ..draw import NARROW, WIDE
from ..draw.palette import THEMES
from ._fallback import is_for_browsers
from ._nodes import LEAST_SCALE

_STATIC = Path(__file__).parent / "static"
_STYLES = ("figures", "entries")
_SCRIPTS = ("dom", "download", "playback", "picture", "pointing", "toolbar", "tabs", "main")
# A container query cannot read a variable, so there is one rule for each step of width.
_STEP = 10
# A picture this wide may shrink further, because Sphinx's default theme has a column of only 660 px.
_DESKTOP, _DESKTOP_SCALE = 660, 0.9


def install(app: Sphinx) -> None:
    if not is_for_browsers(app.builder):
        return
    folder = Path(app.outdir, "_static")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "scatter-ref.css").write_text(_joined(_STYLES, "css") + _colours() + _breakpoints(), "utf-8")
    # Modules would not load from a file:// address, so the scripts share one closure.
    script = f'(() => {{\n"use strict";\n{_joined(_SCRIPTS, "js")}}})();\n'
    (folder / "scatter-ref.js").write_text(script, "utf-8")
    app.add_css_file("scatter-ref.css")
    app.add_js_file("scatter-ref.js", loading_method="defer")


def width_class(width: int) -> str:
    return f"scatter-w{min(math.ceil(width / _STEP) * _STEP, WIDE)}"


def _joined(names: tuple[str, ...], suffix: str) -> str:
    return "\n".join((_STATIC / f"{name}.{suffix}").read_text("utf-8") for name in names)


def _colours() -> str:
    """Dark colours follow the page's theme. Only Furo is known to follow the system without saying so."""
    light, dark = ("".join(f"--scatter-{n}:{v};" for n, v in THEMES[t].items()) for t in ("light", "dark"))
    painted = "".join(
        f':is(svg.scatter-picture,.scatter-picture *)[{paint}="{value}"]{{{paint}:var(--scatter-{name})}}\n'
        for name, value in THEMES["light"].items()
        for paint in ("fill", "stroke")
    )
    return (
        f"{painted}:root{{{light}}}\n"
        f'@media screen{{:is(html,body):is([data-theme="dark"],[data-bs-theme="dark"],.dark){{{dark}}}}}\n'
        "@media screen and (prefers-color-scheme:dark)"
        f'{{body:not([data-theme="light"]) #furo-main-content{{{dark}}}}}\n'
    )


def _least_width(width: int) -> int:
    return int(width * (_DESKTOP_SCALE if width >= _DESKTOP else LEAST_SCALE))


def _breakpoints() -> str:
    return "".join(
        f"@container scatter (width < {_least_width(width)}px){{"
        f".{width_class(width)}>svg{{display:none}}.{width_class(width)}>svg+svg{{display:block}}}}\n"
        for width in range(NARROW, WIDE + 1, _STEP)
    )
