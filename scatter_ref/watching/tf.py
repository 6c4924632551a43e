"""TensorFlow's hooks. They examine in eager mode, and leave graphs to `tf_graphs`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, wraps
from importlib import import_module
from typing import Any

import numpy as np

from ..catalog import FRAMEWORKS, OPS, Op, scatters
from .eager import Arguments, eager_hook, only_if, plain, read_hook, unknown
from .patching import Function, Hook, functions, methods
from .places import owner
from .tf_gradients import noting_reads, noting_the_write
from .tf_graphs import SCATTER, has_gpu, naming_graphs

tf = import_module("tensorflow")

# The raw ops that take the arguments of a function of the catalog, by the start of their names.
_RAW = {
    "ScatterNd": "tf.scatter_nd",
    "TensorScatter": "tf.tensor_scatter_nd_",
    "UnsortedSegment": "tf.math.unsorted_segment_",
}
# What TensorFlow's docs say of an index that is out of range, by a pattern for the op's name.
_ON_GPU = {
    r"tf\.(scatter_nd|tensor_scatter_nd_(add|sub|update))": (
        "On a GPU, TensorFlow's docs say, such an index is ignored and there is no error."
    ),
    r"tf\.math": "On a GPU, TensorFlow's docs say, there is no error and the result is unspecified.",
}


@contextmanager
def hooks() -> Iterator[None]:
    variables = import_module("tensorflow.python.ops.resource_variable_ops").BaseResourceVariable
    autograph = import_module("tensorflow.python.autograph.impl.api")
    spaces = {
        "tf.raw_ops": (tf.raw_ops, _raw_hook),
        "tf.compat.v1": (tf.compat.v1, _variable_hook),
        "tf.sparse": (tf.sparse, None),
        "tf.math": (tf.math, None),
    }
    found = {
        getattr(space, name): (hook and hook(name)) or unknown(f"{prefix}.{name}")
        for prefix, (space, hook) in spaces.items()
        for name in filter(SCATTER.search, dir(space))
    }
    found |= {real: _hook(op) for op in scatters("tf") for real in op.real_functions().values()}
    own = {
        name: _variable_hook(name) or unknown(f"tf.Variable.{name}")
        for name in filter(SCATTER.search, vars(variables))
        if not name.startswith("_")
    }
    # All other reads of a tensor, such as `embedding_lookup`, go through these two.
    reads = {
        tf.compat.v1.gather: _read_hook("tf.gather", _v1_gather),
        tf.compat.v1.gather_nd: _read_hook("tf.gather_nd", _v1_gather_nd),
    }
    own |= {
        "sparse_read": _read_hook("tf.gather"),
        "gather_nd": _read_hook("tf.gather_nd", _v1_gather_nd),
    }
    with (
        functions(only_if(tf.executing_eagerly, found), spared=("tensorflow.python",)),
        functions(only_if(tf.executing_eagerly, reads), spared=()),
        methods(variables, only_if(tf.executing_eagerly, own)),
        noting_reads(variables),
        naming_graphs(),
        methods(autograph, {"_convert_actual": _converted}),
    ):
        yield


@contextmanager
def eagerly() -> Iterator[None]:
    """Run each tf.function as plain Python."""
    before = tf.config.functions_run_eagerly()
    tf.config.run_functions_eagerly(True)
    try:
        yield
    finally:
        tf.config.run_functions_eagerly(before)


def _converted(real: Function, function: Any, context: Any) -> Any:
    """AutoGraph cannot convert a hook, as in `tf.function(tf.scatter_nd)`, and has no need to."""
    if not hasattr(function, "__code__") or owner(function.__code__.co_filename) != "ours":
        return real(function, context)
    unbound = getattr(function, "__func__", function)
    same: Any = wraps(unbound)(partial(unbound))
    same.ag_source_map = {}
    return same


def _hook(op: Op, arguments: Arguments | None = None) -> Hook:
    on_gpu = "" if arguments else next((text for ops, text in _ON_GPU.items() if re.match(ops, op.name)), "")
    hook = eager_hook(op, _to_host, on_gpu, arguments)
    return noting_the_write(op, arguments or _cells, hook) if op.in_place or arguments else hook


def _read_hook(op: str, arguments: Arguments | None = None) -> Hook:
    """A GPU reads zeros at a bad index and raises no error, so there every index is examined."""
    on_cpu, on_gpu = read_hook(OPS[op], _to_host, arguments), eager_hook(OPS[op], _index_only, "", arguments)
    return lambda *args, **kwargs: (on_gpu if has_gpu() else on_cpu)(*args, **kwargs)


def _raw_hook(name: str) -> Hook | None:
    names = (op + name.removeprefix(start).lower() for start, op in _RAW.items() if name.startswith(start))
    op = OPS.get(next(names, ""))
    return _hook(op) if op else None


def _variable_hook(name: str) -> Hook | None:
    """A variable's methods, and their twins in tf.compat.v1, do what the functions of the catalog do."""
    for method in FRAMEWORKS["tf"].methods:
        match = re.fullmatch(method.pattern, name)
        if op := match and OPS.get(match.expand(method.op)):
            return _hook(op, _slices if method.takes_slices else _cells)
    return None


def _slices(ref: Any, sparse_delta: Any, *_: Any, **__: Any) -> tuple[Any, ...]:
    return ref, sparse_delta.indices, sparse_delta.values


def _cells(ref: Any, indices: Any, updates: Any, *_: Any, **__: Any) -> tuple[Any, ...]:
    return ref, indices, updates


def _v1_gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    name: Any = None,
    axis: Any = None,
    batch_dims: int = 0,
) -> tuple[Any, ...]:
    return params, indices, None, axis, batch_dims


def _v1_gather_nd(
    params: Any, indices: Any, name: Any = None, batch_dims: int = 0, **_: Any
) -> tuple[Any, ...]:
    return params, indices, batch_dims


def _index_only(value: Any) -> Any:
    is_table = isinstance(value, tf.Tensor | tf.Variable) and not value.dtype.is_integer
    return np.broadcast_to(np.float32(0), value.shape) if is_table else _to_host(value)


def _to_host(value: Any) -> Any:
    if isinstance(value, tf.TensorShape):
        return value.as_list()
    if hasattr(value, "__tf_tensor__"):
        # A variable of Keras holds one of TensorFlow's.
        value = getattr(value, "__dict__", {}).get("_value", value)
    return np.array(value.numpy()) if isinstance(value, tf.Tensor | tf.Variable) else plain(value)
