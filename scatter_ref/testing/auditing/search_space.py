"""The small calls of an audit, and the bounds that they set on every call that is made from them."""

import itertools
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...backends import execute
from ...checking.diagnosis import explains
from ...checking.mistakes import MISTAKES
from ...core.arrays import Array, cast_if_lossless, kind
from ..covering import greedy_cover
from ..features import essential, features_of, without
from ..support import Support, mode_values
from ..valid_call import ValidCall

DTYPE, INDEX_DTYPE = "dtype", "index dtype"
USUAL = {DTYPE: ("float32", "int64", "float64", "int32"), INDEX_DTYPE: ("int64", "int32")}
LEFT_OUT, PASSED = "is left out", "is passed"
LEAST_DRAWS = 150
LOSING = {"min": np.inf, "max": -np.inf}


class Keyword(NamedTuple):
    """Whether an optional argument is passed, whatever its value. An adapter may lack it, or require it."""

    name: str

    def __str__(self) -> str:
        return self.name


# A mode's name, one of `USUAL`, or a keyword.
Setting: TypeAlias = str | Keyword


class SearchSpace:
    """`choices` has the values of each setting, with the most usual first."""

    def __init__(self, support: Support, seed: int, edges: bool, count: int) -> None:
        self.support = support
        self.rng = np.random.default_rng([int(seed), zlib.crc32(support.op.name.encode())])
        shares = {False: count - count // 2, True: count // 2} if edges else {False: count}
        pools = [self._drawn(odd, max(share, LEAST_DRAWS)) for odd, share in shares.items()]
        if edges:
            pools[1] += filter(support.allows, _with_special_extremes(pools[0]))
        drawn = [call for pool in pools for call in pool]
        self.exposed = {call: [name for name in MISTAKES if exposes(call, name)] for call in drawn}
        self.calls: list[ValidCall] = []
        for pool, share in zip(pools, shares.values(), strict=True):
            covers = {call: _coverage(call, self.exposed[call]) for call in pool}
            self.calls += (call for call, _ in itertools.islice(greedy_cover(covers), share))
        self.unavoidable = frozenset.intersection(*map(features_of, pools[0]))
        self.choices = _choices(support, drawn)
        self._past_the_end = {item for d in drawn if _is_outside(d) for item in _modes(d).items()}

    def _drawn(self, edges: bool, count: int) -> list[ValidCall]:
        calls = (self.support.draw(self.rng, edges) for _ in itertools.count())
        return list(itertools.islice(filter(self.support.allows, calls), count))

    def conformed(self, call: ValidCall | None, lacking: Iterable[str] = ()) -> ValidCall | None:
        """A like call that the function supports, and that is `lacking` these features too."""
        call = call and without(call, {*lacking, *self.support.without})
        return call if call and self._admits(call) else None

    def _admits(self, call: ValidCall) -> bool:
        """A mode in which no drawn index is out of range may be the caller's promise that none is."""
        promises_kept = not _is_outside(call) or self._past_the_end.issuperset(_modes(call).items())
        return promises_kept and self.support.allows(call)

    def with_setting(self, call: ValidCall, name: Setting, value: Any) -> ValidCall | None:
        """None if that makes the call invalid, or changes one of its values."""
        if isinstance(name, Keyword):
            new = call.respelt(name.name, is_passed=value == PASSED)
        elif name not in USUAL:
            new = call.edited({name: value})
        else:
            arrays = call.data if name == DTYPE else call.indices
            new = call.edited({place: _cast(array, value) for place, array in arrays.items()})
        return new if new and settings_of(new).get(name) == value and self._admits(new) else None


def settings_of(call: ValidCall) -> dict[Setting, Any]:
    settings: dict[Setting, Any] = {
        Keyword(name): PASSED if name in call.arguments else LEFT_OUT for name in call.defaults
    }
    settings.update([*_modes(call).items(), (DTYPE, call.dtype.name)])
    if names := {array.dtype.name for array in call.indices.values()}:
        settings[INDEX_DTYPE] = max(sorted(names), key=lambda name: _place(name, USUAL[INDEX_DTYPE]))
    return settings


def _cast(array: Array, dtype: str) -> Array:
    if kind(array.dtype) in "fc":
        array = array.astype(complex) if np.any(array.imag) else array.real.astype(float)
    return cast_if_lossless(array, np.dtype(dtype))


def _modes(call: ValidCall) -> dict[str, Any]:
    return {name: call.values[name] for name in call.declared.entry.modes if name in call.values}


def _is_outside(call: ValidCall) -> bool:
    return "out-of-range-index" in features_of(call)


def _place(value: Any, order: tuple[Any, ...]) -> int:
    return order.index(value) if value in order else len(order)


def _choices(support: Support, drawn: list[ValidCall]) -> dict[Setting, list[Any]]:
    seen: dict[Setting, set[Any]] = {}
    for name, value in itertools.chain.from_iterable(settings_of(call).items() for call in drawn):
        seen.setdefault(name, set()).add(value)
    choices = {}
    for name, values in seen.items():
        if isinstance(name, Keyword):
            order: tuple[Any, ...] = LEFT_OUT, PASSED
        elif name in USUAL:
            order = USUAL[name]
        else:
            default = [call.defaults[name] for call in drawn[:1] if name in call.defaults]
            order = (*default, *mode_values(support.op, name))
        choices[name] = [v for _, _, v in sorted((_place(v, order), str(v), v) for v in values)]
    return choices


def _with_special_extremes(plain: list[ValidCall]) -> Iterator[ValidCall]:
    """In few random calls does NaN, or the infinity that loses to all else, decide a minimum or a maximum."""
    done: set[Hashable] = set()
    for call in plain:
        reduction, trace = call.plan.reduction, call.trace
        lands = np.flatnonzero(trace.destinations >= 0)
        if reduction.kind not in LOSING or kind(call.dtype) != "f" or not lands.size:
            continue
        # The last update of a cell that gets others too, or the cell itself.
        element = max(lands[::-1], key=lambda e: trace.counts[trace.destinations[e]])
        for name, array in call.data.items():
            variety = reduction, name, trace.counts.max() > 1
            cell = trace.destinations[element] if name == call.target_name else trace.source_of(element)
            if variety not in done and cell < array.size:
                spiked = array.copy()
                spiked.flat[cell] = np.nan
                done.add(variety)
                yield from filter(None, [call.edited({name: spiked})])
        if reduction not in done:
            done.add(reduction)
            losing = {name: np.full_like(array, LOSING[reduction.kind]) for name, array in call.data.items()}
            yield from filter(None, [call.edited(losing)])


def _coverage(call: ValidCall, mistakes: list[str]) -> tuple[frozenset[Hashable], frozenset[Hashable]]:
    """Each feature, setting and mistake, and each pair of the first two. An empty call hides the rest."""
    features = essential(features_of(call))
    settings = (item for item in settings_of(call).items() if not isinstance(item[0], Keyword))
    singles: set[Hashable] = {"empty"} if "empty" in features else {*features, *settings}
    pairs = frozenset(map(frozenset, itertools.product(singles, repeat=2)))
    reduction, trace = call.plan.reduction, call.trace
    if reduction.kind in LOSING and np.any(trace.flat_result[trace.counts > 0] == LOSING[reduction.kind]):
        # A kernel that starts from the most extreme finite number fails only here.
        singles.add(("infinite", reduction))
    return frozenset({*singles, *((name, reduction.kind) for name in mistakes)}), pairs


def exposes(call: ValidCall, mistake: str, however: Callable[[Iterable[bool]], bool] = any) -> bool:
    """Whether one of the common mistakes would fail the call, made in `any` or in `all` of its ways."""
    plans = list(MISTAKES[mistake].variants(call.plan)) if mistake in MISTAKES else []
    return bool(plans) and however(not explains(call.trace, execute(plan)) for plan in plans)
