"""One figure as markup: a wide picture, a narrow one for phones, and the data that brings them to life."""

import json
import pickle
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from ..scene import NARROW, WIDE, Scene
from ..svg import to_svg
from .assets import LEAST_SCALE, width_class


@dataclass(frozen=True)
class Drawing:
    """A figure, ready for any page. `narrow_svg` is empty where the wide one fits a phone."""

    scene: Scene
    wide_svg: str
    narrow_svg: str
    text: str
    call_text: str = ""
    file_stem: str = "arrays"

    @classmethod
    def of(cls, scene_at: Callable[[int], Scene], width: int = WIDE) -> "Drawing":
        wide = scene_at(width)
        if wide.width * LEAST_SCALE <= NARROW:
            return cls(wide, to_svg(wide, inline=True), "", wide.alt)
        narrow = scene_at(NARROW)
        script = [_with_cells_of(other, own) for own, other in zip(wide.script, narrow.script, strict=True)]
        return cls(
            replace(wide, script=script), to_svg(wide, inline=True), to_svg(narrow, inline=True), wide.alt
        )

    def packed(self) -> bytes:
        return zlib.compress(pickle.dumps(self))

    @staticmethod
    def unpacked(packed: bytes) -> "Drawing":
        return pickle.loads(zlib.decompress(packed))

    def html(self, playground_url: str = "") -> str:
        data = {"script": self.scene.script, "call": self.call_text, "name": self.file_stem}
        if self.call_text and playground_url:
            data["playground"] = f"{playground_url}#call={quote(self.call_text, safe='')}"
        switch = f" {width_class(self.scene.width)}" if self.narrow_svg else ""
        return (
            f'<div class="scatter-figure{switch}">{self.wide_svg}{self.narrow_svg}'
            f'<script type="application/json">{script_json(data)}</script></div>\n'
        )


def script_json(data: object) -> str:
    """JSON for a script element, which no text of an author's may close."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _with_cells_of(other: dict[str, Any], script: dict[str, Any]) -> dict[str, Any]:
    """The two pictures may fold different cells away."""
    pairs = zip(script["orders"], other["orders"], strict=True)
    return script | {"orders": [own | {"cells": own["cells"] | more["cells"]} for own, more in pairs]}
