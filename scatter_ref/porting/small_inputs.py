"""The smallest inputs of a call's ranks in which updates collide, for notes to quote."""

import math

import numpy as np

from ..backends import execute
from ..core.addressing import along_axis, by_slice, by_tuple
from ..core.arrays import Arg, Array, Shape
from ..core.indexing import by_expression
from ..core.rules import Refusal, ScatterError
from .source_call import WHOLE, Arrays, Input, NewTarget, Part, SourceCall, at_least_one

# An axis may outgrow the call's own up to this, to reach a slice that the call misses.
LONGEST_AXIS = 12


def colliding(source: SourceCall, count: int) -> Arrays | None:
    """`count` updates go to one cell where the ranks allow it. None if the call's constants, such as a size
    of 0, let no small input write anything.
    """
    sizes = _target_shape(source)
    shapes = {index: _index_shape(source, index, count) for index in source.indices}
    if isinstance(target := source.target, Input):
        shapes[target] = _line(target.rank, count) if source.flat_target else sizes
    if isinstance(updates := source.updates, Input):
        padded = (1,) * updates.rank + _space(source, sizes, shapes)
        shapes[updates] = padded[len(padded) - updates.rank :]

    def filled(given: Input) -> Array:
        numbers = np.array([1] if given is target else [2, 3] if given is updates else [0])
        return np.resize((numbers % 2 if given.dtype == bool else numbers).astype(given.dtype), shapes[given])

    arrays = {given: filled(given) for given in source.inputs}
    try:
        execute(plan := source.call_with(arrays).plan)
    except (Refusal, ScatterError):
        return None
    return arrays if plan.address.size and plan.target.size else None


def _line(rank: int, length: int, axis: int = -1) -> Shape:
    return tuple(length if d == axis % rank else 1 for d in range(rank))


def _target_shape(source: SourceCall) -> Shape:
    if isinstance(made := source.target, NewTarget):
        return (*(size or 1 for size in made.sizes), *[1] * made.trailing)
    parts: list[Part] = [*[WHOLE] * source.axis, *source.parts * source.depth]
    if source.style == "expression":
        parts = [part for part in source.parts if part is not None and part is not ...]
    return tuple(map(_least_size, parts + [WHOLE] * source.rank, source.plan.address.target_shape))


def _least_size(part: Part, given: int) -> int:
    """A small size for an axis, at which `part` of a subscript selects something."""
    if isinstance(part, slice):
        ends = [abs(end) + extra for end in (part.start, part.stop) if end is not None for extra in (1, 2)]
        sizes = (n for n in sorted((1, 2, *ends, given)) if n <= max(given, LONGEST_AXIS))
        return next((n for n in sizes if range(n)[part]), given)
    if isinstance(part, int):
        return min(part + 1 if part >= 0 else -part, max(given, 1))
    return 2


def _index_shape(source: SourceCall, index: Input, count: int) -> Shape:
    if source.style == "tuple":
        return (*_line(index.rank - 1, count if index.rank - 1 > source.axis else 1), source.depth)
    if isinstance(source.target, Input) and not source.target.rank:
        return (1,) * index.rank
    if source.flat_index and source.updates_fit != "cycle":
        return _line(index.rank, count, 0)
    return _line(index.rank, count, source.axis if source.style == "axis" else -1)


def _space(source: SourceCall, sizes: Shape, shapes: dict[Input, Shape]) -> Shape:
    def zeros(part: Input | int) -> Arg:
        shape = shapes[part] if isinstance(part, Input) else ()
        return Arg("index", np.zeros(math.prod(shape) if source.flat_index else shape, int))

    parts = [zeros(part) if isinstance(part, Input | int) else part for part in source.parts]
    if source.style == "expression":
        target = Arg("target", np.broadcast_to(0, at_least_one(sizes)))
        return by_expression(target, "index", parts, source.bounds).shape
    (index,) = (part for part in parts if isinstance(part, Arg))
    if source.style == "tuple":
        return by_tuple(sizes, index, source.bounds, source.axis).shape
    return (along_axis if source.style == "axis" else by_slice)(
        sizes, source.axis, index, source.bounds
    ).shape
