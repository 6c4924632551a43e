"""JAX's ops at their edges. The values are those of JAX 0.10.2, except where a test says otherwise."""

import enum
from collections import namedtuple

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.explanation import Explanation
from scatter_ref.jax import at, lax, ops
from scatter_ref.jax._dtypes import promote, promote_with_number
from scatter_ref.jax.lax import ScatterDimensionNumbers as Dims

A = np.array
NAN, INF = np.nan, np.inf
CELLS, PAIRS = Dims((), (0,), (0,)), Dims((1,), (), (0,))
ROW, FLAGS, BYTES = A([1, 2, 3], "f4"), A([True, False]), A([1, 2], "u1")


def check(got, want, dtype):
    assert got.dtype == dtype
    assert repr(got.tolist()) == repr(A(want, dtype).tolist())


def refusal(function, *args, **kwargs):
    with pytest.raises(sr.ScatterError) as caught:
        function(*args, **kwargs)
    return caught.value


@pytest.mark.parametrize("mode", [None, "drop", "fill", "promise_in_bounds"])
def test_out_of_range_is_dropped(mode):
    check(at.set(ROW, [-4, 3], [8, 9], mode=mode), [1, 2, 3], "f4")


def test_clip_and_wrap():
    check(at.set(ROW, [-4, 3], [8, 9], mode="clip"), [8, 2, 9], "f4")
    check(at.set(ROW, 5, 9, mode="clip"), [1, 2, 9], "f4")
    check(at.set(ROW, -1, 9, wrap_negative_indices=False), [1, 2, 3], "f4")
    check(at.set(ROW, [-1], 9, wrap_negative_indices=False, mode="clip"), [9, 2, 3], "f4")
    check(at.set(ROW, np.s_[-1:], 9, wrap_negative_indices=False), [1, 2, 9], "f4")


def test_jaxs_own_mode_and_dimension_numbers_are_read():
    modes = enum.Enum("GatherScatterMode", ["CLIP", "FILL_OR_DROP", "ONE_HOT"])
    theirs = namedtuple("ScatterDimensionNumbers", Dims._fields)(*CELLS)
    check(lax.scatter(ROW, [[7]], [9], theirs, mode=modes.CLIP), [1, 2, 9], "f4")
    check(lax.scatter(ROW, [[7]], [9], theirs, mode=modes.FILL_OR_DROP), [1, 2, 3], "f4")
    assert refusal(lax.scatter, ROW, [[7]], [9], theirs, mode=modes.ONE_HOT).rule == "known-mode"


def test_an_empty_selection_checks_nothing_else():
    check(at.add(FLAGS, [], [True, True], mode="unknown"), FLAGS, "?")
    check(at.set(A([16777217], "i4"), [], np.float32(1)), [16777217], "i4")
    check(ops.segment_sum(ROW, [], 2), [0, 0], "f4")


def test_empty_and_0d_targets():
    check(at.set(ROW[:0], [0], 9, mode="clip"), [], "f4")
    assert refusal(at.set, ROW[:0], 0, 9).rule == "integer-on-empty-axis"
    check(at.add(np.float32(1), ..., 9), 10, "f4")
    assert refusal(at.add, np.float32(1), [0], 9).rule == "too-many-indices"
    check(lax.scatter_add(ROW[:0], np.zeros((2, 0), int), [1, 1], Dims((), (0,), ())), [], "f4")


def test_values_take_no_spare_axis():
    assert refusal(at.set, ROW, [0], [[5]]).rule == "updates-broadcast"


@pytest.mark.parametrize(
    ("op", "x", "values", "want", "dtype"),
    [
        (at.set, A([7, 16777217], "i4"), 2.5, [2, 16777217], "i4"),
        (at.set, A([7, 16777217], "i4"), np.float32(2.5), [2, 16777216], "i4"),
        (at.set, BYTES, 300, [44, 2], "u1"),
        (at.max, BYTES, -3, [253, 2], "u1"),
        (at.set, A([0.0]), 0.1, [0.1], "f8"),
        (at.multiply, A([3], "i4"), [0.5, 2], [3], "i4"),
        (at.add, A([2048], "f2"), A([1, 1], "f2"), [2048], "f2"),
        (at.add, A([2048], "f2"), A([1, 1], "f4"), [2050], "f2"),
        (at.add, A([256]).astype("bfloat16"), 1, [256], "bfloat16"),
        (at.add, FLAGS[::-1], 1, [True, True], "?"),
        (at.add, FLAGS[::-1], [1, 1], [True, True], "?"),
        (at.min, FLAGS, False, [False, False], "?"),
        (at.max, A([1 + 1j], "c8"), [1 + 2j, 9j], [1 + 2j], "c8"),
        (at.divide, A([-7, 16777217], "i4"), [2, 1], [-3.5, 16777216], "f4"),
        (at.divide, A([-7], "i8"), [0, 1], [-INF], "f8"),
        (at.add, [1, 2], 1, [3, 2], "i4"),
        (at.add, [1.0, 2.0], 1, [3, 2], "f4"),
    ],
)
def test_dtypes_with_two_updates_to_the_first_cell(op, x, values, want, dtype):
    check(op(x, [0, 0], values), want, dtype)


