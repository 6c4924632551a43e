"""Read short random programs as call text, and run them for real. Call text must agree or decline."""

import argparse
import ast
import json
import random
import sys
from collections import Counter
from typing import Any

import numpy as np

from scatter_ref.calltext import CallTextError, Reading, read
from scatter_ref.core.arrays import Array
from scatter_ref.explanation import Explanation

from .programs import LINES, draw_line
from .worker import IMPORT_SECONDS, Worker

LINES_DRAWN = 12
# A quotient or a power may differ in its last bit or two.
LAST_BITS = 2


def _reading(framework: str, lines: list[str]) -> Reading | None:
    try:
        return read("\n".join([_imports(framework), *lines]))
    except CallTextError:
        return None


def _imports(framework: str) -> str:
    return f"import numpy as np; {LINES[framework].imports}"


def _shown(name: str) -> str:
    """A call that writes nothing, and whose first argument is the variable."""
    return f"numpy.setitem({name}, False, 0)"


def _skipped(reading: Reading) -> set[int]:
    """Places among the lines after the imports."""
    return {notice.line - 2 for notice in reading.notices if notice.text.startswith("skipped")}


def value_of(framework: str, lines: list[str], name: str) -> Array | None:
    reading = _reading(framework, [*lines, _shown(name)])
    return None if reading is None else np.asarray(reading.calls[-1].args[0])


def draw_program(framework: str, dice: random.Random, counts: Counter[str]) -> list[str]:
    """Lines that call text reads or skips."""
    lines: list[str] = []
    known: dict[str, Array] = {}
    for number in range(LINES_DRAWN):
        name = f"v{number}"
        line = draw_line(framework, known, name, dice)
        reading = _reading(framework, [*lines, line, _shown("[0]")])
        # The ops' own refusals are compared by `python -m conformance`.
        if reading is None or any(Explanation(call).error for call in reading.calls[:-1]):
            counts["lines declined"] += 1
            continue
        counts["lines skipped" if len(lines) in _skipped(reading) else "lines read"] += 1
        lines.append(line)
        if line.startswith(f"{name} = "):
            value = value_of(framework, lines, name)
            if value is not None or known:
                known[name] = np.empty(0) if value is None else value
    return lines


def really(framework: str, lines: list[str]) -> str:
    """Run in the worker: the lines that raise, and the variables at the end, as JSON."""
    names: dict[str, Any] = {}
    exec(_imports(framework), names)
    raised, values = {}, {}
    for place, line in enumerate(lines):
        try:
            exec(line, names)
        except Exception as error:
            raised[place] = f"{type(error).__name__}: {' '.join(str(error).split())[:150]}"
    for name, value in names.items():
        if name[1:].isdecimal() and hasattr(value, "dtype"):
            array = np.asarray(value.numpy() if hasattr(value, "numpy") else value)
            values[name] = array.dtype.name, array.shape, array.tolist()
    return json.dumps([list(raised.items()), values])


def _is_same(ours: Array, theirs: Array) -> bool:
    if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
        return False
    error = LAST_BITS * float(np.finfo(ours.dtype).eps) if ours.dtype.kind == "f" else 0
    return bool(np.allclose(ours, theirs, rtol=error, atol=0, equal_nan=True))


def mismatch(worker: Worker, framework: str, lines: list[str], counts: Counter[str]) -> str:
    """How call text is wrong about this program, or nothing."""
    if (reading := _reading(framework, [*lines, _shown("[0]")])) is None:
        return ""
    answer = worker.evaluate(f"from conformance.pasted import really\nreally({framework!r}, {lines!r})")
    if answer.startswith("dies") and (skipped := _skipped(reading)):
        # Call text says nothing of a line that it skips.
        kept = [line for place, line in enumerate(lines) if place not in skipped]
        return mismatch(worker, framework, kept, counts)
    if answer.startswith(("raises", "dies")):
        return f"the framework {answer}"
    raised, values = json.loads(ast.literal_eval(answer))
    for place, error in raised:
        if place not in _skipped(reading):
            return f"`{lines[place]}` is read, but raises {error}"
    for name, (dtype, shape, items) in values.items():
        ours, theirs = value_of(framework, lines, name), np.array(items, dtype).reshape(shape)
        counts["values declined" if ours is None else "values compared"] += 1
        if ours is not None and not _is_same(ours, theirs):
            return f"{name} is {dtype} {theirs.tolist()}, and not {ours.dtype} {ours.tolist()}"
    return ""


def smallest(worker: Worker, framework: str, lines: list[str]) -> str:
    """A mismatch, with only the lines that it needs."""
    for place in reversed(range(len(lines))):
        if mismatch(worker, framework, fewer := lines[:place] + lines[place + 1 :], Counter()):
            lines = fewer
    return "\n".join([*lines, f"# {mismatch(worker, framework, lines, Counter())}"])


def compare(framework: str, programs: int, seed: int) -> tuple[Counter[str], list[str]]:
    """What was counted, and each mismatch in its smallest form."""
    counts: Counter[str] = Counter()
    failures = []
    # NumPy's adapter loads nothing, so each framework starts with its own defaults.
    with Worker("conformance.adapters.numpy", IMPORT_SECONDS) as worker:
        for number in range(programs):
            lines = draw_program(framework, random.Random(f"{seed} {number}"), counts)
            if mismatch(worker, framework, lines, counts):
                failures.append(smallest(worker, framework, lines))
    return counts, failures


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.pasted", description=__doc__)
    parser.add_argument("--only", action="append", choices=LINES, help="a framework; may be repeated")
    parser.add_argument("--programs", type=int, default=100, help="for each framework (default: 100)")
    parser.add_argument("--seed", type=int, default=0, help="seed of the programs (default: 0)")
    options = parser.parse_args(argv)
    failed = False
    for framework in options.only or LINES:
        counts, failures = compare(framework, options.programs, options.seed)
        tally = ", ".join(f"{count} {what}" for what, count in sorted(counts.items()))
        print(*failures, f"{framework}: {tally}. Failures: {len(failures)}.", sep="\n\n", flush=True)
        failed |= bool(failures)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
