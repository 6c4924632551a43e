import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import numpy as np
import openvino as ov
import openvino.opset15 as ops

arrays = data, indices, updates = [np.float32([1, 2]), np.zeros((1, 0), "int32"), np.float32([[10, 20]])]
inputs = [ops.parameter(array.shape, array.dtype) for array in arrays]
model = ov.Model(ops.scatter_nd_update(*inputs), inputs)
expected = data.copy()
expected[tuple(indices[0])] = updates[0]
print("expected:", expected)
print("got:", ov.compile_model(model, "CPU")(arrays)[0])
