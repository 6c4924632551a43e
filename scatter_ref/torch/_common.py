"""What all of torch's ops share: dtypes, numbers, reductions and the in-place forms."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec

import numpy as np

from ..catalog import Lowering, find, op
from ..core.arrays import Arg, Array, ArrayLike, DType, Shape, float_limits, is_half, kind
from ..core.bounds import DROP, Bounds
from ..core.framework import Assignment, Framework, Method, RealCode
from ..core.plan import Plan
from ..core.reductions import Kind, Reduction
from ..core.rules import Fault, rule
from ..core.shared_rules import dtype_rule, out_fits
from ..core.torch_style import flag_argument, read_number
from ._tensors import DIALECT

P = ParamSpec("P")

TORCH = Framework(
    "torch",
    "PyTorch",
    checked="PyTorch 2.13.0",
    order=1,
    axis_word="dim",
    dtype_names={"int": "int32", "float": "float32"},
    imports={"tensor": "torch.tensor"},
    aliases={r"^torch\.Tensor\.": "torch."},
    methods=(Method(r"(\w+)", r"torch.\1"),),
    assignment=Assignment("torch.setitem", "torch.setitem_iadd"),
    subscript="torch.getitem",
    dialect=DIALECT,
    real_code=RealCode("import torch", "torch.tensor", "torch", "method"),
    namespaces=("torch", "torch.Tensor"),
    seeder="torch.manual_seed",
)

index_int64 = dtype_rule("index-dtype", "index", "int64")
_KINDS: dict[str, Kind] = {"sum": "add", "prod": "mul", "amax": "max", "amin": "min", "mean": "mean"}


@rule("target-dtype", "`{target}` is not uint16, uint32 or uint64.")
def has_kernel(target: Arg) -> Fault | None:
    if target.dtype.kind != "u" or target.dtype.itemsize == 1:
        return None
    detail = f"{target.name} is {target.dtype}, for which torch has no kernel"
    return Fault(target.name, detail, mend="Cast it to a signed dtype.")


@rule(
    "number-fits",
    "A number is within the range of `{target}`'s dtype. For an integer dtype its fraction is dropped.",
)
def number_fits(name: str, number: Any, dtype: DType) -> Fault | None:
    if dtype.kind == "b":
        return None
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        # torch lets a negative whole number wrap into an unsigned dtype.
        least = -info.max if dtype.kind == "u" and isinstance(number, int) else info.min
        fits = least <= number.real <= info.max
    else:
        most = float(float_limits(dtype).max)
        fits = not any(most < abs(part) < math.inf for part in (number.real, number.imag))
    if fits and (number.imag == 0 or dtype.kind == "c"):
        return None
    return Fault(name, f"{name} is {number}, which {dtype} cannot hold")


def read_scalar(name: str, value: ArrayLike, dtype: DType) -> Arg:
    """Convert a number to the target's dtype, which torch does before any arithmetic."""
    number = read_number(name, value)
    number_fits(name, number, dtype)
    if kind(dtype) in "iuf":
        number = float(number.real) if kind(dtype) == "f" else int(number.real)
    return Arg(name, converted(np.asarray(number), dtype))


def converted(array: Array, dtype: DType) -> Array:
    """Cast with no check. torch reaches half precision by way of float32, and so may round twice."""
    if array.dtype == dtype:
        return array
    with np.errstate(all="ignore"):
        return (array.astype(np.float32) if is_half(dtype) else array).astype(dtype)


def as_mask(index: Arg) -> Arg:
    """An index of uint8 is a mask, as it was before torch had booleans."""
    return Arg(index.name, index.array.astype(bool)) if index.dtype == np.uint8 else index


@rule("byte-mask", "A single value is not written through a lone mask of uint8.")
def no_lone_byte_mask(index: Arg) -> Fault | None:
    if index.dtype != np.uint8:
        return None
    mend = "Cast it to bool for a mask, or to int64 for positions."
    return Fault(index.name, f"{index.name} is uint8, which torch takes for a mask", mend=mend)


BYTE_MASK_OF_ONE = 'array([1, 0], dtype="uint8")'


def fills_by_mask(indices: Sequence[Arg], count: int) -> bool:
    """Whether torch hands the assignment of `count` values to masked_fill, which takes a number."""
    if count != 1 or len(indices) != 1:
        return False
    no_lone_byte_mask(indices[0])
    return indices[0].dtype == bool


def unless_slices_are_empty(bounds: Bounds, indexed: Shape, others: Shape) -> Bounds:
    """torch checks an index as it writes the slice, so never where slices are empty.

    `indexed` holds the sizes of the axes that the index chooses, and `others` those of a slice.
    """
    return DROP if all(indexed) and not all(others) else bounds


@rule("reducible-dtype", "A mean is not of booleans, and a minimum or maximum is not of complex numbers.")
def reducible_dtype(target: Arg, reduce: Kind) -> Fault | None:
    if (target.dtype.kind, reduce) not in (("b", "mean"), ("c", "min"), ("c", "max")):
        return None
    return Fault(target.name, f"{target.name} is {target.dtype}, which has no {reduce}")


def read_reduction(target: Arg, reduce: str, include_self: bool, widen_half: bool) -> Reduction:
    flag_argument("include_self", include_self)
    how = _KINDS[{"max": "amax", "min": "amin"}.get(reduce, reduce)]
    reducible_dtype(target, how)
    return Reduction(how, old="combine" if include_self else "ignore", widen_half=widen_half)


def _without_out(lower: Lowering) -> Lowering:
    @functools.wraps(lower)
    def lowering(*args: Any, **kwargs: Any) -> Plan:
        return lower(*args, **kwargs)

    signature = inspect.signature(lower)
    kept = [parameter for parameter in signature.parameters.values() if parameter.name != "out"]
    lowering.__signature__ = signature.replace(parameters=kept)  # type: ignore[attr-defined]
    return lowering


def in_place(function: Callable[P, Any], arguments: str, leaves: str) -> Callable[P, Any]:
    """Declare the form of an op whose name ends in an underscore.

    Its example calls it on [10, 20, 30] and these `arguments`, and prints what that `leaves`.
    """
    base = find(function)
    lowering, other = _without_out(base.lowering), base.entry.other_form
    lowering.__name__ = lowering.__qualname__ = f"{function.__name__}_"
    lowering.__doc__ = f"""Like `{base.name}`, but write into `input` and return it.

    >>> x = np.array([10, 20, 30])
    >>> sr.{base.name}_(x, {arguments}) is x
    True
    >>> x
    array({leaves})
    """
    entry = base.entry.but(
        writes="in place",
        twin_of=base.name,
        rules={rule: example for rule, example in base.entry.rules.items() if rule is not out_fits},
        other_form=other and other._replace(lower=_without_out(other.lower)),
    )
    return op(f"{base.name}_", entry)(lowering)
