"""`scatter-ref cases`."""

import argparse
import importlib.util
import sys
from pathlib import Path

from ..catalog import find
from ._shared import SUCCESS, Subparsers, bad_usage


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "cases",
        help="write test cases for another implementation",
        description="Write seeded cases that tell the usual mistakes apart, as .npz files with a manifest. "
        "An ONNX op's cases are also written in ONNX's backend test layout.",
    )
    parser.add_argument("op", metavar="OP", help="an op that `scatter-ref list` shows")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="a directory for this op's cases"
    )
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other cases (default: 0)")
    parser.add_argument(
        "--edges",
        action="store_true",
        help="add cases with NaN, extreme values, empty arrays and rarer dtypes",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ..kit import manifest, selection

    with bad_usage():
        cases = selection.cases(arguments.op, seed=arguments.seed, edges=arguments.edges)
        manifest.write(cases, arguments.out, arguments.seed, arguments.edges)
    caught = sorted({name for case in cases for name in case.catches})
    print(f"Wrote {len(cases)} cases of {arguments.op} to {arguments.out}.")
    print(f"They catch: {', '.join(caught)}.")
    if find(arguments.op).entry.framework.name != "onnx":
        return SUCCESS
    if importlib.util.find_spec("onnx") is None:
        print(
            "For ONNX's test layout too, install the extra: pip install 'scatter-ref[onnx]'", file=sys.stderr
        )
    else:
        from ..kit import onnx_layout

        count = onnx_layout.write(cases, arguments.out)
        print(f"Wrote the {count} that have one answer to {arguments.out / 'onnx'}, in ONNX's test layout.")
    return SUCCESS
