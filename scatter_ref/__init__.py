"""The scatter ops of six array frameworks, as a reference implementation that draws itself.

Each layer of the package imports only from those below it:

    6  cli, sphinxext, watching, testing        what users start
    5  explanation, checking, porting, solving, illustrating, movement, fitting, findings, reports, calltext
    4  draw                                     geometry
    3  words                                    text
    2  catalog, recipes, and one package for each framework
    1  core, backends                           arrays and plans
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import jax, numpy, onnx, paddle, tf, torch, torch_geometric
from .checking import check
from .core.options import options
from .core.rules import ScatterError
from .core.version import __version__ as __version__
from .explanation import compare, explain
from .porting import translate

if TYPE_CHECKING:
    from .solving import find_call
    from .watching import watch

__all__ = [
    "ScatterError",
    "check",
    "compare",
    "explain",
    "find_call",
    "jax",
    "numpy",
    "onnx",
    "options",
    "paddle",
    "tf",
    "torch",
    "torch_geometric",
    "translate",
    "watch",
]


def __getattr__(name: str) -> Any:
    homes = {"find_call": ".solving", "watch": ".watching"}
    if name not in homes:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(homes[name], __name__), name)
