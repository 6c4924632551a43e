"""Make a failing call as small and plain as it can be while it still fails."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...core.arrays import Array
from ..dimensions import Dimension, dimensions, squeezed, taken
from ..features import essential, features_of, in_order, without
from ..valid_call import AxisIndex, ValidCall
from .search_space import SearchSpace, settings_of

# Up to this many positions or values are tried one by one.
FEW = 12
PLAIN_VALUES = (0, 1, 2, -1)


class OutOfBudget(Exception):
    """No more calls of the implementation may be made."""


class Shrinker:
    """`best` only ever gets simpler, and gains no feature, which might set off another fault."""

    def __init__(self, start: ValidCall, space: SearchSpace, fails: Callable[[ValidCall], bool]) -> None:
        self.best = start
        self._space = space
        self._fails = fails
        self._tried: set[bytes] = set()

    def shrink(self) -> None:
        before = None
        while before is not self.best:
            before = self.best
            self._cut()
            self._drop_features(essential)
            self._drop_axes()
            self._use_usual_settings()
            self._drop_features(frozenset)
            self._simplify_offsets()
            self._simplify_indices()
            self._simplify_values()

    def _try(self, call: ValidCall | None) -> bool:
        call = call and self._space.conformed(call, essential(features_of(call) - features_of(self.best)))
        if (
            call is None
            or not essential(features_of(call)) <= features_of(self.best)
            or self._complexity(call) >= self._complexity(self.best)
            or call.fingerprint in self._tried
        ):
            return False
        self._tried.add(call.fingerprint)
        if self._fails(call):
            self.best = call
        return self.best is call

    def _complexity(self, call: ValidCall) -> tuple[float, ...]:
        features, arrays, choices = features_of(call), call.named_arrays.values(), self._space.choices
        numbers = [value for value in call.values.values() if isinstance(value, int | float | complex)]
        return (
            len(essential(features)),
            call.size + sum(array.size for array in arrays),
            sum(array.ndim for array in arrays) + len(call.values),
            sum([*choices.get(name, ()), v].index(v) for name, v in settings_of(call).items()),
            len(features),
            sum(array.size > FEW and not _has_a_short_spelling(array) for array in arrays),
            sum(map(_weight, [*arrays, *map(np.asarray, numbers)])),
        )

    def _dimension(self, number: int) -> Dimension | None:
        return next(iter(dimensions(self.best)[number:]), None)

    def _keep(self, number: int, positions: Array) -> bool:
        dimension = self._dimension(number)
        return dimension is not None and self._try(taken(self.best, dimension, positions))

    def _cut(self) -> None:
        number = 0
        while dimension := self._dimension(number):
            length = dimension.length
            if length > FEW:
                self._cut_ends(number)
            elif length > 1 and not any(self._keep(number, np.array([p])) for p in range(length)):
                for position in reversed(range(length)):
                    if (now := self._dimension(number)) and position < now.length > 1:
                        self._keep(number, np.delete(np.arange(now.length), position))
            number += 1
        self._cut_surplus()

    def _cut_ends(self, number: int) -> None:
        """A binary search for the shortest length that fails."""
        if self._keep(number, np.arange(1)):
            return
        step = 2**62
        while step and (dimension := self._dimension(number)):
            length = dimension.length
            cuts = (np.arange(start, start + length - step) for start in (0, step))
            if step >= length or not any(self._keep(number, cut) for cut in cuts):
                step //= 2

    def _cut_surplus(self) -> None:
        """Positions that no dimension holds, such as those of updates that are never read."""
        for name, array in self.best.named_arrays.items():
            for axis in range(array.ndim):
                while (
                    (now := self.best.named_arrays.get(name)) is not None
                    and axis < now.ndim
                    and now.shape[axis] > 1
                ):
                    lengths = dict.fromkeys([now.shape[axis] // 2, now.shape[axis] - 1])
                    if not any(
                        self._try(self.best.refitted({name: now.take(range(n), axis)})) for n in lengths
                    ):
                        break

    def _drop_features(self, among: Callable[[frozenset[str]], frozenset[str]]) -> None:
        for name in in_order(among(features_of(self.best))):
            self._try(without(self.best, [name]))

    def _drop_axes(self) -> None:
        while any(self._try(call) for call in _with_fewer_axes(self.best)):
            pass

    def _use_usual_settings(self) -> None:
        for name, value in settings_of(self.best).items():
            earlier = (choices := self._space.choices.get(name, []))[: [*choices, value].index(value)]
            any(self._try(self._space.with_setting(self.best, name, other)) for other in earlier[:2])

    def _simplify_offsets(self) -> None:
        """An argument that says where the updates start keeps the target from being cut."""
        for name, value in self.best.arguments.items():
            if type(value) is int and name not in settings_of(self.best):
                self._try(self.best.refitted({name: 0}))

    def _simplify_indices(self) -> None:
        for value in (0, -1):
            self._try(self.best.edited(self.best.reindexed(lambda index, value=value: value)))  # type: ignore[misc]
        self._try(self.best.edited(self.best.reindexed(_counting)))
        self._simplify_each([name for name in self.best.named_arrays if name not in self.best.data])

    def _simplify_values(self) -> None:
        for name in self.best.data:
            if (array := self.best.data.get(name)) is not None:
                any(self._try(self.best.edited({name: plain})) for plain in _plain_arrays(array))
        self._simplify_each(list(self.best.data))
        for name in self.best.number:
            any(self._try(self.best.edited({name: value})) for value in PLAIN_VALUES)

    def _simplify_each(self, names: list[str]) -> None:
        for name in names:
            for flat in range(FEW):
                if (array := self.best.named_arrays.get(name)) is not None and flat < array.size <= FEW:
                    plain = (_with_value(array, flat, value) for value in PLAIN_VALUES)
                    any(self._try(self.best.edited({name: new})) for new in plain)


def _with_fewer_axes(call: ValidCall) -> Iterator[ValidCall | None]:
    for dimension in dimensions(call):
        if dimension.length == 1:
            yield squeezed(call, dimension)
    for name, value in call.arguments.items():
        if type(value) is tuple and len(value) > 1:
            yield from (call.refitted({name: value[:k] + value[k + 1 :]}) for k in range(len(value)))
    for name, array in call.named_arrays.items():
        if array.ndim > 1:
            yield call.refitted({name: array.reshape(-1)})
            yield from (call.refitted({name: array.squeeze(d)}) for d, n in enumerate(array.shape) if n == 1)
            # An empty axis cannot be cut, but the others can go.
            if not array.size:
                yield call.edited({n: a.reshape(-1) for n, a in call.named_arrays.items()})


def _counting(index: AxisIndex) -> Array:
    return np.arange(index.values.size).reshape(index.values.shape) % max(index.size, 1)


def _plain_arrays(array: Array) -> Iterator[Array]:
    counting = np.arange(array.size).reshape(array.shape)
    fills: list[Any] = [0, 1, -1, 2, counting, counting + 1]
    return (np.broadcast_to(fill, array.shape).astype(array.dtype) for fill in fills)


def _with_value(array: Array, flat: int, value: int) -> Array:
    new = array.copy()
    new.flat[flat] = np.array(value).astype(array.dtype)
    return new


def _has_a_short_spelling(array: Array) -> bool:
    flat = array.reshape(-1)
    return bool(np.all(flat == flat[0]) or np.array_equal(flat, np.arange(flat.size)))


def _weight(array: Array) -> float:
    """0 is the lightest, then 1, -1 and 2. A fraction or a special value outweighs any small number."""
    with np.errstate(all="ignore"):
        real = array.real.astype(float)
        weights = np.log2(1 + np.abs(real)) + 0.1 * np.signbit(real) + 10 * (array != np.rint(real))
        return float(np.sum(np.where(np.isfinite(weights), weights, 100)))
