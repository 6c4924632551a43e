"""Run a plan, with NumPy or Numba on the CPU, or with CuPy on a GPU."""

from .engine import execute, place
from .placing import placed

__all__ = ["execute", "place", "placed"]
