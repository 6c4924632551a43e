"""Test another implementation: all at once with `audit`, or case by case.

def test_scatter_add():
    report = scatter_ref.testing.audit(my_scatter_add, "torch.scatter_add")
    assert report, str(report)
"""

from .auditing import Failure, Report, audit
from .kit.case import Case
from .kit.manifest import load
from .kit.selection import cases

__all__ = ["Case", "Failure", "Report", "audit", "cases", "load"]
