"""What is likely to be a fault in a call, said in the units of its index."""

from ..core.arrays import Array
from ..core.plan import Plan
from .finding import Finding, refused
from .indices import index_findings
from .sums import may_round, rounding
from .writes import Writes

__all__ = ["Finding", "Writes", "findings_of", "index_findings", "may_round", "refused", "rounding"]


def findings_of(plan: Plan, result: Array) -> list[Finding]:
    """The findings of a call that was not refused. Its arrays are on the host."""
    writes = Writes.of(plan)
    return [*index_findings(writes), *rounding(writes, result)]
