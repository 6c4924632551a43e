"""`scatter-ref cases`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..catalog import find
from ._shared import SUCCESS, Subparsers, bad_usage

if TYPE_CHECKING:
    from ..kit.case import Case
    from ..kit.onnx_layout import Layout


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
    layout, note = _onnx_layout(cases) if find(arguments.op).entry.framework.name == "onnx" else (None, "")
    with bad_usage():
        manifest.write(cases, arguments.out, arguments.seed, arguments.edges, layout.files if layout else {})
    caught = sorted({name for case in cases for name in case.catches})
    print(f"Wrote {len(cases)} cases of {arguments.op} to {arguments.out}.")
    print(f"They catch: {', '.join(caught)}.")
    if layout and layout.tests:
        folder = arguments.out / "onnx"
        print(f"Wrote {layout.tests} that have one answer to {folder}, in ONNX's test layout.")
    if note:
        print(f"{note}: pip install --upgrade 'scatter-ref[onnx]'", file=sys.stderr)
    return SUCCESS


def _onnx_layout(cases: "list[Case]") -> "tuple[Layout | None, str]":
    """As much of it as the installed onnx can write, and what the rest needs."""
    try:
        import onnx

        from ..kit import onnx_layout
    except ImportError as error:
        return None, f"ONNX's test layout needs the onnx package ({error})"
    layout = onnx_layout.layout(cases)
    note = f"{layout.too_new} more for ONNX's test layout need a later opset than onnx {onnx.__version__} has"
    return layout, note if layout.too_new else ""
