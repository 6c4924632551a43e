import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
import torch


class Model(torch.nn.Module):
    def forward(self, input, index, src):
        return input.scatter_reduce(0, index, src, "amax", include_self=False)


args = torch.zeros(1), torch.tensor([0]), torch.tensor([-torch.inf])
print("expected:", Model()(*args).numpy())
model = torch.onnx.export(Model().eval(), args, verbose=False).model_proto
session = onnxruntime.InferenceSession(model.SerializeToString())
feed = {slot.name: arg.numpy() for slot, arg in zip(session.get_inputs(), args, strict=True)}
print("got:", session.run(None, feed)[0])
