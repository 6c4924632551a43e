"""The cases of an ONNX op, as ONNX's backend tests are laid out."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ...core.arrays import Array
from ...core.rules import ScatterError
from ..case import Case
from ..valid_call import ValidCall
from .manifest import PRODUCER


class OnnxTests(NamedTuple):
    """The `files` of so many `tests`, by path. The installed onnx cannot write those that are `too_new`."""

    files: dict[str, bytes]
    tests: int
    too_new: int


def layout(cases: Sequence[Case]) -> OnnxTests:
    """onnx/test_<name>/ for each case that has one answer."""
    fitting = [case for case in cases if _has_one_answer(case)]
    known = [case for case in fitting if _opset(case) <= onnx.defs.onnx_opset_version()]
    files = {}
    for case in known:
        tensors = {f"input_{n}": named for n, named in enumerate(_inputs(case).items())}
        files[f"onnx/test_{case.name}/model.onnx"] = model(case).SerializeToString()
        for stem, (name, array) in {**tensors, "output_0": ("output", case.expected)}.items():
            content = numpy_helper.from_array(array, name).SerializeToString()
            files[f"onnx/test_{case.name}/test_data_set_0/{stem}.pb"] = content
    return OnnxTests(files, len(known), len(fitting) - len(known))


def model(case: Case) -> onnx.ModelProto:
    def declared(name: str, array: Array) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)

    inputs = _inputs(case)
    attributes = {
        name: value for name, value in case.call.arguments.items() if name not in {*inputs, "opset"}
    }
    node = helper.make_node(case.op.removeprefix("onnx."), list(inputs), ["output"], **attributes)
    declarations = [declared(name, array) for name, array in inputs.items()]
    graph = helper.make_graph([node], f"test_{case.name}", declarations, [declared("output", case.expected)])
    opsets = [helper.make_opsetid("", _opset(case))]
    ir_version = helper.find_min_ir_version_for(opsets)
    return helper.make_model(graph, opset_imports=opsets, ir_version=ir_version, producer_name=PRODUCER)


def _inputs(case: Case) -> dict[str, Array]:
    return {name: value for name, value in case.arguments.items() if isinstance(value, np.ndarray)}


def _opset(case: Case) -> int:
    """The oldest opset that takes the call, so that the most runtimes can run it."""
    newest = case.arguments["opset"]
    for opset in range(1, newest):
        with contextlib.suppress(ScatterError):
            _ = case.call.replace(opset=opset).plan
            return opset
    return newest


def _has_one_answer(case: Case) -> bool:
    """The layout holds a single expected output, and ONNX forbids repeated indices under overwriting."""
    trace = ValidCall.of(case.call).trace
    contested = not trace.plan.is_gather and trace.plan.reduction.overwrites and np.any(trace.counts > 1)
    return not contested and not trace.unpromised.any()
