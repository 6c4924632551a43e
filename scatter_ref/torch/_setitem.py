"""The subscript `a[index]`, and the statements `a[index] = values` and `a[index] += values`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import Address, unread
from ..core.arrays import Arg, ArrayLike, DType, as_array, is_half, kind, kind_level
from ..core.bounds import DROP, WRAP
from ..core.indexing import (
    EXPRESSION_RULES,
    Part,
    broadcast_over,
    by_expression,
    integers_or_booleans,
    is_integer,
    read_parts,
    updates_broadcast,
    without_updates,
)
from ..core.plan import Plan
from ..core.reductions import Reduction
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import same_dtype
from ..core.torch_style import index_or_mask, is_number
from . import loops, samples
from ._common import (
    BYTE_MASK_OF_ONE,
    TORCH,
    as_mask,
    converted,
    fills_by_mask,
    has_kernel,
    no_lone_byte_mask,
    number_fits,
    read_scalar,
)
from ._tensors import lists_parts

indexed_has_kernel = replace(
    has_kernel,
    sentence="`{target}` is not uint16, uint32 or uint64, unless `{index}` is slices and integers.",
)
index_dtype = replace(
    index_or_mask, sentence="An array in `{index}` is int32 or int64, or a mask of bool or uint8."
)
values_dtype = replace(
    same_dtype,
    sentence="If `{index}` holds an array, `{updates}` has the dtype of `{target}`, or is a number, or is "
    "one value for a lone mask. Slices and integers take any dtype.",
)
assigned_number_fits = replace(
    number_fits, sentence=f"{number_fits.sentence} Half precision overflows to infinity instead."
)


@rule("positive-step", "The step of a slice in `{index}` is positive.")
def positive_steps(parts: Sequence[Part]) -> Fault | None:
    steps = (part.step for part in parts if isinstance(part, slice) and part.step is not None)
    if (step := min(steps, default=1)) > 0:
        return None
    return Fault("index", f"a slice of index has the step {step}", mend="Flip the values instead.")


@rule(
    "same-kind-cast",
    "`{updates}` is of no higher kind than `{target}`, in the order boolean, integer, float, complex.",
)
def sum_casts_back(values: Arg, target: Arg) -> Fault | None:
    if kind_level(values.dtype) <= kind_level(target.dtype):
        return None
    detail = (
        f"{values.name} is {values.dtype}, so the sum does not fit {target.name}, which is {target.dtype}"
    )
    return Fault(values.name, detail, mend="Cast one of them.")


@rule("values-promote", "An array that is added to integers is not uint16, uint32 or uint64.")
def promotes(values: Arg, target: Arg) -> Fault | None:
    return has_kernel.check(values) if target.dtype.kind in "iu" else None


def _read_parts(index: Any) -> list[Part]:
    def plain(part: Any) -> Any:
        # Unlike a 0-d array of uint8, NumPy's scalar is a position and no mask.
        return int(part) if isinstance(part, np.uint8) else part

    is_tuple = isinstance(index, tuple) or lists_parts(index)
    parts = read_parts("index", tuple(map(plain, index)) if is_tuple else plain(index))
    positive_steps(parts)
    return parts


def _arrays(parts: Sequence[Part]) -> list[Arg]:
    """The parts that make a view insufficient."""
    return [part for part in parts if isinstance(part, Arg) and not is_integer(as_mask(part))]


def _address(target: Arg, parts: Sequence[Part]) -> Address:
    parts = [as_mask(part) if isinstance(part, Arg) else part for part in parts]
    for array in _arrays(parts):
        index_dtype(array)
    address = by_expression(target, "index", parts, WRAP, exact_masks=True, integers_select=True)
    by_array = [axis for axis, _, index in address.indexed() if index.array.ndim]
    if address.size or not all(target.shape[axis] for axis in by_array):
        return address
    # torch checks an array's index as it writes, so never where nothing is written.
    coordinates = (replace(c, bounds=DROP) if d in by_array else c for d, c in enumerate(address.coordinates))
    return replace(address, coordinates=tuple(coordinates))


_SUBSCRIPT_RULES: dict[Rule[...], str] = {
    index_dtype: 'OP([10, 20], array([0], dtype="int16"), 1)',
    **{rule: text for rule, text in EXPRESSION_RULES.items() if rule is not integers_or_booleans},
    positive_steps: "OP([10, 20], slice(None, None, -1), 1)",
    WRAP.rule: "OP([10, 20, 30], [2, 3], 1)",
}

GETITEM = Entry(
    framework=TORCH,
    names=Names("a", "index"),
    loop=loops.getitem,
    sample=samples.getitem,
    probe=Probe("{x}, {index}"),
    fit=Fit("exact", form="expression"),
    rules=without_updates(_SUBSCRIPT_RULES),
    diagram=diagrams.WHOLE_ROWS_READ,
    legend="""
        a = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(a, ([2, 0, 2, 1], [1, 3, 1, 0]))
    """,
)


@op("torch.getitem", GETITEM)
def getitem(a: ArrayLike, index: Any) -> Plan:
    """Read `a[index]` from a tensor: the cells, rows or slices that index tensors, masks and slices select.

    An integer in `index` drops its axis before the index arrays are placed. A uint8 array is a mask.
    The result is always a new array, also where PyTorch gives a view.

    >>> sr.torch.getitem([[10, 11, 12], [20, 21, 22]], ([0, 1], [2, 0]))
    array([12, 20])
    """
    target = TORCH.read("a", a)
    return Plan(target, _address(target, _read_parts(index)))


SETITEM = Entry(
    framework=TORCH,
    names=Names("a", "index", "values"),
    loop=loops.setitem,
    sample=samples.setitem,
    probe=Probe("{x}, {index}, {updates}"),
    fit=Fit("broadcast", form="expression"),
    rules={
        **_SUBSCRIPT_RULES,
        updates_broadcast: "OP([10, 20, 30], [2, 0], [1, 2, 3])",
        no_lone_byte_mask: f"OP([10, 20], {BYTE_MASK_OF_ONE}, 1)",
        indexed_has_kernel: 'OP(array([10, 20], dtype="uint32"), [0], 1)',
        values_dtype: "OP([10, 20], [0], [1.5])",
        assigned_number_fits: 'OP(array([10, 20], dtype="uint8"), [0], 300)',
    },
    diagram=diagrams.WHOLE_ROWS,
    legend="""
        a = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(a, ([2, 0, 2, 1], [1, 3, 1, 0]), [5, 6, 4, 7])
    """,
    counterpart=diagrams.pair(
        "OP(x, index, updates)", "torch.index_put(x, (index,), updates, accumulate=True)"
    ),
    writes="in place, returning None",
)


def _read_assigned(values: ArrayLike, dtype: DType) -> Arg:
    if not is_number(values):
        return TORCH.read_updates("values", values, dtype)
    number = as_array("values", values)
    if is_half(dtype) and number.dtype.kind != "c":
        return Arg("values", converted(number, dtype))
    assigned_number_fits("values", number.item(), dtype)
    return read_scalar("values", number, dtype)


@op("torch.setitem", SETITEM)
def setitem(a: ArrayLike, index: Any, values: ArrayLike) -> Plan:
    """Run `a[index] = values` on a tensor: replace the cells that `a[index]` would read.

    An integer in `index` drops its axis before the index arrays are placed. A uint8 array is a mask.

    >>> a = np.array([[10, 11, 12], [20, 21, 22]])
    >>> sr.torch.setitem(a, np.s_[:, [2, 0]], [[1, 2], [3, 4]])
    >>> a
    array([[ 2, 11,  1],
           [ 4, 21,  3]])
    """
    target, parts = TORCH.read("a", a), _read_parts(index)
    address, updates = _address(target, parts), _read_assigned(values, target.dtype)
    if index is False:
        return Plan(target, address, unread(updates, address))
    if index is True or not _arrays(parts):
        # This is a copy into a view. It casts, and reaches half precision by way of float32.
        rounds_twice = is_half(target.dtype) and updates.dtype.name in ("float64", "complex128")
        step = np.dtype(np.float32) if rounds_twice else None
        return Plan(target, address, broadcast_over(updates, address), step_dtype=step)
    indexed_has_kernel(target)
    if _fills(parts, updates.size) and updates.dtype != target.dtype:
        updates = read_scalar("values", updates.array.reshape(()), target.dtype)
    values_dtype(updates, target)
    return Plan(target, address, broadcast_over(updates, address))


def _fills(parts: Sequence[Part], count: int) -> bool:
    arrays = _arrays(parts)
    # A 0-d mask has become an index into a new axis by then.
    return all(array.ndim for array in arrays) and fills_by_mask(arrays, count)


_ONLY_ASSIGNING = (indexed_has_kernel, values_dtype, assigned_number_fits)

SETITEM_IADD = SETITEM.but(
    loop=loops.setitem_iadd,
    sample=samples.setitem_iadd,
    rules={
        **{rule: text for rule, text in SETITEM.rules.items() if rule not in _ONLY_ASSIGNING},
        has_kernel: SETITEM.rules[indexed_has_kernel],
        sum_casts_back: "OP([10, 20], [0], 1.0)",
        promotes: 'OP([10, 20], [0], array([1], dtype="uint32"))',
    },
    half_precision="round each step",
)


def _sum_dtype(target: DType, values: DType) -> DType:
    """Only wider floats change the sum. Integers wrap alike at every width."""
    if kind(values) not in "fc" or values == target:
        return target
    return np.promote_types(*(np.float32 if is_half(dtype) else dtype for dtype in (target, values)))


@op("torch.setitem_iadd", SETITEM_IADD)
def setitem_iadd(a: ArrayLike, index: Any, values: ArrayLike) -> Plan:
    """Run `a[index] += values` on a tensor: read, add and assign, so that a repeated cell gains one value.

    A number is converted to the dtype of `a` with no check of its range. What is added to complex numbers is
    first multiplied by `1+0j`, so `inf` becomes `inf+nanj`.

    >>> a = np.array([10, 20, 30])
    >>> sr.torch.setitem_iadd(a, [2, 0, 2], [1, 2, 3])
    >>> a
    array([12, 20, 33])
    """
    target, parts = TORCH.read("a", a), _read_parts(index)
    address = _address(target, parts)
    has_kernel(target)
    # The sum has the right dtype, so only the rule on byte masks can matter here.
    _fills(parts, address.size)
    if is_number(values):
        updates = Arg("values", as_array("values", values))
    else:
        updates = TORCH.read_updates("values", values, target.dtype)
    sum_casts_back(updates, target)
    # A number has only a kind, and so has a 0-d array beside an array with axes.
    if is_number(values) or (address.shape and not updates.ndim):
        updates = Arg("values", converted(updates.array, target.dtype))
    promotes(updates, target)
    laid = broadcast_over(updates, address, spare_axes=False)
    step = _sum_dtype(target.dtype, updates.dtype)
    # torch multiplies by `alpha` even when it is 1, so an infinite half makes the other half NaN.
    alpha = Arg("(1+0j)", np.ones((), step)) if kind(step) == "c" else None
    return Plan(target, address, laid, Reduction("add", old="reread"), scale=alpha, step_dtype=step)
