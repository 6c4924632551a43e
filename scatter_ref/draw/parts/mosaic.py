"""An array as small tiles, for where its colours say enough."""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Array
from ..layout import Region, column, wrap
from ..scene import Box, Text
from .cells import CellStyle
from .sheet import Sheet

_TEXT_TILE_HEIGHT = 21


def mosaic(
    sheet: Sheet, style: Callable[[int], CellStyle], tile: int, width: float, has_values: bool = False
) -> Region:
    """A tile for each cell, with no rulers. Columns that do not fit continue below."""
    height, per_line = _TEXT_TILE_HEIGHT if has_values else tile, max(1, int(width // tile))

    def band(cells: Array) -> Region:
        region = Region(cells.shape[1] * tile, cells.shape[0] * height)
        for (r, c), flat in np.ndenumerate(cells):
            look, x, y = style(int(flat)), c * tile, r * height
            if has_values:
                value = Text(x + tile / 2 - 1, y + height / 2 - 1, sheet.texts[flat], 12, look.ink, "middle")
                region.add(Box(x, y, tile - 2, height - 2, look.stroke, look.fill, 3, 1.2), value)
            else:
                solid = look.stroke if look.fill and look.stroke != "line" else look.fill
                region.add(Box(x, y, tile - 2, height - 2, look.stroke, solid, 1.5, 1))
        return region

    def block(cells: Array) -> Region:
        if cells.ndim == 2:
            return column((band(cells[:, n : n + per_line]) for n in range(0, cells.shape[1], per_line)), 6)
        parts, gap = map(block, cells), 6 * (cells.ndim - 2)
        return column(parts, gap) if cells.ndim % 2 == 0 else wrap(parts, width, gap, 0, leading=gap)

    return block(np.atleast_2d(sheet.numbered))
