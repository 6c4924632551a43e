"""Valid calls with one index put out of range, where the op refuses that."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...catalog.call import Call
from ...core.arrays import Array
from ...core.bounds import index_in_range
from ...core.rules import ScatterError
from ..valid_call import AxisIndex, ValidCall

PAST_THE_END = "index past the end"
BEFORE_THE_START = "index before the start"
WRAPS_AT_32_BITS = "index past 2**32"


@dataclass(frozen=True)
class BadIndex:
    """It takes the `place`, 0 or -1, among the values of the index for one `axis`."""

    side: str
    axis: int
    place: int

    def put_into(self, call: ValidCall) -> Call | None:
        """None if the op would not refuse the call for its index."""
        if self.side == WRAPS_AT_32_BITS and not replace(self, side=PAST_THE_END).put_into(call):
            # The op may size its result by the index.
            return None
        for changes in self._changes(call):
            try:
                ValidCall.of(bad := call.changed(changes))
            except ScatterError as error:
                if error.rule == index_in_range.id:
                    return bad
        return None

    def _changes(self, call: ValidCall) -> Iterator[dict[str, Any]]:
        name = call.declared.entry.names.index
        if call.axis_indices:
            index = call.axis_indices[self.axis % len(call.axis_indices)]
            changes = call.reindexed(lambda own: self._values(own) if own is index else own.values)
            if all(changes[n].dtype == array.dtype for n, array in call.indices.items() if n in changes):
                yield changes
        elif type(call.values.get(name)) is int and call.axis is not None:
            size = call.plan.target.shape[call.axis]
            yield {name: self._value(range(-size, size))}

    def _values(self, index: AxisIndex) -> Array:
        values = index.values
        if values.size:
            values.flat[self.place] = self._value(index.in_range)
        return values

    def _value(self, valid: range) -> int:
        return {PAST_THE_END: valid.stop, BEFORE_THE_START: valid.start - 1, WRAPS_AT_32_BITS: 2**32}[
            self.side
        ]


def with_bad_indices(
    passed: Sequence[ValidCall], sides: Sequence[str]
) -> Iterator[tuple[ValidCall, BadIndex]]:
    """One call with a bad index for each that passed and can take one, on each side in turn."""
    turns = deque(BadIndex(side, axis, place) for axis in range(3) for place in (-1, 0) for side in sides)
    for call in passed:
        for skipped, bad_index in enumerate(list(turns)[: len(sides)]):
            if bad_index.put_into(call):
                turns.rotate(-skipped - 1)
                yield call, bad_index
                break
