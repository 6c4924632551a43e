"""`x.at[index].get()`, the one method that reads."""

from typing import Any

import numpy as np

from ..catalog import Entry, Names, Probe
from ..core.arrays import Arg, Array, ArrayLike, DType, as_array, cast_if_lossless, to_host
from ..core.indexing import EXPRESSION_RULES, by_expression, read_parts, without_updates
from ..core.plan import Plan
from ..core.rules import Fault, Rule, rule
from ..core.shared_rules import no_cell_fault
from . import _common as common
from . import loops, samples
from ._common import JAX, Mode, known_mode
from ._indexed import integers_have_room

cell_to_read = Rule(
    "cell-to-read", "Where `{index}` selects anything, `{target}` is not empty.", no_cell_fault
)


@rule("fill-value", "Where it is used, `fill_value` is one number that the dtype of `{target}` can hold.")
def fill_value_fits(fill: Array, target: Arg) -> Fault | None:
    if fill.ndim:
        return Fault("fill_value", f"fill_value has shape {fill.shape}, but a single number would fit")
    if fill.dtype == target.dtype:
        return None
    return Fault("fill_value", f"fill_value is {fill}, but {target.name} is {target.dtype}")


def _default_fill(dtype: DType) -> Array:
    if dtype.kind in "iu":
        return np.array(np.iinfo(dtype).min if dtype.kind == "i" else np.iinfo(dtype).max, dtype)
    return np.array(True if dtype.kind == "b" else np.nan, dtype)


def _read_fill(fill_value: ArrayLike, target: Arg) -> Arg:
    if fill_value is None:
        return Arg("fill_value", _default_fill(target.dtype))
    fill = cast_if_lossless(to_host(as_array("fill_value", fill_value)), target.dtype)
    fill_value_fits(fill, target)
    return Arg("fill_value", fill)


ENTRY = Entry(
    framework=JAX,
    names=Names("x", "index"),
    loop=loops.at_get,
    sample=samples.at_get,
    probe=Probe("{x}, array({index})"),
    # A port reads a dropped index as zero, and so cannot give `fill_value`.
    fit=None,
    rules={
        **without_updates(EXPRESSION_RULES),
        integers_have_room: "OP([], 0)",
        cell_to_read: "OP([], [0])",
        known_mode: 'OP([10, 20], [0], mode="wrap")',
        fill_value_fits: 'OP([10, 20], [2], mode="fill", fill_value=0.5)',
    },
    legend="""
        x = [[10, 11], [20, 21], [30, 31], [40, 41]]
        OP(x, [2, 0, -2, 4])
        OP(x, [2, 0, -2, 4], mode="fill", fill_value=-1)
    """,
    modes={"mode": common.MODES, "wrap_negative_indices": (True, False)},
)


def lower(x: ArrayLike, index: Any, mode: Mode, fill_value: ArrayLike, wrap: bool) -> Plan:
    target, parts, mode = JAX.read("x", x), read_parts("index", index), common.read_mode(mode)
    fills = isinstance(mode, str) and mode in ("fill", "drop")
    address = by_expression(target, "index", parts, common.bounds(mode if fills else "clip", bool(wrap)))
    integers_have_room(target, parts, address)
    cell_to_read(target, address)
    if not address.size:
        return Plan(target, address)
    known_mode(mode)
    return Plan(target, address, fill=_read_fill(fill_value, target) if fills else None)
