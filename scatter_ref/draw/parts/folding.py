"""Choose which rows and columns of a large array to show."""

import math
from collections.abc import Sequence

from ...core.arrays import Shape, position_of

WHOLE_UP_TO = 64
FOLDED_UP_TO = 400


def visible(shape: Shape, focus: Sequence[int]) -> list[list[int | None]]:
    """For each axis, the positions to show, with None for each run that is folded away.

    The flat cells in `focus` are shown first, as far as there is room.
    """
    size = math.prod(shape)
    if size <= WHOLE_UP_TO:
        return [list(range(n)) for n in shape]
    room = WHOLE_UP_TO if size <= FOLDED_UP_TO else 24 if len(shape) > 1 else 9
    chosen: list[set[int]] = [set() for _ in shape]
    corners = [(0,) * len(shape), tuple(n - 1 for n in shape)]
    singles = [(axis, p) for p in (1, 2) for axis, n in reversed(list(enumerate(shape))) if p < n]
    for position in [*(position_of(flat, shape) for flat in focus[: 4 * room]), *corners]:
        grown = [have | {p} for have, p in zip(chosen, position, strict=True)]
        if math.prod(map(len, grown)) <= room and (
            len(shape) == 1 or size <= FOLDED_UP_TO or max(map(len, grown)) <= 7
        ):
            chosen = grown
    for axis, p in singles:
        if (
            len(chosen[axis]) < 4
            and math.prod(len(have) + (d == axis) for d, have in enumerate(chosen)) <= room
        ):
            chosen[axis].add(p)
    return [_with_gaps(sorted(have), n) for have, n in zip(chosen, shape, strict=True)]


def _with_gaps(positions: list[int], size: int) -> list[int | None]:
    out: list[int | None] = []
    for before, position in zip([-1, *positions], [*positions, size], strict=True):
        out += [None] * (position > before + 1) + [position] * (position < size)
    return out
