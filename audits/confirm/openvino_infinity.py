import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import numpy as np
import openvino as ov
import openvino.opset15 as ops

arrays = [np.float32([0]), np.int32([0]), np.float32([-np.inf])]
inputs = [ops.parameter(array.shape, array.dtype) for array in arrays]
model = ov.Model(ops.scatter_elements_update(*inputs, axis=0, reduction="max", use_init_val=False), inputs)
print("expected:", arrays[2])
print("got:", ov.compile_model(model, "CPU", {"EXECUTION_MODE_HINT": "ACCURACY"})(arrays)[0])
