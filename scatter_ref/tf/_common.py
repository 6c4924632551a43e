"""What several families of TensorFlow's ops share."""

import math
import sys

import numpy as np

from ..core.arrays import Arg, Array, Shape
from ..core.bounds import DROP, STRICT, Bounds
from ..core.framework import Assignment, Framework, Method, RealCode
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import choice_rule, dtype_rule
from ._tensors import DIALECT

TF = Framework(
    "tf",
    "TensorFlow",
    checked="TensorFlow 2.22.0",
    order=3,
    integer="int32",
    complex="complex128",
    aliases={
        r"^tensorflow\b": "tf",
        r"^tf\.compat\.v[12]\b": "tf",
        r"^tf\.(?=unsorted_segment)": "tf.math.",
        r"^tf\.tensor_scatter_(?=(update|add|sub)$)": "tf.tensor_scatter_nd_",
    },
    seeder="tensorflow.random.set_seed",
    methods=(
        Method(r"(scatter_nd_\w+)", r"tf.tensor_\1", writes=True),
        Method(r"(scatter_(?!nd)\w+)", r"tf.\1", takes_slices=True),
    ),
    assignment=Assignment(
        refusal="a TensorFlow tensor cannot be assigned to; use tf.tensor_scatter_nd_update"
    ),
    skips_bad_indices={"bad_indices_policy": "ignore"},
    dialect=DIALECT,
    real_code=RealCode("import tensorflow as tf", "tf.constant", "tf", variable="tf.Variable"),
    namespaces=("tensorflow", "tensorflow.compat.v1"),
)

# TensorFlow compiles a kernel for each length of index tuple, up to this one.
MAX_DEPTH = 7
NUMPY_MAX_RANK = 64

POLICIES = ("", "DEFAULT", "ERROR", "IGNORE")
known_policy = choice_rule("bad_indices_policy", *POLICIES)
index_int16_to_int64 = dtype_rule("index-dtype", "index", "int16", "int32", "int64")


def read_policy(policy: str | None) -> Bounds:
    if policy is not None:
        known_policy(policy)
    return DROP if policy == "IGNORE" else STRICT


def _kind_rule(role: str, refused: str, wanted: str) -> Rule[[Arg]]:
    def check(arg: Arg) -> Fault | None:
        return Fault(arg.name, f"{arg.name} is {arg.dtype}") if arg.dtype.kind in refused else None

    return Rule("data-dtype", f"`{{{role}}}` holds {wanted}.", check)


target_is_numeric = _kind_rule("target", "b", "numbers, not booleans")
target_is_real = _kind_rule("target", "bc", "integers or real floats")
updates_are_numeric = _kind_rule("updates", "b", "numbers, not booleans")
updates_are_real = _kind_rule("updates", "bc", "integers or real floats")


@rule("output-size", "The output is small enough for a NumPy array to describe.")
def output_size(argument: str, shape: Shape, itemsize: int) -> Fault | None:
    if len(shape) > NUMPY_MAX_RANK:
        return Fault(argument, f"{argument} asks for {len(shape)} axes, and the most is {NUMPY_MAX_RANK}")
    if math.prod(filter(None, shape)) * itemsize > sys.maxsize:
        return Fault(argument, f"{argument} asks for shape {shape}, which is too many bytes to address")
    return None


def filled(name: str, value: Array, shape: Shape, argument: str) -> Arg:
    """The target of an op that makes its own, in the shape that `argument` asked for."""
    output_size(argument, shape, value.itemsize)
    return Arg(name, np.broadcast_to(value, shape))
