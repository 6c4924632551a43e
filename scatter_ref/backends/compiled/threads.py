"""Run tasks on plain threads that end with the call, so that nothing is left for a fork to break."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

Task = TypeVar("Task")


def run_all(function: Callable[[Task], None], tasks: Sequence[Task], threads: int) -> None:
    """Each thread, the caller's among them, takes the next task when it is free."""
    waiting, errors = deque(tasks), list[BaseException]()

    def work() -> None:
        while not errors:
            try:
                task = waiting.popleft()
            except IndexError:
                return
            try:
                function(task)
            except BaseException as error:
                errors.append(error)

    helpers = []
    # Where no more threads may start, the caller does their share.
    with contextlib.suppress(RuntimeError):
        for _ in range(min(threads, len(tasks)) - 1):
            helper = threading.Thread(target=work)
            helper.start()
            helpers.append(helper)
    work()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]
