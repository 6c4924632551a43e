"""Ops whose 1-D index picks whole slices across one axis."""

from dataclasses import replace

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import Address, aligned, by_slice
from ..core.arrays import Arg, ArrayLike, read_index
from ..core.bounds import STRICT, WRAP, Bounds
from ..core.plan import Plan
from ..core.reductions import ADD, ASSIGN, Reduction
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import (
    axis_in_range,
    choice_rule,
    index_int32_or_int64,
    out_fits,
    read_axis,
    same_dtype,
    shape_fault,
)
from ..core.torch_style import flag_argument, read_number, single_number
from . import loops, samples
from ._common import (
    TORCH,
    has_kernel,
    in_place,
    index_int64,
    number_fits,
    read_reduction,
    read_scalar,
    reducible_dtype,
    unless_slices_are_empty,
)

known_reduce = choice_rule("reduce", "prod", "mean", "amax", "amin")


@rule("index-is-vector", "`{index}` is 1-D or 0-d.")
def index_is_vector(index: Arg) -> Fault | None:
    if index.ndim <= 1:
        return None
    mend = "Flatten it, or address single elements with torch.scatter."
    return Fault(index.name, f"{index.name} has shape {index.shape}", mend=mend)


@rule("source-shape", "`{updates}` has the shape of `{target}`, but one slice on `{axis}` for each index.")
def source_shape(source: Arg, address: Address, target: Arg, copies: bool) -> Fault | None:
    if copies and (source.shape or (1,)) == address.shape:
        return None
    if target.ndim == 0 and not copies and address.size != 1:
        return Fault("index", f"index has {address.size} entries, but a 0-d {target.name} takes one")
    return shape_fault(source, address.shape if target.ndim or copies else ())


@rule("real-value", "`value` is complex only if `{target}` is.")
def real_value(value: object, target: Arg) -> Fault | None:
    if not isinstance(value, complex) or target.dtype.kind == "c":
        return None
    return Fault("value", f"value is {value}, but {target.name} is {target.dtype}")


def _address(
    target: Arg,
    dim: int,
    index: ArrayLike,
    index_dtype: Rule[[Arg]],
    bounds: Bounds,
    always_checks: bool = False,
) -> Address:
    shape, where = target.shape or (1,), read_index("index", index)
    axis = read_axis("dim", dim, len(shape))
    has_kernel(target)
    index_dtype(where)
    index_is_vector(where)
    if not always_checks:
        bounds = unless_slices_are_empty(bounds, shape[axis : axis + 1], shape[:axis] + shape[axis + 1 :])
    return by_slice(shape, axis, Arg(where.name, where.array.reshape(-1)), bounds)


def _plan(
    target: Arg, address: Address, source: ArrayLike, reduction: Reduction, scale: Arg | None = None
) -> Plan:
    values = TORCH.read_updates("source", source, target.dtype)
    same_dtype(values, target)
    source_shape(values, address, target, copies=reduction.overwrites)
    return Plan(target, address, aligned(values, address.shape), reduction, scale=scale)


def _index_rules(index_dtype: Rule[[Arg]], bounds: Bounds, rest: str) -> dict[Rule[...], str]:
    """The rules on `input`, `dim` and `index`, broken by calls whose other arguments are `rest`."""
    return {
        axis_in_range: f"OP([10, 20], 1, [0], {rest})",
        has_kernel: f'OP(array([10, 20], dtype="uint32"), 0, [0], {rest})',
        index_dtype: f"OP([10, 20], 0, [0.5], {rest})",
        index_is_vector: f"OP([10, 20], 0, [[0]], {rest})",
        bounds.rule: f"OP([10, 20], 0, [{2 if bounds.wrap else -1}], {rest})",
    }


def _source_rules(index_dtype: Rule[[Arg]], rest: str = "") -> dict[Rule[...], str]:
    return _index_rules(index_dtype, STRICT, f"[1]{rest}") | {
        same_dtype: f"OP([10, 20], 0, [0], [1.5]{rest})",
        source_shape: f"OP([10, 20], 0, [0], [1, 2]{rest})",
    }


INDEX_ADD = Entry(
    framework=TORCH,
    names=Names("input", "index", "source", "dim"),
    loop=loops.index_add,
    sample=samples.index_add,
    probe=Probe("{x}, 0, {index}, {updates}"),
    fit=Fit("exact"),
    rules=_source_rules(index_int32_or_int64)
    | {
        single_number: "OP([10, 20], 0, [0], [1], alpha=[2])",
        number_fits: 'OP(array([10, 20], dtype="uint8"), 0, [0], [1], alpha=300)',
        out_fits: "OP([10, 20], 0, [0], [1], out=array([0, 0, 0]))",
    },
    legend="""
        input = [[10, 11], [20, 21], [30, 31], [40, 41]]
        OP(input, 0, [2, 0, 2], [[1, 2], [3, 4], [5, 6]])
    """,
    counterpart=diagrams.pair("torch.index_copy(x, 0, index, updates)", "OP(x, 0, index, updates)"),
    half_precision="round each step",
)


