"""Run each job in a process of its own, which may print, exit, hang, crash or change a library's settings.

A worker imports a package once and forks for each job. Where it cannot fork, it does one job and ends.
"""

import contextlib
import faulthandler
import functools
import os
import pickle
import pkgutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from .running import described

# A job hands each of its results to such a function, as soon as it has it.
Send = Callable[[object], None]

SECONDS = 60
_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as worker; worker.serve()"
# Threads would rule out forking, and change how sums are rounded.
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
# By process, since a parallel build forks, and by package.
_workers: dict[tuple[int, str], "subprocess.Popen[bytes]"] = {}


class Done(NamedTuple):
    """What a job sent, and the files of the modules that it had. A `mishap` cut it short."""

    items: list[Any]
    modules: frozenset[str]
    mishap: str | None


def run_job(names: Sequence[str], job: Callable[[Send], None]) -> Done:
    """`names` are the dotted names that the job needs imported. The first chooses the worker."""
    key = (os.getpid(), names[0].partition(".")[0])
    if key not in _workers:
        _workers[key] = subprocess.Popen(
            [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
        )
    worker = _workers[key]
    assert worker.stdin and worker.stdout
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        with contextlib.suppress(BrokenPipeError):
            worker.stdin.write(pickle.dumps((names, job, folder, SECONDS)))
            worker.stdin.flush()
        if not worker.stdout.read(1):
            _workers.pop(key).communicate()
        return _read(folder)


def stop_workers() -> None:
    for key in [key for key in _workers if key[0] == os.getpid()]:
        worker = _workers.pop(key)
        worker.kill()
        worker.communicate()


def _read(folder: Path) -> Done:
    sent: dict[str, list[Any]] = {"item": [], "modules": [], "end": []}
    with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError), (folder / "sent").open("rb") as file:
        while True:
            what, value = pickle.load(file)
            sent[what].append(value)
    hung = (folder / "hung").exists() and (folder / "hung").stat().st_size
    cut_short = f"the examples take over {SECONDS} seconds" if hung else "the examples end their process"
    return Done(sent["item"], frozenset().union(*sent["modules"]), next(iter(sent["end"]), cut_short))


def serve() -> None:
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    while jobs.peek(1):
        names, job, folder, seconds = pickle.load(jobs)
        for name in names:
            # The job meets the same error, and reports it.
            with contextlib.suppress(Exception, SystemExit):
                pkgutil.resolve_name(name)
        if not _can_fork() or not (child := os.fork()):
            try:
                _do(job, folder, seconds)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        replies.write(b".")


def _can_fork() -> bool:
    """Only Linux forks safely, and only without threads, which JAX starts with its first array."""
    return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1


def _do(job: Callable[[Send], None], folder: Path, seconds: float) -> None:
    (folder / "work").mkdir()
    os.chdir(folder / "work")
    with (folder / "sent").open("wb", buffering=0) as sent, (folder / "hung").open("w") as hung:

        def note(what: str, value: object) -> None:
            sent.write(pickle.dumps((what, value)))

        # Unlike a signal, this also ends a loop in compiled code.
        faulthandler.dump_traceback_later(seconds, exit=True, file=hung)
        note("modules", set(module_files()))
        mishap = None
        try:
            job(functools.partial(note, "item"))
        except BaseException as error:
            mishap = f"the import or the setup fails ({described(error)})"
        note("modules", set(module_files()))
        note("end", mishap)


def module_files() -> Iterator[str]:
    """Each file that Python has imported, compiled extensions too."""
    modules = (module for module in list(sys.modules.values()) if isinstance(module, ModuleType))
    # Asking a lazy module for an attribute would load it.
    paths = (object.__getattribute__(module, "__dict__").get("__file__") for module in modules)
    return (path for path in paths if isinstance(path, str))
