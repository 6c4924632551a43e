"""Clear a small call without lowering it, if it differs from the last at its site only in its values.

Whatever this cannot clear is examined in full, so it decides no finding.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..catalog.call import Call
from ..catalog.statement import Statement
from ..core.arrays import Array, kind
from ..core.plan import Plan
from ..core.rows import Rows
from ..findings import Finding, safe_update_size

MOST_CELLS = 4096
# These follow from the shapes and the statement alone.
_STEADY = ("unused", "no-effect")


@dataclass
class Repeat:
    """The flat cell of each update is `base`, plus for each axis its stride times one value of the index.

    axes
        For each, the index's number among the call's values, which of its cells each update reads, the
        axis's size and its stride.
    limit
        For floats, `safe_update_size`. For integers, how large a sum may be. An overwrite has none.
    on_collision
        The findings of a call in which updates meet, or None if it must be examined.
    """

    key: list[Any]
    statement: Statement
    base: Array
    axes: list[tuple[int, Array, int, int]]
    target: int | None
    updates: int
    is_integer: bool
    limit: float | None
    steady: list[Finding]
    on_collision: list[Finding] | None

    @classmethod
    def of(cls, call: Call, rows: Rows, findings: list[Finding]) -> "Repeat | None":
        plan, values, address = rows.plan, _values(call), rows.plan.address
        assert plan.updates is not None
        numbers = {id(value): number for number, value in enumerate(values)}
        target, updates = numbers.get(id(plan.target.array)), numbers.get(id(plan.updates.array))
        if updates is None and not plan.updates.array.ndim:
            updates = numbers.get(id(call.arguments.get(plan.updates.name)))
        is_assignment, is_integer = plan.reduction.kind == "assign", plan.dtypes[2].kind == "i"
        limit = _limit(plan)
        if (limit is None and not is_assignment) or (limit and is_integer and target is None):
            return None
        is_promised = any(map(call.arguments.get, call.declared.entry.framework.promises))
        if updates is None or is_promised or not 0 < address.size <= MOST_CELLS:
            return None
        base, axes = address.destinations().reshape(-1), []
        for axis, coordinate, index in address.indexed():
            size, stride = address.target_shape[axis], int(np.prod(address.target_shape[axis + 1 :]))
            is_plain = (
                id(index.array) in numbers and coordinate.along is None and index.array.size <= MOST_CELLS
            )
            if not is_plain or not 0 <= index.array.min() <= index.array.max() < size:
                return None
            cells = np.broadcast_to(index.cells(address.shape), address.shape).reshape(-1)
            base = base - index.array.take(cells).astype(np.int64) * stride
            axes.append((numbers[id(index.array)], cells, size, stride))
        free = {target, updates, *(number for number, *_ in axes)}
        # Every array must be on the host and have one role, as an array in two need not be one next time.
        arrays = [n for n, value in enumerate(values) if getattr(value, "ndim", 0) or type(value) is list]
        if not all(n in free and type(values[n]) is np.ndarray for n in arrays):
            return None
        steady = [finding for finding in findings if finding.kind in _STEADY]
        notes = [finding for finding in findings if finding.kind == "nondeterministic"]
        is_fill = is_assignment and not (plan.updates.array.ndim or call.statement.change)
        may_collide = (is_fill or not plan.reduction.overwrites) and np.any(rows.loads[1] > 1)
        on_collision = [*steady, *notes] if may_collide else None
        key = _key(call, values)
        return cls(key, call.statement, base, axes, target, updates, is_integer, limit, steady, on_collision)

    def findings(self, call: Call) -> list[Finding] | None:
        """Those of this call, or None if it must be examined."""
        values, cells = _values(call), self.base
        if _key(call, values) != self.key:
            return None
        for number, read, size, stride in self.axes:
            index = values[number].take(read).astype(np.int64)
            if index.view(np.uint64).max() >= size:
                return None
            cells = cells + index * stride
        ordered = np.sort(cells)
        repeats = int(np.count_nonzero(ordered[1:] == ordered[:-1]))
        if self.limit and self.is_integer and self.target is not None:
            old = _largest(values[self.target].flat[cells])
            if old + (repeats + 1) * _largest(values[self.updates]) >= self.limit:
                return None
        if not repeats:
            return self.steady
        if self.limit is not None and not self.is_integer:
            load = int(np.unique(ordered, return_counts=True)[1].max()) if repeats > 8 else repeats + 1
            if not load * load * max(_largest(values[self.updates]), 1) < self.limit:
                return None
        return self.on_collision


def _limit(plan: Plan) -> float | None:
    """None for all but the plain sums of signed integers or of floats."""
    assert plan.updates is not None
    given, result = plan.updates.array.dtype, plan.dtypes[2]
    if plan.reduction.kind not in ("add", "sub"):
        return None
    if given.kind == result.kind == "i" and (plan.scale is None or plan.scale.array == 1):
        return min(np.iinfo(result).max, 2**52)
    is_float = all(kind(dtype) == "f" for dtype in plan.dtypes) and kind(given) != "c"
    return safe_update_size(plan) if is_float else None


def _largest(values: Any) -> float:
    return float(np.abs(values, dtype=float).max())


def _values(call: Call) -> list[Any]:
    given = (*call.args, *call.kwargs.values())
    return [part for value in given for part in (value if type(value) is tuple else (value,))]


def _key(call: Call, values: list[Any]) -> list[Any]:
    """All but the values inside arrays."""
    key: list[Any] = [*call.kwargs, *(len(arg) if type(arg) is tuple else None for arg in call.args)]
    return key + [(type(v), v.dtype, v.shape) if _is_array(v) else (type(v), _scalar(v)) for v in values]


def _is_array(value: Any) -> bool:
    return bool(getattr(value, "ndim", 0))


def _scalar(value: Any) -> Any:
    return (value.dtype, value.tobytes()) if hasattr(value, "tobytes") else repr(value)[:200]
