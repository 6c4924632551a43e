"""The picture of any function follows its rule."""

import re
import sys
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import scatter_ref as sr
from scatter_ref.draw import NARROW, WIDE
from scatter_ref.draw.scene import Path as Line
from scatter_ref.draw.scene import Text
from tests.draw.test_any_call import flaws
from tests.movement.test_figures import colours, said


def counting(*shape, first=1):
    return np.arange(first, first + np.prod(shape), dtype=float).reshape(shape)


def drawn(*call, **options):
    return sr.explain(*call).figure("legend", **options).scene(WIDE)


def pixel_shuffle(x):
    return x.reshape(2, 2, 2, 2).transpose(2, 0, 3, 1).reshape(1, 4, 4)


def pixel_unshuffle(x):
    return x.reshape(2, 2, 2, 2).transpose(1, 3, 0, 2).reshape(4, 2, 2)


def patches(x):
    return x.reshape(2, 2, 2, 2).transpose(0, 2, 1, 3).reshape(4, 4)


def unfold(x, size):
    return sliding_window_view(x, (size, size)).reshape(-1, size * size).T


def unfold_channels(x, size):
    return np.concatenate([unfold(channel, size) for channel in x])


def fold(x):
    out = np.zeros(4)
    for n in range(3):
        out[n : n + 2] += x[:, n]
    return out


def lookup(x, index, axis=0):
    return np.take(x, index, axis)


def stitch(indices, data):
    out = np.zeros(5)
    for index, values in zip(indices, data, strict=True):
        out[index] = values
    return out


def sort_with_positions(x):
    return np.sort(x), np.argsort(x)


Sorted = namedtuple("Sorted", "values indices")
V = np.array([3.0, 9, 1, 7])
BLOCKS = "aabbaabbccddccdd"


@pytest.mark.parametrize(
    ("call", "inputs", "outputs"),
    [
        ((pixel_shuffle, counting(4, 2, 2)), "aaaabbbbccccdddd", "ababcdcdababcdcd"),
        ((pixel_unshuffle, counting(1, 4, 4)), "ababcdcdababcdcd", "aaaabbbbccccdddd"),
        ((np.transpose, counting(1, 3, 2, 2), (0, 2, 3, 1)), "aaaabbbbcccc", "abcabcabcabc"),
        ((patches, counting(4, 4)), BLOCKS, "aaaabbbbccccdddd"),
        ((np.tile, counting(2, 2), (2, 2)), "....", BLOCKS),
        ((lambda x: x.reshape(2, 2, 2, 2).max((1, 3)), counting(4, 4)), BLOCKS, "abcd"),
        ((np.kron, counting(2, 2), counting(2, 2, first=5)), "abcd....", BLOCKS),
        ((unfold, counting(3, 4), 2), "aa..aa......", "abcdef" * 4),
        ((sliding_window_view, counting(4), 3), "aaa.", "aaabbb"),
        ((fold, counting(2, 3)), "abcabc", "a..c"),
        ((np.fft.fftshift, counting(4, 4)), "ddccddccbbaabbaa", BLOCKS),
        ((unfold_channels, counting(2, 2, 3), 2), "aa." * 4, "ab" * 8),
        ((np.tril, counting(2, 2)), "a.aa", "a.aa"),
        ((sort_with_positions, V), "bdac", "abcdabcd"),
    ],
    ids=lambda value: value[0].__name__ if isinstance(value, tuple) else "",
)
def test_colours_go_by_what_the_function_acts_on(call, inputs, outputs):
    scene = drawn(*call)
    assert (colours(scene, "update"), colours(scene, "out")) == (inputs, outputs)


