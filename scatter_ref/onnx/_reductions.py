"""The `reduction` attribute of ScatterElements and ScatterND."""

import math

import numpy as np

from ..core.addressing import Address, aligned
from ..core.arrays import Arg, DType, kind, namespace
from ..core.plan import Plan
from ..core.reductions import ADD, ASSIGN, Reduction
from ..core.rules import Fault, Rule, rule, subscript
from ..core.shared_rules import choice_rule, first_true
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
    position = _too_large_to_sum(arg, most_updates + 1, arg.dtype)
    if position is None:
        return None
    value = f"{subscript(arg.name, position)} is {arg.array[position]}"
    return Fault(arg.name, f"{value}, so a sum of {most_updates + 1} values could overflow", position)


def _too_large_to_sum(arg: Arg, terms: int, dtype: DType) -> tuple[int, ...] | None:
    """The first finite value of which `terms` copies would overflow `dtype`."""
    array = arg.array.astype(dtype, copy=False)
    limit = np.finfo(dtype).max / terms if dtype.kind == "f" else np.iinfo(dtype).max // terms
    large = array > limit
    if dtype.kind != "u":
        large = (large | (array < -limit)) & namespace(array).isfinite(array)
    return first_true(large)


def reduction_rules(call: str) -> dict[Rule[...], str]:
    """The rules above, each with an example made from `call`, which has gaps for data and keywords."""
    return {
        known_reduction: call.format("[10, 20]", "reduction='sum'"),
        reduction_in_opset: call.format("[10, 20]", "reduction='max', opset=16"),
        reduction_dtype: call.format("[False, True]", "reduction='mean'"),
        mean_headroom: call.format("[9000000000000000000, 20]", "reduction='mean'"),
    }


def _sum_dtype(data: Arg, address: Address, updates: Arg) -> DType:
    """A dtype in which the sum behind a mean does not overflow."""
    walked = {coordinate.along for coordinate in address.coordinates}
    most_updates = math.prod(size for axis, size in enumerate(address.shape) if axis not in walked)
    if data.dtype.itemsize == 8:
        mean_headroom(data, most_updates)
        mean_headroom(updates, most_updates)
        return data.dtype
    if kind(data.dtype) != "f":
        return np.dtype(np.int64)
    # float32 where it will do, to round as ONNX's reference evaluator does.
    single = np.dtype(np.float32)
    fits = all(_too_large_to_sum(arg, most_updates + 1, single) is None for arg in (data, updates))
    return single if fits else np.dtype(np.float64)


def reduce(data: Arg, address: Address, updates: Arg, reduction: str, opset: int) -> Plan:
    known_reduction(reduction)
    reduction_in_opset(reduction, opset)
    reduction_dtype(reduction, data)
    work_dtype = _sum_dtype(data, address, updates) if reduction == "mean" else None
    return Plan(data, address, aligned(updates, address.shape), REDUCTIONS[reduction], work_dtype=work_dtype)
