"""`put_along_axis`, and the torch-style ops and forms that Paddle builds on it."""

from dataclasses import replace

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import Operand, aligned, along_axis
from ..core.arrays import Arg, ArrayLike, Shape, read_index
from ..core.bounds import WRAP
from ..core.plan import Plan
from ..core.reductions import ASSIGN, Kind, Reduction
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import (
    axis_in_range,
    choice_rule,
    index_int32_or_int64,
    read_axis,
    same_dtype,
)
from ..core.torch_style import (
    broadcast_fault,
    checked_index,
    flag_argument,
    index_within_target,
    index_within_updates,
    is_number,
    rank_fault,
)
from . import loops, samples
from ._common import (
    PADDLE,
    check_dtype,
    converted,
    reported_under,
    target_dtype,
    torch_style_rule,
    write_bounds,
)

_KINDS: dict[str, Kind] = {
    "assign": "assign",
    "add": "add",
    "mul": "mul",
    "multiply": "mul",
    "mean": "mean",
    "amax": "max",
    "amin": "min",
}

known_reduce = choice_rule("reduce", *_KINDS)
has_kernel = target_dtype("uint8", "int16", "float16", "bfloat16")


same_rank = Rule(
    "same-rank",
    "`{index}` has as many dimensions as `{target}`. So has an array `{updates}` that is not broadcast.",
    rank_fault,
)


@rule(
    "broadcasts",
    "With `broadcast`, `{index}` and `{updates}` broadcast to the shape of `{target}`, "
    "except on `{axis}`, where `{index}` sets the size.",
)
def broadcasts(arg: Arg, shape: Shape, is_index: bool) -> Fault | None:
    fault = broadcast_fault(arg, shape)
    return (
        replace(fault, mend="To write only part of it, pass broadcast=False.")
        if fault and is_index
        else fault
    )


index_within_values = replace(
    index_within_updates,
    sentence="On every axis, `{index}` is no longer than `{updates}` that is not broadcast. "
    "The rest is not read.",
)


def _reduction(reduce: str, include_self: bool) -> Reduction:
    known_reduce(reduce)
    flag_argument("include_self", include_self)
    if reduce == "assign":
        return ASSIGN
    return Reduction(_KINDS[reduce], old="combine" if include_self else "ignore", nan="skip")


def _read_index(target: Arg, name: str, index: ArrayLike, axis_name: str, axis: int) -> tuple[Arg, int]:
    where = read_index(name, index)
    has_kernel(target)
    same_rank(where, target)
    return where, read_axis(axis_name, axis, target.ndim)


def _put_as_given(
    target: Arg, index: Arg, name: str, values: ArrayLike, axis: int, reduction: Reduction
) -> Plan:
    """Write as `torch.scatter` does, with no broadcasting."""
    index_int32_or_int64(index)
    index_within_target(index, target, axis)
    address = along_axis(target.shape, axis, index, WRAP)
    if is_number(values):
        fill = converted(PADDLE.read(name, values), target.dtype)
        return Plan(target, address, aligned(fill, address.shape), reduction)
    updates = PADDLE.read_updates(name, values, target.dtype)
    same_rank(updates, target)
    index_within_values(index, updates)
    check_dtype(updates, target, index)
    return Plan(target, address, Operand(name, updates.array, tuple(range(updates.ndim))), reduction)


PUT_ALONG_AXIS = Entry(
    framework=PADDLE,
    names=Names("arr", "indices", "values"),
    loop=loops.put_along_axis,
    sample=samples.put_along_axis,
    probe=Probe(
        "{x}, {along}, {updates}, 0",
        ("", "broadcast=False", 'reduce="amax"', 'reduce="add", include_self=False'),
    ),
    fit=Fit("broadcast", index="broadcast", in_mode={("broadcast", False): Fit("crop")}),
    rules={
        has_kernel: "OP([True, False], [0], [False], 0)",
        same_rank: "OP([[10, 11], [20, 21]], [1], 1, 0)",
        axis_in_range: "OP([10, 20], [0], [1], 1)",
        index_int32_or_int64: "OP([10, 20], [0.5], [1], 0)",
        index_within_target: "OP([[10, 11], [20, 21]], [[0, 0, 0]], [[1, 2, 3]], 0)",
        broadcasts: "OP([[10, 11, 12], [20, 21, 22]], [[1, 0]], [[1, 2]], 0)",
        index_within_values: "OP([10, 20], [1, 0], [1], 0, broadcast=False)",
        same_dtype: "OP([10, 20], [0], [1.5], 0)",
        WRAP.rule: "OP([10, 20], [2], [1], 0)",
        known_reduce: 'OP([10, 20], [0], [1], 0, "sum")',
        flag_argument: "OP([10, 20], [0], [1], 0, broadcast=0)",
    },
    legend="""
        arr = [[10, 11], [20, 21], [30, 31]]
        OP(arr, [[2], [0]], [[7], [5]], 0, broadcast=True)
        OP(arr, [[2], [0]], [[7], [5]], 0, broadcast=False)
    """,
    counterpart=diagrams.pair(
        'OP(x, index, updates, 0, reduce="assign")', 'OP(x, index, updates, 0, reduce="add")'
    ),
    modes={
        "reduce": ("assign", "add", "mul", "mean", "amax", "amin"),
        "include_self": (True, False),
        "broadcast": (True, False),
    },
    half_precision="round each step",
)


