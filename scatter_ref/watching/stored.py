"""A watch as JSON. docs/howto/watch.md defines the fields."""

from typing import Any

from ..findings import Finding
from ..reports.as_json import describe_explanation, describe_finding, to_json
from .excuses import UNSEEN
from .seen import Seen
from .sites import Site

MOST_VALUES = 10_000


def stored(seen: Seen) -> str:
    sites, unseen = [_site(site) for site in seen.sites], [unseen._asdict() for unseen in seen.unseen]
    excused = [
        {"kind": each.kind if isinstance(each, Finding) else UNSEEN, "where": each.where}
        for each in seen.excused
    ]
    return to_json({"sites": sites, "unseen": unseen, "excused": excused}) + "\n"


def _site(site: Site) -> dict[str, Any]:
    plan = site.example.plan
    return {
        "file": site.file,
        "line": site.line,
        "caller": site.caller and site.caller._asdict(),
        "within": site.within or None,
        "op": site.op,
        "calls": site.calls,
        "findings": [{**describe_finding(f), "calls": site.calls_having(f)} for f in site.findings],
        "notes": [{**describe_finding(f), "calls": site.calls_having(f)} for f in site.notes],
        "example_note": site.example_note or None,
        "example": describe_explanation(
            site.example.panel,
            site.example.findings_and_notes,
            brief=plan is not None and plan.target.size > MOST_VALUES,
        ),
    }
