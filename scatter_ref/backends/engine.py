"""Choose a back end for a plan, refuse bad indices, and decide which memory the passes write."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.addressing import Fixed, Operand
from ..core.arrays import (
    Array,
    DType,
    Shape,
    kind,
    may_overlap,
    namespace,
    on_device,
    position_of,
    to_device,
    to_host,
    writable_target,
)
from ..core.plan import Plan
from ..core.rules import Fault, Refusal
from .compiled import Compiled
from .cpu import Cpu
from .gpu import Gpu, fits_gpu, load_cupy
from .interface import Backend
from .passes import apply_updates, updated_copy


def place(plan: Plan, device: str) -> Plan:
    """Move a plan's arrays to "cpu" or "gpu". Without a GPU, the RuntimeError says what is missing."""
    if device == "cpu":
        return plan.map_arrays(to_host)
    if device != "gpu":
        raise ValueError(f"The device is {device!r}, not 'cpu' or 'gpu'.")
    load_cupy()
    fits_gpu(plan)
    return plan.map_arrays(to_device)


def execute(plan: Plan, into: Array | None = None) -> Array:
    """Compute the result as a new array, or in the target's own memory `into`. A refusal writes nothing."""
    plan = _without_unit_scale(plan)
    first: Any = next(filter(on_device, (plan.target.array, *plan.inputs())), None)
    with np.errstate(all="ignore"):
        if first is None:
            return _run(Compiled(plan.address), plan, into)
        if into is not None and not on_device(into):
            name = plan.target.name
            detail = f"{name} is in host memory, but another argument is a CuPy array"
            raise Refusal(writable_target, Fault(name, detail, mend="Move them all to one device."))
        with first.device:
            plan = place(plan, "gpu")
            return _run(Gpu(namespace(first), plan.address), plan, into)


def check_bounds(plan: Plan) -> None:
    """Refuse a bad index of a plan on the host, as `execute` would, and compute nothing."""
    _check_bounds(Cpu(plan.address), plan)


def _without_unit_scale(plan: Plan) -> Plan:
    """Drop a factor of 1. It stays for complex numbers, where it turns an infinity's other half into NaN."""
    scale = plan.scale
    if scale is None or on_device(scale.array) or scale.array != 1 or kind(plan.dtypes[0]) == "c":
        return plan
    return replace(plan, scale=None)


def _run(backend: Backend, plan: Plan, into: Array | None) -> Array:
    if into is not None or not backend.notices_bad_indices or _dwarfs_its_index(backend, plan):
        _check_bounds(backend, plan)
    if into is not None:
        _scatter_in_place(backend, plan, into)
        return into
    if plan.is_gather:
        fill = 0 if plan.fill is None else plan.fill.array
        result = backend.gather(plan.target.array, fill).reshape(plan.result_shape)
    else:
        result = _scatter_copy(backend, plan)
    if backend.met_bad_index():
        _check_bounds(backend, plan)
    return result


def _dwarfs_its_index(backend: Backend, plan: Plan) -> bool:
    """Then a look at the index costs nothing, and a result too large for memory cannot hide its refusal."""
    work = max(math.prod(plan.result_shape), plan.address.size)
    return work > 2**20 and work > 64 * sum(indexed.view.size for indexed in backend.indexed_axes)


def _scatter_copy(backend: Backend, plan: Plan) -> Array:
    _, work, result = plan.dtypes
    out = updated_copy(backend, plan)
    if kind(work) in "fc" and kind(result) in "iu":
        return _saturated(backend, out, result)
    return out if work == result else backend.convert(out, result)


def _saturated(backend: Backend, floats: Array, dtype: DType) -> Array:
    """Truncate to integers, clamping what does not fit and turning NaN into 0. A plain cast is undefined."""
    where, limits = namespace(floats).where, np.iinfo(dtype)
    wide = backend.convert(floats, np.dtype(np.float64))
    above, below = wide >= float(limits.max), wide <= float(limits.min)
    whole = backend.convert(where(above | below | (wide != wide), 0.0, wide), dtype)
    return where(above, dtype.type(limits.max), where(below, dtype.type(limits.min), whole))


def _scatter_in_place(backend: Backend, plan: Plan, into: Array) -> None:
    target = plan.target.array
    if (
        into.flags.c_contiguous
        and into.dtype == target.dtype == plan.dtypes[1] == plan.dtypes[2]
        and (into is target or (target.flags.c_contiguous and may_overlap(into, target)))
        and not any(may_overlap(into, array) for array in plan.inputs())
    ):
        apply_updates(backend, plan, into.reshape(target.shape))
    else:
        backend.copy_into(into, _scatter_copy(backend, plan).reshape(into.shape))


def _check_bounds(backend: Backend, plan: Plan) -> None:
    """Refuse the bad index that comes first in the order of the updates."""
    faults = [
        (position_of(flat, indexed.view.shape), indexed)
        for indexed in backend.indexed_axes
        if (flat := backend.first_outside(indexed)) is not None
    ]
    if not faults:
        return
    at, indexed = min(faults, key=lambda fault: fault[0])
    name = plan.target.name
    flattened = plan.address.target_shape != plan.target.shape
    axis = f"flattened {name}" if flattened else f"axis {indexed.axis} of {name}"
    indexed.coordinate.bounds.rule(
        indexed.index.name,
        _position_in_argument(indexed.index, at),
        int(indexed.view[at]),
        f"for a window of {indexed.extent}, {axis}" if indexed.extent > 1 else axis,
        *indexed.accepted,
    )


def _position_in_argument(index: Operand, at: Shape) -> Shape:
    """Find, in the array that the caller gave, the index that is used at a position of the update space."""
    position = tuple(axis.position if isinstance(axis, Fixed) else at[axis] for axis in index.axes)
    if index.flat:
        position = position_of(position[0] % index.array.size, index.array.shape)
    if index.mask_cells is None:
        return position
    return position_of(int(index.mask_cells.reshape(index.array.shape)[position]), index.argument.shape)
