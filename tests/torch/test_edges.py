"""Answers and refusals at the edges, as PyTorch gives them on a CPU."""

import pickle
from math import inf, nan

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.explanation import Explanation
from scatter_ref.testing import cases

torch = sr.torch

ANSWERS = {
    "scatter([[0, 0, 0], [0, 0, 0]], 0, [[1]], 5)": [[0, 0, 0], [5, 0, 0]],
    "scatter([0, 0, 0], 0, [2], [7, 8, 9])": [0, 0, 7],
    "scatter([0, 0], 0, [1], value=array(2.9))": [0, 2],
    "scatter([3, 3], 0, [1], 2.5, reduce='multiply')": [3, 6],
    "scatter(array([0, 0], dtype='uint8'), 0, [0], -1)": [255, 0],
    "scatter(array([0, 0], dtype='uint8'), 0, [], 300)": [0, 0],
    "scatter([False, False], 0, [0], 0.5)": [True, False],
    "scatter([1, 2], 0, array([[], []], dtype='float32'), [[[3]]])": [1, 2],
    "scatter(4, -1, [0, 0], [7, 8])": 8,
    "scatter_add([False, True, False], 0, [0, 1], [True, True])": [True, True, False],
    "scatter_reduce([0, 0], 0, [0, 1], [-3, 3], 'mean')": [-2, 1],
    "scatter_reduce(array([100], dtype='int8'), 0, [0], [100], 'mean')": [-28],
    "scatter_reduce(array([60000], dtype='float16'), 0, [0], [60000], 'mean')": [inf],
    "scatter_reduce([nan, 1, 1, 0.0, -0.0], 0, [0, 1, 2, 2, 3, 4], [1, nan, nan, 5, -0.0, 0.0], 'amax')": [
        *(nan, nan, nan, 0.0, -0.0)
    ],
    "scatter_reduce([nan, 9.0], 0, [0, 0], [-2, -5], 'max', include_self=False)": [-2.0, 9.0],
    "scatter_reduce([True, True], 0, [0, 1], [False, True], 'prod')": [False, True],
    "gather([10, 20], 0, array(1))": 20,
    "gather([10, 20], 0, [[], []])": [[], []],
    "index_add([0, 0], 0, [0], [1], alpha=2.5)": [2, 0],
    "index_add(1, 0, array(0), 2)": 3,
    "index_copy([0, 0], 0, [1], array(5))": [0, 5],
    "index_copy([[], []], 0, [5], [[]])": [[], []],
    "index_fill([0, 0, 0], 0, [-1], array(2.9))": [0, 0, 2],
    "index_reduce([0], 0, [0], [-3], 'mean')": [-2],
    "index_put([[0, 0], [0, 0]], ([[0], [1]], [-1, -1]), [1, 2], True)": [[0, 3], [0, 3]],
    "index_put([[0, 0], [0, 0]], [[False, True]], [1, 2])": [[0, 0], [1, 2]],
    "index_put([0, 0, 0], (array([2, 0, 1], dtype='uint8'),), [7, 8])": [7, 0, 8],
    "index_put([0, 0], ([True, False],), array([[2.5]]))": [2, 0],
    "masked_scatter([0, 0], [[True, False], [True, True]], [1, 2, 3, 4])": [[1, 0], [2, 3]],
    "masked_scatter([[0, 0], [0, 0]], [False, True], [[1, 2]])": [[0, 1], [0, 2]],
    "slice_scatter([0, 0, 0], [2.9, -2.9], 0, -2, 99)": [0, 2, -2],
    "slice_scatter([1, 2, 3], [], 0, 2, 1)": [1, 2, 3],
    "select_scatter([1, 2, 3], 7, 0, -3)": [7, 2, 3],
    "diagonal_scatter([[0, 0], [0, 0]], [7], 1, 1, 0)": [[0, 0], [7, 0]],
    "diagonal_scatter([[1, 2], [3, 4]], [], 5)": [[1, 2], [3, 4]],
}

REFUSALS = {
    "index_put([0, 0], (array([1, 0], dtype='uint8'),), 5)": ("byte-mask", "Cast it to bool"),
    "scatter([[0, 0], [0, 0]], 0, [1], [5])": ("same-rank", "whole slices with torch.index_copy"),
    "scatter([[0, 0, 0]], 0, [[0, 0, 0]], [[1]])": ("index-within-updates", "expand it to (1, 3)"),
    "scatter([[0, 0], [0, 0]], 1, [[0], [2]], 1)": ("index-in-range", "index[1, 0] is 2"),
    "scatter([0], 0, [0], [1], reduce=None)": ("known-reduce", "Leave it out"),
    "scatter([0], 0, [0], nan)": ("number-fits", "value is nan"),
    "scatter(array([0], dtype='float16'), 0, [0], 1e6)": ("number-fits", "float16 cannot hold"),
    "scatter(array([0], dtype='bfloat16'), 0, [0], 3.4e38)": ("number-fits", "bfloat16 cannot hold"),
    "scatter(array([0], dtype='uint8'), 0, [0], -0.5)": ("number-fits", "uint8 cannot hold"),
    "scatter_add([0], 0, [0], 1)": ("src-is-array", "src is the number 1"),
    "scatter_add([0], 1, [], [])": ("axis-in-range", "dim is 1"),
    "scatter_add([0], 0, [], [1.5])": ("same-dtype", "src is float32"),
    "scatter_reduce([1j], 0, [0], [1], 'amax')": ("reducible-dtype", "complex64"),
    "gather([], 0, [0])": ("index-in-range", "no room"),
    "index_add([0, 0], 0, [0], array(1))": ("source-shape", "(1,) would fit"),
    "index_copy([0], 0, array([0], dtype='int32'), [1])": ("index-dtype", "not int64"),
    "index_reduce([[], []], 0, [5], [[]], 'prod')": ("index-in-range", "index[0] is 5"),
    "index_put([0, 0], array([0]), [1])": ("tuple-of-indices", "(index,)"),
    "index_put([0, 0], ([0],), [[1]])": ("updates-broadcast", "(1, 1)"),
    "index_put([0], (array([], dtype='bool'),), [])": ("mask-shape", "(1,) would fit"),
    "masked_scatter_([0, 0], [[True, False]], [1])": ("mask-broadcasts", "(1, 2)"),
    "masked_scatter([[0, 0, 0], [0, 0, 0]], [True, False], [1])": ("mask-broadcasts", "trailing axis"),
}


