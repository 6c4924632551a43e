"""Name the other Python processes that a program starts, whose calls are not seen."""

import os
import re
import sys
from contextlib import AbstractContextManager
from typing import Any

from .patching import Function, methods
from .places import here
from .sites import OPEN, miss

_PYTHON = re.compile(r"(^|[/\\\s'\"])(python[\d.]*(\.exe)?|torchrun|\S+\.py)($|[\s'\"])")


def multiprocessing_hooks() -> AbstractContextManager[None]:
    def start(real: Function, /, *args: Any) -> Any:
        _note()
        return real(*args)

    return methods(sys.modules["multiprocessing.process"].BaseProcess, {"start": start})


def subprocess_hooks() -> AbstractContextManager[None]:
    def start(real: Function, /, *args: Any, **kwargs: Any) -> Any:
        # Libraries run small tools as they load, which are not worth a line of the report.
        if _PYTHON.search(str(args[1:2] or kwargs.get("args"))):
            _note()
        return real(*args, **kwargs)

    return methods(sys.modules["subprocess"].Popen, {"__init__": start})


def _note() -> None:
    if OPEN:
        miss("another process", here())


if sys.platform != "win32":
    # A forked child could never report, so its hooks stand idle.
    os.register_at_fork(before=_note, after_in_child=OPEN.clear)
