"""Answers and refusals at the edges: Paddle's on a CPU, or the documented ones where it has a defect."""

from math import nan

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.explanation import Explanation

paddle = sr.paddle

ANSWERS = {
    "scatter([[1, 1], [2, 2], [3, 3]], [1, 1], [[10, 10], [20, 20]], False)": [[1, 1], [30, 30], [3, 3]],
    "scatter([nan, inf], [-1, 1], [1, 2], overwrite=False)": [nan, 3.0],
    "scatter([0, 0], [[1]], [7, 8])": [0, 7],
    "scatter([[0, 0], [0, 0]], array(1), [7, 8])": [[0, 0], [7, 8]],
    "scatter([[1, 2]], [], [[1.5, 2, 3]])": [[1, 2]],
    "scatter([], [0], [1])": [],
    "scatter([1, 2], 0, [-1, -1], [5, 4], reduce='amax')": [1, 5],
    "scatter(input=[1, 2], dim=0, index=[0], value=2.9)": [2, 2],
    "scatter_nd_add([[0, 0], [0, 0]], [1, -1], 7)": [[0, 0], [0, 7]],
    "scatter_nd_add([1, 2], [[], []], [[10, 20], [30, 40]])": [41, 62],
    "scatter_nd([[0], [0]], [[1, 2], [3, 4]], (2, 2))": [[4, 6], [0, 0]],
    "put_along_axis([[0, 0], [0, 0]], [[0], [1], [0]], 1, 0, 'add')": [[2, 2], [1, 1]],
    "put_along_axis([0, 0], [0, 1], [-3, 3], 0, 'mean')": [-2, 1],
    "put_along_axis(array([200], dtype='uint8'), [0], [200], 0, 'mean')": [72],
    "put_along_axis([nan, 1, 1, 0.0, -0.0], [0, 1, 2, 2, 3, 4], [1, nan, nan, 5, -0.0, 0.0], 0, 'amax')": [
        *(nan, 1.0, 5.0, 0.0, -0.0)
    ],
    "put_along_axis([1.0, 1.0], [0, 0], [nan, 3], 0, 'amax', False)": [nan, 1.0],
    "put_along_axis(array([0], dtype='uint8'), [0], 300, 0, broadcast=False)": [44],
    "put_along_axis([0, 0], [1], [7, 8], 0, broadcast=False)": [0, 7],
    "put_along_axis(array([1], dtype='float16'), [0], 0.5, 0, 'add')": [1.5],
    "index_add([1, 2, 3], [0], 0, [8, 9])": [9, 2, 3],
    "index_add([1, 2, 3], 0, [-1], [8], alpha=2)": [1, 2, 19],
    "index_add(input=[1, 2], index=[0], dim=0, source=[8])": [9, 2],
    "index_add([0.0, 0.0], [0], 0, array([1], dtype='int32'), 2.5)": [2.5, 0.0],
    "index_put([[0, 0], [0, 0]], ([True, False], [0, 0]), [1], True)": [[2, 0], [0, 0]],
    "index_put([False, False], ([0, 0],), [[True]], True)": [True, False],
    "index_put([1, 2], ([False, False],), [7, 8, 9])": [1, 2],
    "index_add([1, 2], [0], 0, array([True]), alpha=-1)": [0, 2],
    "gather([[1, 2], [3, 4]], array(1), array([1]))": [2, 4],
    "gather([1, 2], [[-1], [0]])": [2, 1],
    "gather([[1, 2], [3, 4]], dim=1, index=[[-1]])": [[2]],
    "gather_nd([1, 2], [[], []])": [[1, 2], [1, 2]],
    "gather_nd([[1, 2], [3, 4]], [1, 0])": 3,
}

REFUSALS = {
    "scatter([[0, 0], [0, 0]], array(1), [9])": ("updates-are-rows", "(2,) would fit"),
    "scatter([0, 0], [-3], [9])": ("index-in-range", "index[0] is -3"),
    "scatter([0, 0], [0], [9], overwrite='False')": ("flag-argument", "'False'"),
    "scatter([0, 0], 0, [0])": ("torch-style-form", "neither src nor value"),
    "scatter([], 0, [0], 1)": ("index-in-range", "no room"),
    "scatter_nd([1, 0], [1, 2], [3])": ("index-depth", "index[:, None]"),
    "scatter_nd([[0]], [1], [2.5])": ("shape-of-sizes", "whole numbers"),
    "scatter_nd([[0]], [1], [4000000000, 4000000000])": ("shape-of-sizes", "too large"),
    "put_along_axis([[0, 0, 0], [0, 0, 0]], [[0, 0, 0, 0]], [[1, 2, 3, 4]], 0)": (
        "index-within-target",
        "size 4 on axis 1",
    ),
    "put_along_axis([[0, 0, 0], [0, 0, 0]], [[0, 1]], 1, 0)": ("broadcasts", "broadcast=False"),
    "index_add([[0, 0], [0, 0]], [0], 1, [[1, 2], [3, 4]])": ("value-shape", "(2, 1) would fit"),
    "index_put([[0, 0], [0, 0]], ([0], [2]), [1])": ("index-in-range", "indices[1][0] is 2"),
    "index_put([1, 2, 3], ([-4],), [9])": ("index-in-range", "is -4"),
    "gather([], [0])": ("index-in-range", "no room"),
    "gather([[1, 2]], [0], -3)": ("axis-in-range", "axis is -3"),
    "gather_nd([], [[0]])": ("index-in-range", "no room"),
}


def explained(text):
    (call,) = parse(f"paddle.{text}")
    return Explanation(call)


@pytest.mark.parametrize(("text", "answer"), ANSWERS.items())
def test_answer(text, answer):
    assert repr(explained(text).result.tolist()) == repr(answer)


@pytest.mark.parametrize(("text", "expected"), REFUSALS.items())
def test_refusal(text, expected):
    error = explained(text).error
    assert error.rule == expected[0]
    assert expected[1] in str(error)


def test_no_index_tuples_change_nothing():
    x = np.ones((3, 2))
    assert np.array_equal(paddle.scatter_nd_add(x, np.zeros((0, 1), int), np.zeros((0, 2))), x)


def test_a_count_that_wraps_to_zero_does_not_crash():
    x, index = np.zeros(1, "uint8"), np.zeros(256, int)
    assert paddle.put_along_axis(x, index, np.ones(256, "uint8"), 0, "mean", include_self=False) == 0


def test_half_precision_rounds_at_each_step():
    assert paddle.index_add(np.zeros(1, "float16"), np.zeros(4096, int), 0, np.ones(4096, "float16")) == 2048


@pytest.mark.parametrize(
    ("function", "args", "answer"),
    [
        (paddle.scatter, ([1, 2], [0], [7]), [7, 2]),
        (paddle.scatter, ([1, 2], 0, [1], [7]), [1, 7]),
        (paddle.gather, ([1, 2], [1, 0]), [2, 1]),
        (paddle.gather, ([1, 2], 0, [1, 1]), [2, 2]),
        (paddle.index_add, ([1, 2], [0], 0, [7]), [8, 2]),
    ],
)
def test_out_receives_the_result_but_not_from_explain(function, args, answer):
    out = np.zeros(2, np.int64)
    assert sr.explain(function, *args, out=out).result.tolist() == answer
    assert not out.any()
    assert function(*args, out=out).tolist() == out.tolist() == answer


def test_index_fill_takes_a_float_array_for_a_complex_target():
    filled = sr.paddle.index_fill(np.zeros(2, "complex64"), [1], 0, np.array(-6.0))
    assert (filled.dtype, filled.tolist()) == ("complex64", [0, -6])
