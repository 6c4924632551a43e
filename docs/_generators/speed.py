"""The figures of speed.md, from the results that `python -m benchmarks --record` saved."""

from functools import partial

from benchmarks.measure import ROUNDS, ROUNDS_WHEN_GROWN, RUNS_IN_A_TURN
from benchmarks.peers import REFERENCE_SHARE
from benchmarks.targets import (
    NUMPY_ONLY,
    ONE_PASS,
    OURS,
    RIGHT,
    TARGETS,
    Results,
    Row,
    case_name,
    growth,
    recorded,
    rounded,
)
from benchmarks.workloads import HOT_UPDATES, SHAPES, ZIPF_EXPONENT, sizes
from scatter_ref.backends.compiled.loading import LEAST_SIZE, PATIENCE
from scatter_ref.draw import Scene

from .myst import blocks, table
from .speed_plot import ratio_plot

CALLS = {
    "elements": "`torch.scatter_add`, `scatter_reduce`, `scatter`",
    "rows": "`torch.index_add`, `index_reduce`, `index_copy`",
    "axis": "as for elements, along axis 1",
    "pairs": "`tf.tensor_scatter_nd_add`, `_max`, `_update`",
}


def _cpu() -> Results:
    results = recorded("cpu")
    assert results is not None
    return results


def targets() -> str:
    rows = [[t.device.upper(), t.quantity, t.goal, *t.assess(recorded(t.device))] for t in TARGETS]
    return table(["Device", "Quantity", "Target", "Measured", "Verdict"], rows, "compact")


def workloads() -> str:
    rows = [
        [shape, *(" × ".join(f"{n:,}" for n in each) for each in sizes(shape, 1)), CALLS[shape]]
        for shape in SHAPES
    ]
    return blocks(
        [
            table(["Workload", "Updates", "Target", "Our ops for add, max and assign"], rows),
            "Data is standard normal float32. Indices are int64, which JAX narrows beforehand, and are "
            f"uniform or follow Zipf's law with exponent {ZIPF_EXPONENT}, in a random order. A time is the "
            f"best of {ROUNDS['cpu']} turns ({ROUNDS['gpu']} on a GPU, {ROUNDS_WHEN_GROWN} at the CPU's "
            f"larger size) of {RUNS_IN_A_TURN} wall-clock runs each, in one process, after a warm-up in "
            "which everything is compiled. Every time includes copying the target, and ours includes "
            "all validation. `onnx.reference` loops in Python, so it runs on "
            f"1/{round(1 / REFERENCE_SHARE)} of the rows and its time is scaled up.",
        ]
    )


def cpu() -> str:
    return _section("cpu", _cpu())


def gpu() -> str:
    results = recorded("gpu")
    return _section("gpu", results) if results else "**Not measured.** No run on a GPU has been recorded."


def _names(results: Results) -> list[str]:
    return list(dict.fromkeys(name for row in results["rows"] for name in row["answers"]))


def _section(device: str, results: Results) -> str:
    names = _names(results)
    rows = [
        [case_name(row), *(_time(row, name) for name in names), f"{row['peak_bytes'] / 1e6:,.0f}"]
        for row in results["rows"]
    ]
    versions = ", ".join(f"{name} {version}" for name, version in results["versions"].items())
    return blocks(
        [
            f"Measured on {results['hardware']}, with {versions}.",
            f"```{{generated-scene}} speed.{device}_plot\n"
            ":caption: Each peer's time over that of scatter_ref. Right of 1, scatter_ref is faster.\n```",
            ":::{dropdown} Every time, in milliseconds",
            table(["Case", *names, "Our peak, MB"], rows, align="--:"),
            "† Legal, but not the answer of index order.",
            ":::",
        ]
    )


def _time(row: Row, name: str) -> str:
    answer = row["answers"].get(name, "")
    if answer not in RIGHT:
        return answer
    return rounded(row["seconds"][name] * 1e3) + (" †" if answer == "reordered" else "")


def choice() -> str:
    seconds = _cpu()["first_call_seconds"]
    return (
        f"Loading the first loop takes {seconds['cached']:.1f} s from the cache on disk, and "
        f"{seconds['cold']:.1f} s if it has to be compiled. So a process stays on NumPy until its large "
        f"calls of one kind add up to {PATIENCE // 10**6} million updates, which a single call can do. "
        f"A call is large from {LEAST_SIZE:,} updates. Smaller ones, and `import scatter_ref`, "
        "never load Numba."
    )


def passes() -> str:
    def ratios(row: Row, name: str) -> list[str]:
        return [rounded(row[key][name] / row[key][ONE_PASS]) for key in ("seconds", "grown_seconds")]

    head = ["Case", "One pass, ms", "At 10×", OURS, "At 10×", "NumPy only", "At 10×"]
    rows = [
        [
            case_name(row),
            *(rounded(row[key][ONE_PASS] * 1e3) for key in ("seconds", "grown_seconds")),
            *ratios(row, OURS),
            *ratios(row, NUMPY_ONLY),
        ]
        for row in _cpu()["rows"]
    ]
    return blocks([":::{dropdown} Our time over that of one pass", table(head, rows, align="--:"), ":::"])


def hot_cell() -> str:
    names = [OURS, NUMPY_ONLY, "NumPy"]
    rows = [
        [case, *(f"{rounded(row['seconds'][name] * 1e3)} ({growth(row, name):.1f})" for name in names)]
        for case, row in _cpu()["hot_cell"].items()
    ]
    return blocks(
        [
            f"These send {HOT_UPDATES:,} updates to one cell through `ufunc.at`. Each time is in "
            "milliseconds, and beside it is how many times longer ten times as many take.",
            table(["Updates", *names], rows, align="--:"),
        ]
    )


def small_call() -> str:
    return f"A `torch.scatter_add` of four updates takes {_cpu()['small_call_seconds'] * 1e6:.0f} µs."


def plot(device: str, width: int) -> Scene:
    results = recorded(device)
    assert results is not None
    peers = [name for name in _names(results) if name not in (OURS, "onnx.reference")]
    return ratio_plot(results["rows"], peers, width)


cpu_plot, gpu_plot = partial(plot, "cpu"), partial(plot, "gpu")
