"""TensorFlow's hooks, for eager mode."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import numpy as np

from ..catalog import FRAMEWORKS, OPS, Op
from .eager import eager_hook
from .examining import CannotSee
from .patching import Function, Hook, functions, methods, scatters, unknown
from .places import here
from .sites import OPEN, miss

tf = import_module("tensorflow")

_SCATTER = re.compile("scatter|segment_?(sum|prod|min|max|mean|sqrt)|inplace_?(add|sub|update)|stitch", re.I)
# What TensorFlow's docs say of an index that is out of range, by the start of an op's name.
_ON_GPU = {
    (
        "tf.scatter_nd",
        "tf.tensor_scatter_nd_add",
        "tf.tensor_scatter_nd_sub",
        "tf.tensor_scatter_nd_update",
    ): ("On a GPU, TensorFlow's docs say, such an index is ignored and there is no error."),
    ("tf.math.unsorted_segment",): (
        "On a GPU, TensorFlow's docs say, there is no error and the result is unspecified."
    ),
}


@contextmanager
def hooks() -> Iterator[None]:
    graphs = import_module("tensorflow.python.eager.polymorphic_function.concrete_function").ConcreteFunction
    variables = import_module("tensorflow.python.ops.resource_variable_ops").BaseResourceVariable
    spaces = {
        "tf.raw_ops": tf.raw_ops,
        "tf.compat.v1": tf.compat.v1,
        "tf.sparse": tf.sparse,
        "tf.math": tf.math,
    }
    found = {
        getattr(space, name): unknown(f"{prefix}.{name}")
        for prefix, space in spaces.items()
        for name in dir(space)
        if _SCATTER.search(name)
    }
    found |= {real: _hook(op) for op in scatters("tf") for real in op.real_functions().values()}
    own = {
        name: _method_hook(name) for name in vars(variables) if name.startswith(("scatter", "batch_scatter"))
    }
    with (
        functions(found, spared="tensorflow.python"),
        methods(variables, own),
        methods(graphs, {"_call_flat": _graph}),
    ):
        yield


def _hook(op: Op) -> Hook:
    on_gpu = next((text for names, text in _ON_GPU.items() if op.name.startswith(names)), "")
    return eager_hook(op, _to_host, on_gpu)


def _method_hook(name: str) -> Hook:
    """A variable's methods do what the functions of the catalog do."""
    matches = ((method, re.fullmatch(method.pattern, name)) for method in FRAMEWORKS["tf"].methods)
    method, op = next(((m, OPS.get(match.expand(m.op))) for m, match in matches if match), (None, None))
    if method is None or op is None:
        return unknown(f"tf.Variable.{name}")
    if not method.takes_slices:
        return eager_hook(op, _to_host)
    by_rows = _hook(op)

    def hook(real: Function, variable: Any, sparse_delta: Any, *args: Any, **kwargs: Any) -> Any:
        def run(*_: Any) -> Any:
            return real(variable, sparse_delta, *args, **kwargs)

        if not isinstance(sparse_delta, tf.IndexedSlices):
            return run()
        return by_rows(run, variable, sparse_delta.indices, sparse_delta.values)

    return hook


def _graph(real: Function, /, *args: Any, **kwargs: Any) -> Any:
    if OPEN:
        miss("the inside of a tf.function", here())
    return real(*args, **kwargs)


def _to_host(value: Any) -> Any:
    if not tf.executing_eagerly():
        raise CannotSee("a scatter in a TensorFlow graph")
    if isinstance(value, tf.TensorShape):
        return value.as_list()
    return np.array(value.numpy()) if isinstance(value, tf.Tensor | tf.Variable) else value
