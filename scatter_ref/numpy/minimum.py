"""The scatter of `np.minimum`."""

from typing import Any

import numpy as np

from ..catalog import op
from ..core.arrays import ArrayLike
from ..core.plan import Plan
from . import _ufunc

__all__ = ["at"]

_LEGEND = """
    a = [[10, 11, 12], [20, 21, 22]]
    OP(a, ([1, 0, 1, 0], [1, 2, 1, 0]), [4, 57, 9, 6])
"""


@op("numpy.minimum.at", _ufunc.entry(np.minimum, _LEGEND, "[2, 4, 15, 7]"))
def at(a: ArrayLike, indices: Any, b: ArrayLike, /) -> Plan:
    """Keep in each cell of `a[indices]` the least of its old value and its values in `b`.

    >>> a = np.array([10, 20, 30])
    >>> sr.numpy.minimum.at(a, [2, 0, 2], [4, 15, 7])
    >>> a
    array([10, 20,  4])
    """
    return _ufunc.lower(np.minimum, a, indices, b)
