"""Random valid calls of ONNX's ops."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.arrays import Array, DType, Shape
from ..core.call import Call
from .tf import ANY, REAL
from .values import pick, pick_dtype, shape, size, values

REDUCTION_SINCE = {"none": 11, "add": 16, "mul": 16, "max": 18, "min": 18, "mean": 29}
RANKS = (1, 2, 2, 3, 4)


def sample(op: str, rng: Generator, edges: bool) -> Call:
    if op == "onnx.TensorScatter":
        return _tensor_scatter(op, rng, edges)
    reduction = pick(rng, (*REDUCTION_SINCE,)) if op in ("onnx.ScatterElements", "onnx.ScatterND") else "none"
    allowed = {"mean": REAL, "max": (*REAL, "bool"), "min": (*REAL, "bool")}.get(reduction, ANY)
    dtype = pick_dtype(rng, edges, [name for name in allowed if (op, name) != ("onnx.Scatter", "bfloat16")])
    data_shape = shape(rng, edges, pick(rng, RANKS))
    address = _tuples if op.endswith("ND") else _slices if op == "onnx.Gather" else _elements
    indices, updates_shape, kwargs = address(op, rng, edges, data_shape)
    if reduction != "none":
        kwargs["reduction"] = reduction
    opsets = _opsets(op, dtype, kwargs)
    if rng.random() < 0.4:
        kwargs["opset"] = pick(rng, opsets)
    int32_allowed = not op.endswith("ND") or kwargs.get("opset", 29) == 29
    indices = indices.astype(pick(rng, ("int32", "int64")) if int32_allowed else "int64")
    # The mean of extreme 64-bit integers is refused.
    extreme = edges and not (reduction == "mean" and dtype.name in ("int64", "uint64"))
    data = values(rng, extreme, data_shape, dtype)
    if "Gather" in op:
        return Call(op, (data, indices), kwargs)
    return Call(op, (data, indices, values(rng, extreme, updates_shape, dtype)), kwargs)


def _opsets(op: str, dtype: DType, kwargs: dict[str, Any]) -> list[int]:
    if op == "onnx.Scatter":
        return [9, 10]
    first = max(
        REDUCTION_SINCE[kwargs.get("reduction", "none")],
        13 if dtype.name == "bfloat16" else 0,
        12 if "batch_dims" in kwargs else 0,
    )
    return [opset for opset in (11, 12, 13, 16, 18, 24, 29) if opset >= first]


def _signed(rng: Generator, sizes: Any, index_shape: Shape) -> Array:
    """Indices into axes of these sizes, a quarter of them counted from the end."""
    sizes = np.maximum(np.array(sizes, int), 1)
    return np.asarray(rng.integers(0, sizes, index_shape) - sizes * (rng.random(index_shape) < 0.25))


def _axis(rng: Generator, rank: int) -> tuple[int, dict[str, Any]]:
    axis = int(rng.integers(-rank, rank))
    return axis, {"axis": axis} if axis else {}


def _elements(op: str, rng: Generator, edges: bool, data: Shape) -> tuple[Array, Shape, dict[str, Any]]:
    axis, kwargs = _axis(rng, len(data))
    sizes = [n and pick(rng, (n, size(rng, edges, n))) for n in data]
    sizes[axis] = data[axis] and size(rng, edges)
    return _signed(rng, data[axis], tuple(sizes)), tuple(sizes), kwargs


def _slices(op: str, rng: Generator, edges: bool, data: Shape) -> tuple[Array, Shape, dict[str, Any]]:
    axis, kwargs = _axis(rng, len(data))
    index_shape = shape(rng, edges, pick(rng, (0, 1, 1, 2))) if data[axis] else (0,)
    return _signed(rng, data[axis], index_shape), (), kwargs


def _tuples(op: str, rng: Generator, edges: bool, data: Shape) -> tuple[Array, Shape, dict[str, Any]]:
    gathers = op == "onnx.GatherND"
    batch = int(rng.integers(len(data))) if gathers and rng.random() < 0.5 else 0
    whole = edges and not gathers and rng.random() < 0.1
    depth = 0 if whole else int(rng.integers(1, len(data) - batch + 1))
    sizes = data[batch : batch + depth]
    outer = data[:batch] + (shape(rng, edges, pick(rng, (0, 1, 1, 1, 2))) if all(sizes) else (0,))
    return _signed(rng, sizes, (*outer, depth)), outer + data[depth:], {"batch_dims": batch} if batch else {}


def _tensor_scatter(op: str, rng: Generator, edges: bool) -> Call:
    cache, dtype = shape(rng, edges, pick(rng, (2, 2, 3, 4))), pick_dtype(rng, edges, ANY)
    axis = int(rng.integers(1, len(cache)))
    length = cache[axis] and size(rng, edges, cache[axis])
    mode = pick(rng, ("linear", "circular"))
    args = [
        values(rng, edges, cache, dtype),
        values(rng, edges, (*cache[:axis], length, *cache[axis + 1 :]), dtype),
    ]
    if rng.random() < 0.85:
        last = cache[axis] - length if mode == "linear" else 2 * cache[axis]
        args.append(rng.integers(0, last + 1, cache[0], dtype=np.int64))
    kwargs: dict[str, Any] = {"axis": pick(rng, (axis, axis - len(cache))), "mode": mode}
    if rng.random() < 0.2:
        kwargs["opset"] = 24
    return Call(op, tuple(args), kwargs)
