"""`scatter-ref explain`."""

import argparse

from ..draw import VIEWS
from ..explanation import Explanation, compare
from ..reports.as_json import describe_explanation, to_json
from ._shared import (
    REFUSED,
    SUCCESS,
    Subparsers,
    add_call_arguments,
    add_output_arguments,
    bad_usage,
    protect_inputs,
    read_calls,
)


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "explain",
        help="run a call and say how its result came about",
        description="Print each call's result, its collisions with their arithmetic and its findings, "
        "or why the call is refused.",
    )
    add_call_arguments(parser)
    add_output_arguments(parser)
    parser.add_argument(
        "--view", choices=VIEWS, default="flow", help="the figure that -o draws (default: flow)"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    protect_inputs(arguments)
    explanations = [Explanation(call) for call in read_calls(arguments)]
    if arguments.output:
        with bad_usage():
            compare(*explanations).save(arguments.output, view=arguments.view)
    if arguments.json:
        calls = [describe_explanation(each.panel, each.findings_and_notes) for each in explanations]
        print(to_json({"calls": calls}))
    else:
        print(*explanations, sep="\n\n")
    return REFUSED if any(explanation.error for explanation in explanations) else SUCCESS
