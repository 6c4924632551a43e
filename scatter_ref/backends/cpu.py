"""The NumPy back end."""

import numpy as np

from ..core.addressing import Address
from ..core.arrays import Array
from ..core.reductions import Reduction, combine


def first_outside(index: Array, low: int | None, high: int | None) -> tuple[int, ...] | None:
    bad = np.zeros(index.shape, bool)
    if low is not None:
        bad |= index < low
    if high is not None:
        bad |= index > high
    return tuple(map(int, np.unravel_index(bad.argmax(), bad.shape))) if bad.any() else None


def gather(source: Array, address: Address) -> Array:
    destinations = address.destinations()
    out = np.zeros(address.shape, source.dtype)
    out[destinations >= 0] = source.reshape(-1)[destinations[destinations >= 0]]
    return out


def scatter(
    out: Array, address: Address, values: Array, reduction: Reduction, backwards: bool = False
) -> None:
    """Apply the updates in rounds: every cell's first, then every cell's second, and so on."""
    cells = address.destinations().reshape(-1)
    values = np.broadcast_to(values, address.shape).reshape(-1)
    if backwards:
        cells, values = cells[::-1], values[::-1]
    order = np.argsort(cells, kind="stable")
    order = order[cells[order] >= 0]
    cells, values = cells[order], values[order]
    turn = np.arange(cells.size) - np.searchsorted(cells, cells)
    by_turn = np.argsort(turn, kind="stable")
    flat = out.reshape(-1)
    for chosen in np.split(by_turn, np.cumsum(np.bincount(turn))[:-1]):
        flat[cells[chosen]] = combine(flat[cells[chosen]].astype(values.dtype), values[chosen], reduction)