@op("torch.index_add", INDEX_ADD)
def index_add(
    input: ArrayLike,
    dim: int,
    index: ArrayLike,
    source: ArrayLike,
    *,
    alpha: complex = 1,
    out: ArrayLike = None,
) -> Plan:
    """Add slice `i` of `source`, times `alpha`, to slice `index[i]` of `input`.

    >>> sr.torch.index_add([[10, 11], [20, 21]], 0, [1, 1], [[1, 2], [3, 4]])
    array([[10, 11],
           [24, 27]])
    >>> sr.torch.index_add([10, 20, 30], 0, [2, 0], [1, 2], alpha=-1)
    array([ 8, 20, 29])
    """
    target = TORCH.read("input", input)
    address = _address(target, dim, index, index_int32_or_int64, STRICT)
    factor = read_scalar("alpha", alpha, target.dtype)
    return _plan(target, address, source, ADD, None if factor.array == 1 else factor)


index_add_ = in_place(index_add, "0, [2, 0, 2], [1, 2, 3]", leaves="[12, 20, 34]")

INDEX_COPY = INDEX_ADD.but(
    loop=loops.index_copy,
    sample=samples.index_copy,
    rules=_source_rules(index_int64) | {out_fits: INDEX_ADD.rules[out_fits]},
    counterpart=diagrams.pair("OP(x, 0, index, updates)", "torch.index_add(x, 0, index, updates)"),
    half_precision=None,
)


@op("torch.index_copy", INDEX_COPY)
def index_copy(
    input: ArrayLike, dim: int, index: ArrayLike, source: ArrayLike, *, out: ArrayLike = None
) -> Plan:
    """Copy slice `i` of `source` to slice `index[i]` of `input`.

    >>> sr.torch.index_copy([[10, 11, 12], [20, 21, 22]], 1, [2, 0], [[1, 2], [3, 4]])
    array([[ 2, 11,  1],
           [ 4, 21,  3]])
    """
    target = TORCH.read("input", input)
    return _plan(target, _address(target, dim, index, index_int64, STRICT), source, ASSIGN)


index_copy_ = in_place(index_copy, "0, [2, 0], [1, 2]", leaves="[ 2, 20,  1]")

INDEX_FILL = Entry(
    framework=TORCH,
    names=Names("input", "index", "value", "dim"),
    loop=loops.index_fill,
    sample=samples.index_fill,
    probe=Probe("{x}, 0, {index}, {value}"),
    fit=Fit("exact"),
    rules=_index_rules(index_int64, WRAP, "1")
    | {
        single_number: "OP([10, 20], 0, [0], [1])",
        real_value: "OP([10, 20], 0, [0], 1j)",
        number_fits: 'OP(array([10, 20], dtype="uint8"), 0, [0], 300)',
    },
    legend="""
        input = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(input, 1, [2, 0], 7)
    """,
    counterpart=diagrams.pair("OP(x, 0, index, 7)", 'torch.scatter(x, 0, index, 7, reduce="add")'),
)


@op("torch.index_fill", INDEX_FILL)
def index_fill(input: ArrayLike, dim: int, index: ArrayLike, value: ArrayLike) -> Plan:
    """Fill the indexed slices of `input` with one number.

    >>> sr.torch.index_fill([[10, 11, 12], [20, 21, 22]], 1, [0, -1], 7)
    array([[ 7, 11,  7],
           [ 7, 21,  7]])
    """
    target = TORCH.read("input", input)
    address = _address(target, dim, index, index_int64, WRAP)
    number = read_number("value", value)
    real_value(number, target)
    return Plan(target, address, aligned(read_scalar("value", number, target.dtype), address.shape))


index_fill_ = in_place(index_fill, "0, [2, 0], 7", leaves="[ 7, 20,  7]")


@rule("real-vector", "A 1-D or 0-d `{target}` is neither boolean nor complex.")
def real_vector(target: Arg) -> Fault | None:
    if target.ndim > 1 or target.dtype.kind not in "bc":
        return None
    detail = f"{target.name} is a {target.ndim}-D array of {target.dtype}"
    return Fault(target.name, detail, mend="Use torch.scatter_reduce.")


