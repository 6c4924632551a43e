"""The scatter of `np.multiply`."""

from . import _ufunc

at = _ufunc.declare(
    "numpy.multiply.at",
    "mul",
    """Multiply `a[indices]` by `b`, once for each time that a cell is named.

    >>> a = np.array([10, 20, 30])
    >>> sr.numpy.multiply.at(a, [2, 0, 2], [2, 5, 3])
    >>> a
    array([ 50,  20, 180])
    """,
    legend="""
        a = [[10, 11, 12, 13], [20, 21, 22, 23]]
        OP(a, (slice(None), [2, 0, 2]), [[2, 7, 3], [4, 6, 5]])
    """,
)