@op("paddle.put_along_axis", PUT_ALONG_AXIS)
def put_along_axis(
    arr: ArrayLike,
    indices: ArrayLike,
    values: ArrayLike,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
    broadcast: bool = True,
) -> Plan:
    """Put each of `values` at its own position, with the coordinate on `axis` taken from `indices`.

    A mean of integers rounds down. "amax" and "amin" skip an update that is NaN.

    >>> sr.paddle.put_along_axis([[10, 11], [20, 21]], [[1]], 5, 0)
    array([[10, 11],
           [ 5,  5]])
    >>> sr.paddle.put_along_axis([[10, 11], [20, 21]], [[1]], 5, 0, "add", broadcast=False)
    array([[10, 11],
           [25, 21]])
    """
    flag_argument("broadcast", broadcast)
    target, reduction = PADDLE.read("arr", arr), _reduction(reduce, include_self)
    index, axis = _read_index(target, "indices", indices, "axis", axis)
    if not broadcast:
        return _put_as_given(target, index, "values", values, axis, reduction)
    index_int32_or_int64(index)
    shape = (*target.shape[:axis], index.shape[axis], *target.shape[axis + 1 :])
    updates = PADDLE.read_updates("values", values, target.dtype)
    if target.size:
        index_within_target(index, target, axis)
    broadcasts(index, shape, is_index=True)
    broadcasts(updates, shape, is_index=False)
    check_dtype(updates, target, index)
    address = along_axis(target.shape, axis, index, write_bounds(target), shape)
    return Plan(target, address, aligned(updates, shape), reduction)


def _like_torch(input: ArrayLike, dim: int, index: ArrayLike, src: ArrayLike, reduction: Reduction) -> Plan:
    target = PADDLE.read("input", input)
    where, axis = _read_index(target, "index", index, "dim", dim)
    return _put_as_given(target, where, "src", src, axis, reduction)


def _torch_style_rules(more: str) -> dict[Rule[...], str]:
    """Each call ends with the arguments in `more`."""
    calls: dict[Rule[...], str] = {
        has_kernel: "[True, False], 0, [0], [False]",
        same_rank: "[[10, 11], [20, 21]], 0, [1], [1]",
        axis_in_range: "[10, 20], 1, [0], [1]",
        index_int32_or_int64: "[10, 20], 0, [0.5], [1]",
        index_within_target: "[[10, 11], [20, 21]], 0, [[0, 0, 0]], [[1, 2, 3]]",
        index_within_values: "[10, 20], 0, [1, 0], [1]",
        same_dtype: "[10, 20], 0, [0], [1.5]",
        WRAP.rule: "[10, 20], 0, [2], [1]",
    }
    return {broken: f"OP({arguments}{more})" for broken, arguments in calls.items()}


SCATTER_ADD = Entry(
    framework=PADDLE,
    names=Names("input", "index", "src", "dim"),
    loop=loops.scatter_add,
    sample=samples.scatter_add,
    probe=Probe("{x}, 0, {along}, {updates}"),
    fit=Fit("crop"),
    rules=_torch_style_rules(""),
    legend="""
        input = [[10, 11], [20, 21], [30, 31]]
        OP(input, 0, [[2, -1], [2, 0]], [[1, 2], [4, 5]])
    """,
    diagram="""
        input = [[10, 11, 12], [20, 21, 22], [30, 31, 32], [40, 41, 42]]
        OP(input, 0, [[2, 0], [1, 3]], [[1, 2, 3], [4, 5, 6]])
    """,
    counterpart=diagrams.pair("paddle.scatter(x, 0, index, updates)", "OP(x, 0, index, updates)"),
    half_precision="round each step",
)


