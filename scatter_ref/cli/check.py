"""`scatter-ref check`."""

import argparse
import sys
from typing import Any

from ..calltext import CallTextError, parse_value
from ..checking import Verdict
from ..checking.as_json import describe_verdict
from ..core.arrays import Array
from ..explanation import Explanation
from ..reports.as_json import describe_refusal, to_json
from ._shared import (
    FAILED_CHECK,
    REFUSED,
    SUCCESS,
    Subparsers,
    UsageError,
    add_call_arguments,
    add_output_arguments,
    bad_usage,
    load_arrays,
    load_file,
    protect_inputs,
    read_calls,
)


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "check",
        help="say whether an output is a legal result of a call",
        description="Say whether another implementation's output is a legal result of a call. If it is not, "
        "name the first wrong cells and the likely cause.",
    )
    add_call_arguments(parser)
    parser.add_argument(
        "--actual",
        required=True,
        metavar="OUTPUT",
        help="the output to judge: a .npy file, the name of a loaded array, or a value in call text",
    )
    add_output_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    protect_inputs(arguments, arguments.actual)
    arrays = load_arrays(arguments.load)
    *earlier, last = read_calls(arguments, arrays)
    if earlier:
        print(f"note: this is about the last of {len(earlier) + 1} calls, {last.op}", file=sys.stderr)
    explanation, actual = Explanation(last), _read_actual(arguments.actual, arrays)
    if (error := explanation.error) is not None:
        if not arguments.json:
            raise error
        print(to_json({"op": error.op, "legal": False, "refusal": describe_refusal(error)}))
        return REFUSED
    verdict = Verdict(explanation, actual)
    if arguments.output:
        with bad_usage():
            verdict.save(arguments.output)
    print(to_json(describe_verdict(verdict)) if arguments.json else verdict)
    return SUCCESS if verdict else FAILED_CHECK


def _read_actual(text: str, arrays: dict[str, Array]) -> Any:
    if not text.lower().endswith((".npy", ".npz")):
        try:
            return parse_value(text, arrays=arrays)
        except CallTextError as error:
            raise UsageError(f"in --actual, {error}") from None
    loaded = load_file(text)
    if not isinstance(loaded, dict):
        return loaded
    if len(loaded) != 1:
        raise UsageError(f"{text} holds {len(loaded)} arrays; write --load {text} --actual NAME")
    return next(iter(loaded.values()))
