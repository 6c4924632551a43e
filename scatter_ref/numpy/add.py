"""The scatter of `np.add`."""

from typing import Any

import numpy as np

from ..catalog import op
from ..core.arrays import ArrayLike
from ..core.plan import Plan
from . import _ufunc

__all__ = ["at"]

_LEGEND = """
    a = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
    OP(a, ([2, 0, 2, 1], [1, 3, 1, 0]), [5, 6, 4, 7])
"""


@op("numpy.add.at", _ufunc.entry(np.add, _LEGEND))
def at(a: ArrayLike, indices: Any, b: ArrayLike, /) -> Plan:
    """Add `b` to `a[indices]`, once for each time that a cell is named.

    >>> a = np.array([10, 20, 30])
    >>> sr.numpy.add.at(a, [2, 0, 2], [1, 2, 3])
    >>> a
    array([12, 20, 34])
    """
    return _ufunc.lower(np.add, a, indices, b)
