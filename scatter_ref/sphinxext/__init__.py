"""The Sphinx extension: the `scatter-` directives and role, for MyST and reStructuredText."""

from typing import Any

from sphinx.application import Sphinx
from sphinx.config import ENUM

from ..core.version import __version__
from . import _cache, _html, _illustrate
from ._cache import cached_file, fingerprint
from ._domain import OpRole, ScatterDomain, outdated_pages
from ._entry import OpDirective
from ._fallback import flatten, is_for_browsers
from ._figures import FigureDirective, IndexDirective, ScatterDirective
from ._nodes import browser_html, folded, picture
from ._prose import with_imports
from ._python import PythonDirective

# All but `setup` are for the extensions of our own site.
__all__ = [
    "ScatterDirective",
    "browser_html",
    "cached_file",
    "fingerprint",
    "folded",
    "is_for_browsers",
    "picture",
    "setup",
    "with_imports",
]


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("scatter_device", "cpu", "env", ENUM("cpu", "gpu"))
    app.add_config_value("scatter_playground_url", "", "html", str)
    app.add_config_value("scatter_run_python", False, "env", bool)
    app.add_config_value("scatter_illustrate", [], "env", (list, tuple))
    app.add_domain(ScatterDomain)
    app.add_directive("scatter-figure", FigureDirective)
    app.add_directive("scatter-index", IndexDirective)
    app.add_directive("scatter-op", OpDirective)
    app.add_directive("scatter-python", PythonDirective)
    app.add_role("scatter-op", OpRole(warn_dangling=True))
    app.add_node(picture, html=(_html.visit_picture, None))
    app.add_node(folded, html=(_html.visit_folded, _html.depart_folded))
    app.connect("config-inited", _illustrate.check_settings)
    app.connect("builder-inited", _cache.prepare)
    app.connect("builder-inited", _html.install)
    app.connect("env-get-outdated", outdated_pages)
    app.connect("env-get-outdated", _illustrate.pages_with_other_setup)
    app.connect("doctree-read", _illustrate.illustrate_page)
    app.connect("doctree-resolved", flatten)
    app.connect("build-finished", _illustrate.report)
    return {"version": __version__, "env_version": 3, "parallel_read_safe": True, "parallel_write_safe": True}
