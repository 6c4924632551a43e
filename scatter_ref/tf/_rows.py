"""Ops that change whole rows of a variable, in place."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import aligned, by_slice
from ..core.arrays import Arg, Array, ArrayLike, read_index
from ..core.bounds import STRICT
from ..core.plan import Plan
from ..core.reductions import ASSIGN, Kind, Reduction
from ..core.rules import Fault, Rule, rule, subscript
from ..core.shared_rules import first_true, index_int32_or_int64, same_dtype, shape_fault
from . import loops, samples
from ._common import TF, target_is_numeric, target_is_real


@rule("updates-shape", "`{updates}` is a scalar, or has shape `{index}.shape + {target}.shape[1:]`.")
def updates_shape(updates: Arg, index: Arg, target: Arg) -> Fault | None:
    if not updates.ndim:
        return None
    fault = shape_fault(updates, index.shape + target.shape[1:] if target.ndim else ())
    if fault and index.ndim > 1 and updates.shape == index.shape[:-1] + target.shape[index.shape[-1] :]:
        return replace(fault, mend="These shapes fit index tuples, which the tf.tensor_scatter_nd ops take.")
    return fault


@rule("nonzero-divisor", "No value of `{updates}` is zero, even in a float dtype.")
def nonzero_divisor(updates: Arg) -> Fault | None:
    position = first_true(updates.array == 0)
    if position is None:
        return None
    return Fault(updates.name, f"{subscript(updates.name, position)} is 0", position)


def _data_rule(kind: Kind) -> Rule[[Arg]]:
    return target_is_real if kind in ("min", "max") else target_is_numeric


def _lower(kind: Kind, ref: ArrayLike, indices: ArrayLike, updates: ArrayLike) -> Plan:
    target, index = TF.read("ref", ref), read_index("indices", indices)
    values = TF.read_updates("updates", updates, target.dtype)
    index_int32_or_int64(index)
    if kind != "assign":
        _data_rule(kind)(target)
    same_dtype(values, target)
    updates_shape(values, index, target)
    if kind == "div":
        nonzero_divisor(values)
    # A scalar variable counts as one row.
    address = by_slice(target.shape or (1,), 0, index, STRICT)
    reduction = ASSIGN if kind == "assign" else Reduction(kind, nan="skip")
    return Plan(target, address, aligned(values, address.shape), reduction)


def _entry(
    kind: Kind,
    combine: Callable[[Array, Array], Array],
    updates: str,
    ref: str = "[[10, 11], [20, 21], [30, 31], [40, 41]]",
) -> Entry:
    """`ref` and `updates` are the legend's."""
    rules: dict[Rule[...], str] = {
        index_int32_or_int64: "OP([10, 20], [0.5], [1])",
        same_dtype: "OP([10, 20], [0], [1.5])",
        updates_shape: "OP([[10, 11], [20, 21]], [1], [[5]])",
        STRICT.rule: "OP([10, 20, 30], [-1], [1])",
    }
    if kind != "assign":
        rules[_data_rule(kind)] = "OP([False, False], [0], [True])"
    if kind == "div":
        rules[nonzero_divisor] = "OP([10.0, 20.0], [1, 0], [2.0, 0.0])"
    accumulating = "tf.scatter_add" if kind == "assign" else "OP"
    return Entry(
        framework=TF,
        names=Names("ref", "indices"),
        loop=partial(loops.scatter_rows, combine=combine),
        sample=partial(samples.rows, how=kind),
        probe=Probe("{x}, {index}, {updates}"),
        fit=Fit("exact"),
        rules=rules,
        legend=f"""
            ref = {ref}
            OP(ref, [2, 0, 2], {updates})
        """,
        counterpart=diagrams.pair(
            "tf.scatter_update(x, index, updates)", f"{accumulating}(x, index, updates)", kind
        ),
        half_precision=None if kind in ("assign", "min", "max") else "round each step",
        writes="in place",
    )


@op("tf.scatter_update", _entry("assign", loops.replace, "[[1, 2], [3, 4], [5, 6]]"))
def scatter_update(
    ref: ArrayLike, indices: ArrayLike, updates: ArrayLike, use_locking: bool = True, name: str | None = None
) -> Plan:
    """Replace the indexed rows of `ref`, in place.

    >>> ref = np.array([10, 20, 30])
    >>> sr.tf.scatter_update(ref, [2, 0, 2], [1, 2, 3])
    array([ 2, 20,  3])
    >>> sr.tf.scatter_update(ref, [0, 1], 7)
    array([7, 7, 3])
    >>> ref
    array([7, 7, 3])
    """
    return _lower("assign", ref, indices, updates)


