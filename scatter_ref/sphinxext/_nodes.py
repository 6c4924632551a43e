"""What the directives leave in a doctree."""

import pickle
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from docutils import nodes

from ..draw import NARROW, WIDE, Scene
from ..draw.svg import to_svg

# A picture may shrink this far before its narrow variant takes over.
LEAST_SCALE = 0.96


@dataclass(frozen=True)
class Drawing:
    """A figure, ready for any builder. `narrow_svg` is empty where the wide one fits a phone."""

    scene: Scene
    wide_svg: str
    narrow_svg: str
    text: str
    call_text: str = ""
    file_stem: str = "arrays"

    @classmethod
    def of(cls, scene_at: Callable[[int], Scene]) -> "Drawing":
        wide = scene_at(WIDE)
        if wide.width * LEAST_SCALE <= NARROW:
            return cls(wide, to_svg(wide, inline=True), "", wide.alt)
        narrow = scene_at(NARROW)
        # The two variants may fold different cells away.
        pairs = zip(wide.script, narrow.script, strict=True)
        script = [own | {"cells": own["cells"] | other["cells"]} for own, other in pairs]
        return cls(
            replace(wide, script=script), to_svg(wide, inline=True), to_svg(narrow, inline=True), wide.alt
        )

    def packed(self) -> bytes:
        return zlib.compress(pickle.dumps(self))


class picture(nodes.General, nodes.Element):
    """Holds a packed `Drawing`, which keeps doctrees small and the SVG out of the search index."""

    @property
    def drawing(self) -> Drawing:
        return pickle.loads(zlib.decompress(self["packed"]))


class folded(nodes.General, nodes.Element):
    """Content for look-up, which a web page shows on request under its `title`."""
