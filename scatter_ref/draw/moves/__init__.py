"""The figure of a `Movement`, in which colours and letters mean origin."""

from .stack import stacked
from .view import movement_scene
from .words import movement_text

__all__ = ["movement_scene", "movement_text", "stacked"]
