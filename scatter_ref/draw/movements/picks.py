"""Which output cells each entry of an index or mask decides."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Arg, kind
from ...core.movement import CellId, Movement, inverted
from .axes import coordinates

Picks = dict[CellId, list[CellId]]


def picks_of(movement: Movement) -> Picks:
    """By the formula. Where that does not tell entries apart, by what they match in this call."""
    read = inverted({place: origin.picked_by for place, origin in movement.cells.items()})
    picks: Picks = {}
    for number, arg in enumerate(movement.inputs):
        own = {entry: places for entry, places in read.items() if entry.array == number}
        if number not in movement.data and arg.ndim and len({tuple(each) for each in own.values()}) <= 1:
            own = next(_matches(movement, number), own)
        picks |= own
    return picks


def _matches(movement: Movement, number: int) -> Iterator[Picks]:
    """An entry may say which input its cell takes, how often a slice is used, or where a slice lands."""
    index = movement.inputs[number]
    if kind(index.dtype) not in "biu" or not index.size or len(movement.outputs) != 1:
        return
    entries, output = index.array.reshape(-1).tolist(), movement.outputs[0]
    origins = movement.origins[0]
    if index.shape == output.shape and all(len(origin.sources) == 1 for origin in origins):
        offsets = {origin.sources[0].array - n for origin, n in zip(origins, entries, strict=True)}
        if len(offsets) == 1 < len(set(entries)):
            yield {CellId(number, cell): [CellId(0, cell)] for cell in range(index.size)}
    landings = [coordinates(output.shape, axis) for axis in range(output.ndim)]
    for source in sorted(movement.data):
        for slices in _slices(index, movement.inputs[source]):
            readers = [[movement.readers.get(CellId(source, cell), []) for cell in own] for own in slices]
            places = [[place for each in own for place in each] for own in readers]
            counts = all(len(each) == n for n, own in zip(entries, readers, strict=True) for each in own)
            lands = any(
                all({at(place) for place in own} == {(n,)} for n, own in zip(entries, places, strict=True))
                for at in landings
            )
            if counts or lands:
                yield {CellId(number, cell): own for cell, own in enumerate(places) if own}


def _slices(index: Arg, data: Arg) -> Iterator[list[list[int]]]:
    """Each way to give every entry its own flat cells of the data."""
    cells = np.arange(data.size).reshape(data.shape)
    for axis in range(data.ndim):
        if data.shape[axis : axis + index.ndim] == index.shape:
            own = range(axis, axis + index.ndim)
            yield np.moveaxis(cells, own, range(index.ndim)).reshape(index.size, -1).tolist()
