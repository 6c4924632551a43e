"""`jnp.put`, `jnp.put_along_axis` and `jnp.add.at` with its siblings, as the `x.at[...]` they come to."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Array
from .constructors import Maker, whole
from .errors import Raises
from .values import Tensor


class Rewritten(NamedTuple):
    op: str
    args: list[Any]
    kwargs: dict[str, Any]


def _target(maker: Maker, array: Any, inplace: Any) -> Tensor:
    if inplace:
        raise Raises("a JAX array cannot be changed; give inplace=False")
    return maker.own(array)


def _integers(maker: Maker, index: Any) -> Array:
    array = maker.read(index)
    if array.dtype != np.int32:
        raise maker.unsure(f"an index of {array.dtype} here")
    return array


def _put(maker: Maker, a: Any, ind: Any, v: Any, mode: Any = None, *, inplace: Any = True) -> Rewritten:
    target = _target(maker, a, inplace)
    size, places, values = target.array.size, _integers(maker, ind).ravel(), maker.read(v).ravel()
    if not (size and places.size and values.size and target.array.ndim) or mode not in (None, "clip", "wrap"):
        raise maker.unsure("this call of put")
    if mode != "wrap":
        # With no mode it clips too, but a negative place first counts from the end.
        places = np.clip(places, 0 if mode else -size, size - 1)
    index = tuple(
        maker.tensor(axis.astype(np.int32)) for axis in np.unravel_index(places % size, target.array.shape)
    )
    return Rewritten("jax.at.set", [target, index, maker.tensor(np.resize(values, places.size))], {})


def _put_along_axis(
    maker: Maker, arr: Any, indices: Any, values: Any, axis: Any, inplace: Any = True, *, mode: Any = None
) -> Rewritten:
    target, places = _target(maker, arr, inplace), _integers(maker, indices)
    if axis is None and target.array.ndim != 1:
        raise maker.unsure("axis=None")
    if places.ndim != target.array.ndim:
        raise maker.raises("an index with another number of axes than the array")
    index: list[Array] = list(np.indices(target.array.shape, np.int32, sparse=True))
    index[0 if axis is None else whole(axis)] = places
    updates = maker.tensor(np.broadcast_to(maker.read(values), places.shape))
    options = {} if mode is None else {"mode": mode}
    return Rewritten("jax.at.set", [target, tuple(map(maker.tensor, index)), updates], options)


def _at(method: str, is_direct: bool) -> Callable[..., Rewritten]:
    """A ufunc that is not direct takes the updates one by one, with its own rules for shapes and dtypes."""

    def at(maker: Maker, a: Any, indices: Any, b: Any, /, *, inplace: Any = True) -> Rewritten:
        target = _target(maker, a, inplace)
        parts = indices if isinstance(indices, tuple) else (indices,)
        index = tuple(maker.tensor(_integers(maker, part)) for part in parts)
        is_plain = len(parts) == target.array.ndim and maker.read(b).dtype == target.array.dtype
        if target.array.dtype == bool or not (is_direct or is_plain):
            raise maker.unsure("these arguments of at")
        return Rewritten(f"jax.at.{method}", [target, index, b], {})

    return at


REWRITES: dict[str, Callable[..., Rewritten]] = {
    "jax.numpy.put": _put,
    "jax.numpy.put_along_axis": _put_along_axis,
    **{f"jax.numpy.{name}.at": _at(name, is_direct=True) for name in ("add", "subtract", "multiply")},
    "jax.numpy.minimum.at": _at("min", is_direct=False),
    "jax.numpy.maximum.at": _at("max", is_direct=False),
}
