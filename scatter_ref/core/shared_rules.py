"""Rules that several frameworks share."""

import operator
from typing import Any

from .addressing import Address
from .arrays import Arg, Array, ArrayLike, Shape, as_array, position_of, read_index, writable_target
from .plan import Plan
from .rules import Fault, Rule, listed, rule


@rule("integer-argument", "An axis, size or offset is a whole number.")
def integer_argument(name: str, value: object) -> Fault | None:
    try:
        if not isinstance(value, bool):
            operator.index(value)  # type: ignore[arg-type]
            return None
    except TypeError:
        pass
    return Fault(name, f"{name} is {value!r:.40}, not a whole number")


def read_integer(name: str, value: Any) -> int:
    integer_argument(name, value)
    return operator.index(value)


@rule("axis-in-range", "`{axis}` is from -r to r - 1, where r is `{target}.ndim`.")
def axis_in_range(name: str, axis: int, rank: int) -> Fault | None:
    if -rank <= axis < rank:
        return None
    allowed = f"takes {-rank} to {rank - 1}" if rank else "has no axis"
    return Fault(name, f"{name} is {axis}, but a {rank}-D array {allowed}")


def read_axis(name: str, value: object, rank: int) -> int:
    """Check an axis and count it from the front."""
    axis = read_integer(name, value)
    axis_in_range(name, axis, rank)
    return axis % rank


@rule("same-dtype", "`{updates}` has the dtype of `{target}`.")
def same_dtype(updates: Arg, target: Arg) -> Fault | None:
    if updates.dtype == target.dtype:
        return None
    detail = f"{updates.name} is {updates.dtype}, but {target.name} is {target.dtype}"
    return Fault(updates.name, detail, mend="Cast one of them.")


def dtype_rule(id: str, role: str, *names: str) -> Rule[[Arg]]:
    """A rule that the argument in `role` ("target", "index" or "updates") has one of these dtypes."""

    def check(arg: Arg) -> Fault | None:
        if arg.dtype.name in names:
            return None
        return Fault(arg.name, f"{arg.name} is {arg.dtype}, not {listed(names)}")

    return Rule(id, f"`{{{role}}}` is {listed(names)}.", check)


index_int32_or_int64 = dtype_rule("index-dtype", "index", "int32", "int64")


def choice_rule(name: str, *choices: object) -> Rule[[object]]:
    """A rule that the argument `name` is one of `choices`."""
    spelt = [repr(choice) for choice in choices]

    def check(value: object) -> Fault | None:
        if any(isinstance(value, type(choice)) and value == choice for choice in choices):
            return None
        return Fault(name, f"{name} is {value!r:.40}, not {listed(spelt)}")

    sentence = f"`{name}` is {listed([f'`{choice}`' for choice in spelt])}."
    return Rule(f"known-{name.replace('_', '-')}", sentence, check)


def shape_fault(arg: Arg, wanted: Shape) -> Fault | None:
    """The check behind any rule of the form "this argument has that shape"."""
    if arg.shape == wanted:
        return None
    differing = (d for d, (have, want) in enumerate(zip(arg.shape, wanted, strict=False)) if have != want)
    axis = next(differing) if arg.ndim == len(wanted) else None
    return Fault(arg.name, f"{arg.name} has shape {arg.shape}, but {wanted} would fit", axis=axis)


@rule("out-fits", "`out`, if given, is a writable array with the shape and dtype of the result.")
def out_fits(out: ArrayLike, plan: Plan) -> Fault | None:
    if out is None:
        return None
    arg = Arg("out", as_array("out", out))
    return (
        writable_target.check("out", out)
        or shape_fault(arg, plan.result_shape)
        or same_dtype.check(arg, plan.target)
    )


