"""OpenVINO's CPU device. Its two scatters are specified as torch.scatter_reduce and onnx.ScatterND are."""

import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino as ov
import openvino.opset15 as ops

from scatter_ref.testing import audit

REDUCTIONS = {"add": "sum", "mul": "prod", "amin": "min", "amax": "max"}
CORE = ov.Core()


def run(op, arrays, **attributes):
    inputs = [ops.parameter(array.shape, array.dtype) for array in arrays]
    model = ov.Model(op(*inputs, **attributes), inputs)
    # Otherwise a CPU that has bfloat16 would compute in it.
    return CORE.compile_model(model, "CPU", {"EXECUTION_MODE_HINT": "ACCURACY"})(arrays)[0]


def scatter_reduce(input, dim, index, src, reduce, *, include_self=True):
    attributes = {"axis": dim, "reduction": REDUCTIONS.get(reduce, reduce), "use_init_val": include_self}
    return run(ops.scatter_elements_update, [input, index, src], **attributes)


def scatter_nd(data, indices, updates, reduction="none", *, opset):
    return run(
        ops.scatter_nd_update, [data, indices, updates], reduction=REDUCTIONS.get(reduction, reduction)
    )


def reports():
    # The device computes 64-bit dtypes in 32 bits.
    limits = {"dtypes": ["float32", "int32"]}
    # Unlike PyTorch, it specifies that the index has the shape of the updates, and may count from the end.
    differences = ["larger-updates", "empty", "zero-d", "negative-index"]
    yield audit(scatter_reduce, "torch.scatter_reduce", without=differences, **limits)
    yield audit(scatter_nd, "onnx.ScatterND", opset=18, **limits)


if __name__ == "__main__":
    for report in reports():
        print(report)
