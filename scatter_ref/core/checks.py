"""The former home of `listed`."""

from .rules import listed

__all__ = ["listed"]
