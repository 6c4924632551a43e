"""Time `check` on ten million updates, beside our op on the same data: python -m benchmarks.check

Each time is the best of a few runs. The verdict alone is what a passing test pays. Its text also searches for
a doubt, or for the cause of a failure. The op and the check run on the same path: NumPy's, then the compiled.
"""

import importlib.util
import platform
import timeit
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import scatter_ref as sr
from scatter_ref.checking import Verdict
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


def outcome(check: Callable[[], Verdict]) -> str:
    verdict = check()
    str(verdict)
    if verdict:
        return "legal" if verdict.conclusive else "legal, not conclusive"
    return ", ".join(verdict.causes) or "no cause"


def best(function: Callable[[], object]) -> float:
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
                    check = partial(sr.check, "torch.index_add", x, 0, index, src, actual=actual)
                    alone, told = best(check), best(partial(outcome, check))
                    print(
                        f"    check {alone:.3f}, {alone / op:4.1f} times the op;"
                        f" with its text {told:.3f}, {told / op:4.1f} times ({outcome(check)})"
                    )


if __name__ == "__main__":
    main()
