"""How to put one small question to each op: a row of the comparison table."""

from dataclasses import dataclass
from typing import Any

from scatter_ref.catalog import OPS


@dataclass(frozen=True)
class Row:
    """`arguments` is call text with gaps for the target, the index and the updates, in whichever of the
    forms in `text` the op takes. `mode` holds further keywords.
    """

    op: str
    arguments: str
    mode: str = ""

    def takes(self, *gaps: str) -> bool:
        return any(f"{{{gap}}}" in self.arguments for gap in gaps)

    @property
    def can_repeat(self) -> bool:
        return self.takes("index", "tuples", "along")

    @property
    def is_gather(self) -> bool:
        return not self.takes("updates", "value")

    def text(self, x: list[Any], index: list[Any], updates: Any) -> str:
        gaps = {
            "x": x,
            "matrix": [[value, value + 1] if isinstance(value, float) else value for value in x],
            "size": len(x),
            "index": index,
            "along": index,
            "tuples": [[value] for value in index],
            "last": index[-1],
            "mask": [position in index for position in range(len(x))],
            "updates": updates,
            "value": updates[-1] if isinstance(updates, list) else updates,
        }
        return f"{self.op}({', '.join(filter(None, [self.arguments.format(**gaps), self.mode]))})"


def _rows(ops: str, arguments: str, *modes: str) -> list[Row]:
    """`ops` is a name whose last part may have variants, as in "tf.scatter_{add,sub}"."""
    stem, _, variants = ops.removesuffix("}").partition("{")
    names = [f"{stem}{variant}" for variant in variants.split(",")]
    names += [f"{name}_" for name in names if f"{name}_" in OPS]
    return [Row(name, arguments, mode) for name in names if name in OPS for mode in modes or [""]]


_NUMBERS = "ScatterDimensionNumbers((), (0,), (0,))"
_ONNX_REDUCTIONS = ("", 'reduction="add"', 'reduction="max"')

ROWS = [
    *_rows("torch.{scatter,scatter_add}", "{x}, 0, {along}, {updates}"),
    *_rows(
        "torch.scatter_reduce",
        "{x}, 0, {along}, {updates}",
        'reduce="amax"',
        'reduce="mean"',
        'reduce="sum", include_self=False',
    ),
    *_rows("torch.gather", "{x}, 0, {along}"),
    *_rows("torch.index_{add,copy}", "{x}, 0, {index}, {updates}"),
    *_rows("torch.index_fill", "{x}, 0, {index}, {value}"),
    *_rows("torch.index_reduce", "{x}, 0, {index}, {updates}", 'reduce="amax"'),
    *_rows("torch.index_put", "{x}, ({index},), {updates}", "", "accumulate=True"),
    *_rows("torch.masked_scatter", "{x}, {mask}, {updates}"),
    *_rows("torch.slice_scatter", "{x}, {updates}, 0, 1, 3"),
    *_rows("torch.select_scatter", "{matrix}, {updates}, 0, {last}"),
    *_rows("torch.diagonal_scatter", "{matrix}, {updates}"),
    *_rows("paddle.scatter", "{x}, {index}, {updates}", "", "overwrite=False"),
    *_rows("paddle.scatter_nd", "{tuples}, {updates}, ({size},)"),
    *_rows("paddle.scatter_nd_add", "{x}, {tuples}, {updates}"),
    *_rows(
        "paddle.put_along_axis",
        "{x}, {along}, {updates}, 0",
        "",
        "broadcast=False",
        'reduce="amax"',
        'reduce="add", include_self=False',
    ),
    *_rows("paddle.index_add", "{x}, {index}, 0, {updates}"),
    *_rows("paddle.index_put", "{x}, ({index},), {updates}", "", "accumulate=True"),
    *_rows("paddle.gather", "{x}, {index}"),
    *_rows("paddle.gather_nd", "{x}, {tuples}"),
    *_rows("tf.scatter_nd", "{tuples}, {updates}, ({size},)"),
    *_rows("tf.tensor_scatter_nd_update", "{x}, {tuples}, {updates}"),
    *_rows("tf.tensor_scatter_nd_add", "{x}, {tuples}, {updates}", "", 'bad_indices_policy="IGNORE"'),
    *_rows("tf.tensor_scatter_nd_{sub,min,max}", "{x}, {tuples}, {updates}"),
    *_rows("tf.scatter_{update,add,sub,mul,div,min,max}", "{x}, {index}, {updates}"),
    *_rows("tf.gather_nd", "{x}, {tuples}"),
    *_rows("tf.math.unsorted_segment_{sum,prod,min,max}", "{updates}, {index}, {size}"),
    *_rows("onnx.ScatterElements", "{x}, {along}, {updates}", *_ONNX_REDUCTIONS),
    *_rows("onnx.Scatter", "{x}, {along}, {updates}"),
    *_rows("onnx.ScatterND", "{x}, {tuples}, {updates}", *_ONNX_REDUCTIONS),
    *_rows("onnx.TensorScatter", "[{matrix}], [[{updates}]], [{last}]", "", 'mode="circular"'),
    *_rows("onnx.Gather", "{x}, {index}"),
    *_rows("onnx.GatherElements", "{x}, {along}"),
    *_rows("onnx.GatherND", "{x}, {tuples}"),
    *_rows("jax.at.set", "{x}, array({index}), {updates}", "", 'mode="clip"'),
    *_rows("jax.at.{add,subtract,multiply,divide,min,max}", "{x}, array({index}), {updates}"),
    *_rows("jax.lax.scatter", "{x}, {tuples}, {updates}, " + _NUMBERS, "", 'mode="clip"'),
    *_rows("jax.lax.scatter_{add,sub,mul,min,max}", "{x}, {tuples}, {updates}, " + _NUMBERS),
    *_rows("jax.ops.segment_{sum,prod,min,max}", "{updates}, {index}, {size}"),
    *_rows("numpy.{setitem,setitem_iadd}", "{x}, {index}, {updates}"),
    *_rows("numpy.{add.at,subtract.at,multiply.at,maximum.at,minimum.at}", "{x}, {index}, {updates}"),
    *_rows("numpy.put", "{x}, {index}, {updates}", "", 'mode="wrap"', 'mode="clip"'),
    *_rows("numpy.put_along_axis", "{x}, array({along}), {updates}, 0"),
]
