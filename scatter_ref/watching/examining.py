"""Examine one real call.

Every call gets the findings, which cost about as much as sorting its index. Only a site's first calls are
run on the reference, and arrays are copied only where a finding or an example may need them.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..backends.engine import check_bounds
from ..catalog import OPS
from ..catalog.call import Call
from ..core.arrays import Array, Shape
from ..core.bounds import index_in_range
from ..core.rows import Rows
from ..core.rules import ScatterError
from ..findings import Finding, findings_before, may_round, refused, rounding
from .devices import with_index_on_host
from .keeping import Example, before_writing, example_of
from .places import Location, here
from .reference import Reference
from .repeats import Repeat
from .sites import OPEN, count_calls, miss
from .source import statement_at

T = TypeVar("T")

CHECKED_CALLS = 3
LONGEST_ERROR = 300
_USERS_CHOICES = ("wrapped", "start-value", "overflow", "truncated", "unused")
_NO_ERROR = "The framework raised no error."


class CannotSee(Exception):
    """A hook cannot read a call. The message names what went unseen."""


class Told(NamedTuple):
    """A call as the user wrote it, and the one that the framework `ran`, whose output can be checked."""

    call: Call
    ran: Call


def call_of(op: str, /, *args: Any, **kwargs: Any) -> Call:
    if op not in OPS:
        raise CannotSee(f"{op}, which scatter-ref does not know")
    return Call(op, args, kwargs)


class _Thread(threading.local):
    is_inside_a_call = False


_thread = _Thread()


def is_watching() -> bool:
    return bool(OPEN) and not _thread.is_inside_a_call


@contextmanager
def unwatched() -> Iterator[None]:
    """For the calls that we make ourselves."""
    before, _thread.is_inside_a_call = _thread.is_inside_a_call, True
    try:
        yield
    finally:
        _thread.is_inside_a_call = before


@contextmanager
def harmless(place: Location | None) -> Iterator[None]:
    """Nothing that goes wrong in our own work reaches the program."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Exception as error:
        # From Python 3.12 its frames would form a cycle, and keep the program's arrays alive.
        error.__traceback__ = None
        if isinstance(error, CannotSee):
            miss(str(error), place)
        else:
            miss("a call on which scatter-ref itself failed", place, error_text(error))


def observe(
    run: Callable[[], T],
    read: Callable[[], Call | Told | None],
    output: Callable[[T], Array],
    *,
    in_place: bool,
    locate: Callable[[], Location] = here,
    on_gpu: str = "",
    late_error: str = "",
    then: Callable[[Call, Location, list[Finding], Rows | None], None] | None = None,
) -> T:
    """Give what `run` gives. `read` gives its call on arrays, or None if there is nothing to examine.

    The scatters that `run` makes on its way are part of this one, and are not counted again. `late_error`
    is what to say if a bad index raises nothing yet. `then` gets what is known before the call runs.
    """
    if not is_watching():
        return run()
    _thread.is_inside_a_call = True
    try:
        place, examination = locate(), None
        with harmless(place):
            call = read()
            if call and not _is_repeat(call, place, then):
                examination = Examination(call, place, in_place=in_place)
                if then and not examination.error:
                    then(examination.call, place, examination.findings, examination.rows)
        try:
            result = run()
        except Exception as error:
            if examination:
                with harmless(place):
                    examination.raised(error, on_gpu)
            raise
        if examination:
            with harmless(place):
                examination.returned(lambda: output(result), late_error)
        return result
    finally:
        _thread.is_inside_a_call = False


def observe_read(
    run: Callable[[], T], read: Callable[[], Call | None], locate: Callable[[], Location] = here
) -> T:
    """For a read that raises an error at a bad index. It is examined only then."""
    try:
        return run()
    except Exception as error:
        failed_read(error, read, locate)
        raise


def failed_read(
    error: Exception, read: Callable[[], Call | None], locate: Callable[[], Location] = here
) -> None:
    if is_watching():
        # The program has its error, so nothing is lost if we cannot add to it.
        with harmless(place := locate()), contextlib.suppress(CannotSee):
            if (call := read()) and (examination := Examination(call, place)).error:
                examination.raised(error)


def _is_repeat(call: Call | Told, place: Location, then: Callable[..., None] | None) -> bool:
    """Count a call whose findings are known without an examination."""
    call = call.call if isinstance(call, Told) else call
    repeats = [record.repeats.get((place, call.op)) for record in OPEN]
    repeat = repeats[0] if all(repeats) else None
    if not repeat or (findings := repeat.findings(call)) is None:
        return False
    count_calls(place, call.op, findings)
    if then:
        then(call.written_as(repeat.statement), place, findings, None)
    return True


