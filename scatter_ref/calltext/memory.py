"""What call text is unsure of about the memory behind its arrays. Views share it as NumPy's do."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..core.arrays import Array
from .errors import Unknown
from .values import Tensor


def _owner(storage: Any) -> Any:
    while getattr(storage, "base", None) is not None:
        storage = storage.base
    return storage


class _Facts:
    def __init__(self, owner: Any) -> None:
        # Kept alive, so that nothing else takes its id.
        self.owner = owner
        self.doubt: str | None = None
        self.layout_known = True
        self.may_share: list[_Facts] = [self]


class Memory:
    """Each method takes an array or a list, and speaks of all that shares its memory."""

    def __init__(self) -> None:
        self._facts: dict[int, _Facts] = {}
        self._has_doubts = False

    def _of(self, storage: Any) -> _Facts:
        owner = _owner(storage)
        return self._facts.setdefault(id(owner), _Facts(owner))

    def may_share(self, first: Any, second: Any) -> None:
        """The framework may keep these two in one place, so a write to either leaves the other unknown."""
        kept, joined = self._of(first).may_share, self._of(second).may_share
        if kept is not joined:
            kept += joined
            for facts in joined:
                facts.may_share = kept

    def written(self, storage: Any) -> None:
        own = self._of(storage)
        others = (facts for facts in own.may_share if facts is not own)
        self._doubt(others, "an earlier line wrote to an array that may share its memory")

    def spoil(self, values: list[Any], line: int) -> None:
        variables = [value.sliced_from for value in values if isinstance(value, Tensor)]
        for storage in changeable([*values, *variables]):
            self._doubt(self._of(storage).may_share, f"line {line} cannot be read and might change it")

    def _doubt(self, affected: Iterable[_Facts], why: str) -> None:
        for facts in affected:
            facts.doubt, self._has_doubts = facts.doubt or why, True

    def check(self, name: str, value: Any) -> None:
        for storage in changeable([value]) if self._has_doubts else ():
            if (facts := self._facts.get(id(_owner(storage)))) and facts.doubt:
                raise Unknown(f"{name} is not known here, as {facts.doubt}")

    def knows_layout(self, array: Array) -> bool:
        facts = self._facts.get(id(_owner(array)))
        return facts is None or facts.layout_known

    def is_in_order(self, array: Array) -> bool:
        """Whether its axes are known to lie in memory from first to last."""
        strides = [step for step, size in zip(array.strides, array.shape, strict=True) if step and size > 1]
        return self.knows_layout(array) and strides == sorted(strides, reverse=True)

    def new(self, array: Any, in_order: bool) -> Array:
        """A framework's new array. It may take the layout of its inputs, unless they are `in_order`."""
        array = np.array(array, order="C")
        if not in_order and sum(size > 1 for size in array.shape) > 1:
            self.forget_layout(array)
        return array

    def forget_layout(self, array: Array) -> None:
        self._of(array).layout_known = False


def changeable(values: Iterable[Any]) -> Iterator[Any]:
    """The arrays and lists among these values, at any depth, that a program could write to."""
    waiting, seen = list(values), set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, list | tuple) and id(value) not in seen:
            seen.add(id(value))
            waiting += value
            if isinstance(value, list):
                yield value
        elif isinstance(value, Tensor) and value.is_mutable:
            # A refused call has no result to change.
            with contextlib.suppress(ValueError):
                yield value.array
