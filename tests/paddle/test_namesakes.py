"""Where Paddle's ops part from PyTorch's ops of the same name, and its segment ops from TensorFlow's."""

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.explanation import Explanation


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("paddle.scatter_add([10, 20], 0, [-1], 3)", [10, 23]),
        ("paddle.scatter_reduce([1.0, 2.0], 0, [1, 1], [nan, 7.0], 'amax')", [1, 7]),
        ("paddle.scatter_reduce([10, 20], 0, [0, 0], [1, 2], 'assign')", [2, 20]),
        ("paddle.index_fill(array([10, 20], dtype='uint8'), [0], 0, 300)", [44, 20]),
        ("paddle.index_fill([10, 20, 30], [[2], [0]], 0, -2.7)", [-2, 20, -2]),
        ("paddle.masked_fill([10, 20], [True, False], 9007199254740993)", [2**53 + 1, 20]),
        ("paddle.masked_fill([10, 20, 30], [0.5, 0.0, nan], 7)", [7, 20, 7]),
        ("paddle.masked_fill([1, 2], [[True], [False]], 7)", [[7, 7], [1, 2]]),
        ("paddle.slice_scatter([[10, 11], [20, 21]], [7], 0, 0, 1, 1)", [[7, 7], [20, 21]]),
        ("paddle.slice_scatter([10, 20], [7], [], [], [], [])", [7, 7]),
        ("paddle.select_scatter([10, 20], array(1 + 2j), 0, -1)", [10, 1]),
        ("paddle.geometric.segment_mean([-7, 0, 7, 0], [0, 0, 2, 2])", [-3, 0, 3]),
        ("paddle.geometric.segment_max([-4, -2], [1, 1])", [0, -2]),
    ],
)
def test_gives_what_paddle_gives(text, expected):
    assert Explanation(*parse(text)).result.tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("paddle.slice_scatter([[10, 11]], [7], [-1], [0], [1], [1])", "Write 1."),
        ("paddle.slice_scatter([[10, 11]], [7], [1, 1], [0, 0], [1, 1], [1, 1])", "axis 1 twice"),
        ("paddle.slice_scatter([10, 20], [7], [0], [None], [1], [1])", "not a whole number"),
        ("paddle.geometric.segment_sum([1, 2], [-1, 0])", "segment_ids[0] is -1"),
        ("paddle.geometric.segment_sum([1, 2, 3], [0, 2, 1])", "segment_ids[2] is 1, after 2"),
        ("paddle.geometric.segment_mean([1, 9007199254740993], [0, 1])", "segment 1 is too large"),
    ],
)
def test_refusal_names_the_cause(text, message):
    assert message in str(Explanation(*parse(text)).error)


def test_a_mean_of_negative_zeros_is_positive():
    assert not np.signbit(sr.paddle.geometric.segment_mean([-0.0, -0.0], [0, 0])).any()


@pytest.mark.parametrize(
    "method", ["index_fill", "masked_scatter", "slice_scatter", "select_scatter", "scatter_reduce"]
)
def test_a_method_of_both_is_pytorchs_unless_the_array_is_paddles(method):
    for array, whose in (("[1]", "torch"), ("paddle.to_tensor([1])", "paddle")):
        assert parse(f"x = {array}\nx.{method}(0, 0, 0)")[0].op == f"{whose}.{method}"