@pytest.mark.parametrize(
    ("a", "b", "want"),
    [
        ("bool", "uint8", "uint8"),
        ("uint8", "int8", "int16"),
        ("uint64", "int8", "float64"),
        ("int64", "float16", "float16"),
        ("int64", "bfloat16", "bfloat16"),
        ("int64", "complex64", "complex64"),
        ("float16", "bfloat16", "float32"),
        ("bfloat16", "bfloat16", "bfloat16"),
        ("bfloat16", "complex64", "complex64"),
        ("float64", "complex64", "complex128"),
    ],
)
def test_promotion(a, b, want):
    assert promote(np.dtype(a), np.dtype(b)) == promote(np.dtype(b), np.dtype(a)) == want


@pytest.mark.parametrize(
    ("dtype", "want"),
    [
        ("bool", ["bool", "int64", "float64", "complex128"]),
        ("uint8", ["uint8", "uint8", "float64", "complex128"]),
        ("bfloat16", ["bfloat16", "bfloat16", "bfloat16", "complex64"]),
        ("float64", ["float64", "float64", "float64", "complex128"]),
    ],
)
def test_promotion_with_python_numbers(dtype, want):
    assert [promote_with_number(np.dtype(dtype), n).name for n in (True, 1, 1.0, 1j)] == want


def test_nan_spreads_and_zeros_are_ordered():
    x, index, values = [NAN, 1, 1, 0.0, -0.0], [0, 1, 2, 2, 3, 4], [1, NAN, NAN, 5, -0.0, 0.0]
    check(at.max(x, index, values), [NAN, NAN, NAN, 0.0, 0.0], "f4")
    check(at.min(x, index, values), [NAN, NAN, NAN, -0.0, -0.0], "f4")


def test_documented_answers_where_jax_has_a_defect():
    check(at.set(ROW, A([2**32 + 1]), 9), [1, 2, 3], "f4")
    check(at.set(ROW, A([2**64 - 1], "u8"), 9, mode="clip"), [1, 2, 9], "f4")
    assert at.set(np.zeros(200), A([-1], "i1"), 9)[199] == 9
    np.testing.assert_allclose(at.divide([1e30], [0, 0], [1e20, 1e20]), [1e-10], rtol=1e-6)
    check(at.set([[1], [2]], (None, True), 9), [[9], [9]], "i4")
    assert ops.segment_sum([9], A([255], "u1")).shape == (256,)
    check(at.divide([5], [0], 2.5), [2], "f4")
    check(lax.scatter_add(ROW, np.zeros((3, 0), int), [1, 2, 4], Dims((), (0,), ())), [8, 2, 3], "f4")


def test_a_window_is_dropped_or_moved_whole():
    check(lax.scatter([0] * 4, [[3], [-1]], [[8, 9], [6, 7]], PAIRS), [0, 0, 0, 0], "i4")
    check(lax.scatter([0] * 4, [[3], [-1]], [[8, 9], [6, 7]], PAIRS, mode="clip"), [6, 7, 8, 9], "i4")


def test_windows_go_whole_in_index_order_wherever_their_axis_is():
    check(lax.scatter([0] * 4, [[0], [1]], [[1, 3], [2, 4]], Dims((0,), (), (0,))), [1, 3, 4, 0], "i4")


