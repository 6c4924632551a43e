"""Paddle's tensors: how they differ from NumPy's arrays, and how they are made from those."""

from typing import Any

from ..core.arrays import Array
from ..core.dialect import Dialect, names
from ..core.foreign import Converter
from ..torch._tensors import FUNCTIONS, METHODS

DIALECT = Dialect(
    functions=FUNCTIONS | names("to_tensor view expand expand_as cast tolist"),
    methods=METHODS | names("astype cast"),
    expand_copies=True,
    contiguous_in_place=True,
    reshaped_scalars_are_views=False,
    takes_full_names=True,
    untyped_items="iufc",
    promotes_lists=False,
    untyped_scalars="float64|int32|int64",
    lacks={
        **dict.fromkeys(("add", "truediv"), "b?float16"),
        "sub": "u?int8|float16",
        **dict.fromkeys(("mul", "pow"), "u?int8|int16|float16"),
        **dict.fromkeys(("mod", "arange"), "bool|u?int8|int16|b?float16|complex.*"),
        **dict.fromkeys(("topk", "eye"), "bool|u?int8|int16|bfloat16"),
        "argmax": "bool|int8|b?float16",
        "tile": "bfloat16",
    },
    scaling_operators=("add", "sub", "mul", "truediv"),
    torch_style=True,
    zero_keeps_size=True,
    unsqueezes_in_turn=True,
    pads_repeats=True,
    indexes_views=False,
)


class PaddleConverter(Converter):
    module, classes = "paddle", ("Tensor",)

    def from_numpy(self, values: Array, like: Any) -> Any:
        return self.library.to_tensor(values, place=like.place)
