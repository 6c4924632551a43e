"""Compile the kernels' own source for the CPU."""

import ctypes
import functools
import hashlib
import os
import subprocess
from pathlib import Path

from scatter_ref.backends.gpu import launch

HERE = Path(__file__).parent
CACHE = HERE.parents[2] / "build" / "emulator"
COMMAND = [os.environ.get("CXX", "g++"), "-std=c++17", "-O0", "-ffp-contract=off", "-fno-strict-aliasing"]
PTX = (Path(launch.__file__).parent / "ptx.cuh").read_text("utf-8")
INSTANTIATIONS = tuple(
    name for kernel, types in launch.KERNELS.items() for name in [f"{kernel}<{t}>" for t in types] or [kernel]
)


def kernel(code, name):
    """A function that runs an instantiation, and the sizes of its parameters."""
    # One build of everything is quicker than many small ones, except for source that a test has altered.
    names = INSTANTIATIONS if code == SOURCE else (name,)
    library, number = _library(code, names), names.index(name)
    run, sizes = library[f"run_{number}"], library[f"sizes_{number}"]
    run.argtypes, run.restype = (
        [ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint, ctypes.c_uint64],
        ctypes.c_bool,
    )
    sizes.restype = ctypes.POINTER(ctypes.c_int)
    return run, list(iter(functools.partial(next, iter(sizes())), 0))


SOURCE = launch.source()


@functools.cache
def _library(code, names):
    assert PTX in code
    # The namespace keeps the kernels' names apart from the C library's.
    kernels = code.replace(PTX, (HERE / "ptx.h").read_text())
    exports = "".join(f"EXPORT({number}, {name})\n" for number, name in enumerate(names))
    text = f"{(HERE / 'cuda.h').read_text()}\nnamespace kernels {{\n{kernels}\n{exports}}}\n"
    path = CACHE / f"{hashlib.sha256(repr((COMMAND, text)).encode()).hexdigest()[:16]}.so"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        shared = ["-shared", "-fPIC", "-Wl,-Bsymbolic", "-x", "c++", "-", "-o", draft]
        subprocess.run([*COMMAND, *shared], input=text, text=True, check=True)
        draft.replace(path)
    return ctypes.CDLL(str(path))
