"""Each mistake runs on each op, and is refused and named wherever it changes the answer."""

import zlib

import numpy as np
import pytest

from scatter_ref.backends import execute
from scatter_ref.catalog import OPS
from scatter_ref.catalog.samples import sample
from scatter_ref.checking import check, check_call
from scatter_ref.checking.mistakes import MISTAKES


def is_surely_wrong(plan, actual):
    """A judge that shares nothing with the checker. It holds for small whole numbers."""
    right = execute(plan).reshape(-1)
    is_off = ~np.isclose(actual.reshape(-1), right, rtol=1e-3, atol=1e-3, equal_nan=True)
    if plan.reduction.overwrites and not plan.is_gather:
        cells = plan.address.destinations()
        is_off &= np.bincount(cells[cells >= 0], minlength=right.size) < 2
    return is_off.any()


@pytest.mark.parametrize("op", OPS.values(), ids=OPS)
def test_every_mistake_runs_on_every_op_and_is_recognised(op):
    rng = np.random.default_rng(zlib.crc32(op.name.encode()))
    for edges in (False, True):
        call = sample(op.name, rng, edges)
        right = op.lower(call.args, call.kwargs)
        for mistake in MISTAKES.values():
            for actual in map(execute, mistake.variants(right)):
                verdict = check_call(call, actual)
                if not verdict or (not edges and is_surely_wrong(right, actual)):
                    assert not verdict and mistake.name in verdict.causes, (mistake.name, call)


@pytest.mark.parametrize("mistake", MISTAKES.values(), ids=MISTAKES)
def test_every_mistake_is_refused_on_some_op(mistake):
    rng = np.random.default_rng(0)
    calls = (sample(name, rng, edges) for _ in range(20) for edges in (False, True) for name in OPS)
    assert any(
        mistake.name in check_call(call, execute(plan)).causes
        for call in calls
        for plan in mistake.variants(OPS[call.op].lower(call.args, call.kwargs))
    )


@pytest.mark.parametrize("kept", [1, 2, 3])
def test_a_lost_update_is_named_whichever_is_kept(kept):
    arguments = ([10, 20], 0, [0, 0, 0], [1, 2, 3])
    scaled = check("torch.index_add", *arguments, alpha=5, actual=[10 + 5 * kept, 20])
    product = check("torch.index_reduce", *arguments, "prod", actual=[10 * kept, 20])
    assert "lost-updates" in scaled.causes and "lost-updates" in product.causes
