"""`torch_geometric.utils`."""

import math
from dataclasses import replace

import numpy as np

from ..catalog import Entry, Fit, Names, Probe, op
from ..catalog.samples import diagrams
from ..core.addressing import aligned, by_slice
from ..core.arrays import Arg, ArrayLike, read_index
from ..core.bounds import DROP, STRICT
from ..core.framework import Framework, RealCode
from ..core.plan import Plan
from ..core.reductions import Kind, Reduction
from ..core.rules import Fault, rule
from ..core.segments import FLOAT64, integer_sums_fit
from ..core.shared_rules import (
    axis_in_range,
    choice_rule,
    index_int32_or_int64,
    read_integer,
    shape_fault,
)
from ..core.torch_style import checked_index
from . import loops, samples

__all__ = ["scatter"]

PYG = Framework(
    "torch_geometric",
    "PyTorch Geometric",
    checked="PyTorch Geometric 2.8.1",
    order=7,
    axis_word="dim",
    real_code=RealCode("import torch\nimport torch_geometric", "torch.tensor", "torch_geometric"),
    namespaces=("torch_geometric",),
    arrays_of="torch",
)

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("sum", "add"), "add"),
    "mean": "mean",
    "mul": "mul",
    **dict.fromkeys(("min", "amin"), "min"),
    **dict.fromkeys(("max", "amax"), "max"),
    "any": "assign",
}

known_reduce = choice_rule("reduce", *_KINDS)
dim_in_range = replace(axis_in_range, sentence="`dim` is from -r to r - 1, where r is `src.ndim`.")


@rule("index-shape", "`index` is 1-D, with one entry for each slice of `src` on `dim`.")
def one_for_each_slice(index: Arg, src: Arg, axis: int) -> Fault | None:
    fault = shape_fault(index, (src.shape[axis],))
    if fault and index.ndim > 1:
        return replace(fault, mend="To address single elements, use torch.scatter_reduce.")
    return fault


@rule(
    "src-dtype",
    "`src` is not uint16, uint32 or uint64. A mean is not of booleans or complex numbers, and a minimum or "
    "maximum is not of complex numbers.",
)
def reducible(src: Arg, how: Kind) -> Fault | None:
    refused = {"mean": "bc", "min": "c", "max": "c"}.get(how, "")
    if src.dtype.kind not in refused and src.dtype.name not in ("uint16", "uint32", "uint64"):
        return None
    return Fault("src", f"src is {src.dtype}, which this reduction does not take")


@rule("dim-size", "`dim_size` is 0 or more. Left out, it is one more than the greatest of `index`.")
def can_be_made(size: int, given: bool, others: tuple[int, ...]) -> Fault | None:
    name = "dim_size" if given else "dim_size, from the greatest index,"
    if size < 0:
        return Fault("dim_size", f"{name} is {size}")
    if size * math.prod(filter(None, others)) * np.dtype(np.complex128).itemsize > np.iinfo(np.intp).max:
        return Fault("dim_size", f"{name} is {size}, which is more than an array can have")
    return None


SCATTER = Entry(
    framework=PYG,
    names=Names("out", "index", "src", "dim"),
    loop=loops.scatter,
    sample=samples.scatter,
    probe=Probe("{updates}, {index}, 0, {size}", ("", 'reduce="mean"', 'reduce="max"')),
    fit=Fit("exact", rows="dim_size"),
    rules={
        known_reduce: 'OP([1, 2], [0, 1], reduce="prod")',
        dim_in_range: "OP([1, 2], [0, 1], dim=1)",
        reducible: 'OP([True, False], [0, 1], reduce="mean")',
        index_int32_or_int64: "OP([1, 2], [0.5, 1])",
        one_for_each_slice: "OP([1, 2, 3], [0, 1])",
        can_be_made: "OP([1, 2], [0, 1], dim_size=-1)",
        STRICT.rule: "OP([1, 2], [0, 2], dim_size=2)",
        integer_sums_fit: 'OP(array([100, 100], dtype="int8"), [0, 0], reduce="mean")',
    },
    legend='OP([[1, 2], [3, 4], [9, 6], [7, 5]], [2, 0, 2, 1], dim=0, dim_size=4, reduce="sum")',
    diagram="OP([[1, 2, 3], [4, 5, 6]], [2, 0, 2], dim=1, dim_size=4)",
    counterpart=diagrams.pair(
        'OP(updates, index, dim_size=5, reduce="any")', 'OP(updates, index, dim_size=5, reduce="sum")'
    ),
    modes={"reduce": ("sum", "mean", "mul", "min", "max", "any")},
    half_precision="round once",
)


@op("torch_geometric.utils.scatter", SCATTER)
def scatter(
    src: ArrayLike, index: ArrayLike, dim: int = 0, dim_size: int | None = None, reduce: str = "sum"
) -> Plan:
    """Reduce the slices of `src` that share an index, into a new array.

    A slice that no index names is 0, or 1 under "mul". A mean of integers is float32.

    >>> sr.torch_geometric.utils.scatter([[1, 2], [3, 4], [5, 6]], [1, 0, 1])
    array([[3, 4],
           [6, 8]])
    >>> sr.torch_geometric.utils.scatter([-1, -3, -4], [0, 2, 2], dim_size=4, reduce="max")
    array([-1,  0, -3,  0])
    """
    known_reduce(reduce)
    how, values, where = _KINDS[reduce], PYG.read("src", src), checked_index(read_index("index", index))
    dim_in_range("dim", read_integer("dim", dim), values.ndim)
    axis = int(dim) % values.ndim
    reducible(values, how)
    one_for_each_slice(where, values, axis)
    if dim_size is not None:
        size = read_integer("dim_size", dim_size)
    else:
        size = int(where.array.max()) + 1 if where.size else 0
    before, after = values.shape[:axis], values.shape[axis + 1 :]
    can_be_made(size, dim_size is not None, before + after)
    shape = (*before, size, *after)
    # With empty slices, only the counting for a mean looks at the index.
    address = by_slice(shape, axis, where, STRICT if values.size or how == "mean" else DROP)
    is_integer_mean = how == "mean" and values.dtype.kind in "iu"
    if is_integer_mean:
        integer_sums_fit(Arg("src", values.array.swapaxes(0, axis)), where)
    name, start = ("ones", 1) if how == "mul" else ("zeros", 0)
    dtype = PYG.default_dtype("f") if is_integer_mean else values.dtype
    return Plan(
        Arg(name, np.broadcast_to(np.array(start, dtype), shape)),
        address,
        aligned(values, address.shape),
        Reduction(how, old="ignore" if how in ("mean", "min", "max") else "combine", widen_half=True),
        implicit_target=True,
        work_dtype=FLOAT64 if is_integer_mean else None,
    )
