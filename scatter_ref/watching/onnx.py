"""ONNX's hooks, for onnxruntime and for the reference evaluator.

onnxruntime shows only a model's outputs. So the program's own session runs untouched, and a second one, which
also gives each scatter's inputs and output, runs beside it.
"""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ..catalog import scatters
from ..catalog.call import Call
from ..core.arrays import Array
from .examining import CannotSee, Examination, error_text, observe
from .patching import Function, after, before, methods, once_each, together
from .places import Line, Location, here
from .sites import miss

NODES = {op.name.removeprefix("onnx.") for op in scatters("onnx")}
_STANDARD = ("", "ai.onnx")
_BUILT_IN = (*_STANDARD, "ai.onnx.ml", "com.microsoft")
_FOLDER = "session.model_external_initializers_file_folder_path"
# A second session writes no log and none of the first one's files.
_QUIET = {"log_severity_level": 4, "enable_profiling": False, "optimized_model_filepath": ""}


class BadModel(Exception):
    """A file is no model, or the arrays are not its inputs."""


def runtime_hooks() -> AbstractContextManager[None]:
    @once_each
    def second(session: Any) -> SecondSession | None:
        source = session._model_path or session._model_bytes
        shadow = SecondSession(_load(source), source, session)
        return shadow if shadow.scatters or shadow.hidden else None

    def examine(
        error: Exception | None, session: Any, output_names: Any, input_feed: Any, *_: Any, **__: Any
    ) -> None:
        if shadow := second(session):
            shadow.examine(error, input_feed)

    def name_the_run(method: str, session: Any, /, *_: Any, **__: Any) -> None:
        if second(session):
            miss(f"the scatters of a model that was run by {method}; to see them, use run", here())

    session = sys.modules["onnxruntime"].InferenceSession
    others = {name: before(partial(name_the_run, name)) for name in dir(session) if name.startswith("run_")}
    return methods(session, others | {"run": after(examine)})


def evaluator_hooks() -> AbstractContextManager[None]:
    from onnx.reference import ops

    def run(real: Function, op: Any, /, *args: Any, **kwargs: Any) -> Any:
        node = op.onnx_node
        return observe(
            lambda: real(op, *args, **kwargs),
            lambda: _call(node, args, op.run_params["opsets"]),
            lambda outputs: outputs[0],
            in_place=False,
            locate=lambda: here(_name(node)),
        )

    known = NODES & vars(ops._op_list).keys()
    return together(methods(getattr(ops._op_list, name), {"run": run}) for name in known)


def run_model(path: Path, arrays: Mapping[str, Array]) -> None:
    """Run a model file once."""
    try:
        model = _load(str(path))
    except Exception as error:
        raise BadModel(f"{path} cannot be read as an ONNX model ({error_text(error)})") from None
    if not model.graph.node:
        raise BadModel(f"{path} has no nodes")
    inputs = [value.name for value in model.graph.input]
    if missing := set(inputs) - {value.name for value in model.graph.initializer} - arrays.keys():
        raise BadModel(f"the model also needs {', '.join(sorted(missing))}; give them with --load FILE.npz")
    arrays = {name: arrays[name] for name in inputs if name in arrays}
    shadow = SecondSession(model, str(path))
    run = partial(shadow.run, model.graph.node, [output.name for output in model.graph.output])
    after(shadow.examine)(run, arrays)


