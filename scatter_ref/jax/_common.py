"""What JAX's ops share: modes and reductions."""

import enum
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from ..core.addressing import Address, Operand, aligned, unread
from ..core.arrays import Arg, DType
from ..core.bounds import Bounds
from ..core.dialect import NUMPY_FUNCTIONS, NUMPY_METHODS, Dialect
from ..core.framework import Assignment, Framework, RealCode
from ..core.reductions import Kind, Reduction
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import choice_rule
from . import loops

JAX = Framework(
    "jax",
    "JAX",
    checked="JAX 0.10.2",
    order=5,
    integer="int32",
    unsigned="uint32",
    narrows=True,
    imports={
        "jnp": "jax.numpy",
        "lax": "jax.lax",
        "Array": "jax.Array",
        "DeviceArray": "jax.DeviceArray",
        **{f"segment_{name}": f"jax.ops.segment_{name}" for name in ("sum", "prod", "min", "max")},
    },
    at_methods="jax.at.",
    assignment=Assignment(refusal="a JAX array cannot be assigned to; write x.at[i].{verb}(v)"),
    subscript="jax.at.get",
    dialect=Dialect(
        module="jax.numpy",
        functions=NUMPY_FUNCTIONS,
        methods=NUMPY_METHODS | {"clone"},
        mutable=False,
        lifts_kinds=True,
        lacks={"arange": "bool"},
        weak_numbers=True,
        index_lists=False,
    ),
    real_code=RealCode("import jax\nimport jax.numpy as jnp", "jnp.array", "jax"),
    namespaces=("jax",),
    skips_bad_indices={"mode": "drop|fill|clip", "fill_value": r"\d|nan|inf|true|false"},
    promises={"unique_indices": "unique", "indices_are_sorted": "sorted"},
)

# A string, or a member of JAX's own `GatherScatterMode`.
Mode: TypeAlias = str | enum.Enum | None

MODES = (None, "drop", "fill", "clip", "promise_in_bounds")
_ENUM_MODES = {"CLIP": "clip", "FILL_OR_DROP": "drop", "PROMISE_IN_BOUNDS": "promise_in_bounds"}

known_mode = choice_rule("mode", *MODES)

COMBINE: dict[Kind, Callable[[Any, Any], Any]] = {
    "assign": loops.overwrite,
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "min": loops.minimum,
    "max": loops.maximum,
}

ARITHMETIC = ("add", "sub", "mul", "div")


@rule("no-boolean-arithmetic", "The op does not compute in `bool`, on which JAX has no arithmetic.")
def not_boolean(updates: Arg, dtype: DType) -> Fault | None:
    if dtype.kind != "b":
        return None
    mend = "Cast to integers, or use max for a logical or and min for a logical and."
    return Fault(updates.name, f"{updates.name} is bool", mend=mend)


def read_mode(mode: Mode) -> Mode:
    return _ENUM_MODES.get(mode.name, mode) if isinstance(mode, enum.Enum) else mode


def bounds(mode: Mode, wrap: bool = False) -> Bounds:
    clips = isinstance(mode, str) and mode == "clip"
    return Bounds(wrap, "clip", "clip") if clips else Bounds(wrap, "drop", "drop")


def check_kernel(kind: Kind, updates: Arg, dtype: DType, mode: Mode) -> None:
    """The checks of the scatter itself. `.at` and the segment ops skip it when they select nothing."""
    known_mode(mode)
    if kind in ARITHMETIC:
        not_boolean(updates, dtype)


def reduction(kind: Kind, dtype: DType) -> Reduction:
    return Reduction(kind, tie="new" if dtype.kind == "c" else "signed")


def half_precision(kind: Kind) -> Literal["round each step"] | None:
    return "round each step" if kind in ARITHMETIC else None


def probe_modes(kind: Kind) -> tuple[str, ...]:
    """One op of each family is enough to show clipping."""
    return ("", 'mode="clip"') if kind == "assign" else ("",)


def spread(updates: Arg, address: Address, fits: Rule[[Arg, tuple[int, ...], bool]]) -> Operand:
    """Broadcast updates over the update space. Where that is empty, JAX never looks at their shape."""
    if not address.size and fits.check(updates, address.shape, False):
        return unread(updates, address)
    fits(updates, address.shape, False)
    return aligned(updates, address.shape)
