"""What is wrong with an index: it repeats, is out of range or negative, breaks a promise, or falls short."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..catalog.call import Call
from ..catalog.statement import IDEMPOTENT
from ..core.addressing import Fixed
from ..core.arrays import Array, flat_values, kind, without_repeats
from ..core.rows import Batch, Rows
from ..core.rules import subscript
from ..core.trace import same_value
from ..words.formula import fill_text
from ..words.numbers import counted
from .finding import Finding
from .fixes import DETERMINISTIC, Fixes


@dataclass(frozen=True)
class OutOfRange:
    """The rows whose index is not used as it stands, and a clause on the first of them."""

    numbers: Array
    first: str
    first_index: int
    size: int
    axis: int
    values: Array


def index_findings(call: Call, rows: Rows) -> list[Finding]:
    finders = (_overwritten, _dropped, _wrapped, _broken_promises, _unused, _unread, _racing)
    return [finding for finder in finders for finding in finder(call, rows)]


def times(count: int) -> str:
    return "twice" if count == 2 else f"{count:,} times"


def out_of_range(rows: Rows, wrapped: bool = False) -> OutOfRange | None:
    """The rows that are dropped or clipped, or else those that are `wrapped`."""
    address, marks, said = rows.plan.address, np.zeros(rows.shape, bool), []
    values = []
    if not address.size:
        return None
    for axis, coordinate, index in address.indexed():
        given, size, extent = (
            without_repeats(index.view(rows.shape)),
            address.target_shape[axis],
            coordinate.extent(address.shape),
        )
        if given.min() >= 0 and given.max() <= size - extent:
            continue
        bounds = coordinate.bounds
        start, kept = bounds.resolve(given, size, extent)
        moved = kept & (start != given)
        wraps = moved if bounds.above == "modulo" else moved & bounds.wrap & (start - size == given)
        flags = np.broadcast_to(wraps if wrapped else ~kept | (moved & ~wraps), rows.shape)
        if not flags.any():
            continue
        marks |= flags
        number = int(flags.argmax())
        value, used, lands = (np.broadcast_to(a, rows.shape).flat[number] for a in (given, start, kept))
        subject = rows.part(index, number)
        room = (
            f"an axis of size {size:,}"
            if extent == 1
            else f"a window of {extent} on an axis of size {size:,}"
        )
        missed = f"reads as {fill_text(rows.plan)}" if rows.plan.is_gather else "is dropped"
        fate = f"is clipped to {used}" if lands else missed
        text = (
            f"= {value} wraps to {used}" if wrapped else f"= {value} is out of range for {room}, and {fate}"
        )
        said.append((number, f"{subject} {text}", int(value), size, axis))
        values.append(np.broadcast_to(given, rows.shape)[flags])
    return OutOfRange(np.flatnonzero(marks), *min(said)[1:], np.concatenate(values)) if said else None


def _overwritten(call: Call, rows: Rows) -> Iterator[Finding]:
    plan = rows.plan
    if plan.updates is None or not plan.reduction.overwrites:
        return
    accumulates = plan.reduction.old == "reread" or bool(call.statement.change)
    if not plan.address.size or (not accumulates and rows.carry_the_same):
        return
    faulty, example = [], None
    for batch in rows.batches(rows.loads[1] > 1):
        odd = _matters(call, rows, batch)
        groups = np.flatnonzero(batch.any(odd.any(axis=1)))
        faulty.append(batch.numbers[batch.starts[groups]])
        if groups.size and example is None:
            row, column = divmod(int(odd.argmax()), odd.shape[1])
            example = faulty[-1][0], batch.numbers[row], batch.columns[column], batch.loads[groups[0]]
    if example is None:
        return
    (first, rival, column, load), count = map(int, example), np.unique(np.concatenate(faulty)).size
    place = rows.place(int(rows.heads[first])).capitalize()
    more = f"; {count:,} positions are affected" if count > 1 else ""
    if accumulates:
        sentence = f"{place} is indexed {times(load)}, but only one of its updates is applied{more}."
        yield Finding("lost-updates", count, sentence, Fixes(call).apply_all(), row=first, column=column)
        return
    pair = " and ".join(rows.part(plan.updates, n) for n in (first, rival))
    sentence = (
        f"{place} is written {times(load)} with different values ({pair}), and any of them may be kept{more}."
    )
    yield Finding("order-dependent", count, sentence, Fixes(call).add_up(), row=first, column=column)


def _matters(call: Call, rows: Rows, batch: Batch) -> Array:
    """For each value that shares its cell, whether it makes a difference that only one is applied."""
    plan, change = rows.plan, call.statement.change
    with np.errstate(all="ignore"):
        values = plan.converted(batch.values)
        if plan.reduction.old == "reread":
            return values != 0
        differs = ~same_value(values, batch.firsts(values))
        if not change or change in IDEMPOTENT or (values.dtype == bool and change in "+*"):
            return differs
        old = flat_values(plan.target.array, batch.cells).repeat(batch.loads, axis=0)
        return differs | (~same_value(values, plan.converted(old)) & ((values != 0) | (change not in "*/")))


def _dropped(call: Call, rows: Rows) -> Iterator[Finding]:
    if (bad := out_of_range(rows)) is None:
        return
    plan, fixes = rows.plan, Fixes(call)
    # One index moves all the cells of its window.
    extents = {axis: coordinate.extent(plan.address.shape) for axis, coordinate, _ in plan.address.indexed()}
    count, total = (size // math.prod(extents.values()) for size in (bad.numbers.size, rows.heads.size))
    more = f"; {count:,} of {total:,} indices are out of range" if count > 1 else ""
    framework = call.declared.entry.framework
    choices = {name: value for name, value in framework.skips_bad_indices.items() if name in call.parameters}
    given = {name: value for name, value in call.arguments.items() if name not in call.statement.implied}
    is_asked = any(re.search(words, str(given.get(name)), re.I) for name, words in choices.items())
    # A clipped write still overwrites a cell, and a negative segment id is the usual mark of padding.
    is_skipped = plan.is_gather or bool((rows.heads[bad.numbers] < 0).all())
    is_padding = plan.implicit_target and plan.address.style == "slice" and bool((bad.values < 0).all())
    if is_note := is_skipped and (is_asked or is_padding):
        mend = "The call asks for this."
    elif "mode" in choices and is_skipped and not call.statement.is_subscript:
        asked = fixes.with_keywords('mode="fill"' if plan.is_gather else 'mode="drop"')
        mend = f"Keep the index below {bad.size:,} or, if these entries are padding, drop them: {asked}"
    elif plan.address.style == "window" and total == 1 and len(extents) == plan.target.ndim:
        start = fixes.parts[bad.axis] if len(fixes.parts) == len(extents) > 1 else f"{fixes.i}[{bad.axis}]"
        mend = f"Keep the block inside, and check it: assert 0 <= {start} <= {bad.size - extents[bad.axis]}"
    elif plan.address.style == "window":
        mend = f"Keep each start plus the window's length within the axis, which has size {bad.size:,}."
    elif plan.is_gather:
        mend = f"Keep the index in range, and check it: assert {fixes.i}.max() < {bad.size}"
    else:
        condition = ">= 0" if bad.first_index < 0 else f"< {bad.size}"
        mend = f"Correct the index or, if these entries are padding, drop them: {fixes.leave_out(condition)}"
    yield Finding("dropped", count, f"{bad.first}{more}.", mend, row=int(bad.numbers[0]), is_note=is_note)


def _wrapped(call: Call, rows: Rows) -> Iterator[Finding]:
    plan = rows.plan
    if plan.is_gather or (negative := out_of_range(rows, wrapped=True)) is None:
        return
    # Padding is one value among real ones. Several negative values, or a constant one, count from the end.
    marks, padding, (heads, loads) = np.zeros(rows.shape, bool), set(), rows.loads
    for _, coordinate, index in plan.address.indexed():
        if coordinate.bounds.wrap and (given := without_repeats(index.view(rows.shape))).size > 1:
            marks |= given < 0
            padding.update(np.unique(given[given < 0])[:2].tolist())
    numbers = np.flatnonzero(marks.reshape(-1) & (rows.heads >= 0))
    shared = numbers[loads[heads.searchsorted(rows.heads[numbers])] > 1]
    if not shared.size or len(padding) != 1:
        count = negative.numbers.size
        sentence = negative.first + (f"; {count:,} indices wrap in all." if count > 1 else ".")
        mend = "A negative index counts from the end, so its update is still applied."
        yield Finding("wrapped", count, sentence, mend, row=int(negative.numbers[0]), is_note=True)
        return
    head, fixes = int(rows.heads[shared[0]]), Fixes(call)
    sentence = (
        f"The index {padding.pop()} looks like padding, but it counts from the end, "
        f"so {rows.place(head)} is written {times(int(loads[heads.searchsorted(head)]))}."
    )
    if "wrap_negative_indices" in call.parameters:
        line = fixes.with_keywords('mode="drop"', "wrap_negative_indices=False")
    else:
        line = fixes.leave_out(">= 0")
    yield Finding("wrapped", shared.size, sentence, f"Drop the padding: {line}", row=int(shared[0]))


def _broken_promises(call: Call, rows: Rows) -> Iterator[Finding]:
    for name, promise in call.declared.entry.framework.promises.items():
        if not call.arguments.get(name) or not rows.plan.address.size:
            continue
        if promise == "unique":
            heads, loads = rows.loads
            numbers = rows.reaching(heads[loads > 1][:1])
            count, fact = int(np.count_nonzero(loads > 1)), f"is indexed {times(numbers.size)}"
        else:
            landing = np.flatnonzero(rows.heads >= 0)
            numbers = landing[1:][np.diff(rows.heads[landing]) < 0]
            count, fact = numbers.size, "comes after a later one"
        if count:
            place = rows.place(int(rows.heads[numbers[0]]))
            sentence = f"{name}=True, but {place} {fact}. The result is then undefined."
            mend = f"Take the promise back: {Fixes(call).with_keywords(f'{name}=False')}"
            yield Finding("broken-promise", count, sentence, mend, row=int(numbers[0]))
            return


def _unused(call: Call, rows: Rows) -> Iterator[Finding]:
    updates, shape = rows.plan.updates, rows.plan.address.shape
    # A lone value is broadcast, and it is no fault that a mask selects nothing for it.
    if updates is None or updates.array.size <= 1:
        return
    size = updates.array.size
    count = size - updates.view(shape).size
    if count <= 0:
        return
    if updates.flat:
        read = f"the first {size - count:,}"
    else:
        crop = (
            axis.position if isinstance(axis, Fixed) else f":{shape[axis] if shape[axis] < length else ''}"
            for axis, length in zip(updates.axes, updates.array.shape, strict=True)
        )
        read = subscript(updates.name, tuple(crop))
    sentence = (
        f"{count:,} of the {size:,} values in {updates.name} {'is' if count == 1 else 'are'} never read: "
        f"the call uses only {read}."
    )
    sizes, fixes = zip(shape, updates.array.shape, strict=False), Fixes(call)
    if rows.plan.address.style == "axis" and all(own in (1, wanted) for own, wanted in sizes):
        mend = f"The index is not broadcast, so expand it: {fixes.i}.expand_as({fixes.v})"
    else:
        mend = f"Give {fixes.i} an entry for every value in {fixes.v}, which has shape {updates.array.shape}."
    yield Finding("unused", count, sentence, mend)


def _unread(call: Call, rows: Rows) -> Iterator[Finding]:
    """A gather along one axis whose index is shorter than the input on another."""
    plan = rows.plan
    address = plan.address
    if not plan.is_gather or address.style != "axis" or not address.size:
        return
    for axis, (coordinate, size) in enumerate(zip(address.coordinates, address.target_shape, strict=True)):
        if coordinate.index is None and coordinate.along is not None and (read := address.shape[axis]) < size:
            word, fixes = call.declared.entry.framework.axis_word, Fixes(call)
            sentence = (
                f"The index has size {read:,} on {word} {axis} and {plan.target.name} has {size:,}, "
                f"so the last {size - read:,} there {'is' if size - read == 1 else 'are'} never read."
            )
            sizes = [-1 if n != axis else size for n in range(len(address.shape))]
            line = f"{fixes.i}.expand({', '.join(map(str, sizes))})" if read == 1 else "make it longer."
            mend = f"The index is not broadcast. To read them all: {line}"
            yield Finding("unused", size - read, sentence, mend, is_note=True)
            return


def _racing(call: Call, rows: Rows) -> Iterator[Finding]:
    plan, framework = rows.plan, call.declared.entry.framework
    setting = DETERMINISTIC.get(framework.arrays_of or framework.name)
    is_sum = plan.reduction.kind in ("add", "sub", "mean") and not plan.reduction.overwrites
    if setting and is_sum and kind(plan.dtypes[2]) in "fc" and (count := int(np.sum(rows.loads[1] > 1))):
        sentence = (
            f"Several floats are summed into {counted(count, 'position')}. On a GPU their order may change "
            "from run to run, and with it the last bits of the result."
        )
        yield Finding(
            "nondeterministic", count, sentence, f"For the same bits in every run: {setting}", is_note=True
        )
