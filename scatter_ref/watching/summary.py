"""What watches have seen, as text and numbers alone, so that several can be sent and added up."""

from collections import Counter
from typing import Any, NamedTuple

from .seen import Seen
from .source_files import source_of


class Item(NamedTuple):
    """The first finding or note of one kind at one site. `was_raised` if the framework told the program."""

    where: str
    op: str
    kind: str
    is_note: bool
    calls: int
    sentence: str
    mend: str
    was_raised: bool
    source: str


def as_data(seen: Seen) -> list[Any]:
    """Plain lists, which xdist can send."""
    calls, items = [], []
    for site in seen.sites:
        calls.append([str(site.place), site.op, site.calls])
        for found in (*site.findings, *site.notes):
            key = found.where, site.op, found.kind, found.is_note
            texts = found.sentence, found.mend, found.was_raised, source_of(site.place.at)[1]
            items.append([*key, site.calls_having(found), *texts])
    excused = [f"{each.where}: {getattr(each, 'kind', None) or each}" for each in seen.excused]
    return [calls, items, list(map(str, seen.unseen)), excused, seen.scope]


class Summary:
    """`calls` counts by location and op."""

    def __init__(self, *watches: Seen) -> None:
        self.calls: Counter[tuple[str, ...]] = Counter()
        self.items: dict[tuple[Any, ...], Item] = {}
        self.unseen: dict[str, None] = {}
        self.excused: dict[str, None] = {}
        self.scope = ""
        for seen in watches:
            self.add(*as_data(seen))

    def add(
        self, calls: list[Any], items: list[Any], unseen: list[str], excused: list[str], scope: str
    ) -> None:
        for where, op, count in calls:
            self.calls[where, op] += count
        for item in map(Item._make, items):
            first = self.items.get(item[:4])
            self.items[item[:4]] = first._replace(calls=first.calls + item.calls) if first else item
        self.unseen |= dict.fromkeys(unseen)
        self.excused |= dict.fromkeys(excused)
        self.scope = max(self.scope, scope, key=len)

    @property
    def findings(self) -> list[Item]:
        return [item for item in self.items.values() if not item.is_note]

    @property
    def notes(self) -> list[Item]:
        return [item for item in self.items.values() if item.is_note]
