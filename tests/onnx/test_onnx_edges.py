"""ONNX's ops at their edges. The values are the spec's, or onnxruntime's where it is silent."""

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.onnx import Gather, GatherElements, GatherND, ScatterElements, ScatterND, TensorScatter

NAN, INF = np.nan, np.inf


@pytest.fixture(params=["elements", "nd"])
def scatter(request):
    """Either op, on a 1-D target."""
    if request.param == "elements":
        return ScatterElements
    return lambda data, indices, updates, **kwargs: ScatterND(
        data, np.array(indices)[:, None], updates, **kwargs
    )


def test_a_negative_index_collides_with_its_twin(scatter):
    assert scatter([10, 20, 30], [2, -1, -3], [1, 2, 4], reduction="add").tolist() == [14, 20, 33]


@pytest.mark.parametrize(
    ("dtype", "old", "update", "mean"),
    [
        ("int32", 0, -3, -2),
        ("int32", 0, 3, 1),
        ("int8", 100, 100, 100),
        ("uint32", 2**32 - 1, 2**32 - 1, 2**32 - 1),
        ("int64", 2**60 + 1, 2**60 + 1, 2**60 + 1),
        ("float16", 60000, 60000, 60000),
        ("bfloat16", 2.0**127, 2.0**127, 2.0**127),
        ("float32", 2.0**127, 2.0**127, 2.0**127),
        ("float64", 1, INF, INF),
    ],
)
def test_mean_floors_and_does_not_overflow(scatter, dtype, old, update, mean):
    got = scatter(np.array([old, 7], dtype), [0], np.array([update], dtype), reduction="mean")
    assert (got.dtype.name, got.tolist()) == (dtype, [mean, 7])


def test_the_count_of_a_mean_does_not_wrap(scatter):
    assert scatter(np.uint8([200]), [0] * 255, np.full(255, 200, np.uint8), reduction="mean").tolist() == [
        200
    ]


@pytest.mark.parametrize("value", [np.int64(2**62), np.int64(-(2**63)), np.uint64(2**63), np.float64(1e308)])
def test_a_mean_that_could_overflow_64_bits_is_refused(scatter, value):
    with pytest.raises(sr.ScatterError, match=r"updates\[0\] is .* Rule mean-headroom"):
        scatter(np.zeros(1, value.dtype), [0, 0], np.array([value, value]), reduction="mean")


@pytest.mark.parametrize("reduction", ["min", "max"])
def test_nan_spreads_and_the_later_zero_wins(scatter, reduction):
    got = scatter(
        [NAN, 1, 1, 0.0, -0.0], [0, 1, 2, 2, 3, 4], [1, NAN, NAN, 5, -0.0, 0.0], reduction=reduction
    )
    assert repr(got.tolist()) == "[nan, nan, nan, -0.0, 0.0]"


def test_nan_and_duplicates_are_not_promised():
    nan = sr.explain(ScatterElements, [1.0, 2.0], [0, 1], [NAN, 3.0], reduction="max")
    duplicate = sr.explain(ScatterElements, [1, 2], [0, 0, 1], [3, 4, 5])
    assert nan.trace.unpromised.tolist() == duplicate.trace.unpromised.tolist() == [True, False]


@pytest.mark.parametrize(
    ("reduction", "want"), [("add", True), ("max", True), ("mul", False), ("min", False)]
)
def test_booleans_reduce_as_or_and_and(scatter, reduction, want):
    assert scatter([True, False], [0, 1], [False, True], reduction=reduction).tolist() == [want, want]


def test_half_precision_sums_round_at_each_step(scatter):
    assert scatter(np.float16([2048]), [0, 0], np.float16([1, 1]), reduction="add").tolist() == [2048]


def test_an_empty_tuple_names_the_whole_tensor_in_a_scatter_only():
    empty = np.zeros((2, 0), np.int64)
    assert ScatterND([10, 20], empty, [[1, 2], [3, 4]], reduction="add").tolist() == [14, 26]
    with pytest.raises(sr.ScatterError, match="index-depth"):
        GatherND([10, 20], empty)


def test_indices_of_rank_one_are_a_single_tuple():
    assert ScatterND([[10, 11], [20, 21]], [1, 0], 5).tolist() == [[10, 11], [5, 21]]
    with pytest.raises(sr.ScatterError, match=r"indices\[\.\.\., None\]"):
        ScatterND([10, 20, 30], [2, 0], [1, 2])


def test_indices_may_be_long_only_on_the_axis():
    assert GatherElements([[10], [20]], [[1], [1], [0]]).tolist() == [[20], [20], [10]]
    with pytest.raises(sr.ScatterError, match="size 2 on axis 1"):
        GatherElements([[10], [20]], [[1, 0]])


@pytest.mark.parametrize("axis", range(-3, 3))
@pytest.mark.parametrize("indices", [1, [-1, 0, 0], [[1], [-2]], []])
def test_gather_is_take(axis, indices):
    data = np.arange(24).reshape(2, 3, 4)
    want = np.take(data, np.array(indices, int), axis)
    np.testing.assert_array_equal(Gather(data, indices, axis), want, strict=True)


def test_a_cache_is_written_from_the_start_by_default():
    assert TensorScatter([[[1], [2], [3]]], [[[8], [9]]]).tolist() == [[[8], [9], [3]]]


@pytest.mark.parametrize("start", [-1, 2])
def test_a_linear_window_must_fit_whole(start):
    with pytest.raises(sr.ScatterError, match=rf"write_indices\[0\] is {start}, .* from 0 to 1"):
        TensorScatter([[1, 2, 3]], [[8, 9]], [start], axis=1)


@pytest.mark.parametrize("start", [2, 5, -1, 2**63 - 3])
def test_a_circular_window_wraps_only_the_sequence_axis(start):
    got = TensorScatter([[1, 2, 3]] * 4, [[8, 9]] * 4, [start] * 4, axis=1, mode="circular")
    assert got.tolist() == [[9, 2, 8]] * 4