@op("paddle.scatter_add", SCATTER_ADD)
def scatter_add(input: ArrayLike, dim: int, index: ArrayLike, src: ArrayLike) -> Plan:
    """Add each element of `src` at its own position, with the coordinate on `dim` taken from `index`.

    >>> sr.paddle.scatter_add([10, 20, 30], 0, [2, 0, -1], [1, 2, 3])
    array([12, 20, 34])
    """
    return _like_torch(input, dim, index, src, _reduction("add", True))


_TORCH_WORDS = {"sum": "add", "prod": "mul"}
known_reduce_or_torch_word = choice_rule("reduce", *_TORCH_WORDS, *_KINDS)

SCATTER_REDUCE = SCATTER_ADD.but(
    loop=loops.scatter_reduce,
    sample=samples.scatter_reduce,
    probe=Probe(
        "{x}, 0, {along}, {updates}", ('reduce="sum"', 'reduce="amax"', 'reduce="mean", include_self=False')
    ),
    rules={
        **_torch_style_rules(', "sum"'),
        known_reduce_or_torch_word: 'OP([10, 20], 0, [0], [1], "max")',
        flag_argument: 'OP([10, 20], 0, [0], [1], "sum", include_self=0)',
    },
    legend="""
        input = [10, 20, 30, 40, 50]
        OP(input, 0, [3, 1, 0, 1], [2, 9, 6, 7], "mean", include_self=True)
        OP(input, 0, [3, 1, 0, 1], [2, 9, 6, 7], "mean", include_self=False)
    """,
    diagram="""
        input = [[10, 11, 12], [20, 21, 22], [30, 31, 32], [40, 41, 42]]
        OP(input, 0, [[2, 0], [1, 3]], [[1, 2, 3], [4, 5, 6]], "sum")
    """,
    counterpart=diagrams.pair("paddle.scatter(x, 0, index, updates)", 'OP(x, 0, index, updates, "prod")'),
    modes={"reduce": ("sum", "prod", "mean", "amax", "amin"), "include_self": (True, False)},
)


@op("paddle.scatter_reduce", SCATTER_REDUCE)
def scatter_reduce(
    input: ArrayLike, dim: int, index: ArrayLike, src: ArrayLike, reduce: str, *, include_self: bool = True
) -> Plan:
    """Reduce the elements of `src` that meet in a cell, with the coordinate on `dim` taken from `index`.

    A mean of integers rounds down. "amax" and "amin" skip an update that is NaN.

    >>> sr.paddle.scatter_reduce([10, 20, 30], 0, [2, 0, -1], [1, 2, 3], "amax", include_self=False)
    array([ 2, 20,  3])
    """
    known_reduce_or_torch_word(reduce)
    return _like_torch(input, dim, index, src, _reduction(_TORCH_WORDS.get(reduce, reduce), include_self))


scatter_form = torch_style_rule("the rules are those of `paddle.put_along_axis` with `broadcast=False`.")


@rule("src-or-value", "Exactly one of `src` and `value` is given.")
def src_or_value(src: object, value: object) -> Fault | None:
    if (src is None) != (value is None):
        return None
    return Fault("src", "neither src nor value is given" if src is None else "both src and value are given")


def scatter_like_torch(
    input: ArrayLike,
    dim: int,
    index: ArrayLike,
    src: ArrayLike = None,
    reduce: str | None = None,
    out: ArrayLike = None,
    value: ArrayLike = None,
) -> Plan:
    with reported_under(scatter_form):
        src_or_value(src, value)
        target = PADDLE.read("input", input)
        where, axis = _read_index(target, "index", index, "dim", dim)
        name, values = ("value", value) if src is None else ("src", src)
        reduction = _reduction("assign" if reduce is None else reduce, True)
        return _put_as_given(target, where, name, values, axis, reduction)


gather_form = torch_style_rule(
    "`index` has as many dimensions as `input` and is no longer than it on any other axis. "
    "The dtypes are those of `paddle.put_along_axis`."
)


def gather_like_torch(input: ArrayLike, dim: int, index: ArrayLike, out: ArrayLike = None) -> Plan:
    with reported_under(gather_form):
        target = PADDLE.read("input", input)
        where, axis = _read_index(target, "index", index, "dim", dim)
        index_within_target(where, target, axis)
        return Plan(target, along_axis(target.shape, axis, checked_index(where), WRAP))
