"""One step of each reduction, against values worked out from its definition."""

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.core.options import ORDERED
from scatter_ref.core.reductions import Reduction, combine

nan = np.nan


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
@pytest.mark.parametrize(
    ("reduction", "wanted"),
    [
        (Reduction("max"), "nan nan 5 0 -0"),
        (Reduction("max", nan="skip"), "nan 1 5 0 -0"),
        (Reduction("max", tie="new"), "nan nan 5 -0 0"),
        (Reduction("max", tie="signed"), "nan nan 5 0 0"),
        (Reduction("min"), "nan nan 1 0 -0"),
        (Reduction("min", nan="skip", tie="new"), "nan 1 1 -0 0"),
        (Reduction("min", tie="signed"), "nan nan 1 -0 -0"),
    ],
)
def test_nan_and_signed_zero(reduction, wanted, dtype):
    old, new = np.array([nan, 1, 1, 0.0, -0.0], dtype), np.array([1, nan, 5, -0.0, 0.0], dtype)
    assert " ".join(f"{float(x):g}" for x in combine(old, new, reduction)) == wanted


def test_integer_division_truncates_and_never_traps():
    old, new = np.array([-7, 7, -7, -128, 5], np.int8), np.array([2, -2, -2, -1, 0], np.int8)
    assert combine(old, new, Reduction("div")).tolist() == [-3, -3, 3, -128, 0]


def test_booleans_add_as_or_and_multiply_as_and():
    old, new = np.array([True, True, False]), np.array([True, False, False])
    assert combine(old, new, Reduction("add")).tolist() == [True, True, False]
    assert combine(old, new, Reduction("mul")).tolist() == [True, False, False]


def test_complex_numbers_compare_by_real_part_first():
    old, new = np.array([1 + 5j, 1 + 1j]), np.array([2 + 0j, 1 + 2j])
    assert combine(old, new, Reduction("max")).tolist() == [2, 1 + 2j]


def test_a_complex_product_rounds_each_real_product():
    # A fused multiply-add would keep the 2**-24 that rounding x * x loses.
    x = np.full(32, (1 + 2**-12) * (1 + 1j), np.complex64)
    assert not combine(x, x, Reduction("mul")).real.any()


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_division_agrees_with_numpy(dtype):
    parts = [0, 1, -3, 1e30, np.inf, nan]
    numbers = np.array([complex(a, b) for a in parts for b in parts], dtype)
    with np.errstate(all="ignore"):
        wanted = numbers[:, None] / numbers
    got = combine(numbers[:, None], numbers, Reduction("div"))
    for half in (np.real, np.imag):
        np.testing.assert_allclose(half(got), half(wanted), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(
    ("reduction", "overwrites", "uses_old"),
    [
        (Reduction("assign"), True, False),
        (Reduction("add"), False, True),
        (Reduction("add", old="reread"), True, True),
        (Reduction("add", old="zero"), False, False),
        (Reduction("max", old="ignore"), False, False),
    ],
)
def test_what_a_reduction_keeps(reduction, overwrites, uses_old):
    assert (reduction.overwrites, reduction.uses_old) == (overwrites, uses_old)


def test_options_end_with_their_block():
    with pytest.raises(KeyError), sr.options(ordered=False):
        assert not ORDERED.get()
        raise KeyError
    assert ORDERED.get()
