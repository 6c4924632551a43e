"""The NumPy and compiled paths against the plain execution, bit for bit."""

import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.backends import execute
from scatter_ref.backends.cpu import backend, blocks, steps
from scatter_ref.core.addressing import by_slice
from scatter_ref.core.arrays import Arg
from scatter_ref.core.bounds import CLIP, DROP, STRICT, WRAP
from scatter_ref.core.plan import Plan
from scatter_ref.core.reductions import ADD, ASSIGN, Reduction
from scatter_ref.core.rules import Refusal
from tests.backends import plain, plans


@pytest.fixture(autouse=True)
def on_numpy():
    with sr.options(compiled=False):
        yield


@pytest.fixture(params=["numpy", "compiled"])
def both_paths(request, on_numpy):
    if request.param == "compiled":
        request.getfixturevalue("checked_loops")


@pytest.fixture(params=["one block", "tiny blocks", "compiled"])
def blocking(request, monkeypatch, on_numpy):
    """Tiny blocks send small plans down the paths that large ones take."""
    if request.param == "compiled":
        request.getfixturevalue("checked_loops")
    if request.param == "tiny blocks":
        monkeypatch.setattr(blocks, "BLOCK", 14)
        monkeypatch.setattr(backend, "LEAST_ROW_WIDTH", 2)
        monkeypatch.setattr(backend, "LEAST_SIZE_FOR_ROWS", 1)
    return len(request.param)


def check(plan):
    plans.assert_identical(plans.outcome(execute, plan), plans.outcome(plain.execute, plan), plan)


@pytest.mark.parametrize("kind", plans.KINDS)
def test_scatter(blocking, kind):
    rng = np.random.default_rng([blocking, *kind.encode()])
    for dtype in plans.DTYPES * 25:
        if plans.is_defined(kind, dtype):
            check(plans.scatter(rng, kind, dtype))


def test_mixed_dtypes(blocking):
    rng = np.random.default_rng(blocking)
    for _ in range(1000):
        check(plans.mixed_scatter(rng))


def test_gather(blocking):
    rng = np.random.default_rng(blocking)
    for dtype in plans.DTYPES * 30:
        check(plans.gather(rng, dtype))


@pytest.mark.parametrize("kind", plans.KINDS)
@pytest.mark.parametrize("row", [(), (24,)])
def test_several_blocks_of_full_size(both_paths, kind, row):
    rng = np.random.default_rng(list(kind.encode()))
    count = 600_000 // int(np.prod(row))
    index = np.where(rng.random(count) < 0.0005, 7, rng.integers(-3000, 3000, count))[::-1]
    target, values = (plans.numbers(rng, (n, *row), "float32") for n in (3000, count))
    check(plans.rows(target, index, values[::-1], plans.reduction(rng, kind), WRAP))


@pytest.mark.parametrize("kind", ["mul", "div"])
def test_complex_arithmetic_where_numpy_fuses_it(monkeypatch, kind):
    monkeypatch.setattr(steps, "_rounds_each_product", lambda *_: False)
    rng = np.random.default_rng(0)
    for dtype in ["complex64", "complex128"] * 20:
        check(plans.scatter(rng, kind, dtype))


HOT_PAIRS = [
    *((dtype, dtype) for dtype in ("int8", "float16", "bfloat16", "float32", "complex64")),
    *(("float16", "float32"), ("bfloat16", "float32"), ("float32", "float64"), ("complex64", "complex128")),
    *(("bool", "float32"), ("float32", "complex128")),
]


def awkward(rng, count, dtype):
    """Zeros of both signs, numbers that a narrower dtype rounds to them, and now and then a NaN."""
    if np.dtype(dtype).kind == "c":
        parts = [awkward(rng, count, np.finfo(dtype).dtype) for _ in range(2)]
        return np.stack(parts, axis=-1).view(dtype)[:, 0]
    if dtype == "int8":
        return rng.choice(np.array([-128, -128, -1, -1, -1, 1, 2, 0], dtype), count)
    pool = [0.0, -0.0, 0.0, -0.0, 1e-60, -1e-60, 1e-42, -1e-42, 1.0, -1.0, 1 + 1e-12, np.nan]
    return rng.choice(rng.choice(pool, 5), count).astype(dtype)


@pytest.mark.parametrize(("work", "step"), HOT_PAIRS)
@pytest.mark.parametrize("kind", ["add", "mul", "div", "min", "max"])
def test_a_hot_cell_takes_no_round_for_each_update(monkeypatch, kind, work, step):
    monkeypatch.setattr(steps, "_rounds_each_product", lambda *_: True)
    monkeypatch.setattr(steps, "_in_rounds", lambda *_: pytest.fail("one round for each update"))
    rng = np.random.default_rng(list(f"{kind}{work}{step}".encode()))
    # Only NumPy's ops mix complex dtypes, and they keep the old value in a tie.
    ties = ["old"] if "complex" in step and work != step else ["old", "new", "signed"]
    for tie, nan, _ in itertools.product(ties, ["propagate", "skip"], range(6 if kind[0] == "m" else 1)):
        target, values = awkward(rng, 30, work), awkward(rng, 120, step)
        plan = plans.rows(target, rng.integers(0, 30, 120), values, Reduction(kind, nan=nan, tie=tie))
        check(replace(plan, step_dtype=np.dtype(step)))


