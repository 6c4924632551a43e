"""What a traced call sends to the host, and how it is examined there at a cost that goes with its index."""

import functools
import weakref
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from ..catalog.call import Call, map_values
from ..core.addressing import Operand
from ..core.arrays import Array, private_copy
from ..core.plan import Plan
from ..core.rules import ScatterError
from .examining import CHECKED_CALLS, CannotSee, Examination, harmless
from .jax_calls import Reader, is_traced, jnp, joined, to_array, without_data, zeros
from .jax_marks import Run, jax, send
from .members import Members, TouchedValues, is_outside, needs_values
from .places import Location
from .sites import OPEN, count_calls


class CallProbe:
    """It outlives the trace, so it holds the places of the tracers and never the tracers.

    A member whose traits have been met before in the same watches is only counted. One that `is_read`
    reaches the host only if its index is out of range.
    """

    def __init__(self, read: Reader, skeleton: Any, place: Location, is_read: bool = False) -> None:
        self._read, self._skeleton, self.place, self.is_read = read, skeleton, place, is_read
        self._watches: list[Any] = []
        self._known: dict[int, Callable[[int], None]] = {}
        self._examined = 0

    def call(self, arrays: Sequence[Any]) -> Call:
        return joined(self._read, self._skeleton, arrays)

    def keep_constants(self) -> None:
        """The program may change or free them after the trace."""
        self._skeleton = map_values(lambda v: private_copy(v) if type(v) is np.ndarray else v, self._skeleton)

    def __call__(self, run: Run, is_live: Any, result: Any, *arrays: Any) -> None:
        whole = [np.zeros(0) if self.is_read else result, *arrays]
        if not any(map(is_traced, [is_live, result, *arrays])):
            if is_live:
                self.examine(*whole)
            return
        result, arrays = _replicated(result), tuple(map(_replicated, arrays))
        try:
            call = self.call(arrays)
            plan = call.map_values(lambda value: zeros(value) if is_traced(value) else value).plan
        except (CannotSee, ScatterError):
            # Its examination will say why.
            send(functools.partial(self._receive, run, None, None), is_live, *whole * run.is_whole)
            return
        indices = [_laid(call, plan, index) for _, _, index in plan.address.indexed()]
        if self.is_read:
            is_live = is_live & _any_outside(plan, indices)
        values = (
            TouchedValues()
            if self.is_read
            else _values(call, plan, indices, result if run.is_whole else None)
        )
        sent, layout = jax.tree.flatten((indices, values, whole * run.is_whole))
        send(functools.partial(self._receive, run, plan, layout), is_live, *sent)

    def examine(self, result: Any, *arrays: Any) -> Callable[[int], None] | None:
        """Give what counts further members that are like this one."""
        with harmless(self.place):
            if self.is_read and is_in_range(self.call(without_data(self._skeleton, arrays))):
                return None
            examined = Examination(self.call(list(map(to_array, arrays))), self.place)

            def output() -> Array | None:
                # `put` is told on the flattened array.
                return None if self.is_read else to_array(result).reshape(examined.rows.plan.result_shape)

            examined.returned(output, is_compiled=True)
            if examined.filed is not None:
                return functools.partial(count_calls, self.place, examined.call.op, examined.filed)
        return None

    def _receive(self, run: Run, plan: Plan | None, layout: Any, is_live: Array, *sent: Array) -> None:
        if not OPEN or run.fallen_short or not is_live.any():
            return
        if self._watches != (watches := list(map(weakref.ref, OPEN))):
            self._watches, self._known, self._examined = watches, {}, 0
        with harmless(self.place):
            indices, values, whole = layout.unflatten(sent) if plan else ([], None, sent)
            live = np.flatnonzero(is_live)
            traits, is_doubtful = np.full(live.size, -1), np.ones(live.size, bool)
            if plan and not any(record.check_all for record in OPEN):
                parts = jax.tree.map(functools.partial(_of_live, is_live), (indices, values))
                members = Members(plan, live.size, *parts)
                traits, is_doubtful = members.traits, members.is_doubtful
            is_alone = is_doubtful | (np.arange(live.size) < CHECKED_CALLS - self._examined)
            together = np.flatnonzero(~is_alone)
            _, firsts, sizes = np.unique(traits[together], return_index=True, return_counts=True)
            groups = dict(zip(together[firsts].tolist(), sizes.tolist(), strict=True))
            for n in sorted([*groups, *np.flatnonzero(is_alone).tolist()]):
                own, size = int(traits[n]), groups.get(n, 1)
                if is_alone[n] or own not in self._known:
                    if not run.is_whole:
                        run.fallen_short = True
                        return
                    count, size = self.examine(*_member(is_live.shape, int(live[n]), whole)), size - 1
                    self._examined += 1
                    if count and not is_doubtful[n]:
                        self._known[own] = count
                if size and own in self._known:
                    run.add(self._known[own], size)


