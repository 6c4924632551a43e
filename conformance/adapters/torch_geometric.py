import torch_geometric

from scatter_ref.core.arrays import Array
from scatter_ref.core.call import Call

from ..calls import map_arrays
from .torch import to_array, to_tensor

VERSION = f"PyTorch Geometric {torch_geometric.__version__}"


def run(call: Call) -> Array:
    call = map_arrays(call, to_tensor)
    return to_array(torch_geometric.utils.scatter(*call.args, **call.kwargs))
