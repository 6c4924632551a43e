"""Name TensorFlow's graphs that scatter, when they run, and so whenever they were built."""

import functools
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Any

from .patching import before, methods, once_each, together
from .places import here
from .sites import miss

tf, context = import_module("tensorflow"), import_module("tensorflow.python.eager.context")

SCATTER = re.compile(
    "(?<!reduce)scatter|segment_?(sum|prod|min|max|mean|sqrt)|inplace_?(add|sub|update)|stitch", re.I
)
_GATHER, _XLA = re.compile(r"^(Resource)?Gather"), "_XlaMustCompile"
_GRADIENT = re.compile("(^|/)(gradient_tape|gradients)(_\\d+)?/")
# The ops that run a dataset, as a graph and as Python spell them.
_RUNS_A_DATASET = re.compile(
    "iterator_?get_?next|(reduce|save)_?dataset|dataset_?to_?(single|tf)|get_?element_?at_?index", re.I
)


def naming_graphs() -> AbstractContextManager[None]:
    function = import_module("tensorflow.python.eager.polymorphic_function.concrete_function")
    session = import_module("tensorflow.python.client.session").BaseSession
    hooks = {
        function.ConcreteFunction: {"_call_flat": before(_function)},
        session: dict.fromkeys(("_call_tf_sessionrun", "_call_tf_sessionprun"), before(_session)),
        session._Callable: {"__call__": before(lambda own, *_, **__: _session(own._session))},
    }
    for name in ("gen_dataset_ops", "gen_experimental_dataset_ops"):
        ops = import_module(f"tensorflow.python.ops.{name}")
        hooks[ops] = dict.fromkeys(filter(_RUNS_A_DATASET.search, dir(ops)), before(_dataset))
    return together(map(methods, hooks, hooks.values()))


def has_gpu() -> bool:
    return bool(context.num_gpus())


def _function(function: Any, /, *_: Any, **__: Any) -> None:
    if tf.executing_eagerly():
        _name(_ops_of_function(function), "a tf.function", "use scatter-ref run --eager")


def _session(session: Any, /, *_: Any) -> None:
    graph, known = session.graph, _by_version(session.graph)
    if graph.version not in known:
        known[graph.version] = _ops_of_graph(graph)
    _name(known[graph.version], "the graph of a TensorFlow session", "run it eagerly")


def _name(ops: set[str], graph: str, how: str) -> None:
    if any(map(SCATTER.search, ops)):
        miss(f"the scatters of {graph}; to see them, {how}", here())
    elif any(map(_GATHER.search, ops)) and (_XLA in ops or has_gpu()):
        miss(f"the gathers of {graph}, whose index neither XLA nor a GPU checks; to see them, {how}", here())
    if any(map(_RUNS_A_DATASET.search, ops)):
        _dataset()


def _dataset(*_: Any, **__: Any) -> None:
    """An iterator does not tell which functions it runs, so those of every living dataset count."""
    if tf.executing_eagerly() and any(map(_scatters_for_a_dataset, context.context().list_function_names())):
        how = "call tf.data.experimental.enable_debug_mode() before the dataset is made"
        miss(f"the scatters of a function that a TensorFlow dataset applies; to see them, {how}", here())


@functools.lru_cache(maxsize=4096)
def _scatters_for_a_dataset(name: str) -> bool:
    return "_tf_data_function" in context.get_function_def(name).attr and any(
        map(SCATTER.search, _ops(_nodes_of(name)))
    )


def _nodes_of(function: str) -> Iterator[Any]:
    """With those of the functions that it calls."""
    for node in context.get_function_def(function).node_def:
        yield node
        for called in (each for value in node.attr.values() for each in (value.func, *value.list.func)):
            yield from _nodes_of(called.name) if called.name else ()


def _ops_of_graph(graph: Any, *own_definition: Any) -> set[str]:
    """With `_XLA` among them, if it or a function that it calls is compiled."""
    whole = graph.as_graph_def()
    inner = whole.library.function
    is_compiled = any(_XLA in each.attr and each.attr[_XLA].b for each in (*own_definition, *inner))
    ops = _ops([*whole.node, *(node for function in inner for node in function.node_def)])
    return ops | {_XLA} if is_compiled else ops


def _ops(nodes: Iterable[Any]) -> set[str]:
    return {node.op for node in nodes if not _GRADIENT.search(node.name)}


_ops_of_function = once_each(lambda function: _ops_of_graph(function.graph, function.function_def))
# A session's graph may grow between two runs.
_by_version = once_each(lambda graph: dict[int, set[str]]())
