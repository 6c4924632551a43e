"""The `cupy` fixture is a stand-in that emulates the kernels, or with `--device=gpu` the real CuPy."""

import shutil
import sys

import pytest

import scatter_ref as sr
from scatter_ref.backends.compiled import backend, loading
from scatter_ref.backends.gpu import load_cupy
from tests.backends.emulator import build
from tests.backends.emulator import cupy as stand_in


def pytest_addoption(parser):
    parser.addoption("--device", choices=["emulator", "gpu"], default="emulator", help="where kernels run")


def on_gpu(config):
    # pytest knows the option only when it is given this folder.
    return config.getoption("--device", "emulator") == "gpu"


def pytest_configure(config):
    if on_gpu(config):
        try:
            load_cupy()
        except RuntimeError as error:
            raise pytest.UsageError(f"--device=gpu: {error}") from None


@pytest.fixture
def tiny_shares(monkeypatch):
    """Small plans take the compiled loops, and are shared out and prefetched as large ones are."""
    monkeypatch.setattr(loading, "thread_limit", lambda: 3)
    for name in ("BYTES_PER_THREAD", "ROW_BYTES_PER_THREAD", "NEAR_BYTES", "LEAST_MARKED_ROW_BYTES"):
        monkeypatch.setattr(backend, name, 4)
    with sr.options(compiled=True):
        yield


@pytest.fixture
def checked_loops(tiny_shares, monkeypatch):
    # Imported here, because a GPU's environment has no Numba.
    pytest.importorskip("numba")
    from tests.backends import interpreted

    interpreted.install(monkeypatch)


@pytest.fixture
def emulated(monkeypatch):
    """The stand-in, whatever the option, for tests that need to control or watch the launches."""
    if not shutil.which(build.COMMAND[0]):
        pytest.skip(f"The emulator needs {build.COMMAND[0]}, version 12 or later.")
    monkeypatch.setitem(sys.modules, "cupy", stand_in)
    vars(stand_in._state).update(seed=0, launches=[], downloaded=0)
    return stand_in


@pytest.fixture
def cupy(request):
    return load_cupy() if on_gpu(request.config) else request.getfixturevalue("emulated")


@pytest.fixture
def real_cupy(request):
    if not on_gpu(request.config):
        pytest.skip("Needs --device=gpu.")
    return load_cupy()
