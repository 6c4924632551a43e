"""The inputs of the scatter benchmark, and the test of an answer."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from scatter_ref.core.arrays import Array, Shape

SHAPES = ("elements", "rows", "axis", "pairs")
SPREADS = ("uniform", "zipf")
REDUCTIONS = ("add", "max", "assign")
ZIPF_EXPONENT = 1.1
# The worst inputs: one value, again and again into one cell, where ties or rounding rule out a shortcut.
HOT_UPDATES = 200_000
HOT_CELLS = {
    "max of float32 −0": ("maximum", "float32", np.float32(-0.0)),
    "max of float64 −0, into float32": ("maximum", "float32", np.float64(-0.0)),
    "min of complex128 −0, into complex64": ("minimum", "complex64", np.complex128(-0.0)),
    "product of complex64": ("multiply", "complex64", np.complex64(1j)),
}


@dataclass(frozen=True)
class Workload:
    shape: str
    target: Array
    index: Array
    updates: Array

    def key(self, xp: Any = np) -> Any:
        """The index as NumPy spells it."""
        if self.shape == "axis":
            return xp.arange(len(self.index))[:, None], self.index
        return (self.index[:, 0], self.index[:, 1]) if self.shape == "pairs" else self.index

    def on(self, move: Any) -> "Workload":
        return replace(self, target=move(self.target), index=move(self.index), updates=move(self.updates))

    @cached_property
    def cells(self) -> Array:
        """The flat destination of each update."""
        return np.arange(self.target.size).reshape(self.target.shape)[self.key()].reshape(-1)

    def judge(self, reduction: str, got: Array, wanted: Array) -> str:
        """Say whether an answer is "identical" to the in-order one, "reordered" or "wrong"."""
        if np.array_equal(got, wanted):
            return "identical"
        if reduction == "max" or got.shape != wanted.shape:
            return "wrong"
        got, wanted = got.reshape(-1), wanted.reshape(-1)
        if reduction == "add":
            # Reordering n standard normal float32 values moves their sum by about n / 10^7.
            legal = np.abs(got - wanted) <= 1e-6 * (10 + np.bincount(self.cells, minlength=got.size))
        else:
            legal = got == wanted
            legal[self.cells[got[self.cells] == self.updates.reshape(-1)]] = True
        return "reordered" if legal.all() else "wrong"


def sizes(shape: str, scale: float) -> tuple[Shape, Shape]:
    """The shapes of the updates and of the target."""
    updates, target = {
        "elements": ((10_000_000,), (1_000_000,)),
        "rows": ((500_000, 64), (100_000, 64)),
        "axis": ((4096, 2048), (4096, 1024)),
        "pairs": ((4_000_000,), (2048, 2048)),
    }[shape]
    return (math.ceil(updates[0] * scale), *updates[1:]), (math.ceil(target[0] * scale), *target[1:])


def make(shape: str, spread: str, scale: float) -> Workload:
    rng = np.random.default_rng(0)
    updates, target = sizes(shape, scale)
    choices = {"rows": target[0], "axis": target[-1]}.get(shape, math.prod(target))
    index = _choose(rng, spread, choices, updates[:1] if shape == "rows" else updates)
    if shape == "pairs":
        index = np.stack(np.unravel_index(index, target), axis=-1)
    return Workload(
        shape, rng.standard_normal(target, np.float32), index, rng.standard_normal(updates, np.float32)
    )


def hot_cell(name: str, scale: float) -> tuple[str, Array, Array, Array]:
    """The name of a ufunc, and the arguments of its `at`."""
    (ufunc, dtype, value), count = HOT_CELLS[name], math.ceil(HOT_UPDATES * scale)
    return ufunc, np.full(1, 0 if value == 0 else 1, dtype), np.full(count, 0), np.full(count, value)


def _choose(rng: np.random.Generator, spread: str, choices: int, shape: Shape) -> Array:
    if spread == "uniform":
        return rng.integers(choices, size=shape)
    weights = np.arange(1, choices + 1) ** -ZIPF_EXPONENT
    counts = rng.multinomial(math.prod(shape), weights / weights.sum())
    # The popular places are spread over the target, and their updates over the index.
    index = np.repeat(rng.permutation(choices), counts)
    rng.shuffle(index)
    return index.reshape(shape)