def rank_rule(role: str) -> Rule[[Arg]]:
    """A rule that the argument in `role` ("target", "index" or "updates") is not a scalar."""

    def check(arg: Arg) -> Fault | None:
        return None if arg.ndim else Fault(arg.name, f"{arg.name} is a scalar, of shape ()")

    return Rule(f"{role}-rank", f"`{{{role}}}` is at least 1-D.", check)


target_has_an_axis = rank_rule("target")
index_has_an_axis = rank_rule("index")


@rule("shape-argument", "`shape` is a list of one or more sizes, none of them negative.")
def shape_argument(shape: Arg) -> Fault | None:
    if shape.ndim != 1 or not shape.size:
        return Fault(shape.name, f"{shape.name} is an array of shape {shape.shape}, not a list of sizes")
    if shape.dtype.kind not in "iu":
        return Fault(shape.name, f"{shape.name} holds {shape.dtype} values, not whole numbers")
    for i, size in enumerate(shape.array.tolist()):
        if size < 0:
            return Fault(shape.name, f"{shape.name}[{i}] is {size}", (i,))
    return None


def read_shape(value: ArrayLike) -> Shape:
    shape = read_index("shape", value)
    shape_argument(shape)
    return tuple(shape.array.tolist())


@rule("batch-dims-in-range", "`batch_dims` is 0 or more, and less than `{target}.ndim` and `{index}.ndim`.")
def batch_dims_in_range(batch_dims: int, target: Arg, index: Arg) -> Fault | None:
    lower = min(target, index, key=lambda arg: arg.ndim)
    if 0 <= batch_dims < lower.ndim:
        return None
    allowed = f"{lower.name}, which is {lower.ndim}-D, allows 0 to {lower.ndim - 1}"
    return Fault("batch_dims", f"batch_dims is {batch_dims}, but {allowed}")


@rule("same-batch-shape", "`{target}` and `{index}` have the same sizes on their first `batch_dims` axes.")
def same_batch_shape(batch_dims: int, target: Arg, index: Arg) -> Fault | None:
    return shape_fault(index, target.shape[:batch_dims] + index.shape[batch_dims:])


@rule("index-broadcasts", "On every axis but `{axis}`, `{index}` and `{target}` broadcast to each other.")
def broadcasts_off_axis(index: Arg, shape: Shape, axis: int) -> Fault | None:
    for d, (have, want) in enumerate(zip(index.shape, shape, strict=True)):
        if d != axis and have != want and 1 not in (have, want):
            return Fault(
                index.name, f"{index.name} has size {have} on axis {d}, but {want} or 1 would fit", axis=d
            )
    return None


@rule("target-not-empty", "`{target}` has a cell, unless `{index}` is empty.")
def has_a_cell(target: Arg, index: Arg) -> Fault | None:
    if target.size or not index.size:
        return None
    return Fault(target.name, f"{target.name} has shape {target.shape}, so {index.name} can name no cell")


def no_cell_fault(target: Arg, address: Address) -> Fault | None:
    """The check behind any rule that a gather cannot make a result from an empty array."""
    if target.size or not address.size:
        return None
    detail = f"{target.name} has shape {target.shape}, and so no cell to read"
    return Fault(target.name, detail, axis=target.shape.index(0))


def depth_fault(index: Arg, target: Arg, least: int, most: int) -> Fault | None:
    """The check behind any rule on the length of index tuples."""
    depth = index.shape[-1]
    if least <= depth <= most:
        return None
    allowed = f"length {most}" if least == most else f"length {least} to {most}"
    detail = (
        f"{index.name} has shape {index.shape}, so its tuples have length {depth}, "
        f"but {target.name}, of shape {target.shape}, takes {allowed}"
    )
    mend = f"If each value is an index of its own, pass {index.name}[..., None]." if depth > most else None
    return Fault(index.name, detail, axis=index.ndim - 1, mend=mend)


def first_true(mask: Array) -> tuple[int, ...] | None:
    """The first position that a NumPy or CuPy mask marks. No array leaves the device."""
    return position_of(int(mask.argmax()), mask.shape) if mask.any() else None
