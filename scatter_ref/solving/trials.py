"""Other inputs of the same shapes, on which rules that fit one example may part."""

from collections.abc import Collection, Iterator

import numpy as np

from ..core.arrays import Array
from .candidates import Inputs

ROUNDS = 4


def trials(inputs: Inputs, indices: Collection[str]) -> Iterator[Inputs]:
    """An index only ever holds its own entries, so that it stays in range. Small changes come first."""
    rng = np.random.default_rng(0)

    def changed(index: str, data: str) -> Inputs:
        return {name: _changed(a, index if name in indices else data, rng) for name, a in inputs.items()}

    for name in sorted(indices):
        for flat in (False, True):
            one = inputs[name].copy()
            rows = one.reshape(-1) if flat else one
            rows[min(1, len(rows) - 1)] = rows[0]
            yield {**inputs, name: one}
    yield {
        name: -a if a.ndim and a.dtype.kind in "if" and name not in indices else a
        for name, a in inputs.items()
    }
    for _ in range(ROUNDS):
        yield changed("same", "fresh")
        yield changed("shuffled rows", "shuffled rows")
        yield changed("shuffled", "shuffled")
        yield changed("repeated rows", "fresh")
        yield changed("repeated", "fresh")
    yield changed("first", "fresh")


def longer(inputs: Inputs) -> Iterator[Inputs]:
    """With every axis of one size made longer by its first entry."""
    for size in {size for array in inputs.values() for size in array.shape}:
        yield {
            name: np.pad(array, [(0, own == size) for own in array.shape], "wrap") if array.ndim else array
            for name, array in inputs.items()
        }


def _changed(array: Array, how: str, rng: np.random.Generator) -> Array:
    if not array.ndim or how == "same":
        return array
    if how == "fresh" and array.dtype != bool:
        # Distinct, so that no answer has to break a tie, and of both signs.
        values = rng.permutation(2 * array.size + 8)[: array.size] - array.size
        values = values + (values >= 0)
        return (values / 4 if array.dtype.kind == "f" else values).astype(array.dtype).reshape(array.shape)
    items = array if how.endswith("rows") else array.reshape(-1)
    if how == "first":
        order = np.zeros(len(items), int)
    elif how.startswith("repeated"):
        order = rng.integers(len(items), size=len(items))
    else:
        order = rng.permutation(len(items))
    return items[order].reshape(array.shape)
