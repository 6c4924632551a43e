"""Which call of an example is drawn, and what becomes of examples that misbehave."""

import re
import sys
import textwrap

import pytest

from scatter_ref.illustrating.docstrings import (
    Docstring,
    Illustration,
    illustrate,
    statements_of,
    stop_workers,
    worker,
)

X = "x = np.array([[1, 2, 3], [4, 5, 6]])"
FLIP = "np.flip(x, 1)"
LIBRARY = """\
import numpy as np

def swap_rows(x):
    x[[0, 1]] = x[[1, 0]]

def one_hot(ids):
    return np.eye(4, dtype=int)[ids]

def outer(x):
    return swap_rows(x)

def shuffled(x):
    return np.random.permutation(x.ravel())

class Shift:
    def __call__(self, x):
        return np.roll(x, 1)

    def back(self, x):
        return np.roll(x, -1)
"""


@pytest.fixture(scope="module", autouse=True)
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    (folder / "shifts.py").write_text(LIBRARY)
    sys.path.insert(0, str(folder))
    yield
    stop_workers()
    sys.path.remove(str(folder))


def outcome(name, *lines, setup=""):
    return illustrate(Docstring(name, statements_of([textwrap.indent("\n".join(lines), ">>> ")]), setup))


def drawn(name, *lines, **options):
    result = outcome(name, *lines, **options).result
    assert isinstance(result, Illustration), result
    return result


def cells(illustration):
    """The values of the result."""
    groups = re.findall(r'<g [^>]*data-role="out".*?</g>', illustration.drawing.wide_svg)
    return [int(value) for group in groups for value in re.findall(r'data-part="value"[^>]*>(\d+)<', group)]


def test_the_most_telling_call_is_chosen():
    dull = ["np.flip(np.zeros((2, 3)), 1)", "np.flip(x, ())", "np.flip(np.arange(300))", "np.flip(x[0, :1])"]
    chosen = drawn("numpy.flip", X, *dull, f"print({FLIP}.shape)", "np.roll(x, 1)", *dull)
    assert chosen.statement.source == f"print({FLIP}.shape)"
    assert cells(chosen) == [3, 2, 1, 6, 5, 4] and not chosen.is_random


def test_a_setting_is_preferred_as_a_number():
    calls = ["np.reshape(x, np.array([3, 2]))", "np.reshape(x, (3, 2))"]
    assert drawn("numpy.reshape", "x = np.arange(6)", *calls).statement.source == calls[1]


@pytest.mark.parametrize(
    ("name", "line", "result"),
    [
        ("numpy.flip", "from numpy import flip as turn; turn(x, 1)", [3, 2, 1, 6, 5, 4]),
        ("numpy.ndarray.ravel", "x.ravel('F')", [1, 4, 2, 5, 3, 6]),
        ("numpy.ravel", "x.ravel('F')", [1, 4, 2, 5, 3, 6]),
        ("numpy.linalg.diagonal", "linalg.diagonal(x)", [1, 5]),
        ("numpy.sort", "np.sort(x[::-1], 0)", [1, 2, 3, 4, 5, 6]),
        ("shifts.one_hot", "one_hot(np.array([2, 0, 3, 1, 2]))", [*map(int, "00101000000101000010")]),
        ("shifts.swap_rows", "swap_rows(x)", [4, 5, 6, 1, 2, 3]),
        ("shifts.Shift", "Shift()(x)", [6, 1, 2, 3, 4, 5]),
        ("shifts.Shift.back", "Shift().back(x)", [2, 3, 4, 5, 6, 1]),
    ],
)
def test_a_call_is_caught_however_it_is_written(name, line, result):
    assert cells(drawn(name, X, line, "x[:] = 0")) == result


def test_an_op_of_the_catalog_gets_its_own_legend():
    legend = drawn("numpy.put", "np.put(x, [2, 0], [7, 8])", setup="x = np.array([10, 20, 30])")
    assert cells(legend) == [8, 20, 7] and "Duplicate" in legend.drawing.wide_svg


