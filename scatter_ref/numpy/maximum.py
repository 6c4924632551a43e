"""The scatter of `np.maximum`."""

from typing import Any

import numpy as np

from ..catalog import op
from ..core.arrays import ArrayLike
from ..core.plan import Plan
from . import _ufunc

__all__ = ["at"]

_LEGEND = """
    a = [[10, 11, 12], [20, 21, 22]]
    OP(a, ([1, 0, 1, 0], [1, 2, 1, 0]), [58, 7, 44, 26])
"""


@op("numpy.maximum.at", _ufunc.entry(np.maximum, _LEGEND, "[62, 37, 5, 24]"))
def at(a: ArrayLike, indices: Any, b: ArrayLike, /) -> Plan:
    """Keep in each cell of `a[indices]` the greatest of its old value and its values in `b`.

    >>> a = np.array([10, 20, 30])
    >>> sr.numpy.maximum.at(a, [2, 0, 2], [50, 5, 40])
    >>> a
    array([10, 20, 50])
    """
    return _ufunc.lower(np.maximum, a, indices, b)
