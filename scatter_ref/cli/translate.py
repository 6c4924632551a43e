"""`scatter-ref translate`."""

import argparse

from ..porting import Translation
from ..porting.targets import WRITERS
from ..porting.translation import TARGETS
from ._shared import SUCCESS, Subparsers, UsageError, add_call_arguments, read_calls


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "translate",
        help="write a call as code for another framework",
        description="Print a Python module that ports the call, with comments on what still differs.",
    )
    add_call_arguments(parser)
    parser.add_argument(
        "--to",
        required=True,
        type=lambda name: TARGETS.get(name.lower(), name),
        choices=WRITERS,
        help="the framework to write code for",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    calls = read_calls(arguments)
    if len(calls) > 1:
        raise UsageError(f"this takes one call, but the text has {len(calls)}")
    print(Translation(calls[0], arguments.to), end="")
    return SUCCESS
