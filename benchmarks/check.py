"""Time `check` on ten million updates, beside our op on the same data: python -m benchmarks.check

Each time is the best of a few runs, and includes the verdict's text, with its cause or its doubt.
"""

import importlib.util
import platform
import timeit
from collections.abc import Iterator
from functools import partial

import numpy as np

import scatter_ref as sr
from scatter_ref.core.arrays import Array

UPDATES = 10_000_000
TARGETS = [(100,), (1_000_000,), (20_000, 100)]
RUNS = 5


def outputs(x: Array, index: Array, src: Array) -> Iterator[Array]:
    """A legal result in another order, and one that loses updates."""
    yield sr.torch.index_add(x, 0, index[::-1], src[::-1])
    racing = x.copy()
    racing[index] += src
    yield racing


def outcome(x: Array, index: Array, src: Array, actual: Array) -> str:
    verdict = sr.check("torch.index_add", x, 0, index, src, actual=actual)
    str(verdict)
    if verdict:
        return "legal" if verdict.conclusive else "legal, not conclusive"
    return ", ".join(verdict.causes) or "no cause"


def best(function: partial[object]) -> float:
    return min(timeit.repeat(function, number=1, repeat=RUNS))


def main() -> None:
    print(f"Seconds for {UPDATES:,} float32 updates; {platform.machine()}, NumPy {np.__version__}")
    rng = np.random.default_rng(0)
    for compiled in [False, True] if importlib.util.find_spec("numba") else [False]:
        print("With the compiled loops" if compiled else "With NumPy alone")
        for shape in TARGETS:
            x = rng.standard_normal(shape, np.float32)
            src = rng.standard_normal((UPDATES // x[0].size, *shape[1:]), np.float32)
            index = rng.integers(0, len(x), len(src))
            with sr.options(compiled=compiled):
                op = best(partial(sr.torch.index_add, x, 0, index, src))
                print(f"  target {shape}: the op {op:.3f}")
                for actual in outputs(x, index, src):
                    check = partial(outcome, x, index, src, actual)
                    seconds = best(check)
                    print(f"    check {seconds:.3f}, {seconds / op:4.1f} times the op ({check()})")


if __name__ == "__main__":
    main()
