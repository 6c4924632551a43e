"""Name the other Python processes that a program starts, whose calls are not seen."""

import contextlib
import os
import re
import shutil
import sys
from contextlib import AbstractContextManager
from typing import Any

from .patching import before, methods
from .places import here, module_of, stack
from .sites import OPEN, miss

_PYTHON = re.compile(r"(^|[/\\\s'\"])(python[\d.]*(\.exe)?|torchrun|\S+\.(py|sh))($|[\s'\"])")
_RANKS = "the ranks of torchrun; to see them, write torchrun [OPTIONS] -m scatter_ref run SCRIPT"
# By the package that starts the process.
_KNOWN = {
    "torch.utils.data": "a DataLoader's worker process; to see it, set num_workers=0",
    "torch.distributed.launcher": _RANKS,
}
_OTHER = "another process; to see it, do its work in this one, or start it with scatter-ref run"


def multiprocessing_hooks() -> AbstractContextManager[None]:
    return methods(sys.modules["multiprocessing.process"].BaseProcess, {"start": before(_note)})


def subprocess_hooks() -> AbstractContextManager[None]:
    start = before(lambda process, args, *_, **__: _note_if_python(args))
    return methods(sys.modules["subprocess"].Popen, {"__init__": start})


def os_hooks() -> AbstractContextManager[None]:
    return methods(os, {"system": before(_note_if_python)})


def _note_if_python(command: Any) -> None:
    """Libraries run small tools as they load, which are not worth a line of the report."""
    first_line = b""
    with contextlib.suppress(Exception):
        words = command if isinstance(command, list | tuple) else os.fsdecode(command).split()
        with open(shutil.which(words[0]) or "", "rb") as program:
            first_line = program.readline(200)
    if _PYTHON.search(str(command)) or re.match(b"#!.*python", first_line):
        _note()


def _note(*_: Any) -> None:
    if OPEN:
        modules = [f"{module_of(frame)}." for frame in stack(sys._getframe())]
        known = (what for name, what in _KNOWN.items() if any(m.startswith(f"{name}.") for m in modules))
        miss(next(known, _OTHER), here())


if sys.platform != "win32":
    # A forked child could never report, so its hooks stand idle.
    os.register_at_fork(before=_note, after_in_child=OPEN.clear)
