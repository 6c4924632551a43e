"""The NumPy back end, with its scatters in compiled loops where Numba is installed and they repay it."""

from .backend import Compiled

__all__ = ["Compiled"]
