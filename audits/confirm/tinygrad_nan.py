import os

os.environ["DEV"] = "CPU"

import torch
from tinygrad import Tensor

for label, tensor in (("expected:", torch.tensor), ("got:", Tensor)):
    print(label, tensor([0.0]).scatter_reduce(0, tensor([0, 0]), tensor([1.0, torch.nan]), "amax").tolist())
