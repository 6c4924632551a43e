"""Each thing that a figure has a mark for gets that mark."""

import math

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.draw import NARROW, WIDE
from scatter_ref.draw.palette import HUES
from scatter_ref.draw.parts.cells import is_cross
from scatter_ref.draw.scene import Box, Path, Text
from scatter_ref.draw.views.steps import animation
from scatter_ref.explanation import Explanation
from scatter_ref.illustrating.legends import legend_of
from scatter_ref.words.numbers import number
from tests.draw.test_any_call import is_band

INPUT = "x = [10, 20, 30, 40, 50]\ni = [3, 1, 0, 1]\nu = [2, 7, 5, 4]\n"


def scene(text, view="flow"):
    return sr.compare(*map(Explanation, parse(INPUT + text))).scene(view, WIDE)


def said(scene):
    return [item.text for item in scene.items if isinstance(item, Text)]


def marks(scene, kind, role):
    return [item for item in scene.items if isinstance(item, kind) and item.tag and item.tag.role == role]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("torch.scatter(x, 0, i, u)", "out[1] = 4, or 7"),
        ("torch.scatter(x, 0, i, u)", "Which update wins is not promised."),
        ("numpy.setitem_iadd(x, i, u)", "out[1] = 20 + 4, or 27"),
        ("torch.scatter_add(x, 0, i, u)", "out[1] = 20 + 7 + 4"),
        ("paddle.scatter(x, i, u, overwrite=False)", "out[1] = 0 + 7 + 4"),
        ("paddle.scatter([[1, 2], [3, 4]], [1, 1], [[5, 6], [7, 8]])", "= b, or a"),
        ("paddle.index_add([[1, 2], [3, 4]], [1, 1], 0, [[5, 6], [7, 8]])", "= old + a + b"),
        (
            "torch.scatter_reduce(x, 0, i, u, 'mean')",
            "out[1] = (20 + 7 + 4) / 3 = 10 (in int64, rounded down)",
        ),
        ("torch.scatter_reduce(x, 0, i, u, 'amax', include_self=False)", "out[1] = max(7, 4)"),
        ("torch.index_add(x, 0, i, u, alpha=-2)", "out[1] = 20 + (-2)*7 + (-2)*4"),
        ("jax.at.max(x, i, [25])", "values is broadcast to (4,)."),
        ("tf.scatter_sub(x, i, u)", "every update is subtracted from the old value"),
        ("torch.scatter(x, 0, [3], u)", "src[1], src[2] and src[3] are never read."),
        ("jax.at.set(x, [-1, 9], [1, 2])", "index[0] = -1 wraps to 4."),
        ("jax.at.set(x, [-1, 9], [1, 2])", "index[1] = 9 is dropped."),
        ("tf.scatter_div(x, [1], [-3])", "out[1] = 20 / (-3) = -6 (in int32, rounded toward zero)"),
        ("jax.at.set(x, [1, 9], [1, 2], mode='clip')", "index[1] = 9 is clipped to 4."),
        ("onnx.ScatterElements([1.0], [0], [nan], reduction='max')", "The result with NaN is not promised."),
        ("jax.at.get(x, [9], mode='fill', fill_value=-1)", "index[0] = 9 reads as -1."),
        ("torch.scatter(x, 0, [5], [1])", "rule index-in-range"),
    ],
)
def test_figure_says(call, expected):
    assert expected in said(scene(call))


def ends(scene, write):
    """Where the arrow of a write starts and stops."""
    points = next(path for path in marks(scene, Path, "arrow") if path.tag.writes == (write,)).points
    return points[0], points[-1]


def distance(point, box):
    left, top, right, bottom = box.bounds
    return math.hypot(max(left - point[0], 0, point[0] - right), max(top - point[1], 0, point[1] - bottom))


