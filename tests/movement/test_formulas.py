"""The formula of any function is Python that holds for other values and other indices, or it is None."""

import dis
import functools
import math
import re

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import scatter_ref as sr
from scatter_ref.core.movement import CellId
from scatter_ref.draw import WIDE
from tests.movement.test_figures import said

X = np.arange(1.0, 13).reshape(3, 4)
V = np.array([3.0, 1, 4, 9, 5])


def executed(formula, arrays, shape):
    """What Python makes of the text."""
    variables, value = re.fullmatch(r"out(?:\[(.*?)\])? = (.*)", formula).groups()
    rule = eval(f"lambda {variables or ''}: {value}", {**arrays, "prod": math.prod})
    return np.array([rule(*at) for at in np.ndindex(shape)], float).reshape(shape)


def take(a, indices):
    return a[indices]


def scatter_sum(src, index):
    out = np.zeros((3, *src.shape[1:]))
    np.add.at(out, index, src)
    return out


@pytest.mark.parametrize(
    ("call", "formula"),
    [
        ((np.roll, X, 1, 0), "out[i, j] = a[(i - 1) % 3, j]"),
        ((lambda a, b: a @ b, X.T, X[:, :2]), "out[i, j] = sum(a[i, k] * b[k, j] for k in range(3))"),
        ((np.flip, X, 1), "out[i, j] = m[i, 3 - j]"),
        ((np.reshape, X, (2, 6)), "out[i, j] = a.flat[6*i + j]"),
        ((np.repeat, X, 2, 1), "out[i, j] = a[i, j // 2]"),
        ((take, X, np.array([0, 1, 2])), "out[i, j] = a[indices[i], j]"),
        ((take, V, [0, 2, 4]), "out[i] = a[indices[i]]"),
        ((lambda x, axes: np.transpose(x, axes), X.tolist(), [1, 0]), "out[i, j] = x[j, i]"),
        ((lambda x: np.asarray_chkfinite(x)[::-1], V), "out[i] = x[4 - i]"),
        (
            (lambda x, at: x[at[:, 0], at[:, 1]], X, np.array([[0, 3], [2, -1]])),
            "out[i] = x[at[i, 0], at[i, 1]]",
        ),
        ((lambda c, x: np.where(c, x, 0), np.eye(3, 4) > 0, X), "out[i, j] = x[i, j] if c[i, j] else 0"),
        ((lambda x, y: np.concatenate([x, y]), V, -V), "out[i] = x[i] if i < 5 else y[i - 5]"),
        ((np.pad, V, 2), "out[i] = array[i - 2] if 2 <= i < 7 else 0"),
        ((np.pad, V, 2, "edge"), "out[i] = array[min(max(i - 2, 0), 4)]"),
        (
            (lambda x, n: np.where(n < 0, 0, x[n]), V, np.array([2, -1, 4])),
            "out[i] = x[n[i]] if n[i] >= 0 else 0",
        ),
        ((lambda x, num_or_indices: x[num_or_indices[0] :], V, [3]), "out[i] = x[i + 3]"),
        ((np.tril, X), "out[i, j] = m[i, j] if j <= i else 0"),
        ((sliding_window_view, X, (2, 2)), "out[i, j, k, l] = x[i + k, j + l]"),
        ((np.mean, X, 1), "out[i] = sum(a[i, j] for j in range(4)) / 4"),
        ((np.cumsum, V), "out[i] = sum(a[j] for j in range(i + 1))"),
        ((lambda x: x.reshape(3, 2, 2).max(2), X), "out[i, j] = max(x[i, 2*j + k] for k in range(2))"),
        ((np.diff, V), "out[i] = a[i + 1] - a[i]"),
        ((lambda x: 3 * x + 0.1, V), "out[i] = 3 * x[i] + 0.1"),
        ((np.convolve, V, -V[:3]), "out[i] = sum(a[i - j] * v[j] for j in range(3) if 0 <= i - j < 5)"),
        ((scatter_sum, V[:2], np.array([2, 0])), "out[i] = sum(src[j] for j in range(2) if index[j] == i)"),
        ((lambda ids: np.eye(3)[ids], np.array([2, 0, 1, 1])), "out[i, j] = 1 if ids[i] == j else 0"),
        ((lambda x, i: x[i], V, np.array([2, 0])), "out[j] = x[i[j]]"),
        ((np.split, V, [2]), "out[0][i] = ary[i]\nout[1][i] = ary[i + 2]"),
    ],
)
def test_the_formula_is_what_a_person_would_write_and_heads_the_legend(call, formula):
    explanation = sr.explain(*call)
    assert explanation.formula == formula
    for line in formula.splitlines():
        assert line in str(explanation) and line in said(explanation.scene("legend", WIDE))


