"""What the recorded run of `python -m conformance` found."""

from collections import Counter

import numpy as np

from conformance import node_tests
from conformance.answers import Answer, Died, Refused
from conformance.calls import framework_of
from conformance.contradictions import CONTRADICTIONS, IMPORTS, Contradiction
from conformance.departures import DEPARTURES, Case, Departure
from conformance.recording import load
from conformance.worker import last_value
from scatter_ref import ScatterError
from scatter_ref.catalog import FRAMEWORKS

from .myst import TITLES, blocks, code, op_link, table, values

AGREEMENTS = ("equal", "legal", "refused")


def _totals(framework: str) -> Counter[str]:
    return sum(map(Counter, load(framework).summary.counts.values()), Counter[str]())


def counts() -> str:
    def numbers(framework: str) -> list[int]:
        total = _totals(framework)
        departures = sum(total[entry.id] for entry in DEPARTURES)
        ops = len(load(framework).summary.counts)
        return [ops, total.total(), *(total[name] for name in AGREEMENTS), departures, total["mismatch"]]

    rows = {load(framework).summary.version: numbers(framework) for framework in FRAMEWORKS}
    rows["**All**"] = np.sum(list(rows.values()), axis=0).tolist()
    header = ["Release", "Ops", "Calls", "Equal", "Legal", "Both refuse", "Departures", "Unexplained"]
    tests = node_tests.load()
    seeds = sorted({load(framework).summary.seed for framework in FRAMEWORKS})
    return blocks(
        [
            table(
                header, ([name, *(f"{n:,}" for n in row)] for name, row in rows.items()), "compact numbers"
            ),
            f"The random calls were seeded with {' and '.join(map(str, seeds))}. "
            "In-place forms count as ops of their own. "
            f"The reference passes {sum(test.passes() for test in tests)} of the {len(tests)} node tests "
            "that the ONNX project publishes for its scatter and gather ops.",
        ]
    )


def _answer(answer: Answer, ours: bool = False) -> str:
    if isinstance(answer, Refused):
        return f"refuses (rule {answer.cause})" if ours else f"raises {answer.cause}"
    return f"dies of {answer.cause}" if isinstance(answer, Died) else values(answer)


def _departure(entry: Departure, framework: str) -> str:
    case, title = Case(entry.call, load(framework).ask), TITLES[framework]
    width = max(len(title), len("Reference")) + 1
    lines = [
        entry.example,
        f"# {title + ':':<{width}} {_answer(case.theirs)}",
        f"# {'Reference:':<{width}} {_answer(case.ours, ours=True)}",
    ]
    calls = f"{_totals(framework)[entry.id]:,} of the run's calls"
    return blocks(
        [f"{op_link(entry.call.op)}: {entry.reason} [`{entry.id}`, {calls}]{{.aside}}", code(*lines)]
    )


def departures() -> str:
    parts = []
    for framework in FRAMEWORKS:
        parts.append(f"### {TITLES[framework]}")
        parts += [
            _departure(entry, framework) for entry in DEPARTURES if framework_of(entry.example) == framework
        ]
    return blocks(parts)


def _contradiction(entry: Contradiction) -> str:
    try:
        ours = values(last_value(f"import numpy as np\nimport scatter_ref as sr\n{entry.reference}"))
        does = f"gives `{ours}`"
    except ScatterError as error:
        does = f"refuses the call, under its rule `{error.rule}`"
    output = load(entry.framework).summary.outputs[entry.title]
    badge = "{bdg-warning}`no error` " if entry.silent else ""
    return blocks(
        [
            f"### {entry.title}",
            badge + entry.documented,
            code(entry.source, f"# {output}"),
            f"The reference's {op_link(entry.op)} {does}.",
        ]
    )


def contradictions() -> str:
    parts = []
    for framework in FRAMEWORKS:
        if found := [_contradiction(entry) for entry in CONTRADICTIONS if entry.framework == framework]:
            parts += [f"## {load(framework).summary.version}", code(IMPORTS[framework]), *found]
    return blocks(parts)
