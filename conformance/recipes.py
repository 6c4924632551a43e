"""Run each recipe's code on the real frameworks, against its loop, on the example and on random inputs."""

import argparse
import contextlib
import importlib
import subprocess
import sys
import traceback
import warnings
from functools import partial

import numpy as np

from scatter_ref.recipes import RECIPES, TARGETS

TRIALS = 12


def inputs_of(recipe, trials):
    """The example, then random inputs. Their data takes each kind of dtype that the recipe accepts."""
    yield recipe.arrays(recipe.example)
    rng = np.random.default_rng(0)
    for trial in range(trials):
        inputs = recipe.sample(rng)
        for place, name in enumerate(recipe.data):
            if (trial >> place if recipe.mixes_dtypes else trial) % 2 or np.asarray(
                recipe.example[name]
            ).dtype.kind == "f":
                inputs[name] = (inputs[name] / 4).astype(np.float32)
        yield inputs


def as_tensor(array, to, trial):
    if to == "numpy":
        return array.copy()
    if to == "tf":
        # Its own default is int32, and NumPy hands it int64.
        narrow = array.dtype.kind == "i" and trial % 4 < 2
        return importlib.import_module("tensorflow").constant(array.astype(np.int32) if narrow else array)
    module, function = {"torch": ("torch", "tensor"), "jax": ("jax.numpy", "array")}.get(
        to, (to, "to_tensor")
    )
    return getattr(importlib.import_module(module), function)(array)


def run(recipe, to, inputs, trial=0):
    names = {}
    exec(recipe.code(to), names)
    function, context = names[recipe.name], contextlib.nullcontext()
    given = {
        name: value if name in recipe.numbers else as_tensor(value, to, trial)
        for name, value in inputs.items()
    }
    if to == "jax" and recipe.fixed_shape:
        function = importlib.import_module("jax").jit(function, static_argnames=recipe.numbers)
    if to == "torch":
        # A tensor made without the inputs' device then lands on another one, as it would beside a GPU.
        context = importlib.import_module("torch").device("meta")
    with context, warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"index_reduce\(\) is in beta")
        result = function(**given)
    for name, value in inputs.items():
        np.testing.assert_array_equal(np.asarray(given[name]), value, f"{name} was changed")
    return np.asarray(result)


def check(recipe, to, trials=TRIALS):
    for trial, inputs in enumerate(inputs_of(recipe, trials)):
        try:
            want, got = recipe.answer(inputs), run(recipe, to, inputs, trial)
            assert want is not None, "the recipe declines its own sample"
            assert (got.shape, got.dtype.kind) == (want.shape, want.dtype.kind), f"got {got!r} for {want!r}"
            np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-7)
        except Exception as error:
            error.add_note(f"{recipe.name} on {to}, with {inputs}")
            raise


def check_each(checks, to, verdict):
    """Call each with the framework's name, and give the exit status. Without one, rerun for each."""
    if to is None:
        # A process for each, so that a crash of one framework hides nothing of the others.
        command = [sys.executable, *sys.orig_argv[1:], "--to"]
        return max(bool(subprocess.run([*command, to]).returncode) for to in TARGETS)
    failed = 0
    for each in checks:
        try:
            each(to)
        except Exception as error:
            failed += 1
            print(*traceback.format_exception_only(error), sep="")
    print(f"{to}: {len(checks) - failed} of {len(checks)} {verdict}")
    return bool(failed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--to", choices=TARGETS, help="only this framework")
    parser.add_argument("--trials", type=int, default=TRIALS)
    options = parser.parse_args()
    checks = [partial(check, recipe, trials=options.trials) for recipe in RECIPES.values()]
    return check_each(checks, options.to, "recipes agree with their loops")


if __name__ == "__main__":
    sys.exit(main())