@pytest.mark.parametrize(
    ("call", "entries", "outputs"),
    [
        ((lookup, counting(4, 2), np.array([[2, 0], [3, 2]])), "abca", "aabbccaa"),
        ((np.where, np.array([True, False, True]), counting(3), counting(3, first=7)), "aba", "aba"),
        ((np.choose, np.array([2, 0, 1]), [counting(3, first=n) for n in (1, 4, 7)]), "cab", "cab"),
        ((np.repeat, counting(3), np.array([2, 0, 1])), "ab", "aab"),
        (
            (stitch, [np.array([3, 0]), np.array([1, 4, 2])], [counting(2), counting(3, first=5)]),
            "aabbb",
            "abbab",
        ),
        ((lambda index: np.eye(3)[index], np.array([2, 0])), "ab", "..ab.."),
    ],
)
def test_an_entry_has_the_colour_of_what_it_picks(call, entries, outputs):
    scene = drawn(*call)
    assert (colours(scene, "index").replace(".", ""), colours(scene, "out")) == (entries, outputs)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ((np.matmul, counting(2, 3), counting(3, 2, first=7)), "out[0, 0] = 1·7 + 2·9 + 3·11 = 58"),
        ((np.diff, V), "out[1] = 1 - 9 = -8"),
        ((np.dot, np.array([1 + 2j, 3 - 1j]), np.array([2j, 1])), "(1+2j)·(0+2j) + (3-1j)·(1+0j) = -1+1j"),
        ((lambda x: 0.75 * x[:-1] + 0.25 * x[1:], V), "out[0] = 0.75·3 + 0.25·9 = 4.5"),
        ((np.mean, V), "out = (3 + 9 + 1 + 7) / 4 = 5"),
        ((np.cumsum, V), "takes one more than the cell before it"),
        ((np.tanh, V), "computed from the input at the same position"),
        ((lambda x: Sorted(*sort_with_positions(x)), V), "out.indices[0] = 2, the position of x[2] = 1"),
        ((np.cumsum, V), "out[1] = 3 + 9 = 12"),
        ((np.cumsum, V), "out[2] = 3 + 9 + 1 = 13"),
        ((np.transpose, counting(3, 2, 2), (1, 2, 0)), "axis 0 of a, which goes to axis 2 of out"),
        ((np.argsort, V), "taken in order, the least first"),
        ((np.argmax, V), "out = 1, the position of a[1] = 9"),
        ((np.argmax, V), "The greatest of some"),
        ((unfold, counting(3, 3), 2), "a slice of out"),
    ],
)
def test_the_rule_is_written_out(call, words):
    assert words in said(drawn(*call))


def test_a_function_from_a_private_module_has_its_public_name(monkeypatch):
    def turn(x):
        return x[::-1]

    turn.__module__ = "library._native"
    monkeypatch.setitem(sys.modules, "library.ops", SimpleNamespace(turn=turn))
    assert said(drawn(turn, V)).startswith("library.ops.turn(x)")


def test_the_formula_comes_right_after_the_call():
    texts = [item.text for item in drawn(np.roll, counting(3), 1).items if isinstance(item, Text)]
    assert texts[:2] == ["numpy.roll(a, shift=1)", "out[i] = a[(i - 1) % 3]"]


@pytest.mark.parametrize(
    ("call", "starts"),
    [
        ((np.sort, V), {0, 1, 2, 3}),
        ((lambda x: np.sort(x)[:-3:-1], V), {1, 3}),
        ((np.argmax, V.reshape(2, 2), 0), {0, 1}),
        ((np.argmax, V), {1}),
        ((np.argmax, V.reshape(2, 2)), {1}),
        ((np.min, V.reshape(2, 2), 1), {0, 2}),
        ((np.sort, counting(2, 3)[:, ::-1], 1), {0, 1, 2}),
    ],
)
def test_a_choice_has_this_calls_arrows_and_says_so(call, starts):
    scene = drawn(*call)
    assert {
        n for item in scene.items if isinstance(item, Line) and item.tag for n in item.tag.writes
    } == starts
    assert "The arrows depend on the values" in said(scene)


def cell_texts(scene):
    return [item.text for item in scene.items if isinstance(item, Text) and item.part == "value"]


