"""What the `at` methods of NumPy's ufuncs share."""

from functools import partial
from typing import Any

import numpy as np

from ..catalog import Entry, Fit, Names, Probe
from ..catalog.family import family
from ..catalog.samples import diagrams
from ..core.arrays import Arg, ArrayLike
from ..core.bounds import WRAP
from ..core.indexing import broadcast_over, by_expression, read_parts, updates_broadcast
from ..core.plan import Plan
from ..core.reductions import Kind, Reduction
from ..core.rules import Fault, rule
from . import loops, samples
from ._common import INDEX_RULES, NUMPY, read_operand

_UFUNCS: dict[Kind, np.ufunc] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
}


@rule("no-boolean-subtraction", "`{target}` and `{updates}` are not both boolean.")
def not_both_boolean(target: Arg, updates: Arg) -> Fault | None:
    if target.dtype != bool or updates.dtype != bool:
        return None
    return Fault(updates.name, f"{target.name} and {updates.name} are both bool", mend="Cast one of them.")


def entry(kind: Kind, legend: str) -> Entry:
    rules = {**INDEX_RULES, updates_broadcast: "OP([10, 20, 30], [2, 0], [1, 2, 3])"}
    if kind == "sub":
        rules[not_both_boolean] = "OP([True, False], [0], [True])"
    return Entry(
        framework=NUMPY,
        names=Names("a", "indices", "b"),
        loop=partial(loops.ufunc_at, ufunc=_UFUNCS[kind]),
        sample=partial(samples.setitem, takes_bool=kind != "sub"),
        probe=Probe("{x}, {index}, {updates}"),
        fit=Fit("broadcast", form="expression"),
        rules=rules,
        diagram=diagrams.WHOLE_ROWS,
        legend=legend,
        counterpart=diagrams.pair("numpy.setitem(x, index, updates)", "OP(x, index, updates)", kind),
        half_precision=None if kind in ("min", "max") else "round each step",
        writes="in place, returning None",
    )


def lower(kind: Kind, a: ArrayLike, indices: Any, b: ArrayLike, /) -> Plan:
    target, updates = NUMPY.read("a", a), read_operand("b", b)
    address = by_expression(target, "indices", read_parts("indices", indices), WRAP)
    if kind == "sub":
        not_both_boolean(target, updates)
    step = _UFUNCS[kind].resolve_dtypes((target.dtype, updates.dtype, None))[-1]
    # Between +0 and -0, NumPy's float16 and complex loops keep the old value and the others take the new.
    reduction = Reduction(kind, tie="old" if step == np.float16 or step.kind == "c" else "new")
    spread = broadcast_over(updates, address, spare_axes=False)
    return Plan(target, address, spread, reduction, step_dtype=step)


declare = family(lower, entry)
