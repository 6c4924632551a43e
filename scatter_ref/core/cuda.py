"""Load CuPy, or say what is missing for it to run our kernels."""

import functools
from types import ModuleType
from typing import Any

import numpy as np

# 14.0 does not cache kernels that are named by expressions, and 14.1 cannot match their typedef names.
OLDEST_CUPY = "14.2.0"
_INSTALL = "Install scatter-ref[cuda12] or scatter-ref[cuda13], whichever matches the driver."


def load_cupy() -> Any:
    try:
        import cupy
    except ImportError as error:
        raise RuntimeError(f"No GPU is available: CuPy cannot be imported ({error}). {_INSTALL}") from None
    if lack := _lack(cupy):
        raise RuntimeError(f"No GPU is available: {lack}")
    return cupy


def cupy_if_usable() -> Any:
    try:
        return load_cupy()
    except RuntimeError:
        return None


@functools.cache
def _lack(cupy: ModuleType) -> str | None:
    if not cupy.cuda.is_available():
        return "CuPy is installed, but finds no CUDA device or no driver."
    if np.lib.NumpyVersion(cupy.__version__) < OLDEST_CUPY:
        return f"CuPy is {cupy.__version__}, and the kernels need {OLDEST_CUPY} or later. {_INSTALL}"
    try:
        cupy.cuda.nvrtc.getVersion()
    except (OSError, RuntimeError):
        return f"CuPy finds a device, but not NVRTC, the compiler of its kernels. {_INSTALL}"
    return None
