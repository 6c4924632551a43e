"""A check accepts whatever some order gives, and little else."""

import functools
import itertools
import zlib
from dataclasses import replace

import numpy as np
import pytest

from scatter_ref.backends import execute
from scatter_ref.catalog import OPS
from scatter_ref.checking import check, check_call
from scatter_ref.checking.diagnosis import explains, run
from scatter_ref.checking.mistakes import flat_plan
from scatter_ref.explanation import Explanation
from scatter_ref.samples import sample

nan, inf = np.nan, np.inf
FLOATS = ["float16", "bfloat16", "float32", "float64"]


def one_cell(old, updates, actual, reduce="sum", dtype="float32", **kwargs):
    x, src, out = (np.array(values, dtype) for values in ([old], updates, [actual]))
    return check("torch.scatter_reduce", x, 0, [0] * len(updates), src, reduce, actual=out, **kwargs)


def random_tree(terms, step, rng):
    terms = list(terms)
    while len(terms) > 1:
        terms.append(step(terms.pop(rng.integers(len(terms))), terms.pop(rng.integers(len(terms)))))
    return terms[0]


@pytest.mark.parametrize("op", OPS)
def test_any_order_of_the_updates_is_legal_unless_one_is_promised(op):
    rng = np.random.default_rng(zlib.crc32(op.encode()))
    for _ in range(25):
        call = sample(op, rng, edges=True)
        trace = Explanation(call).trace
        plan, actual = trace.plan, trace.result
        truncates_each_step = plan.dtypes[1].kind in "iu" and plan.dtypes[0] != plan.dtypes[1]
        if not (plan.is_gather or plan.reduction.order_promised or truncates_each_step):
            order = rng.permutation(trace.destinations.size)
            actual = execute(
                flat_plan(plan, plan.target.array, trace.destinations[order], trace.values[order])
            )
        assert check_call(call, actual), call


@pytest.mark.parametrize("op", OPS)
def test_one_changed_cell_is_found(op):
    rng = np.random.default_rng(zlib.crc32(op.encode()))
    for _ in range(5):
        call = sample(op, rng)
        actual = Explanation(call).result
        if actual.size:
            flat = rng.integers(actual.size)
            actual.flat[flat] = 123457
            assert np.flatnonzero(check_call(call, actual).wrong).tolist() == [flat], call


@pytest.mark.parametrize("dtype", [*FLOATS, "complex64", "complex128"])
@pytest.mark.parametrize(("reduce", "step"), [("sum", np.add), ("prod", np.multiply), ("mean", np.add)])
def test_every_bracketing_is_legal_even_at_the_ends_of_the_range(dtype, reduce, step):
    rng = np.random.default_rng(0)
    top = {"float16": 4.8, "float64": 308.2, "complex128": 300}.get(dtype, 38.5)
    for trial in range(150):
        count = rng.integers(2, 7)
        exponents = [rng.uniform(-2, 2, count), rng.uniform(-top * 1.15, top, count), top - rng.random(count)]
        terms = rng.choice([-1, 1], count) * 10 ** exponents[trial % 3]
        if "complex" in dtype:
            terms = terms * np.exp(1j * rng.uniform(0, 7, count))
        elif trial % 5 == 0:
            terms[rng.integers(count)] = rng.choice([0, inf, -inf, nan])
        with np.errstate(all="ignore"):
            terms = terms.astype(dtype)
            actual = random_tree(terms, step, rng)
            actual = actual / terms.dtype.type(count) if reduce == "mean" else actual
        assert one_cell(terms[0], terms[1:], actual, reduce, dtype), terms


@pytest.mark.parametrize("dtype", FLOATS)
def test_every_order_of_division_is_legal(dtype):
    rng = np.random.default_rng(0)
    for _ in range(20):
        old, *divisors = (10 ** rng.uniform(-3, 4, 4)).astype(dtype)
        for order in itertools.permutations(divisors):
            with np.errstate(all="ignore"):
                actual = np.array([functools.reduce(np.divide, order, old)])
            assert check("tf.scatter_div", np.array([old]), [0, 0, 0], np.array(divisors), actual=actual)