def explained(text):
    (call,) = parse(f"torch.{text}")
    return Explanation(call)


@pytest.mark.parametrize(("text", "answer"), ANSWERS.items())
def test_answer(text, answer):
    assert repr(explained(text).result.tolist()) == repr(answer)


@pytest.mark.parametrize(("text", "expected"), REFUSALS.items())
def test_refusal(text, expected):
    error = explained(text).error
    assert error.rule == expected[0]
    assert expected[1] in str(error)


@pytest.mark.parametrize(("dtype", "stalls_at"), [("float16", 2048), ("bfloat16", 256)])
def test_half_precision_accumulates_by_one_rule_for_each_op(dtype, stalls_at):
    x, index, ones = np.zeros(1, dtype), np.zeros(4096, int), np.ones(4096, dtype)
    assert torch.scatter_add(x, 0, index, ones) == 4096
    assert torch.scatter(x, 0, index, 1, reduce="add") == 4096
    assert torch.scatter_reduce(x, 0, index, ones, "sum") == 4096
    assert torch.index_add(x, 0, index, ones) == stalls_at
    assert torch.index_put(x, (index,), ones, accumulate=True) == stalls_at


def test_the_count_of_a_mean_is_kept_like_its_sum():
    x, index, values = (
        np.zeros(1, "float16"),
        np.zeros(4096, int),
        np.repeat(np.float16([0, 1]), [3072, 1024]),
    )
    assert torch.scatter_reduce(x, 0, index, values, "mean", include_self=False) == 0.25
    assert torch.index_reduce(x, 0, index, values, "mean", include_self=False) == 0.5


def test_an_expanded_int32_index_works():
    index = np.broadcast_to(np.int32([[1]]), (1, 16))
    assert torch.scatter_add(np.zeros((2, 16)), 0, index, np.ones((1, 16))).sum(1).tolist() == [0, 16]


def test_masked_scatter_reads_a_transposed_source_in_its_logical_order():
    source = np.array([[1, 2], [3, 4]]).T
    assert torch.masked_scatter([0, 0, 0], True, source).tolist() == [1, 3, 2]


def test_a_bad_index_leaves_the_target_as_it_was():
    x = np.zeros(3)
    with pytest.raises(sr.ScatterError):
        torch.scatter_(x, 0, [0, 5, 1], 1)
    assert not x.any()


def test_the_public_names_are_the_catalogs_and_can_be_pickled():
    assert {f"torch.{name}" for name in torch.__all__} == {name for name in OPS if name.startswith("torch.")}
    for name in torch.__all__:
        assert pickle.loads(pickle.dumps(getattr(torch, name))) is getattr(torch, name)


@pytest.mark.parametrize(
    ("op", "rest", "wanted"),
    [
        (sr.torch.gather, (), [20, 20]),
        (sr.torch.index_add, ([1, 2],), [10, 23]),
        (sr.torch.index_copy, ([1, 2],), [10, 2]),
        (sr.torch.index_reduce, ([3, 2], "prod"), [10, 120]),
    ],
)
def test_out_receives_the_result(op, rest, wanted):
    out = np.zeros(2, "int64")
    assert op([10, 20], 0, [1, 1], *rest, out=out).tolist() == out.tolist() == wanted


def test_an_in_place_form_has_no_out():
    with pytest.raises(sr.ScatterError, match="no argument 'out'"):
        sr.torch.index_add_(np.zeros(2), 0, [1], [1], out=np.zeros(2))


@pytest.mark.parametrize(
    ("name", "rest", "answer"),
    [
        ("scatter", [[5]], [1, 5]),
        ("scatter", [5], [1, 5]),
        ("scatter_add", [[5]], [1, 7]),
        ("scatter_reduce", [[5], "prod"], [1, 10]),
    ],
)
def test_a_scatter_fills_out_and_its_twin_takes_none(name, rest, answer):
    out = np.zeros(2, np.int64)
    getattr(torch, name)([1, 2], 0, [1], *rest, out=out)
    assert out.tolist() == answer
    with pytest.raises(sr.ScatterError, match="no argument 'out'"):
        getattr(torch, f"{name}_")(np.array([1, 2]), 0, [1], *rest, out=out)


def test_a_case_of_scatter_add_names_every_argument():
    assert list(cases("torch.scatter_add")[0].arguments) == ["input", "dim", "index", "src", "out"]


def test_selecting_from_a_number_is_not_ported():
    with pytest.raises(sr.ScatterError, match="Rule portable"):
        sr.translate("torch.index_select", np.array(5), 0, [0], to="numpy")


def test_a_list_of_lists_is_a_tuple_up_to_31_of_them():
    assert sr.torch.getitem([10, 20], [[0]] * 32).shape == (32, 1)
    with pytest.raises(sr.ScatterError, match="too-many-indices"):
        sr.torch.getitem([10, 20], [[0]] * 31)
