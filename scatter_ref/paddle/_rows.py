"""Ops whose index picks whole rows, or whole slices across another axis."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..catalog import Entry, Fit, Names, Overload, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import Operand, by_slice, unread
from ..core.arrays import Arg, ArrayLike, Shape, as_array, read_index
from ..core.bounds import WRAP
from ..core.plan import Plan
from ..core.reductions import ADD, ASSIGN, Reduction
from ..core.rules import Fault, rule
from ..core.shared_rules import (
    axis_in_range,
    index_int32_or_int64,
    out_fits,
    read_axis,
    same_dtype,
    shape_fault,
)
from ..core.torch_style import checked_index, flag_argument, read_number, single_number
from . import loops, samples
from ._common import (
    PADDLE,
    any_paddle_dtype,
    check_dtype,
    is_torch_style,
    read_bounds,
    target_dtype,
    write_bounds,
)
from ._elements import gather_form, gather_like_torch, scatter_form, scatter_like_torch

scatter_dtype = target_dtype()
index_add_dtype = target_dtype("float16")


@rule("has-rows", "`{target}` has at least one axis.")
def has_rows(target: Arg) -> Fault | None:
    return None if target.ndim else Fault(target.name, f"{target.name} is 0-d")


@rule("index-is-column", "`{index}` is 0-d, 1-D or of shape (n, 1).")
def index_is_column(index: Arg) -> Fault | None:
    if index.ndim < 2 or index.shape[1:] in ((0,), (1,)):
        return None
    mend = "Flatten it. Ops that take coordinates end in _nd or _nd_add."
    return Fault(index.name, f"{index.name} has shape {index.shape}", axis=1, mend=mend)


def _read_rows(index: ArrayLike) -> Arg:
    rows = checked_index(read_index("index", index))
    index_is_column(rows)
    return Arg("index", rows.array.reshape(-1)) if rows.ndim == 2 else rows


@rule(
    "updates-are-rows",
    "`{updates}` has a row of `{target}`'s shape for each index, and surplus rows are ignored. "
    "For a 0-d `{index}` it is the one row itself.",
)
def updates_are_rows(updates: Arg, index: Arg, target: Arg) -> Fault | None:
    if index.ndim == 0:
        return shape_fault(updates, target.shape[1:])
    if updates.ndim == target.ndim and index.size == 0:
        return None
    rows = max(index.size, updates.shape[0]) if updates.ndim == target.ndim else index.size
    return shape_fault(updates, (rows, *target.shape[1:]))


SCATTER = Entry(
    framework=PADDLE,
    names=Names("x", "index", "updates"),
    loop=loops.scatter,
    sample=samples.scatter,
    probe=Probe("{x}, {index}, {updates}", ("", "overwrite=False")),
    fit=Fit("crop"),
    rules={
        scatter_dtype: "OP([True, False], [0], [False])",
        has_rows: "OP(10, [0], [1])",
        index_int32_or_int64: "OP([10, 20], [0.5], [1])",
        index_is_column: "OP([10, 20], [[0, 1]], [1, 2])",
        same_dtype: "OP([10, 20], [0], [1.5])",
        updates_are_rows: "OP([10, 20], [0, 1], [1])",
        WRAP.rule: "OP([10, 20], [2], [1])",
        flag_argument: "OP([10, 20], [0], [1], overwrite=0)",
        out_fits: "OP([10, 20], [0], [1], out=array([0, 0, 0]))",
        scatter_form: "OP([[10, 11], [20, 21]], 0, [1], [1])",
    },
    legend="""
        x = [[10, 11], [20, 21], [30, 31], [40, 41]]
        updates = [[1, 2], [3, 4], [5, 6]]
        OP(x, [2, 0, 2], updates, overwrite=True)
        OP(x, [2, 0, 2], updates, overwrite=False)
    """,
    counterpart=diagrams.pair(
        "OP(x, index, updates, overwrite=True)", "OP(x, index, updates, overwrite=False)"
    ),
    modes={"overwrite": (True, False)},
    other_form=Overload(is_torch_style, scatter_like_torch),
)


@op("paddle.scatter", SCATTER)
def scatter(
    x: ArrayLike,
    index: ArrayLike,
    updates: ArrayLike,
    overwrite: bool = True,
    name: str | None = None,
    out: ArrayLike = None,
) -> Plan:
    """Replace the indexed rows of `x`, with one update each or with the sum of their updates.

    With an integer as its second argument it is `scatter(input, dim, index, src, reduce=None)`, which
    addresses single elements as `torch.scatter` does.

    >>> sr.paddle.scatter([10, 20, 30], [2, 0, 2], [1, 2, 3], overwrite=False)
    array([ 2, 20,  4])
    >>> sr.paddle.scatter([[10, 11], [20, 21]], 1, [[-1], [0]], [[1], [2]])
    array([[10,  1],
           [ 2, 21]])
    """
    flag_argument("overwrite", overwrite)
    target, rows = PADDLE.read("x", x), _read_rows(index)
    values = PADDLE.read_updates("updates", updates, target.dtype)
    scatter_dtype(target)
    has_rows(target)
    check_dtype(values, target, rows)
    updates_are_rows(values, rows, target)
    address = by_slice(target.shape, 0, rows, write_bounds(target))
    laid = (
        Operand("updates", values.array, tuple(range(values.ndim))) if rows.size else unread(values, address)
    )
    return Plan(target, address, laid, ASSIGN if overwrite else Reduction("add", old="zero"))


@rule("index-is-vector", "`{index}` is 1-D.")
def index_is_vector(index: Arg) -> Fault | None:
    if index.ndim == 1:
        return None
    return Fault(index.name, f"{index.name} has shape {index.shape}, but {(index.size,)} would fit")


@rule(
    "value-shape",
    "`{updates}` has the shape of `{target}`, but one slice on `{axis}` for each index. "
    "Surplus slices are ignored where every earlier axis has size 1.",
)
def value_shape(value: Arg, shape: Shape, axis: int) -> Fault | None:
    if value.ndim == len(shape) and math.prod(shape[:axis]) <= 1:
        shape = (*shape[:axis], max(shape[axis], value.shape[axis]), *shape[axis + 1 :])
    return shape_fault(value, shape)


@rule("alpha-keeps-dtype", "`alpha` is real. For an integer `{target}` it is an integer.")
def alpha_keeps_dtype(alpha: complex, target: Arg) -> Fault | None:
    if isinstance(alpha, int) or (isinstance(alpha, float) and target.dtype.kind == "f"):
        return None
    return Fault("alpha", f"alpha is {alpha}, but {target.name} is {target.dtype}")


def _index_add(target: Arg, index: ArrayLike, axis: int, values: Arg, alpha: complex) -> Plan:
    where, factor = checked_index(read_index("index", index)), read_number("alpha", alpha)
    index_add_dtype(target)
    index_is_vector(where)
    address = by_slice(target.shape, axis, where, write_bounds(target))
    scale = None
    if factor != 1:
        alpha_keeps_dtype(factor, target)
        # Paddle scales first, which can lift booleans or integers to the target's dtype.
        lifted, lower_kinds = (np.float32, "biu") if isinstance(factor, float) else (np.int64, "b")
        if values.dtype.kind in lower_kinds and target.dtype == lifted:
            values = Arg(values.name, values.array.astype(lifted))
        with np.errstate(over="ignore"):
            scale = Arg("alpha", np.asarray(factor).astype(target.dtype))
    if address.size == 0:
        return Plan(target, address, unread(values, address), ADD)
    check_dtype(values, target, where)
    value_shape(values, address.shape, axis)
    return Plan(
        target, address, Operand(values.name, values.array, tuple(range(values.ndim))), ADD, scale=scale
    )


def _has_torch_order(args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    return is_torch_style(args, kwargs) or "input" in kwargs


def _index_add_like_torch(
    input: ArrayLike,
    dim: int,
    index: ArrayLike,
    source: ArrayLike,
    *,
    alpha: complex = 1,
    out: ArrayLike = None,
) -> Plan:
    target = PADDLE.read("input", input)
    values = PADDLE.read_updates("source", source, target.dtype)
    return _index_add(target, index, read_axis("dim", dim, target.ndim), values, alpha)


INDEX_ADD = Entry(
    framework=PADDLE,
    names=Names("x", "index", "value"),
    loop=loops.index_add,
    sample=samples.index_add,
    probe=Probe("{x}, {index}, 0, {updates}"),
    fit=Fit("crop"),
    rules={
        index_add_dtype: "OP([True, False], [0], 0, [False])",
        axis_in_range: "OP([10, 20], [0], 1, [1])",
        index_int32_or_int64: "OP([10, 20], [0.5], 0, [1])",
        index_is_vector: "OP([10, 20], [[0]], 0, [1])",
        same_dtype: "OP([10, 20], [0], 0, [1.5])",
        value_shape: "OP([10, 20], [1, 0], 0, [1])",
        WRAP.rule: "OP([10, 20], [2], 0, [1])",
        single_number: "OP([10, 20], [0], 0, [1], alpha=[2])",
        alpha_keeps_dtype: "OP([10, 20], [0], 0, [1], alpha=0.5)",
        out_fits: "OP([10, 20], [0], 0, [1], out=array([0, 0, 0]))",
    },
    legend="""
        x = [[10, 11], [20, 21], [30, 31], [40, 41]]
        OP(x, [2, 0, 2], 0, [[1, 2], [3, 4], [5, 6]])
    """,
    counterpart=diagrams.pair("paddle.scatter(x, index, updates)", "OP(x, index, 0, updates)"),
    half_precision="round each step",
    other_form=Overload(_has_torch_order, _index_add_like_torch),
)


@op("paddle.index_add", INDEX_ADD)
def index_add(
    x: ArrayLike,
    index: ArrayLike,
    axis: int,
    value: ArrayLike,
    alpha: complex = 1,
    name: str | None = None,
    *,
    out: ArrayLike = None,
) -> Plan:
    """Add slice `i` of `value`, times `alpha`, to slice `index[i]` of `x`.

    It also takes torch's order, `index_add(input, dim, index, source)`.

    >>> sr.paddle.index_add([10, 20, 30], [2, 0, -1], 0, [1, 2, 3])
    array([12, 20, 34])
    """
    target = PADDLE.read("x", x)
    values = PADDLE.read_updates("value", value, target.dtype)
    return _index_add(target, index, read_axis("axis", axis, target.ndim), values, alpha)


GATHER = Entry(
    framework=PADDLE,
    names=Names("x", "index"),
    loop=loops.gather,
    sample=samples.gather,
    probe=Probe("{x}, {index}"),
    fit=Fit("crop"),
    rules={
        any_paddle_dtype: 'OP(array([10, 20], dtype="uint32"), [0])',
        axis_in_range: "OP([10, 20], [0], 1)",
        index_int32_or_int64: "OP([10, 20], [0.5])",
        index_is_column: "OP([10, 20], [[0, 1]])",
        WRAP.rule: "OP([10, 20], [2])",
        out_fits: "OP([10, 20], [0], out=array([0, 0]))",
        gather_form: "OP([[10, 11], [20, 21]], 0, [1])",
    },
    legend="""
        x = [[10, 11], [20, 21], [30, 31], [40, 41]]
        OP(x, [2, 0, 2], axis=0)
    """,
    other_form=Overload(is_torch_style, gather_like_torch),
)


@op("paddle.gather", GATHER)
def gather(
    x: ArrayLike, index: ArrayLike, axis: int | None = None, name: str | None = None, out: ArrayLike = None
) -> Plan:
    """Read the slices of `x` that `index` picks on `axis`, which is 0 by default.

    With an integer as its second argument it is `gather(input, dim, index)`, which reads single elements as
    `torch.gather` does.

    >>> sr.paddle.gather([[10, 11], [20, 21]], [1, 1])
    array([[20, 21],
           [20, 21]])
    >>> sr.paddle.gather([[10, 11], [20, 21]], 0, [[1, 0]])
    array([[20, 11]])
    """
    target, rows = PADDLE.read("x", x), _read_rows(index)
    any_paddle_dtype(target)
    if getattr(axis, "shape", None) in ((), (1,), [], [1]):
        axis = as_array("axis", axis).item()
    axis = read_axis("axis", 0 if axis is None else axis, target.ndim)
    bounds = read_bounds(target.shape[:axis] + target.shape[axis + 1 :])
    return Plan(target, by_slice(target.shape, axis, rows, bounds))
