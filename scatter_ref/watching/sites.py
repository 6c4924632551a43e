"""What a watch keeps. It grows with the lines of the program, and not with the calls."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..explanation import Explanation
from ..findings import Finding
from .excuses import UNSEEN, Excuses
from .keeping import Example
from .places import Line, Location
from .repeats import Repeat

# It is called only if the example will be kept.
MakeExample = Callable[[], Example] | None


class Site:
    """The calls of one op from one line."""

    def __init__(self, place: Location, op: str, example: Example) -> None:
        self.place, self.op = place, op
        self.calls = 0
        self.findings: list[Finding] = []
        """The first of each kind."""
        self.notes: list[Finding] = []
        self.calls_with: Counter[str] = Counter()
        """How many calls had each kind of finding."""
        self.calls_with_note: Counter[str] = Counter()
        self.excused: dict[str, bool] = {}
        """For each kind that has come up, whether the user has excused it here."""
        self._example = example

    @property
    def file(self) -> str:
        return self.place.at.file

    @property
    def line(self) -> int:
        return self.place.at.line

    @property
    def caller(self) -> Line | None:
        return self.place.caller

    @property
    def within(self) -> str:
        return self.place.within

    @property
    def example(self) -> Explanation:
        """The first call with a finding, or else the first call. Of a large call it is an excerpt."""
        return self._example.explanation

    @property
    def example_note(self) -> str:
        return self._example.note

    def calls_having(self, finding: Finding) -> int:
        return (self.calls_with_note if finding.is_note else self.calls_with)[finding.kind]

    def add(self, finding: Finding, example: MakeExample, times: int) -> None:
        kept, calls = (
            (self.notes, self.calls_with_note) if finding.is_note else (self.findings, self.calls_with)
        )
        if finding.kind not in calls:
            if example and self.calls > 1 and not kept and not finding.is_note:
                self._example = example()
            kept.append(replace(finding, where=str(self.place)))
        calls[finding.kind] += times

    def __repr__(self) -> str:
        return f"<{self.op} at {self.place}: calls={self.calls}, findings={list(self.calls_with)}>"


class Unseen(NamedTuple):
    """Something that may have scattered, and was not examined."""

    what: str
    where: str

    def __str__(self) -> str:
        return f"{self.where}: {self.what}" if self.where else self.what


class Record:
    """The sites of one watch, and what it could not see."""

    def __init__(self, check_all: bool, excuses: Excuses) -> None:
        self.check_all, self._excuses = check_all, excuses
        self.sites: dict[tuple[object, str], Site] = {}
        self.unseen: dict[tuple[object, str], Unseen] = {}
        self.excused: dict[tuple[object, str], Finding | Unseen] = {}
        self.repeats: dict[tuple[Location, str], Repeat] = {}
        self._lock = threading.RLock()

    def site(self, place: Location, op: str) -> Site | None:
        return self.sites.get((place.key, op))

    def add(
        self, place: Location, op: str, findings: Sequence[Finding], calls: int, example: MakeExample
    ) -> None:
        with self._lock:
            if example and not self.site(place, op):
                self.sites[place.key, op] = Site(place, op, example())
            if site := self.site(place, op):
                site.calls += calls
                for finding in findings:
                    self._file(site, finding, example, max(calls, 1))

    def _file(self, site: Site, finding: Finding, example: MakeExample, times: int) -> None:
        if finding.kind not in site.excused:
            site.excused[finding.kind] = self._excuses.cover(site.place, finding.kind)
        if not site.excused[finding.kind]:
            site.add(finding, example, times)
        elif not finding.is_note and (site, finding.kind) not in self.excused:
            self.excused[site, finding.kind] = replace(finding, where=str(site.place))

    def miss(self, what: str, place: Location | None, detail: str) -> None:
        """Only the first `detail` is kept, because each call may have another."""
        key = place and place.key, what
        if key not in self.unseen and key not in self.excused:
            unseen = Unseen(f"{what}: {detail}" if detail else what, str(place or ""))
            if self._excuses.cover(place, UNSEEN, unseen.what):
                self.excused[key] = unseen
            else:
                self.unseen[key] = unseen


# The records of the watches that are open. With none, every hook passes its call straight on.
OPEN: list[Record] = []


def count_calls(
    place: Location, op: str, findings: Sequence[Finding], calls: int = 1, example: MakeExample = None
) -> None:
    """A site's first call needs an `example`. With 0 `calls`, the findings are of one that was counted."""
    for record in list(OPEN):
        record.add(place, op, findings, calls, example)


def miss(what: str, place: Location | None = None, detail: str = "") -> None:
    for record in list(OPEN):
        record.miss(what, place, detail)
