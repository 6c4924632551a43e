"""NumPy's indexed assignments. All of them write into their first argument and return None."""

from . import add, maximum, minimum, multiply, subtract
from ._put import put, put_along_axis
from ._setitem import setitem, setitem_iadd

__all__ = [
    "add",
    "maximum",
    "minimum",
    "multiply",
    "put",
    "put_along_axis",
    "setitem",
    "setitem_iadd",
    "subtract",
]