CUBE = "arange(12).reshape(2, 2, 3)"
ARROWED = [
    "torch.scatter(x, 0, [3, 0, 1], [7, 2, 5])",
    "torch.gather(x, 0, [3, 0, 3])",
    "torch.index_copy(zeros((3, 2)), 0, [2, 0], ones((2, 2)))",
    "onnx.Gather(zeros((3, 2)), [2, 0])",
    "tf.tensor_scatter_nd_update(zeros((3, 4)), [[2, 1], [0, 3], [2, 0]], [1, 2, 3])",
    "tf.gather_nd(zeros((3, 4)), [[2, 1], [0, 3], [2, 0]])",
    *(f"torch.scatter(zeros((3, 3)), {d}, [[2, 0], [1, 2]], ones((2, 2)))" for d in range(2)),
    *(f"torch.gather(zeros((3, 3)), {d}, [[2, 0], [1, 2]])" for d in range(2)),
    *(f"torch.scatter({CUBE}, {d}, [[[1, 0], [0, 1]], [[0, 1], [1, 0]]], {CUBE})" for d in range(3)),
    *(f"torch.gather({CUBE}, {d}, [[[1, 0], [0, 1]], [[0, 0], [1, 0]]])" for d in range(3)),
]


@pytest.mark.parametrize("width", [WIDE, NARROW])
@pytest.mark.parametrize("text", ARROWED)
def test_each_arrow_joins_a_value_to_the_cell_that_it_reaches(text, width):
    (explanation,) = map(Explanation, parse(INPUT + text))
    drawn, trace = explanation.scene("flow", width), explanation.trace
    reads = trace.plan.is_gather
    for write in map(trace.write, range(trace.write_count)):
        start, stop = ends(drawn, write.number)
        out = min(marks(drawn, Box, "out"), key=lambda box: distance(stop, box))
        assert out.tag.cell in (write.elements if reads else write.cells) and distance(stop, out) < 10
        sources = marks(drawn, Box | Text, "old" if reads else "update")
        source = min(sources, key=lambda item: distance(start, item))
        assert write.number in source.tag.writes and distance(start, source) < 10
        assert stop[0] > start[0] or stop[1] > start[1]


@pytest.mark.parametrize("reduce", ["amax", "mean", "sum"])
def test_all_that_is_combined_reaches_the_operator(reduce):
    drawn = scene(f"torch.scatter_reduce(x, 0, [1, 1], [70, 4], '{reduce}')")
    (operator,) = marks(drawn, Box, "arrow")
    assert all(distance(ends(drawn, write)[1], operator) < 1 for write in (0, 1))
    assert "20" in [text.text for text in marks(drawn, Text, "arrow")]


def test_an_old_value_that_is_left_out_does_not_enter():
    drawn = scene("torch.scatter_reduce(x, 0, [1, 1], [70, 4], 'mean', include_self=False)")
    assert [text.text for text in marks(drawn, Text, "arrow")] == ["mean"]


def test_a_dropped_write_ends_clear_of_the_array():
    drawn = scene("jax.ops.segment_sum([[1, 2], [3, 4]], [0, -1], 2)")
    assert min(distance(ends(drawn, 1)[1], box) for box in marks(drawn, Box, "out")) > 25


def test_an_overwritten_update_is_dashed_and_its_cell_has_a_double_border():
    drawn = scene("torch.scatter(x, 0, i, u)")
    assert {path.tag.writes for path in marks(drawn, Path, "arrow") if path.dashed} == {(1,)}
    borders = [box.tag.cell for box in marks(drawn, Box, "out")]
    assert borders == [0, 1, 1, 2, 3, 4]


def test_equal_updates_leave_nothing_open():
    assert not any("promised" in text for text in said(scene("torch.scatter(x, 0, i, 9)")))


def test_updates_that_come_to_the_same_result_leave_nothing_open():
    assert "promised" not in scene("numpy.setitem_iadd([inf], [0, 0], [1.0, 2.0])").alt


def test_a_tie_under_max_has_no_loser():
    assert not any(map(is_cross, marks(scene("tf.scatter_max(x, [1, 1], [25, 25])"), Path, "update")))


