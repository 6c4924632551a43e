"""scatter_nd, tensor_scatter_nd_* and gather_nd at their edges. The values are TensorFlow's on a CPU."""

import itertools

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref import tf
from scatter_ref.catalog import find

NAN = np.nan


def refusal(function, *args, **kwargs):
    with pytest.raises(sr.ScatterError) as caught:
        function(*args, **kwargs)
    return caught.value


def shapes(most_rank):
    return [shape for rank in range(most_rank + 1) for shape in itertools.product((0, 1, 2), repeat=rank)]


def fits(x, i, u):
    if i == (0,):
        return x[:1] == (0,) and u == x
    if len(i) < 2 or not 1 <= i[-1] <= len(x) or u != i[:-1] + x[i[-1] :]:
        return False
    return (0 in i and 0 in u) or 0 not in x + i + u


def test_exactly_the_shapes_that_tensorflow_takes_are_accepted():
    accepted = set()
    triples = list(itertools.product(shapes(2), repeat=3))
    for x, i, u in triples:
        if (
            sr.explain("tf.tensor_scatter_nd_update", np.zeros(x), np.zeros(i, int), np.zeros(u)).error
            is None
        ):
            accepted.add((x, i, u))
    assert accepted == {triple for triple in triples if fits(*triple)}


def test_rank_one_indices_are_refused_with_both_readings():
    error = refusal(tf.tensor_scatter_nd_update, [10, 20, 30], [2, 0], [1, 2])
    assert (error.rule, error.argument) == ("index-rank", "indices")
    assert "indices[:, None]" in str(error) and "indices[None]" in str(error)


def test_a_shape_refusal_names_the_shape_that_fits():
    error = refusal(tf.tensor_scatter_nd_add, np.zeros((4, 3)), [[2], [0]], np.ones((2, 1)))
    assert error.rule == "inner-dimension-sizes"
    assert "(2, 3) would fit. Broadcast it" in str(error)


def test_tuples_that_are_too_long_are_named_before_the_updates():
    assert refusal(tf.tensor_scatter_nd_update, [10, 20, 30], [[2, 0]], [1, 2]).rule == "index-depth"


def test_depth_stops_at_seven():
    x = np.zeros((1,) * 8)
    assert tf.tensor_scatter_nd_update(x, [[0] * 7], [[5]]).item() == 5
    assert refusal(tf.tensor_scatter_nd_update, x, [[0] * 8], [5]).rule == "index-depth"
    assert refusal(tf.gather_nd, x, [[0] * 7], batch_dims=1).rule == "index-depth"


@pytest.mark.parametrize("policy", ["", "DEFAULT", "ERROR", None])
@pytest.mark.parametrize("bad", [-1, 3])
def test_a_bad_index_is_refused_by_position(policy, bad):
    error = refusal(tf.scatter_nd, [[0, 1], [1, bad]], [1, 2], [2, 3], bad_indices_policy=policy)
    assert f"indices[1, 1] is {bad}" in str(error)


def test_ignore_drops_a_tuple_with_any_bad_coordinate():
    got = tf.scatter_nd([[0, 3], [1, 1], [-1, 0]], [7, 8, 9], [2, 3], bad_indices_policy="IGNORE")
    assert got.tolist() == [[0, 0, 0], [0, 8, 0]]


def test_update_has_no_policy():
    assert (
        refusal(tf.tensor_scatter_nd_update, [1], [[0]], [2], bad_indices_policy="IGNORE").rule == "signature"
    )


@pytest.mark.parametrize(
    ("function", "third"), [(tf.tensor_scatter_nd_max, 5.0), (tf.tensor_scatter_nd_min, 1.0)]
)
def test_nan_updates_are_skipped_and_old_zeros_stay(function, third):
    got = function([NAN, 1, 1, 0.0, -0.0], [[0], [1], [2], [2], [3], [4]], [1, NAN, NAN, 5, -0.0, 0.0])
    assert repr(got.tolist()) == repr([NAN, 1.0, third, 0.0, -0.0])


def test_documented_dtypes_work_where_tensorflow_has_no_kernel():
    assert tf.tensor_scatter_nd_update([1, 2], np.uint16([[1]]), [9]).tolist() == [1, 9]
    assert tf.scatter_nd(np.int16([[1]]), [9], [2]).tolist() == [0, 9]
    assert tf.tensor_scatter_nd_add([False, True], [[0], [0]], [True, False]).tolist() == [True, True]


@pytest.mark.parametrize(("dtype", "total"), [("float16", 2048), ("bfloat16", 256)])
def test_half_precision_rounds_at_each_step(dtype, total):
    assert tf.scatter_nd(np.zeros((2100, 1), int), np.ones(2100, dtype), [1]).tolist() == [total]


def test_lists_take_tensorflows_dtypes():
    dtypes = [tf.scatter_nd([[0]], [value], [1]).dtype.name for value in (1, 2**40, 1.5, 1j, True)]
    assert dtypes == ["int32", "int64", "float32", "complex128", "bool"]


@pytest.mark.parametrize("shape", [3, [], [[3]], [2.5], [3, -1]])
def test_a_bad_shape_is_refused(shape):
    assert refusal(tf.scatter_nd, [[0]], [1], shape).rule == "shape-argument"


def test_the_plan_of_scatter_nd_allocates_no_output():
    plan = find("tf.scatter_nd").lower(([[0, 0]], [1], [10**4, 10**4]), {})
    assert plan.implicit_target and plan.target.array.strides == (0, 0)


def test_gather_nd_takes_one_tuple_and_empty_tuples():
    params = [[10, 11], [20, 21]]
    assert tf.gather_nd(params, [1, 0]).tolist() == 20
    assert tf.gather_nd(params, np.zeros((2, 0), int)).tolist() == [params, params]


def test_gather_nd_refuses_empty_params_even_when_ignoring():
    assert refusal(tf.gather_nd, np.zeros((0, 2)), [[0]], bad_indices_policy="IGNORE").rule == "empty-params"
    assert tf.gather_nd(np.zeros((3, 0)), np.zeros((0, 1), int)).shape == (0, 0)
