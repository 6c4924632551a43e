"""The `scatter-ref` command.

Each public module here is a subcommand. Its `register(subparsers)` adds a parser and sets its default `run`
to a function that takes the parsed arguments and returns an exit status from `_shared`.
"""

import argparse
import contextlib
import importlib
import io
import os
import pkgutil
import sys
import traceback
from collections.abc import Iterator, Sequence
from typing import TextIO

from ..calltext import CallTextError
from ..core.rules import ScatterError
from ..core.version import __version__
from ._shared import BAD_USAGE, EXIT_STATUSES, INTERRUPTED, OUR_FAULT, READER_LEFT, REFUSED, UsageError


def main(argv: Sequence[str] | None = None) -> int:
    """Give the exit status. No exception escapes, as Python would exit with that of a failed check."""
    name = "scatter-ref"
    try:
        arguments = _parse(argv)
        name += f" {arguments.command}"
        # A watched program keeps its streams as they are.
        return arguments.run(arguments) if arguments.command == "run" else _run_on_own_streams(arguments)
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        return READER_LEFT
    except KeyboardInterrupt:
        status, cause = INTERRUPTED, "interrupted"
    except ScatterError as error:
        status, cause = BAD_USAGE if error.rule == "known-op" else REFUSED, str(error)
    except (UsageError, CallTextError, OSError) as error:
        status, cause = BAD_USAGE, str(error)
    except MemoryError:
        status, cause = BAD_USAGE, "there is not enough memory for this call"
    except Exception:
        status, cause = OUR_FAULT, f"this is a bug in scatter-ref {__version__}.\n{traceback.format_exc()}"
    if sys.stderr is not None:
        with contextlib.suppress(OSError, ValueError), _flushed(sys.stderr):
            print(f"{name}: {cause.rstrip()}", file=sys.stderr)
    return status


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scatter-ref",
        description="Explain, check and draw the scatter ops of six array frameworks.",
        epilog=EXIT_STATUSES,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            importlib.import_module(f"{__name__}.{module.name}").register(subparsers)
    with _flushed(sys.stdout):
        return parser.parse_args(argv)


def _run_on_own_streams(arguments: argparse.Namespace) -> int:
    if sys.stdout is None:
        raise UsageError("standard output is closed")
    for stream in (sys.stdin, sys.stdout):
        # A pipe on Windows would otherwise use a code page that has no "≈".
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file's name, or a terminal's encoding, must not stop the answer.
        sys.stdout.reconfigure(errors="backslashreplace")
    # With standard error closed, `print` would send the notes to standard output.
    with _flushed(sys.stdout), contextlib.redirect_stderr(sys.stderr or io.StringIO()):
        return arguments.run(arguments)


@contextlib.contextmanager
def _flushed(stream: TextIO | None) -> Iterator[None]:
    """Let a failed write show as the block ends."""
    try:
        yield
    finally:
        try:
            if stream is not None:
                stream.flush()
        except OSError:
            assert stream is not None
            # Python flushes once more as it exits, and would then complain and change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            raise
