"""The scatter of `np.minimum`."""

from . import _ufunc

at = _ufunc.declare(
    "numpy.minimum.at",
    "min",
    """Keep in each cell of `a[indices]` the least of its old value and its values in `b`.

    >>> a = np.array([10, 20, 30])
    >>> sr.numpy.minimum.at(a, [2, 0, 2], [4, 15, 7])
    >>> a
    array([10, 20,  4])
    """,
    legend="""
        a = [[10, 11, 12], [20, 21, 22]]
        OP(a, ([1, 0, 1, 0], [1, 2, 1, 0]), [4, 57, 9, 6])
    """,
)