class SecondSession:
    """A copy of a model, from which any value can be had. It runs as the program's `session` does."""

    def __init__(self, model: Any, source: str | bytes, session: Any = None) -> None:
        self.model, self._file = model, str(source) if session is None else None
        self._providers, self._options = _settings(model, source, session)
        self._opsets = {entry.domain: entry.version for entry in model.opset_import}
        self.scatters = [(n, node) for n, node in enumerate(model.graph.node) if _is_known(node)]
        self.hidden = [n for n, node in enumerate(model.graph.node) if _hides_scatters(node)]
        # Only the last is kept, as each may hold the weights.
        self._sessions: dict[tuple[str, ...], Any] = {}

    def examine(self, error: Exception | None, feeds: Mapping[str, Any]) -> None:
        """`error` is what the whole model raised."""
        for number in self.hidden:
            what = "a scatter that is inside a subgraph or is not a standard node"
            miss(f"{what}; to see it, use onnx.reference.ReferenceEvaluator", self._place(number))
        if error is not None:
            self._examine_until_failure(error, feeds)
        elif self.scatters:
            names = [name for _, node in self.scatters for name in (*node.input, *node.output)]
            values = self.run(self.model.graph.node[: self.scatters[-1][0] + 1], names, feeds)
            for number, node in self.scatters:
                self._examination(number, values).returned(partial(values.get, node.output[0]))

    def run(self, nodes: Sequence[Any], names: Sequence[str], feeds: Mapping[str, Any]) -> dict[str, Any]:
        """The named values, from these nodes alone."""
        onnxruntime = import_module("onnxruntime")
        wanted = tuple(dict.fromkeys(name for name in names if name and name not in feeds))
        if not wanted:
            return dict(feeds)
        session = self._sessions.get(wanted)
        if session is None:
            self._sessions.clear()
            session = self._sessions[wanted] = self._open(self._part(nodes, wanted))
        # The base class has the method without our hook.
        run = onnxruntime.InferenceSession.__base__.run
        return {**feeds, **dict(zip(wanted, run(session, wanted, dict(feeds)), strict=True))}

    def _open(self, model: Any) -> Any:
        options = self._options
        own = {name: getattr(options, name) for name in _QUIET}
        try:
            for name, value in _QUIET.items():
                setattr(options, name, value)
            return import_module("onnxruntime").InferenceSession(
                model.SerializeToString(), options, self._providers, enable_fallback=False
            )
        finally:
            for name, value in own.items():
                setattr(options, name, value)

    def _part(self, nodes: Sequence[Any], outputs: Sequence[str]) -> Any:
        import onnx

        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        del model.graph.node[len(nodes) :], model.graph.output[:]
        model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, outputs))
        return model

    def _examine_until_failure(self, error: Exception, feeds: Mapping[str, Any]) -> None:
        """A failed run gives nothing, so run up to each scatter in turn, and then through it."""
        nodes = self.model.graph.node
        for number, node in self.scatters:
            try:
                values = self.run(nodes[:number], node.input, feeds)
            except Exception:
                miss("the scatters from this node on, as the model failed before them", self._place(number))
                return
            examination = self._examination(number, values)
            try:
                outputs = self.run(nodes[: number + 1], node.output, feeds)
            except Exception:
                examination.raised(error)
                return
            examination.returned(partial(outputs.get, node.output[0]))

    def _examination(self, number: int, values: Mapping[str, Any]) -> Examination:
        node = self.model.graph.node[number]
        inputs = [values[name] if name else None for name in node.input]
        return Examination(_call(node, inputs, self._opsets), self._place(number))

    def _place(self, number: int) -> Location:
        """If no program runs the model, a site's line is the number of its node, from 1."""
        name = _name(self.model.graph.node[number])
        return Location(Line(self._file, number + 1), None, name) if self._file else here(name)


def _settings(model: Any, source: str | bytes, session: Any) -> tuple[Any, Any]:
    """The providers and options for a second session. It maps external data from the files, unread by us."""
    providers: list[Any] | None = ["CPUExecutionProvider"]
    options = import_module("onnxruntime").SessionOptions()
    if session is not None:
        given = session.get_provider_options()
        providers = [(name, given.get(name, {})) for name in session.get_providers()]
        # This is a copy, which we may change. It lacks custom ops, and providers that were added as options.
        options, own = session._sess.session_options, session._sess_options_initial
        if own and own.has_providers():
            options, providers = own, None
        elif own and any(entry.domain not in _BUILT_IN for entry in model.opset_import):
            options = own
    if isinstance(source, str) and _has_external_data(model):
        options.add_session_config_entry(_FOLDER, os.path.dirname(os.path.abspath(source)))
    return providers, options


def _load(source: str | bytes) -> Any:
    try:
        import onnx.inliner
    except ImportError:
        raise CannotSee(
            "a model in onnxruntime, as reading it needs the onnx package; to see it, install that"
        ) from None
    model = (
        onnx.load_from_string(source)
        if isinstance(source, bytes)
        else onnx.load(source, load_external_data=False)
    )
    return onnx.inliner.inline_local_functions(model) if model.functions else model


def _call(node: Any, inputs: Sequence[Any], opsets: Mapping[str, int]) -> Call:
    import onnx

    given = {attribute.name: onnx.helper.get_attribute_value(attribute) for attribute in node.attribute}
    given = {name: value.decode() if isinstance(value, bytes) else value for name, value in given.items()}
    opset = next(opsets[domain] for domain in _STANDARD if domain in opsets)
    return Call(f"onnx.{node.op_type}", tuple(inputs), {**given, "opset": opset})


def _name(node: Any) -> str:
    return f"node {node.name}" if node.name else f"the node that makes {node.output[0]}"


def _is_known(node: Any) -> bool:
    return node.domain in _STANDARD and node.op_type in NODES


def _graphs(node: Any) -> Iterator[Any]:
    """Those inside a node, at any depth."""
    for attribute in node.attribute:
        for graph in (attribute.g, *attribute.graphs):
            yield graph
            for inner in graph.node:
                yield from _graphs(inner)


def _has_external_data(model: Any) -> bool:
    graphs = [model.graph, *(graph for node in model.graph.node for graph in _graphs(node))]
    constants = [attribute.t for graph in graphs for node in graph.node for attribute in node.attribute]
    return any(t.external_data for t in (*constants, *(t for graph in graphs for t in graph.initializer)))


def _hides_scatters(node: Any) -> bool:
    is_foreign = "Scatter" in node.op_type and not _is_known(node)
    return is_foreign or any("Scatter" in inner.op_type for graph in _graphs(node) for inner in graph.node)
