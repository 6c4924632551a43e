"""What each version of ONNX's operator set has."""

from ..core.arrays import Arg, ArrayLike
from ..core.dialect import NEUTRAL
from ..core.framework import Framework, RealCode
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import index_int32_or_int64, read_integer, target_has_an_axis

ONNX = Framework(
    "onnx",
    "ONNX",
    checked="ONNX 1.24.0 and onnxruntime 1.32.0",
    order=4,
    numpy_arrays=True,
    dialect=NEUTRAL,
    real_code=RealCode("import numpy as np\nimport onnx\nimport onnxruntime", "np.array", "onnx", "node"),
    version_argument="opset",
)
LATEST = 29
BFLOAT16_SINCE = 13
INT32_TUPLES_SINCE = 29


def opset_rule(
    first: int, last: int = LATEST, before: str | None = None, after: str | None = None
) -> Rule[[int, Arg]]:
    """A rule that the opset has the op, for this data. `before` and `after` name its stand-in elsewhere."""

    def check(opset: int, data: Arg) -> Fault | None:
        if not first <= opset <= last:
            other = before if opset < first else after
            detail = f"opset is {opset}, but this op is known in opsets {first} to {last}"
            return Fault("opset", detail, mend=other and f"Use {other}.")
        if data.dtype.name == "bfloat16":
            return needs_opset(data.name, data.dtype, BFLOAT16_SINCE, opset, after and f"Use {after}.")
        return None

    bfloat16 = f" bfloat16 needs opset {BFLOAT16_SINCE}." if first < BFLOAT16_SINCE else ""
    return Rule("op-in-opset", f"`opset` is from {first} to {last}.{bfloat16}", check)


def needs_opset(
    argument: str, value: object, since: int, opset: int, mend: str | None = None
) -> Fault | None:
    """The check behind any rule that a value came with a later opset."""
    if opset >= since:
        return None
    return Fault(
        argument, f"{argument} is {value}, which needs opset {since}, but opset is {opset}", mend=mend
    )


@rule("index-dtype", f"`{{index}}` is int64, or from opset {INT32_TUPLES_SINCE} int32.")
def tuple_dtype(index: Arg, opset: int) -> Fault | None:
    if index.dtype.name == "int32":
        return needs_opset(index.name, index.dtype, INT32_TUPLES_SINCE, opset, "Cast it to int64.")
    return index_int32_or_int64.check(index)


def read_data(name: str, value: ArrayLike, opset: int, op_in_opset: Rule[[int, Arg]]) -> Arg:
    """Check the opset, and read the first input, which is alike in every op."""
    data = ONNX.read(name, value)
    op_in_opset(read_integer("opset", opset), data)
    target_has_an_axis(data)
    return data
