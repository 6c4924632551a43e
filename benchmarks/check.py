"""Time `check` on ten million updates, beside `np.add.at` on the same data: python -m benchmarks.check"""

import platform
import time
from collections.abc import Callable

import numpy as np

from scatter_ref.checking import check
from scatter_ref.core.arrays import Array

UPDATES = 10_000_000


def timed(function: Callable[..., object], *args: object) -> tuple[object, float]:
    start = time.process_time()
    return function(*args), time.process_time() - start


def report(x: Array, index: Array, src: Array, actual: Array) -> str:
    verdict = check("torch.index_add", x, 0, index, src, actual=actual)
    str(verdict)
    return "legal" if verdict else ", ".join(verdict.causes) or "no cause"


def main() -> None:
    print(f"CPU seconds for {UPDATES:,} float32 updates; {platform.machine()}, NumPy {np.__version__}")
    rng = np.random.default_rng(0)
    for shape in [(100,), (1_000_000,), (20_000, 100)]:
        x = rng.standard_normal(shape, np.float32)
        src = rng.standard_normal((UPDATES // x[0].size, *shape[1:]), np.float32)
        index = rng.integers(0, len(x), len(src))
        backwards, racing = x.copy(), x.copy()
        _, peer = timed(np.add.at, x.copy(), index, src)
        np.add.at(backwards, index[::-1], src[::-1])
        racing[index] += src
        print(f"target {shape}: np.add.at {peer:.2f}")
        for actual in (backwards, racing):
            outcome, seconds = timed(report, x, index, src, actual)
            print(f"  check {seconds:.2f} ({outcome})")


if __name__ == "__main__":
    main()
