"""The scatter of `np.add`."""

from . import _ufunc

at = _ufunc.declare(
    "numpy.add.at",
    "add",
    """Add `b` to `a[indices]`, once for each time that a cell is named.

    >>> a = np.array([10, 20, 30])
    >>> sr.numpy.add.at(a, [2, 0, 2], [1, 2, 3])
    >>> a
    array([12, 20, 34])
    """,
    legend="""
        a = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(a, ([2, 0, 2, 1], [1, 3, 1, 0]), [5, 6, 4, 7])
    """,
)
