"""The statements `a[index] = values` and `a[index] += values`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.arrays import Arg, ArrayLike, DType, is_literal
from ..core.bounds import WRAP
from ..core.indexing import (
    Part,
    broadcast_over,
    by_expression,
    is_integer,
    is_mask,
    read_parts,
    updates_broadcast,
)
from ..core.plan import Plan
from ..core.reductions import Reduction
from ..core.rules import Fault, rule
from . import loops, samples
from ._common import INDEX_RULES, NUMBER_TOO_LARGE, NUMPY, numbers_fit, read_assigned, read_operand


@rule(
    "same-kind-cast",
    "The sum of `{target}` and `{updates}` casts back to `{target}`'s dtype without a change of kind, "
    "such as from float to integer.",
)
def sum_casts_back(values: Arg, sum_dtype: DType, target: Arg) -> Fault | None:
    if np.can_cast(sum_dtype, target.dtype, "same_kind"):
        return None
    detail = f"adding {values.name} gives {sum_dtype}, but {target.name} is {target.dtype}"
    return Fault(values.name, detail, mend="Cast one of them.")


def _is_one_cell(parts: Sequence[Part], target: Arg) -> bool:
    return len(parts) == target.ndim and all(map(is_integer, parts))


def _allows_spare_axes(parts: Sequence[Part], target: Arg, values: ArrayLike) -> bool:
    """Whether NumPy strips leading axes of size 1 from the values. Three of its short cuts do not."""
    indices = [part for part in parts if isinstance(part, Arg)]
    is_whole_mask = len(parts) == 1 and any(is_mask(i) and i.ndim == target.ndim for i in indices)
    is_list_into_view = is_literal(values) and all(map(is_integer, indices))
    return not (_is_one_cell(parts, target) or is_whole_mask or is_list_into_view)


SETITEM = Entry(
    framework=NUMPY,
    names=Names("a", "index", "values"),
    loop=loops.setitem,
    sample=samples.setitem,
    probe=Probe("{x}, {index}, {updates}"),
    fit=Fit("broadcast", form="expression"),
    rules={
        **INDEX_RULES,
        updates_broadcast: "OP([10, 20, 30], [2, 0], [1, 2, 3])",
        numbers_fit: NUMBER_TOO_LARGE,
    },
    diagram=diagrams.WHOLE_ROWS,
    legend="""
        a = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(a, ([2, 0, 2, 1], [1, 3, 1, 0]), [5, 6, 4, 7])
    """,
    counterpart=diagrams.pair("OP(x, index, updates)", "numpy.add.at(x, index, updates)"),
    writes="in place, returning None",
)


@op("numpy.setitem", SETITEM)
def setitem(a: ArrayLike, index: Any, values: ArrayLike) -> Plan:
    """Run `a[index] = values`: replace the cells that `a[index]` would read.

    >>> a = np.array([[10, 11, 12], [20, 21, 22]])
    >>> sr.numpy.setitem(a, np.s_[:, [2, 0]], [[1, 2], [3, 4]])
    >>> a
    array([[ 2, 11,  1],
           [ 4, 21,  3]])
    """
    target, parts = NUMPY.read("a", a), read_parts("index", index)
    address = by_expression(target, "index", parts, WRAP)
    updates = read_assigned("values", values, target.dtype)
    return Plan(target, address, broadcast_over(updates, address, _allows_spare_axes(parts, target, values)))


SETITEM_IADD = SETITEM.but(
    loop=loops.setitem_iadd,
    sample=samples.setitem_iadd,
    rules={**SETITEM.rules, sum_casts_back: "OP([10, 20], [0], [1.5])"},
    half_precision="round each step",
)


@op("numpy.setitem_iadd", SETITEM_IADD)
def setitem_iadd(a: ArrayLike, index: Any, values: ArrayLike) -> Plan:
    """Run `a[index] += values`: read, add and assign, so that a repeated cell gains only one value.

    >>> a = np.array([10, 20, 30])
    >>> sr.numpy.setitem_iadd(a, [2, 0, 2], [1, 2, 3])
    >>> a
    array([12, 20, 33])
    """
    target, parts = NUMPY.read("a", a), read_parts("index", index)
    address = by_expression(target, "index", parts, WRAP)
    updates = read_operand("values", values)
    # A lone Python number has only a kind, and takes its size from the other operand.
    is_weak = type(values) in (int, float, complex)
    step = np.add.resolve_dtypes((target.dtype, type(values) if is_weak else updates.dtype, None))[-1]
    if is_weak:
        numbers_fit("values", values, step)
    # One cell is read as a scalar, whose `+=` makes a new scalar that is then assigned.
    if not _is_one_cell(parts, target):
        sum_casts_back(updates, step, target)
    spread = broadcast_over(updates, address, spare_axes=False)
    return Plan(target, address, spread, Reduction("add", old="reread"), step_dtype=step)
