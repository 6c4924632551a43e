"""Break a plan into the few passes that a back end implements."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Array, kind, to_host
from ..core.plan import Plan
from ..core.reductions import ADD, ASSIGN, Reduction, combine
from . import cpu


def place(plan: Plan, device: str) -> Plan:
    """Move a plan's arrays to "cpu" or "gpu"."""
    if device != "cpu":
        raise RuntimeError("No GPU is available.")
    return plan.map_arrays(to_host)


def execute(plan: Plan, into: Array | None = None) -> Array:
    """Check the bounds, then compute the result as a new array, or in the target's own memory `into`."""
    _check_bounds(plan)
    with np.errstate(all="ignore"):
        if plan.is_gather:
            return cpu.gather(plan.target.array, plan.address).reshape(plan.result_shape)
        result = _scatter(plan)
    if into is None:
        return result
    into[...] = result
    return into


def _check_bounds(plan: Plan) -> None:
    address, faults = plan.address, []
    for axis, coordinate, index in address.indexed():
        low, high = coordinate.bounds.accepted(address.target_shape[axis], coordinate.extent(address.shape))
        view = index.view(address.shape)
        if (at := cpu.first_outside(view, low, high)) is not None:
            cell = np.unravel_index(index.cells(address.shape)[at], index.argument.shape)
            flat = address.target_shape != plan.target.shape
            where = f"flattened {plan.target.name}" if flat else f"axis {axis} of {plan.target.name}"
            details = (index.name, tuple(map(int, cell)), int(view[at]), where, low, high)
            faults.append((at, coordinate.bounds.rule, details))
    if faults:
        _, rule, details = min(faults, key=lambda fault: fault[0])
        rule(*details)


def _scatter(plan: Plan) -> Array:
    assert plan.updates is not None
    address, reduction = plan.address, plan.reduction
    step, work, result = plan.dtypes
    out = plan.target.array.astype(work, order="C")
    values = plan.updates.view(address.shape).astype(step, copy=False)
    if plan.scale is not None:
        values = values * plan.scale.array.astype(step)

    def run(array: Array, values: Array, reduction: Reduction) -> None:
        if reduction.widen_half and kind(work) == "f" and work.itemsize == 2:
            wide = array.astype(np.float32)
            cpu.scatter(wide, address, values.astype(np.float32), reduction)
            array[...] = wide
        else:
            cpu.scatter(array, address, values, reduction)

    if reduction.old == "reread":
        run(out, combine(cpu.gather(out, address).astype(step), values, reduction).astype(work), ASSIGN)
        return out.astype(result, copy=False)
    if reduction.old == "zero":
        run(out, np.zeros((), work), ASSIGN)
    elif reduction.old == "ignore" and reduction.kind in ("min", "max"):
        cpu.scatter(out, address, values, ASSIGN, backwards=True)
    elif reduction.old == "ignore" and reduction.kind != "assign":
        zero = complex(-0.0, -0.0) if kind(work) == "c" else -0.0
        run(out, np.array(1 if reduction.kind == "mul" else zero).astype(work), ASSIGN)
    run(out, values, reduction)
    if reduction.kind == "mean":
        counts = np.full(out.shape, reduction.uses_old, work)
        run(counts, np.ones((), work), replace(ADD, widen_half=reduction.widen_half))
        sums, counts = cpu.gather(out, address), cpu.gather(counts, address)
        counts = np.where(counts == 0, np.ones((), work), counts)
        run(out, sums // counts if kind(work) in "iu" else sums / counts, ASSIGN)
    return out.astype(result, copy=False)
