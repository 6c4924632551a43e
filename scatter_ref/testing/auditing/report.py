"""What an audit found, as data and as text."""

import textwrap
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from ...catalog import OPS
from ...core.rules import ScatterError, listed
from ...explanation import Explanation
from ...words.numbers import counted
from ..case import Case
from . import notebook
from .bugs import Bug, distinct
from .excerpts import excerpt
from .outcomes import CHANGED, NO_RESULT, NOT_WRITTEN, CallOutcome
from .search_space import SearchSpace

MOST_DETAILS = 4
MOST_CHARACTERS_OF_ERROR = 400
# Past this, writing out a call takes seconds, and no one would read it.
MOST_VALUES_SHOWN = 100_000


class Failure:
    """One bug. `case` is its smallest failing call, unless the budget ran out before it was `shrunk`."""

    def __init__(self, bug: Bug, number: int, space: SearchSpace, proofs: int) -> None:
        example = bug.example
        # Wrong values can be right by chance, but an error that needs nothing would let no call pass.
        is_general = proofs <= (0 if example.error else bug.count)
        self.cause = bug.cause
        self.trigger = bug.trigger(space) or ("any call" if is_general else "some calls")
        self.features = bug.named_features(space)
        self.case = Case(f"{example.made.op.replace('.', '_')}_failure_{number}", bug.causes, example.made)
        self.verdict = example.verdict
        self.actual = None if self.verdict is None else self.verdict.actual
        self.error = example.error
        self.count = bug.count
        self.flaky = bug.flaky
        self.shrunk = bug.shrunk
        self._changed = example.changed
        if self.verdict is not None and example.causes:
            # The audit has seen which mistakes fit this output only by chance.
            self.verdict.causes = (*self.verdict.causes[: -len(example.causes)], *bug.causes)

    @cached_property
    def text(self) -> str:
        """The call as call text."""
        return self.case.call.text()

    @property
    def label(self) -> str:
        return f"raised {type(self.error).__name__}" if self.error and self.cause != NO_RESULT else self.cause

    @property
    def reason(self) -> str:
        if self.verdict is not None:
            lines = [str(self.verdict)]
        elif self.cause == CHANGED:
            lines = [f"The result is right, but the function changed {listed(self._changed, 'and')}."]
        elif self.cause == NOT_WRITTEN:
            target = self.case.call.declared.entry.names.target
            lines = [
                f"The result is right, but the function did not write it into {target}, as the op does.",
                f"If it works on a copy, such as one on a GPU, end it with {target}[...] = result.",
            ]
        elif self.cause == NO_RESULT and isinstance(self.error, ScatterError):
            lines = [f"The function returned no array: {self.error.fault.detail}."]
        elif self.error is not None:
            lines = [f"The call is valid, but the function raised {_brief(self.error)}"]
        else:
            refusal = Explanation(self.case.call).error
            lines = [f"The function should have raised an error: {refusal and refusal.fault.detail}."]
        if self.flaky:
            lines.append("The same call also passed, so this may be a data race.")
        if not self.shrunk:
            lines.append("The search for a smaller failing call reached its limit. Pass a larger shrink=.")
        return "\n".join(lines)

    @property
    def excerpt(self) -> str:
        """`text`, or where that is too long to read, the call with the shapes of its arrays."""
        return excerpt(self.case.call, MOST_VALUES_SHOWN, "The values are in failure.case and failure.text.")

    def __str__(self) -> str:
        call, reason = textwrap.indent(self.excerpt, "    "), textwrap.indent(self.reason, "  ")
        return f"{self.label}: {self.trigger}\n\n{call}\n\n{reason}"

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return notebook.framed(self._section("", is_open=True))

    def _section(self, number: str, is_open: bool) -> str:
        drawable = Explanation(self.case.call) if self.verdict is None else self.verdict
        return notebook.section(
            number + self.label, self.trigger, self.excerpt, self.reason, drawable, is_open
        )


@dataclass
class Tally:
    """The calls of an audit, other than those for shrinking. A call that moves no value proves nothing."""

    statuses: Counter[str] = field(default_factory=Counter)
    stages: Counter[str] = field(default_factory=Counter)
    proofs: int = 0
    most_updates: int = 0
    first_declined: Exception | None = None
    other_place: bool = False

    def add(self, stage: str, outcome: CallOutcome) -> None:
        self.statuses[outcome.status] += 1
        self.stages[stage] += 1
        self.other_place |= outcome.other_place
        updates = outcome.call.plan.address.size
        self.proofs += outcome.status == "passed" and not outcome.bad_index and updates > 0
        if stage == "large":
            self.most_updates = max(self.most_updates, updates)
        if outcome.status == "unsupported":
            self.first_declined = self.first_declined or outcome.error


