import numpy as np
import pytest

from scatter_ref.core.bounds import CLIP, DROP, MODULO, STRICT, WRAP, Bounds

GIVEN = np.array([-5, -4, -1, 0, 3, 4])


def landings(bounds, index, size, extent=1):
    start, kept = bounds.resolve(index, size, extent)
    return [int(s) if k else None for s, k in zip(start, kept, strict=True)]


@pytest.mark.parametrize(
    ("bounds", "want"),
    [
        (DROP, [None, None, None, 0, 3, None]),
        (WRAP, [None, 0, 3, 0, 3, None]),
        (CLIP, [0, 0, 0, 0, 3, 3]),
        (MODULO, [3, 0, 3, 0, 3, 0]),
        (Bounds(True, "clip", "clip"), [0, 0, 3, 0, 3, 3]),
    ],
)
def test_where_an_index_lands(bounds, want):
    assert landings(bounds, GIVEN, 4) == want
    assert landings(bounds, GIVEN, 0) == [None] * len(GIVEN)


def test_a_window_must_fit_whole():
    assert landings(DROP, np.array([2, 3]), 4, extent=2) == [2, None]
    assert landings(CLIP, np.array([2, 3]), 4, extent=2) == [2, 2]


def test_the_index_dtype_does_not_limit_the_axis():
    assert landings(WRAP, np.array([-1], np.int8), 200) == [199]


@pytest.mark.parametrize(("bounds", "want"), [(WRAP, None), (CLIP, 6), (MODULO, (2**64 - 1) % 7)])
def test_a_huge_unsigned_index_is_not_negative(bounds, want):
    assert landings(bounds, np.array([2**64 - 1], np.uint64), 7) == [want]


@pytest.mark.parametrize(
    ("bounds", "want"),
    [(STRICT, (0, 3)), (WRAP, (-4, 3)), (DROP, (None, None)), (Bounds(False, "drop", "refuse"), (None, 3))],
)
def test_accepted_range(bounds, want):
    assert bounds.accepted(4, 1) == want
