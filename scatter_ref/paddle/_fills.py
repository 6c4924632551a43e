"""Ops that write one value to many cells, or choose cells by a mask."""

from dataclasses import replace

from ..catalog import OPS, Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import Address, Operand, aligned, by_slice
from ..core.arrays import COMPLEX_DTYPES, Arg, ArrayLike, read_index
from ..core.bounds import WRAP
from ..core.plan import Plan
from ..core.shared_rules import (
    axis_in_range,
    index_has_an_axis,
    index_int32_or_int64,
    read_axis,
    same_dtype,
)
from ..core.torch_style import (
    checked_index,
    enough_source,
    is_number,
    mask_broadcasts_with,
    mask_is_boolean,
    single_number,
)
from . import loops, samples
from ._common import (
    PADDLE,
    any_paddle_dtype,
    at_most_six_axes,
    converted,
    target_dtype,
    write_bounds,
)


def _read_value(value: ArrayLike, target: Arg) -> Arg:
    """A bare number is converted to the target's dtype, and an array is not."""
    given = PADDLE.read_updates("value", value, target.dtype)
    single_number(given)
    return converted(given, target.dtype) if is_number(value) else given


INDEX_FILL = Entry(
    framework=PADDLE,
    names=Names("x", "index", "value"),
    loop=loops.index_fill,
    sample=samples.index_fill,
    probe=Probe("{x}, {index}, 0, {value}"),
    fit=Fit("broadcast"),
    rules={
        any_paddle_dtype: 'OP(array([10, 20], dtype="uint32"), [0], 0, 1)',
        axis_in_range: "OP([10, 20], [0], 1, 1)",
        index_int32_or_int64: "OP([10, 20], [0.5], 0, 1)",
        index_has_an_axis: "OP([10, 20], array(0), 0, 1)",
        at_most_six_axes: "OP(zeros((1, 1, 1, 1, 1, 1, 1)), [0], 0, 1)",
        single_number: "OP([10, 20], [0], 0, [1])",
        same_dtype: "OP([10, 20], [0], 0, array(1.5))",
        WRAP.rule: "OP([10, 20], [2], 0, 1)",
    },
    legend="""
        x = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(x, [2, 0, 2], axis=1, value=7)
    """,
    counterpart=diagrams.pair("OP(x, index, 0, 7)", "paddle.index_add(x, index, 0, [7, 7, 7, 7])"),
    facts={"out of range": "unchecked"},
)


@op("paddle.index_fill", INDEX_FILL)
def index_fill(x: ArrayLike, index: ArrayLike, axis: int, value: ArrayLike, name: str | None = None) -> Plan:
    """Set every element of the slices that `index` picks on `axis` to `value`.

    A number is converted to the dtype of `x`, and wraps around if it does not fit. A 0-d array must have
    that dtype, except that a complex `x` takes floats.

    >>> sr.paddle.index_fill([[10, 11, 12], [20, 21, 22]], [-1, 0], 1, 7)
    array([[ 7, 11,  7],
           [ 7, 21,  7]])
    """
    target, where = PADDLE.read("x", x), checked_index(read_index("index", index))
    any_paddle_dtype(target)
    axis, fill = read_axis("axis", axis, target.ndim), _read_value(value, target)
    if where.size:
        index_has_an_axis(where)
        at_most_six_axes(target)
        if (fill.dtype.kind, target.dtype.kind) == ("f", "c"):
            fill = Arg(fill.name, fill.array.astype(target.dtype))
        same_dtype(fill, target)
    address = by_slice(target.shape, axis, where, write_bounds(target))
    return Plan(target, address, aligned(fill, address.shape))


def _by_mask(target: Arg, mask: Arg) -> tuple[Arg, Address]:
    """The target, grown to the shape that it broadcasts to with the mask, and the cells that are chosen."""
    mask_broadcasts_with(mask, target)
    plan = OPS["torch.masked_fill"].lowering(target.array, mask.array, 0)
    return Arg(target.name, plan.target.array), plan.address


MASKED_FILL = Entry(
    framework=PADDLE,
    names=Names("x", "mask", "value"),
    loop=loops.masked_fill,
    sample=samples.masked_fill,
    probe=Probe("{x}, {mask}, {value}"),
    fit=Fit("broadcast", form="mask"),
    rules={
        any_paddle_dtype: 'OP(array([10, 20], dtype="uint32"), [True, False], 1)',
        mask_broadcasts_with: "OP([10, 20], [True, False, True], 1)",
        single_number: "OP([10, 20], [True, False], [1, 2])",
        same_dtype: "OP([10, 20], [True, False], array(1.5))",
    },
    legend="""
        x = [[10, 11, 12], [20, 21, 22]]
        OP(x, [True, False, True], 7)
    """,
)


@op("paddle.masked_fill", MASKED_FILL)
def masked_fill(x: ArrayLike, mask: ArrayLike, value: ArrayLike, name: str | None = None) -> Plan:
    """Set the cells where `mask` is true, or not zero, to `value`.

    The result has the shape that `x` and `mask` broadcast to. A number is converted to the dtype of `x`, and
    wraps around if it does not fit.

    >>> sr.paddle.masked_fill([[10, 11, 12], [20, 21, 22]], [True, False, True], 7)
    array([[ 7, 11,  7],
           [ 7, 21,  7]])
    """
    target, chosen = PADDLE.read("x", x), PADDLE.read("mask", mask)
    any_paddle_dtype(target)
    fill = _read_value(value, target)
    target, address = _by_mask(target, chosen if chosen.dtype == bool else Arg("mask", chosen.array != 0))
    if target.size:
        same_dtype(fill, target)
    return Plan(target, address, aligned(fill, address.shape))


masked_scatter_dtype = target_dtype("bool", "float16", "bfloat16", *COMPLEX_DTYPES)
enough_values = replace(enough_source, id="enough-values")


MASKED_SCATTER = MASKED_FILL.but(
    loop=loops.masked_scatter,
    sample=samples.masked_scatter,
    probe=Probe("{x}, {mask}, {updates}"),
    fit=Fit("crop", form="mask"),
    rules={
        masked_scatter_dtype: 'OP(array([10, 20], dtype="uint8"), [True, False], [1])',
        mask_is_boolean: "OP([10, 20], [1, 0], [1])",
        mask_broadcasts_with: "OP([10, 20], [True, False, True], [1, 2])",
        same_dtype: "OP([10, 20], [True, False], [1.5])",
        enough_values: "OP([10, 20], [True, True], [1])",
    },
    legend="""
        x = [[10, 11, 12], [20, 21, 22]]
        OP(x, [False, True, True], [1, 2, 3, 4, 5])
    """,
)


@op("paddle.masked_scatter", MASKED_SCATTER)
def masked_scatter(x: ArrayLike, mask: ArrayLike, value: ArrayLike, name: str | None = None) -> Plan:
    """Deal the elements of `value`, in order, to the cells where `mask` is true.

    The result has the shape that `x` and `mask` broadcast to.

    >>> sr.paddle.masked_scatter([10, 20, 30], [False, True, True], [1, 2, 3])
    array([10,  1,  2])
    """
    target, chosen = PADDLE.read("x", x), PADDLE.read("mask", mask)
    values = PADDLE.read_updates("value", value, target.dtype)
    masked_scatter_dtype(target)
    mask_is_boolean(chosen)
    same_dtype(values, target)
    target, address = _by_mask(target, chosen)
    enough_values(values, address.size)
    return Plan(target, address, Operand("value", values.array, (0,), flat=True))
