"""One bug: its smallest failing call, and what a call must have to show it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from ...checking.mistakes import wrong_nan
from ...core.literals import spell
from ...core.rules import listed
from ...words.numbers import counted
from ..features import essential, features_of, in_order, in_words
from .outcomes import WRONG_VALUES, CallOutcome
from .search_space import USUAL, SearchSpace, Setting, settings_of
from .values import LARGE

# A call that cannot be cut below this many updates or cells fails for its size.
SIZE_MATTERS = 30
WRONG_NAN = wrong_nan.name
NEED_SEVERAL_AXES = {"other-axis", "several-indices", "smaller-index", "varying-index"}


@dataclass(eq=False)
class Bug:
    """`causes` are the common mistakes that explained it on more than one set of values.

    `settings` has the values that fail, of each setting for which some value passes.
    `needless` are features of the example that another call with this bug lacks.
    Of the `count` calls that show it, no common mistake gives the output of the `unexplained` ones.
    """

    example: CallOutcome
    causes: tuple[str, ...]
    settings: dict[Setting, set[Any]] = field(default_factory=dict)
    needless: frozenset[str] = frozenset()
    count: int = 1
    unexplained: int = 0
    flaky: bool = False
    shrunk: bool = False

    @property
    def key(self) -> Hashable:
        """Bugs with one key are reported as one."""
        kind = self.example.kind
        # A large call can lose a race every time.
        if self.flaky or (not self.shrunk and _extent(self.example) > LARGE):
            return kind, "race"
        if not self.shrunk:
            return kind, self.cause
        features, needs_size = in_order(essential(self.features)), bool(self.least_size)
        if self.causes:
            # The features of shape come first, and the later ones vary with how the call is spelt.
            return kind, self.cause, features[:1], needs_size
        # Shrinking ends at the most usual reduction that fails.
        return kind, self.cause, features, needs_size, self.example.call.plan.reduction.kind

    @property
    def features(self) -> frozenset[str]:
        return features_of(self.example.call)

    @property
    def cause(self) -> str:
        return self.causes[0] if self.causes else self.example.symptom

    @property
    def least_size(self) -> int:
        size = _extent(self.example)
        return size if self.shrunk and size > SIZE_MATTERS else 0

    @property
    def is_about_nan(self) -> bool:
        """In one cell, a lost NaN looks like many mistakes, but none of them would need a NaN."""
        is_extreme = self.example.call.plan.reduction.kind in ("min", "max")
        return self.shrunk and is_extreme and "nan" in self.features and self.example.symptom == WRONG_VALUES

    def is_set_off_by(self, outcome: CallOutcome) -> bool:
        own = settings_of(outcome.call)
        is_in_settings = all(name not in own or own[name] in values for name, values in self.settings.items())
        return is_in_settings and self._has_its_features(outcome)

    def looks_like(self, outcome: CallOutcome) -> bool:
        """Whether it has this bug's features, and its cause or its error."""
        same_error = outcome.error is not None and outcome.error_words == self.example.error_words
        is_plain = self.cause in outcome.causes or same_error or bool(outcome.bad_index)
        return is_plain and self._has_its_features(outcome)

    def trigger(self, space: SearchSpace) -> str:
        """Empty if the call needs nothing in particular."""
        call, bad_index = self.example.call, self.example.bad_index
        parts = [bad_index.side] if bad_index else []
        parts += [in_words(name, call) for name in self.named_features(space)]
        if self.least_size:
            unit = "read" if call.plan.is_gather else "update"
            parts.append(
                counted(self.least_size, unit if self.least_size == call.plan.address.size else "cell")
            )
        for name, failing in self.settings.items():
            choices = space.choices[name]
            if passing := [value for value in choices if value not in failing]:
                parts.append(
                    _setting_in_words(name, [value for value in choices if value in failing], passing)
                )
        return ", ".join(parts)

    def named_features(self, space: SearchSpace) -> tuple[str, ...]:
        """An incidental feature is worth naming only where nothing else says what is wrong."""
        features = self.features - self.needless - space.unavoidable
        if features & NEED_SEVERAL_AXES:
            features -= {"several-axes"}
        is_plain = self.causes or essential(features) or self.least_size or self.example.bad_index
        return in_order(essential(features) if is_plain else features)

    def _has_its_features(self, outcome: CallOutcome) -> bool:
        return (
            outcome.fails_like(self.example)
            and essential(self.features) <= features_of(outcome.call)
            and _extent(outcome) >= self.least_size
        )


def distinct(bugs: Iterable[Bug]) -> list[Bug]:
    """The simplest for each key, with the calls of all."""
    ordered = sorted(
        bugs, key=lambda bug: (not bug.shrunk, len(essential(bug.features)), bug.example.call.size)
    )
    groups: dict[Hashable, list[Bug]] = {}
    for bug in ordered:
        # A simpler bug that was found later may account for this one.
        alike = (other for other in ordered if other.cause in (bug.cause, *bug.causes))
        simplest = next(other for other in alike if other is bug or other.looks_like(bug.example))
        groups.setdefault(simplest.key, []).append(bug)
    return list(map(_as_one, groups.values()))


def _as_one(group: list[Bug]) -> Bug:
    """A setting may have passed one small call by chance, and failed another."""
    settings = {
        name: set[Any]().union(*(bug.settings[name] for bug in group))
        for name in group[0].settings
        if all(name in bug.settings for bug in group)
    }
    needless = frozenset[str]().union(*(group[0].features - bug.features for bug in group))
    count, flaky = sum(bug.count for bug in group), any(bug.flaky for bug in group)
    return replace(group[0], settings=settings, needless=needless, count=count, flaky=flaky)


def _extent(outcome: CallOutcome) -> int:
    return max(outcome.call.plan.address.size, outcome.call.plan.target.size)


def _setting_in_words(name: Setting, failing: list[Any], passing: list[Any]) -> str:
    is_most = len(failing) > max(len(passing), 2)
    is_mode = isinstance(name, str) and name not in USUAL
    values = listed([spell(v) if is_mode else v for v in (passing if is_most else failing)])
    return f"{name} other than {values}" if is_most else f"{name}{'=' if is_mode else ' '}{values}"
