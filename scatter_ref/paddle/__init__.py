"""Paddle's scatter and gather ops."""

from ._rows import scatter

__all__ = ["scatter"]
