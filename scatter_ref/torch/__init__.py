"""PyTorch's scatter and gather ops, as functions whose first parameter is `input`."""

from ._elements import gather, scatter, scatter_, scatter_add, scatter_add_, scatter_reduce, scatter_reduce_
from ._slices import (
    index_add,
    index_add_,
    index_copy,
    index_copy_,
    index_fill,
    index_fill_,
    index_reduce,
    index_reduce_,
)
from ._views import diagonal_scatter, select_scatter, slice_scatter

__all__ = [
    "diagonal_scatter",
    "gather",
    "index_add",
    "index_add_",
    "index_copy",
    "index_copy_",
    "index_fill",
    "index_fill_",
    "index_reduce",
    "index_reduce_",
    "scatter",
    "scatter_",
    "scatter_add",
    "scatter_add_",
    "scatter_reduce",
    "scatter_reduce_",
    "select_scatter",
    "slice_scatter",
]
