"""Ops that address by coordinates or by a mask."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..catalog import Entry, Fit, Names, Probe, op
from ..core.addressing import Address, Coordinate, Operand
from ..core.arrays import Arg, ArrayLike, namespace
from ..core.bounds import WRAP
from ..core.indexing import broadcast_over, within_rank
from ..core.plan import Plan
from ..core.reductions import ADD, ASSIGN
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import dtype_rule, same_dtype
from ..core.torch_style import (
    broadcast_fault,
    flag_argument,
    put_address,
    read_indices,
)
from . import loops, samples
from ._common import (
    BYTE_MASK_OF_ONE,
    TORCH,
    as_mask,
    fills_by_mask,
    has_kernel,
    in_place,
    no_lone_byte_mask,
    number_fits,
    read_scalar,
    unless_slices_are_empty,
)
from .examples import PUT_COUNTERPART, PUT_DIAGRAM, PUT_LEGEND, PUT_RULES

INDEX_PUT = Entry(
    framework=TORCH,
    names=Names("input", "indices", "values"),
    loop=loops.index_put,
    sample=samples.index_put,
    probe=Probe("{x}, ({index},), {updates}", ("", "accumulate=True")),
    fit=Fit("broadcast", form="arrays"),
    rules=PUT_RULES
    | {
        has_kernel: 'OP(array([10, 20], dtype="uint32"), ([0],), [1])',
        number_fits: 'OP(array([10, 20], dtype="uint8"), ([True, False],), 300)',
        no_lone_byte_mask: f"OP([10, 20], ({BYTE_MASK_OF_ONE},), 1)",
    },
    diagram=PUT_DIAGRAM,
    legend=PUT_LEGEND,
    counterpart=PUT_COUNTERPART,
    modes={"accumulate": (False, True)},
    half_precision="round each step",
)


@op("torch.index_put", INDEX_PUT)
def index_put(
    input: ArrayLike, indices: Sequence[ArrayLike], values: ArrayLike, accumulate: bool = False
) -> Plan:
    """Assign `values` to `input[indices]`, or with `accumulate` add every one of them.

    A uint8 index is a mask. One value assigned through one mask is converted to the dtype of `input`.

    >>> sr.torch.index_put([[10, 11], [20, 21]], ([1, 0, 1], [0, 1, 0]), [1, 2, 3], accumulate=True)
    array([[10, 13],
           [24, 21]])
    """
    flag_argument("accumulate", accumulate)
    target = TORCH.read("input", input)
    has_kernel(target)
    given = read_indices(indices)
    parts = list(map(as_mask, given))
    within_rank("indices", len(parts), target)
    depth = sum(part.ndim if part.dtype == bool else 1 for part in parts)
    bounds = unless_slices_are_empty(WRAP, target.shape[:depth], target.shape[depth:])
    address = put_address(target, parts, bounds)
    updates = TORCH.read_updates("values", values, target.dtype)
    if not accumulate and fills_by_mask(given, updates.size):
        if updates.dtype != target.dtype:
            updates = read_scalar("values", updates.array.reshape(()), target.dtype)
        return Plan(target, address, broadcast_over(updates, address))
    same_dtype(updates, target)
    laid = broadcast_over(updates, address, spare_axes=False)
    return Plan(target, address, laid, ADD if accumulate else ASSIGN)


index_put_ = in_place(
    index_put,
    """Like `torch.index_put`, but write into `input` and return it.

    >>> x = np.array([10, 20, 30])
    >>> sr.torch.index_put_(x, ([2, 0, 2],), [1, 2, 3], accumulate=True) is x
    True
    >>> x
    array([12, 20, 34])
    """,
)

mask_is_boolean = dtype_rule("mask-dtype", "index", "bool")


@rule("mask-broadcasts", "`mask` and `input` broadcast together.")
def mask_broadcasts_with(mask: Arg, target: Arg) -> Fault | None:
    for back, (size, room) in enumerate(zip(mask.shape[::-1], target.shape[::-1], strict=False), 1):
        if size != room and 1 not in (size, room):
            detail = f"mask has shape {mask.shape}, which does not broadcast with {target.shape}"
            mend = "Add a trailing axis." if mask.shape == target.shape[:-1] else None
            return Fault("mask", detail, axis=mask.ndim - back, mend=mend)
    return None


@rule("mask-broadcasts", "`mask` broadcasts to the shape of `input`.")
def mask_broadcasts_to(mask: Arg, target: Arg) -> Fault | None:
    return broadcast_fault(mask, target.shape)


@rule(
    "enough-source",
    "`source` has an element for each true cell of the broadcast `mask`. The rest is not read.",
)
def enough_source(source: Arg, count: int) -> Fault | None:
    if source.size >= count:
        return None
    return Fault(
        "source", f"the mask selects {count} of the cells, but source has only {source.size} to give"
    )


def _masked_scatter(
    input: ArrayLike, mask: ArrayLike, source: ArrayLike, mask_fits: Rule[[Arg, Arg]]
) -> Plan:
    target, chosen = TORCH.read("input", input), TORCH.read("mask", mask)
    values = TORCH.read_updates("source", source, target.dtype)
    has_kernel(target)
    mask_is_boolean(chosen)
    mask_fits(chosen, target)
    same_dtype(values, target)
    shape, xp = np.broadcast_shapes(target.shape, chosen.shape), namespace(chosen.array)
    if shape != target.shape:
        target = Arg("input", namespace(target.array).broadcast_to(target.array, shape))
    positions = xp.nonzero(xp.broadcast_to(chosen.array, shape or (1,)))
    enough_source(values, positions[0].size)
    mask_cells = xp.broadcast_to(xp.arange(chosen.size).reshape(chosen.shape), shape or (1,))[positions]
    coordinates = tuple(
        Coordinate(Operand("mask", along, (0,), mask=chosen.array, mask_cells=mask_cells))
        for along in positions
    )
    address = Address("mask", mask_cells.shape, shape or (1,), coordinates)
    return Plan(target, address, Operand("source", values.array, (0,), flat=True))


def _mask_rules(mask_fits: Rule[...]) -> dict[Rule[...], str]:
    return {
        has_kernel: 'OP(array([10, 20], dtype="uint32"), [True, False], [1])',
        mask_is_boolean: "OP([10, 20], [1, 0], [1])",
        mask_fits: "OP([10, 20], [True, False, True], [1, 2])",
        same_dtype: "OP([10, 20], [True, False], [1.5])",
        enough_source: "OP([10, 20], [True, True], [1])",
    }


MASKED_SCATTER = Entry(
    framework=TORCH,
    names=Names("input", "mask", "source"),
    loop=loops.masked_scatter,
    sample=partial(samples.masked_scatter, may_grow=True),
    probe=Probe("{x}, {mask}, {updates}"),
    fit=Fit("crop", form="mask"),
    rules=_mask_rules(mask_broadcasts_with),
    legend="""
        input = [[10, 11, 12], [20, 21, 22]]
        OP(input, [False, True, True], [1, 2, 3, 4, 5])
    """,
)


@op("torch.masked_scatter", MASKED_SCATTER)
def masked_scatter(input: ArrayLike, mask: ArrayLike, source: ArrayLike) -> Plan:
    """Deal the elements of `source`, in order, to the cells where `mask` is true.

    The result has the shape that `input` and `mask` broadcast to, which may be larger than `input`.

    >>> sr.torch.masked_scatter([10, 20, 30], [False, True, True], [1, 2, 3])
    array([10,  1,  2])
    """
    return _masked_scatter(input, mask, source, mask_broadcasts_with)


MASKED_SCATTER_IN_PLACE = MASKED_SCATTER.but(
    sample=partial(samples.masked_scatter, may_grow=False),
    rules=_mask_rules(mask_broadcasts_to),
    writes="in place",
    twin_of="torch.masked_scatter",
)


@op("torch.masked_scatter_", MASKED_SCATTER_IN_PLACE)
def masked_scatter_(input: ArrayLike, mask: ArrayLike, source: ArrayLike) -> Plan:
    """Like `torch.masked_scatter`, but write into `input`, which cannot grow, and return it.

    >>> x = np.array([10, 20, 30])
    >>> sr.torch.masked_scatter_(x, [False, True, True], [1, 2, 3]) is x
    True
    >>> x
    array([10,  1,  2])
    """
    return _masked_scatter(input, mask, source, mask_broadcasts_to)
