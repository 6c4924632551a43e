"""The scatter of `np.subtract`."""

from typing import Any

import numpy as np

from ..catalog import op
from ..core.arrays import ArrayLike
from ..core.plan import Plan
from . import _ufunc

__all__ = ["at"]

_LEGEND = """
    a = [[10, 11], [20, 21], [30, 31], [40, 41]]
    OP(a, [2, 0, 2], [[1, 2], [3, 5], [6, 8]])
"""


@op("numpy.subtract.at", _ufunc.entry(np.subtract, _LEGEND))
def at(a: ArrayLike, indices: Any, b: ArrayLike, /) -> Plan:
    """Subtract `b` from `a[indices]`, once for each time that a cell is named.

    >>> a = np.array([10, 20, 30])
    >>> sr.numpy.subtract.at(a, [2, 0, 2], [1, 2, 3])
    >>> a
    array([ 8, 20, 26])
    """
    return _ufunc.lower(np.subtract, a, indices, b)