class Examination:
    """Made before a call that writes `in_place`, or at any time for another, and then told how it ended."""

    def __init__(self, call: Call | Told, place: Location, in_place: bool = False) -> None:
        self.call, ran = call if isinstance(call, Told) else (call, call)
        self.call = self.call.written_as(statement_at(place, self.call))
        self.place, self.records = place, list(OPEN)
        sites = [record.site(place, self.call.op) for record in self.records]
        is_first, is_clean = None in sites, any(site and not site.findings for site in sites)
        self.error: ScatterError | None = None
        self.reference: Reference | None = None
        self.example: Example | None = None
        self.repeat: Repeat | None = None
        self.may_round = False
        self.filed: list[Finding] | None = None
        plan = None
        try:
            plan = with_index_on_host(self.call.plan)
            with self.call.declared.refusals():
                check_bounds(plan)
        except ScatterError as error:
            self.error = error.detached()
            if is_first or is_clean:
                self.example = example_of(self.call, Rows.of(plan) if plan else None, [refused(self.error)])
            return
        self.rows = Rows.of(plan)
        self.findings = findings_before(self.call, self.rows)
        if plan.is_gather:
            return
        if place.is_autograds:
            self.findings = [finding for finding in self.findings if finding.kind not in _USERS_CHOICES]
        check_all = any(record.check_all for record in self.records)
        if check_all or any(site is None or site.calls < CHECKED_CALLS for site in sites):
            self.reference = Reference(ran, is_whole=check_all)
        self.may_round = may_round(self.rows)
        if not (self.reference or self.may_round):
            self.repeat = Repeat.of(self.call, self.rows, self.findings)
        is_example = is_clean and (self.reference or not all(finding.is_note for finding in self.findings))
        if in_place and (is_first or is_example or self.may_round):
            self.call, self.rows = before_writing(self.call, self.rows)

    def returned(
        self, read: Callable[[], Array | None], late_error: str = "", is_compiled: bool = False
    ) -> None:
        """The output is `read` only if it is needed. A compiler may round in other places."""
        if self.error and self.error.rule == index_in_range.id:
            return self._refuse(self.error, late_error or _NO_ERROR)
        if self.error:
            return miss("a call that scatter-ref does not support", self.place, str(self.error))
        plan = self.rows.plan
        if not (self.reference or self.may_round) or (output := read()) is None:
            # A read counts only where there is something to say.
            return self._file(self.findings) if self.findings or not plan.is_gather else None
        expected: tuple[Shape, Any] = plan.result_shape, plan.dtypes[2]
        if (output.shape, output.dtype) != expected:
            detail = f"it is {output.dtype} {output.shape}, not {expected[1]} {expected[0]}"
            miss(f"a result of {self.call.op} that scatter-ref cannot check", self.place, detail)
            return self._file(self.findings)
        rounded = rounding(self.call, self.rows, output) if self.may_round else ()
        wrong = self.reference.findings(output, self.place, is_compiled) if self.reference else ()
        return self._file([*self.findings, *rounded, *wrong])

    def raised(self, error: Exception, on_gpu: str = "") -> None:
        """`on_gpu` is what the framework's docs say that a GPU does with an index that is out of range."""
        if self.error is None:
            miss(
                f"a call of {self.call.op} that raised an error which scatter-ref cannot explain",
                self.place,
                error_text(error),
            )
            return
        remarks = [on_gpu] if on_gpu and self.error.rule == index_in_range.id else []
        self._refuse(self.error, quoted(error), *remarks, was_raised=True)

    def _refuse(self, error: ScatterError, *remarks: str, was_raised: bool = False) -> None:
        finding = refused(error)
        self._file([replace(finding, sentence=" ".join([finding.sentence, *remarks]), was_raised=was_raised)])

    def _file(self, findings: list[Finding]) -> None:
        def example() -> Example:
            return self.example or example_of(self.call, None if self.error else self.rows, findings)

        # That the output was wrong says nothing of the calls that resemble this one.
        self.filed = [finding for finding in findings if finding.kind != "wrong-result"]
        for record in self.records:
            record.add(self.place, self.call.op, findings, 1, example)
            if self.repeat:
                record.repeats[self.place, self.call.op] = self.repeat


def report(call: Call, place: Location, finding: Finding) -> None:
    """Count a call that is not examined, with what its hook has found."""
    count_calls(place, call.op, [finding], example=lambda: example_of(call))


def error_text(error: BaseException) -> str:
    text = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(".")
    return text if len(text) <= LONGEST_ERROR else f"{text[:LONGEST_ERROR]}…"


def quoted(error: BaseException) -> str:
    return f"The framework says “{error_text(error)}”."


def require_bfloat16() -> None:
    try:
        import ml_dtypes  # noqa: F401
    except ImportError:
        raise CannotSee("a scatter in bfloat16; to see it, install ml_dtypes") from None