@pytest.mark.parametrize(
    "call",
    [
        (lambda x, index: x[np.minimum(index, 2)], V, np.array([2, 0, 1])),
        (lambda x, index: x[np.argsort(index)], V[:3], np.array([1, 0, 2])),
        (lambda x, index: x[np.sort(index)], V, np.array([0, 2, 3])),
        (lambda x, index: x[2 * index], V, np.array([0, 0])),
        (lambda x, index: np.where(index == 3, 0, x[index]), V, np.array([4, 0])),
        (lambda x, rows: x[rows], V, [0, 2, 4]),
        (lambda x, mask: x[mask], V, np.array([True, False, True, False, True])),
        (np.repeat, V[:2], np.array([2, 2])),
        (lambda x: np.floor_divide(x, 2) if x.dtype == int else x / 2, np.array([2, 4, 6])),
        (np.sort, np.arange(4.0)),
        (np.abs, V),
        (np.greater, np.array([0, 1, 5]), 0),
        (lambda x, keep: np.where(keep > 0, x, 0), V[:2], np.array([0, 1])),
        (lambda x, mask: np.where(mask > 0.5, x, 0), V[:2], np.array([0.0, 1.0])),
    ],
)
def test_a_coincidence_of_the_example_gives_none(call):
    assert sr.explain(*call).formula is None


def test_an_index_is_only_given_entries_that_are_in_range():
    def read(x, index):
        if (index < 0).any() or (index >= x.shape).any():
            pytest.exit(f"{index} would have corrupted memory")
        return x[index[:, 0], index[:, 1]]

    explanation = sr.explain(read, X.reshape(2, 6), np.array([[1, 5], [0, 2], [1, 3]]))
    assert explanation.formula == "out[i] = x[index[i, 0], index[i, 1]]"


def test_a_cell_knows_its_weights_and_the_index_cell_that_picked_it():
    assert sr.explain(take, X, np.array([2, 0])).movement.origins[0][5].picked_by == (CellId(1, 1),)
    assert "out[0] = a[1] - a[0] = -2" in str(sr.explain(np.diff, V))
    assert "out = 3·(-3) + 1·(-1) = -10" in said(sr.explain(np.dot, V[:2], -V[:2]).scene("legend", WIDE))


@pytest.mark.parametrize("dtype", [int, float])
def test_what_goes_by_value_has_the_winners_of_this_call(dtype):
    def sort(x):
        order = len(x) - 1 - np.argsort(x[::-1], kind="stable")
        return x[order], order

    movement = sr.explain(sort, np.array([3, 1, 3, 2], dtype)).movement
    assert movement.depends_on_values and movement.formula is None
    assert [[origin.winner.cell for origin in own] for own in movement.origins] == [[1, 3, 2, 0]] * 2
    assert [o.winner.cell for o in sr.explain(np.argmax, X.astype(dtype), 1).movement.origins[0]] == [
        3,
        7,
        11,
    ]


