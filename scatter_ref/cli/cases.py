"""`scatter-ref cases`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..catalog import find
from ._shared import SUCCESS, Subparsers, UsageError, bad_usage

if TYPE_CHECKING:
    from ..testing import Case
    from ..testing.files.onnx_layout import OnnxTests


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "cases",
        help="write test cases for another implementation",
        description="Write seeded test cases that catch the common mistakes, as .npz files with a manifest. "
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
    supported = parser.add_argument_group("what the implementation supports; lists take commas")
    for flag, metavar, help in (
        ("--dtypes", "LIST", "the dtypes of the data, such as float16,float32"),
        ("--index-dtypes", "LIST", "the dtypes of the index"),
        ("--without", "LIST", "features to leave out, such as negative-index,larger-updates"),
    ):
        supported.add_argument(flag, type=_words, action="extend", metavar=metavar, help=help)
    supported.add_argument(
        "--mode",
        action="append",
        default=[],
        metavar="NAME=LIST",
        help="the values of one mode, such as reduce=sum,amax; may be repeated",
    )
    supported.add_argument("--opset", type=int, help="the opset of an ONNX op")
    parser.set_defaults(run=run)


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _supported(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `cases` that the flags give."""
    modes: dict[str, list[Any]] = {}
    for mode in arguments.mode:
        name, equals, values = mode.partition("=")
        if not equals:
            raise UsageError(f"--mode is {mode!r}, not a name with its values, such as reduce=sum,amax")
        modes.setdefault(name.strip(), []).extend(_words(values))
    given = {name: getattr(arguments, name) for name in ("dtypes", "index_dtypes", "opset", "without")}
    return {name: value for name, value in (given | {"modes": modes or None}).items() if value is not None}


def run(arguments: argparse.Namespace) -> int:
    from ..testing import selection
    from ..testing.files import manifest

    supported = _supported(arguments)
    if "bfloat16" in map(str.lower, arguments.dtypes or ()):
        raise UsageError("an .npz file cannot hold bfloat16; scatter_ref.testing.cases gives such cases")
    with bad_usage():
        cases = selection.cases(arguments.op, seed=arguments.seed, edges=arguments.edges, **supported)
    layout, note = _onnx_layout(cases) if find(arguments.op).entry.framework.name == "onnx" else (None, "")
    with bad_usage():
        beside = layout.files if layout else {}
        manifest.write(cases, arguments.out, arguments.seed, arguments.edges, beside, supported)
    caught = sorted({name for case in cases for name in case.catches})
    print(f"Wrote {len(cases)} cases of {arguments.op} to {arguments.out}.")
    print(f"They catch: {', '.join(caught)}.")
    if layout and layout.tests:
        folder = arguments.out / "onnx"
        print(f"Wrote the {layout.tests} with only one legal result to {folder}, in ONNX's test layout.")
    if note:
        print(f"{note}: pip install --upgrade onnx ml_dtypes", file=sys.stderr)
    return SUCCESS


def _onnx_layout(cases: "list[Case]") -> "tuple[OnnxTests | None, str]":
    """As much of it as the installed onnx can write, and what the rest needs."""
    try:
        import onnx

        from ..testing.files import onnx_layout
    except ImportError as error:
        return None, f"ONNX's test layout needs the onnx package ({error})"
    layout = onnx_layout.layout(cases)
    note = f"{layout.too_new} more for ONNX's test layout need a later opset than onnx {onnx.__version__} has"
    return layout, note if layout.too_new else ""
