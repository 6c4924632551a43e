"""Compare the reference with the real frameworks on seeded calls, valid and invalid."""

import argparse
import sys
from collections import Counter
from fnmatch import fnmatchcase

from scatter_ref.catalog import OPS

from .adapters import FRAMEWORKS
from .answers import describe
from .calls import framework_of
from .departures import Case, verdict
from .generate import generate
from .spelling import spell
from .worker import Worker


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance", description=__doc__)
    parser.add_argument("--only", action="append", metavar="GLOB", help="ops to run, such as 'paddle.*'")
    parser.add_argument("--calls", type=int, default=200, metavar="N", help="calls for each op")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--show", type=int, default=3, metavar="N", help="mismatches to print for each op")
    options = parser.parse_args()
    chosen = [op for op in OPS if any(fnmatchcase(op, glob) for glob in options.only or ["*"])]
    failures = 0
    for framework in FRAMEWORKS:
        if ops := [op for op in chosen if framework_of(op) == framework]:
            with Worker(f"conformance.adapters.{framework}") as worker:
                for op in ops:
                    counts: Counter[str] = Counter()
                    for number in range(options.calls):
                        case = Case(generate(op, options.seed, number), worker.ask)
                        counts[found := verdict(case)] += 1
                        if found == "mismatch" and counts[found] <= options.show:
                            print(f"#{number} {spell(case.call)}")
                            print(f"    ours   {describe(case.ours)}\n    theirs {describe(case.theirs)}")
                    print(f"{op}: {dict(counts)}", flush=True)
                    failures += counts["mismatch"]
    return int(bool(failures) or not chosen)


if __name__ == "__main__":
    sys.exit(main())
