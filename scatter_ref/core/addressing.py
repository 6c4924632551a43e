"""Where each update goes.

The updates form a grid, the *update space*, and are applied in its row-major order. An `Address` gives one
`Coordinate` for each axis of the target, as a function of the position in that grid.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from .arrays import Arg, Array, Shape, namespace
from .bounds import STRICT, Bounds


@dataclass(frozen=True)
class Fixed:
    """An axis of an argument that is read at one position only."""

    position: int


@dataclass(frozen=True)
class Operand:
    """An argument laid over the update space, without a copy.

    `axes` says, for each axis of the array, which axis of the update space it follows. An axis longer than
    the one it follows is cropped. With `flat` the array counts as 1-D, and repeats if it is too short.

    An index made from a boolean mask has the mask in `mask`, and in `mask_cells` the mask's flat position
    for each element of `array`. Updates that are `unread` meet an empty update space, and may have any shape.
    """

    name: str
    array: Array
    axes: tuple[int | Fixed, ...]
    flat: bool = False
    mask: Array | None = None
    mask_cells: Array | None = None
    unread: bool = False

    @property
    def follows(self) -> tuple[int, ...]:
        return tuple(axis for axis in self.axes if isinstance(axis, int))

    @property
    def argument(self) -> Arg:
        """The array as the caller knows it."""
        return Arg(self.name, self.array if self.mask is None else self.mask)

    @property
    def sizes(self) -> Shape:
        """One for each of `axes`."""
        return (self.array.size,) if self.flat else self.array.shape

    def cell_at(self, at: Sequence[Any]) -> Any:
        """The flat cell of `array` that is read at a position of the update space, or at arrays of them."""
        cell = 0
        for axis, size in zip(self.axes, self.sizes, strict=True):
            cell = cell * size + (axis.position if isinstance(axis, Fixed) else at[axis] % size)
        return cell

    def view(self, shape: Shape) -> Array:
        """The array with the rank of the update space `shape`, and size 1 on axes that it does not follow."""
        array = self.array
        if self.flat:
            array = array.reshape(-1)
            if self.follows and array.size < shape[self.follows[0]]:
                array = namespace(array).resize(array, shape[self.follows[0]])
        crop = [axis.position if isinstance(axis, Fixed) else slice(shape[axis]) for axis in self.axes]
        order = sorted(range(len(self.follows)), key=self.follows.__getitem__)
        spread = [slice(None) if axis in self.follows else None for axis in range(len(shape))]
        return array[(*crop, ...)].transpose(order)[(*spread, ...)]

    def cells(self, shape: Shape) -> Array:
        """Like `view`, but holding the flat position in `argument` that each value comes from."""
        cells = np.arange(self.array.size) if self.mask_cells is None else self.mask_cells
        return replace(self, array=cells.reshape(self.array.shape)).view(shape)

    def map_arrays(self, function: Callable[[Array], Array]) -> "Operand":
        arrays = {name: getattr(self, name) for name in ("array", "mask", "mask_cells")}
        return replace(self, **{name: function(a) for name, a in arrays.items() if a is not None})  # type: ignore[arg-type]


def aligned(arg: Arg, shape: Shape, first: int | None = None) -> Operand:
    """Lay `arg` over consecutive axes of the update space, by default the last ones. Size 1 broadcasts."""
    first = len(shape) - arg.ndim if first is None else first
    axes = tuple(
        Fixed(0) if axis < 0 or (size == 1 and shape[axis] != 1) else axis
        for axis, size in enumerate(arg.shape, first)
    )
    return Operand(arg.name, arg.array, axes)


@dataclass(frozen=True)
class Coordinate:
    """One coordinate of the destination: `index + start + step * position[along]`.

    Either term may be absent. With both, the index starts a window, which must fit as a whole; then `start`
    is 0 and `step` is 1. A formula gives `start` and `step` by the names of their arguments, where known.
    """

    index: Operand | None = None
    bounds: Bounds = STRICT
    along: int | None = None
    start: int = 0
    step: int = 1
    start_name: str = field(default="", compare=False)
    step_name: str = field(default="", compare=False)

    def extent(self, shape: Shape) -> int:
        return 1 if self.along is None else shape[self.along]


@dataclass(frozen=True)
class Address:
    """`shape` is the update space. `target_shape` is the target's, or `(size,)` when it is addressed flat.

    `style` names the way that the call said where, for figures and porting: "view" has no index at all.
    """

    style: Literal["axis", "slice", "tuple", "window", "mask", "view"]
    shape: Shape
    target_shape: Shape
    coordinates: tuple[Coordinate, ...]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def indexed(self) -> Iterator[tuple[int, Coordinate, Operand]]:
        """The target axes that an index chooses, each with its coordinate and that index."""
        for axis, coordinate in enumerate(self.coordinates):
            if coordinate.index is not None:
                yield axis, coordinate, coordinate.index

    @property
    def indexed_axes(self) -> list[int]:
        return [axis for axis, _, _ in self.indexed()]

    @property
    def indices(self) -> dict[str, Operand]:
        """One for each index argument, by its name. An index of tuples serves several axes."""
        return {index.name: index for _, _, index in self.indexed()}

    def coordinate_values(self, axis: int) -> tuple[Array, Array]:
        """One coordinate of every destination, and whether it is kept. Both broadcast to `shape`."""
        coordinate, size = self.coordinates[axis], self.target_shape[axis]
        ones = (1,) * len(self.shape)
        values, kept = np.full(ones, coordinate.start, np.int64), np.full(ones, size > 0)
        if coordinate.index is not None:
            index = coordinate.index.view(self.shape)
            values, kept = coordinate.bounds.resolve(index, size, coordinate.extent(self.shape))
        if coordinate.along is not None:
            walk = np.arange(self.shape[coordinate.along], dtype=np.int64) * coordinate.step
            values = values + walk.reshape(-1, *ones[coordinate.along + 1 :])
        return (values % max(size, 1) if coordinate.bounds.above == "modulo" else values), kept

    def destinations(self) -> Array:
        """The flat destination of every update, or -1 where there is none. For NumPy arrays only."""
        flat, marks = np.zeros(self.shape, np.int64), []
        for axis, size in enumerate(self.target_shape):
            values, kept = self.coordinate_values(axis)
            if axis:
                flat *= size
            flat += values
            marks.append(kept)
        for kept in marks:
            np.copyto(flat, -1, where=~kept)
        return flat

    def map_arrays(self, function: Callable[[Array], Array]) -> "Address":
        coordinates = tuple(
            c if c.index is None else replace(c, index=c.index.map_arrays(function)) for c in self.coordinates
        )
        return replace(self, coordinates=coordinates)


def unread(updates: Arg, address: Address) -> Operand:
    """Lay updates of any shape over an empty update space."""
    return Operand(updates.name, updates.array, (address.shape.index(0),), flat=True, unread=True)


def along_axis(
    target_shape: Shape, axis: int, index: Arg, bounds: Bounds, shape: Shape | None = None
) -> Address:
    """Each element of the index replaces one coordinate of its own position.

    The update space is the index's shape, or `shape` when the index is broadcast.
    """
    shape = index.shape if shape is None else shape
    coordinates = tuple(
        Coordinate(aligned(index, shape), bounds) if d == axis else Coordinate(along=d)
        for d in range(len(target_shape))
    )
    return Address("axis", shape, target_shape, coordinates)


def along_axis_broadcast(target_shape: Shape, axis: int, index: Arg, bounds: Bounds) -> Address:
    """Like `along_axis`, but on the other axes the index and the target broadcast to each other."""
    shape = np.broadcast_shapes(index.shape, (*target_shape[:axis], 1, *target_shape[axis + 1 :]))
    if 0 in shape:
        # An index that broadcasts to nothing is never read, so its bounds are not checked.
        index = Arg(index.name, namespace(index.array).broadcast_to(index.array, shape))
    address = along_axis(target_shape, axis, index, bounds, shape)
    # Where the target is the one that broadcasts, every position means its only cell.
    coordinates = (
        c if c.index or shape[d] == target_shape[d] else Coordinate()
        for d, c in enumerate(address.coordinates)
    )
    return replace(address, coordinates=tuple(coordinates))


def by_slice(target_shape: Shape, axis: int, index: Arg, bounds: Bounds, batch_axes: int = 0) -> Address:
    """Each element of the index, which may have any rank, picks a whole slice across `axis`.

    The index shares its first `batch_axes` with the target, and picks only within its own batch.
    """
    shape = (*target_shape[:axis], *index.shape[batch_axes:], *target_shape[axis + 1 :])
    end = axis + index.ndim - batch_axes
    coordinates = (
        *(Coordinate(along=d) for d in range(axis)),
        Coordinate(Operand(index.name, index.array, (*range(batch_axes), *range(axis, end))), bounds),
        *(Coordinate(along=d) for d in range(end, len(shape))),
    )
    return Address("slice", shape, target_shape, coordinates)


def by_tuple(target_shape: Shape, index: Arg, bounds: Bounds, batch_axes: int = 0) -> Address:
    """The index's last axis holds the leading coordinates, after `batch_axes` shared with the target."""
    *outer, depth = index.shape
    shape = (*outer, *target_shape[batch_axes + depth :])
    coordinates = (
        *(Coordinate(along=d) for d in range(batch_axes)),
        *(
            Coordinate(Operand(index.name, index.array, (*range(len(outer)), Fixed(k))), bounds)
            for k in range(depth)
        ),
        *(Coordinate(along=d) for d in range(len(outer), len(shape))),
    )
    return Address("tuple", shape, target_shape, coordinates)
