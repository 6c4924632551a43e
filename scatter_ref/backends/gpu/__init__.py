"""The CuPy back end. Importing it does not import CuPy."""

from ...core.cuda import load_cupy
from .backend import Gpu
from .layout import fits_gpu

__all__ = ["Gpu", "fits_gpu", "load_cupy"]
