"""`np.put`, which counts cells flat, and `np.put_along_axis`."""

from dataclasses import replace

import numpy as np

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import Address, Coordinate, Operand, aligned, along_axis_broadcast
from ..core.arrays import Arg, ArrayLike, read_index
from ..core.bounds import CLIP, MODULO, WRAP
from ..core.indexing import integers, updates_broadcast
from ..core.plan import Plan
from ..core.rules import Fault, rule
from ..core.shared_rules import axis_in_range, broadcasts_off_axis, choice_rule, has_a_cell, read_axis
from . import loops, samples
from ._common import NUMBER_TOO_LARGE, NUMPY, numbers_fit, read_assigned

MODES = {"raise": WRAP, "wrap": MODULO, "clip": CLIP}

known_mode = choice_rule("mode", *MODES)


@rule("index-dtype", "`{index}` holds integers other than uint64, or booleans, which count as 0 and 1.")
def casts_to_int64(index: Arg) -> Fault | None:
    if np.can_cast(index.dtype, np.int64):
        return None
    return Fault(index.name, f"{index.name} is {index.dtype}", mend="Cast it to int64.")


PUT = Entry(
    framework=NUMPY,
    names=Names("a", "ind", "v"),
    loop=loops.put,
    sample=samples.put,
    probe=Probe("{x}, {index}, {updates}", ("", 'mode="wrap"', 'mode="clip"')),
    fit=Fit("cycle"),
    rules={
        known_mode: 'OP([10, 20], [0], [1], mode="drop")',
        casts_to_int64: "OP([10, 20], [0.5], [1])",
        has_a_cell: 'OP([], [0], [1], mode="clip")',
        WRAP.rule: "OP([10, 20], [2], [1])",
        numbers_fit: NUMBER_TOO_LARGE,
    },
    legend="""
        a = [[10, 11, 12], [20, 21, 22]]
        OP(a, [4, 0, -1, 4], [5, 7])
    """,
    diagram='OP([[10, 11, 12], [20, 21, 22]], [4, 7, -3, 4], [5, 7, 2, 8], mode="wrap")',
    counterpart=diagrams.pair("OP(x, index, updates)", "numpy.add.at(x, index, updates)"),
    modes={"mode": tuple(MODES)},
    writes="in place, returning None",
)


@op("numpy.put", PUT)
def put(a: ArrayLike, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> Plan:
    """Replace cells of `a`, which are numbered in row-major order whatever its shape.

    `v` repeats if it is shorter than `ind`, and its surplus is ignored if it is longer.

    >>> a = np.array([[10, 11, 12], [20, 21, 22]])
    >>> sr.numpy.put(a, [4, 0, 2], [1, 2])
    >>> a
    array([[ 2, 11,  1],
           [20,  1, 22]])
    """
    target, index = NUMPY.read("a", a), read_index("ind", ind)
    values = read_assigned("v", v, target.dtype)
    known_mode(mode)
    casts_to_int64(index)
    has_a_cell(target, index)
    cells = index.array.astype(np.int64) if index.dtype == bool else index.array
    coordinate = Coordinate(Operand("ind", cells, (0,), flat=True), MODES[mode])
    # With no values NumPy returns before it looks at an index.
    address = Address("slice", (index.size if values.size else 0,), (target.size,), (coordinate,))
    return Plan(target, address, Operand("v", values.array, (0,), flat=True))


@rule("equal-ranks", "`{index}` has as many dimensions as `{target}`, or is 1-D if `{axis}` is `None`.")
def has_rank(index: Arg, rank: int) -> Fault | None:
    if index.ndim == rank:
        return None
    mend = "Use keepdims=True, or np.expand_dims." if index.ndim == rank - 1 else None
    return Fault(index.name, f"{index.name} is {index.ndim}-D, but must be {rank}-D", mend=mend)


def address_along(target: Arg, index: Arg, axis: int | None) -> Address:
    sizes = (target.size,) if axis is None else target.shape
    along = 0 if axis is None else read_axis("axis", axis, target.ndim)
    integers(index)
    has_rank(index, len(sizes))
    broadcasts_off_axis(index, sizes, along)
    return along_axis_broadcast(sizes, along, index, WRAP)


values_broadcast = replace(
    updates_broadcast, sentence="`{updates}` broadcasts to the shape of `{index}`, once that is broadcast."
)

PUT_ALONG_AXIS = PUT.but(
    names=Names("arr", "indices", "values"),
    diagram=None,
    loop=loops.put_along_axis,
    sample=samples.put_along_axis,
    probe=Probe("{x}, array({along}), {updates}, 0"),
    fit=Fit("broadcast", index="mutual"),
    rules={
        axis_in_range: "OP([10, 20], [0], [1], 1)",
        integers: "OP([10, 20], [0.5], [1], 0)",
        has_rank: "OP([[10, 11], [20, 21]], [1, 0], 5, 1)",
        broadcasts_off_axis: "OP([[10, 11, 12], [20, 21, 22]], [[1, 0]], 5, 0)",
        WRAP.rule: "OP([10, 20], [2], [1], 0)",
        values_broadcast: "OP([10, 20, 30], [2, 0], [1, 2, 3], 0)",
        numbers_fit: 'OP(array([10, 20], dtype="uint8"), [0], 300, 0)',
    },
    legend="""
        arr = [[10, 11, 12, 13], [20, 21, 22, 23]]
        OP(arr, [[3, 0], [1, 1]], [[5, 7], [2, 4]], axis=1)
    """,
    counterpart=diagrams.pair("OP(x, index, updates, axis=0)", "numpy.add.at(x, index, updates)"),
    modes={},
)


@op("numpy.put_along_axis", PUT_ALONG_AXIS)
def put_along_axis(arr: ArrayLike, indices: ArrayLike, values: ArrayLike, axis: int | None) -> Plan:
    """Replace cells of `arr`: each index gives the coordinate on `axis`, and its own position the others.

    With `axis=None`, `arr` counts as flat.

    >>> arr = np.array([[10, 31, 12], [40, 21, 22]])
    >>> sr.numpy.put_along_axis(arr, arr.argmax(axis=1, keepdims=True), 0, axis=1)
    >>> arr
    array([[10,  0, 12],
           [ 0, 21, 22]])
    """
    target, index = NUMPY.read("arr", arr), read_index("indices", indices)
    updates = read_assigned("values", values, target.dtype)
    address = address_along(target, index, axis)
    values_broadcast(updates, address.shape, True)
    return Plan(target, address, aligned(updates, address.shape))
