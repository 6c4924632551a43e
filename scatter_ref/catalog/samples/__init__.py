"""Seeded random calls, for property tests, conformance runs and the case kit. Each entry draws its own."""

from .. import OPS
from ..call import Call
from .values import Generator


def sample(op: str, rng: Generator, edges: bool = False) -> Call:
    """A small valid call of `op`, on NumPy arrays.

    With `edges` it may hold empty and 0-d arrays, every dtype that the op takes, NaN, infinity, signed zero
    and extreme integers.
    """
    return Call(op, *OPS[op].entry.sample(rng, edges))
