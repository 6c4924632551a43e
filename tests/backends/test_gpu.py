"""The kernels, driven by the real host code, against the NumPy back end."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.backends import execute
from scatter_ref.backends.gpu import Gpu, backend, launch, layout
from scatter_ref.core.addressing import Address
from scatter_ref.core.arrays import kind as family
from scatter_ref.core.bounds import DROP, WRAP
from scatter_ref.core.reductions import ADD, ASSIGN, Reduction, combine
from tests.backends import device, plans

DEFINED = [(k, dtype) for k in plans.KINDS for dtype in plans.DTYPES if plans.is_defined(k, dtype)]


@pytest.fixture(params=["as tuned", "as if large"])
def tuning(request, monkeypatch):
    """Low limits send small plans down the paths that large ones take."""
    if request.param == "as if large":
        monkeypatch.setattr(backend, "NARROW_LIMIT", 0)
        monkeypatch.setattr(backend, "LONG_RUN", 3)
        monkeypatch.setattr(layout, "WARP", 2)
        monkeypatch.setattr(launch, "THREADS_PER_BLOCK", 32)
        monkeypatch.setattr(launch, "MAX_BLOCKS", 2)
    return len(request.param)


def check(cupy, plan):
    plans.assert_identical(plans.outcome(device.runner(cupy), plan), plans.outcome(execute, plan), plan)


@pytest.mark.parametrize("kind", plans.KINDS)
def test_scatter(cupy, tuning, kind):
    rng = np.random.default_rng([tuning, *kind.encode()])
    for dtype in plans.DTYPES * 10:
        if plans.is_defined(kind, dtype):
            check(cupy, plans.scatter(rng, kind, dtype))


def test_mixed_dtypes(cupy, tuning):
    rng = np.random.default_rng(tuning)
    for _ in range(400):
        check(cupy, plans.mixed_scatter(rng))


def test_gather(cupy, tuning):
    rng = np.random.default_rng(tuning)
    for dtype in plans.DTYPES * 15:
        check(cupy, plans.gather(rng, dtype))


@pytest.mark.parametrize("dtype", plans.FLOATS)
def test_every_nan_and_tie_rule_on_every_short_history(cupy, dtype):
    histories = np.array(list(itertools.product([np.nan, -np.nan, -1, -0.0, 0, 1], repeat=3)), dtype)
    # With zeros of one sign only, the ordered kernel is the atomic one.
    choices = [histories, *(histories[(count_zeros(histories[:, 1:], zero) == 0)] for zero in (0.0, -0.0))]
    rules = ["min", "max"], ["combine", "ignore"], ["propagate", "skip"], ["old", "new", "signed"]
    for chosen, fields in itertools.product(choices, itertools.product(*rules)):
        index = np.repeat(np.arange(len(chosen)), 2)
        check(cupy, plans.rows(chosen[:, 0], index, chosen[:, 1:].reshape(-1), Reduction(*fields)))


def count_zeros(values, zero):
    return ((values == 0) & (np.signbit(values) == np.signbit(zero))).sum(axis=1)


@pytest.mark.parametrize("length", [63, 64, 65, 255, 256, 257, 512, 700])
@pytest.mark.parametrize(("kind", "dtype"), [("add", "float32"), ("sub", "float16"), ("mul", "complex64")])
def test_hot_cells_keep_their_order_across_tiles(cupy, length, kind, dtype):
    rng = np.random.default_rng(length)
    index = rng.permutation(np.r_[np.full(length, 2), np.full(70, 0), np.full(70, 9), 3, 3])
    values = np.exp(1j * rng.standard_normal(index.size))
    values = (values if family(np.dtype(dtype)) == "c" else values.real).astype(dtype)
    check(cupy, plans.rows(np.ones(5, dtype), index, values, Reduction(kind), DROP))


@pytest.mark.parametrize("width", [31, 32, 33, 70])
@pytest.mark.parametrize("kind", ["assign", "add", "max"])
def test_wide_rows(cupy, width, kind):
    rng = np.random.default_rng(width)
    index = rng.permutation(np.r_[np.full(520 if width == 33 else 9, -1), rng.integers(-6, 6, 20)])
    target, values = (rng.standard_normal((n, width), np.float32) for n in (6, index.size))
    check(cupy, plans.rows(target, index, values, Reduction(kind), WRAP))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "float16", "bfloat16"])
@pytest.mark.parametrize("count", [255, 256, 2100])
def test_the_count_of_a_mean_wraps_or_stalls(cupy, dtype, count):
    values = (np.arange(count) % 7).astype(dtype)
    check(cupy, plans.rows(np.ones(2, dtype), np.ones(count, int), values, Reduction("mean")))


@pytest.mark.parametrize("source", plans.DTYPES)
def test_conversions(cupy, source):
    rng = np.random.default_rng(0)
    values = np.concatenate([plans.numbers(rng, 40, source) for _ in range(20)])
    # Rounding these twice would give another answer than rounding them once.
    halfway = [1 + 2.0**-11 + 2.0**-40, 1 + 2.0**-8 + 2.0**-40, 1e-40, 6e-8, 65519.99, 1e300]
    extra = {
        "float64": halfway,
        "complex128": halfway,
        "int32": [2**30 + 2**22 + 1],
        "int64": [2**60 + 2**36 + 1, 2**40 + 2**32 + 1],
        "uint64": [2**63 + 2**39 + 1],
    }
    values = np.concatenate([values, np.array(extra.get(source, []), source)])
    gpu = Gpu(cupy, Address("view", (), (), ()))
    for dtype in map(np.dtype, plans.DTYPES):
        given = values
        with np.errstate(all="ignore"):
            if dtype.kind in "iu" and family(values.dtype) in "fc":
                given = values[(values.real > (-100 if dtype.kind == "i" else -1)) & (values.real < 100)]
            wanted = (given if dtype.kind in "cb" else given.real).astype(dtype)
        plans.assert_identical(gpu.convert(cupy.asarray(given), dtype).get(), wanted, (source, dtype))


def test_division_by_multiplication():
    for size in (1, 2, 3, 7, 1000, 2**31 - 1, 2**31 + 1, 2**32, 2**40 + 12345, 2**62 + 1):
        _, magic, shift = np.frombuffer(layout.divisor(size), np.uint64).tolist()
        for n in (0, size - 1, size, 2**32 + 1, 2**63 - 1, (2**63 - 1) // size * size - 1):
            assert ((n * magic >> 64) + n) >> shift == n // size


@pytest.mark.parametrize("reduction", [ASSIGN, ADD, Reduction("max")], ids=lambda reduction: reduction.kind)
@pytest.mark.parametrize("shape", [(2**32 + 8,), (2**30 + 1, 3)])
def test_a_target_of_more_than_2_to_the_31_cells(cupy, reduction, shape):
    target, last = cupy.zeros(shape, np.int8), shape[0] - 1
    values = np.broadcast_to(np.array([5, 6, 7], np.int8), (*shape[1:], 3)).T
    plan = plans.rows(target, np.array([last, 7, -1]), values, reduction, WRAP)
    execute(plan, into=target)
    read = execute(replace(plan, updates=None)).get()
    assert read.reshape(3, -1)[:, -1].tolist() == ([12, 6, 12] if reduction == ADD else [7, 6, 7])
    assert target[last:].get().all()


@pytest.mark.gpu
def test_more_than_2_to_the_31_updates(real_cupy):
    count = 2**31 + 5
    values = real_cupy.zeros(count, np.int8)
    values[-1] = 9
    index = real_cupy.zeros(count, np.int8)
    for reduction in (ASSIGN, Reduction("max")):
        assert execute(plans.rows(np.ones(2, np.int8), index, values, reduction)).tolist() == [9, 1]


@pytest.mark.gpu
@pytest.mark.parametrize("kind", ["assign", "add", "max", "mean"])
@pytest.mark.parametrize("row", [(), (64,)])
def test_enough_updates_to_fill_a_device(real_cupy, kind, row):
    rng = np.random.default_rng(0)
    index = rng.zipf(1.2, 4_000_000 // int(np.prod(row))) % 10_000
    target, values = (rng.standard_normal((n, *row), np.float32) for n in (10_000, index.size))
    for _ in range(3):
        check(real_cupy, plans.rows(target, index, values, Reduction(kind)))


@pytest.mark.gpu
def test_work_goes_to_the_current_stream(real_cupy):
    index = real_cupy.arange(1_000_000) % 1000
    real_cupy.cuda.Device().synchronize()
    with real_cupy.cuda.Stream(non_blocking=True):
        # A kernel on another stream would read the values before this slow sort had produced them.
        values = real_cupy.sort(real_cupy.ones(50_000_000, np.int32))[: index.size]
        result = execute(plans.rows(real_cupy.zeros(1000, np.int32), index, values, ADD, DROP))
        assert result.tolist() == [1000] * 1000


@pytest.mark.parametrize(("kind", "dtype"), DEFINED)
def test_unordered_results_come_from_some_order(cupy, kind, dtype):
    rng = np.random.default_rng(list(f"{kind}{dtype}".encode()))
    cells, reduction = 40, Reduction("add" if kind == "mean" else kind, nan="skip", tie="new")
    history = plans.numbers(rng, (4, cells), dtype)
    if dtype in ("float32", "complex64"):
        # The hardware's float32 atomic add flushes subnormals.
        parts = history.view(np.float32)
        parts[(parts != 0) & (np.abs(parts) < 1e-30)] = 1
    plan = plans.rows(history[0], np.tile(np.arange(cells), 3), history[1:].reshape(-1), reduction)
    with sr.options(ordered=False):
        got = device.runner(cupy)(plan)
    legal = []
    for order in itertools.permutations([1, 2, 3]):
        total = history[0]
        for turn in order:
            total = combine(total, history[turn], reduction)
        legal.append(total)
    # The halves of a complex sum race separately.
    for half, cell in itertools.product((np.real, np.imag)[: 1 + ("complex" in dtype)], range(cells)):
        assert plans.bits(half(got)[cell]) in {plans.bits(half(total)[cell]) for total in legal}


@pytest.mark.parametrize("index_dtype", ["int32", "int64"])
def test_every_reduction_dtype_and_index_type(cupy, index_dtype):
    rng = np.random.default_rng(0)
    for kind, dtype in DEFINED:
        index = rng.integers(-6, 6, 20).astype(index_dtype)
        target, values = plans.numbers(rng, 6, dtype), plans.numbers(rng, 20, dtype)
        check(cupy, plans.rows(target, index, values, Reduction(kind), WRAP))
