"""The scatter of `np.multiply`."""

from typing import Any

import numpy as np

from ..catalog import op
from ..core.arrays import ArrayLike
from ..core.plan import Plan
from . import _ufunc

__all__ = ["at"]

_LEGEND = """
    a = [[10, 11, 12, 13], [20, 21, 22, 23]]
    OP(a, (slice(None), [2, 0, 2]), [[2, 7, 3], [4, 6, 5]])
"""


@op("numpy.multiply.at", _ufunc.entry(np.multiply, _LEGEND))
def at(a: ArrayLike, indices: Any, b: ArrayLike, /) -> Plan:
    """Multiply `a[indices]` by `b`, once for each time that a cell is named.

    >>> a = np.array([10, 20, 30])
    >>> sr.numpy.multiply.at(a, [2, 0, 2], [2, 5, 3])
    >>> a
    array([ 50,  20, 180])
    """
    return _ufunc.lower(np.multiply, a, indices, b)
