"""The speed targets, and how a run compares with them. The command and the speed page both use this."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .workloads import REDUCTIONS, SHAPES

Row = dict[str, Any]
Results = dict[str, Any]

RECORDS = Path(__file__).parent / "results"
OURS, ATOMIC = "scatter_ref", "scatter_ref, atomic"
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
    """Every figure should be at least `limit`, or with `at_most`, no more than it."""

    device: str
    quantity: str
    limit: float
    figures: Figures
    at_most: bool = False

    @property
    def goal(self) -> str:
        return f"at {'most' if self.at_most else 'least'} {self.limit:g}"

    def assess(self, results: Results | None) -> tuple[str, str]:
        """The range of the figures, and the verdict."""
        figures = dict(self.figures(results)) if results else {}
        if not figures:
            return "", "not measured"
        missed = [name for name, x in figures.items() if (x > self.limit if self.at_most else x < self.limit)]
        ends = dict.fromkeys(rounded(end(figures.values())) for end in (min, max))
        return " to ".join(ends), f"missed on {'; '.join(missed)}" if missed else "met"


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


def _slowdowns_on_elements(results: Results) -> Iterator[tuple[str, float]]:
    return ((name, 1 / x) for name, x in _speedups(OURS, ["NumPy"], ["elements"], ["add", "max"])(results))


def _extra_megabytes(results: Results) -> Iterator[tuple[str, float]]:
    return ((case_name(row), (row["peak_bytes"] - row["output_bytes"]) / 1e6) for row in results["rows"])


def _growth(results: Results) -> Iterator[tuple[str, float]]:
    return ((shape, ratios[OURS]) for shape, ratios in results["growth"].items())


TARGETS = [
    Target(
        "cpu",
        "Speed-up over `np.ufunc.at`: add and max, on rows and along an axis",
        4,
        _speedups(OURS, ["NumPy"], ["rows", "axis"], ["add", "max"]),
    ),
    Target(
        "cpu", "Time over that of `np.ufunc.at`: add and max, on elements", 1.5, _slowdowns_on_elements, True
    ),
    Target("cpu", "Speed-up over `onnx.reference`, along an axis", 100, _speedups(OURS, ["onnx.reference"])),
    Target("cpu", "Peak memory beyond the output, in MB", 64, _extra_megabytes, True),
    Target("cpu", "Growth of the time at ten times the size", 12, _growth, True),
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
