"""The scatter ops of six array frameworks, as a reference implementation that draws itself."""

from . import jax, numpy, onnx, paddle, tf, torch
from .checking import check
from .core.options import options
from .core.rules import ScatterError
from .explanation import compare, explain
from .porting import translate

__version__ = "0.1.0"

__all__ = [
    "ScatterError",
    "check",
    "compare",
    "explain",
    "jax",
    "numpy",
    "onnx",
    "options",
    "paddle",
    "tf",
    "torch",
    "translate",
]
