"""Index expressions, against NumPy's own indexing."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from scatter_ref.backends import execute
from scatter_ref.core.arrays import Arg
from scatter_ref.core.bounds import WRAP
from scatter_ref.core.indexing import broadcast_over, by_expression, read_parts
from scatter_ref.core.plan import Plan
from scatter_ref.core.rules import Refusal

ALL = slice(None)


def numbered(*shape):
    return Arg("x", np.arange(np.prod(shape, dtype=int)).reshape(shape))


def address(target, expression):
    return by_expression(target, "index", read_parts("index", expression), WRAP)


def gather(target, expression):
    return execute(Plan(target, address(target, expression)))


def shapes(least_rank, most_rank):
    return st.lists(st.sampled_from([2, 2, 2, 1, 3, 0]), min_size=least_rank, max_size=most_rank).map(tuple)


bound = st.none() | st.integers(-4, 4)
parts = st.one_of(
    hnp.arrays(np.int32, shapes(0, 2), elements=st.integers(-2, 2)),
    st.integers(-3, 2),
    st.builds(slice, bound, bound, st.sampled_from([None, -2, -1, 2])),
    st.sampled_from([None, ..., True, False]),
    hnp.arrays(bool, shapes(1, 2)),
)


# Older NumPy only warns of some calls that it has since come to refuse.
@pytest.mark.filterwarnings("error::DeprecationWarning")
@settings(max_examples=500)
@given(shapes(0, 4), st.lists(parts, max_size=4).map(tuple))
def test_selects_and_refuses_what_numpy_does(shape, expression):
    target = numbered(*shape)
    try:
        want = np.asarray(target.array[expression])
    except (IndexError, DeprecationWarning):
        with pytest.raises(Refusal):
            gather(target, expression)
    else:
        np.testing.assert_array_equal(gather(target, expression), want, strict=True)


@pytest.mark.parametrize(
    ("expression", "shape"),
    [
        ((ALL, [0, 1], [1, 0]), (3, 2)),
        (([0, 1], ALL, [1, 0]), (2, 4)),
        ((0, ALL, [1, 0]), (2, 4)),
        ((ALL, [0, 1], ..., [1, 0]), (2, 3)),
        ((ALL, [0, 1], None, [1, 0]), (2, 3, 1)),
        ((True, ALL, [0, 1]), (2, 3, 5)),
        ((ALL, [[9], [9]], []), (3, 2, 0)),
        (slice(1, None, 2**70), (1, 4, 5)),
    ],
)
def test_place_of_the_index_axes(expression, shape):
    target = numbered(3, 4, 5)
    assert address(target, expression).shape == shape
    np.testing.assert_array_equal(gather(target, expression), target.array[expression], strict=True)


@pytest.mark.parametrize(
    ("expression", "style"),
    [
        ([1, 0], "slice"),
        ((ALL, 1), "slice"),
        (([1, 0], 2), "tuple"),
        (([True, False], [1]), "tuple"),
        ((ALL, [True, False, True]), "mask"),
        ((..., slice(1, 3), None, True), "view"),
    ],
)
def test_style(expression, style):
    assert address(numbered(2, 3), expression).style == style


def test_slices_cost_no_memory():
    target = Arg("x", np.broadcast_to(np.int8(0), (10**4, 10**5)))
    rows, columns = address(target, ([5, 7], slice(None, None, -3))).coordinates
    assert rows.index.array.size == 2
    assert (columns.index, columns.along, columns.start, columns.step) == (None, 1, 10**5 - 1, -3)


def test_a_mask_remembers_its_cells():
    mask = np.array([[False, True, False], [True, False, True]])
    selected = address(numbered(2, 3), mask)
    for _, _, index in selected.indexed():
        assert index.argument.array is mask
        assert index.cells(selected.shape).tolist() == [1, 3, 5]


@pytest.mark.parametrize(
    ("expression", "rule", "detail"),
    [
        ((0, [0.5]), "index-dtype", "index[1] is float64, not an integer or boolean type"),
        (slice(0, 2, 0), "slice-of-integers", "index is slice(0, 2, 0), whose step is 0"),
        ((..., 0, ...), "one-ellipsis", "index[0] and index[2] are both an ellipsis"),
        ((0, 0, 0), "too-many-indices", "index addresses 3 axes, but x has 2"),
        ((ALL, [True, False]), "mask-shape", "index[1] has shape (2,), but (3,) would fit"),
        (
            ([True, True], [0, 1, 2]),
            "indices-broadcast",
            "index[0] has 2 true and index[1] has shape (3,), which do not broadcast",
        ),
        ((0, [1, -4]), "index-in-range", "index[1][1] is -4, but axis 1 of x takes indices from -3 to 2"),
    ],
)
def test_refusals_name_the_part(expression, rule, detail):
    with pytest.raises(Refusal) as caught:
        gather(numbered(2, 3), expression)
    assert (caught.value.rule.id, caught.value.fault.detail) == (rule, detail)


def test_spare_leading_axes_are_optional():
    selected = address(numbered(2, 3), [1, 0])
    values = Arg("values", np.array([[[7], [8]]]))
    assert broadcast_over(values, selected).view(selected.shape).tolist() == [[7], [8]]
    with pytest.raises(Refusal, match=r"shape \(1, 2, 1\), which does not broadcast to \(2, 3\)"):
        broadcast_over(values, selected, spare_axes=False)
