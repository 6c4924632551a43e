"""Time each peer on each workload, and gather the results in the form that is recorded."""

import importlib
import itertools
import os
import platform
import re
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import scatter_ref as sr
from scatter_ref.backends.gpu import load_cupy

from . import peers, workloads
from .parts import Case
from .peers import Peer
from .targets import Results, Row
from .workloads import Workload

ROUNDS = {"cpu": 7, "gpu": 10}
GROWTH = 10
# A peer that has taken this many seconds on one row is not run again.
PATIENCE = 10


def measure(
    device: str, contestants: list[Peer], cases: Sequence[Case], scale: float, report: Callable[[Row], None]
) -> Results:
    rows = []
    for (shape, spread), alike in itertools.groupby(cases, lambda case: case[:2]):
        work = workloads.make(shape, spread, scale)
        for *_, reduction in alike:
            rows.append({"shape": shape, "spread": spread, **_contest(device, contestants, work, reduction)})
            report(rows[-1])
    results = {
        "hardware": _hardware(device),
        "versions": {"Python": platform.python_version()}
        | {peer.module: importlib.import_module(peer.module).__version__ for peer in contestants},
        "scale": scale,
        "rows": rows,
    }
    if device == "cpu":
        shapes = dict.fromkeys(shape for shape, *_ in cases)
        results["growth"] = {shape: _growth(contestants[:2], shape, scale) for shape in shapes}
        results["small_call_seconds"] = _small_call()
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
    return {
        "reduction": reduction,
        "seconds": _best_times(ready, ROUNDS[device]),
        "answers": answers,
        "peak_bytes": _peak_bytes(device, ready["scatter_ref"].run),
        "output_bytes": work.target.nbytes,
        "index_bytes": work.index.nbytes,
    }


def _best_times(ready: dict[str, peers.Prepared], rounds: int) -> dict[str, float]:
    """The peers take turns, so that a disturbance falls on all of them."""
    times: dict[str, list[float]] = {name: [] for name in ready}
    for _ in range(rounds):
        for name, prepared in ready.items():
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


def _growth(contestants: list[Peer], shape: str, scale: float) -> dict[str, float]:
    """How many times longer a uniform add takes when the updates and the target both grow."""
    times = []
    for factor in (1, GROWTH):
        work = workloads.make(shape, "uniform", scale * factor)
        ready = {peer.name: prepared for peer in contestants if (prepared := peer.prepare(work, "add"))}
        times.append(_best_times(ready, 3 if factor == 1 else 2))
    return {name: round(times[1][name] / small, 1) for name, small in times[0].items()}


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
