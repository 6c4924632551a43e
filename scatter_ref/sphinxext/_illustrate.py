"""`scatter_illustrate`: put a legend below the example in a documented object's own docstring.

It works on the page once that is parsed, so the style of the docstring does not matter.
"""

import doctest
import fnmatch
import hashlib
import os
import pickle
import sys
import textwrap
import zlib
from collections.abc import Iterable, Iterator, Set

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import ConfigError
from sphinx.util import logging

from ..illustrating.docstrings import (
    Docstring,
    Illustration,
    Outcome,
    illustrate,
    statements_of,
    stop_workers,
    summary,
)
from ..words.wording import in_language, language_of, say
from ._cache import cache_path, file_digest, store
from ._domain import depend_on_modules, depend_on_package
from ._nodes import picture

logger = logging.getLogger(__name__)

_NEVER_CALLED = ("attribute", "property", "exception", "type")


def check_settings(app: Sphinx, config: Config) -> None:
    patterns = config.scatter_illustrate
    if not isinstance(patterns, list | tuple) or not all(isinstance(each, str) for each in patterns):
        raise ConfigError(f'scatter_illustrate is {patterns!r}, not a list of patterns such as ["mylib.*"]')
    if patterns and not config.scatter_run_python:
        message = "scatter_illustrate: no example is run unless conf.py sets scatter_run_python = True"
        logger.warning(message, type="scatter")


def pages_with_other_setup(app: Sphinx, env: BuildEnvironment, *changes: Set[str]) -> list[str]:
    """Sphinx reads no page again for a change to the settings of doctest."""
    data = env.domaindata["scatter"]
    before, data["setup"] = data.get("setup"), _setup(app.config)
    return [] if before == data["setup"] else sorted(data["docstrings"].keys() & env.found_docs)


def illustrate_page(app: Sphinx, doctree: nodes.document) -> None:
    if not (app.config.scatter_run_python and app.config.scatter_illustrate):
        return
    for entry in list(doctree.findall(addnodes.desc)):
        if name := _chosen_name(entry, app.config.scatter_illustrate):
            depend_on_package(app.env)
            reason = _illustrate(app.env, name, list(_own_nodes(entry[-1])))
            app.env.domaindata["scatter"]["docstrings"].setdefault(app.env.docname, []).append((name, reason))


def report(app: Sphinx, error: Exception | None) -> None:
    """The summary covers the pages that this build did not read, too."""
    stop_workers()
    if error or not (app.config.scatter_run_python and app.config.scatter_illustrate):
        return
    pages = sorted(app.env.domaindata["scatter"]["docstrings"].items())
    reasons: dict[str, str | None] = {}
    # A name may have several entries, such as one for each signature, and one figure is enough.
    for name, reason in (entry for _, page in pages for entry in page):
        reasons[name] = reason and reasons.get(name, reason)
    lines = [summary({name: reason for name, reason in reasons.items() if reason}, len(reasons))]
    for pattern in app.config.scatter_illustrate:
        if not any(fnmatch.fnmatchcase(name, pattern) for name in reasons):
            lines.append(f"  No documented function, class or method matches {pattern!r}.")
    logger.info("scatter_illustrate: %s", "\n".join(lines))


def _chosen_name(entry: addnodes.desc, patterns: Iterable[str]) -> str | None:
    signature = entry[0]
    if entry.get("domain") != "py" or entry.get("objtype") in _NEVER_CALLED:
        return None
    assert isinstance(signature, nodes.Element)
    name = ".".join(filter(None, [signature.get("module"), signature.get("fullname")]))
    return name if any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns) else None


def _own_nodes(parent: nodes.Node) -> Iterator[nodes.Element]:
    """Those of the methods in a class's entry are not the class's."""
    for child in parent.children:
        if isinstance(child, nodes.Element) and not isinstance(child, addnodes.desc):
            yield child
            yield from _own_nodes(child)


def _illustrate(env: BuildEnvironment, name: str, content: list[nodes.Element]) -> str | None:
    """Add the figure, or say why not."""
    if any(isinstance(node, picture) for node in content):
        return "the docstring has its own figure"
    blocks = [(node, text) for node in content if (text := _example_in(node))]
    outcome = _outcome(env, Docstring(name, statements_of([text for _, text in blocks]), _setup(env.config)))
    depend_on_modules(env, outcome.modules)
    if not isinstance(outcome.result, Illustration):
        return outcome.result
    example = blocks[outcome.result.statement.block][0]
    if isinstance(example.parent, nodes.container) and example.parent.get("literal_block"):
        # It has a caption, and LaTeX takes nothing else in there.
        example = example.parent
    with in_language(language_of(env.config.language)):
        example.parent.insert(example.parent.index(example) + 1, _figure(outcome.result))
    return None


def _setup(config: Config) -> str:
    setup: str = getattr(config, "doctest_global_setup", "")
    folders = [os.path.abspath(folder) for folder in getattr(config, "doctest_path", ())]
    return f"import sys; sys.path[:0] = {folders!r}\n{setup}" if folders else setup


def _example_in(node: nodes.Element) -> str | None:
    """Its code as a doctest. The directives of `sphinx.ext.doctest` leave their options on the node."""
    kind = node.get("testnodetype")
    if kind in ("testoutput", "testcleanup"):
        return None
    if not (kind or isinstance(node, nodes.doctest_block | nodes.literal_block)):
        return None
    text: str = node.get("test") or node.astext()
    if kind in ("testsetup", "testcode"):
        text = textwrap.indent(text, ">>> ", lambda line: True)
    if node.attributes.get("options", {}).get(doctest.SKIP) or "skipif" in node:
        return f">>> # doctest: +SKIP\n{text}\n\n>>> # doctest: -SKIP"
    return text


def _figure(drawn: Illustration) -> nodes.container:
    block = picture.of(drawn.drawing).block()
    if drawn.is_random:
        block += nodes.paragraph(text=say("example.random"), classes=["scatter-aside"])
    return block


def _outcome(env: BuildEnvironment, docstring: Docstring) -> Outcome:
    """From the cache, unless a module has changed that the examples had loaded."""
    if not docstring.statements:
        return illustrate(docstring)
    lang = language_of(env.config.language)
    path = cache_path(env, (docstring, lang, sys.executable), "zlib")
    if path.exists():
        outcome, seen = pickle.loads(zlib.decompress(path.read_bytes()))
        if seen == _digest(outcome.modules):
            return outcome
    outcome = illustrate(docstring, lang=lang)
    if outcome.is_final:
        store(path, zlib.compress(pickle.dumps((outcome, _digest(outcome.modules)))))
    return outcome


def _digest(files: Iterable[str]) -> bytes:
    return hashlib.sha256(b"".join(map(file_digest, sorted(files)))).digest()