def test_nor_does_any_pair_of_dtypes_in_numpys_own_ops(both_paths, monkeypatch):
    monkeypatch.setattr(steps, "_rounds_each_product", lambda *_: True)
    monkeypatch.setattr(steps, "_in_rounds", lambda *_: pytest.fail("one round for each update"))
    ops = [getattr(sr.numpy, name).at for name in ("add", "multiply", "minimum", "maximum")]
    for op, work, given in itertools.product(ops, plans.DTYPES, ["int64", "float64", "complex128"]):
        op(np.zeros(1, work), np.zeros(3, int), np.array([-0.0, 1, 0]).astype(given))
    target = np.zeros(1, np.float32)
    sr.numpy.maximum.at(target, np.zeros(200_000, int), np.full(200_000, -0.0))
    assert target.tobytes() == np.float32(-0.0).tobytes()


@pytest.mark.parametrize("kind", ["mul", "div"])
def test_nor_does_it_where_numpy_fuses_complex_arithmetic(monkeypatch, kind):
    monkeypatch.setattr(steps, "_rounds_each_product", lambda *_: False)
    monkeypatch.setattr(steps, "_step", lambda *_: pytest.fail("one round for each update"))
    values = np.exp(1j * np.arange(300.0))
    plan = plans.rows(np.ones(2, "complex64"), np.ones(300, int), values, Reduction(kind))
    check(replace(plan, step_dtype=values.dtype))


def test_the_last_assignment_wins_in_reversed_views(both_paths):
    index, values = np.zeros(3, int)[::-1], np.array([1.0, 2, 3])[::-1]
    assert execute(plans.rows(np.zeros(1), index, values, ASSIGN)) == [1]


def test_values_broadcast_under_an_index_of_rank_two(both_paths):
    values = np.array([1.0, 10, 777, 9000])[:2]
    assert execute(plans.rows(np.zeros(3), np.array([[0, 1], [1, 2]]), values, ADD)).tolist() == [1, 11, 10]


def test_a_narrow_negative_index_is_not_taken_for_a_large_one(both_paths):
    with pytest.raises(Refusal, match=r"index\[0\] is -1"):
        execute(plans.rows(np.zeros(300), np.array([-1], np.int8), np.ones(1), ADD))


@pytest.mark.parametrize(("bounds", "wanted"), [(DROP, [0, 0, 0]), (CLIP, [0, 0, 1]), (STRICT, None)])
def test_an_index_is_checked_before_it_is_narrowed_to_32_bits(both_paths, monkeypatch, bounds, wanted):
    monkeypatch.setattr(blocks, "INTP", np.int32)
    plan = plans.rows(np.zeros(3), np.array([2**32 + 1]), np.ones(1), ADD, bounds)
    if wanted is None:
        with pytest.raises(Refusal, match="4294967297"):
            execute(plan)
    else:
        assert execute(plan).tolist() == wanted


def peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("reduction", [ADD, ASSIGN, Reduction("max", old="ignore", nan="skip")])
@pytest.mark.parametrize("row", [(), (64,), (100_000,)])
def test_memory_does_not_grow_with_the_updates(both_paths, reduction, row):
    count = 8_000_000 // int(np.prod(row))
    target, index = np.zeros((10, *row), np.float32), np.arange(count, dtype=np.int32) % 20 - 10
    plan = plans.rows(target, index, np.ones((count, *row), np.float16), reduction, WRAP)
    execute(plan)  # Compiling takes memory too.
    assert peak_bytes(lambda: execute(plan)) < target.nbytes + 12_000_000


def test_a_few_updates_in_place_do_not_copy_the_target(both_paths):
    target = np.zeros(4_000_000)
    plan = plans.rows(target, np.array([5, 5]), np.ones(2), ADD)
    assert peak_bytes(lambda: execute(plan, into=target)) < 100_000
    assert target[5] == 2


def test_a_gather_does_not_expand_a_broadcast_source():
    source = np.broadcast_to(np.arange(3.0), (10**9, 3))
    plan = Plan(Arg("x", source), by_slice(source.shape, 0, Arg("index", np.array([10**9 - 1])), STRICT))
    assert execute(plan).tolist() == [[0, 1, 2]]


def test_unordered_changes_nothing_on_the_cpu():
    plan = plans.scatter(np.random.default_rng(3), "add", "float32")
    with sr.options(ordered=False):
        check(plan)