def random_step(rng, probe):
    """A function of the data so far, a second array, an index of two entries below 3, and a mask of two."""
    a, n = int(rng.integers(probe.ndim)), int(rng.integers(1, 3))
    size, widths = probe.shape[a], [(n, 1) if axis == a else (0, 0) for axis in range(probe.ndim)]
    mode, reduce = rng.choice(["constant", "edge", "wrap"]), rng.choice([np.sum, np.mean, np.max, np.prod])
    steps = [
        lambda x, y, index, mask: np.roll(x, n, a),
        lambda x, y, index, mask: np.flip(x, a),
        lambda x, y, index, mask: np.moveaxis(x, a, 0),
        lambda x, y, index, mask: np.repeat(x, 2, a),
        lambda x, y, index, mask: x.reshape(x.shape[::-1]),
        lambda x, y, index, mask: np.pad(x, widths, mode),
        lambda x, y, index, mask: np.concatenate([x, 2 * x], a),
        lambda x, y, index, mask: sliding_window_view(x, min(2, size), a),
        lambda x, y, index, mask: reduce(x, a, keepdims=x.ndim == 1),
        lambda x, y, index, mask: np.cumsum(x, a),
        lambda x, y, index, mask: np.diff(x, axis=a) if size > 1 else x,
        lambda x, y, index, mask: np.tril(x),
        lambda x, y, index, mask: x[..., None] * y,
        lambda x, y, index, mask: np.clip(x, -1e6, 1e6),
        lambda x, y, index, mask: np.take(x, index, a, mode="wrap"),
        lambda x, y, index, mask: np.take(x, index, a, mode="clip"),
        lambda x, y, index, mask: np.take(x, np.sort(index), a, mode="clip"),
        lambda x, y, index, mask: np.roll(x, index[0], a),
        lambda x, y, index, mask: scatter_sum(np.stack([x, -x]), index),
        lambda x, y, index, mask: np.where(mask, x[..., None], y),
    ]
    return steps[rng.integers(len(steps))]


def random_arguments(rng, shape, scale=1.0):
    x, y = rng.normal(size=shape) * scale, rng.normal(size=2)
    return {"x": x, "y": y, "index": rng.integers(0, 3, 2), "mask": rng.random(2) < 0.5}


def random_composition(rng):
    """A function of some of those four arrays, their names, and the shape of the first."""
    shape, steps = tuple(rng.integers(1, 5, rng.integers(1, 3))), []
    arguments = random_arguments(rng, shape)
    for _ in range(rng.integers(1, 4)):
        steps.append(random_step(rng, arguments["x"]))
        arguments["x"] = steps[-1](**arguments)

    def function(x, y=None, index=None, mask=None):
        for step in steps:
            x = step(x, y, index, mask)
        return x

    loaded = {op.argval for step in steps for op in dis.get_instructions(step) if "LOAD" in op.opname}
    names = {name for each in loaded for name in (each if isinstance(each, tuple) else [each])}
    return function, [name for name in arguments if name in names], shape


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))])
def test_no_formula_of_a_random_composition_is_false(seed):
    rng, found, count = np.random.default_rng(seed), 0, 60
    for _ in range(count):
        function, names, shape = random_composition(rng)
        example = random_arguments(rng, shape)
        formula = sr.explain(function, **{name: example[name] for name in names}).formula
        found += formula is not None
        for scale in [1, 1, 1, 1, 1, 1e7] if formula else ():
            arguments = random_arguments(rng, shape, scale)
            wanted = function(**arguments)
            try:
                actual = executed(formula, arguments, wanted.shape)
            except IndexError:
                # A formula says nothing of an index that is out of range.
                assert "index" in formula, formula
            else:
                assert np.allclose(actual, wanted, atol=1e-9 * scale), formula
    assert found >= count / 3


def test_an_array_of_axes_is_not_read_as_an_index():
    """Each other entry that keeps the shape leaves the values too, so `x[l - axis[0], m]` would pass."""

    def unsqueeze(x, axis):
        return functools.reduce(np.expand_dims, axis.tolist(), x)

    assert sr.explain(unsqueeze, X, np.array([0, 1, 2])).formula is None
