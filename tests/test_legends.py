"""`scatter-ref legends`, and the committed legends."""

import subprocess
import sys

import pytest
from PIL import Image

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.cli import main
from scatter_ref.illustrating.legends import RECORD, fault_of, legend_of, orphans
from tests.sphinxext.project import ROOT, copy_package, edit

OP = "torch.scatter_add"
each_op = pytest.mark.parametrize("op", OPS.values(), ids=OPS)


def legends(folder, *arguments):
    return main(["legends", "--out", str(folder), *arguments])


@pytest.fixture
def legend(tmp_path):
    assert legends(tmp_path, OP) == 0
    return tmp_path / f"{OP}.svg"


@each_op
def test_the_committed_legend_is_up_to_date(op):
    assert fault_of(ROOT / "figures" / f"{op.name}.svg", legend_of(op)) is None, "Run `make legends`."


def test_no_committed_legend_has_lost_its_op():
    assert list(orphans(ROOT / "figures")) == []


def test_it_writes_the_named_ops_with_a_progress_bar(tmp_path, capsys):
    folder = tmp_path / "new" / "folder"
    assert legends(folder, OP, "paddle.scatter", OP) == 0
    assert {path.name for path in folder.iterdir()} == {f"{OP}.svg", "paddle.scatter.svg"}
    assert "2/2" in capsys.readouterr().err


def test_png_and_pdf(tmp_path):
    assert legends(tmp_path, OP, "--format", "png") == legends(tmp_path, OP, "--format", "PDF") == 0
    assert Image.open(tmp_path / f"{OP}.png").format == "PNG"
    assert (tmp_path / f"{OP}.pdf").read_bytes().startswith(b"%PDF")


def test_explain_gives_the_same_figure(tmp_path):
    (call,) = parse(OPS[OP].text(OPS[OP].entry.legend))
    sr.explain(OP, *call.args, **call.kwargs).save(tmp_path / "mine.svg", view="legend")
    assert (tmp_path / "mine.svg").read_bytes() == legend_of(OPS[OP]).to_bytes("svg")


def test_check_passes_whatever_the_line_ends(legend):
    assert legends(legend.parent, OP, "--check") == 0
    legend.write_bytes(legend.read_bytes().replace(b"\n", b"\r\n"))
    assert legends(legend.parent, OP, "--check") == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [(">10<", ">19<"), ("#0072b2", "#0072b3"), (' x="', ' x="1'), ("</svg>", "<g /></svg>"), ("</svg>", "")],
)
def test_check_names_an_edited_file_and_leaves_it(legend, capsys, old, new):
    edit(legend, old, new)
    edited = legend.read_bytes()
    assert legends(legend.parent, OP, "--check") == 1
    assert str(legend) in capsys.readouterr().err
    assert legend.read_bytes() == edited


def test_check_notices_a_change_to_the_painter(legend, tmp_path):
    edit(copy_package(tmp_path) / "draw/svg.py", '"stroke-linejoin"', '"stroke-linecap"')
    command = [sys.executable, "-m", "scatter_ref", "legends", OP, "--check", "--out", "."]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert f"{legend.name} differs" in done.stderr


def test_check_of_everything_names_missing_and_stray_files(legend, capsys):
    legend.with_name("torch.gone.svg").touch()
    legend.with_name("logo.dark.svg").touch()
    assert legends(legend.parent, "--check") == 1
    report = capsys.readouterr().err
    assert "paddle.scatter.svg is missing" in report
    assert "torch.gone.svg does not belong to any op" in report
    assert legend.name not in report and "logo" not in report


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([OP, "torch.scater"], "Did you mean torch.scatter?"),
        (["--check", "--format", "png"], "SVG legends only"),
        (["--check"], "there is no folder"),
    ],
)
def test_bad_usage_writes_nothing(tmp_path, capsys, arguments, cause):
    assert legends(tmp_path / "out", *arguments) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


