"""A formula prints as Python, evaluates as that Python would, and says what it reads."""

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.core.expressions import Choice, Loop, Number, Read, Reduce, Variable, apply, total
from scatter_ref.core.formula import Formula
from scatter_ref.words.formula import formula

i, j, k = map(Variable, "ijk")
X = np.array([[1.0, 2, 3], [4, 5, 6]])
ARRAYS = {"x": X, "index": np.array([1, -2]), "mask": np.array([True, False, True])}
MEAN = apply("/", Reduce("sum", Read("x", (i, k)), (Loop(k, apply("+", j, 1)),)), 2)
PICKED = Choice(Read("mask", (j,)), Read("x", (Read("index", (i,)), j)), Number(0))


def reading(value):
    return Formula(Read("out", (i, j)), value, (("i", 2), ("j", 3)), (2, 3))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Read("x", (i, apply("%", total([(1, j), (-1, None)]), 3))), "x[i, (j - 1) % 3]"),
        (Read("x", (total([(3, i), (2, apply("//", j, 2))]),), "flat"), "x.flat[3*i + 2*(j // 2)]"),
        (total([(-1, Read("x", (i, j))), (0.5, Read("x", (i, Number(0))))]), "-x[i, j] + 0.5 * x[i, 0]"),
        (MEAN, "sum(x[i, k] for k in range(j + 1)) / 2"),
        (PICKED, "x[index[i], j] if mask[j] else 0"),
    ],
)
def test_it_evaluates_as_its_text_does(value, text):
    assert str(reading(value)) == f"out[i, j] = {text}"
    wanted = [[eval(text, {**ARRAYS, "i": row, "j": column}) for column in range(3)] for row in range(2)]
    assert reading(value).evaluate(ARRAYS).tolist() == wanted


def test_it_tells_what_picks_the_data():
    pickers = list(reading(PICKED).points(ARRAYS).pickers(PICKED))
    assert [picker for picker in pickers if picker[0] == 1] == [(1, "mask", 1)]
    assert [picker for picker in pickers if picker[0] == 5] == [(5, "mask", 2), (5, "index", 1)]


def test_it_tells_where_each_axis_goes():
    assert [reading(PICKED).output_axes("x", axis) for axis in (0, 1)] == [[], [1]]
    assert [reading(MEAN).output_axes("x", axis) for axis in (0, 1)] == [[0], []]


def test_an_index_out_of_range_is_an_error():
    with pytest.raises(IndexError, match="out of range"):
        reading(PICKED).evaluate({**ARRAYS, "index": np.array([2, 0])})


@pytest.mark.parametrize(
    ("op", "arguments", "settings"),
    [
        ("torch.gather", {"input": X, "index": [[2, 0]]}, {"dim": 1}),
        ("torch.scatter_add", {"input": X, "index": [[2, 2]], "src": X}, {"dim": 1}),
        ("torch.index_reduce", {"input": X, "index": [1, 1], "source": X}, {"dim": 0, "reduce": "mean"}),
        *(
            (
                "torch.index_reduce",
                {"input": 2 * X, "index": [1, 1], "source": X},
                {"dim": 0, "reduce": reduce, "include_self": False},
            )
            for reduce in ("mean", "prod", "amax")
        ),
        ("torch.masked_scatter", {"input": X, "mask": X % 2 == 0, "source": -X}, {}),
        ("torch.slice_scatter", {"input": X, "src": -X[:, :2]}, {"dim": 1, "step": 2}),
        ("tf.scatter_nd", {"indices": [[1], [1]], "updates": X}, {"shape": [3, 3]}),
    ],
)
def test_the_formula_of_an_op_gives_its_result(op, arguments, settings):
    arrays = {name: np.array(value) for name, value in arguments.items()}
    explanation = sr.explain(op, **arrays, **settings)
    rule = formula(explanation.plan)
    assert explanation.formula == str(rule)
    assert np.array_equal(rule.evaluate(arrays), explanation.result)
