"""The Markdown of docstrings and rules as nodes, whichever parser reads the page."""

import re

from docutils import nodes
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_MARKDOWN = MarkdownIt("zero").enable(["backticks", "code", "escape", "list", "newline"])
_CONTAINERS: dict[str, type[nodes.Element]] = {
    "paragraph": nodes.paragraph,
    "bullet_list": nodes.bullet_list,
    "ordered_list": nodes.enumerated_list,
    "list_item": nodes.list_item,
}
_IMPORTS = {"np": ">>> import numpy as np", "sr": ">>> import scatter_ref as sr"}


def prose(markdown: str) -> list[nodes.Node]:
    """Paragraphs, lists, indented blocks and `code`. Any other markup stays as it is written."""
    return _converted(SyntaxTreeNode(_MARKDOWN.parse(markdown)))


def sentence(*parts: str | nodes.Element) -> nodes.paragraph:
    """One paragraph, of Markdown and ready-made nodes."""
    paragraph = nodes.paragraph()
    for part in parts:
        paragraph += (
            _converted(SyntaxTreeNode(_MARKDOWN.parseInline(part))) if isinstance(part, str) else part
        )
    return paragraph


def with_imports(example: str) -> str:
    """A doctest that runs as copied, though it was written with `np` and `sr` taken for granted."""
    typed = "\n".join(line for line in example.splitlines() if line.startswith((">>>", "...")))
    lacking = [
        line for name, line in _IMPORTS.items() if re.search(rf"\b{name}\.", typed) and line not in typed
    ]
    return "\n".join([*lacking, example])


def code(source: str, language: str = "python") -> nodes.literal_block:
    return nodes.literal_block(source, source, language=language)


def _converted(node: SyntaxTreeNode) -> list[nodes.Node]:
    children = [converted for child in node.children for converted in _converted(child)]
    match node.type:
        case "root" | "inline":
            return children
        case "code_inline":
            return [nodes.literal(node.content, node.content)]
        case "code_block":
            return [code(node.content.rstrip(), "text")]
        case kind if kind in _CONTAINERS:
            container = _CONTAINERS[kind]()
            container.extend(children)
            return [container]
    return [nodes.Text(node.content or " ")]
