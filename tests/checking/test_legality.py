"""A check accepts whatever some order gives, and little else."""

import zlib

import numpy as np
import pytest

from scatter_ref.backends import execute
from scatter_ref.catalog import OPS
from scatter_ref.catalog.samples import sample
from scatter_ref.checking import check, check_call
from scatter_ref.core.replay import flat_plan
from scatter_ref.explanation import Explanation

nan = np.nan


@pytest.fixture(params=["small", "large"])
def either_way(request, monkeypatch):
    """Small calls can take the path of large ones."""
    if request.param == "large":
        monkeypatch.setattr("scatter_ref.checking.legality.MOST_CHECKED_FINELY", 0)
        monkeypatch.setattr("scatter_ref.checking.legality.BATCH", 8)
        monkeypatch.setattr("scatter_ref.checking.legality.FIRST_BATCH", 2)
        monkeypatch.setattr("scatter_ref.checking.coarse.FIRST_LOOK", 4)
    return request.param


@pytest.mark.parametrize("op", OPS)
def test_any_order_of_the_updates_is_legal(op, either_way):
    rng = np.random.default_rng(zlib.crc32(f"{op} {either_way}".encode()))
    for _ in range(13):
        call = sample(op, rng, edges=True)
        trace = Explanation(call).trace
        plan, actual = trace.plan, trace.result
        truncates_each_step = plan.dtypes[1].kind in "iu" and plan.dtypes[0] != plan.dtypes[1]
        if not (plan.is_gather or truncates_each_step):
            order = rng.permutation(trace.destinations.size)
            actual = execute(
                flat_plan(plan, plan.target.array, trace.destinations[order], trace.values[order])
            )
        assert str(check_call(call, actual)).startswith("A legal result"), call


@pytest.mark.parametrize("op", OPS)
def test_one_changed_cell_is_found(op, either_way):
    rng = np.random.default_rng(zlib.crc32(f"{op} {either_way}".encode()))
    for _ in range(3):
        call = sample(op, rng)
        actual = Explanation(call).result
        if actual.size:
            flat = rng.integers(actual.size)
            actual.flat[flat] = 123457
            assert np.flatnonzero(check_call(call, actual).wrong).tolist() == [flat], call


def test_integers_are_exact():
    x = np.array([2**60])
    assert not check("torch.scatter_add", x, 0, [0, 0], [1, 1], actual=x + 3)


def test_an_untouched_cell_has_no_tolerance():
    x = np.float32([0.1, 1e-40])
    assert not check("torch.scatter_add", x, 0, [0], [1.0], actual=np.float32([1.1, 0]))


def test_any_winner_is_legal_and_a_row_may_mix_two():
    call = ("paddle.scatter", [[0, 0], [9, 9]], [0, 0], [[1, 2], [3, 4]])
    for row in ([1, 2], [3, 4], [1, 4]):
        assert check(*call, actual=[row, [9, 9]])
    for row in ([0, 0], [2, 1], [4, 6]):
        assert not check(*call, actual=[row, [9, 9]])


def test_unpromised_nan_may_leave_any_operand():
    def legal(value, updates):
        return check("onnx.ScatterElements", [5.0], [0, 0], updates, reduction="max", actual=[value])

    assert [value for value in (nan, 5, 1, 2) if legal(value, [nan, 1])] == [nan, 5, 1]
    assert not legal(1, [2, 1])
