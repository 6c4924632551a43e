import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import scatter_ref as sr


@st.composite
def calls(draw):
    shape = draw(arrays.array_shapes(max_dims=4, min_side=0, max_side=3))
    axis = draw(st.integers(-len(shape), len(shape) - 1))
    sizes = [draw(st.integers(min(n, 1), n)) for n in shape]
    n = shape[axis]
    sizes[axis] = n and draw(st.integers(0, 4))
    dtype = draw(st.sampled_from(["int32", "int64"]))
    indices = draw(arrays.arrays(dtype, sizes, elements=st.integers(-n, max(n - 1, 0)), fill=st.nothing()))
    data = np.arange(np.prod(shape), dtype="float32").reshape(shape)
    updates = np.asfortranarray(np.arange(indices.size, dtype="float32").reshape(sizes) * 3 - 7.5)
    return data, indices, updates, axis


@given(calls(), st.sampled_from(["none", "add", "min", "max"]))
def test_the_rewrite_equals_the_direct_op(call, reduction):
    data, indices, updates, axis = call
    want = sr.onnx.ScatterElements(data, indices, updates, axis, reduction)
    rewritten = sr.onnx.elements_to_nd(data.shape, indices, updates, axis)
    nd = getattr(sr.tf, f"tensor_scatter_nd_{reduction.replace('none', 'update')}")
    np.testing.assert_array_equal(nd(data, *rewritten), want, strict=True)
    np.testing.assert_array_equal(sr.onnx.ScatterND(data, *rewritten, reduction), want, strict=True)


@pytest.mark.parametrize(
    ("indices", "updates", "axis"),
    [
        ([[0, 3]], [[1, 2]], 1),
        ([[0], [-3]], [[1], [2]], 0),
        ([[0.5]], [[1]], 0),
        ([[0]], [[1]], 2),
        ([[0]], [[1]], "0"),
        ([0], [1], 0),
        ([[0] * 4], [[1] * 4], 0),
        ([[0]], [[1, 2]], 0),
    ],
)
def test_it_refuses_as_the_direct_op_does(indices, updates, axis):
    direct = sr.explain("onnx.ScatterElements", np.zeros((2, 3)), indices, updates, axis).error
    with pytest.raises(sr.ScatterError) as caught:
        sr.onnx.elements_to_nd((2, 3), indices, updates, axis)
    assert str(caught.value) == str(direct).replace("ScatterElements", "elements_to_nd", 1)


def test_int32_indices_wrap_on_an_axis_past_their_range():
    indices, _ = sr.onnx.elements_to_nd((2**40,), np.int32([-1]), [5])
    assert indices.tolist() == [[2**40 - 1]]


def test_the_results_share_no_memory_with_the_arguments():
    arguments = np.array([1, 0]), np.array([5, 6])
    assert not any(map(np.shares_memory, sr.onnx.elements_to_nd((2,), *arguments), arguments))
