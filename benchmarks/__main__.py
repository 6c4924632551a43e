"""Time scatter_ref beside every peer that is installed, check the answers, and compare with the targets."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from scatter_ref.backends.gpu import load_cupy

from . import parts, peers
from .measure import measure
from .targets import (
    ATOMIC,
    NUMPY_ONLY,
    ONE_PASS,
    OURS,
    RIGHT,
    TARGETS,
    Results,
    Row,
    case_name,
    record_path,
    rounded,
)

FULL_SCALE = {"cpu": 1, "gpu": 10}


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    if not 0 < args.scale <= 100:
        parser.error("--scale is more than 0 and at most 100")
    if args.record and (args.only or args.scale != 1):
        parser.error("--record needs a full run, without --only or --scale. Use --out, and then --merge")
    if args.out and (args.out.is_dir() or not args.out.parent.is_dir()):
        parser.error(f"--out: no file can be made at {args.out}")
    scale = args.scale * FULL_SCALE[args.device]
    try:
        if args.merge:
            results = parts.merged([_read_part(path, args.device, scale) for path in args.merge])
        elif args.device == "gpu":
            load_cupy()
    except (OSError, RuntimeError, ValueError) as error:
        parser.error(str(error))

    print("Beside each peer is its time over that of scatter_ref.\n")
    if args.merge:
        for row in results["rows"]:
            _print_row(row)
    else:
        cases = parts.chosen(args.only or ())
        results = measure(args.device, peers.installed(args.device), cases, scale, _print_row)
    print(f"\nOn {results['hardware']}:")
    for target in TARGETS:
        if target.device == args.device:
            figures, verdict = target.assess(results)
            print(f"  {target.quantity.replace('`', '')} ({target.goal}): {figures} {verdict}")
    if not all(map(_ours_are_right, results["rows"])):
        print("scatter_ref gave a wrong answer.", file=sys.stderr)
        return 1
    if args.out:
        _write(args.out, {"device": args.device, "results": results})
    if args.record:
        _write(record_path(args.device), results)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--device", choices=list(FULL_SCALE), default="cpu")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--only",
        nargs="+",
        choices=parts.WORDS,
        metavar="WORD",
        help=f"run the rows that these words name: {', '.join(parts.WORDS)}",
    )
    source.add_argument("--merge", nargs="+", type=Path, metavar="PART", help="read parts, and run nothing")
    parser.add_argument("--scale", type=float, default=1, help="multiply the sizes by this")
    parser.add_argument("--out", type=Path, metavar="PART", help="save the results as a part for --merge")
    parser.add_argument("--record", action="store_true", help="save the results for the speed page")
    return parser


def _read_part(path: Path, device: str, scale: float) -> Results:
    try:
        part = json.loads(path.read_text("utf-8"))
        made_with = part["device"], part["results"]["scale"] / FULL_SCALE[part["device"]]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path} is not a part that --out wrote") from None
    if (part["device"], part["results"]["scale"]) != (device, scale):
        raise ValueError("{} was made with --device {} --scale {:g}".format(path, *made_with))
    return part["results"]


def _write(path: Path, value: Results) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value, indent=1) + "\n", "utf-8")


def _ours_are_right(row: Row) -> bool:
    ours, numpy_only, atomic = (row["answers"].get(name, "identical") for name in (OURS, NUMPY_ONLY, ATOMIC))
    return ours == numpy_only == "identical" and atomic in RIGHT and row.get("grown_paths_agree", True)


def _print_row(row: Row) -> None:
    ours, notes = row["seconds"][OURS], []
    for name, answer in row["answers"].items():
        if name != OURS or answer != "identical":
            ratio = f" {rounded(row['seconds'][name] / ours)}" if name in row["seconds"] else ""
            notes.append(f"{name}{ratio}{'' if answer == 'identical' else f' ({answer})'}")
    if ONE_PASS in row["seconds"]:
        passes = (rounded(row[key][ONE_PASS] / row[key][OURS]) for key in ("seconds", "grown_seconds"))
        notes.append("{} {}, grown {}".format(ONE_PASS, *passes))
    memory = f"peak {row['peak_bytes'] / 1e6:4.0f} MB"
    print(f"{case_name(row):26} {rounded(ours * 1e3):>6} ms  {memory}  {' | '.join(notes)}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
