"""The ops that read: `a[index]`, `np.take` and `np.take_along_axis`."""

from typing import Any

import numpy as np

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import by_slice
from ..core.arrays import Arg, ArrayLike, read_index
from ..core.bounds import DROP, WRAP
from ..core.indexing import (
    EXPRESSION_RULES,
    by_expression,
    integers,
    integers_or_booleans,
    read_parts,
    without_updates,
)
from ..core.plan import Plan
from ..core.rules import Rule
from ..core.shared_rules import axis_in_range, broadcasts_off_axis, no_cell_fault, out_fits, read_axis
from . import loops, samples
from ._common import NUMPY
from ._put import MODES, address_along, has_rank, known_mode

GETITEM = Entry(
    framework=NUMPY,
    names=Names("a", "index"),
    loop=loops.getitem,
    sample=samples.getitem,
    probe=Probe("{x}, {index}"),
    fit=Fit("exact", form="expression"),
    rules={**without_updates(EXPRESSION_RULES), WRAP.rule: "OP([10, 20, 30], [2, 3])"},
    diagram=diagrams.WHOLE_ROWS_READ,
    legend="""
        a = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(a, ([2, 0, 2, 1], [1, 3, 1, 0]))
    """,
)


@op("numpy.getitem", GETITEM)
def getitem(a: ArrayLike, index: Any) -> Plan:
    """Read `a[index]`: the cells, rows or slices that index arrays, masks and slices select.

    The result is always a new array, also where NumPy gives a view or a scalar.

    >>> sr.numpy.getitem([[10, 11, 12], [20, 21, 22]], np.s_[:, [2, 0]])
    array([[12, 10],
           [22, 20]])
    """
    target = NUMPY.read("a", a)
    return Plan(target, by_expression(target, "index", read_parts("index", index), WRAP))


axis_has_a_cell = Rule(
    "axis-not-empty", "The axis to read along has a cell, unless the result is empty.", no_cell_fault
)

TAKE = Entry(
    framework=NUMPY,
    names=Names("a", "indices"),
    loop=loops.take,
    sample=samples.take,
    probe=Probe("{x}, {index}", ("", 'mode="wrap"', 'mode="clip"')),
    fit=Fit("exact"),
    rules={
        known_mode: 'OP([10, 20], [0], mode="drop")',
        integers_or_booleans: "OP([10, 20], array([0.5]))",
        axis_in_range: "OP([10, 20], [0], axis=1)",
        axis_has_a_cell: 'OP([], [0], mode="clip")',
        WRAP.rule: "OP([10, 20], [2])",
        out_fits: "OP([10, 20], [0], out=array([0, 0]))",
    },
    legend="""
        a = [[10, 11], [20, 21], [30, 31], [40, 41]]
        OP(a, [2, 0, 2], axis=None)
        OP(a, [2, 0, 2], axis=0)
    """,
    modes={"mode": tuple(MODES)},
)


@op("numpy.take", TAKE)
def take(
    a: ArrayLike, indices: ArrayLike, axis: int | None = None, out: ArrayLike = None, mode: str = "raise"
) -> Plan:
    """Read a whole slice across `axis` for each index, or without `axis` one cell of the flattened array.

    Booleans are not a mask here: they count as 0 and 1.

    >>> sr.numpy.take([[10, 11, 12], [20, 21, 22]], [4, 0])
    array([21, 10])
    >>> sr.numpy.take([[10, 11, 12], [20, 21, 22]], [2, 0], axis=1)
    array([[12, 10],
           [22, 20]])
    """
    target, index = NUMPY.read("a", a), read_index("indices", indices)
    known_mode(mode)
    integers_or_booleans(index)
    if index.dtype == bool:
        index = Arg(index.name, index.array.astype(np.int64))
    sizes = target.shape if target.ndim and axis is not None else (target.size,)
    along = 0 if axis is None else read_axis("axis", axis, len(sizes))
    # NumPy checks the indices once for each position on the earlier axes.
    address = by_slice(sizes, along, index, MODES[mode] if all(sizes[:along]) else DROP)
    axis_has_a_cell(target, address)
    return Plan(target, address)


TAKE_ALONG_AXIS = Entry(
    framework=NUMPY,
    names=Names("arr", "indices"),
    loop=loops.take_along_axis,
    sample=samples.take_along_axis,
    probe=Probe("{x}, array({along}), 0"),
    fit=Fit("exact", index="mutual"),
    rules={
        axis_in_range: "OP([10, 20], [0], 1)",
        integers: "OP([10, 20], [0.5], 0)",
        has_rank: "OP([[10, 11], [20, 21]], [1, 0], 1)",
        broadcasts_off_axis: "OP([[10, 11, 12], [20, 21, 22]], [[1, 0]], 0)",
        WRAP.rule: "OP([10, 20], [2], 0)",
    },
    legend="""
        arr = [[10, 11, 12, 13], [20, 21, 22, 23]]
        OP(arr, [[3, 0, 2], [1, 1, 0]], axis=1)
    """,
)


@op("numpy.take_along_axis", TAKE_ALONG_AXIS)
def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> Plan:
    """Read cells of `arr`: each index gives the coordinate on `axis`, and its own position the others.

    With `axis=None`, `arr` counts as flat.

    >>> arr = np.array([[10, 31, 12], [40, 21, 22]])
    >>> sr.numpy.take_along_axis(arr, arr.argmax(axis=1, keepdims=True), axis=1)
    array([[31],
           [40]])
    """
    target = NUMPY.read("arr", arr)
    return Plan(target, address_along(target, read_index("indices", indices), axis))
