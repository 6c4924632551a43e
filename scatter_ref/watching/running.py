"""Run a script or a module as `python` would, with its NumPy statements rewritten."""

import builtins
import runpy
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType, TracebackType

from .numpy import STAND_IN
from .places import owner
from .rewriting import RewritingLoader, rewriting
from .sites import miss

INTERRUPTED = 128 + signal.SIGINT


def run_program(program: str, arguments: Sequence[str], is_module: bool) -> int:
    """Give the exit status. The program takes over `sys.argv`, `sys.path` and `__main__` for good."""
    sys.argv = [program, *arguments]
    if not sys.flags.safe_path:
        sys.path[0] = str(Path.cwd() if is_module else Path(program).resolve().parent)
    with rewriting():
        try:
            if is_module:
                runpy.run_module(program, run_name="__main__", alter_sys=True)
            else:
                _run_script(str(Path(program).absolute()))
        except SystemExit as stop:
            return _status(stop.code)
        except BaseException as error:
            _hide_our_frames(error, set())
            sys.excepthook(type(error), error, error.__traceback__)
            return INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1
        finally:
            if any(
                not thread.daemon
                for thread in threading.enumerate()
                if thread is not threading.current_thread()
            ):
                miss("whatever the program's threads did after its last line")
    return 0


def _run_script(file: str) -> None:
    main, loader = ModuleType("__main__"), RewritingLoader("__main__", file)
    vars(main).update(
        __file__=file, __cached__=None, __loader__=loader, __builtins__=builtins, __annotations__={}
    )
    sys.modules["__main__"] = main
    exec(loader.get_code("__main__"), vars(main))


def _status(code: object) -> int:
    if code is None or isinstance(code, int):
        return code or 0
    print(code, file=sys.stderr)
    return 1


def _hide_our_frames(error: BaseException | None, done: set[int]) -> None:
    """Leave the traceback that an unwatched run would print."""
    if error is None or id(error) in done:
        return
    done.add(id(error))
    kept, entry = [], error.__traceback__
    while entry is not None:
        code = entry.tb_frame.f_code
        # PyTorch's hook hands each call on through `redispatch`.
        if owner(code.co_filename) != "ours" and code.co_name not in (STAND_IN, "redispatch"):
            kept.append(entry)
        entry = entry.tb_next
    traceback = None
    for entry in reversed(kept):
        traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    error.__traceback__ = traceback
    for linked in (error.__cause__, error.__context__):
        _hide_our_frames(linked, done)