@op("tf.scatter_add", _entry("add", loops.add, "[[2, 3], [4, 5], [6, 8]]"))
def scatter_add(
    ref: ArrayLike, indices: ArrayLike, updates: ArrayLike, use_locking: bool = False, name: str | None = None
) -> Plan:
    """Add each update to its row of `ref`, in place.

    >>> ref = np.array([10, 20, 30])
    >>> sr.tf.scatter_add(ref, [2, 0, 2], [1, 2, 3])
    array([12, 20, 34])
    >>> sr.tf.scatter_add(np.zeros(3, int), [2, 0, 2], 1)
    array([1, 0, 2])
    """
    return _lower("add", ref, indices, updates)


@op("tf.scatter_sub", _entry("sub", loops.subtract, "[[1, 2], [3, 7], [5, 4]]"))
def scatter_sub(
    ref: ArrayLike, indices: ArrayLike, updates: ArrayLike, use_locking: bool = False, name: str | None = None
) -> Plan:
    """Subtract each update from its row of `ref`, in place.

    >>> ref = np.array([10, 20, 30])
    >>> sr.tf.scatter_sub(ref, [2, 0, 2], [1, 2, 3])
    array([ 8, 20, 26])
    """
    return _lower("sub", ref, indices, updates)


@op("tf.scatter_mul", _entry("mul", loops.multiply, "[[2, 3], [7, 6], [5, 4]]"))
def scatter_mul(
    ref: ArrayLike, indices: ArrayLike, updates: ArrayLike, use_locking: bool = False, name: str | None = None
) -> Plan:
    """Multiply each indexed row of `ref` by its updates, in place.

    >>> ref = np.array([10, 20, 30])
    >>> sr.tf.scatter_mul(ref, [2, 0, 2], [2, 5, 3])
    array([ 50,  20, 180])
    """
    return _lower("mul", ref, indices, updates)


@op(
    "tf.scatter_div",
    _entry("div", loops.divide, "[[2, 3], [7, 6], [5, 4]]", ref="[[60, 48], [20, 21], [300, 180], [40, 41]]"),
)
def scatter_div(
    ref: ArrayLike, indices: ArrayLike, updates: ArrayLike, use_locking: bool = False, name: str | None = None
) -> Plan:
    """Divide each indexed row of `ref` by its updates, in place.

    Integer division truncates towards zero, at each step.

    >>> ref = np.array([10, 20, 30])
    >>> sr.tf.scatter_div(ref, [2, 0, 2], [2, 5, 3])
    array([ 2, 20,  5])
    >>> sr.tf.scatter_div(np.array([-7, 7]), [0, 1], 2)
    array([-3,  3])
    """
    return _lower("div", ref, indices, updates)


@op("tf.scatter_min", _entry("min", loops.minimum, "[[7, 35], [15, 6], [9, 25]]"))
def scatter_min(
    ref: ArrayLike, indices: ArrayLike, updates: ArrayLike, use_locking: bool = False, name: str | None = None
) -> Plan:
    """Keep the least of each indexed value of `ref` and its updates, in place.

    A NaN update is skipped, and a NaN in `ref` stays.

    >>> ref = np.array([10, 20, 30])
    >>> sr.tf.scatter_min(ref, [2, 0, 2], [1, 15, 3])
    array([10, 20,  1])
    """
    return _lower("min", ref, indices, updates)


@op("tf.scatter_max", _entry("max", loops.maximum, "[[70, 25], [5, 15], [60, 55]]"))
def scatter_max(
    ref: ArrayLike, indices: ArrayLike, updates: ArrayLike, use_locking: bool = False, name: str | None = None
) -> Plan:
    """Keep the greatest of each indexed value of `ref` and its updates, in place.

    A NaN update is skipped, and a NaN in `ref` stays.

    >>> ref = np.array([10, 20, 30])
    >>> sr.tf.scatter_max(ref, [2, 0, 2], [50, 5, 40])
    array([10, 20, 50])
    >>> sr.tf.scatter_max(ref, [0, 2], 25)
    array([25, 20, 50])
    """
    return _lower("max", ref, indices, updates)
