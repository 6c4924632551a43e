"""onnxruntime's CPU kernels, on two threads, against the ONNX specification."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import re

import onnxruntime
from onnx import helper

from scatter_ref.testing import audit

OPTIONS = onnxruntime.SessionOptions()
OPTIONS.intra_op_num_threads = 2
OPTIONS.log_severity_level = 4


def run(op, inputs, opset, **attributes):
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
        for name, array in inputs.items()
    ]
    node = helper.make_node(op, list(inputs), ["out"], **attributes)
    graph = helper.make_graph([node], op, declared, [helper.make_empty_tensor_value_info("out")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)
    try:
        return onnxruntime.InferenceSession(model.SerializeToString(), OPTIONS).run(None, inputs)[0]
    except Exception as error:
        # To say that a dtype has no kernel is no fault.
        if re.search("NOT_IMPLEMENTED|is not .*supported", str(error)):
            raise NotImplementedError(error) from error
        raise


def scatter_elements(data, indices, updates, axis=0, reduction="none", *, opset):
    inputs = {"data": data, "indices": indices, "updates": updates}
    return run("ScatterElements", inputs, opset, axis=axis, reduction=reduction)


def scatter_nd(data, indices, updates, reduction="none", *, opset):
    return run(
        "ScatterND", {"data": data, "indices": indices, "updates": updates}, opset, reduction=reduction
    )


def reports():
    yield audit(scatter_elements, "onnx.ScatterElements", opset=18)
    # Only large calls race, and each is slow to shrink.
    yield audit(scatter_nd, "onnx.ScatterND", opset=18, shrink=150)


if __name__ == "__main__":
    for report in reports():
        print(report)
