"""The API legends: one self-contained figure for each op, in a file named after it."""

from collections.abc import Iterator
from pathlib import Path

from .calltext import parse
from .catalog import FRAMEWORKS, OPS, Op
from .draw import WIDE, Scene
from .explanation import Comparison, Explanation

FORMATS = ("svg", "png", "pdf")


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
    stored = path.read_bytes().replace(b"\r\n", b"\n")
    return None if stored == draw_legend(op, "svg") else "differs from what the code draws"


def strays(folder: Path) -> Iterator[Path]:
    """Files named like the legend of an op that does not exist."""
    for path in sorted(folder.glob("*.*.svg")):
        if path.stem not in OPS and path.stem.partition(".")[0] in FRAMEWORKS:
            yield path
