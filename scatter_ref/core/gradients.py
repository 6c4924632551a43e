"""The backward pass of any op, worked out from its plan."""

import numpy as np

from .arrays import Array
from .reductions import Reduction
from .trace import Cell, Trace


def gradients(trace: Trace, upstream: Array, reward_losers: bool = False) -> tuple[Array, Array | None]:
    """The gradients of `sum(upstream * result)` for the target and for the updates, which a gather lacks.

    With `reward_losers`, an overwritten update gets the gradient of its cell too, as in some frameworks.
    """
    plan = trace.plan
    upstream = np.asarray(upstream, np.float64).reshape(-1)
    if plan.updates is None:
        read = trace.destinations >= 0
        sums = np.bincount(trace.destinations[read], upstream[read], plan.target.size)
        return sums.reshape(plan.target.shape), None
    for_target, for_updates = upstream.copy(), np.zeros(plan.updates.array.size)
    scale = float(plan.scale.array) if plan.scale else 1.0
    for flat in np.flatnonzero(trace.counts).tolist():
        cell = trace.cell(flat)
        of_old, of_updates = _slopes(cell, plan.reduction)
        if reward_losers and plan.reduction.kind == "assign":
            of_updates[:] = 1
        for_target[flat] *= of_old
        np.add.at(for_updates, trace.source_of(cell.elements), upstream[flat] * scale * of_updates)
    return for_target.reshape(plan.target.shape), for_updates.reshape(plan.updates.array.shape)


def _slopes(cell: Cell, reduction: Reduction) -> tuple[float, Array]:
    """How a cell's result changes with its old value, and with each of its updates."""
    terms = np.append(cell.old, cell.values).astype(np.float64)
    counts = np.ones(terms.size, bool)
    counts[0] = reduction.uses_old
    if cell.winner is not None:
        counts[1:] = np.arange(cell.values.size) == cell.winner
        counts[0] &= cell.winner == -1 or reduction.overwrites
    slopes = counts.astype(np.float64)
    if reduction.kind == "sub":
        slopes[1:] *= -1
    elif reduction.kind == "mean":
        slopes /= counts.sum()
    elif reduction.kind == "mul":
        slopes *= [np.delete(np.where(counts, terms, 1), n).prod() for n in range(terms.size)]
    elif reduction.kind == "div":
        slopes = np.append(1, -terms[0] / terms[1:]) / terms[1:].prod()
    return slopes[0], slopes[1:]
