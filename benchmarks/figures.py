"""How long a figure takes, from the call to the SVG: `python -m benchmarks.figures`."""

import io
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

import scatter_ref as sr
from scatter_ref.catalog import OPS
from scatter_ref.draw import WIDE, Scene
from scatter_ref.draw.scene import Box, Text
from scatter_ref.draw.svg import to_svg
from scatter_ref.illustrating.legends import legend_of

FIGURE_TARGET, MILLION_TARGET, EMBEDDING_TARGET = 0.150, 3.0, 1.0
WORDS, FEATURES, TOKENS = 50_257, 768, 8192


def seconds(work: Callable[[], object]) -> float:
    """The best of three runs."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def with_artists(scene: Scene) -> None:
    """The peer: only the scene's cells and text, painted in matplotlib's usual way."""
    figure = Figure((scene.width / 72, scene.height / 72), dpi=72)
    for item in scene.items:
        if isinstance(item, Box):
            figure.add_artist(Rectangle((item.x, item.y), item.width, item.height, transform=None))
        elif isinstance(item, Text):
            figure.text(item.x / scene.width, item.y / scene.height, item.text, parse_math=False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(io.BytesIO(), format="svg")


def million_updates(op: str, shape: tuple[int, ...], index_shape: tuple[int, ...]) -> Callable[[], str]:
    rng = np.random.default_rng(0)
    index = rng.integers(shape[0], size=index_shape)
    updates = rng.random(index_shape[:1] + shape[1:], np.float32)
    assert updates.size == 1_000_000
    return lambda: to_svg(sr.explain(op, np.zeros(shape, np.float32), 0, index, updates).scene("flow", WIDE))


def embedding_rows() -> list[tuple[str, float, float | None]]:
    """The gradient of an embedding table, from tokens that repeat as words do."""
    rng = np.random.default_rng(0)
    tokens = rng.choice(WORDS, TOKENS, p=(often := 1 / np.arange(1, WORDS + 1)) / often.sum())
    table, gradients = (
        np.zeros((WORDS, FEATURES), np.float32),
        rng.normal(size=(TOKENS, FEATURES)).astype("f"),
    )

    def explained() -> None:
        explanation = sr.explain("torch.index_add", table, 0, tokens, gradients)
        str(explanation)
        to_svg(explanation.scene("flow", WIDE))

    name = f"An embedding gradient, {TOKENS:,} rows into {WORDS:,} by {FEATURES}, with findings and text"
    peer = seconds(lambda: np.add.at(table.copy(), tokens, gradients))
    return [
        (name, seconds(explained), EMBEDDING_TARGET),
        ("Peer: np.add.at on a copy, unexplained", peer, None),
    ]


def main() -> int:
    ours = [seconds(lambda op=op: legend_of(op).to_bytes("svg")) for op in OPS.values()]
    peers = [seconds(partial(with_artists, legend_of(op).scene(WIDE))) for op in OPS.values()]
    rows = [
        (f"A legend, median of {len(ours)}", statistics.median(ours), FIGURE_TARGET),
        ("The slowest legend", max(ours), None),
        ("Peer: the same cells and text as matplotlib artists, median", statistics.median(peers), None),
    ]
    for op, shape, index_shape in [
        ("torch.scatter", (100_000,), (1_000_000,)),
        ("torch.scatter_add", (100_000,), (1_000_000,)),
        ("torch.index_add", (5_000, 50), (20_000,)),
    ]:
        rows.append(
            (f"A million updates, {op}", seconds(million_updates(op, shape, index_shape)), MILLION_TARGET)
        )
    rows += embedding_rows()
    print("| Explained and drawn as SVG | Time | Target |\n|---|--:|--:|")
    for name, taken, target in rows:
        goal = "" if target is None else f"{target * 1000:.0f} ms" + " (missed)" * (taken > target)
        print(f"| {name} | {taken * 1000:.0f} ms | {goal} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
