"""Run some of the benchmark's rows at a time, and merge such parts into one record."""

import itertools
from collections.abc import Sequence

from .targets import Results, Row
from .workloads import REDUCTIONS, SHAPES, SPREADS

Case = tuple[str, str, str]

CASES: list[Case] = list(itertools.product(SHAPES, SPREADS, REDUCTIONS))
WORDS = (*SHAPES, *SPREADS, *REDUCTIONS)
SETTINGS = ("hardware", "versions", "scale")


def chosen(words: Sequence[str]) -> list[Case]:
    """The rows that these words name. Where no shape is named all are meant, and so on."""
    named = ([word for word in group if word in words] or group for group in (SHAPES, SPREADS, REDUCTIONS))
    return list(itertools.product(*named))


def merged(parts: Sequence[Results]) -> Results:
    """One whole run. A figure that several parts have is taken from the last."""
    whole: Results = {}
    for part in parts:
        for name, value in part.items():
            if name in SETTINGS and whole.get(name, value) != value:
                raise ValueError(f"the parts differ in their {name}: {whole[name]} and {value}")
            whole[name] = whole.get(name, {}) | value if isinstance(value, dict) else value
    rows = {_case(row): row for part in parts for row in part["rows"]}
    if missing := [" ".join(case) for case in CASES if case not in rows]:
        raise ValueError(f"no part has {', '.join(missing)}")
    return whole | {"rows": [rows[case] for case in CASES]}


def _case(row: Row) -> Case:
    return row["shape"], row["spread"], row["reduction"]