class Report:
    """True if no call failed and some passed. Print it, or let a notebook draw it."""

    def __init__(self, bugs: list[Bug], space: SearchSpace, tally: Tally, interrupted: bool) -> None:
        ordered = sorted(distinct(bugs), key=lambda bug: (bool(bug.example.bad_index), -bug.count))
        self.op = space.support.op.name
        self.failures = [Failure(bug, number, space, tally.proofs) for number, bug in enumerate(ordered, 1)]
        self.passed = tally.statuses["passed"]
        self.failed = tally.statuses["failed"]
        self.unsupported = tally.statuses["unsupported"]
        self.inconclusive = tally.statuses["inconclusive"]
        self._tally = tally
        self._interrupted = interrupted

    def __bool__(self) -> bool:
        return not self.failed and self._tally.proofs > 0 and not self._interrupted

    @property
    def headline(self) -> str:
        found = counted(len(self.failures), "bug") if self.failures else "no bugs"
        if self._interrupted:
            return f"{self.op}: interrupted, with {found} found so far."
        if not self and not self.failures:
            return f"{self.op}: nothing was tested, because no call with any data passed."
        return f"{self.op}: {found} found."

    @property
    def rows(self) -> list[tuple[str, str, str, str]]:
        rows = [
            (str(n), failure.label + " (flaky)" * failure.flaky, failure.trigger, f"{failure.count:,}")
            for n, failure in enumerate(self.failures, 1)
        ]
        return [("", "cause", "trigger", "calls"), *rows] if rows else []

    @property
    def coverage(self) -> list[str]:
        tally = self._tally
        large = f"{tally.stages['large']:,} large (up to {counted(tally.most_updates, 'update')})"
        stages = [
            f"{tally.stages['small']:,} small",
            large if tally.stages["large"] else "none large",
            f"{tally.stages['bad'] or 'none'} with a bad index",
        ]
        statuses = ("passed", "failed", "unsupported", "inconclusive")
        counts = [f"{tally.statuses[status]:,} {status}" for status in statuses if tally.statuses[status]]
        lines = [
            f"Calls: {listed(stages, 'and')}.",
            *([f"Of these, {listed(counts, 'and')}."] if counts else []),
        ]
        if sum(failure.count for failure in self.failures) > self.failed:
            lines.append("A call that hits several bugs is counted in the row of each.")
        if tally.other_place:
            op = OPS[self.op]
            lines.append(
                "The function returned new tensors, so whether it works in place was not tested."
                if op.in_place
                else f"The function wrote its result into {op.entry.names.target}, but the op returns a copy."
            )
        if self.inconclusive:
            lines.append("An inconclusive result is legal, but rounding could hide a lost update in it.")
        if self.unsupported and tally.first_declined:
            lines.append(f"The first unsupported call raised {_brief(tally.first_declined)}")
        return lines

    def __str__(self) -> str:
        rows = self.rows
        a, b, c, d = (max((len(row[n]) for row in rows), default=0) for n in range(4))
        table = [f"{row[0]:>{a}}  {row[1]:{b}}  {row[2]:{c}}  {row[3]:>{d}}" for row in rows]
        details = [f"{number}. {failure}" for number, failure in enumerate(self.failures[:MOST_DETAILS], 1)]
        if len(self.failures) > MOST_DETAILS:
            details.append(f"To see the rest, print each of report.failures[{MOST_DETAILS}:].")
        return "\n\n".join(
            filter(None, [self.headline, "\n".join(table), "\n".join(self.coverage), *details])
        )

    __repr__ = __str__

    def _repr_html_(self) -> str:
        sections = (failure._section(f"{n}. ", n == 1) for n, failure in enumerate(self.failures, 1))
        return notebook.framed(notebook.summary(self.headline, self.rows, self.coverage) + "".join(sections))


def _brief(error: Exception) -> str:
    message = textwrap.shorten(str(error), MOST_CHARACTERS_OF_ERROR, placeholder=" …")
    return f"{type(error).__name__}: {message}" if message else f"{type(error).__name__}."