@pytest.mark.parametrize(
    ("call", "key", "has_dashes", "crossed"),
    [
        ("torch.scatter(x, 0, i, u)", {"overwritten"}, True, set()),
        ("tf.scatter_max(x, [1, 1], [70, 4])", {"loses the comparison"}, False, {(1,)}),
        ("jax.at.add(x, [1, 9], [70, 4])", {"dropped"}, False, set()),
    ],
)
def test_overwritten_beaten_and_dropped_each_have_a_mark_of_their_own(call, key, has_dashes, crossed):
    drawn = scene(call, "legend")
    assert {"overwritten", "loses the comparison", "dropped"} & set(said(drawn)) == key
    assert any(isinstance(item, Box | Path) and item.dashed for item in drawn.items) == has_dashes
    assert {path.tag.writes for path in marks(drawn, Path, "update") if is_cross(path)} == crossed


def test_arrays_that_arrows_run_through_are_evenly_spaced_and_joined():
    drawn = legend_of(OPS["torch.scatter"]).scene(WIDE)
    lefts = sorted({box.x for box in marks(drawn, Box, "update")} | {marks(drawn, Box, "out")[-1].x})
    assert len(lefts) == 4 and len(set(np.diff(lefts))) == 1
    # Two rows of src and three of out, each with three gaps.
    assert sum(isinstance(item, Box) and is_band(item) for item in drawn.items) == 15


@pytest.mark.parametrize(
    ("call", "text", "cells"),
    [
        ("torch.diagonal_scatter(zeros((3, 4)), [1, 2, 3], 1)", "offset=1", [1]),
        ("torch.diagonal_scatter(zeros((3, 4)), [1, 2], -1)", "-offset=1", [4]),
        ("torch.select_scatter(zeros((3, 4)), [1, 2, 3], 1, 2)", "index=2", [2]),
        ("torch.slice_scatter(x, [1, 2], start=1, step=2)", "start=1, step=2", [1, 3]),
        ("jax.ops.segment_sum([[1, 2], [3, 4]], [2, 0], 3)", "num_segments=3", [0, 4]),
    ],
)
def test_an_argument_stands_beside_the_cells_that_it_controls(call, text, cells):
    drawn = scene(call, "legend")
    (label,) = (item for item in drawn.items if isinstance(item, Text) and item.text == text)
    boxes = [box.bounds for box in marks(drawn, Box, "out") if box.tag.cell in cells]
    middle = np.mean(boxes, axis=0).reshape(2, 2).mean(axis=0)
    assert (label.y - middle[1] if label.upright else label.x - middle[0]) == pytest.approx(0, abs=1)


def test_a_dropped_window_is_outlined_from_its_start_to_beyond_the_edge():
    drawn = legend_of(OPS["jax.lax.scatter"]).scene(WIDE)
    (outline,) = (box for box in marks(drawn, Box, "arrow") if box.tag.writes == (3,))
    (start,) = (box for box in marks(drawn, Box, "out") if box.tag.cell == 3)
    assert (outline.x, outline.y) == pytest.approx((start.x, start.y), abs=3)
    assert outline.bounds[2] > start.bounds[2] + 15 and distance(ends(drawn, 3)[1], outline) < 5


def test_the_dashes_of_a_partly_overwritten_window_do_not_run_along_its_solid_line():
    arrows = [
        p for p in marks(legend_of(OPS["jax.lax.scatter"]).scene(WIDE), Path, "arrow") if p.tag.writes == (0,)
    ]
    (dashed,), solid = [p for p in arrows if p.dashed], max(arrows, key=lambda p: len(p.points))
    assert not solid.dashed and dashed.bounds[0] >= solid.bounds[2] - 7


def test_arrows_to_scattered_cells_change_height_on_uprights_of_their_own():
    arrows = marks(legend_of(OPS["numpy.add.at"]).scene(WIDE), Path, "arrow")
    uprights = sorted(path.points[2][0] for path in arrows if "C" in path.verbs)
    assert len(uprights) == 4 and min(np.diff(uprights)) >= 7


