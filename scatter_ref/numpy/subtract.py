"""The scatter of `np.subtract`."""

from . import _ufunc

at = _ufunc.declare(
    "numpy.subtract.at",
    "sub",
    """Subtract `b` from `a[indices]`, once for each time that a cell is named.

    >>> a = np.array([10, 20, 30])
    >>> sr.numpy.subtract.at(a, [2, 0, 2], [1, 2, 3])
    >>> a
    array([ 8, 20, 26])
    """,
    legend="""
        a = [[10, 11], [20, 21], [30, 31], [40, 41]]
        OP(a, [2, 0, 2], [[1, 2], [3, 5], [6, 8]])
    """,
)
