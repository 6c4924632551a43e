"""The CuPy back end. Importing it does not import CuPy."""

from .backend import Gpu
from .launch import load_cupy
from .layout import fits_gpu

__all__ = ["Gpu", "fits_gpu", "load_cupy"]
