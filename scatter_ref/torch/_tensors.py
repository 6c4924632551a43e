"""PyTorch's tensors: how they differ from NumPy's arrays, and how they become those and back."""

from typing import Any

from ..core.arrays import Array
from ..core.dialect import NUMPY_METHODS, ORDERINGS, SHARED_FUNCTIONS, Dialect, names
from ..core.foreign import Converter
from ..core.torch_style import is_number

# A longer list is always one index.
_LONGEST_LIST_OF_PARTS = 31
_WIDE_UNSIGNED = "uint(16|32|64)"

# Paddle has these too.
FUNCTIONS = SHARED_FUNCTIONS | names(
    "tensor asarray as_tensor from_numpy full full_like arange ravel flatten unsqueeze permute t clone topk",
    "max",
)
METHODS = (NUMPY_METHODS - {"astype", "copy"}) | names(
    "view expand broadcast_to expand_as tile unsqueeze permute t to bool int long half bfloat16 float",
    "double clone cpu cuda detach contiguous requires_grad_ numpy fill_ zero_ new_zeros new_ones topk data",
)


def lists_parts(index: object) -> bool:
    """Whether `index` is a list that torch takes for a tuple, as NumPy once did."""
    return isinstance(index, list) and len(index) <= _LONGEST_LIST_OF_PARTS and not all(map(is_number, index))


DIALECT = Dialect(
    functions=FUNCTIONS | names("detach fill_ zero_"),
    methods=METHODS | {"type"},
    real_in_place=r"torch\.index_put_",
    shares_with_numpy=True,
    negative_strides=False,
    untyped_scalars="(?!bool).*",
    lacks={
        **dict.fromkeys(("add", "neg", "invert", "eye", "pow", "sub"), _WIDE_UNSIGNED),
        **dict.fromkeys(("floordiv", "mod", *ORDERINGS), f"{_WIDE_UNSIGNED}|complex.*"),
        **dict.fromkeys(("arange", "argmax", "topk"), f"bool|{_WIDE_UNSIGNED}|complex.*"),
    },
    lifts_kinds=True,
    single_precision_operators=("mul", "truediv", "floordiv"),
    torch_style=True,
    empty_ranges=False,
    is_tuple=lists_parts,
    transpose_permutes=False,
    size_counts=False,
)


class TorchConverter(Converter):
    module, classes = "torch", ("Tensor",)

    def resolved(self, tensor: Any) -> Any:
        # DLPack would silently lose a pending negation.
        tensor = tensor.detach().resolve_conj().resolve_neg()
        return tensor.clone() if tensor._is_zerotensor() else tensor

    def readable(self, tensor: Any) -> Any:
        tensor = self.resolved(tensor).cpu()
        return tensor.view(self.library.int16) if tensor.dtype == self.library.bfloat16 else tensor

    def from_numpy(self, values: Array, like: Any) -> Any:
        return self.library.asarray(values, device=like.device)
