"""What `check --json` prints. docs/howto/check.md defines the fields."""

from typing import Any

from ..reports.as_json import MOST_LISTED, describe_cells, describe_values
from .mismatches import Mismatch
from .verdict import Verdict


def describe_verdict(verdict: Verdict) -> dict[str, Any]:
    wrong = verdict.wrong_cells[:0] if verdict.misfit == "shape" else verdict.wrong_cells
    details, doubt = map(_describe_mismatch, verdict.mismatches(MOST_LISTED)), verdict.doubt
    return {
        "op": verdict.explanation.op.name,
        "legal": bool(verdict),
        "conclusive": verdict.conclusive,
        "doubt": doubt and doubt._asdict(),
        "refusal": None,
        "dtype": {"expected": verdict.expected.dtype.name, "actual": verdict.actual.dtype.name},
        "wrong": describe_cells(wrong, verdict.expected.shape, details),
        "causes": verdict.causes,
        "message": str(verdict),
    }


def _describe_mismatch(mismatch: Mismatch) -> dict[str, Any]:
    numbers = {name: describe_values(getattr(mismatch, name)) for name in ("expected", "actual", "tolerance")}
    return {**numbers, "equation": mismatch.equation}
