"""What `lax.scatter` and its siblings share: from dimension numbers to an address."""

from functools import partial

from ..catalog import Entry, Fit, Names, Probe
from ..catalog.family import family
from ..catalog.samples import diagrams
from ..core.addressing import Address, Coordinate, Fixed, Operand
from ..core.arrays import Arg, ArrayLike, read_index
from ..core.bounds import Bounds
from ..core.indexing import integers
from ..core.plan import ArgumentNote, Plan
from ..core.reductions import Kind
from ..core.rules import Rule
from ..core.shared_rules import same_dtype
from . import _common as common
from . import loops, samples
from ._common import JAX, Mode, known_mode, not_boolean
from ._dimension_numbers import (
    RULES,
    ScatterDimensionNumbers,
    operand_window_dims,
    read_dimension_numbers,
    update_scatter_dims,
)

_CELLS = "ScatterDimensionNumbers((), (0,), (0,))"

_LEGEND_UPDATES = {
    "min": "[[4, 36], [2, 15], [9, 7], [5, 6]]",
    "max": "[[58, 15], [42, 7], [44, 69], [95, 96]]",
}


def entry(kind: Kind) -> Entry:
    rules: dict[Rule[...], str] = {
        integers: f"OP([10, 20], [[0.5]], [1], {_CELLS})",
        same_dtype: f"OP([10, 20], [[0]], [1.5], {_CELLS})",
        **RULES,
        known_mode: f'OP([10, 20], [[0]], [1], {_CELLS}, mode="wrap")',
    }
    if kind in common.ARITHMETIC:
        rules[not_boolean] = f"OP([True, False], [[0]], [True], {_CELLS})"
    accumulating = "jax.lax.scatter_add" if kind == "assign" else "OP"
    arguments = f"(x, tuples, updates, {_CELLS})"
    return Entry(
        framework=JAX,
        names=Names("operand", "scatter_indices", "updates"),
        loop=partial(loops.scatter, combine=common.COMBINE[kind]),
        sample=partial(samples.windows, how=kind),
        probe=Probe("{x}, {tuples}, {updates}, " + _CELLS, common.probe_modes(kind)),
        fit=Fit("exact"),
        rules=rules,
        legend=f"""
            operand = [[10, 11, 12, 13], [20, 21, 22, 23]]
            updates = {_LEGEND_UPDATES.get(kind, "[[2, 3], [4, 8], [6, 7], [5, 9]]")}
            dims = ScatterDimensionNumbers((1,), (0,), (1, 0))
            OP(operand, [[0, 1], [2, 0], [1, 1], [3, 0]], updates, dims)
        """,
        counterpart=diagrams.pair("jax.lax.scatter" + arguments, accumulating + arguments, kind),
        modes={"mode": common.MODES},
        half_precision=common.half_precision(kind),
    )


def lower(
    kind: Kind,
    operand: ArrayLike,
    scatter_indices: ArrayLike,
    updates: ArrayLike,
    dimension_numbers: ScatterDimensionNumbers,
    *,
    indices_are_sorted: bool = False,
    unique_indices: bool = False,
    mode: Mode = None,
) -> Plan:
    target, index = JAX.read("operand", operand), read_index("scatter_indices", scatter_indices)
    values = JAX.read_updates("updates", updates, target.dtype)
    integers(index)
    same_dtype(values, target)
    mode = common.read_mode(mode)
    common.check_kernel(kind, values, values.dtype, mode)
    dims = read_dimension_numbers(dimension_numbers, target, index, values)
    # The index's axes come first, so that windows are applied whole and in the order of the index.
    order = (*update_scatter_dims(dims, values), *dims.update_window_dims)
    address = _by_window(target, index, tuple(values.shape[d] for d in order), dims, common.bounds(mode))
    laid = Operand(values.name, values.array, tuple(map(order.index, range(values.ndim))))
    return Plan(target, address, laid, common.reduction(kind, target.dtype), glosses=_glosses(dims))


def _glosses(dims: ScatterDimensionNumbers) -> tuple[ArgumentNote, ...]:
    # What an index entry gives is told first.
    fields = dict.fromkeys(["scatter_dims_to_operand_dims", *dims._fields])
    return tuple(
        ArgumentNote("dimension_numbers", name, axes) for name in fields if (axes := getattr(dims, name))
    )


def _by_window(
    target: Arg, index: Arg, shape: tuple[int, ...], dims: ScatterDimensionNumbers, bounds: Bounds
) -> Address:
    outer = range(index.ndim - 1)
    along = dict(zip(dims.operand_batching_dims, dims.scatter_indices_batching_dims, strict=True))
    along |= {axis: d for d, axis in enumerate(operand_window_dims(dims, target), len(outer))}
    starts = {
        axis: Operand(index.name, index.array, (*outer, Fixed(k)))
        for k, axis in enumerate(dims.scatter_dims_to_operand_dims)
    }
    coordinates = (Coordinate(starts.get(axis), bounds, along.get(axis)) for axis in range(target.ndim))
    return Address("window", shape, target.shape, tuple(coordinates))


declare = family(lower, entry)