@pytest.mark.parametrize(
    ("name", "lines", "reason"),
    [
        ("numpy.flip", [], "there is no example"),
        ("numpy.flip", [X, "np.fliplr(x)"], "no example calls it"),
        ("shifts.swap_rows", [X, "outer(x)"], "no example calls it"),
        ("numpy.resize", [X, "x.resize((2, 4), refcheck=False)"], "a method of the same name"),
        ("numpy.flip", [X, f"{FLIP}  # doctest: +SKIP"], "marked to be skipped"),
        ("numpy.flip", [X, "x += 1  # doctest: +SKIP", FLIP], "NameError"),
        ("shifts.Shift", [X, "m = Shift()", "m.step = 2  # doctest: +SKIP", "m(x)"], "NameError"),
        ("numpy.flip", [X, "x = x.cuda()", FLIP], "an example fails (AttributeError"),
        ("numpy.flip", [X, "np.flip(x, 5)"], "an example fails (AxisError"),
        ("numpy.flip", [X, "np.flip(x, ())"], "the result equals the input"),
        ("numpy.flip", ["np.flip(np.arange(5000))"], "too large"),
        ("numpy.flip", ["np.flip(np.array(['a', 'b']))"], "no plain numbers"),
        ("numpy.flip", ["import os", "np.flip(np.array(list(os.urandom(8))))"], "change from run to run"),
        ("numpy.flip", ["x = np.empty(4)", "x[0] = 5", "np.flip(x)"], "change from run to run"),
        ("numpy.tanh", [X, "np.tanh(x)"], "does not rearrange"),
        ("numpy.shape", [X, "np.shape(x)"], "does not rearrange"),
        ("numpy.savez", [X, "np.savez('both', x, x + 1)"], "the call gives no array"),
        ("shifts.shuffled", [X, "shuffled(x)"], "the function is random"),
        ("no_such_library.flip", [X], "ModuleNotFoundError"),
    ],
)
def test_what_is_skipped_has_a_reason(name, lines, reason):
    assert reason in outcome(name, *lines).result


@pytest.mark.parametrize("numbers", ["np.random.rand(2, 3)", "np.random.default_rng().random((2, 3))"])
def test_random_numbers_give_the_same_figure_each_time(numbers):
    first, second = (drawn("numpy.flip", f"x = {numbers}", FLIP) for _ in range(2))
    assert first.is_random and first.to_bytes("svg") == second.to_bytes("svg")


def test_a_skipped_print_changes_nothing():
    assert cells(drawn("numpy.flip", X, "print(x)  # doctest: +SKIP", FLIP)) == [3, 2, 1, 6, 5, 4]


def test_only_a_failure_is_worth_another_try():
    assert not outcome("numpy.flip", "import no_such_library").is_final
    assert outcome("numpy.flip", X).is_final


def test_an_example_leaves_no_trace(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    noise = ["print('noise')", "open('made', 'w').close()", "raise SystemExit(3)", "input()"]
    assert cells(drawn("numpy.flip", *noise, X, FLIP, "np.flip = None")) == [3, 2, 1, 6, 5, 4]
    assert cells(drawn("numpy.flip", X, FLIP)) == [3, 2, 1, 6, 5, 4]
    assert list(tmp_path.iterdir()) == [] and capfd.readouterr() == ("", "")


def test_a_hang_or_a_crash_costs_only_what_follows_it(monkeypatch):
    crashed = outcome("numpy.flip", "import os", "os._exit(1)", X, FLIP)
    assert crashed.result == "the examples end their process" and not crashed.is_final
    assert cells(drawn("numpy.flip", X, FLIP, "import os", "os._exit(1)")) == [3, 2, 1, 6, 5, 4]
    monkeypatch.setattr(worker, "SECONDS", 0.2)
    hung = outcome("numpy.flip", "import time", "time.sleep(600)", X, FLIP)
    assert hung.result == "the examples take over 0.2 seconds" and not hung.is_final


def test_a_library_that_starts_threads_is_not_forked(tmp_path, monkeypatch):
    pool = (
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\npool.submit(int)\n"
    )
    (tmp_path / "pooled.py").write_text(
        f"{pool}def back(x):\n    return x[pool.submit(slice, 1, 3).result()]"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert cells(drawn("pooled.back", "back(np.array([5, 6, 7]))")) == [6, 7]
