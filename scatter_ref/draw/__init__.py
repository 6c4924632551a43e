"""Trace to scene to picture. Only `paint` needs matplotlib, and nothing here knows a framework."""

from .figure import NARROW, VIEWS, WIDE, Drawable, Figure, mismatch_scene, scene_of
from .panel import Panel
from .scene import Scene
from .views.arrays import Shown, arrays_scene

__all__ = [
    "NARROW",
    "VIEWS",
    "WIDE",
    "Drawable",
    "Figure",
    "Panel",
    "Scene",
    "Shown",
    "arrays_scene",
    "mismatch_scene",
    "scene_of",
]
