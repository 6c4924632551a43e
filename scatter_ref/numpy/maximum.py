"""The scatter of `np.maximum`."""

from . import _ufunc

at = _ufunc.declare(
    "numpy.maximum.at",
    "max",
    """Keep in each cell of `a[indices]` the greatest of its old value and its values in `b`.

    >>> a = np.array([10, 20, 30])
    >>> sr.numpy.maximum.at(a, [2, 0, 2], [50, 5, 40])
    >>> a
    array([10, 20, 50])
    """,
    legend="""
        a = [[10, 11, 12], [20, 21, 22]]
        OP(a, ([1, 0, 1, 0], [1, 2, 1, 0]), [58, 7, 44, 26])
    """,
)
