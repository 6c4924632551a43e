"""PyTorch's scatter and gather ops, as functions whose first parameter is `input`."""

from ._elements import gather, scatter, scatter_, scatter_add, scatter_add_, scatter_reduce, scatter_reduce_
from ._masks import masked_fill, masked_fill_, masked_scatter, masked_scatter_
from ._put import index_put, index_put_, put_
from ._setitem import getitem, setitem, setitem_iadd
from ._slices import (
    index_add,
    index_add_,
    index_copy,
    index_copy_,
    index_fill,
    index_fill_,
    index_reduce,
    index_reduce_,
    index_select,
)
from ._take import take, take_along_dim
from ._views import diagonal_scatter, select_scatter, slice_scatter

__all__ = [
    "diagonal_scatter",
    "gather",
    "getitem",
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
    "index_select",
    "masked_fill",
    "masked_fill_",
    "masked_scatter",
    "masked_scatter_",
    "put_",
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
    "take",
    "take_along_dim",
]
