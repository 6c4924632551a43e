"""Some positions of a large call, as a call of their own that is small enough to keep, check or draw.

Every write that reaches a chosen position is kept, in its order and with its values. An excerpt is offered
only if its plan makes those very writes, and it gives the same finding as the whole call.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..catalog import Op, scatters
from ..catalog.call import Call
from ..core.arrays import Array, flat_values, to_host
from ..core.bounds import index_in_range
from ..core.plan import Plan
from ..core.rows import Rows
from ..core.rules import listed
from ..core.trace import same_value
from ..explanation import Explanation
from ..findings import Finding
from ..findings.finding import cell_name
from ..findings.indices import out_of_range

# These are not facts about the values of a call, so no part of one can show them.
BEYOND_THE_CALL = ("wrong-result", "no-effect", "gradient")
MOST_POSITIONS = 2
MOST_COLUMNS = 3
# A position that is shown for company has at most this many writes.
MOST_WRITES_BESIDE = 2
# More writes than this are shown in one column.
MOST_WRITES_IN_COLUMNS = 6
SAMPLED_POSITIONS = SAMPLED_COLUMNS = 64


@dataclass(frozen=True)
class Excerpt:
    """`origin` says which part it is. `cells` are the flat cells of the whole call's target that it has."""

    explanation: Explanation
    cells: Array
    origin: str


@dataclass(frozen=True)
class _Part:
    """Rows of `updates` are sent by `index`, and reach the rows of `old` that `lands` names, or -1."""

    cells: Array
    old: Array
    index: Array
    lands: Array
    updates: Array


def positions(rows: Rows) -> tuple[Array, Array]:
    """The heads that an excerpt may hold, with their loads. If no write lands, any position will do."""
    return rows.loads if rows.loads[0].size else (-rows.offsets.min(keepdims=True), np.zeros(1, int))


def excerpt(call: Call, rows: Rows, findings: Sequence[Finding]) -> Excerpt | None:
    """The position with the first finding, with others for company if it can have them."""
    finding = next((f for f in findings if f.kind not in BEYOND_THE_CALL and not f.is_note), None)
    if not rows.plan.target.size or (rows.plan.is_gather and finding is None):
        return None
    if finding and finding.kind == "unused":
        candidates = _corner(call, rows.plan)
    elif rows.plan.is_gather:
        candidates = _bad_read(call, rows)
    else:
        candidates = _excerpts(call, rows.plan, list(_telling_parts(rows, finding)))
    for small in candidates:
        if finding is None or finding.kind in {found.kind for found in small.explanation.findings}:
            return small
    return None


def _corner(call: Call, plan: Plan) -> Iterator[Excerpt]:
    """For updates that are larger than the index, as along an axis."""
    assert plan.updates is not None
    (axis, _, index), whole = next(plan.address.indexed()), plan.target
    if plan.address.style != "axis" or not index.array.size or index.array.ndim != plan.updates.array.ndim:
        return
    crop = [min(size, MOST_POSITIONS) for size in index.array.shape]
    places, small = np.unique(index.array[tuple(map(slice, crop))], return_inverse=True)
    surplus = np.subtract(plan.updates.array.shape, index.array.shape) > 0
    updates = to_host(plan.updates.array[tuple(map(slice, crop + surplus))])
    beside = tuple(slice(None if n == axis else size) for n, size in enumerate(crop))
    old = to_host(whole.array[beside].take(places, axis))
    arrays = {whole.name: old, index.name: small.reshape(crop), plan.updates.name: updates}
    origin = f"These are the first few entries of each argument. The whole target has shape {whole.shape}."
    yield Excerpt(Explanation(call.replace(**arrays)), places, origin)


def _bad_read(call: Call, rows: Rows) -> Iterator[Excerpt]:
    plan, names = rows.plan, call.declared.entry.names
    if bad := out_of_range(rows):
        old = to_host(plan.target.array[(slice(MOST_COLUMNS),) * plan.target.ndim])
        one = np.array([bad.first_index])
        origin = f"This reads the first bad index from a corner of the array, of shape {plan.target.shape}."
        for index in (one, one.reshape((1,) * old.ndim)):
            small = Explanation(call.replace(**{plan.target.name: old, names.index: index}))
            if not small.error or small.error.rule == index_in_range.id:
                yield Excerpt(small, one[:0], origin)


