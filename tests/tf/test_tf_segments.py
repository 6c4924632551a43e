"""The unsorted segment ops at their edges. The values are TensorFlow's on a CPU."""

import ml_dtypes
import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.tf.math import (
    unsorted_segment_max,
    unsorted_segment_min,
    unsorted_segment_prod,
    unsorted_segment_sum,
)


def test_negative_ids_are_dropped_and_large_ones_refused():
    assert unsorted_segment_prod([2, 3, 5], [-1, 1, -9], 2).tolist() == [1, 3]
    with pytest.raises(sr.ScatterError, match=r"segment_ids\[1\] is 2"):
        unsorted_segment_sum([2, 3], [0, 2], 2)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_min_and_max_start_from_the_finite_extremes(dtype):
    most = float(ml_dtypes.finfo(dtype).max)
    assert unsorted_segment_max(np.array([-np.inf], dtype), [0], 2).tolist() == [-most, -most]
    assert unsorted_segment_min(np.array([np.inf], dtype), [0], 2).tolist() == [most, most]


@pytest.mark.parametrize("function", [unsorted_segment_min, unsorted_segment_max])
def test_nan_spreads_and_the_later_zero_wins(function):
    got = function([0.0, -0.0, -0.0, 0.0, 1, np.nan, np.nan, 1], [0, 0, 1, 1, 2, 2, 3, 3], 4)
    assert repr(got.tolist()) == "[-0.0, 0.0, nan, nan]"


def test_ids_may_cover_any_leading_axes():
    data = [[1, 2], [3, 4]]
    assert unsorted_segment_sum(data, 1, 2).tolist() == [[[0, 0], [0, 0]], data]
    assert unsorted_segment_sum(data, [1, 1], 2).tolist() == [[0, 0], [4, 6]]
    assert unsorted_segment_sum(data, [[1, 0], [1, 1]], 2).tolist() == [2, 8]


def test_a_trailing_axis_on_the_ids_is_mended():
    with pytest.raises(sr.ScatterError, match=r"Pass segment_ids\[\.\.\., 0\]"):
        unsorted_segment_sum(np.ones((2, 3)), [[0], [1]], 2)


def test_empty_data_leaves_the_ids_unchecked():
    assert unsorted_segment_sum(np.ones((3, 0)), [5, 5, 5], 2).shape == (2, 0)


def test_only_the_sum_takes_int16_ids():
    assert unsorted_segment_sum([4], np.int16([1]), 2).tolist() == [0, 4]
    with pytest.raises(sr.ScatterError, match="index-dtype"):
        unsorted_segment_max([4], np.int16([1]), 2)


@pytest.mark.parametrize(("dtype", "result"), [("uint8", "float32"), ("int32", "float64")])
def test_a_mean_of_integers_is_floats(dtype, result):
    mean = sr.tf.math.unsorted_segment_mean(np.array([200, 1, 200, 2, 255], dtype), [0, 1, 2, 1, -1], 3)
    assert (mean.tolist(), mean.dtype) == ([200, 1.5, 200], result)


def test_a_mean_whose_count_would_wrap_is_refused():
    with pytest.raises(sr.ScatterError, match="segment 1 is too large"):
        sr.tf.math.unsorted_segment_mean(np.zeros(128, "int8"), np.ones(128, int), 2)
