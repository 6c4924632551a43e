"""Tell `x[i] = v` from `x[i] += v` by the instruction that a frame is at. An array sees the same store."""

import dis
import functools
from types import CodeType, FrameType

from .examining import CannotSee
from .places import is_rewritten, stack

_STORE = "STORE_SUBSCR"
_STORE_CODE = dis.opmap[_STORE]


def is_storing(frame: FrameType) -> bool:
    return frame.f_code.co_code[frame.f_lasti] == _STORE_CODE


def operator_of(frame: FrameType) -> str:
    """For a frame at the store of a statement such as `x[i] *= v`, the sign of its operator."""
    # A cut may part an operator from its store.
    if is_rewritten(frame.f_code):
        raise CannotSee(
            "an assignment in a function under paddle.jit; to see it, use scatter-ref run --eager"
        )
    return _operators(frame.f_code)[1].get(frame.f_lasti, "")


def coming_store(frame: FrameType) -> int | None:
    """For a frame at the operator of such a statement, the offset of the store."""
    return _operators(frame.f_code)[0].get(frame.f_lasti)


def assignment(frame: FrameType | None) -> FrameType | None:
    """The frame of the statement behind a store, which a subclass or a wrapper may have passed on."""
    storing = list(filter(is_storing, stack(frame)))
    augmented = (each for each in storing if each.f_lasti in _operators(each.f_code)[1])
    return next(augmented, next(iter(storing), None))


@functools.lru_cache(maxsize=1024)
def _operators(code: CodeType) -> tuple[dict[int, int], dict[int, str]]:
    steps = list(dis.get_instructions(code))
    pairs = [
        (step, steps[n + 3])
        for n, step in enumerate(steps)
        if step.opname == "BINARY_OP"
        and [each.opname for each in steps[n + 1 : n + 4]] == ["SWAP", "SWAP", _STORE]
    ]
    signs = {store.offset: operator.argrepr.removesuffix("=") for operator, store in pairs}
    return {operator.offset: store.offset for operator, store in pairs}, signs
