"""What NumPy's ops share: the reading of values, and the rules of an index expression."""

import numpy as np

from ..core.arrays import Arg, ArrayLike, DType, as_array, is_literal, may_be_rounded
from ..core.bounds import WRAP
from ..core.dialect import NUMPY_FUNCTIONS, NUMPY_METHODS, Dialect
from ..core.framework import Assignment, Framework, Method, RealCode
from ..core.indexing import EXPRESSION_RULES
from ..core.rules import Fault, rule, subscript

NUMPY = Framework(
    "numpy",
    "NumPy",
    checked="NumPy 2.4.6",
    order=6,
    floating="float64",
    complex="complex128",
    imports={"np": "numpy"},
    methods=(Method("(put|take)", r"numpy.\1"),),
    assignment=Assignment("numpy.setitem", "numpy.setitem_iadd"),
    subscript="numpy.getitem",
    numpy_arrays=True,
    dialect=Dialect(
        functions=NUMPY_FUNCTIONS,
        methods=NUMPY_METHODS,
        lacks={"arange": "bool"},
        real_in_place=r"numpy\.(?!setitem).*",
        shares_with_numpy=True,
    ),
    real_code=RealCode("import numpy as np", "np.array", "np"),
    namespaces=("numpy", "numpy.ndarray"),
    seeder="numpy.random.seed",
)

INDEX_RULES = {**EXPRESSION_RULES, WRAP.rule: "OP([10, 20, 30], [2, 3], [1, 2])"}


@rule(
    "number-fits-dtype",
    "A Python number in `{updates}` fits the dtype of `{target}`. An array is cast without a check.",
)
def numbers_fit(name: str, numbers: ArrayLike, dtype: DType) -> Fault | None:
    def fits(value: object) -> bool:
        try:
            with np.errstate(all="ignore"):
                np.array(value, dtype)
        except (OverflowError, TypeError, ValueError):
            return False
        return True

    if fits(numbers):
        return None
    position, number = next((at, n) for at, n in np.ndenumerate(np.array(numbers, object)) if not fits(n))
    return Fault(name, f"{subscript(name, position)} is {number}, which {dtype} cannot hold", position)


NUMBER_TOO_LARGE = 'OP(array([10, 20], dtype="uint8"), [0], 300)'


def read_assigned(name: str, value: ArrayLike, dtype: DType) -> Arg:
    """Read values that will be cast to `dtype`, as an assignment casts them."""
    values = NUMPY.read_updates(name, value, dtype)
    if is_literal(value) and values.dtype != dtype:
        numbers_fit(name, value, dtype)
        if dtype.kind in "iu" and may_be_rounded(as_array(name, value)):
            return Arg(name, np.array(value, dtype))
    return values


def read_operand(name: str, value: ArrayLike) -> Arg:
    """Read for a ufunc, where NumPy itself makes floats of a list of signed and uint64 integers."""
    operand = NUMPY.read(name, value)
    if isinstance(value, list | tuple) and operand.dtype.kind in "iu" and np.asarray(value).dtype.kind == "f":
        return Arg(name, np.asarray(value))
    return operand
