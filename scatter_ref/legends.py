"""The API legends: one self-contained figure for each op, in a file named after it."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from .calltext import parse
from .catalog import FRAMEWORKS, OPS, Op
from .draw import WIDE, Scene
from .explanation import Comparison, Explanation

FORMATS = ("svg", "png", "pdf")
_NUMBER = re.compile(r"(-?\d+\.?\d*(?:e-?\d+)?)")
_GEOMETRY = ("d", "x", "y", "transform")


def legend_scene(op: Op) -> Scene:
    calls = parse(op.text(op.entry.legend))
    return Comparison([Explanation(call) for call in calls]).scene("legend", WIDE)


def draw_legend(op: Op, format: str) -> bytes:
    from .draw.paint import to_bytes

    return to_bytes(legend_scene(op), format)


def fault_of(path: Path, op: Op) -> str | None:
    """Why `path` is not the op's SVG legend, or None if it is."""
    if not path.is_file():
        return "is missing"
    # Git may have changed the line ends.
    stored, drawn = path.read_bytes().replace(b"\r\n", b"\n"), draw_legend(op, "svg")
    if stored == drawn:
        return None
    try:
        old, new = ElementTree.fromstring(stored), ElementTree.fromstring(drawn)
    except ElementTree.ParseError:
        return "is not an SVG file"
    is_other_matplotlib = old.findtext("{*}metadata") != new.findtext("{*}metadata")
    return None if is_other_matplotlib and _look_alike(old, new) else "differs from what the code draws"


def strays(folder: Path) -> Iterator[Path]:
    """Files named like the legend of an op that does not exist."""
    for path in sorted(folder.glob("*.*.svg")):
        if path.stem not in OPS and path.stem.partition(".")[0] in FRAMEWORKS:
            yield path


def _look_alike(old: ElementTree.Element, new: ElementTree.Element) -> bool:
    """The same elements, text and paint. Only the rounding of coordinates may differ."""
    if (old.tag, old.attrib.keys(), len(old)) != (new.tag, new.attrib.keys(), len(new)):
        return False
    return (
        (old.text == new.text or old.tag.endswith("}metadata"))
        and all(_are_close(v, new.attrib[k]) if k in _GEOMETRY else v == new.get(k) for k, v in old.items())
        and all(map(_look_alike, old, new))
    )


def _are_close(old: str, new: str) -> bool:
    ours, theirs = _NUMBER.split(old), _NUMBER.split(new)
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(a), float(b), abs_tol=0.01) for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )
