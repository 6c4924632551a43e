"""Make a call longer or shorter. Its plan says which axes of which arrays must change together."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.addressing import Operand
from ..core.arrays import Array
from .valid_call import AxisIndex, ValidCall

# The most ways to renumber a call's axes that are tried after one axis is gone.
MOST_RENUMBERINGS = 200


@dataclass(frozen=True)
class Dimension:
    """Axes that have one length. `places` name each array with its axis, or with None if it counts as flat.

    `target_axis` is the target's among them, and it is `indexed` if an index chooses positions on it.
    In a call on one block, `block_axis` is the axis of the target that the block lies along.
    """

    length: int
    places: tuple[tuple[str, int | None], ...]
    target_axis: int | None = None
    indexed: bool = False
    block_axis: int | None = None


def dimensions(call: ValidCall) -> list[Dimension]:
    """Those of the update space, then those of the target that remain."""
    plan, address = call.plan, call.plan.address
    operands = [index for _, _, index in address.indexed()] + ([plan.updates] if plan.updates else [])
    is_block = [c.along for _, c, _ in address.indexed()] == list(range(len(address.shape)))
    found = []
    for along, length in enumerate(address.shape):
        places = [place for operand in operands for place in _following(call, operand, along, length)]
        walked = [
            axis
            for axis, c in enumerate(address.coordinates)
            if c.along == along and address.target_shape[axis] >= length
            # A window that fills its axis can grow only with that axis.
            if c.index is None or address.target_shape[axis] == length
        ]
        places += [place for axis in walked for place in _of_target(call, axis)]
        own = tuple(dict.fromkeys(places)), walked[0] if walked else None
        found.append(Dimension(length, *own, block_axis=along if is_block else None))
    whole = {d.target_axis for d in found if d.target_axis is not None} & {
        axis
        for axis, c in enumerate(address.coordinates)
        if c.extent(address.shape) == address.target_shape[axis]
    }
    for axis, length in enumerate(address.target_shape):
        if axis not in whole:
            places = [*_of_target(call, axis), *_of_mask(call, axis)]
            found.append(
                Dimension(length, tuple(places), axis, any(index.axis == axis for index in call.axis_indices))
            )
    return found


def _following(
    call: ValidCall, operand: Operand, along: int, length: int
) -> Iterator[tuple[str, int | None]]:
    array = call.named_arrays.get(operand.name)
    if array is None or operand.mask is not None or along not in operand.follows:
        return
    if array.shape == operand.array.shape and not operand.flat:
        yield operand.name, operand.axes.index(along)
    elif array.size >= length and len(operand.follows) == 1:
        yield operand.name, None


def _of_target(call: ValidCall, axis: int) -> Iterator[tuple[str, int | None]]:
    if call.target_name in call.named_arrays:
        target, shape = call.named_arrays[call.target_name], call.plan.address.target_shape
        # A mask may broadcast the target.
        own = axis + target.ndim - len(shape)
        if shape == (target.size,) != target.shape:
            yield call.target_name, None
        elif own >= 0 and target.shape[own] == shape[axis]:
            yield call.target_name, own


def _of_mask(call: ValidCall, axis: int) -> Iterator[tuple[str, int | None]]:
    address = call.plan.address
    index = address.coordinates[axis].index
    if index is not None and index.mask is not None and index.name in call.named_arrays:
        mask = call.named_arrays[index.name]
        own = mask.ndim - sum(d >= axis and other.name == index.name for d, _, other in address.indexed())
        if own >= 0 and mask.shape[own] == address.target_shape[axis]:
            yield index.name, own


def taken(call: ValidCall, dimension: Dimension, positions: Array) -> ValidCall | None:
    """The call with these positions of a dimension, which may repeat. An index follows its cell."""
    changes: dict[str, Any] = {}
    if dimension.indexed:
        changes = call.reindexed(
            lambda index: _moved(index, positions) if index.axis == dimension.target_axis else index.values
        )
    for name, axis in dimension.places:
        array = changes.get(name, call.named_arrays[name])
        surplus = np.arange(dimension.length, array.size if axis is None else array.shape[axis])
        changes[name] = np.take(array, np.concatenate([positions, surplus]), axis)
    if dimension.target_axis is not None and call.plan.implicit_target:
        shape = list(call.plan.address.target_shape)
        shape[dimension.target_axis] += len(positions) - dimension.length
        changes |= call.resized_target(tuple(shape))
    if dimension.block_axis is not None:
        changes |= _with_block(call, dimension.block_axis, len(positions))
    return call.refitted(changes) if changes else None


def _with_block(call: ValidCall, axis: int, length: int) -> dict[str, Any]:
    """The target grows as much as the block does, which a read sizes by an argument."""
    shape, target, changes = list(call.plan.address.shape), call.plan.target, dict[str, Any]()
    if length > shape[axis]:
        size = target.shape[axis]
        changes[target.name] = np.take(target.array, np.arange(size + length - shape[axis]) % size, axis)
    shape[axis] = length
    sizes = call.declared.entry.names.sizes
    return changes | ({sizes: tuple(shape)} if sizes else {})


def lengthened(call: ValidCall, dimension: Dimension, length: int) -> ValidCall | None:
    """Each position is repeated in its place, so that an index that is sorted stays so."""
    if not dimension.length:
        return None
    return taken(call, dimension, np.arange(length) * dimension.length // length)


def _moved(index: AxisIndex, positions: Array) -> Array:
    """An index that counts from the end, or is past an end, stays so."""
    given, old, new = index.values, index.size, len(positions)
    inside = np.minimum(np.searchsorted(positions, given % max(old, 1)), max(new - index.extent, 0))
    below = given + old - new if index.wraps else given
    return np.select(
        [given >= old, given >= 0, given >= -old], [given - old + new, inside, inside - new], below
    )


def squeezed(call: ValidCall, dimension: Dimension) -> ValidCall | None:
    """The same call without a dimension of length 1."""
    changes: dict[str, Any] = {}
    gone = {axis for _, axis in dimension.places if axis is not None}
    for name, axis in dimension.places:
        if axis is None or name in changes or call.named_arrays[name].shape[axis] != 1:
            return None
        changes[name] = call.named_arrays[name].squeeze(axis)
    if (axis := dimension.target_axis) is not None:
        gone.add(axis)
        shape = call.plan.address.target_shape
        if call.declared.shape_argument:
            changes |= call.resized_target(shape[:axis] + shape[axis + 1 :])
        changes |= _without_component(call, axis)
    for renumbered in itertools.islice(_renumberings(call, changes, gone), MOST_RENUMBERINGS):
        new = call.edited(changes | renumbered) if changes else None
        if new and np.array_equal(new.trace.destinations, call.trace.destinations):
            return new
    return None


def _without_component(call: ValidCall, axis: int) -> dict[str, Array]:
    """Where one array holds several coordinates along its last axis, drop the one for `axis`."""
    for index in call.axis_indices:
        array = call.named_arrays.get(index.operand.name)
        if index.axis == axis and array is not None and array.ndim and isinstance(index.where[-2], int):
            return {index.operand.name: np.delete(array, index.where[-2], -1)} if array.shape[-1] > 1 else {}
    return {}


def _renumberings(call: ValidCall, changes: dict[str, Any], gone: set[int]) -> Iterator[dict[str, Any]]:
    """What the arguments that name axes might become. Nothing says which they are, so all are tried."""
    fixed = {*call.declared.entry.modes, call.declared.entry.framework.version_argument, *changes}
    choices = {
        name: _renumbered(value, name, changes, gone)
        for name, value in call.arguments.items()
        if name not in fixed and (type(value) is int or isinstance(value, tuple))
    }
    for values in itertools.product(*choices.values()):
        yield dict(zip(choices, values, strict=True))


def _renumbered(value: Any, name: str, changes: dict[str, Any], gone: set[int]) -> list[Any]:
    if type(value) is int:
        return list(dict.fromkeys([value, value - int(np.sign(value))]))
    if type(value) is tuple:
        parts = tuple(changes.get(f"{name}[{k}]", part) for k, part in enumerate(value))
        return [parts, *(parts[:k] + parts[k + 1 :] for k in range(len(parts)))]
    fields = (
        dict.fromkeys([axes, *(tuple(a - (a > g) for a in axes if a != g) for g in sorted(gone))])
        for axes in value
    )
    return [type(value)(*choice) for choice in itertools.product(*fields)]
