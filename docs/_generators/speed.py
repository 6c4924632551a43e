"""The figures of speed.md, from the results that `python -m benchmarks --record` saved."""

import base64
import math

from benchmarks.measure import ROUNDS
from benchmarks.peers import REFERENCE_SHARE
from benchmarks.targets import OURS, RIGHT, TARGETS, Results, Row, case_name, recorded, rounded
from benchmarks.workloads import SHAPES, ZIPF_EXPONENT, sizes
from scatter_ref.draw.paint import to_bytes
from scatter_ref.draw.palette import HUES
from scatter_ref.draw.scene import Box, Item, Scene, Text, line

from .myst import blocks, table

CALLS = {
    "elements": "`torch.scatter_add`, `scatter_reduce`, `scatter`",
    "rows": "`torch.index_add`, `index_reduce`, `index_copy`",
    "axis": "as for elements, along axis 1",
    "pairs": "`tf.tensor_scatter_nd_add`, `_max`, `_update`",
}
WIDTH, LEFT, TOP, PITCH = 680, 170, 44, 19
MARK = 15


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
            f"best of {ROUNDS['cpu']} wall-clock runs ({ROUNDS['gpu']} on a GPU) after a warm-up, with the "
            "peers taking turns in one process. Every time includes copying the target, and ours includes "
            "all validation. `onnx.reference` loops in Python, so it runs on "
            f"1/{round(1 / REFERENCE_SHARE)} of the rows and its time is scaled up.",
        ]
    )


def cpu() -> str:
    return _section(_cpu())


def gpu() -> str:
    results = recorded("gpu")
    return _section(results) if results else "**Not measured.** No run on a GPU has been recorded."


def _section(results: Results) -> str:
    names = list(dict.fromkeys(name for row in results["rows"] for name in row["answers"]))
    rows = [
        [case_name(row), *(_time(row, name) for name in names), f"{row['peak_bytes'] / 1e6:,.0f}"]
        for row in results["rows"]
    ]
    versions = ", ".join(f"{name} {version}" for name, version in results["versions"].items())
    return blocks(
        [
            f"Measured on {results['hardware']}, with {versions}.",
            _picture(
                _plot(results["rows"], [name for name in names if name not in (OURS, "onnx.reference")])
            ),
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


def growth() -> str:
    ratios = _cpu()["growth"]
    rows = [[name, *(f"{each[name]:.1f}" for each in ratios.values())] for name in (OURS, "NumPy")]
    return table(["Growth of the time", *ratios], rows, align="--:")


def small_call() -> str:
    return f"A `torch.scatter_add` of four updates takes {_cpu()['small_call_seconds'] * 1e6:.0f} µs."


def _plot(rows: list[Row], peers: list[str]) -> Scene:
    """Each peer's time over ours, on a log scale."""
    ratios = [
        {
            name: row["seconds"][name] / row["seconds"][OURS]
            for name in peers
            if row["answers"].get(name) in RIGHT
        }
        for row in rows
    ]
    powers = [math.log2(ratio) for each in ratios for ratio in each.values()]
    low, high = math.floor(min(-1, *powers)), math.ceil(max(1, *powers))

    def x(power: float) -> float:
        return LEFT + 16 + (WIDTH - LEFT - 40) * (power - low) / (high - low)

    items: list[Item] = []
    marks: list[Item] = []
    bottom = TOP
    for row, each in zip(rows, ratios, strict=True):
        lanes = _lanes({name: x(math.log2(ratio)) for name, ratio in each.items()})
        height = PITCH + MARK * (len(lanes) - 1)
        if row["spread"] == "zipf":
            items.append(Box(4, bottom, WIDTH - 8, height, fill="shade", radius=0))
        items.append(line((4, bottom), (WIDTH - 4, bottom), stroke="line", weight=0.5))
        items.append(Text(LEFT - 6, bottom + height / 2, case_name(row), 12, anchor="end", mono=False))
        for number, lane in enumerate(lanes):
            for name, at in lane.items():
                marks += _mark(at, bottom + PITCH / 2 + MARK * number, peers.index(name), name)
        bottom += height
    for power in range(low, high + 1):
        label = f"{2**power}" if power >= 0 else f"1/{2**-power}"
        items.append(line((x(power), TOP), (x(power), bottom), stroke="line" if power else "ink"))
        items.append(Text(x(power), bottom + 12, label, 12, "muted", "middle", mono=False))
    items += marks
    left = 18.0
    for number, name in enumerate(peers):
        key = Text(left + 13, 20, name, 12, mono=False)
        items += [*_mark(left, 20, number, name), key]
        left += key.width + 38
    caption = "The peer's time over that of scatter_ref. Right of 1, scatter_ref is faster."
    items.append(Text(WIDTH - 16, bottom + 34, caption, 12, "muted", "end", mono=False))
    slower = [f"{name} in {sum(each.get(name, 0) > 1 for each in ratios)}" for name in peers]
    alt = f"Of {len(rows)} cases, scatter_ref is faster than {', '.join(slower)}. A table has each time."
    return Scene(WIDTH, bottom + 52, tuple(items), alt)


def _lanes(places: dict[str, float]) -> list[dict[str, float]]:
    """A mark that would hide another goes on a line below it."""
    lanes: list[dict[str, float]] = [{}]
    for name, at in places.items():
        free = [lane for lane in lanes if all(abs(at - other) >= MARK for other in lane.values())]
        if free:
            free[0][name] = at
        else:
            lanes.append({name: at})
    return lanes


def _mark(x: float, y: float, number: int, name: str) -> list[Item]:
    letter = name.rpartition(" ")[2][0].upper()
    return [
        Box(x - MARK / 2, y - MARK / 2, MARK, MARK, HUES[number], f"{HUES[number]}-fill", radius=MARK / 2),
        Text(x, y, letter, 10, anchor="middle", bold=True),
    ]


def _picture(scene: Scene) -> str:
    images = [
        f'<img class="only-{theme}" alt="{scene.alt}" '
        f'src="data:image/svg+xml;base64,{base64.b64encode(to_bytes(scene, "svg", theme)).decode()}">'
        for theme in ("light", "dark")
    ]
    return "\n".join(["```{raw} html", *images, "```"])
