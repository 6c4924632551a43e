"""scatter_update and its siblings at their edges. The values are TensorFlow's on a CPU."""

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref import tf

BY_SCALAR = {
    tf.scatter_update: [2, 1, 2],
    tf.scatter_add: [12, 1, 8],
    tf.scatter_sub: [4, 1, 4],
    tf.scatter_mul: [32, 1, 12],
    tf.scatter_div: [2, 1, 3],
    tf.scatter_min: [2, 1, 2],
    tf.scatter_max: [8, 1, 6],
}


@pytest.mark.parametrize("function", BY_SCALAR)
@pytest.mark.parametrize("index_dtype", ["int32", "int64"])
def test_a_scalar_is_applied_once_for_each_index_in_place(function, index_dtype):
    ref = np.float32([[8, 8], [1, 1], [6, 6]])
    assert function(ref, np.array([0, 0, 2], index_dtype), 2) is ref
    assert ref.T.tolist() == [BY_SCALAR[function]] * 2


@pytest.mark.parametrize("function", BY_SCALAR)
def test_nothing_is_written_before_a_refusal(function):
    ref = np.array([10, 20, 30])
    with pytest.raises(sr.ScatterError, match=r"indices\[1\] is 5"):
        function(ref, [0, 5, 1], [50, 2, 3])
    assert ref.tolist() == [10, 20, 30]


def test_a_list_cannot_be_the_variable():
    with pytest.raises(sr.ScatterError, match="writable-target"):
        tf.scatter_add([10, 20], [0], [1])


def test_a_strided_view_is_written_through_from_updates_that_alias_it():
    base = np.arange(6)
    tf.scatter_update(base[::2], [1, 2], base[:4:2])
    assert base.tolist() == [0, 1, 0, 3, 2, 5]


@pytest.mark.parametrize(
    ("indices", "updates"), [([1], [[9]]), ([1], [[1, 2, 3]]), ([], [[1, 2]]), ([1], [9, 9])]
)
def test_updates_of_another_shape_are_refused(indices, updates):
    with pytest.raises(sr.ScatterError, match="updates-shape"):
        tf.scatter_add(np.array([[1, 2], [3, 4]]), indices, updates)


def test_index_tuples_are_pointed_to_the_nd_ops():
    with pytest.raises(sr.ScatterError, match=r"tf\.tensor_scatter_nd"):
        tf.scatter_update(np.zeros((3, 3)), [[0, 1], [2, 2]], [5, 6])


def test_a_scalar_variable_is_one_row():
    ref = np.array(5.0)
    tf.scatter_add(ref, [0, 0], 2)
    assert ref.tolist() == 9
    with pytest.raises(sr.ScatterError, match="updates-shape"):
        tf.scatter_add(ref, [0], [2])


def test_integer_division_truncates_and_wraps():
    lowest = np.iinfo(np.int32).min
    got = tf.scatter_div(np.int32([-7, 7, lowest]), [0, 1, 2], [2, -2, -1])
    assert got.tolist() == [-3, -3, lowest]


@pytest.mark.parametrize("dtype", ["int32", "float32", "bfloat16", "complex64"])
def test_a_zero_divisor_is_refused_in_every_dtype(dtype):
    with pytest.raises(sr.ScatterError, match=r"updates\[1\] is 0"):
        tf.scatter_div(np.ones(2, dtype), [0, 1], np.array([2, -0.0]).astype(dtype))
    with pytest.raises(sr.ScatterError, match="updates is 0"):
        tf.scatter_div(np.ones(2, dtype), [], 0)


@pytest.mark.parametrize("function", [tf.scatter_min, tf.scatter_max])
def test_nan_updates_are_skipped_and_old_zeros_stay(function):
    got = function(np.array([0.0, -0.0, 1, np.nan]), [0, 1, 2, 3], [-0.0, 0.0, np.nan, 1])
    assert repr(got.tolist()) == "[0.0, -0.0, 1.0, nan]"
