"""The options with which an author names and colours the figure of any function."""

import re
from collections.abc import Mapping
from typing import Any

from docutils.parsers.rst import directives
from sphinx.util.typing import OptionSpec


def _pairs(text: str | None) -> dict[str, str]:
    parts = [[side.strip() for side in part.split("=")] for part in (text or "").split(",")]
    pairs = {part[0]: part[1] for part in parts if len(part) == 2 and all(part)}
    if len(pairs) < len(parts):
        raise ValueError("write `array = ...` once for each array, with commas between them")
    return pairs


def _axis(text: str | None) -> int | str | tuple[str, int | str]:
    *array, axis = (text or "").split() or [""]
    if not axis or len(array) > 1:
        raise ValueError("write an axis, such as `1` or `C`, or an array and an axis, such as `out 0`")
    own = int(axis) if re.fullmatch(r"-?\d+", axis) else axis
    return (array[0], own) if array else own


def _position(text: str | None) -> tuple[int, ...]:
    parts = (text or "").strip("()[] ").replace(",", " ").split()
    if not parts or not all(re.fullmatch(r"-?\d+", part) for part in parts):
        raise ValueError("write a position, such as `1, 2`")
    return tuple(map(int, parts))


ANNOTATION_OPTIONS: OptionSpec = {
    "names": _pairs,
    "axes": _pairs,
    "colour-by": _axis,
    "cell": _position,
    "sentence": directives.unchanged,
}


def annotations_in(options: Mapping[str, Any]) -> dict[str, Any]:
    """As arguments of `Drawable.figure`."""
    return {name.replace("-", "_"): options[name] for name in ANNOTATION_OPTIONS if name in options}
