"""Run the code that `find_call` writes on the real frameworks, for seeded random tasks."""

import argparse
import importlib
import sys
import warnings
from functools import partial

import numpy as np

from scatter_ref.recipes import TARGETS
from scatter_ref.solving.candidates import candidates

from .recipes import as_tensor, check_each
from .tasks import task

TASKS = 120


def check(seed, to):
    """The code of the formula itself, which `find_call` may pass over for a recipe's."""
    own = task(np.random.default_rng(seed))
    inputs = own.inputs()
    want = own.loop(**inputs)
    code, names = candidates(inputs, want)[0].code(to), {}
    exec(code, names)
    given = {
        name: as_tensor(array.astype(np.float32) if array.dtype.kind == "f" else array, to, seed)
        for name, array in inputs.items()
    }
    function = (
        importlib.import_module("jax").jit(names["solution"]) if to == "jax" and "max()" not in code else None
    )
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"index_reduce\(\) is in beta")
            got = np.asarray((function or names["solution"])(**given))
        assert got.shape == want.shape, got.shape
        np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-5)
        assert all(np.array_equal(np.asarray(given[name]), inputs[name]) for name in given), (
            "an input changed"
        )
    except Exception as error:
        error.add_note(f"seed {seed}, {own.formula}:\n{code}")
        raise


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--to", choices=TARGETS, help="only this framework")
    parser.add_argument("--tasks", type=int, default=TASKS)
    options = parser.parse_args()
    checks = [partial(check, seed) for seed in range(options.tasks)]
    return check_each(checks, options.to, "tasks get their answers from the code")


if __name__ == "__main__":
    sys.exit(main())
