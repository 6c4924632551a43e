"""PyTorch Geometric's scatter, which makes its own target."""

from . import utils

__all__ = ["utils"]
