"""A large target as a map of how often each destination is hit."""

import math

import numpy as np

from ...core.arrays import Array, position_of
from ...words.story import Story
from ...words.wording import has_prose, joined, say
from ..layout import Region, column, label, prose, row, wrap
from ..metrics import text_width
from ..scene import Box, Text

_TILE = 16
_MOST_ROWS = 12
_MOST_COLUMNS = 20


def heatmap(story: Story, width: float) -> Region:
    plan, (axes, counts) = story.plan, _load(story)
    shape, counts = counts.shape, counts.reshape(-1)
    is_whole = len(axes) == plan.target.ndim
    unit = "cell" if is_whole else "position"
    left = math.ceil(text_width(str(counts.size), 12)) + 8
    most_columns = max(4, min(_MOST_COLUMNS, int((width - left) // _TILE)))
    if len(shape) == 1:
        # A vector is cut into lines, like text.
        per_tile = math.ceil(counts.size / (_MOST_ROWS * most_columns))
        per_line = per_tile * most_columns
        matrix = np.pad(counts, (0, -counts.size % per_line), constant_values=-1).reshape(-1, per_line)
        steps, label_scale = (1, per_tile), per_line
    else:
        matrix = counts.reshape(-1, shape[-1])
        steps, label_scale = (math.ceil(len(matrix) / _MOST_ROWS), math.ceil(shape[-1] / most_columns)), 1
    tiles = matrix
    for axis, step in enumerate(steps):
        tiles = np.maximum.reduceat(tiles, np.arange(0, matrix.shape[axis], step), axis=axis)
    bands = _bands(tiles)
    top = 0 if len(shape) == 1 else 18
    region = Region(left + tiles.shape[1] * _TILE, top + len(tiles) * _TILE)
    for (r, c), count in np.ndenumerate(tiles):
        if count >= 0:
            fill = next(colour for colour, _, high in bands if count <= high)
            region.add(Box(left + c * _TILE, top + r * _TILE, _TILE - 1, _TILE - 1, None, fill, 0))
    for r in range(0, len(tiles), 2):
        region.add(
            Text(left - 6, top + (r + 0.5) * _TILE, str(r * steps[0] * label_scale), 12, "muted", "end")
        )
    if top:
        region.add(Text(left, 8, "0", 12, "muted"))
        if tiles.shape[1] * _TILE > text_width(f"0 {shape[-1]}", 12):
            region.add(Text(region.width - 1, 8, str(shape[-1] - 1), 12, "muted", "end"))
    if story.collision is not None:
        position = position_of(story.collision, plan.target.shape)
        flat = int(np.ravel_multi_index([position[axis] for axis in axes], shape))
        r, c = (p // step for p, step in zip(divmod(flat, matrix.shape[1]), steps, strict=True))
        region.add(
            Box(left + c * _TILE - 1, top + r * _TILE - 1, _TILE + 1, _TILE + 1, "orange", None, 2, 2.5)
        )
    room = min(width, max(region.width, 220))
    key = wrap((_swatch(*band) for band in bands), room, gap=12, leading=2)
    word, notes = story.panel.axis_word, []
    if not is_whole:
        notes.append(say("map.positions", axis=f"{word} {', '.join(map(str, axes))}"))
    if steps != (1, 1):
        notes.append(say(f"map.busiest {unit}", count=steps[0] * steps[1]))
    if len(axes) > 1:
        notes.append(say("map.rows", axis=f"{word} {axes[-1]}"))
    if story.collision is not None:
        notes.append(say("map.outline"))
    title = say(f"map.reads per {unit}" if plan.is_gather else f"map.writes per {unit}")
    heading = label(title, 13, bold=True) if has_prose() else None
    return column([heading, region, key, prose(joined(notes), room, 12)], gap=5)


def _load(story: Story) -> tuple[list[int], Array]:
    """The axes that tell destinations apart, and the writes to each destination."""
    plan = story.plan
    counts = story.trace.grouped.load_map()
    chosen = plan.address.indexed_axes
    if not chosen or plan.is_flat:
        whole = np.broadcast_to(counts, plan.address.target_shape).reshape(plan.target.shape)
        return list(range(whole.ndim)), whole
    axes = [d for d in range(counts.ndim) if d in chosen or (counts != counts.take([0], d)).any()]
    return axes, counts[tuple(slice(None) if d in axes else 0 for d in range(counts.ndim))]


def _bands(tiles: Array) -> list[tuple[str, int, int]]:
    """Shades, each with its least and greatest count. The tiles that are hit are split about evenly."""
    hit = tiles[tiles > 0]
    tops = np.unique(np.quantile(hit, [1 / 3, 2 / 3, 1], method="lower")).tolist() if hit.size else []
    ranges = [(int(hit[hit > below].min()), top) for below, top in zip([0, *tops], tops, strict=False)]
    return [("shade", 0, 0), *((f"heat-{level}", *counts) for level, counts in enumerate(ranges, 1))]


def _swatch(colour: str, low: int, high: int) -> Region:
    tile = Region(12, 12).add(Box(0, 0, 12, 12, "line", colour, 0, 0.5))
    counts = f"{low:,}" if low == high else f"{low:,}–{high:,}"
    return row([tile, label(counts, 12, "muted")], gap=5, align=0.5)
