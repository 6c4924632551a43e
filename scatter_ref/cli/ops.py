"""`scatter-ref list`."""

import argparse

from ..catalog import FRAMEWORKS, OPS
from ._shared import SUCCESS, Subparsers


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser("list", help="show the ops", description="Show the ops, one a line.")
    parser.add_argument("framework", nargs="?", choices=FRAMEWORKS, help="show this framework's ops only")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    ops = [op for op in OPS.values() if arguments.framework in (None, op.entry.framework.name)]
    width = max((len(op.name) for op in ops), default=0)
    for op in ops:
        print(f"{op.name:{width}}  {op.summary.replace('`', '')}")
    return SUCCESS
