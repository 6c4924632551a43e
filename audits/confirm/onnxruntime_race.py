import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime

model = onnx.parser.parse_model("""
    <ir_version: 10, opset_import: ["": 18]>
    g (float[1, 16] x, int64[200000, 1] i, float[200000, 16] u) => (float[1, 16] y) {
        y = ScatterND <reduction = "add"> (x, i, u)
    }""")
feed = {"x": np.zeros((1, 16), "f"), "i": np.zeros((200_000, 1), "int64"), "u": np.ones((200_000, 16), "f")}


def least_sum(threads):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return min(session.run(None, feed)[0].min() for _ in range(200))


print("expected:", least_sum(threads=1))
print("got:", least_sum(threads=2))
