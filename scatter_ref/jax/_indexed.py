"""What the methods of `x.at[index]` share."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ..catalog import Entry, Fit, Names, Probe
from ..catalog.family import family
from ..catalog.samples import diagrams
from ..core.addressing import Address
from ..core.arrays import Arg, ArrayLike, DType, as_array
from ..core.indexing import EXPRESSION_RULES, Part, by_expression, is_integer, read_parts, updates_broadcast
from ..core.plan import Plan
from ..core.reductions import Kind
from ..core.rules import Fault, rule
from . import _common as common
from . import loops, samples
from ._common import JAX, Mode, known_mode, not_boolean
from ._dtypes import inexact, promote, promote_with_number


@rule(
    "integer-on-empty-axis", "Where `{index}` holds no array, none of its integers is on an axis of size 0."
)
def integers_have_room(target: Arg, parts: Sequence[Part], address: Address) -> Fault | None:
    if not all(is_integer(part) for part in parts if isinstance(part, Arg)):
        return None
    for axis, _, index in address.indexed():
        if target.shape[axis] == 0:
            return Fault(index.name, f"{index.name} is on axis {axis} of {target.name}, which has size 0", ())
    return None


def entry(kind: Kind, legend: str) -> Entry:
    rules = {
        **EXPRESSION_RULES,
        integers_have_room: "OP([], 0, 1)",
        updates_broadcast: "OP([10, 20, 30], [2, 0], [1, 2, 3])",
        known_mode: 'OP([10, 20], [0], [1], mode="wrap")',
    }
    if kind in common.ARITHMETIC:
        rules[not_boolean] = "OP([True, False], [0], [True])"
    accumulating = "jax.at.add" if kind == "assign" else "OP"
    return Entry(
        framework=JAX,
        names=Names("x", "index", "values"),
        loop=loops.at_divide if kind == "div" else partial(loops.at, combine=common.COMBINE[kind]),
        sample=partial(samples.at, how=kind),
        probe=Probe("{x}, array({index}), {updates}", common.probe_modes(kind)),
        fit=Fit("broadcast", form="expression"),
        rules=rules,
        diagram=diagrams.WHOLE_ROWS,
        legend=legend,
        counterpart=diagrams.pair(
            "jax.at.set(x, index, updates)", f"{accumulating}(x, index, updates)", kind
        ),
        modes={"mode": common.MODES, "wrap_negative_indices": (True, False)},
        half_precision=common.half_precision(kind),
    )


def lower(
    kind: Kind,
    x: ArrayLike,
    index: Any,
    values: ArrayLike,
    *,
    indices_are_sorted: bool = False,
    unique_indices: bool = False,
    mode: Mode = None,
    out_sharding: object = None,
    wrap_negative_indices: bool = True,
) -> Plan:
    target, parts = JAX.read("x", x), read_parts("index", index)
    mode = common.read_mode(mode)
    address = by_expression(target, "index", parts, common.bounds(mode, bool(wrap_negative_indices)))
    integers_have_room(target, parts, address)
    result = inexact(target.dtype) if kind == "div" else target.dtype
    updates, work = _read_values(values, target, result)
    if address.size:
        common.check_kernel(kind, updates, promote(target.dtype, updates.dtype), mode)
    else:
        work = result
    spread = common.spread(updates, address, updates_broadcast)
    return Plan(target, address, spread, common.reduction(kind, work), work_dtype=work, result_dtype=result)


def _read_values(values: ArrayLike, target: Arg, dtype: DType) -> tuple[Arg, DType]:
    """The values, and the dtype in which they meet an array of `dtype`."""
    if type(values) in (bool, int, float, complex):
        return Arg("values", as_array("values", values)), promote_with_number(dtype, values)
    # A list of ones and zeros stays numbers, which can be added to booleans.
    updates = (
        JAX.read("values", values) if target.dtype == bool else JAX.read_updates("values", values, dtype)
    )
    return updates, promote(dtype, updates.dtype)


declare = family(lower, entry)