def test_on_a_phone_whole_rows_are_not_cut_into_columns():
    for name in ("paddle.scatter", "jax.ops.segment_min"):
        assert not any(
            isinstance(item, Box) and is_band(item) for item in legend_of(OPS[name]).scene(NARROW).items
        )


def test_a_segment_op_shows_no_array_that_it_was_not_given():
    words = said(scene("jax.ops.segment_min([[1.0, 2.0], [3.0, 0.0]], [1, 1], 2)", "legend"))
    assert "highest" not in words and "= min(inf, a, b)" in words


def test_a_factor_of_one_is_left_out():
    call = sr.explain("torch.setitem_iadd", np.array([1j, 2]), [1], np.array([3j]))
    assert call.plan.scale is not None and "*" not in call.formula + call.scene("flow", WIDE).alt


@pytest.mark.parametrize("name", ["tf.tensor_scatter_nd_min", "tf.tensor_scatter_nd_max"])
def test_in_the_index_diagram_of_a_min_or_max_some_updates_win_and_some_lose(name):
    drawn = scene(OPS[name].text(OPS[name].entry.diagram), "index")
    assert 2 <= sum(map(is_cross, marks(drawn, Path, "update"))) <= 6


def test_panels_that_combine_alike_say_how_they_differ():
    words = said(scene("jax.at.set(x, [7], [1])\njax.at.set(x, [7], [1], mode='clip')"))
    assert "out of range: dropped" in words


def test_a_legends_key_has_only_the_marks_in_use():
    assert "value not promised" in said(scene("torch.scatter(x, 0, i, u)", "legend"))
    assert "value not promised" not in said(scene("torch.scatter_add(x, 0, i, u)", "legend"))


def test_colour_means_destination():
    strokes = [box.stroke for box in marks(scene("torch.scatter_add(x, 0, i, u)"), Box, "update")]
    assert strokes[1] == strokes[3] and len(set(strokes)) == 3


@pytest.mark.parametrize(
    "calls",
    [
        "torch.scatter(x, 0, i, u)\ntorch.scatter_add(x, 0, i, u)",
        "jax.at.set(x, [7], [1])\njax.at.set(x, [7], [1], mode='clip')",
    ],
)
def test_shared_inputs_are_drawn_once(calls):
    assert said(scene(calls)).count("index") == 1


def test_different_inputs_are_not_shared():
    assert said(scene("torch.scatter(x, 0, i, u)\ntorch.scatter(x, 0, [0, 1, 2, 3], u)")).count("index") == 2


def test_no_figure_has_more_than_eight_arrows():
    drawn = scene("torch.scatter_add(x, 0, [0, 1, 2, 3, 4, 0, 1, 2, 3], [1, 2, 3, 4, 5, 6, 7, 8, 9])")
    assert len({path.tag.writes for path in marks(drawn, Path, "arrow")}) <= 8


def test_index_diagram_gives_the_formula_for_the_axis():
    call = "torch.scatter([[[0]]], {}, [[[0]]], [[[1]]])"
    assert "out[index[i, j, k], j, k] = src[i, j, k]" in said(scene(call.format(0), "index"))
    assert "out[i, j, index[i, j, k]] = src[i, j, k]" in said(scene(call.format(2), "index"))


def test_large_targets_fold_and_then_become_a_map():
    def words(size):
        return said(sr.explain("numpy.add.at", np.zeros(size), [7, 50, 7], 1.0).scene("flow", WIDE))

    assert not any("hidden" in text for text in words(64))
    assert "296 of 300 cells are hidden" in words(300) and "writes per cell" not in words(300)
    assert {"writes per cell", "out[7] = old + p + r = 0 + 1 + 1 = 2"} <= set(words(5000))


