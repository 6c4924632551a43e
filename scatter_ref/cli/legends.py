"""`scatter-ref legends`."""

import argparse
import sys
from pathlib import Path

from ..catalog import OPS, Op, find
from ..legends import FORMATS, draw_legend, fault_of, strays
from ._shared import FAILED_CHECK, SUCCESS, Subparsers, UsageError


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "legends",
        help="draw or check the API legends",
        description="Draw each op's API legend into a file named after the op.",
    )
    parser.add_argument("ops", nargs="*", metavar="OP", help="such as paddle.scatter; by default, every op")
    parser.add_argument(
        "--out", type=Path, default=Path("figures"), metavar="DIR", help="the folder (default: figures)"
    )
    parser.add_argument("--format", type=str.lower, choices=FORMATS, default="svg", help="(default: svg)")
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if an SVG legend is not up to date"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    ops = [find(name) for name in dict.fromkeys(arguments.ops or OPS)]
    if not arguments.check:
        return _write(ops, arguments.out, arguments.format)
    if arguments.format != "svg":
        raise UsageError("--check compares SVG legends only")
    return _check(ops, arguments.out, with_strays=not arguments.ops)


def _write(ops: list[Op], folder: Path, format: str) -> int:
    from tqdm import tqdm

    if folder.is_file():
        raise UsageError(f"{folder} is a file, but --out takes a folder")
    folder.mkdir(parents=True, exist_ok=True)
    for op in tqdm(ops, "Drawing", unit="legend"):
        (folder / f"{op.name}.{format}").write_bytes(draw_legend(op, format))
    print(f"Wrote {_counted(len(ops))} to {folder}")
    return SUCCESS


def _check(ops: list[Op], folder: Path, with_strays: bool) -> int:
    from tqdm import tqdm

    if not folder.is_dir():
        raise UsageError(f"there is no folder {folder}; name the legends' folder with --out")
    paths = {folder / f"{op.name}.svg": op for op in ops}
    checked = tqdm(paths.items(), "Checking", unit="legend", leave=False, disable=None)
    faults = [f"{path} {fault}" for path, op in checked if (fault := fault_of(path, op))]
    if faults:
        faults.append("Run the same command without --check to redraw.")
    if with_strays:
        faults += [f"{path} is the legend of no op; delete it" for path in strays(folder)]
    if faults:
        print(*faults, sep="\n", file=sys.stderr)
        return FAILED_CHECK
    print(f"Checked {_counted(len(ops))} in {folder}: up to date")
    return SUCCESS


def _counted(legends: int) -> str:
    return f"{legends} legend{'s' * (legends != 1)}"