def test_batching():
    dims, index = Dims((), (1,), (1,), (0,), (0,)), A([[[2], [2]], [[0], [1]]])
    zeros, updates, want = np.zeros((2, 3), "i4"), A([[1, 2], [3, 4]], "i4"), [[0, 0, 3], [3, 4, 0]]
    check(lax.scatter_add(zeros, index, updates, dims), want, "i4")
    turned = dims._replace(scatter_indices_batching_dims=(1,))
    check(lax.scatter_add(zeros, index.swapaxes(0, 1), updates.T, turned), want, "i4")


@pytest.mark.parametrize(
    ("index", "dims", "words"),
    [
        ([0], Dims((), 0, (0,)), "inserted_window_dims is 0, not a tuple of whole numbers. Write (0,)."),
        ([0], ((), (0,), (0,)), "not a ScatterDimensionNumbers"),
        ([2, 0], CELLS, "pass scatter_indices[..., None]"),
        (0, CELLS, "scatter_indices has shape (), but its last axis must have size 1"),
        ([[0]], Dims((), (1,), (0,)), "inserted_window_dims[0] is 1, but it can name only axis 0 of operand"),
        ([[0, 0]], Dims((), (0,), (0, 0)), "names axis 0 twice"),
        ([[0], [1]], CELLS, "updates has shape (1,), but (2,) would fit"),
    ],
)
def test_messages_say_what_would_fit(index, dims, words):
    assert words in str(refusal(lax.scatter, ROW, index, [9], dims))


@pytest.mark.parametrize(
    ("op", "dtype", "empty"),
    [
        (ops.segment_sum, "f4", 0),
        (ops.segment_prod, "i1", 1),
        (ops.segment_max, "f2", -INF),
        (ops.segment_max, "i1", -128),
        (ops.segment_max, "?", False),
        (ops.segment_max, "c8", -INF),
        (ops.segment_min, "bfloat16", INF),
        (ops.segment_min, "u8", 2**64 - 1),
        (ops.segment_min, "?", True),
    ],
)
def test_an_empty_segment_holds_the_identity(op, dtype, empty):
    check(op(np.ones(1, dtype), [1]), [empty, 1], dtype)


def test_segment_ids():
    check(ops.segment_sum(ROW, [0, -1, 5], 3), [1, 0, 0], "f4")
    check(ops.segment_sum(ROW, [0, -1, 5], 3, mode="clip"), [3, 0, 3], "f4")
    check(ops.segment_sum(ROW, [-1, -2, -4]), [], "f4")
    check(ops.segment_sum(ROW, [[0, 1, 1], [0, 0, 0]], 2), [7, 5], "f4")
    check(ops.segment_sum(ROW[:1], [0, 1, 1], 2), [1, 2], "f4")
    for args in (([-3, -2, -4],), ([],), ([0, 1, 2**62],), ([0, 1, 2], 2**70)):
        assert refusal(ops.segment_sum, ROW, *args).rule == "num-segments"


def test_buckets_keep_half_precision_from_stalling():
    ones, ids = np.ones(4096, "f2"), np.zeros(4096, int)
    check(ops.segment_sum(ones, ids, 1), [2048], "f2")
    check(ops.segment_sum(ones, ids, 1, bucket_size=64), [4096], "f2")


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "int64", "uint64"])
def test_float_values_are_clamped_into_an_integer_array(dtype):
    limits = np.iinfo(dtype)
    x = np.array([1, 1, 1, 1, limits.max], dtype)
    result = sr.jax.at.set(x, [0, 1, 2, 3], np.array([2.5, np.nan, 1e30, -np.inf], "float32"))
    assert (result.dtype, result.tolist()) == (dtype, [2, 0, limits.max, limits.min, limits.max])


@pytest.mark.parametrize(("dtype", "fill"), [("int8", -128), ("uint8", 255), ("bool", True), ("f4", np.nan)])
def test_get_fills_by_dtype(dtype, fill):
    (call,) = parse(f"jnp.zeros(3, dtype='{np.dtype(dtype)}').at[jnp.array([0, 3])].get(mode='fill')")
    np.testing.assert_array_equal(Explanation(call).result, np.array([0, fill], dtype), strict=True)


def test_get_is_not_ported_as_a_read_of_zero():
    with pytest.raises(sr.ScatterError, match="portable"):
        sr.translate("jax.at.get", [10, 20], [2], mode="fill", fill_value=7, to="numpy")


def test_values_that_are_never_read_do_not_count_as_flat():
    assert "+= values[i]" in str(sr.explain("jax.at.add", np.zeros(3), np.zeros(0, int), np.ones((2, 2))))
