"""Tell `x[i] = v` from `x[i] += v` by the instruction that a frame is at. A tensor sees the same store."""

import dis
import functools
from types import CodeType, FrameType

_STORE = "STORE_SUBSCR"


def is_storing(frame: FrameType) -> bool:
    return frame.f_code.co_code[frame.f_lasti] == dis.opmap[_STORE]


def is_storing_a_sum(frame: FrameType) -> bool:
    return frame.f_lasti in _stores_after_operators(frame.f_code).values()


def coming_store(frame: FrameType) -> int | None:
    """For a frame at the operator of `x[i] += v`, the offset of the store."""
    return _stores_after_operators(frame.f_code).get(frame.f_lasti)


@functools.lru_cache(maxsize=1024)
def _stores_after_operators(code: CodeType) -> dict[int, int]:
    steps = list(dis.get_instructions(code))
    return {
        steps[n].offset: steps[n + 3].offset
        for n in range(len(steps) - 3)
        if [step.opname for step in steps[n : n + 4]] == ["BINARY_OP", "SWAP", "SWAP", _STORE]
    }
