"""Conformance cases for the tests of another implementation.

@pytest.mark.parametrize("case", scatter_ref.testing.cases("torch.scatter_add"), ids=str)
def test_scatter_add(case):
    case.verify(my_scatter_add(*case.args, **case.kwargs))
"""

from .kit.case import Case
from .kit.manifest import load
from .kit.selection import cases

__all__ = ["Case", "cases", "load"]
