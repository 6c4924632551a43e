"""Sort failing calls into distinct bugs. Where the outputs cannot tell, further calls do."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..features import essential, features_of, in_order
from ..valid_call import ValidCall
from .bad_indices import BadIndex
from .bugs import WRONG_NAN, Bug
from .outcomes import CallOutcome
from .search_space import USUAL, SearchSpace, Setting, exposes, settings_of
from .shrinking import OutOfBudget, Shrinker
from .values import refilled

# A call that fails this many more times in a row is taken to fail always.
REPEATS = 3
# Where a bug is flaky, a call that passes this many times in a row is taken to pass.
FLAKY_TRIES = 5
MOST_CALLS_TO_SHRINK_ONE = 400

Runner = Callable[[ValidCall, BadIndex | None], CallOutcome]


class Triage:
    """`bugs` is whole at every moment, so an audit that is interrupted can sort the rest and report it."""

    def __init__(self, run: Runner, space: SearchSpace, budget: int) -> None:
        self.bugs: list[Bug] = []
        self._run = run
        self._space = space
        self._left = budget
        self._reserve = 0
        self._evidence: dict[str, float] = {}
        self._placed: set[CallOutcome] = set()

    def sort(self, failed: Sequence[CallOutcome], passed: Sequence[ValidCall]) -> None:
        """Failures that look new come first, in case the budget runs out."""
        pro = Counter(cause for outcome in failed for cause in outcome.causes)
        contra = Counter(cause for call in passed for cause in self._space.exposed[call])
        self._evidence = {cause: n * n / (n + contra[cause]) for cause, n in pro.items()}
        waiting = [outcome for outcome in failed if outcome not in self._placed]
        waiting.sort(key=lambda o: (not o.causes, "empty" in features_of(o.call), o.call.size))
        doubtful = []
        for outcome in waiting:
            if not outcome.causes and self._suspect(outcome):
                doubtful.append(outcome)
            else:
                self._place(outcome)
        for outcome in doubtful:
            self._place(outcome)
        for bug in self.bugs:
            if 2 * bug.unexplained >= bug.count and not bug.is_about_nan:
                # In its smallest call, the bug only looks like a common mistake.
                bug.causes = ()

    def stop(self) -> None:
        """What is left to sort gets no further call."""
        self._left = 0

    def _place(self, outcome: CallOutcome) -> None:
        """A call may show several bugs. Each that is found is taken out of it, until it passes."""
        cleared: list[Bug] = []
        left: CallOutcome | None = outcome
        while left is not None:
            if known := next((b for b in self.bugs if b.looks_like(left) and b.is_set_off_by(left)), None):
                known.count += known not in cleared
                # An exception says nothing of the values that the call would have given.
                hides = left.error is not None and known not in cleared
                left = self._still_failing(left, known) if hides else None
                cleared.append(known)
                continue
            causes = self._ranked(left.causes)
            with contextlib.suppress(OutOfBudget):
                causes = self._confirmed(left)
            suspect = None if causes else self._suspect(left)
            bug = suspect or self._investigated(left, causes)
            left = None if causes or bug in cleared else self._still_failing(left, bug)
            cleared.append(bug)
            if suspect and left is None:
                bug.count += 1
                bug.unexplained += not outcome.causes
        self._placed.add(outcome)

    def _suspect(self, outcome: CallOutcome) -> Bug | None:
        return next((bug for bug in self.bugs if bug.is_set_off_by(outcome)), None)

    def _ranked(self, causes: tuple[str, ...]) -> tuple[str, ...]:
        """A rival of the true cause explains fewer failures, and would have failed calls that passed."""
        return tuple(sorted(causes, key=lambda cause: -self._evidence.get(cause, 0)))

    def _rerun(self, like: CallOutcome, call: ValidCall | None, tries: int = 1) -> CallOutcome | None:
        """The last of `tries` calls, or the first that fails. None if there is no such call."""
        if call is None or (like.bad_index and not like.bad_index.put_into(call)):
            return None
        for _ in range(tries):
            if self._left <= self._reserve:
                raise OutOfBudget
            self._left -= 1
            if (outcome := self._run(call, like.bad_index)).failed:
                break
        return outcome

    def _refills(self, outcome: CallOutcome, count: int) -> Iterator[CallOutcome]:
        """Like calls with other values."""
        calls = (self._space.conformed(refilled(outcome.call, self._space.rng)) for _ in range(count))
        return filter(None, (self._rerun(outcome, call) for call in calls))

    def _confirmed(
        self, outcome: CallOutcome, first: tuple[str, ...] = (), steady: bool = False
    ) -> tuple[str, ...]:
        """Its causes, but for those that fit only by chance. If the bug is `steady`, a pass tells too."""
        causes = tuple(dict.fromkeys([*first, *self._ranked(outcome.causes)]))
        for other in self._refills(outcome, 2 if causes else 0):
            if other.fails_like(outcome):
                causes = tuple(cause for cause in causes if cause in other.causes)
            elif other.status == "passed" and steady:
                causes = tuple(cause for cause in causes if not exposes(other.call, cause, however=all))
        return causes

    def _is_flaky(self, outcome: CallOutcome) -> bool:
        reruns = (self._rerun(outcome, outcome.call) for _ in range(REPEATS))
        return any(again and not again.failed for again in reruns)

    def _investigated(self, outcome: CallOutcome, causes: tuple[str, ...]) -> Bug:
        bug = Bug(outcome, causes)
        self.bugs.append(bug)
        # Half of what is left is kept for the bugs that come later.
        self._reserve = max(self._left // 2, self._left - MOST_CALLS_TO_SHRINK_ONE)
        with contextlib.suppress(OutOfBudget):
            bug.flaky = self._is_flaky(outcome)
            if not bug.flaky or sum(other.key == bug.key for other in self.bugs) == 1:
                self._shrink(bug)
        self._reserve = 0
        if bug.example is not outcome or bug.shrunk:
            with contextlib.suppress(OutOfBudget):
                bug.flaky = bug.flaky or self._is_flaky(bug.example)
                kept = bug.causes[:1]
                bug.causes = self._confirmed(bug.example, first=bug.causes, steady=not bug.flaky)
                if kept and kept != bug.causes[:1]:
                    # The cause was one of chance after all, and keeping it held the call back.
                    self._shrink(bug)
                # That a race did not show under a setting says too little.
                if not bug.flaky:
                    self._find_settings(bug, outcome)
        bug.causes = (WRONG_NAN,) if bug.is_about_nan else self._ranked(bug.causes)
        return bug

    def _shrink(self, bug: Bug) -> None:
        def fails(call: ValidCall) -> bool:
            new = self._rerun(bug.example, call, FLAKY_TRIES if bug.flaky else 1)
            if new and new.fails_like(bug.example) and (not bug.causes or bug.cause in new.causes):
                bug.example = new
                bug.causes = tuple(cause for cause in bug.causes if cause in new.causes)
            return bug.example is new

        Shrinker(bug.example.call, self._space, fails).shrink()
        bug.shrunk = True

    def _find_settings(self, bug: Bug, origin: CallOutcome) -> None:
        """The smallest call has such plain values that it may pass by chance, so others are tried too."""
        others = self._refills(bug.example, 2)
        witnesses = [*(o for o in others if o.fails_like(bug.example)), bug.example]
        for name, own in settings_of(bug.example.call).items():
            failing = {own, settings_of(origin.call).get(name, own)}
            passing: set[Any] = set()
            for value in self._space.choices.get(name, ()):
                if name in USUAL and len(failing) > 2 and not passing:
                    break
                if (
                    value not in failing
                    and (fails := self._fails_with(bug, witnesses, name, value)) is not None
                ):
                    (failing if fails else passing).add(value)
            if passing:
                bug.settings[name] = failing

    def _fails_with(self, bug: Bug, witnesses: list[CallOutcome], name: Setting, value: Any) -> bool | None:
        """None if no call could be made with that value."""
        fails = None
        for witness in witnesses:
            call = self._space.with_setting(witness.call, name, value)
            new = self._rerun(witness, call)
            if new and new.status != "unsupported":
                is_another = bug.causes and new.causes and bug.cause not in new.causes
                fails = new.fails_like(witness) and not is_another
                if fails or new.verdict is witness.verdict is None:
                    break
        return fails

    def _still_failing(self, outcome: CallOutcome, bug: Bug) -> CallOutcome | None:
        """The failure of a like call that does not set off the bug."""
        new = None
        with contextlib.suppress(OutOfBudget):
            new = self._rerun(outcome, next(filter(None, self._avoiding(outcome.call, bug)), None))
        return new if new and new.failed else None

    def _avoiding(self, call: ValidCall, bug: Bug) -> Iterator[ValidCall | None]:
        for name in in_order(essential(bug.features))[::-1]:
            yield self._space.conformed(call, [name])
        for setting, failing in bug.settings.items():
            passing = (value for value in self._space.choices[setting] if value not in failing)
            yield from (self._space.with_setting(call, setting, value) for value in passing)
