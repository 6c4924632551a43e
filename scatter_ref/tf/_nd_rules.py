"""The shape checks of `scatter_nd` and `tensor_scatter_nd_*`."""

from dataclasses import replace

from ..core.arrays import Arg, Shape
from ..core.rules import Fault, rule
from ..core.shared_rules import depth_fault, shape_fault
from ._common import MAX_DEPTH


@rule("index-rank", "`{index}` is at least 2-D. Its last axis holds the index tuples.")
def index_rank(index: Arg) -> Fault | None:
    if index.ndim >= 2:
        return None
    if index.ndim:
        mend = "Pass indices[:, None] for one row for each value, or indices[None] for a single tuple."
    else:
        mend = "Pass [[index]]."
    return Fault(index.name, f"{index.name} has shape {index.shape}, which is {index.ndim}-D", mend=mend)


@rule("updates-rank", "`{updates}` is at least 1-D.")
def updates_rank(updates: Arg, index: Arg, target: Arg) -> Fault | None:
    if updates.ndim:
        return None
    detail = f"{updates.name} is a scalar, but shape {_fitting(index, target)} would fit"
    return Fault(
        updates.name, detail, mend="Broadcast it first. tf.scatter_update and its siblings take a scalar."
    )


@rule("empty-output", "An output with no elements takes no `{index}` and no `{updates}`.")
def empty_output(updates: Arg, index: Arg, target: Arg) -> Fault | None:
    for arg in (index, updates):
        if arg.size and not target.size:
            detail = f"{arg.name} has shape {arg.shape}, but the output, of shape {target.shape}, is empty"
            return Fault(arg.name, detail)
    return None


@rule(
    "index-depth",
    f"The index depth, `{{index}}.shape[-1]`, is from 1 to the output's number of dimensions, "
    f"and at most {MAX_DEPTH}.",
)
def index_depth(index: Arg, target: Arg) -> Fault | None:
    return depth_fault(index, target, 1, min(target.ndim, MAX_DEPTH))


@rule(
    "outer-dimensions",
    "The shape of `{updates}` starts with `{index}.shape[:-1]`: one update for each tuple.",
)
def outer_dimensions(updates: Arg, index: Arg, target: Arg) -> Fault | None:
    outer = index.shape[:-1]
    return None if updates.shape[: len(outer)] == outer else _misfit(updates, index, target)


@rule(
    "inner-dimension-count",
    "After those outer axes, `{updates}` has one axis for each axis of the output that a tuple leaves free.",
)
def inner_dimension_count(updates: Arg, index: Arg, target: Arg) -> Fault | None:
    return None if updates.ndim == len(_fitting(index, target)) else _misfit(updates, index, target)


@rule("inner-dimension-sizes", "Those inner axes of `{updates}` have the output's sizes. Nothing broadcasts.")
def inner_dimension_sizes(updates: Arg, index: Arg, target: Arg) -> Fault | None:
    return _misfit(updates, index, target)


def check_shapes(updates: Arg, index: Arg, target: Arg) -> None:
    index_rank(index)
    # TensorFlow looks at the depth last, but no shape of updates would fit until it is right.
    index_depth(index, target)
    updates_rank(updates, index, target)
    empty_output(updates, index, target)
    outer_dimensions(updates, index, target)
    inner_dimension_count(updates, index, target)
    inner_dimension_sizes(updates, index, target)


def _fitting(index: Arg, target: Arg) -> Shape:
    return index.shape[:-1] + target.shape[index.shape[-1] :]


def _misfit(updates: Arg, index: Arg, target: Arg) -> Fault | None:
    wanted = _fitting(index, target)
    fault = shape_fault(updates, wanted)
    if fault and updates.ndim <= len(wanted):
        trailing = wanted[len(wanted) - updates.ndim :]
        if all(have in (1, want) for have, want in zip(updates.shape, trailing, strict=True)):
            return replace(fault, mend=f"Broadcast it to {wanted} first.")
    return fault
