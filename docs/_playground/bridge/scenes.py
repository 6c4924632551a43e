"""A scene as data for static/painter.js."""

from typing import Any

from scatter_ref.draw.scene import Box, Hook, Item, Path, Scene


def as_data(scene: Scene) -> dict[str, Any]:
    """Neighbours that have one hook form a group."""
    groups: list[dict[str, Any]] = []
    last: object = groups
    for item in scene.items:
        if item.hook != last:
            groups.append({"hook": item.hook and _hook(item.hook), "items": []})
            last = item.hook
        groups[-1]["items"].append(_item(item))
    return {
        "width": scene.width,
        "height": scene.height,
        "alt": scene.alt,
        "groups": groups,
        "script": scene.script,
    }


def _hook(hook: Hook) -> dict[str, Any]:
    return {
        "role": hook.role,
        "panel": hook.panel,
        "cell": hook.cell,
        "writes": " ".join(map(str, hook.writes)),
    }


def _item(item: Item) -> list[Any]:
    """The kind of item, then the arguments of the painter's function for that kind."""
    if isinstance(item, Box | Path):
        pen = [item.stroke, item.fill, item.weight, item.dashed]
        if isinstance(item, Box):
            return ["box", item.x, item.y, item.width, item.height, item.radius, pen]
        return ["path", item.verbs, item.points, pen]
    font = [item.size, item.mono, item.bold]
    return ["text", *item.baseline, item.text, item.colour, item.anchor, item.upright, item.part, font]
