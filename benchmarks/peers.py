"""Each contestant's usual way to run a workload. All leave the target alone and return a new array."""

import importlib.util
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import scatter_ref as sr
from scatter_ref.backends.compiled import loading
from scatter_ref.backends.gpu import load_cupy
from scatter_ref.core.arrays import Array, namespace, to_host
from scatter_ref.core.options import Compiling

from .targets import ATOMIC, NUMPY_ONLY, OURS
from .workloads import Workload

# onnx.reference loops in Python, so it gets this share of the rows and its time is scaled up.
REFERENCE_SHARE = 1 / 64


@dataclass(frozen=True)
class Prepared:
    """`run` is timed, and waits for the device. `fetch` turns its result into the answer's leading rows."""

    run: Callable[[], Any]
    fetch: Callable[[Any], Array] = to_host
    share: float = 1


@dataclass(frozen=True)
class Peer:
    name: str
    module: str
    prepare: Callable[[Workload, str], Prepared | None]


def _waiting(run: Callable[[], Array], work: Workload) -> Prepared:
    xp = namespace(work.target)

    def run_and_wait() -> Array:
        result = run()
        xp.cuda.Device().synchronize()
        return result

    return Prepared(run if xp is np else run_and_wait)


def settle(run: Callable[[], Any], updates: int) -> None:
    """Repeat a call until scatter_ref has chosen its path by itself, as it does in a long program."""
    if loading.is_wanted(updates):
        for _ in range(loading.PATIENCE // updates + 1):
            run()


def _ours(
    work: Workload, reduction: str, gpu: bool = False, ordered: bool = True, compiled: Compiling = "auto"
) -> Prepared:
    work = work.on(load_cupy().asarray) if gpu else work
    torch, tf = sr.torch, sr.tf
    ops: list[Callable[..., Array]]
    if work.shape == "pairs":
        ops = [tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max, tf.tensor_scatter_nd_update]
    elif work.shape == "rows":
        ops = [torch.index_add, partial(torch.index_reduce, reduce="amax"), torch.index_copy]
    else:
        ops = [torch.scatter_add, partial(torch.scatter_reduce, reduce="amax"), torch.scatter]
    op = dict(zip(("add", "max", "assign"), ops, strict=True))[reduction]
    axis = () if work.shape == "pairs" else (int(work.shape == "axis"),)

    def run() -> Array:
        with sr.options(ordered=ordered, compiled=compiled):
            return op(work.target, *axis, work.index, work.updates)

    if compiled and not gpu:
        settle(run, work.updates.size)
    return _waiting(run, work)


def one_pass(work: Workload) -> Prepared:
    """Read the index and the updates and copy the target, each once, in order and on every core."""
    cores = os.cpu_count() or 1

    def run() -> Array:
        out = np.empty_like(work.target)
        arrays = out, work.target, work.index, work.updates.view(np.int32)
        first, *others = zip(*(np.array_split(array.reshape(-1), cores) for array in arrays), strict=True)
        with ThreadPoolExecutor(cores) as pool:
            pending = [pool.submit(move, *part) for part in others]
            move(*first)
        for each in pending:
            each.result()
        return out

    def move(out: Array, target: Array, *read: Array) -> None:
        np.copyto(out, target)
        for array in read:
            array.max(initial=0)

    return Prepared(run)


def _ufunc_at(work: Workload, reduction: str, gpu: bool = False) -> Prepared:
    xp = load_cupy() if gpu else np
    work = work.on(xp.asarray)
    key = work.key(xp)

    def run() -> Array:
        out = work.target.copy()
        if reduction == "assign":
            out[key] = work.updates
        else:
            (xp.add if reduction == "add" else xp.maximum).at(out, key, work.updates)
        return out

    return _waiting(run, work)


def _torch(work: Workload, reduction: str, gpu: bool = False, deterministic: bool = False) -> Prepared:
    import torch

    given: Any = work.on(lambda array: torch.from_numpy(array).to("cuda" if gpu else "cpu"))
    target, index, updates, axis = given.target, given.index, given.updates, int(work.shape == "axis")

    def scatter() -> Any:
        if work.shape == "pairs" and reduction == "max":
            cells = index[:, 0] * target.shape[1] + index[:, 1]
            return target.view(-1).scatter_reduce(0, cells, updates, "amax").view_as(target)
        if work.shape == "pairs":
            return target.index_put(given.key(), updates, accumulate=reduction == "add")
        if work.shape == "rows" and reduction == "max":
            return target.scatter_reduce(0, index[:, None].expand_as(updates), updates, "amax")
        if work.shape == "rows":
            return (target.index_add if reduction == "add" else target.index_copy)(0, index, updates)
        if reduction == "max":
            return target.scatter_reduce(axis, index, updates, "amax")
        return (target.scatter_add if reduction == "add" else target.scatter)(axis, index, updates)

    def run() -> Any:
        if gpu:
            torch.use_deterministic_algorithms(deterministic)
        result = scatter()
        if gpu:
            torch.cuda.synchronize()
        return result

    return Prepared(run, lambda result: result.cpu().numpy())


def _jax(work: Workload, reduction: str, gpu: bool = False) -> Prepared:
    # Otherwise JAX takes most of the device's memory from the other peers.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import jax

    def scatter(target: Any, index: Any, updates: Any) -> Any:
        at = target.at[replace(work, index=index).key(jax.numpy)]
        return getattr(at, "set" if reduction == "assign" else reduction)(updates)

    given = jax.device_put((work.target, work.index, work.updates), jax.devices("gpu" if gpu else "cpu")[0])
    compiled = jax.jit(scatter)
    return Prepared(lambda: compiled(*given).block_until_ready(), np.asarray)


def _onnx_model(work: Workload, reduction: str) -> tuple[Any, dict[str, Array]]:
    from onnx import helper

    index = work.index[:, None] if work.shape == "rows" else work.index
    feeds = {"data": work.target, "indices": index, "updates": work.updates}
    op = "ScatterND" if work.shape in ("rows", "pairs") else "ScatterElements"
    node = helper.make_node(op, list(feeds), ["out"], reduction=reduction.replace("assign", "none"))
    if work.shape == "axis":
        node.attribute.append(helper.make_attribute("axis", 1))
    *inputs, output = (
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
        for name, array in (feeds | {"out": work.target}).items()
    )
    graph = helper.make_graph([node], "scatter", inputs, [output])
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 18)]), feeds