def test_the_bound_grows_with_the_terms_and_not_with_the_result():
    terms = [1e8, 1.5, -1e8]
    assert one_cell(0, terms, 1.5) and one_cell(0, terms, 0)
    assert not one_cell(0, terms, 40)
    assert not one_cell(0, [0.1, 0.2, 0.3], 0.600001)
    assert not one_cell(1, [0.1, 0.2, 0.3], 0.00600001, "prod")
    assert not one_cell(0, [0.1, 0.2, 0.3], 0.150001, "mean")


def test_sums_that_cannot_round_are_exact():
    assert not one_cell(0, [1] * 100_000, 99_999)
    assert not one_cell(0.1, [0.2], np.nextafter(np.float32(0.1) + np.float32(0.2), np.float32(1)))
    assert not one_cell(2**60, [1, 1], 2**60 + 3, dtype="int64")


def test_half_precision_may_round_at_each_step_or_once():
    assert one_cell(0, [1] * 4096, 4096, dtype="float16")
    assert one_cell(0, [1] * 4096, 2048, dtype="float16")


@pytest.mark.parametrize(
    ("terms", "reduce", "legal", "illegal"),
    [
        ([1, 2, 3], "sum", [6], [nan, inf, -inf]),
        ([1, inf, 3], "sum", [inf], [nan, -inf, 4, 3e38]),
        ([inf, -inf, 3], "sum", [nan], [inf, -inf, 3]),
        ([1, nan, 3], "sum", [nan], [inf, 4]),
        ([3e38, 3e38, -3e38], "sum", [inf, 3e38], [nan, -inf, 0]),
        ([2, 3, 0], "prod", [0], [nan, inf, 1e-30, 6]),
        ([2, -3, inf], "prod", [-inf], [inf, nan, 0, -6]),
        ([1e30, 1e30, 1e-30], "prod", [inf, 1e30], [-inf, nan, 0, 2e30]),
        ([1, nan, 3], "prod", [nan], [0, inf, 3]),
        ([1, nan, 3], "amax", [nan], [1, 3]),
    ],
)
def test_nan_and_infinity_are_legal_only_where_some_order_gives_them(terms, reduce, legal, illegal):
    assert [v for v in legal + illegal if one_cell(terms[0], terms[1:], v, reduce)] == legal


def test_an_untouched_cell_has_no_tolerance():
    x = np.float32([0.1, 1e-40])
    assert not check("torch.scatter_add", x, 0, [0], [1.0], actual=np.float32([1.1, 0]))


def test_any_winner_is_legal_and_a_row_may_mix_two():
    call = ("paddle.scatter", [[0, 0], [9, 9]], [0, 0], [[1, 2], [3, 4]])
    for row in ([1, 2], [3, 4], [1, 4]):
        assert check(*call, actual=[row, [9, 9]])
    for row in ([0, 0], [2, 1], [4, 6]):
        assert not check(*call, actual=[row, [9, 9]])


def test_a_promised_winner_is_the_only_legal_one():
    plan = OPS["numpy.setitem"].lower(([0, 0], [1, 1], [5, 6]), {})
    trace = run(replace(plan, reduction=replace(plan.reduction, order_promised=True)))
    assert explains(trace, np.array([0, 6]))
    assert not explains(trace, np.array([0, 5]))


def test_unpromised_nan_may_leave_any_operand():
    def legal(value, updates):
        return check("onnx.ScatterElements", [5.0], [0, 0], updates, reduction="max", actual=[value])

    assert [value for value in (nan, 5, 1, 2) if legal(value, [nan, 1])] == [nan, 5, 1]
    assert not legal(1, [2, 1])
