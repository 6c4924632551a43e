"""The `scatter-ref` command.

Each public module here is a subcommand. Its `register(subparsers)` adds a parser and sets its default `run`
to a function that takes the parsed arguments and returns an exit status from `_shared`.
"""

import argparse
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence

from .. import __version__
from ..calltext import CallTextError
from ..core.rules import ScatterError
from ._shared import BAD_USAGE, EXIT_STATUSES, REFUSED, UsageError


def main(argv: Sequence[str] | None = None) -> int:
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
    arguments = parser.parse_args(argv)
    # A watched program keeps its streams as they are.
    streams = () if arguments.command == "run" else (sys.stdin, sys.stdout)
    for stream in streams:
        # A pipe on Windows would otherwise use a code page that has no "≈".
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8")
    try:
        status = arguments.run(arguments)
        if streams:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UsageError, CallTextError, ScatterError, OSError) as error:
        print(f"scatter-ref {arguments.command}: {error}", file=sys.stderr)
        return REFUSED if isinstance(error, ScatterError) and error.rule != "known-op" else BAD_USAGE
    return status
