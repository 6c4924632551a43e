"""A plan in the units of its index.

A `Trace` follows each element. Here a row that one index value moves is one write, even where the index was
expanded to the row's width, so the cost and the words both go with the index and not with the updates.
"""

import copy
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.addressing import Address, Fixed, Operand
from ..core.arrays import Array, Shape
from ..core.plan import Plan
from ..core.rules import subscript


@dataclass
class Writes:
    """`carried` are the axes of the update space that a write moves whole. `shape` has size 1 on those.

    `heads` has the first flat cell that each write reaches, or -1. Two writes meet only if their heads do.
    """

    plan: Plan
    carried: tuple[int, ...]
    shape: Shape
    heads: Array

    @classmethod
    def of(cls, plan: Plan) -> "Writes":
        address = plan.address
        carried = _carried_axes(address)
        shape = tuple(1 if axis in carried else size for axis, size in enumerate(address.shape))
        return cls(plan, carried, shape, replace(address, shape=shape).destinations().reshape(-1))

    def over(self, plan: Plan) -> "Writes":
        """The same writes, with all that is known of them, for a plan on copies of the same arrays."""
        writes = copy.copy(self)
        writes.plan = plan
        return writes

    @cached_property
    def greatest(self) -> float:
        """The largest size of a real update, or NaN if one is NaN."""
        assert self.plan.updates is not None
        updates = self.plan.updates.array.real
        with np.errstate(all="ignore"):
            return max(float(updates.max()), -float(updates.min()))

    @cached_property
    def offsets(self) -> Array:
        """How far each cell of a write lies from its head."""
        address = self.plan.address
        offsets = np.zeros(1, np.int64)
        for axis in self.carried:
            stride = sum(
                coordinate.step * math.prod(address.target_shape[n + 1 :])
                for n, coordinate in enumerate(address.coordinates)
                if coordinate.along == axis
            )
            offsets = np.add.outer(offsets, np.arange(address.shape[axis]) * stride).reshape(-1)
        return offsets

    @cached_property
    def loads(self) -> tuple[Array, Array]:
        """The heads that are reached, in order, and how many writes reach each."""
        return np.unique(self.heads[self.heads >= 0], return_counts=True)

    def reaching(self, heads: Array) -> Array:
        """The writes that reach these heads, by head and then in their own order."""
        numbers = np.flatnonzero(np.isin(self.heads, heads))
        return numbers[np.argsort(self.heads[numbers], kind="stable")]

    def values(self, numbers: Array) -> Array:
        """A row for each of these writes, holding its updates as they were given."""
        assert self.plan.updates is not None
        full = self.plan.address.shape
        others = [axis for axis in range(len(full)) if axis not in self.carried]
        view = np.broadcast_to(self.plan.updates.view(full), full).transpose(*others, *self.carried)
        at = np.unravel_index(numbers, (1, *(full[axis] for axis in others)))
        return view[None][at].reshape(numbers.size, self.offsets.size)

    def position(self, head: int) -> tuple[str, ...]:
        """Where a write lands, with a slice on each axis that it carries."""
        address, target = self.plan.address, self.plan.target
        if address.target_shape != target.shape:
            return tuple(map(str, np.unravel_index(head, target.shape)))
        parts = []
        at = np.unravel_index(head, target.shape)
        for coordinate, start, size in zip(address.coordinates, at, target.shape, strict=True):
            count = coordinate.extent(address.shape) if coordinate.along in self.carried else 1
            parts.append(_slice_text(int(start), count, coordinate.step, size))
        return tuple(parts)

    def place(self, head: int) -> str:
        """Such as "position 6", or "position (:, 6, :)"."""
        parts = self.position(head)
        if len(parts) > 1 and set(parts[1:]) == {":"} and ":" not in parts[0]:
            return f"row {parts[0]}"
        return f"position {parts[0]}" if len(parts) == 1 else f"position ({', '.join(parts)})"

    def part(self, operand: Operand, number: int) -> str:
        """The part of an argument that one write reads, such as `src[2, :]`."""
        at = np.unravel_index(number, self.shape)
        if operand.flat or operand.mask is not None:
            cell = np.broadcast_to(operand.cells(self.shape), self.shape)[at]
            return subscript(operand.name, np.unravel_index(cell, operand.argument.shape))
        parts: list[object] = []
        for axis, size in zip(operand.axes, operand.array.shape, strict=True):
            if isinstance(axis, Fixed):
                parts.append(axis.position)
            elif axis in self.carried:
                parts.append(_slice_text(0, self.plan.address.shape[axis], 1, size))
            else:
                parts.append(at[axis])
        return subscript(operand.name, tuple(parts))


def _carried_axes(address: Address) -> tuple[int, ...]:
    walked = {c.along for c in address.coordinates if c.index is None and c.along is not None}
    walked -= {c.along for _, c, _ in address.indexed()}
    if not address.size:
        return ()
    for _, _, index in address.indexed():
        view = index.view(address.shape)
        # The first write alone is read along an axis on which the index is known to repeat.
        view = view[tuple(slice(None if stride else 1) for stride in view.strides)]
        walked = {axis for axis in walked if _is_constant(view, axis)}
    return tuple(sorted(walked))


def _is_constant(index: Array, axis: int) -> bool:
    along = np.moveaxis(index, axis, 0)
    return bool(np.all(along[-1] == along[0]) and np.all(along == along[0]))


def _slice_text(start: int, count: int, step: int, size: int) -> str:
    if count == 1:
        return str(start)
    if (count, step) == (size, 1):
        return ":"
    stop = start + (count - 1) * step + (1 if step > 0 else -1)
    return f"{start}:{stop if stop >= 0 else ''}" + (f":{step}" if step != 1 else "")
