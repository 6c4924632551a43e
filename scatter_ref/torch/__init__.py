"""PyTorch's scatter and gather ops, as functions whose first parameter is `input`."""

from ._elements import gather, scatter, scatter_, scatter_add, scatter_add_, scatter_reduce, scatter_reduce_
from ._put import index_put, index_put_, masked_scatter, masked_scatter_
from ._setitem import setitem, setitem_iadd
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
    "index_put",
    "index_put_",
    "index_reduce",
    "index_reduce_",
    "masked_scatter",
    "masked_scatter_",
    "scatter",
    "scatter_",
    "scatter_add",
    "scatter_add_",
    "scatter_reduce",
    "scatter_reduce_",
    "select_scatter",
    "setitem",
    "setitem_iadd",
    "slice_scatter",
]
