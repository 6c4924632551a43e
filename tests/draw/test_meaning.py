"""Each thing that a figure has a mark for gets that mark."""

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.draw import WIDE
from scatter_ref.draw.palette import HUES
from scatter_ref.draw.scene import Box, Path, Text
from scatter_ref.draw.views.steps import animation
from scatter_ref.draw.words.numbers import number
from scatter_ref.explanation import Explanation

INPUT = "x = [10, 20, 30, 40, 50]\ni = [3, 1, 0, 1]\nu = [2, 7, 5, 4]\n"


def scene(text, view="flow"):
    return sr.compare(*map(Explanation, parse(INPUT + text))).scene(view, WIDE)


def said(scene):
    return [item.text for item in scene.items if isinstance(item, Text)]


def marks(scene, kind, role):
    return [item for item in scene.items if isinstance(item, kind) and item.hook and item.hook.role == role]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("torch.scatter(x, 0, i, u)", "Order is not promised: out[1] may also be 7."),
        ("torch.scatter_add(x, 0, i, u)", "out[1] = old + b + d = 20 + 7 + 4 = 31"),
        ("paddle.scatter(x, i, u, overwrite=False)", "out[1] = 0 + b + d = 0 + 7 + 4 = 11"),
        ("paddle.scatter(x, i, u, overwrite=False)", "zeroed"),
        (
            "torch.scatter_reduce(x, 0, i, u, 'mean')",
            "out[1] = (old + b + d) / 3 = (20 + 7 + 4) / 3 = 10 (in int64)",
        ),
        (
            "torch.scatter_reduce(x, 0, i, u, 'amax', include_self=False)",
            "out[1] = max(b, d) = max(7, 4) = 7",
        ),
        ("torch.index_add(x, 0, i, u, alpha=-2)", "out[3] = old + alpha*a = 40 + (-2)*2 = 36"),
        ("numpy.setitem_iadd(x, i, u)", "out[1] = old + s = 20 + 4 = 24"),
        ("tf.scatter_max(x, i, 25)", "broadcast"),
        ("torch.scatter(x, 0, [3], u)", "src[1], src[2] and src[3] are never read."),
        ("jax.at.set(x, [-1, 9], [1, 2])", "index[0] = -1 wraps to 4."),
        ("jax.at.set(x, [-1, 9], [1, 2])", "index[1] = 9 is dropped."),
        ("jax.at.set(x, [-1, 9], [1, 2], mode='clip')", "index[1] = 9 is clipped to 4."),
        ("tf.scatter_nd([[1, 0]], [[5, 6]], [2, 2, 2])", "(1, 0) → out[1, 0, :]"),
        ("torch.diagonal_scatter([[0, 0, 0], [0, 0, 0]], [5, 6], 1)", "out[1, 2] = b = 6"),
        ("onnx.Gather([[1, 2], [3, 4]], [1])", "out[0, :] = data[1, :] = [3, 4]"),
        (
            "onnx.ScatterElements([1.0], [0], [nan], reduction='max')",
            "The result with NaN is not promised: out[0] may also be 1.",
        ),
        ("torch.scatter(x, 0, [5], [1])", "rule index-in-range"),
    ],
)
def test_figure_says(call, expected):
    assert expected in said(scene(call))


def test_an_overwritten_update_is_dashed_and_its_cell_has_a_double_border():
    drawn = scene("torch.scatter(x, 0, i, u)")
    assert {path.hook.writes for path in marks(drawn, Path, "arrow") if path.dashed} == {(1,)}
    borders = [box.hook.cell for box in marks(drawn, Box, "out")]
    assert borders == [0, 1, 1, 2, 3, 4]


def test_equal_updates_leave_nothing_open():
    assert not any("promised" in text for text in said(scene("torch.scatter(x, 0, i, 9)")))


def test_a_tie_under_max_has_no_loser():
    assert not any(path.dashed for path in marks(scene("tf.scatter_max(x, [1, 1], 25)"), Path, "arrow"))


def test_panels_that_combine_alike_say_how_they_differ():
    words = said(scene("jax.at.set(x, [7], [1])\njax.at.set(x, [7], [1], mode='clip')"))
    assert "out of range: the update is dropped" in words


def test_a_legends_key_has_only_the_marks_in_use():
    assert "not promised" in said(scene("torch.scatter(x, 0, i, u)", "legend"))
    assert "not promised" not in said(scene("torch.scatter_add(x, 0, i, u)", "legend"))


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
    assert len({path.hook.writes for path in marks(drawn, Path, "arrow")}) <= 8


def test_index_diagram_gives_the_formula_for_the_axis():
    call = "torch.scatter([[[0]]], {}, [[[0]]], [[[1]]])"
    assert "out[index[i, j, k], j, k] = src[i, j, k]" in said(scene(call.format(0), "index"))
    assert "out[i, j, index[i, j, k]] = src[i, j, k]" in said(scene(call.format(2), "index"))


def test_large_targets_fold_and_then_become_a_map():
    def words(size):
        return said(sr.explain("numpy.add.at", np.zeros(size), [7, 50, 7], 1.0).scene("flow", WIDE))

    assert not any("hidden" in text for text in words(64))
    assert "296 of 300 cells are hidden" in words(300) and "writes per cell" not in words(300)
    assert {"writes per cell", "at out[7]"} <= set(words(5000))


def test_other_orders_come_only_where_the_winner_is_open():
    (overwrite, accumulate) = scene("torch.scatter(x, 0, i, u)\ntorch.scatter_add(x, 0, i, u)").script
    assert [order["name"] for order in overwrite["orders"]][:2] == ["index order", "reversed"]
    assert overwrite["orders"][1]["cells"]["1"] == "out[1] = b = 7"
    assert len(accumulate["orders"]) == 1
    assert [step["cells"] for step in accumulate["orders"][0]["steps"]][1::2] == [
        {"1": ["27", "b"]},
        {"1": ["31", "b,d"]},
    ]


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
        if len(path.hook.writes) == 1 and path.stroke in HUES:
            found.setdefault(path.hook.panel, {})[path.hook.writes[0]] = path.stroke
    return list(found.values())


def test_a_dropped_write_does_not_shift_the_colours_of_the_others():
    lands, dropped = hues(
        "jax.at.add(x, [2, -1, 0], [7, 5, 4])\njax.ops.segment_sum([7, 5, 4], [2, -1, 0], 5)"
    )
    assert (lands[0], lands[2]) == (dropped[0], dropped[2])


def test_a_gather_has_the_colours_of_its_backward_pass():
    assert hues("torch.gather(x, 0, [2, 0, 2])") == hues("torch.scatter_add(x, 0, [2, 0, 2], [1, 2, 3])")


def test_a_formula_shows_the_clip():
    assert "out[clip(ind[i])] = v[i]" in said(scene("numpy.put(x, [9], [1], mode='clip')", "legend"))


def test_no_letter_is_the_name_of_an_array():
    texts = scene("numpy.add.at(x, i, u)").items
    letters = {item.text for item in texts if isinstance(item, Text) and item.part == "letter"}
    assert letters == {"p", "q", "r", "s", "q,s"}
