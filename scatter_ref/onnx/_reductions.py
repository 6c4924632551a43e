"""The `reduction` attribute of ScatterElements and ScatterND."""

import math

import numpy as np

from ..core.addressing import Address, aligned
from ..core.arrays import Arg, DType, kind, namespace
from ..core.checks import choice_rule
from ..core.plan import Plan
from ..core.reductions import ADD, ASSIGN, Reduction
from ..core.rules import Fault, Rule, rule, subscript
from ._opsets import needs_opset

# The spec is silent on NaN and on ties under min and max. Ties follow onnxruntime.
REDUCTIONS = {
    "none": ASSIGN,
    "add": ADD,
    "mul": Reduction("mul"),
    "max": Reduction("max", tie="new", nan_promised=False),
    "min": Reduction("min", tie="new", nan_promised=False),
    "mean": Reduction("mean"),
}
SINCE = {"add": 16, "mul": 16, "max": 18, "min": 18, "mean": 29}

known_reduction = choice_rule("reduction", *REDUCTIONS)


@rule("reduction-in-opset", "`'add'` and `'mul'` need opset 16, `'max'` and `'min'` 18, and `'mean'` 29.")
def reduction_in_opset(reduction: str, opset: int) -> Fault | None:
    return needs_opset("reduction", repr(reduction), SINCE.get(reduction, 1), opset)


@rule("reduction-dtype", "`'max'`, `'min'` and `'mean'` take no complex numbers, and `'mean'` no booleans.")
def reduction_dtype(reduction: str, data: Arg) -> Fault | None:
    if data.dtype.kind not in {"max": "c", "min": "c", "mean": "bc"}.get(reduction, ""):
        return None
    return Fault(data.name, f"{data.name} is {data.dtype}, which has no {reduction}")


@rule(
    "mean-headroom",
    "Under `'mean'`, a finite 64-bit value times n + 1 fits its dtype, where n updates could reach one cell. "
    "This is a limit of the reference, not of ONNX.",
)
def mean_headroom(arg: Arg, most_updates: int) -> Fault | None:
    if arg.dtype.itemsize < 8 or not arg.size:
        return None
    terms, array = most_updates + 1, arg.array
    limit = np.finfo(arg.dtype).max / terms if arg.dtype.kind == "f" else np.iinfo(arg.dtype).max // terms
    large = array > limit
    if arg.dtype.kind != "u":
        large = (large | (array < -limit)) & namespace(array).isfinite(array)
    if not large.any():
        return None
    position = tuple(map(int, np.unravel_index(int(large.argmax()), arg.shape)))
    detail = (
        f"{subscript(arg.name, position)} is {array[position]}, so a sum of {terms} values could overflow"
    )
    return Fault(arg.name, detail, position)


def reduction_rules(call: str) -> dict[Rule[...], str]:
    """The rules above, each with an example made from `call`, which has gaps for data and keywords."""
    return {
        known_reduction: call.format("[10, 20]", "reduction='sum'"),
        reduction_in_opset: call.format("[10, 20]", "reduction='max', opset=16"),
        reduction_dtype: call.format("[False, True]", "reduction='mean'"),
        mean_headroom: call.format("[9000000000000000000, 20]", "reduction='mean'"),
    }


def _sum_dtype(dtype: DType) -> DType:
    """A dtype in which the sum behind a mean does not overflow."""
    if dtype.itemsize == 8:
        return dtype
    if kind(dtype) == "f":
        return np.dtype("float32" if dtype.name == "float16" else "float64")
    return np.dtype("int64")


def reduce(data: Arg, address: Address, updates: Arg, reduction: str, opset: int) -> Plan:
    known_reduction(reduction)
    reduction_in_opset(reduction, opset)
    reduction_dtype(reduction, data)
    work_dtype = None
    if reduction == "mean":
        walked = {coordinate.along for coordinate in address.coordinates}
        most_updates = math.prod(size for axis, size in enumerate(address.shape) if axis not in walked)
        mean_headroom(data, most_updates)
        mean_headroom(updates, most_updates)
        work_dtype = _sum_dtype(data.dtype)
    return Plan(data, address, aligned(updates, address.shape), REDUCTIONS[reduction], work_dtype=work_dtype)