def test_a_map_counts_in_the_units_of_the_index():
    index = np.repeat(np.arange(60) % 50, 16).reshape(60, 16)
    drawn = sr.explain("torch.scatter_add", np.zeros((50, 16)), 0, index, np.ones((60, 16))).scene(
        "flow", WIDE
    )
    assert "writes per position" in said(drawn)
    assert sum(isinstance(item, Box) and item.width == 15 for item in drawn.items) == 50


def test_other_orders_come_only_where_the_winner_is_open():
    (overwrite, accumulate) = scene("torch.scatter(x, 0, i, u)\ntorch.scatter_add(x, 0, i, u)").script
    assert [order["name"] for order in overwrite["orders"]][:2] == ["index order", "reversed"]
    assert overwrite["orders"][1]["cells"]["1"] == "out[1] = b = 7"
    assert [step["letter"] for step in accumulate["orders"][1]["steps"]] == list("dcba")
    assert not scene("torch.scatter_add(x, 0, i, u)").reordered
    assert [step["cells"] for step in accumulate["orders"][0]["steps"]][1::2] == [
        {"1": ["27", "b"]},
        {"1": ["31", "b,d"]},
    ]


def test_another_order_is_drawn_whole():
    (reversed_,) = scene("torch.scatter(x, 0, i, u)").reordered
    assert {path.tag.writes for path in marks(reversed_, Path, "arrow") if path.dashed} == {(3,)}
    assert "out[1] = 7, or 4" in said(reversed_)
    assert "out is [5, 7, 30, 2, 50]" in reversed_.alt and "may also be 4" in reversed_.alt


def test_a_gather_beside_a_scatter_keeps_its_order():
    scatter, gather = scene("torch.scatter(x, 0, i, u)\ntorch.gather(x, 0, i)").script
    assert (len(scatter["orders"]), len(gather["orders"])) == (2, 1)


def test_each_update_of_a_collision_wins_in_some_order():
    (script,) = scene("torch.scatter(x, 0, [1, 1, 1], [7, 8, 9])").script
    assert {order["cells"]["1"][-1] for order in script["orders"]} == {"7", "8", "9"}


def test_a_collision_that_rounds_is_spelt_out_once():
    lines = said(scene("torch.scatter_reduce(x, 0, i, u, 'mean')"))
    assert sum(line.startswith("out[1] =") for line in lines) == 1


def test_a_long_strip_skips_to_its_last_step():
    lines = said(sr.explain("torch.index_add", [0], 0, [0] * 14, [1] * 14).scene("steps", WIDE))
    assert [line for line in lines if line.startswith("step ")][-2:] == ["step 11", "step 14"]
    assert "Steps 12 to 13 are hidden." in lines


def test_an_array_of_five_dimensions_stands_in_planes():
    lines = said(sr.explain("torch.take", np.zeros((2, 1, 2, 2, 2)), [0]).scene("index", WIDE))
    assert {line for line in lines if line.startswith("dim ") and " = " in line} == {
        f"dim {axis} = {position}" for axis in (0, 2) for position in (0, 1)
    }


def test_animation_shows_the_running_result():
    frames = animation(scene("paddle.scatter(x, i, u, overwrite=False)"))
    values = [[text.text for text in marks(frame, Text, "out") if text.part == "value"] for frame in frames]
    assert values[0] == ["0", "0", "30", "0", "50"]
    assert values[2] == ["0", "7", "30", "2", "50"]
    assert values[-1] == ["5", "11", "30", "2", "50"]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.float32(0.1), "0.1"),
        (np.float32(1 / 3), "≈0.3333"),
        (np.float16(65504), "65504"),
        (np.float32(16777216), "16777216"),
        (np.float32(127125.266), "≈127125"),
        (np.float64(-0.0), "-0"),
        (np.float64(1e-40), "1e-40"),
        (np.float32("nan"), "nan"),
        (np.complex64(1 - 2j), "1-2j"),
        (np.uint64(2**64 - 1), "18446744073709551615"),
        (np.True_, "True"),
    ],
)
def test_number(value, text):
    assert number(value) == text


