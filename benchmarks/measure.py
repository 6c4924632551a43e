"""Time each peer on each workload, and gather the results in the form that is recorded."""

import importlib.util
import itertools
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import scatter_ref as sr
from scatter_ref.backends.gpu import load_cupy

from . import peers, workloads
from .parts import Case
from .peers import Peer
from .targets import NUMPY_ONLY, ONE_PASS, OURS, Results, Row
from .workloads import Workload

ROUNDS = {"cpu": 7, "gpu": 5}
# A turn's second run finds the peer's own threads awake, and those of the peer before it at rest.
RUNS_IN_A_TURN = 2
ROUNDS_WHEN_GROWN = 2
GROWTH = 10
# A peer that has taken this many seconds on one row is not run again.
PATIENCE = 10
FIRST_CALL = """
import time, scatter_ref as sr
start = time.perf_counter()
with sr.options(compiled=True):
    sr.torch.scatter_add([0.0], 0, [0, 0], [1.0, 2.0])
print(time.perf_counter() - start)
"""


def measure(
    device: str, contestants: list[Peer], cases: Sequence[Case], scale: float, report: Callable[[Row], None]
) -> Results:
    rows = []
    for (shape, spread), alike in itertools.groupby(cases, lambda case: case[:2]):
        work = workloads.make(shape, spread, scale)
        grown = workloads.make(shape, spread, scale * GROWTH) if device == "cpu" else None
        for *_, reduction in alike:
            row = {"shape": shape, "spread": spread, **_contest(device, contestants, work, reduction)}
            if grown is not None:
                row |= _grown(contestants, grown, reduction)
            rows.append(row)
            report(row)
    has_loops = device == "cpu" and importlib.util.find_spec("numba") is not None
    modules = [peer.module for peer in contestants] + ["numba"] * has_loops
    results = {
        "hardware": _hardware(device),
        "versions": {"Python": platform.python_version()}
        | {module: importlib.import_module(module).__version__ for module in modules},
        "scale": scale,
        "rows": rows,
    }
    if device == "cpu":
        results["hot_cell"] = {name: _hot_cell(name, scale) for name in workloads.HOT_CELLS}
        results["small_call_seconds"] = _small_call()
    if has_loops:
        results["first_call_seconds"] = _first_calls()
    return results


def _contest(device: str, contestants: list[Peer], work: Workload, reduction: str) -> Row:
    wanted = peers.in_order(work, reduction, device)
    ready, answers = {}, {}
    for peer in contestants:
        try:
            if prepared := peer.prepare(work, reduction):
                # This first run also compiles, and warms the caches.
                got = prepared.fetch(prepared.run())
                answers[peer.name] = work.judge(reduction, got, wanted[: len(got)])
                ready[peer.name] = prepared
        except (RuntimeError, AssertionError) as error:
            # A peer may lack a kernel, or have been built without support for the device.
            if peer.module == "scatter_ref":
                raise
            print(f"{peer.name} failed: {error}", file=sys.stderr)
            answers[peer.name] = "failed"
    if device == "cpu":
        ready[ONE_PASS] = peers.one_pass(work)
    return {
        "reduction": reduction,
        "seconds": _best_times(ready, ROUNDS[device]),
        "answers": answers,
        "peak_bytes": max(
            _peak_bytes(device, ready[name].run) for name in (OURS, NUMPY_ONLY) if name in ready
        ),
        "output_bytes": work.target.nbytes,
        "index_bytes": work.index.nbytes,
    }


def _best_times(ready: dict[str, peers.Prepared], rounds: int) -> dict[str, float]:
    """The peers take turns, so that a disturbance falls on all of them."""
    times: dict[str, list[float]] = {name: [] for name in ready}
    for _ in range(rounds):
        for (name, prepared), _ in itertools.product(ready.items(), range(RUNS_IN_A_TURN)):
            if sum(times[name]) * prepared.share < PATIENCE:
                start = time.perf_counter()
                prepared.run()
                times[name].append((time.perf_counter() - start) / prepared.share)
    return {name: float(f"{min(each):.4g}") for name, each in times.items()}


def _peak_bytes(device: str, run: Callable[[], Any]) -> int:
    """What one call allocates, its result included."""
    if device == "gpu":
        cupy = load_cupy()
        pool = cupy.cuda.MemoryPool()
        with cupy.cuda.using_allocator(pool.malloc):
            run()
        return pool.total_bytes()
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _grown(contestants: list[Peer], work: Workload, reduction: str) -> Row:
    """Our two paths and one pass over memory, when the updates and the target have both grown."""
    ours = [peer for peer in contestants if peer.name in (OURS, NUMPY_ONLY)]
    ready = {peer.name: prepared for peer in ours if (prepared := peer.prepare(work, reduction))}
    return {
        "grown_paths_agree": np.array_equal(ready[OURS].run(), ready[NUMPY_ONLY].run()),
        "grown_seconds": _best_times(ready | {ONE_PASS: peers.one_pass(work)}, ROUNDS_WHEN_GROWN),
    }


def _hot_cell(name: str, scale: float) -> Row:
    times = {}
    for key, factor in (("seconds", 1), ("grown_seconds", GROWTH)):
        ufunc, *args = workloads.hot_cell(name, scale * factor)
        ours = partial(getattr(sr.numpy, ufunc).at, *args)
        peers.settle(ours, args[1].size)
        runs = {
            OURS: ours,
            NUMPY_ONLY: sr.options(compiled=False)(ours),
            "NumPy": partial(getattr(np, ufunc).at, *args),
        }
        times[key] = _best_times({name: peers.Prepared(run) for name, run in runs.items()}, 3)
    return times


def _first_calls() -> dict[str, float]:
    """What loading a loop costs in a new process, before and after it is cached."""
    with tempfile.TemporaryDirectory() as cache:
        command, env = [sys.executable, "-c", FIRST_CALL], os.environ | {"NUMBA_CACHE_DIR": cache}
        return {key: round(float(subprocess.check_output(command, env=env)), 2) for key in ("cold", "cached")}


def _small_call(repeats: int = 200) -> float:
    target, index, updates = np.zeros(5), np.array([3, 1, 0, 1]), np.ones(4)
    calls = peers.Prepared(lambda: [sr.torch.scatter_add(target, 0, index, updates) for _ in range(repeats)])
    return _best_times({"": calls}, 5)[""] / repeats


def _hardware(device: str) -> str:
    if device == "gpu":
        runtime = load_cupy().cuda.runtime
        return runtime.getDeviceProperties(runtime.getDevice())["name"].decode()
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores"
