import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase

from tqdm import tqdm

from scatter_ref.catalog import OPS
from scatter_ref.porting.targets import WRITERS

from ..worker import IMPORT_SECONDS, Unavailable, Worker
from . import __doc__ as description
from . import record, running
from .checks import check_op
from .inputs import CALLS, SEED


def run_target(target: str, ops: Sequence[str], options: argparse.Namespace) -> int:
    """Print a summary, and count the failures."""
    total: Counter[str] = Counter()
    with Worker(running.__name__, IMPORT_SECONDS) as worker:
        version = worker.evaluate(f"from conformance.adapters.{target} import VERSION\nVERSION")
        if not version.startswith("'"):
            raise Unavailable(f"{target} did not load: it {version}")
        for op in tqdm(ops, target, leave=False, disable=None):
            outcomes = list(check_op(op, target, worker.ask, options.seed, options.calls))
            total.update(outcome for outcome, _ in outcomes)
            reports = [report for outcome, report in outcomes if outcome == "failure"]
            for report in reports[: options.show]:
                tqdm.write(f"to {target}: {report}")
            if options.record and not reports:
                record.update(op, target)
    print(
        f"{version[1:-1]}: {total['ports']} calls ported and {total['refused']} refused, {total['runs']} "
        f"runs agree in the call's dtype and {total['recast runs']} in others, {total['notes']} notes "
        f"confirmed. Failures: {total['failure']}.",
        flush=True,
    )
    return total["failure"]


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.ported", description=description)
    add = parser.add_argument
    add("--to", action="append", choices=WRITERS, help="a target to run; may be repeated (default: all)")
    add("--only", action="append", metavar="GLOB", help="ops to port, such as 'paddle.*'; may be repeated")
    add("--changed", action="store_true", help="run only the ops whose ports differ from the record")
    add("--record", action="store_true", help="record the ports of each op that passes, for `make test`")
    add("--calls", type=int, default=CALLS, metavar="N", help=f"random calls of each op (default: {CALLS})")
    add("--seed", type=int, default=SEED, metavar="N", help=f"seed of the random calls (default: {SEED})")
    add("--show", type=int, default=1, metavar="N", help="failures to print for each op (default: 1)")
    options = parser.parse_args(argv)
    chosen = [op for op in OPS if any(fnmatchcase(op, glob) for glob in options.only or ["*"])]
    if not chosen or options.calls < 1 or options.seed < 0:
        parser.error("--only must match an op, --calls must be positive and --seed must not be negative")
    if options.record and (options.seed, options.calls) != (SEED, CALLS):
        parser.error("the record is of the default calls, so --record takes neither --seed nor --calls")
    failures, recorded = 0, record.read()
    for target in options.to or WRITERS:
        ops = chosen
        if options.changed:
            ops = [op for op in chosen if recorded.get(op, {}).get(target) != record.digest(op, target)]
        if not ops:
            print(f"{WRITERS[target].framework.title}: no port has changed.", flush=True)
            continue
        try:
            failures += run_target(target, ops, options)
        except Unavailable as error:
            parser.exit(2, f"{error}\n`make conformance` installs it.\n")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
