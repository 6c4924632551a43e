"""`pytest --scatter-watch`: one watch for each test, and one summary."""

import contextlib
from collections.abc import Generator
from typing import Any

import pytest

from . import hooks
from .excuses import BadSettings, Excuses
from .session import Watch
from .summary import Summary, as_data
from .table import finding_paragraphs, table


class Plugin:
    def __init__(self, config: pytest.Config) -> None:
        try:
            self._excuses = Excuses(config.rootpath)
        except BadSettings as error:
            raise pytest.UsageError(str(error)) from None
        self._summary, self._hooks = Summary(), contextlib.ExitStack()
        self._open: Watch | None = None
        self._unsent: list[list[Any]] = []

    def _next_watch(self) -> Summary:
        """What the last watch saw. One is always open, so that the hooks stay and all is traced with them."""
        last, self._open = self._open, Watch(sees_numpy=True, excuses=self._excuses).__enter__()
        if last is None:
            return Summary()
        last.__exit__()
        self._unsent.append(as_data(last))
        return Summary(last)

    def _judge(self) -> None:
        seen = self._next_watch()
        # A test that passes after the framework's own error has expected that error.
        fails = not all(item.was_raised for item in seen.findings)
        if problems := hooks.failures() or (fails and list(finding_paragraphs(seen))):
            pytest.fail("\n\n".join(problems), pytrace=False)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, Any, Any]:
        # Under xdist the tests run in the workers, which have a plugin each.
        if not session.config.pluginmanager.has_plugin("dsession"):
            try:
                self._hooks.enter_context(hooks.installed(hooks.NUMPY))
                self._next_watch()
            except hooks.CannotWatch as error:
                raise pytest.UsageError(str(error)) from None
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, Any]:
        self._next_watch()
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, Any]:
        """The findings of its fixtures fail the test too."""
        try:
            result = yield
        except BaseException:
            item.add_report_section(
                "call", "scatter-ref", "\n\n".join(finding_paragraphs(self._next_watch()))
            )
            raise
        self._judge()
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self) -> Generator[None, Any, Any]:
        result = yield
        self._judge()
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, Any]:
        report = yield
        report.scatter_ref, self._unsent = self._unsent, []
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for data in getattr(report, "scatter_ref", ()):
            self._summary.add(*data)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        # The tests have failed for that already.
        with contextlib.suppress(hooks.CannotWatch), self._hooks:
            if self._open:
                self._next_watch()
                self._open.__exit__()
        for data in self._unsent:
            self._summary.add(*data)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("scatter-ref")
        terminalreporter.line(table(self._summary))
