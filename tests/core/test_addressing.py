import numpy as np

from scatter_ref.core.addressing import (
    Address,
    Coordinate,
    Fixed,
    Operand,
    aligned,
    along_axis,
    by_slice,
    by_tuple,
)
from scatter_ref.core.arrays import Arg
from scatter_ref.core.bounds import DROP, MODULO, WRAP


def index(values):
    return Arg("index", np.array(values))


def test_along_an_axis():
    assert along_axis((2, 3), 1, index([[2, 0], [-1, 1]]), WRAP).destinations().tolist() == [[2, 0], [5, 4]]
    assert along_axis((2, 3), 0, index([[1]]), WRAP, (1, 3)).destinations().tolist() == [[3, 4, 5]]


def test_by_slice():
    assert by_slice((2, 3), 1, index([2, 7]), DROP).destinations().tolist() == [[2, -1], [5, -1]]


def test_by_tuple():
    assert by_tuple((2, 3, 2), index([[1, 2]]), WRAP).destinations().tolist() == [[10, 11]]
    assert by_tuple((2, 3), index([[2], [0]]), WRAP, batch_axes=1).destinations().tolist() == [2, 3]


def test_a_window_is_dropped_whole_or_wraps_cell_by_cell():
    starts = Operand("index", np.array([1, 3]), (0,))
    for bounds, want in ((DROP, [[1, 2], [-1, -1]]), (MODULO, [[1, 2], [3, 0]])):
        address = Address("window", (2, 2), (4,), (Coordinate(starts, bounds, along=1),))
        assert address.destinations().tolist() == want


def test_a_slice_may_run_backwards():
    address = Address("view", (3,), (6,), (Coordinate(along=0, start=5, step=-2),))
    assert address.destinations().tolist() == [5, 3, 1]


def test_an_empty_axis_takes_nothing():
    assert Address("window", (2,), (0,), (Coordinate(),)).destinations().tolist() == [-1, -1]


def test_an_operand_is_cropped_transposed_and_fixed_without_a_copy():
    array = np.arange(24).reshape(2, 3, 4) * 10
    operand = Operand("updates", array, (2, Fixed(1), 0))
    view = operand.view((3, 5, 2))
    assert view.tolist() == [[[40, 160]], [[50, 170]], [[60, 180]]]
    assert np.shares_memory(view, array)
    assert np.array_equal(operand.cells((3, 5, 2)) * 10, view)


def test_a_flat_operand_repeats():
    assert Operand("v", np.array([[7], [8]]), (0,), flat=True).view((5,)).tolist() == [7, 8, 7, 8, 7]


def test_size_one_broadcasts():
    assert aligned(Arg("values", np.zeros((1, 1, 3))), (2, 3)).axes == (Fixed(0), Fixed(0), 1)
