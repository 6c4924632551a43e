"""Seeded values that stand in for those of a random constructor, with its shape, dtype and range."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .constructors import Maker, read_shape, whole
from .values import Tensor, unwrap

_FEWEST_DECIMALS, _MOST_DECIMALS = 2, 7


def _shortened(values: Any) -> Any:
    """Few decimals are easy to follow in a figure. More are kept where two values would become equal."""
    for decimals in range(_FEWEST_DECIMALS, _MOST_DECIMALS + 1):
        short = np.floor(values * 10**decimals) / 10**decimals
        if np.unique(short).size == np.size(short):
            break
    return short


class StandIns:
    def __init__(self, maker: Maker, seed: int) -> None:
        self.maker, self._generator = maker, np.random.default_rng(seed)

    def _shape(self, size: Any) -> tuple[int, ...]:
        shape = () if size is None else read_shape(size)
        self.maker.budget.spend(shape)
        return shape

    def _floats(self, values: Any, dtype: Any) -> Tensor:
        wanted = self.maker.dtype(dtype, float)
        if wanted.kind in "biuc":
            raise self.maker.unsure(f"random floats as {wanted}")
        return self.maker.tensor(np.asarray(values).astype(wanted)[()])

    def _integers(self, values: Any, dtype: Any) -> Tensor:
        return self.maker.tensor(np.asarray(values).astype(self.maker.dtype(dtype, int))[()])

    def uniform(self, low: Any = 0, high: Any = 1, size: Any = None, dtype: Any = None) -> Tensor:
        low, high = float(unwrap(low)), float(unwrap(high))
        fractions = _shortened(self._generator.random(self._shape(size)))
        return self._floats(low + (high - low) * fractions, dtype)

    def normal(self, loc: Any = 0, scale: Any = 1, size: Any = None, dtype: Any = None) -> Tensor:
        deviations = _shortened(self._generator.standard_normal(self._shape(size)))
        return self._floats(float(unwrap(loc)) + float(unwrap(scale)) * deviations, dtype)

    def integers(self, low: Any = 0, high: Any = None, size: Any = None, dtype: Any = None) -> Tensor:
        low, high = (0, whole(low)) if high is None else (whole(low), whole(high))
        return self._integers(self._generator.integers(low, high, self._shape(size)), dtype)

    def permutation(self, n: Any, dtype: Any = None) -> Tensor:
        if type(n) is not int:
            raise self.maker.unsure("a permutation of an array")
        return self._integers(self._generator.permutation(*self._shape(n)), dtype)


def _sized(draw: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def sized(rng: StandIns, *sizes: Any, size: Any = None, shape: Any = None, dtype: Any = None) -> Tensor:
        if sizes and isinstance(sizes[-1], np.dtype | str):
            sizes, dtype = sizes[:-1], sizes[-1]
        return draw(rng, size=read_shape(*sizes) if sizes else size or shape, dtype=dtype)

    return sized


def _like(draw: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def like(rng: StandIns, input: Any, dtype: Any = None) -> Tensor:
        array = rng.maker.read(input)
        drawn = draw(rng, size=array.shape, dtype=array.dtype if dtype is None else dtype)
        return rng.maker.new(drawn.array, input)

    return like


def _torch_randint(rng: StandIns, *given: Any, size: Any = None, dtype: Any = None, **bounds: Any) -> Tensor:
    *numbers, size = given if size is None else (*given, size)
    return rng.integers(*numbers, **{**bounds, "size": size, "dtype": dtype})


def _tf_uniform(rng: StandIns, shape: Any, minval: Any = 0, maxval: Any = None, dtype: Any = None) -> Tensor:
    if rng.maker.dtype(dtype, float).kind in "iu":
        return rng.integers(minval, whole(maxval), shape, dtype)
    return rng.uniform(minval, 1 if maxval is None else maxval, shape, dtype)


def _under(modules: tuple[str, ...], **draws: Callable[..., Tensor]) -> dict[str, Callable[..., Tensor]]:
    return {f"{module}.{name}": draw for module in modules for name, draw in draws.items()}


STAND_INS: dict[str, Callable[..., Tensor]] = {
    **_under(
        ("torch", "paddle", "numpy.random"),
        rand=_sized(StandIns.uniform),
        randn=_sized(StandIns.normal),
    ),
    **_under(
        ("torch", "paddle"),
        rand_like=_like(StandIns.uniform),
        randn_like=_like(StandIns.normal),
        randperm=StandIns.permutation,
    ),
    "torch.randint": _torch_randint,
    **_under(
        ("paddle",),
        randint=lambda rng, low=0, high=None, shape=(1,), dtype=None: rng.integers(low, high, shape, dtype),
        uniform=lambda rng, shape, dtype=None, min=-1, max=1: rng.uniform(min, max, shape, dtype),
    ),
    **_under(
        ("numpy.random",),
        random=_sized(StandIns.uniform),
        standard_normal=_sized(StandIns.normal),
        uniform=StandIns.uniform,
        normal=StandIns.normal,
        randint=StandIns.integers,
        integers=StandIns.integers,
        permutation=StandIns.permutation,
    ),
    **_under(
        ("tf.random",),
        uniform=_tf_uniform,
        normal=lambda rng, shape, mean=0, stddev=1, dtype=None: rng.normal(mean, stddev, shape, dtype),
    ),
    **_under(
        ("jax.random",),
        uniform=lambda rng, key, shape=(), dtype=None, minval=0, maxval=1: rng.uniform(
            minval, maxval, shape, dtype
        ),
        normal=lambda rng, key, shape=(), dtype=None: rng.normal(size=shape, dtype=dtype),
        randint=lambda rng, key, shape, minval, maxval, dtype=None: rng.integers(
            minval, maxval, shape, dtype
        ),
        permutation=lambda rng, key, x: rng.permutation(x),
    ),
}
