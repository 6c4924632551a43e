"""`scatter-ref find`."""

import argparse
from pathlib import Path

from ..calltext import read_values
from ..recipes import TARGETS
from ._shared import (
    FAILED_CHECK,
    SUCCESS,
    Subparsers,
    UsageError,
    add_text_arguments,
    bad_usage,
    load_arrays,
    protect_inputs,
    read_text,
)


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "find",
        help="find the call that makes a wanted output from some inputs",
        description="Give a line such as x = [[1, 2], [3, 4]] for each input, and one named want for the "
        "output. Prints the formulas that fit, with their code. The exit status is 1 if none does.",
    )
    add_text_arguments(parser, "LINES")
    parser.add_argument(
        "--to", choices=TARGETS, default="torch", help="the framework of the code (default: torch)"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FIGURE", help="also draw the first answer")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ..solving import find_call

    protect_inputs(arguments)
    values = read_values(read_text(arguments), arrays=load_arrays(arguments.load))
    if "want" not in values:
        raise UsageError("give the wanted output on a line of its own, such as want = [3, 1]")
    with bad_usage():
        found = find_call(values.pop("want"), **values)
        if found and arguments.output:
            found[0].save(arguments.output)
    print(found.text(arguments.to))
    return SUCCESS if found else FAILED_CHECK
