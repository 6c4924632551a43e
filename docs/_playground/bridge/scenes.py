"""A scene as the page takes it."""

from typing import Any

from scatter_ref.draw.scene import Scene
from scatter_ref.draw.svg import to_svg


def as_data(scene: Scene) -> dict[str, Any]:
    return {"svg": to_svg(scene, inline=True), "script": scene.script}
