"""Paddle's scatter and gather ops."""

from . import geometric
from ._elements import put_along_axis, scatter_add, scatter_reduce
from ._fills import index_fill, masked_fill, masked_scatter
from ._rows import gather, index_add, scatter
from ._take import take_along_axis
from ._tuples import gather_nd, index_put, scatter_nd, scatter_nd_add
from ._views import diagonal_scatter, select_scatter, slice_scatter

__all__ = [
    "diagonal_scatter",
    "gather",
    "gather_nd",
    "geometric",
    "index_add",
    "index_fill",
    "index_put",
    "masked_fill",
    "masked_scatter",
    "put_along_axis",
    "scatter",
    "scatter_add",
    "scatter_nd",
    "scatter_nd_add",
    "scatter_reduce",
    "select_scatter",
    "slice_scatter",
    "take_along_axis",
]
