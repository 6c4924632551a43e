"""The NumPy back end."""

from .backend import Cpu

__all__ = ["Cpu"]