def test_long_floats_are_drawn_short_and_marked_as_rounded():
    scene = drawn(np.sum, np.array([0.123456, -1.987654, 314.15926]))
    assert cell_texts(scene) == ["0.12", "-1.99", "314", "312"]
    assert "0.12 + (-1.99) + 314 ≈ 312" in said(scene) and "Values are rounded" in said(scene)
    assert "rounded" not in said(drawn(np.flip, np.array([0.125, 2.5])))


def test_values_that_would_look_alike_keep_their_digits():
    assert cell_texts(drawn(np.flip, np.array([1.0001, 1.0002])))[:2] == ["1.0001", "1.0002"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ((np.transpose, counting(*[2] * 6)), "Each square is a cell"),
        ((np.split, counting(40), 20), "Each square is a cell"),
        ((np.split, counting(80), 80), "too large"),
        ((np.tile, counting(8, 8), (8, 8)), "too large"),
    ],
)
def test_a_large_example_gives_a_compact_figure_or_says_that_it_is_too_large(call, words):
    explanation = sr.explain(*call)
    wide, narrow = (explanation.scene("legend", width) for width in (WIDE, NARROW))
    assert words in said(wide) and words in said(narrow)
    assert wide.height <= WIDE and not flaws(wide, WIDE) and not flaws(narrow, NARROW)


def refusing(x):
    if x.tolist() != [1, 2]:
        raise ValueError
    return x


@pytest.mark.parametrize(
    "call",
    [
        (np.repeat, counting(2), np.array([2, 1])),
        (lambda x: np.exp(x) / np.exp(x).sum(), V),
        (np.unique, V),
        (refusing, counting(2)),
        (np.logical_not, V > 4),
    ],
)
def test_a_figure_says_nothing_about_how_it_was_found(call):
    scene = drawn(*call)
    assert not re.search(r"Found|held|confirmed|shown|refused|safely|\bf\b", f"{said(scene)} {scene.alt}")


def test_each_colour_is_a_step():
    (script,) = drawn(np.cumsum, V).script
    steps = [step["cells"] for step in script["orders"][0]["steps"]]
    assert steps == [{"0": ["3", "p"]}, {"1": ["12", "q"]}, {"2": ["13", "r"]}, {"3": ["20", "s"]}]


def functions(rng, x):
    axis = int(rng.integers(x.ndim)) if x.ndim else None
    size = x.size if axis is None else x.shape[axis]
    yield from [(f, x, axis) for f in (np.sum, np.cumsum, np.flip, np.argsort if x.ndim else np.sum)]
    yield from [(np.transpose, x, rng.permutation(x.ndim).tolist()), (np.tile, x, 2), (np.tanh, x)]
    yield from [(np.stack, [x, x.copy()]), (np.multiply.outer, x, V[:2]), (np.where, x > 0, x, x + 1)]
    if x.ndim and x.size:
        yield from [(f, x, axis) for f in (np.sort, np.argmax, np.max, np.median, np.maximum.accumulate)]
        yield from [(lookup, x, rng.integers(size, size=3), axis), (np.diff, x, 1, axis), (np.pad, x, 1)]
        yield from [(sliding_window_view, x, min(size, 2), axis), (np.array_split, x, 2, axis)]


@pytest.mark.parametrize(
    "shape",
    [
        (),
        (0, 2),
        (1,),
        (5,),
        (14,),
        (3, 1),
        (2, 3),
        (2, 1, 3),
        pytest.param((2, 2, 2, 2), marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_any_function_draws_cleanly_and_a_copy_has_the_colour_of_its_source(shape):
    rng = np.random.default_rng(len(shape))
    for call in functions(rng, np.asarray(rng.normal(size=shape))):
        explanation = sr.explain(*call)
        for width in (WIDE, NARROW):
            scene = explanation.scene("legend", width)
            assert not flaws(scene, width), call
            assert width == NARROW or scene.height <= 800, call
        if call[0] in (np.flip, np.transpose, np.stack) and "Each square" not in said(scene):
            inputs = colours(scene, "update")
            sources = (origin.sources[0] for origin in explanation.movement.origins[0])
            assert colours(scene, "out") == "".join(inputs[n * int(np.prod(shape)) + c] for n, c in sources)