def _onnxruntime(work: Workload, reduction: str) -> Prepared:
    import onnxruntime

    model, feeds = _onnx_model(work, reduction)
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    return Prepared(lambda: session.run(None, feeds)[0])


def _onnx_reference(work: Workload, reduction: str) -> Prepared | None:
    from onnx.reference import ReferenceEvaluator

    if work.shape != "axis":
        return None
    rows = max(1, round(len(work.target) * REFERENCE_SHARE))
    model, feeds = _onnx_model(work.on(lambda array: array[:rows]), reduction)
    evaluator: Any = ReferenceEvaluator(model)
    return Prepared(lambda: evaluator.run(None, feeds)[0], share=rows / len(work.target))


PEERS = {
    "cpu": [
        Peer(OURS, "scatter_ref", _ours),
        Peer(NUMPY_ONLY, "scatter_ref", partial(_ours, compiled=False)),
        Peer("NumPy", "numpy", _ufunc_at),
        Peer("PyTorch", "torch", _torch),
        Peer("JAX", "jax", _jax),
        Peer("onnxruntime", "onnxruntime", _onnxruntime),
        Peer("onnx.reference", "onnx", _onnx_reference),
    ],
    "gpu": [
        Peer(OURS, "scatter_ref", partial(_ours, gpu=True)),
        Peer(ATOMIC, "scatter_ref", partial(_ours, gpu=True, ordered=False)),
        Peer("PyTorch, deterministic", "torch", partial(_torch, gpu=True, deterministic=True)),
        Peer("PyTorch", "torch", partial(_torch, gpu=True)),
        Peer("CuPy", "cupy", partial(_ufunc_at, gpu=True)),
        Peer("JAX", "jax", partial(_jax, gpu=True)),
    ],
}


def installed(device: str) -> list[Peer]:
    """onnxruntime needs onnx too, to build its model."""
    needs = {"onnxruntime": ["onnxruntime", "onnx"]}
    return [p for p in PEERS[device] if all(map(importlib.util.find_spec, needs.get(p.module, [p.module])))]


def in_order(work: Workload, reduction: str, device: str) -> Array:
    """The answer that the others are judged by. A GPU's comes from the NumPy back end."""
    return (_ufunc_at if device == "cpu" else partial(_ours, compiled=False))(work, reduction).run()
