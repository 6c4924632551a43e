"""The course of an audit: small calls, then large ones, then bad indices."""

import itertools
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ...catalog import find
from ..features import essential, features_of
from ..support import read_count, read_support
from ..valid_call import ValidCall
from .bad_indices import BEFORE_THE_START, PAST_THE_END, WRAPS_AT_32_BITS, BadIndex, with_bad_indices
from .large import large_calls
from .last_call import LastCall, recorded
from .outcomes import CallOutcome, outcome_of
from .report import Report, Tally
from .search_space import SearchSpace
from .triage import Triage

# There is one large call, and one with a bad index, for this many small ones.
SMALL_FOR_EACH_OTHER = 10
MOST_UPDATES = 10_000_000
COUNTING = "{desc}: call {n} [{elapsed}{postfix}]"
COUNTING_UP_TO = "{desc}: {n}/{total} |{bar:20}| [{elapsed}<{remaining}{postfix}]"


def audit(
    function: Callable[..., Any],
    op: str | Callable[..., Any],
    *,
    dtypes: Iterable[Any] | None = None,
    index_dtypes: Iterable[Any] | None = None,
    modes: Mapping[str, Any] | None = None,
    opset: int | None = None,
    without: Iterable[str] = (),
    edges: bool = True,
    seed: int = 0,
    count: int = 200,
    max_updates: int = 1_000_000,
    bad_indices: bool = True,
    shrink: int = 2000,
    progress: bool = True,
) -> Report:
    """Call `function` as `op` is called, on NumPy arrays, and report each bug with a smallest call.

    It makes `count` small calls, a tenth as many with up to `max_updates` updates, a tenth as many with a bad
    index, and at most `shrink` more to shrink failures and tell them apart. The arguments from `dtypes` to
    `without` say what `function` supports, as they do for `cases`.
    """
    from tqdm import tqdm

    if not callable(function):
        raise TypeError(f"function is {function!r:.60}, which cannot be called. It comes before the op.")
    support = read_support(find(op), dtypes, index_dtypes, modes, opset, without)
    read_count("seed", seed)
    read_count("shrink", shrink)
    read_count("count", count, least=1)
    read_count("max_updates", max_updates, most=MOST_UPDATES)
    others = -(-count // SMALL_FOR_EACH_OTHER)
    bar = tqdm(
        desc=f"{support.op.name}, choosing calls", bar_format="{desc}", leave=False, disable=not progress
    )
    with recorded(function) as last, bar:
        run = Audit(last, SearchSpace(support, seed, edges, count), shrink, bar)
        try:
            run.small()
            run.large(max_updates, others if max_updates else 0)
            run.bad(others if bad_indices else 0)
            run.sort()
        except KeyboardInterrupt:
            bar.close()
            print(run.report(interrupted=True), file=sys.stderr)
            raise
    return run.report()


class Audit:
    def __init__(self, function: LastCall, space: SearchSpace, budget: int, bar: Any) -> None:
        self._function = function
        self._space = space
        self._bar = bar
        self._triage = Triage(self._outcome, space, budget)
        self._tally = Tally()
        self._passed: list[ValidCall] = []
        self._failed: list[CallOutcome] = []

    def small(self) -> None:
        self._begin("small calls", len(self._space.calls))
        self._passed = [call for call in self._space.calls if self._run("small", call).status == "passed"]

    def large(self, most: int, count: int) -> None:
        self._begin("large calls", count)
        for call in large_calls(self._passed, self._space, most, count):
            self._run("large", call)

    def bad(self, count: int) -> None:
        """An index far out of range goes only to a function that checks: it might crash any other."""
        self._begin("bad indices", count)
        declined = self._space.support.without
        if "out-of-range-index" in declined:
            return
        sides = [PAST_THE_END] if "negative-index" in declined else [PAST_THE_END, BEFORE_THE_START]
        plainest = sorted(self._passed, key=lambda call: len(essential(features_of(call))) > 4)
        near = itertools.islice(with_bad_indices(plainest, sides), count - count // 5)
        if Counter(self._run("bad", *pair).status for pair in near).keys() == {"passed"}:
            for pair in itertools.islice(with_bad_indices(plainest, [WRAPS_AT_32_BITS]), count // 5):
                self._run("bad", *pair)

    def sort(self) -> None:
        self._begin("shrinking", None)
        self._triage.sort(self._failed, self._passed)

    def report(self, interrupted: bool = False) -> Report:
        if interrupted:
            self._triage.stop()
            self._triage.sort(self._failed, self._passed)
        return Report(self._triage.bugs, self._space, self._tally, interrupted)

    def _begin(self, stage: str, total: int | None) -> None:
        self._bar.set_description_str(f"{self._space.support.op.name}, {stage}", refresh=False)
        self._bar.total = total
        self._bar.bar_format = COUNTING if total is None else COUNTING_UP_TO
        self._bar.reset()

    def _outcome(self, call: ValidCall, bad_index: BadIndex | None) -> CallOutcome:
        outcome = outcome_of(self._function, call, bad_index)
        self._bar.update()
        return outcome

    def _run(self, stage: str, call: ValidCall, bad_index: BadIndex | None = None) -> CallOutcome:
        outcome = self._outcome(call, bad_index)
        self._tally.add(stage, outcome)
        if outcome.failed:
            self._failed.append(outcome)
            self._bar.set_postfix_str(f"{len(self._failed):,} failed", refresh=False)
        return outcome
