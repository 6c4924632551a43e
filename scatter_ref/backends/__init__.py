"""Run a plan, with NumPy or Numba on the CPU, or with CuPy on a GPU."""

from .engine import execute, place

__all__ = ["execute", "place"]
