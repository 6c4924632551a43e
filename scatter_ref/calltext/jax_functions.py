"""JAX's functions that stand for an op: `jnp.put` and its like, and an op under `jax.jit`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..catalog.call import Call
from ..core.arrays import Array
from ..jax import rewrites
from .constructors import Maker, whole
from .errors import Raises, Unknown
from .spellings import function_op
from .values import Instance, Symbol, Tensor, leaves


def _target(maker: Maker, array: Any, inplace: Any) -> Tensor:
    if inplace:
        raise Raises("a JAX array cannot be changed; give inplace=False")
    return maker.own(array)


def _integers(maker: Maker, index: Any) -> Array:
    array = maker.read(index)
    if array.dtype != np.int32:
        raise maker.unsure(f"an index of {array.dtype} here")
    return array


def _put(maker: Maker, a: Any, ind: Any, v: Any, mode: Any = None, *, inplace: Any = True) -> Call:
    target = _target(maker, a, inplace)
    array, places, values = target.array, _integers(maker, ind), maker.read(v)
    if not (array.size and places.size and values.size and array.ndim) or mode not in (None, "clip", "wrap"):
        raise maker.unsure("this call of put")
    flat = rewrites.put(array, places, values, mode)
    cells = np.unravel_index(flat.plan.address.destinations(), array.shape)
    index = tuple(axis.astype(np.int32) for axis in cells)
    return Call(flat.op, (target, index, flat.in_role("updates"))).map_arrays(maker.tensor)


def _put_along_axis(
    maker: Maker, arr: Any, indices: Any, values: Any, axis: Any, inplace: Any = True, *, mode: Any = None
) -> Call:
    target, places = _target(maker, arr, inplace), _integers(maker, indices)
    if axis is None and target.array.ndim != 1:
        raise maker.unsure("axis=None")
    if places.ndim != target.array.ndim:
        raise maker.raises("an index whose number of axes differs from the array's")
    updates = np.broadcast_to(maker.read(values), places.shape)
    call = rewrites.put_along_axis(target.array, places, updates, whole(axis or 0), mode=mode)
    return call.replace(x=target).map_arrays(maker.tensor)


def _at(op: str, is_direct: bool) -> Callable[..., Call]:
    """A ufunc that is not direct takes the updates one by one, with its own rules for shapes and dtypes."""

    def at(maker: Maker, a: Any, indices: Any, b: Any, /, *, inplace: Any = True) -> Call:
        target = _target(maker, a, inplace)
        parts = indices if isinstance(indices, tuple) else (indices,)
        index = tuple(maker.tensor(_integers(maker, part)) for part in parts)
        is_plain = len(parts) == target.array.ndim and maker.read(b).dtype == target.array.dtype
        if target.array.dtype == bool or not (is_direct or is_plain):
            raise maker.unsure("these arguments of at")
        return Call(op, (target, index, b))

    return at


# Each checks its arguments, and gives the equivalent call on the text's own array.
REWRITES: dict[str, Callable[..., Call]] = {
    "jax.numpy.put": _put,
    "jax.numpy.put_along_axis": _put_along_axis,
    **{
        f"jax.numpy.{name}.at": _at(op, is_direct=name not in ("minimum", "maximum"))
        for name, op in rewrites.UFUNC_OPS.items()
    },
}


@dataclass(frozen=True)
class Jitted(Instance):
    """A compiled op, with the positions and names of its static arguments."""

    static: tuple[int | str, ...]


def jit(fun: Any, *, static_argnums: Any = (), static_argnames: Any = ()) -> Jitted:
    if not isinstance(fun, Symbol) or fun.framework.name != "jax" or not function_op(fun.path):
        raise Unknown("in call text, jit can only wrap one of the framework's scatter ops")
    return Jitted(fun.path, tuple(leaves([static_argnums, static_argnames])))


def check_jitted(jitted: Jitted, call: Call) -> None:
    """A compiled op gives what the op gives, if its arrays are traced and all else is static."""
    entry, given = call.declared.entry, call.arguments
    rows = entry.fit.rows if entry.fit else None
    if rows and given.get(rows) is None:
        raise Raises(f"under jit, {call.op} needs a static {rows}")
    for position, name in enumerate(call.parameters):
        if (value := given.get(name)) is None:
            continue
        is_array = isinstance(value, Tensor | list) or name == entry.names.updates
        if is_array == (position in jitted.static or name in jitted.static):
            raise Raises(f"under jit, {name} {'cannot' if is_array else 'must'} be a static argument")
