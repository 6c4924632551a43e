"""Plain-loop definitions of Paddle's ops."""

from ..core.arrays import Array


def scatter(x: Array, index: Array, updates: Array, overwrite: bool = True) -> Array:
    out = x.copy()
    if not overwrite:
        for row in index.flat:
            out[row] = 0
    for i, row in enumerate(index.flat):
        if overwrite:
            out[row] = updates[i]
        else:
            out[row] += updates[i]
    return out
