"""What happens to a negative or out-of-range index."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .arrays import Array
from .rules import Fault, Rule, rule, subscript

Action = Literal["refuse", "drop", "clip", "modulo"]


@dataclass(frozen=True)
class Bounds:
    """With `wrap`, a negative index first has the axis size added. `below` and `above` then apply to an
    index that is still off either end. A dropped update is skipped, and a dropped read gives the plan's fill.
    """

    wrap: bool
    below: Action
    above: Action

    @property
    def rule(self) -> Rule[...]:
        """The rule that a refused index breaks."""
        if self.below != "refuse":
            return index_below_size
        return index_in_signed_range if self.wrap else index_in_range

    def accepted(self, size: int, extent: int) -> tuple[int | None, int | None]:
        """The least and greatest index that is not refused, or None where there is no such limit."""
        low = -size if self.wrap else 0
        return (low if self.below == "refuse" else None, size - extent if self.above == "refuse" else None)

    def resolve(self, index: Array, size: int, extent: int) -> tuple[Array, Array]:
        """Give, in int64, the start of each window of `extent` cells, and whether it is kept.

        Under "modulo" the caller wraps each cell of the window, so the start is only reduced here.
        """
        # Most indices are in range, and to see that costs a tenth of the passes below.
        if index.size and int(index.min()) >= 0 and int(index.max()) <= size - max(extent, 1):
            return index.astype(np.int64, copy=False), np.ones(index.shape, bool)
        if index.dtype == np.uint64 and self.above == "modulo":
            index = index % np.uint64(max(size, 1))
        elif index.dtype == np.uint64:
            index = np.minimum(index, np.uint64(np.iinfo(np.int64).max))
        start = index.astype(np.int64)
        if self.above == "modulo":
            return start % max(size, 1), np.full(start.shape, size > 0)
        if self.wrap:
            start = start + size * (start < 0).astype(np.int64)
        last = size - extent
        kept = ((start >= 0) | (self.below == "clip")) & ((start <= last) | (self.above == "clip"))
        return np.clip(start, 0, max(last, 0)), kept & (last >= 0)


STRICT = Bounds(False, "refuse", "refuse")
WRAP = Bounds(True, "refuse", "refuse")
DROP = Bounds(False, "drop", "drop")
CLIP = Bounds(False, "clip", "clip")
MODULO = Bounds(False, "modulo", "modulo")


def _outside(
    name: str, position: tuple[int, ...], value: int, axis: str, low: int | None, high: int | None
) -> Fault | None:
    if (low is None or value >= low) and (high is None or value <= high):
        return None
    if high is not None and high < 0:
        allowed = "has no room for it"
    else:
        allowed = f"takes indices up to {high}" if low is None else f"takes indices from {low} to {high}"
    return Fault(name, f"{subscript(name, position)} is {value}, but {axis} {allowed}", position)


index_in_range = rule("index-in-range", "Each value of `{index}` is from 0 to n - 1, for an axis of size n.")(
    _outside
)
index_in_signed_range = rule(
    "index-in-range", "Each value of `{index}` is from -n to n - 1, for an axis of size n."
)(_outside)
index_below_size = rule("index-in-range", "Each value of `{index}` is at most n - 1, for an axis of size n.")(
    _outside
)
