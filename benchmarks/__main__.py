"""Time scatter_ref beside every peer that is installed, check the answers, and compare with the targets."""

import argparse
import json
import sys
from collections.abc import Sequence

from scatter_ref.backends.gpu import load_cupy

from . import peers
from .measure import measure
from .targets import ATOMIC, OURS, RIGHT, TARGETS, Row, case_name, record_path, rounded
from .workloads import SHAPES

FULL_SCALE = {"cpu": 1, "gpu": 10}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--device", choices=list(FULL_SCALE), default="cpu")
    parser.add_argument("--only", choices=SHAPES, help="run one workload")
    parser.add_argument("--scale", type=float, default=1, help="multiply the sizes by this")
    parser.add_argument("--record", action="store_true", help="save the results for the speed page")
    args = parser.parse_args(argv)
    if not 0 < args.scale <= 100:
        parser.error("--scale is more than 0 and at most 100")
    if args.record and (args.only or args.scale != 1):
        parser.error("--record needs a full run, without --only or --scale")
    if args.device == "gpu":
        try:
            load_cupy()
        except RuntimeError as error:
            parser.error(str(error))

    print("Beside each peer is its time over that of scatter_ref.\n")
    shapes, scale = [args.only] if args.only else SHAPES, args.scale * FULL_SCALE[args.device]
    results = measure(args.device, peers.installed(args.device), shapes, scale, _print_row)
    print(f"\nOn {results['hardware']}:")
    for target in TARGETS:
        if target.device == args.device:
            figures, verdict = target.assess(results)
            print(f"  {target.quantity.replace('`', '')} ({target.goal}): {figures} {verdict}")
    if not all(map(_ours_are_right, results["rows"])):
        print("scatter_ref gave a wrong answer.", file=sys.stderr)
        return 1
    if args.record:
        path = record_path(args.device)
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(results, indent=1) + "\n", "utf-8")
    return 0


def _ours_are_right(row: Row) -> bool:
    return row["answers"][OURS] == "identical" and row["answers"].get(ATOMIC, "identical") in RIGHT


def _print_row(row: Row) -> None:
    ours, notes = row["seconds"][OURS], []
    for name, answer in row["answers"].items():
        if name != OURS or answer != "identical":
            ratio = f" {rounded(row['seconds'][name] / ours)}" if name in row["seconds"] else ""
            notes.append(f"{name}{ratio}{'' if answer == 'identical' else f' ({answer})'}")
    memory = f"peak {row['peak_bytes'] / 1e6:4.0f} MB"
    print(f"{case_name(row):26} {rounded(ours * 1e3):>6} ms  {memory}  {' | '.join(notes)}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
