"""TensorFlow's tensors: how they differ from NumPy's arrays, and how they are made from those."""

from typing import Any

from ..core.arrays import Array
from ..core.dialect import ORDERINGS, SHARED_FUNCTIONS, Dialect, names
from ..core.foreign import Converter

DIALECT = Dialect(
    functions=SHARED_FUNCTIONS | names("constant convert_to_tensor identity repeat expand_dims cast"),
    methods=names("cpu numpy shape ndim dtype device"),
    mutable=False,
    python_types={"int": None, "float": "float32"},
    weak_numbers=True,
    untyped_items="iu",
    promotes_lists=False,
    lacks={
        **dict.fromkeys(("pow", "neg"), "uint.*"),
        **dict.fromkeys(ORDERINGS, "complex.*"),
        "pos": ".*",
        "arange": "bool|uint.*|int8|int16|complex.*",
        "topk": "bool",
        "tile": "uint16",
    },
    strict=True,
    widens_integers=True,
    floors_quotients=True,
    quotients={4: "float64", 8: "float64"},
    empty_ranges=False,
    argmax_axis=0,
    index_arrays=False,
    index_lists=False,
)


class TfConverter(Converter):
    module, classes = "tensorflow", ("Tensor", "Variable")

    def from_numpy(self, values: Array, like: Any) -> Any:
        tf = self.library
        return tf.Variable(values) if isinstance(like, tf.Variable) else tf.convert_to_tensor(values)
