import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import numpy as np
import openvino as ov
import openvino.opset15 as ops

arrays = [np.int32([-1]), np.int32([0]), np.int32([-2])]
inputs = [ops.parameter(array.shape, array.dtype) for array in arrays]
model = ov.Model(ops.scatter_elements_update(*inputs, axis=0, reduction="mean"), inputs)
print("expected:", (arrays[0] + arrays[2]) // 2)
print("got:", ov.compile_model(model, "CPU")(arrays)[0])
