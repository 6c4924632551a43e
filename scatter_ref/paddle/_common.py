"""What all of Paddle's ops share: empty targets and the torch-style forms."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..core.arrays import COMPLEX_DTYPES, Arg, DType
from ..core.bounds import DROP, WRAP, Bounds
from ..core.framework import Assignment, Framework, Method, RealCode
from ..core.rules import Fault, Refusal, Rule, rule
from ..core.shared_rules import dtype_rule, same_dtype
from ..core.torch_style import real_if_needed
from ._tensors import DIALECT

PADDLE = Framework(
    "paddle",
    "Paddle",
    checked="Paddle 3.3.1",
    order=2,
    aliases={r"^paddle\.Tensor\.": "paddle."},
    in_place_suffix="_",
    methods=(Method(r"(\w+)", r"paddle.\1"),),
    assignment=Assignment(
        "paddle.index_put",
        refusal="Paddle's form of this assignment is not supported; "
        "write it with index_put_, or see NumPy's with {numpy}(x, index, values)",
        # Its index_put takes no 0-d arrays alone, and one element selects the same cells.
        integer_rank=1,
    ),
    dialect=DIALECT,
    real_code=RealCode("import paddle", "paddle.to_tensor", "paddle"),
    namespaces=("paddle", "paddle.Tensor"),
    seeder="paddle.seed",
)

COMMON_DTYPES = ("int32", "int64", "float32", "float64")
NARROW_DTYPES = ("bool", "uint8", "int8", "int16", "float16")


def target_dtype(*others: str, role: str = "target") -> Rule[[Arg]]:
    """The dtypes for which Paddle has a kernel or documents one: the common four and `others`."""
    return dtype_rule("target-dtype", role, *COMMON_DTYPES, *others)


any_paddle_dtype = target_dtype(*NARROW_DTYPES, "bfloat16", *COMPLEX_DTYPES)


MOST_AXES = 6


@rule("most-axes", f"`{{target}}` has at most {MOST_AXES} axes.")
def at_most_six_axes(target: Arg) -> Fault | None:
    return Fault(target.name, f"{target.name} has {target.ndim} axes") if target.ndim > MOST_AXES else None


def converted(number: Arg, dtype: DType) -> Arg:
    """Cast as C does: a float is truncated, and an integer wraps around."""
    with np.errstate(all="ignore"):
        return Arg(number.name, real_if_needed(number, dtype).array.astype(dtype))


def write_bounds(target: Arg) -> Bounds:
    """Paddle returns an empty target as it is, without a look at the index."""
    return WRAP if target.size else DROP


def read_bounds(others: Sequence[int]) -> Bounds:
    """Nor does it look where the slices to read, whose sizes are `others`, are empty."""
    return WRAP if all(others) else DROP


def check_dtype(updates: Arg, target: Arg, index: Arg) -> None:
    """Paddle finds a wrong dtype only when it reads the updates."""
    if target.size and index.size:
        same_dtype(updates, target)


def is_torch_style(args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    return isinstance(args[1], int) if len(args) > 1 else "dim" in kwargs


def torch_style_rule(sentence: str) -> Rule[[Fault]]:
    """One rule that stands for all those of an op's second form."""
    return Rule(
        "torch-style-form",
        f"When the second argument is an integer or is named `dim`, {sentence}",
        lambda fault: fault,
    )


@contextmanager
def reported_under(form_rule: Rule[[Fault]]) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        form_rule(refusal.fault)
