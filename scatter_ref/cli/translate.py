"""`scatter-ref translate`."""

import argparse

from ..porting import Translation
from ..porting.targets import WRITERS
from ..porting.translation import TARGETS
from ._shared import SUCCESS, Subparsers, add_call_arguments, read_one_call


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
    print(Translation(read_one_call(arguments), arguments.to), end="")
    return SUCCESS
