import array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided, sliding_window_view

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.core.arrays import as_array, read_index, writable_target
from scatter_ref.core.framework import Framework
from scatter_ref.core.rules import Refusal

FRAMEWORK = Framework("some", "Some", checked="Some 1", order=0)


def refusal(function, *args):
    with pytest.raises(sr.ScatterError) as caught:
        function(*args)
    return caught.value


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        ([1, 2], "int64"),
        ([1, 2.5], "float32"),
        ((1j,), "complex64"),
        ([True], "bool"),
        (range(3), "int64"),
        (0.5, "float32"),
        ([1e300], "float64"),
        (np.float64(0.1), "float64"),
        ([np.array([0.1]), np.array([0.2])], "float64"),
        ([np.int16(1)], "int16"),
        (array.array("d", [0.1]), "float64"),
    ],
)
def test_only_python_numbers_take_the_default_dtype(value, dtype):
    assert FRAMEWORK.read("x", value).dtype == dtype


@pytest.mark.parametrize(
    ("value", "target", "dtype"),
    [
        ([1, 2], "float16", "float16"),
        ([0.1], "bfloat16", "bfloat16"),
        ([2.0], "int8", "int8"),
        ([], "bool", "bool"),
        ([2.5], "int8", "float32"),
        ([300], "uint8", "int64"),
        ([-1], "uint64", "int64"),
        ([1e6], "float16", "float32"),
        ([2**24 + 1], "float32", "int64"),
        ([1j], "float32", "complex64"),
        (np.array([1]), "float32", "int64"),
    ],
)
def test_python_updates_take_the_target_dtype_when_nothing_is_lost(value, target, dtype):
    assert FRAMEWORK.read_updates("u", value, np.dtype(target)).dtype == dtype


def test_an_empty_list_is_an_int64_index():
    assert read_index("index", [[], []]).dtype == np.int64


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([[1, 2], [3]], "input has rows of different lengths"),
        (None, "input is None, not an array"),
        ("12", "input is '12', not an array"),
        (["1"], "input holds <U1 values"),
        ([2**70], "at most 64 bits"),
    ],
)
def test_what_is_not_an_array_is_refused_with_the_cause(value, cause):
    error = refusal(sr.torch.gather, value, 0, [0])
    assert (error.rule, error.argument) == ("numeric-array", "input")
    assert cause in str(error)


def read_only():
    x = np.zeros(3)
    x.flags.writeable = False
    return x


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ([0.0, 0.0], "of type list"),
        (np.float64(0), "of type float64"),
        (read_only(), "read-only"),
        (np.zeros(3, np.dtype(float).newbyteorder()), "byte order"),
        (np.broadcast_to(np.zeros(1), 3), "share memory"),
        (sliding_window_view(np.zeros(4), 2, writeable=True), "share memory"),
    ],
)
def test_a_target_that_would_not_hold_the_write_is_refused(target, cause):
    error = refusal(sr.torch.index_fill_, target, 0, [0], 7)
    assert error.rule == "writable-target"
    assert cause in str(error)
    assert not as_array("x", target).any()
    assert sr.torch.index_fill(target, 0, [0], 7).flat[0] == 7


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-5, 5)), max_size=3))
def test_a_view_is_writable_exactly_when_its_cells_are_distinct(axes):
    view = as_strided(np.arange(80)[40:], [n for n, _ in axes], [8 * step for _, step in axes])
    assert (writable_target.check("x", view) is None) == (np.unique(view).size == view.size)


def test_a_strided_target_is_written_through():
    base = np.zeros((2, 4), int)
    sr.torch.scatter_add_(base[:, ::-2].T, 0, [[1, 0], [1, 1]], [[1, 2], [3, 4]])
    assert base.tolist() == [[0, 4, 0, 0], [0, 4, 0, 2]]


def test_inputs_that_alias_the_target_are_read_before_the_write():
    x = np.array([1, 2, 0])
    assert sr.torch.scatter_(x, 0, x, x).tolist() == [0, 1, 2]
    assert sr.torch.index_add_(x, 0, [1, 2], x[:2]).tolist() == [0, 1, 3]


HUGE = 2**63 + 1


@pytest.mark.parametrize(
    "text",
    [
        "numpy.setitem(x, [0, 1], v)",
        "numpy.put(x, [0, 1], v)",
        "numpy.put_along_axis(x, [0, 1], v, 0)",
        "tf.tensor_scatter_nd_update(x, [[0], [1]], v)",
        "tf.scatter_add(x, [0, 1], v)",
        "onnx.ScatterND(x, [[0], [1]], v)",
        "jax.at.add(x, [0, 1], v)",
        "torch.slice_scatter(x, v)",
        "onnx.Gather(v, [0, 1])",
        "tf.math.unsorted_segment_sum(v, [0, 1], 2)",
    ],
)
def test_a_list_of_integers_never_passes_through_a_float(text):
    (call,) = parse(f"x = zeros(2, dtype=uint64)\nv = [{HUGE}, 1]\n{text}")
    assert sr.explain(call.op, *call.args).result.tolist() == [HUGE, 1]
    assert sr.check(call.op, *call.args, actual=[HUGE, 1])
    assert not sr.check(call.op, *call.args, actual=[HUGE - 1, 1])


@pytest.mark.parametrize(
    ("values", "dtype"),
    [([2**53 + 1, 1.0], "i8"), ([2**63 - 1, 1.5], "i8"), ([np.uint64(HUGE), 1], "u8"), ([2**63, -1], "f8")],
)
def test_an_integer_beside_other_numbers_is_assigned_as_numpy_assigns_it(values, dtype):
    want = np.zeros(2, dtype)
    want[[0, 1]] = values
    assert sr.explain("numpy.setitem", np.zeros(2, dtype), [0, 1], values).result.tolist() == want.tolist()


def test_a_ufunc_reads_a_list_as_numpy_does():
    want = np.zeros(2, "u8")
    np.add.at(want, [0, 1], [HUGE, 1])
    assert sr.explain(np.add.at, np.zeros(2, "u8"), [0, 1], [HUGE, 1]).result.tolist() == want.tolist()


def test_integers_that_share_no_dtype_are_refused():
    with pytest.raises(Refusal, match="no one dtype"):
        as_array("x", [HUGE, -1])