def sample(call: Call, rows: Rows) -> Excerpt | None:
    """Positions from all over the target."""
    heads, _ = positions(rows)
    places = heads[:: -(-heads.size // SAMPLED_POSITIONS)]
    part = _part(rows, places, rows.reaching(places), 0, SAMPLED_COLUMNS)
    return next(_excerpts(call, rows.plan, [part]), None)


def _telling_parts(rows: Rows, finding: Finding | None) -> Iterator[_Part]:
    heads, loads = positions(rows)
    astray = out_of_range(rows) if finding and finding.kind in ("dropped", "refused") else None
    focus = astray.numbers[0] if astray else finding.row if finding else None
    chosen = [] if focus is None or rows.heads[focus] < 0 else [rows.heads[focus]]
    # The busiest of the light positions come first. If none is light, the lightest has to do.
    light = np.flatnonzero(loads <= MOST_WRITES_BESIDE)
    others: list[int] = heads[light[np.argsort(-loads[light], kind="stable")][:MOST_POSITIONS]].tolist()
    if not others and not chosen:
        others = heads[np.argsort(loads)[:1]].tolist()
    for company in (others, others[:0]):
        places = np.sort(list(dict.fromkeys([*chosen, *company]))[:MOST_POSITIONS]).astype(np.int64)
        numbers = np.union1d(rows.reaching(places), astray.numbers[:1] if astray else []).astype(np.int64)
        if places.size:
            width = MOST_COLUMNS if numbers.size <= MOST_WRITES_IN_COLUMNS else 1
            part = _part(rows, places, numbers, finding.column if finding else 0, width)
            if astray:
                part.index[numbers == focus] = astray.first_index
            elif finding and finding.kind == "wrapped" and (negative := out_of_range(rows, wrapped=True)):
                part.index[np.isin(numbers, negative.numbers)] -= places.size
            yield part


def _part(rows: Rows, places: Array, numbers: Array, column: int, width: int) -> _Part:
    width = min(width, rows.offsets.size)
    start = min(column, rows.offsets.size - width)
    columns, kept = range(start, start + width), slice(None) if width > 1 else 0
    cells, heads = np.add.outer(places, rows.offsets[columns])[:, kept], rows.heads[numbers]
    index = np.searchsorted(places, heads)
    old, updates = flat_values(rows.plan.target.array, cells), rows.values(numbers, columns)[:, kept]
    return _Part(cells, old, index, np.where(heads < 0, -1, index), updates)


def _excerpts(call: Call, plan: Plan, parts: Iterable[_Part]) -> Iterator[Excerpt]:
    for op, part in itertools.product([call.declared, *scatters(call.declared.entry.framework.name)], parts):
        for small in map(Explanation, _calls(op, call, part)):
            if small.plan is not None and _is_faithful(small.plan, plan, part):
                yield Excerpt(small, part.cells, _origin(plan, part.cells))


def _origin(plan: Plan, cells: Array) -> str:
    names = [
        f"{cell_name(plan, row[0])} to {cell_name(plan, row[-1])}" if row.ndim else cell_name(plan, row)
        for row in cells
    ]
    return f"This is {listed(names, 'and')}, renumbered from 0, with every write that lands there."


def _calls(op: Op, whole: Call, part: _Part) -> Iterator[Call]:
    """The ways in which `op` might take this part. The call's own op keeps its settings."""
    names, fit = op.entry.names, op.entry.fit
    call = whole if op is whole.declared else Call(op.name, (), {}, whole.statement)
    given = {names.target: part.old, names.axis: 0, names.updates: part.updates}
    if fit:
        given |= {fit.shape: list(part.old.shape), fit.rows: len(part.old)}  # type: ignore[dict-item]
    if call is whole and not np.ndim(call.arguments.get(names.updates, 0)):
        del given[names.updates]
    column = part.index[:, None]
    spread = np.repeat(column, part.old[0].size, axis=1)
    for index in (part.index, spread, column, (part.index,)):
        changes = {name: v for name, v in (given | {names.index: index}).items() if name in call.parameters}
        yield call.replace(**changes)


def _is_faithful(small: Plan, whole: Plan, part: _Part) -> bool:
    def settings(plan: Plan) -> tuple[object, ...]:
        return plan.reduction, plan.dtypes, 1 if plan.scale is None else plan.scale.array.item()

    if settings(small) != settings(whole) or small.updates is None:
        return False
    if (small.target.shape, small.address.size) != (part.old.shape, part.updates.size):
        return False
    width, lands = part.old[0].size, part.lands[:, None]
    cells = np.where(lands < 0, -1, lands * width + np.arange(width))
    updates = np.broadcast_to(small.updates.view(small.address.shape), small.address.shape)
    return bool(
        np.array_equal(small.address.destinations().reshape(-1), cells.reshape(-1))
        and same_value(small.converted(updates).reshape(-1), small.converted(part.updates).reshape(-1)).all()
        and same_value(small.target.array, part.old).all()
    )