def is_in_range(call: Call) -> bool:
    try:
        plan = call.map_values(
            lambda value: np.asarray(value) if isinstance(value, jax.Array) else value
        ).plan
    except ScatterError as error:
        raise CannotSee(f"a read that scatter-ref does not support: {error}") from None
    return not _any_outside(plan, [index.view(plan.address.shape) for _, _, index in plan.address.indexed()])


def _any_outside(plan: Plan, indices: Sequence[Any]) -> Any:
    found = False
    for given, (axis, _, _) in zip(indices, plan.address.indexed(), strict=True):
        found = is_outside(given, plan.address, axis).any() | found
    return found & bool(plan.address.size)


def _replicated(array: Any) -> Any:
    """Where shardings are explicit, JAX will not choose one for the cells that we pick."""
    sharding = getattr(jax.typeof(array), "sharding", None)
    if sharding is None or not any(sharding.spec):
        return array
    reshard = getattr(jax.sharding, "reshard", None) or import_module("jax.experimental.shard").reshard
    return reshard(array, jax.sharding.NamedSharding(sharding.mesh, jax.sharding.PartitionSpec()))


def _laid(call: Call, plan: Plan, operand: Operand) -> Any:
    """The operand's view of the update space, taken of the call's own argument."""
    name, _, part = operand.name.partition("[")
    given = call.arguments[name][int(part[:-1])] if part else call.arguments[name]
    if any(map(is_traced, jax.tree.leaves(given))):
        array = jnp.asarray(given)
        array = jnp.broadcast_to(array, operand.array.shape) if array.size != operand.array.size else array
        operand = Operand(name, array.reshape(operand.array.shape), operand.axes, operand.flat)
    return jnp.asarray(operand.view(plan.address.shape))


def _values(call: Call, plan: Plan, indices: Sequence[Any], result: Any) -> TouchedValues:
    if not needs_values(plan):
        return TouchedValues()
    assert plan.updates is not None
    address, given, cells = plan.address, iter(indices), []
    for coordinate, size in zip(address.coordinates, address.target_shape, strict=True):
        at = np.full((1,) * len(address.shape), coordinate.start, np.int32)
        if coordinate.index is not None:
            at = next(given).astype(int)
            at = jnp.where((at < 0) & coordinate.bounds.wrap, at + size, at)
            at = at.clip(0, max(size - coordinate.extent(address.shape), 0))
        if (along := coordinate.along) is not None:
            walk = jax.lax.broadcasted_iota(
                at.dtype, [n if k == along else 1 for k, n in enumerate(address.shape)], along
            )
            at = at + walk * coordinate.step
        cells.append(at)

    def read(array: Any) -> Any:
        if array is None or not plan.target.size:
            return None
        found = jnp.asarray(array).reshape(address.target_shape)[tuple(cells)]
        return found if cells else jnp.broadcast_to(found, address.shape)

    updates = _laid(call, plan, plan.updates)
    if plan.implicit_target or not plan.target.size:
        start = plan.target.array.flat[0] if plan.target.size else 0
        return TouchedValues(
            updates, jnp.full((1,) * len(address.shape), start, plan.target.dtype), read(result), False
        )
    target = call.in_role("target")
    is_zero = ~jnp.any(target) if result is not None and plan.reduction.kind in ("min", "max") else None
    return TouchedValues(updates, read(target), read(result), is_zero)


def _of_live(is_live: Array, array: Array) -> Array:
    """With one axis for the live members, which has size 1 if they share the array."""
    shape = array.shape[is_live.ndim :]
    if set(array.shape[: is_live.ndim]) <= {1}:
        return array.reshape(1, *shape)
    array = np.broadcast_to(array, (*is_live.shape, *shape))
    return array.reshape(is_live.size, *shape) if is_live.all() else array[is_live]


def _member(batch: tuple[int, ...], number: int, arrays: Sequence[Array]) -> list[Array]:
    at = np.unravel_index(number, batch)
    return [array[(*(n % size for n, size in zip(at, array.shape, strict=False)), ...)] for array in arrays]
