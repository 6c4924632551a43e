import zlib

import numpy as np
import pytest

from scatter_ref.backends import execute
from scatter_ref.catalog import OPS
from scatter_ref.checking import check_call
from scatter_ref.checking.mistakes import MISTAKES
from scatter_ref.samples import sample


@pytest.mark.parametrize("op", OPS.values(), ids=OPS)
def test_every_mistake_runs_on_every_op_and_is_recognised(op):
    rng = np.random.default_rng(zlib.crc32(op.name.encode()))
    for edges in (False, True):
        call = sample(op.name, rng, edges)
        for mistake in MISTAKES.values():
            for plan in mistake.variants(op.lower(call.args, call.kwargs)):
                verdict = check_call(call, execute(plan))
                assert verdict or mistake.name in verdict.causes, (mistake.name, call)
