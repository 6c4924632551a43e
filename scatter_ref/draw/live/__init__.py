"""Figures for a web page, with hover and stepping. Nothing here needs Sphinx or matplotlib."""

from .assets import javascript, stylesheet
from .drawing import Drawing, script_json

__all__ = ["Drawing", "javascript", "script_json", "stylesheet"]
