"""What a run of one audit file found, kept in `recorded/` so that the site and the tests need no software."""

import functools
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, Self

from conformance.recording import decode, encode
from scatter_ref.checking import Verdict
from scatter_ref.testing import Case, Failure

FOLDER = Path(__file__).parent / "recorded"
# A race needs a call too large to keep.
MOST_CHARACTERS = 2000


@dataclass(frozen=True)
class Seen:
    """A failure as JSON. `call` and `actual` are encoded, or None if large. `reason` is the audit's own."""

    op: str
    end: Literal["wrong", "raised", "unchecked"]
    cause: str
    trigger: str
    features: list[str]
    excerpt: str
    reason: str
    call: Any
    actual: str | None
    error: str | None

    @classmethod
    def of(cls, failure: Failure) -> Self:
        call, actual = encode(failure.case.call), encode(failure.actual)
        if len(json.dumps(call)) > MOST_CHARACTERS:
            call = actual = None
        error = failure.error and " ".join(f"{type(failure.error).__name__}: {failure.error}".split())
        end = "raised" if error else "unchecked" if failure.verdict is None else "wrong"
        words = failure.cause, failure.trigger, list(failure.features), failure.excerpt, failure.reason
        return cls(failure.case.op, end, *words, call, actual, error)

    @property
    def case(self) -> Case:
        return Case(self.cause, (), decode(self.call))

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(self.case.arguments) if self.call else {}

    @property
    def verdict(self) -> Verdict:
        return self.case.check(decode(self.actual))

    def has(self, *features: str, **arguments: object) -> bool:
        given = self.arguments
        return set(features) <= set(self.features) and all(given.get(k) == v for k, v in arguments.items())


@dataclass(frozen=True)
class Record:
    """`calls` counts each op's calls by how they ended. `confirmations` has each script's two answers."""

    versions: dict[str, str]
    calls: dict[str, dict[str, int]]
    failures: list[Seen]
    confirmations: dict[str, dict[str, str]]

    def save(self, name: str) -> None:
        (FOLDER / f"{name}.json").write_text(json.dumps(asdict(self), indent=1) + "\n", "utf-8")


@functools.cache
def load(name: str) -> Record:
    fields = json.loads((FOLDER / f"{name}.json").read_text("utf-8"))
    return Record(**fields | {"failures": [Seen(**seen) for seen in fields["failures"]]})
