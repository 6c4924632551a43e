"""Does a model from `torch.onnx.export` compute what PyTorch does? onnxruntime runs it."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["TORCH_LOGS"] = "-onnx"

import functools
import warnings

import onnxruntime
import torch

from scatter_ref.testing import audit

warnings.simplefilter("ignore", FutureWarning)

# More threads would add the runtime's races to the exporter's faults.
OPTIONS = onnxruntime.SessionOptions()
OPTIONS.intra_op_num_threads = 1
OPTIONS.log_severity_level = 4


@functools.cache
def export(signature, dim, reduce, include_self):
    class Model(torch.nn.Module):
        def forward(self, input, index, src):
            return torch.scatter_reduce(input, dim, index, src, reduce, include_self=include_self)

    examples = tuple(torch.zeros(shape, dtype=getattr(torch, dtype)) for shape, dtype in signature)
    program = torch.onnx.export(Model().eval(), examples, verbose=False)
    return onnxruntime.InferenceSession(program.model_proto.SerializeToString(), OPTIONS)


def scatter_reduce(input, dim, index, src, reduce, *, include_self=True):
    arrays = {"input": input, "index": index, "src": src}
    signature = tuple((array.shape, array.dtype.name) for array in arrays.values())
    return export(signature, dim, reduce, include_self).run(None, arrays)[0]


def reports():
    # Large calls and bad indices would test the runtime.
    limits = {"shrink": 600, "max_updates": 0, "bad_indices": False}
    yield audit(
        scatter_reduce, "torch.scatter_reduce", dtypes="float32", without=["empty", "zero-d"], **limits
    )


if __name__ == "__main__":
    for report in reports():
        print(report)
