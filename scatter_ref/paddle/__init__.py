"""Paddle's scatter and gather ops."""

from ._elements import put_along_axis
from ._rows import gather, index_add, scatter
from ._tuples import gather_nd, index_put, scatter_nd, scatter_nd_add

__all__ = [
    "gather",
    "gather_nd",
    "index_add",
    "index_put",
    "put_along_axis",
    "scatter",
    "scatter_nd",
    "scatter_nd_add",
]
