"""The speed targets, and how a run compares with them. The command and the speed page both use this."""

import json
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .workloads import REDUCTIONS, SHAPES

Row = dict[str, Any]
Results = dict[str, Any]

RECORDS = Path(__file__).parent / "results"
OURS, ATOMIC, NUMPY_ONLY = "scatter_ref", "scatter_ref, atomic", "scatter_ref, NumPy only"
ONE_PASS = "One pass"
CPU_PEERS = ["NumPy", "PyTorch", "JAX", "onnxruntime"]
RIGHT = ("identical", "reordered")


def record_path(device: str) -> Path:
    return RECORDS / f"scatter-{device}.json"


def recorded(device: str) -> Results | None:
    path = record_path(device)
    return json.loads(path.read_text("utf-8")) if path.exists() else None


def case_name(row: Row) -> str:
    return f"{row['shape']}, {row['spread'].replace('zipf', 'Zipf')}, {row['reduction']}"


Figures = Callable[[Results], Iterator[tuple[str, float]]]


@dataclass(frozen=True)
class Target:
    """Every figure should be at least `limit`, or with `at_most`, no more than it. None only reports them."""

    device: str
    quantity: str
    limit: float | None
    figures: Figures
    at_most: bool = False

    @property
    def goal(self) -> str:
        if self.limit is None:
            return "none"
        return f"at {'most' if self.at_most else 'least'} {self.limit:g}"

    def assess(self, results: Results | None) -> tuple[str, str]:
        """The range of the figures, and the verdict."""
        figures = dict(self.figures(results)) if results else {}
        if not figures:
            return "", "not measured"
        span = " to ".join(dict.fromkeys(rounded(end(figures.values())) for end in (min, max)))
        if self.limit is None:
            return span, ""
        missed = [name for name, x in figures.items() if (x > self.limit if self.at_most else x < self.limit)]
        return span, f"missed on {'; '.join(missed)}" if missed else "met"


def rounded(x: float) -> str:
    return f"{x:,.0f}" if x >= 100 else f"{x:.1f}" if x >= 10 else f"{x:.2f}"


def _speedups(
    ours: str, rivals: list[str], shapes: Sequence[str] = SHAPES, reductions: Sequence[str] = REDUCTIONS
) -> Figures:
    """The best rival's time over ours. A rival with a wrong answer does not count."""

    def figures(results: Results) -> Iterator[tuple[str, float]]:
        for row in results["rows"]:
            times = [row["seconds"][name] for name in rivals if row["answers"].get(name) in RIGHT]
            if times and row["shape"] in shapes and row["reduction"] in reductions:
                yield case_name(row), min(times) / row["seconds"][ours]

    return figures


def _mean(each: Figures) -> Figures:
    def figures(results: Results) -> Iterator[tuple[str, float]]:
        if ratios := [x for _, x in each(results)]:
            yield "the mean", statistics.geometric_mean(ratios)

    return figures


def _passes(key: str) -> Figures:
    return lambda results: ((case_name(row), row[key][OURS] / row[key][ONE_PASS]) for row in results["rows"])


def _slowdowns_on_elements(results: Results) -> Iterator[tuple[str, float]]:
    speedups = _speedups(NUMPY_ONLY, ["NumPy"], ["elements"], ["add", "max"])
    return ((name, 1 / x) for name, x in speedups(results))


def _extra_megabytes(results: Results) -> Iterator[tuple[str, float]]:
    return ((case_name(row), (row["peak_bytes"] - row["output_bytes"]) / 1e6) for row in results["rows"])


def growth(row: Row, name: str) -> float:
    return row["grown_seconds"][name] / row["seconds"][name]


def uniform_adds(results: Results) -> dict[str, Row]:
    return {r["shape"]: r for r in results["rows"] if (r["spread"], r["reduction"]) == ("uniform", "add")}


def _growths(rows: Callable[[Results], dict[str, Row]]) -> Figures:
    """Of the path that grows more."""
    return lambda results: (
        (name, max(growth(row, OURS), growth(row, NUMPY_ONLY))) for name, row in rows(results).items()
    )


TARGETS = [
    Target("cpu", "Speed-up over the fastest peer: geometric mean", 1.2, _mean(_speedups(OURS, CPU_PEERS))),
    Target("cpu", "Speed-up over the fastest peer: each case", 0.9, _speedups(OURS, CPU_PEERS)),
    Target("cpu", "Time over that of one pass", None, _passes("seconds")),
    Target("cpu", "Time over that of one pass, at ten times the size", None, _passes("grown_seconds")),
    Target(
        "cpu",
        "NumPy only: speed-up over the fastest peer, geometric mean",
        None,
        _mean(_speedups(NUMPY_ONLY, CPU_PEERS)),
    ),
    Target(
        "cpu",
        "NumPy only: speed-up over `np.ufunc.at`, add and max on rows and along an axis",
        4,
        _speedups(NUMPY_ONLY, ["NumPy"], ["rows", "axis"], ["add", "max"]),
    ),
    Target(
        "cpu",
        "NumPy only: time over that of `np.ufunc.at`, add and max on elements",
        1.5,
        _slowdowns_on_elements,
        True,
    ),
    Target(
        "cpu",
        "NumPy only: speed-up over `onnx.reference`, along an axis",
        100,
        _speedups(NUMPY_ONLY, ["onnx.reference"]),
    ),
    Target("cpu", "Peak memory beyond the output, in MB", 64, _extra_megabytes, True),
    Target("cpu", "Growth of the time at ten times the size", 12, _growths(uniform_adds), True),
    Target("cpu", "The same, for the worst inputs", 12, _growths(lambda results: results["hot_cell"]), True),
    Target(
        "gpu",
        "Ordered: speed-up over PyTorch with deterministic algorithms",
        1.5,
        _speedups(OURS, ["PyTorch, deterministic"]),
    ),
    Target(
        "gpu",
        "Atomic: speed-up over the best of PyTorch, CuPy and JAX",
        1,
        _speedups(ATOMIC, ["PyTorch", "CuPy", "JAX"]),
    ),
]
