"""Turn matplotlib's SVG into one that is small, accessible, and safe to put inside a page."""

import itertools
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import matplotlib

from ..palette import THEMES
from ..scene import Hook, Scene, Text
from .canvas import render

_SVG = "http://www.w3.org/2000/svg"
MONO_FONTS = "'DejaVu Sans Mono',Menlo,Consolas,'Liberation Mono',monospace"
SANS_FONTS = "'Segoe UI',Helvetica,Arial,'DejaVu Sans',sans-serif"
_NAME_OF = {value: name for name, value in THEMES["light"].items()}


def to_svg(scene: Scene, theme: str = "light", inline: bool = False) -> str:
    """With `inline`, colours are `var(--scatter-NAME, light value)`, the background is clear, and items are
    grouped under `data-` attributes that repeat their hooks. There are no ids and no style sheet.
    """
    drawn = ElementTree.fromstring(render(scene, "svg", "light" if inline else theme))
    background, *elements = (e for e in drawn.iter() if e.tag in (f"{{{_SVG}}}path", f"{{{_SVG}}}text"))
    root = Element("svg", xmlns=_SVG, width=str(scene.width), height=str(scene.height), role="img")
    root.attrib |= {
        "viewBox": f"0 0 {scene.width} {scene.height}",
        "aria-label": scene.alt,
        "font-family": MONO_FONTS,
        "stroke-linejoin": "round",
    }
    if not inline:
        SubElement(root, "metadata").text = f"Drawn by scatter_ref with matplotlib {matplotlib.__version__}"
        root.append(_tidied(background, inline))
    pairs = zip(scene.items, elements, strict=True)
    for hook, group in itertools.groupby(pairs, key=lambda pair: pair[0].hook if inline else None):
        parent = root if hook is None else SubElement(root, "g", hook_attributes(hook))
        for item, element in group:
            parent.append(tidy := _tidied(element, inline))
            if isinstance(item, Text):
                tidy.set("font-size", f"{item.size:g}")
                if not item.mono:
                    tidy.set("font-family", SANS_FONTS)
                if item.bold:
                    tidy.set("font-weight", "bold")
                if inline and item.part:
                    tidy.set("data-part", item.part)
    if not inline:
        ElementTree.indent(root, space="")
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def hook_attributes(hook: Hook) -> dict[str, str]:
    values = {
        "role": hook.role,
        "panel": hook.panel,
        "cell": hook.cell,
        "writes": " ".join(map(str, hook.writes)),
    }
    return {f"data-{name}": str(value) for name, value in values.items() if value not in (None, "")}


def _tidied(element: Element, inline: bool) -> Element:
    """Keep geometry and paint. Fonts are set by the caller, because a page cannot count on matplotlib's."""
    tidy = Element(element.tag.partition("}")[2])
    tidy.text = element.text
    for name in ("d", "x", "y", "transform"):
        if (value := element.get(name)) and not re.match(r"rotate\(-?0[ ,]", value):
            tidy.set(name, re.sub(r" ?([MLCz]) ?", r"\1", " ".join(value.split())))
    declared = re.findall(
        r"(fill|stroke|stroke-width|stroke-dasharray|text-anchor): ([^;]+)", element.get("style", "")
    )
    style = ";".join(f"{name}:{value}" for name, value in declared if value != "start")
    if inline:
        style = re.sub(
            "#[0-9a-f]{6}", lambda colour: f"var(--scatter-{_NAME_OF[colour[0]]},{colour[0]})", style
        )
    tidy.set("style", style)
    return tidy
