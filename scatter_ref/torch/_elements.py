"""Ops in which each element of the index replaces one coordinate of its own position."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum
from typing import Any

import numpy as np

from ..catalog import Entry, Fit, Names, Overload, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import Address, Operand, aligned, along_axis, unread
from ..core.arrays import Arg, ArrayLike, namespace, read_index
from ..core.bounds import STRICT
from ..core.plan import Plan
from ..core.reductions import ASSIGN, Reduction
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import (
    axis_in_range,
    choice_rule,
    index_int32_or_int64,
    out_fits,
    read_axis,
    same_dtype,
)
from ..core.torch_style import (
    flag_argument,
    index_within_target,
    index_within_updates,
    is_number,
    rank_fault,
    read_number,
    single_number,
)
from . import loops, samples
from ._common import TORCH, has_kernel, in_place, number_fits, read_reduction, read_scalar, reducible_dtype


class _Default(Enum):
    """torch refuses `reduce=None`, so None cannot be the default."""

    ABSENT = "..."

    def __repr__(self) -> str:
        return self.value


_ABSENT: Any = _Default.ABSENT


@rule("same-rank", "Every array has as many dimensions as `{target}`. A 0-d array counts as 1-D.")
def same_rank(arg: Arg, target: Arg, look_alike: str | None = None) -> Fault | None:
    fault = rank_fault(arg, target) if max(arg.ndim, target.ndim) > 1 else None
    if fault and look_alike and arg.ndim == 1:
        mend = f"Expand it, since it is not broadcast, or pick whole slices with {look_alike}."
        return replace(fault, mend=mend)
    return fault


@rule("src-is-array", "`src` is an array. Only `torch.scatter` takes a number, in its place or as `value`.")
def src_is_array(src: ArrayLike) -> Fault | None:
    if not is_number(src):
        return None
    mend = "Fill an array with it, or give it to torch.scatter as value."
    return Fault("src", f"src is the number {src}", mend=mend)


@rule("known-reduce", "`reduce` is left out, `'add'` or `'multiply'`.")
def known_scatter_reduce(reduce: object) -> Fault | None:
    if reduce is _ABSENT or (isinstance(reduce, str) and reduce in ("add", "multiply")):
        return None
    mend = (
        "Leave it out to overwrite." if reduce is None else "torch.scatter_reduce has the other reductions."
    )
    return Fault("reduce", f"reduce is {reduce!r:.40}, not 'add' or 'multiply'", mend=mend)


known_reduce = choice_rule("reduce", "sum", "prod", "mean", "amax", "amin", "max", "min")


def _address(target: Arg, dim: int, index: Arg, look_alike: str) -> Address:
    target_shape = target.shape or (1,)
    axis = read_axis("dim", dim, len(target_shape))
    if index.size == 0:
        # torch asks nothing of an empty index, not even its rank or dtype.
        shape = index.shape if index.ndim == len(target_shape) else (0,) * len(target_shape)
        empty = Arg(index.name, namespace(index.array).zeros(shape, np.int64))
        return along_axis(target_shape, axis, empty, STRICT)
    has_kernel(target)
    index_int32_or_int64(index)
    same_rank(index, target, look_alike)
    index_within_target(index, target, axis)
    return along_axis(target_shape, axis, index, STRICT, index.shape or (1,))


def _scatter(
    target: Arg, dim: int, index: ArrayLike, src: ArrayLike, reduction: Reduction, look_alike: str
) -> Plan:
    src_is_array(src)
    where, values = read_index("index", index), TORCH.read_updates("src", src, target.dtype)
    address = _address(target, dim, where, look_alike)
    same_dtype(values, target)
    if where.size == 0:
        return Plan(target, address, unread(values, address), reduction)
    same_rank(values, target)
    index_within_updates(where, values)
    return Plan(target, address, Operand("src", values.array, tuple(range(values.ndim))), reduction)


def _scatter_reduction(reduce: str) -> Reduction:
    known_scatter_reduce(reduce)
    return ASSIGN if reduce is _ABSENT else Reduction("add" if reduce == "add" else "mul", widen_half=True)


def _has_value(args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    return "value" in kwargs or (len(args) > 3 and is_number(args[3]))


def _scatter_value(
    input: ArrayLike,
    dim: int,
    index: ArrayLike,
    value: complex,
    *,
    reduce: str = _ABSENT,
    out: ArrayLike = None,
) -> Plan:
    target = TORCH.read("input", input)
    address = _address(target, dim, read_index("index", index), "torch.index_fill")
    number = read_number("value", value)
    # With nothing to write, torch never converts the number.
    fill = read_scalar("value", number if address.size else 0, target.dtype)
    return Plan(target, address, aligned(fill, address.shape), _scatter_reduction(reduce))


def _index_rules(rest: str) -> dict[Rule[...], str]:
    """The rules on `input`, `dim` and `index`, broken by calls whose other arguments are `rest`."""
    return {
        axis_in_range: f"OP([10, 20], 1, [0]{rest})",
        has_kernel: f'OP(array([10, 20], dtype="uint32"), 0, [0]{rest})',
        index_int32_or_int64: f"OP([10, 20], 0, [0.5]{rest})",
        same_rank: f"OP([[10, 11], [20, 21]], 0, [1]{rest})",
        index_within_target: f"OP([[10, 11], [20, 21]], 0, [[1, 0, 1]]{rest})",
        STRICT.rule: f"OP([10, 20], 0, [-1]{rest})",
    }


def _scatter_rules(rest: str = "") -> dict[Rule[...], str]:
    return _index_rules(f", [1]{rest}") | {
        src_is_array: f"OP([10, 20], 0, [0], src=1{rest})",
        same_dtype: f"OP([10, 20], 0, [0], [1.5]{rest})",
        index_within_updates: f"OP([10, 20], 0, [1, 0], [1]{rest})",
        out_fits: f"OP([10, 20], 0, [0], [1]{rest}, out=array([0, 0, 0]))",
    }


_ALONG_ROWS = "OP([[10, 11, 12, 13], [20, 21, 22, 23]], 1, [[3, 0], [1, 1]], [[5, 4, 8], [7, 6, 9]]"

SCATTER = Entry(
    framework=TORCH,
    names=Names("input", "index", "src", "dim"),
    loop=loops.scatter,
    sample=samples.scatter,
    probe=Probe("{x}, 0, {along}, {updates}"),
    fit=Fit("crop"),
    rules=_scatter_rules()
    | {
        single_number: "OP([10, 20], 0, [0], value=[1])",
        number_fits: 'OP(array([10, 20], dtype="uint8"), 0, [0], 300)',
        known_scatter_reduce: 'OP([10, 20], 0, [0], [1], reduce="sum")',
    },
    legend="""
        input = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(input, 0, [[2, 0, 1], [0, 1, 1]], [[5, 4, 8, 2], [7, 6, 9, 3]])
    """,
    diagram=_ALONG_ROWS + ")",
    counterpart=diagrams.pair("OP(x, 0, index, updates)", "torch.scatter_add(x, 0, index, updates)"),
    modes={"reduce": ("add", "multiply")},
    half_precision="round once",
    other_form=Overload(_has_value, _scatter_value),
)


@op("torch.scatter", SCATTER)
def scatter(
    input: ArrayLike,
    dim: int,
    index: ArrayLike,
    src: ArrayLike,
    *,
    reduce: str = _ABSENT,
    out: ArrayLike = None,
) -> Plan:
    """Copy each element of `src` to its own position, with the coordinate on `dim` taken from `index`.

    A number in place of `src`, or given as `value`, goes to every destination.

    >>> sr.torch.scatter([10, 20, 30], 0, [2, 0], [1, 2])
    array([ 2, 20,  1])
    >>> sr.torch.scatter([[0, 0, 0], [0, 0, 0]], 1, [[2], [0]], 1)
    array([[0, 0, 1],
           [1, 0, 0]])
    """
    target = TORCH.read("input", input)
    return _scatter(target, dim, index, src, _scatter_reduction(reduce), "torch.index_copy")


scatter_ = in_place(scatter, "0, [2, 0], [1, 2]", leaves="[ 2, 20,  1]")

SCATTER_ADD = SCATTER.but(
    loop=loops.scatter_add,
    sample=samples.scatter_add,
    rules=_scatter_rules(),
    counterpart=diagrams.pair("torch.scatter(x, 0, index, updates)", "OP(x, 0, index, updates)"),
    modes={},
    other_form=None,
)


@op("torch.scatter_add", SCATTER_ADD)
def scatter_add(
    input: ArrayLike, dim: int, index: ArrayLike, src: ArrayLike, *, out: ArrayLike = None
) -> Plan:
    """Add each element of `src` at its own position, with the coordinate on `dim` taken from `index`.

    >>> sr.torch.scatter_add([10, 20, 30], 0, [2, 0, 2], [1, 2, 3])
    array([12, 20, 34])
    """
    target = TORCH.read("input", input)
    return _scatter(target, dim, index, src, Reduction("add", widen_half=True), "torch.index_add")


scatter_add_ = in_place(scatter_add, "0, [2, 0, 2], [1, 2, 3]", leaves="[12, 20, 34]")

SCATTER_REDUCE = SCATTER_ADD.but(
    loop=loops.scatter_reduce,
    sample=samples.scatter_reduce,
    probe=Probe(
        "{x}, 0, {along}, {updates}", ('reduce="amax"', 'reduce="mean"', 'reduce="sum", include_self=False')
    ),
    rules=_scatter_rules(', reduce="sum"')
    | {
        known_reduce: 'OP([10, 20], 0, [0], [1], "add")',
        flag_argument: 'OP([10, 20], 0, [0], [1], "sum", include_self=0)',
        reducible_dtype: 'OP([True, False], 0, [0], [True], "mean")',
    },
    diagram=_ALONG_ROWS + ', "sum")',
    legend="""
        input = [[10, 11], [20, 21], [30, 31]]
        index = [[2, 0], [2, 1]]
        src = [[2, 5], [4, 7]]
        OP(input, 0, index, src, "mean", include_self=True)
        OP(input, 0, index, src, "mean", include_self=False)
    """,
    counterpart=diagrams.pair("torch.scatter(x, 0, index, updates)", 'OP(x, 0, index, updates, "prod")'),
    modes={"reduce": ("sum", "prod", "mean", "amax", "amin"), "include_self": (True, False)},
)


@op("torch.scatter_reduce", SCATTER_REDUCE)
def scatter_reduce(
    input: ArrayLike,
    dim: int,
    index: ArrayLike,
    src: ArrayLike,
    reduce: str,
    *,
    include_self: bool = True,
    out: ArrayLike = None,
) -> Plan:
    """Reduce the elements of `src` that `index` sends to each cell, with or without the cell's old value.

    A mean of integers rounds down. A NaN spreads through "amax" and "amin".

    >>> sr.torch.scatter_reduce([10, 20, 30], 0, [2, 0, 2], [1, 2, 3], "amax")
    array([10, 20, 30])
    >>> sr.torch.scatter_reduce([10, 20, 30], 0, [2, 0, 2], [1, 2, 3], "amax", include_self=False)
    array([ 2, 20,  3])
    """
    known_reduce(reduce)
    target = TORCH.read("input", input)
    reduction = read_reduction(target, reduce, include_self, widen_half=True)
    look_alike = "torch.index_add" if reduce == "sum" else "torch.index_reduce"
    return _scatter(target, dim, index, src, reduction, look_alike)


scatter_reduce_ = in_place(scatter_reduce, '0, [2, 0, 2], [1, 2, 3], "prod"', leaves="[20, 20, 90]")

GATHER = Entry(
    framework=TORCH,
    names=Names("input", "index", axis="dim"),
    loop=loops.gather,
    sample=samples.gather,
    probe=Probe("{x}, 0, {along}"),
    fit=Fit("crop"),
    rules=_index_rules("")
    | {
        flag_argument: "OP([10, 20], 0, [0], sparse_grad=1)",
        out_fits: "OP([10, 20], 0, [0], out=array([0, 0]))",
    },
    legend="""
        input = [[10, 11, 12], [20, 21, 22], [30, 31, 32], [40, 41, 42]]
        OP(input, 0, [[2, 0, 3], [0, 1, 3]])
    """,
)


@op("torch.gather", GATHER)
def gather(
    input: ArrayLike, dim: int, index: ArrayLike, *, sparse_grad: bool = False, out: ArrayLike = None
) -> Plan:
    """Read `input` at each position of `index`, with the coordinate on `dim` taken from `index`.

    The result has the shape of `index`. `sparse_grad` does not change it.

    >>> sr.torch.gather([[10, 11, 12], [20, 21, 22]], 1, [[2], [0]])
    array([[12],
           [20]])
    """
    flag_argument("sparse_grad", sparse_grad)
    target, where = TORCH.read("input", input), read_index("index", index)
    address = _address(target, dim, where, "torch.index_select")
    return Plan(target, address, gather_shape=where.shape)
