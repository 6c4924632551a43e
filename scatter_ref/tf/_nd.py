"""Ops whose index holds tuples, and which return a new tensor."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import aligned, by_tuple
from ..core.arrays import Arg, Array, ArrayLike, read_index
from ..core.bounds import STRICT, Bounds
from ..core.plan import Plan
from ..core.reductions import ADD, ASSIGN, Kind, Reduction
from ..core.rules import Rule
from ..core.shared_rules import (
    dtype_rule,
    index_int32_or_int64,
    read_shape,
    same_dtype,
    shape_argument,
    target_has_an_axis,
)
from . import _nd_rules as shapes
from . import loops, samples
from ._common import (
    POLICIES,
    TF,
    filled,
    index_int16_to_int64,
    known_policy,
    output_size,
    read_policy,
    target_is_numeric,
    target_is_real,
)

update_index_dtype = dtype_rule("index-dtype", "index", "int16", "uint16", "int32", "int64")
DATA_RULES = {"sub": target_is_numeric, "min": target_is_real, "max": target_is_real}


def _index_rule(kind: Kind) -> Rule[[Arg]]:
    return update_index_dtype if kind == "assign" else index_int32_or_int64


def _plan(
    target: Arg, index: Arg, updates: Arg, bounds: Bounds, reduction: Reduction, implicit_target: bool = False
) -> Plan:
    if index.shape == (0,) == target.shape[:1] and updates.shape == target.shape:
        # The one index of rank 1 that passes all of TensorFlow's checks.
        index = Arg(index.name, index.array.reshape(0, 1))
    shapes.check_shapes(updates, index, target)
    address = by_tuple(target.shape, index, bounds)
    return Plan(target, address, aligned(updates, address.shape), reduction, implicit_target)


def _lower(kind: Kind, tensor: ArrayLike, indices: ArrayLike, updates: ArrayLike, policy: str = "") -> Plan:
    target, index = TF.read("tensor", tensor), read_index("indices", indices)
    values = TF.read_updates("updates", updates, target.dtype)
    bounds = read_policy(policy)
    _index_rule(kind)(index)
    if kind in DATA_RULES:
        DATA_RULES[kind](target)
    same_dtype(values, target)
    target_has_an_axis(target)
    reduction = ASSIGN if kind == "assign" else Reduction(kind, nan="skip")
    return _plan(target, index, values, bounds, reduction)


def _entry(kind: Kind, combine: Callable[[Array, Array], Array], legend: str) -> Entry:
    rules: dict[Rule[...], str] = {
        _index_rule(kind): "OP([10, 20], [[0.5]], [1])",
        same_dtype: "OP([10, 20], [[0]], [1.5])",
        target_has_an_axis: "OP(10, [[0]], [1])",
        shapes.index_rank: "OP([10, 20, 30], [2, 0], [1, 2])",
        shapes.index_depth: "OP([10, 20, 30], [[2, 0]], [1])",
        shapes.updates_rank: "OP([10, 20, 30], [[2], [0]], 1)",
        shapes.empty_output: "OP([], [[0]], [1])",
        shapes.outer_dimensions: "OP([10, 20, 30], [[2], [0]], [1, 2, 3])",
        shapes.inner_dimension_count: "OP([[10, 11], [20, 21]], [[1]], [1])",
        shapes.inner_dimension_sizes: "OP([[10, 11], [20, 21]], [[1]], [[1, 2, 3]])",
        STRICT.rule: "OP([10, 20, 30], [[-1]], [1])",
    }
    if kind in DATA_RULES:
        rules[DATA_RULES[kind]] = "OP([False, False], [[0]], [True])"
    if kind != "assign":
        rules[known_policy] = "OP([10, 20], [[0]], [1], bad_indices_policy='ignore')"
    accumulating = "tf.tensor_scatter_nd_add" if kind == "assign" else "OP"
    return Entry(
        framework=TF,
        names=Names("tensor", "indices"),
        loop=partial(loops.tensor_scatter_nd, combine=combine),
        sample=partial(samples.tensor_scatter_nd, how=kind),
        probe=Probe(
            "{x}, {tuples}, {updates}", ("", 'bad_indices_policy="IGNORE"') if kind == "add" else ("",)
        ),
        fit=Fit("exact"),
        rules=rules,
        diagram=diagrams.TUPLE_WRITE,
        legend=legend,
        counterpart=diagrams.pair(
            "tf.tensor_scatter_nd_update(x, tuples, updates)", f"{accumulating}(x, tuples, updates)", kind
        ),
        modes={} if kind == "assign" else {"bad_indices_policy": POLICIES},
        half_precision="round each step" if kind in ("add", "sub") else None,
    )


def _element_legend(updates: list[int]) -> str:
    return f"""
        tensor = [[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]]
        OP(tensor, [[2, 1], [0, 3], [1, 0], [0, 3]], {updates})
    """


def _row_legend(updates: list[list[int]]) -> str:
    return f"""
        tensor = [[10, 11], [20, 21], [30, 31], [40, 41]]
        OP(tensor, [[2], [0], [2]], {updates})
    """


@op("tf.tensor_scatter_nd_update", _entry("assign", loops.replace, _element_legend([2, 7, 6, 4])))
def tensor_scatter_nd_update(
    tensor: ArrayLike, indices: ArrayLike, updates: ArrayLike, name: str | None = None
) -> Plan:
    """Copy `tensor`, and replace the element or slice that each index tuple names.

    >>> sr.tf.tensor_scatter_nd_update([[10, 11], [20, 21]], [[1, 0]], [5])
    array([[10, 11],
           [ 5, 21]], dtype=int32)
    >>> sr.tf.tensor_scatter_nd_update([[10, 11], [20, 21]], [[1]], [[5, 6]])
    array([[10, 11],
           [ 5,  6]], dtype=int32)
    """
    return _lower("assign", tensor, indices, updates)


@op("tf.tensor_scatter_nd_add", _entry("add", loops.add, _row_legend([[2, 3], [4, 5], [6, 8]])))
def tensor_scatter_nd_add(
    tensor: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Plan:
    """Copy `tensor`, and add each update to the element or slice that its index tuple names.

    >>> sr.tf.tensor_scatter_nd_add([10, 20, 30], [[2], [0], [2]], [1, 2, 3])
    array([12, 20, 34], dtype=int32)
    >>> sr.tf.tensor_scatter_nd_add([10, 20, 30], [[-1], [0], [3]], [1, 2, 3], bad_indices_policy="IGNORE")
    array([12, 20, 30], dtype=int32)
    """
    return _lower("add", tensor, indices, updates, bad_indices_policy)


@op("tf.tensor_scatter_nd_sub", _entry("sub", loops.subtract, _element_legend([2, 7, 6, 1])))
def tensor_scatter_nd_sub(
    tensor: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Plan:
    """Copy `tensor`, and subtract each update from the element or slice that its index tuple names.

    >>> sr.tf.tensor_scatter_nd_sub([10, 20, 30], [[2], [0], [2]], [1, 2, 3])
    array([ 8, 20, 26], dtype=int32)
    """
    return _lower("sub", tensor, indices, updates, bad_indices_policy)


@op("tf.tensor_scatter_nd_min", _entry("min", loops.minimum, _element_legend([45, 7, 6, 9])))
def tensor_scatter_nd_min(
    tensor: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Plan:
    """Copy `tensor`, and keep the least of each indexed value and its updates.

    A NaN update is skipped, and a NaN in `tensor` stays.

    >>> sr.tf.tensor_scatter_nd_min([10, 20, 30], [[2], [0], [2]], [1, 15, 3])
    array([10, 20,  1], dtype=int32)
    """
    return _lower("min", tensor, indices, updates, bad_indices_policy)


@op("tf.tensor_scatter_nd_max", _entry("max", loops.maximum, _row_legend([[70, 25], [5, 15], [60, 55]])))
def tensor_scatter_nd_max(
    tensor: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Plan:
    """Copy `tensor`, and keep the greatest of each indexed value and its updates.

    A NaN update is skipped, and a NaN in `tensor` stays.

    >>> sr.tf.tensor_scatter_nd_max([10, 20, 30], [[2], [0], [2]], [50, 5, 40])
    array([10, 20, 50], dtype=int32)
    >>> sr.tf.tensor_scatter_nd_max([np.nan, 20.0], [[0], [1]], [1.0, np.nan])
    array([nan, 20.], dtype=float32)
    """
    return _lower("max", tensor, indices, updates, bad_indices_policy)


SCATTER_ND = Entry(
    framework=TF,
    names=Names("zeros", "indices"),
    loop=loops.scatter_nd,
    sample=samples.scatter_nd,
    probe=Probe("{tuples}, {updates}, ({size},)"),
    fit=Fit("exact", shape="shape"),
    rules={
        index_int16_to_int64: "OP([[0.5]], [1], [3])",
        shape_argument: "OP([[0]], [1], [-1])",
        output_size: "OP([[0, 0]], [1], [4000000000, 4000000000])",
        shapes.index_rank: "OP([2, 0], [1, 2], [3])",
        shapes.index_depth: "OP([[2, 0]], [1], [3])",
        shapes.updates_rank: "OP([[2], [0]], 1, [3])",
        shapes.empty_output: "OP([[0]], [1], [0])",
        shapes.outer_dimensions: "OP([[2], [0]], [1, 2, 3], [3])",
        shapes.inner_dimension_count: "OP([[1]], [1], [2, 2])",
        shapes.inner_dimension_sizes: "OP([[1]], [[1, 2, 3]], [2, 2])",
        STRICT.rule: "OP([[-1]], [1], [3])",
        known_policy: "OP([[0]], [1], [3], bad_indices_policy='ignore')",
    },
    diagram=diagrams.TUPLE_WRITE_INTO_ZEROS,
    legend="OP([[2, 1], [0, 3], [1, 0], [0, 3]], [2, 7, 6, 4], [3, 4])",
    counterpart=diagrams.pair(
        "tf.tensor_scatter_nd_update([0, 0, 0, 0, 0], tuples, updates)", "OP(tuples, updates, [5])"
    ),
    modes={"bad_indices_policy": POLICIES},
    half_precision="round each step",
)


@op("tf.scatter_nd", SCATTER_ND)
def scatter_nd(
    indices: ArrayLike,
    updates: ArrayLike,
    shape: ArrayLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Plan:
    """Make zeros of `shape`, and add each update to the element or slice that its index tuple names.

    >>> sr.tf.scatter_nd([[2], [0], [2]], [1, 2, 3], [4])
    array([2, 0, 4, 0], dtype=int32)
    """
    index, values = read_index("indices", indices), TF.read("updates", updates)
    bounds = read_policy(bad_indices_policy)
    index_int16_to_int64(index)
    zeros = filled("zeros", np.zeros((), values.dtype), read_shape(shape), "shape")
    return _plan(zeros, index, values, bounds, ADD, implicit_target=True)