INDEX_REDUCE = INDEX_ADD.but(
    loop=loops.index_reduce,
    sample=samples.index_reduce,
    probe=Probe("{x}, 0, {index}, {updates}", ('reduce="amax"',)),
    rules=_source_rules(index_int32_or_int64, ', "prod"')
    | {
        known_reduce: 'OP([10, 20], 0, [0], [1], "sum")',
        flag_argument: 'OP([10, 20], 0, [0], [1], "prod", include_self=0)',
        reducible_dtype: 'OP([[True, False]], 0, [0], [[True, True]], "mean")',
        real_vector: 'OP([True, False], 0, [0], [True], "prod")',
        out_fits: 'OP([10, 20], 0, [0], [1], "prod", out=array([0, 0, 0]))',
    },
    legend="""
        input = [[10, 11], [20, 21], [30, 31], [40, 41]]
        source = [[1, 2], [4, 7], [5, 6]]
        OP(input, 0, [2, 0, 2], source, "mean", include_self=True)
        OP(input, 0, [2, 0, 2], source, "mean", include_self=False)
    """,
    counterpart=diagrams.pair("torch.index_copy(x, 0, index, updates)", 'OP(x, 0, index, updates, "prod")'),
    modes={"reduce": ("prod", "mean", "amax", "amin"), "include_self": (True, False)},
)


@op("torch.index_reduce", INDEX_REDUCE)
def index_reduce(
    input: ArrayLike,
    dim: int,
    index: ArrayLike,
    source: ArrayLike,
    reduce: str,
    *,
    include_self: bool = True,
    out: ArrayLike = None,
) -> Plan:
    """Reduce the slices of `source` that `index` sends to each slice, with or without its old value.

    For a sum, use `torch.index_add`. A mean of integers rounds down.

    >>> sr.torch.index_reduce([[10, 11], [20, 21]], 0, [1, 1], [[1, 2], [3, 4]], "mean", include_self=False)
    array([[10, 11],
           [ 2,  3]])
    """
    known_reduce(reduce)
    target = TORCH.read("input", input)
    reduction = read_reduction(target, reduce, include_self, widen_half=False)
    real_vector(target)
    address = _address(target, dim, index, index_int32_or_int64, STRICT, always_checks=True)
    return _plan(target, address, source, reduction)


index_reduce_ = in_place(index_reduce, '0, [2, 0, 2], [1, 2, 3], "prod"', leaves="[20, 20, 90]")


vector_has_kernel = replace(has_kernel, sentence="A 1-D or 0-d `{target}` is not uint16, uint32 or uint64.")


@rule("one-index", "For a 0-d `{target}`, `{index}` has exactly one entry.")
def one_index_for_a_number(index: Arg, target: Arg) -> Fault | None:
    if target.ndim or index.size == 1:
        return None
    return Fault(index.name, f"{index.name} has {index.size} entries, but a 0-d {target.name} takes one")


INDEX_SELECT = Entry(
    framework=TORCH,
    names=Names("input", "index", axis="dim"),
    loop=loops.index_select,
    sample=samples.index_select,
    probe=Probe("{x}, 0, {index}"),
    fit=Fit("exact"),
    rules={
        axis_in_range: "OP([10, 20], 1, [0])",
        vector_has_kernel: 'OP(array([10, 20], dtype="uint32"), 0, [0])',
        index_int32_or_int64: "OP([10, 20], 0, [0.5])",
        index_is_vector: "OP([10, 20], 0, [[0]])",
        one_index_for_a_number: "OP(array(10), 0, [0, 0])",
        STRICT.rule: "OP([10, 20], 0, [-1])",
        out_fits: "OP([10, 20], 0, [0], out=array([0, 0]))",
    },
    legend="""
        input = [[10, 11], [20, 21], [30, 31], [40, 41]]
        OP(input, 0, [2, 0, 2])
    """,
    diagram="OP([[10, 11, 12, 13], [20, 21, 22, 23]], 1, [3, 0, 3])",
)


@op("torch.index_select", INDEX_SELECT)
def index_select(input: ArrayLike, dim: int, index: ArrayLike, *, out: ArrayLike = None) -> Plan:
    """Read slice `index[i]` of `input` as slice `i` of the result.

    The result has as many dimensions as `input`, even for a 0-d index.

    >>> sr.torch.index_select([[10, 11, 12], [20, 21, 22]], 1, [2, 0, 2])
    array([[12, 10, 12],
           [22, 20, 22]])
    """
    target, where = TORCH.read("input", input), read_index("index", index)
    shape = target.shape or (1,)
    axis = read_axis("dim", dim, len(shape))
    if target.ndim <= 1:
        vector_has_kernel(target)
    index_int32_or_int64(where)
    index_is_vector(where)
    one_index_for_a_number(where, target)
    address = by_slice(shape, axis, Arg(where.name, where.array.reshape(-1)), STRICT)
    return Plan(target, address, gather_shape=None if target.ndim else ())
