import re
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

import scatter_ref as sr
from scatter_ref.draw import NARROW, WIDE
from scatter_ref.draw.palette import HUES
from scatter_ref.draw.scene import Box, Text
from scatter_ref.draw.scene import Path as Line
from tests.draw.test_any_call import flaws, states

ROOT = Path(__file__).parents[2]
X = np.arange(1.0, 7).reshape(2, 3)
CALLS = {
    "roll": (np.roll, X.T, 1, 0),
    "flip": (np.flip, X, 1),
    "transpose": (np.transpose, X),
    "concatenate": (np.concatenate, [X, X + 6]),
    "split": (np.split, X, [1], 1),
    "windows": (sliding_window_view, np.arange(1.0, 6), 3),
    "pad": (np.pad, X, 1),
    "sum": (np.sum, X, 0),
    "cumsum": (np.cumsum, X),
    "sort": (np.sort, X[:, ::-1]),
    "unique": (np.unique, X // 2),
    "empty": (np.repeat, X, 0),
    "scalar": (np.atleast_2d, np.array(1e-30, "float32")),
    "large": (np.rot90, np.arange(600.0).reshape(20, 30)),
    "take": (lambda x, index: x.flat[index], X, np.array([4, 0, 5])),
    "argmax": (np.argmax, np.array([[3.0, 9, 1], [8, 2, 6]]), 1),
    "matmul": (np.matmul, X, np.arange(7.0, 13).reshape(3, 2)),
    "tile": (np.tile, X, (2, 2)),
    "rank 5": (np.swapaxes, np.arange(16.0).reshape(2, 1, 2, 2, 2), 0, 4),
}


def scene(name, width=WIDE):
    return sr.explain(*CALLS[name]).scene("legend", width)


def said(scene):
    return " ".join(item.text for item in scene.items if isinstance(item, Text))


def colours(scene, role):
    """A letter for the hue of each cell in turn, and a dot for none."""
    boxes = [item for item in scene.items if isinstance(item, Box) and item.tag and item.tag.role == role]
    boxes.sort(key=lambda box: box.tag.cell if role == "out" else box.tag.writes)
    return "".join("abcdef"[HUES.index(box.stroke)] if box.stroke in HUES else "." for box in boxes)


@pytest.mark.parametrize("name", CALLS)
def test_it_draws_cleanly_and_shows_what_the_function_returned(name):
    explanation = sr.explain(*CALLS[name])
    cells = np.concatenate([output.array.reshape(-1) for output in explanation.movement.outputs])
    for width in (WIDE, NARROW):
        drawn = explanation.scene("legend", width)
        assert not flaws(drawn, width)
        for text in drawn.items:
            if isinstance(text, Text) and text.part == "value" and text.tag and text.tag.role == "out":
                assert states(text.text, cells[text.tag.cell])
                assert str(text.tag.cell) in drawn.script[0]["orders"][0]["cells"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("roll", "the row that a value comes from"),
        ("flip", "the column that a value comes from"),
        ("concatenate", "the input that a value comes from"),
        ("split", "the part that a value goes to"),
        ("windows", "Colours mark the windows"),
        ("pad", "a constant"),
        ("sum", "out[0] = 1 + 4 = 5"),
    ],
)
def test_colours_stand_for_what_makes_the_op_plain(name, words):
    assert words in said(scene(name))


@pytest.mark.parametrize("name", ["roll", "flip", "transpose", "concatenate", "split", "sum"])
def test_a_cell_has_the_colour_of_its_sources(name):
    boxes = [item for item in scene(name).items if isinstance(item, Box) and item.tag]
    colours = {box.tag.writes[0]: box.stroke for box in boxes if box.tag.role == "update"}
    pairs = [(box.stroke, colours[n]) for box in boxes if box.tag.role == "out" for n in box.tag.writes]
    assert len(pairs) >= X.size and all(own == source for own, source in pairs)


def test_a_few_whole_rows_get_arrows():
    arrows = {item.tag.writes for item in scene("roll").items if isinstance(item, Line) and item.tag}
    assert arrows == {(0, 1), (2, 3), (4, 5)}


def test_equal_values_get_a_letter_each():
    items = sr.explain(np.transpose, np.zeros((2, 2))).scene("flow", WIDE).items
    assert (
        "".join(item.text for item in items if isinstance(item, Text) and item.part == "letter") == "pqrsprqs"
    )


def test_equal_values_that_are_summed_keep_the_letter_of_their_sum():
    items = sr.explain(np.sum, np.ones((2, 2)), 0).scene("flow", WIDE).items
    assert {item.text for item in items if isinstance(item, Text) and item.part == "letter"} == {"p", "q"}


def test_it_stands_beside_an_op_of_the_catalog_and_saves_in_every_format(tmp_path):
    both = sr.compare(sr.explain(*CALLS["flip"]), sr.explain("torch.gather", X, 1, [[2, 1, 0]]))
    drawn = both.scene("flow", WIDE)
    assert not flaws(drawn, WIDE)
    assert [script["title"] for script in drawn.script] == ["numpy.flip", "torch.gather"]
    for suffix in ("svg", "png", "pdf", "gif"):
        both.save(tmp_path / f"both.{suffix}", theme="dark")
    assert Image.open(tmp_path / "both.gif").n_frames == 1 + 3 + 1


def test_every_api_of_the_campaign_has_its_committed_legend():
    folder = ROOT / "figures" / "paddle-campaign"
    listed = re.findall(r'(?m)^    \(\s*"(\w+)",', (folder / "legends.py").read_text("utf-8"))
    assert len(listed) == 49
    files = {path.name: path.read_text("utf-8") for path in folder.glob("*.svg")}
    assert files.keys() == {f"paddle.{name}{size}.svg" for name in listed for size in ("", ".phone")}
    assert not [name for name, svg in files.items() if re.search("Found with|error here|function f", svg)]


def test_a_slice_that_holds_several_windows_is_not_called_one():
    drawn = sr.explain(sliding_window_view, np.arange(12.0).reshape(3, 4), (2, 2)).scene("legend", WIDE)
    assert colours(drawn, "out") == "aaaabbbbccccddddeeeeffff"


def test_no_arrow_shows_a_value_as_copied_that_is_not():
    items = sr.explain(np.tanh, X[0]).scene("legend", WIDE).items
    assert not any(isinstance(item, Line) and item.tag for item in items)


def test_any_function_has_the_lists_that_an_op_has():
    explanation = sr.explain(np.roll, np.arange(3), 1)
    assert (list(explanation.findings), list(explanation.notes)) == ([], [])
