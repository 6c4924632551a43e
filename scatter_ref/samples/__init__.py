"""Seeded random calls of every op, for property tests, conformance runs and contact sheets."""

import importlib

import numpy as np

from ..core.call import Call


def sample(op: str, rng: np.random.Generator, edges: bool = False) -> Call:
    """A small valid call of `op`, on NumPy arrays.

    With `edges` it may hold empty and 0-d arrays, every dtype that the op takes, NaN, infinity, signed zero
    and extreme integers.
    """
    module = importlib.import_module(f"{__name__}.{op.partition('.')[0]}")
    return module.sample(op, rng, edges)