OWN = """\
import numpy as np
import scatter_ref as sr
from own_example import VALUES

add = sr.explain(np.add.at, [10, 20, 30], [2, 0, 2], VALUES)
LEGENDS = {
    "add": add,
    "both": sr.compare(add, sr.explain(np.put, [10, 20, 30], [2, 0, 2], VALUES)),
    "add.de": add.figure("flow", title="Summieren", prose=False),
}
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own_example.py").write_text("VALUES = [1, 5, 3]")
    (tmp_path / "mine.py").write_text(OWN)
    yield tmp_path / "mine.py"
    sys.modules.pop("own_example", None)


def test_a_projects_own_file_is_drawn_and_checked(own, tmp_path, capsys):
    folder, source = tmp_path / "out", ("--from", str(own))
    assert legends(folder, *source) == 0
    assert {path.name for path in folder.iterdir()} == {"add.svg", "both.svg", "add.de.svg", RECORD}
    sr.explain("numpy.add.at", [10, 20, 30], [2, 0, 2], [1, 5, 3]).save(tmp_path / "add.svg", view="legend")
    assert (folder / "add.svg").read_bytes() == (tmp_path / "add.svg").read_bytes()
    assert ">Summieren<" in (folder / "add.de.svg").read_text("utf-8")
    (folder / "torch.other.svg").touch()
    assert legends(folder, *source, "--check") == 0

    edit(own, "np.put, [10,", "np.put, [11,")
    assert legends(folder, *source, "--check", "add") == 0
    capsys.readouterr()
    assert legends(folder, *source, "--check") == 1
    report = capsys.readouterr().err
    assert "both.svg differs" in report and "add.svg" not in report


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("LEGENDS", "legends", "must define a dict"),
        ('"both"', '"../both"', "without a folder"),
        ('"both"', '"ADD"', "only in case"),
        ('"add": add', '"add": add.result', "has the type ndarray"),
        ("[2, 0, 2], VALUES)\n", "[2, 0, 9], VALUES)\n", "LEGENDS['add'] is refused"),
        ("add = ", "add = 1 / 0 or ", 'mine.py", line 5'),
        ("add = ", "add = = ", 'mine.py", line 5'),
        ("add = ", "raise SystemExit(0)\nadd = ", "SystemExit"),
    ],
)
def test_a_faulty_file_writes_nothing(own, tmp_path, capsys, old, new, cause):
    edit(own, old, new)
    assert legends(tmp_path / "out", "--from", str(own)) == 2
    report = capsys.readouterr().err
    assert cause in report and "runpy" not in report
    assert not (tmp_path / "out").exists()


def test_an_unknown_name_or_file_is_named(own, tmp_path, capsys):
    assert legends(tmp_path, "--from", str(own), "ad") == legends(tmp_path, "--from", "none.py") == 2
    report = capsys.readouterr().err
    assert "has no legend 'ad', only add, both" in report and "there is no file none.py" in report


def test_check_flags_a_legend_that_was_removed(own, tmp_path, capsys):
    folder, other = tmp_path / "out", tmp_path / "other.py"
    other.write_text(OWN.replace('"add', '"sum').replace('"both', '"two'))
    assert legends(folder, "--from", str(own)) == legends(folder, "--from", str(other)) == 0
    edit(own, '"add": add,', "")
    assert legends(folder, "--from", str(own)) == 0
    assert legends(folder, "--from", str(other), "--check") == 0
    assert legends(folder, "--from", str(own), "--check", "both") == 0
    assert legends(folder, "--from", str(own), "--check") == 1
    assert f"{folder / 'add.svg'} is no longer a legend of {own}" in capsys.readouterr().err
    (folder / "add.svg").unlink()
    assert legends(folder, "--from", str(own), "--check") == 0
    (folder / RECORD).write_text("[")
    assert legends(folder, "--from", str(own)) == 2


MODULE = '''\
from numpy import flip

def back(x):
    """>>> back(np.arange(N))"""
    return x[::-1]

def plain(x): ...

class Rows:
    def last(self, x):
        """>>> Rows().last(np.arange(6).reshape(3, 2))"""
        return x[-1]
'''


def test_a_modules_docstrings_are_drawn_and_checked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.py").write_text(MODULE)
    folder, source = tmp_path / "out", ("--module", "rows", "--setup", "N = 4")
    assert legends(folder, *source) == 0
    assert {path.name for path in folder.glob("*.svg")} == {"rows.back.svg", "rows.Rows.last.svg"}
    assert (
        "2 of 4 docstrings.\n  Skipped, as there is no example:\n    rows.Rows, rows.plain"
        in capsys.readouterr().out
    )
    edit(tmp_path / "rows.py", "def last", "def _last")
    assert legends(folder, *source, "--check") == 1
    report = capsys.readouterr().err
    assert "rows.Rows.last.svg is no longer a legend of rows" in report and "back" not in report
    assert legends(folder, *source, "row.*") == legends(folder, "--module", "no_such") == 2