def hues(text):
    """For each panel, the colour of each write's arrow."""
    found = {}
    for path in marks(scene(text), Path, "arrow"):
        if len(path.tag.writes) == 1 and path.stroke in HUES:
            found.setdefault(path.tag.panel, {})[path.tag.writes[0]] = path.stroke
    return list(found.values())


def test_a_dropped_write_does_not_shift_the_colours_of_the_others():
    lands, dropped = hues(
        "jax.at.add(x, [2, -1, 0], [7, 5, 4])\njax.ops.segment_sum([7, 5, 4], [2, -1, 0], 5)"
    )
    assert (lands[0], lands[2]) == (dropped[0], dropped[2])


def test_a_gather_has_the_colours_of_its_backward_pass():
    assert hues("torch.gather(x, 0, [2, 0, 2])") == hues("torch.scatter_add(x, 0, [2, 0, 2], [1, 2, 3])")


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (
            "torch.scatter(zeros((3, 2)), 0, [[0, 2]], [[5, 6]])",
            "b: row 2 from index[0, 1] and its own column 1 make out[2, 1]",
        ),
        (
            "torch.gather(zeros((2, 3)), 1, [[2], [0]])",
            "a: its own row 0 and column 2 from index[0, 0] make input[0, 2]",
        ),
        ("jax.at.add(zeros((3, 2)), [2], 1)", "a: index[0] is 2, which stands for out[2, :]"),
        ("numpy.add.at(zeros((2, 3)), ([1, 0], [2, 2]), [5, 6])", "col"),
        ("tf.tensor_scatter_nd_add(x, [[3], [1]], [5, 6])", "[3]"),
        ("numpy.put(x, i, [1, 2])", "out[ind[i]] = v[i % v.size]"),
        ("numpy.put(x, [9], [1], mode='clip')", "out[clip(ind[i])] = v[i]"),
        ("numpy.put(x, [9], [1], mode='wrap')", "out[ind[i] % a.shape[0]] = v[i]"),
        ("jax.at.set(x, [-1], [1], mode='clip')", "out[clip(wrap(index[i]))] = values[i]"),
        ("torch.slice_scatter(x, [1, 2], start=1, step=2)", "out[start + step*i] = src[i]"),
        ("torch.slice_scatter(x, [1, 2], start=-2)", "out[3 + i] = src[i]"),
        ("torch.diagonal_scatter(zeros((2, 3)), [5, 6], 1)", "out[i, offset + i] = src[i]"),
        ("torch.select_scatter(zeros((2, 3)), [5, 6], 1, 2)", "out[i, index] = src[i]"),
        (
            "torch.scatter_add(zeros((2, 3)), 0, zeros((0, 3), 'int64'), zeros((0, 3)))",
            "out[index[i, j], j] += src[i, j]",
        ),
        ("torch.index_add(x, 0, i, u)", "torch.index_add(input, dim, index, source) with dim=0"),
        ("onnx.ScatterElements(x, i, u)", "onnx.ScatterElements(data, indices, updates, axis=0)"),
        (
            "numpy.add.at(zeros((1, 5)), (slice(None), i), u)",
            "numpy.add.at(a, indices, b) with indices[0]=slice(None)",
        ),
    ],
)
def test_formulas_and_titles_speak_of_the_arguments_that_matter(call, expected):
    assert expected in said(scene(call, "legend"))


def test_legends_are_landscape():
    scenes = [legend_of(op).scene(WIDE) for op in OPS.values()]
    assert all(scene.height < scene.width <= WIDE for scene in scenes)
    assert sum(scene.height <= 500 for scene in scenes) >= 0.9 * len(scenes)


def test_no_letter_is_the_name_of_an_array():
    texts = scene("numpy.add.at(x, i, u)").items
    letters = {item.text for item in texts if isinstance(item, Text) and item.part == "letter"}
    assert letters == {"p", "q", "r", "s", "q,s"}
