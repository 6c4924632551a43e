"""Run a plan, with NumPy or Numba on the CPU, or with CuPy on a GPU."""

from .engine import check_bounds, execute, place
from .placing import placed

__all__ = ["check_bounds", "execute", "place", "placed"]
