"""Run the audits, and fail if what they find is not what `findings.py` describes."""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

from .findings import SOFTWARE
from .running import run


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m audits", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SOFTWARE, default=list(SOFTWARE))
    parser.add_argument("--record", action="store_true", help="keep the run in audits/recorded/")
    arguments = parser.parse_args()
    surprises = []
    for name in arguments.only:
        # Each gets a fresh process, so that no library's settings or crash can be blamed on another.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            record = pool.submit(run, name).result()
        if arguments.record:
            record.save(name)
        surprises += SOFTWARE[name].surprises(record)
    print(
        "\n".join(surprises)
        or "Every failure is described in audits/findings.py, and every finding was seen."
    )
    return bool(surprises)


if __name__ == "__main__":
    sys.exit(main())
