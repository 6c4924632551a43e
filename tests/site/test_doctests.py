"""The examples of pages and docstrings hold, and a wrong one would be caught."""

import os
import re
import subprocess
import sys

import pytest

from scatter_ref import ScatterError
from scatter_ref.catalog import OPS
from tests.sphinxext.project import ROOT, Project, copy_package, edit, fence

SITE_CONF = ("-c", ROOT)
CALL = ">>> sr.torch.scatter_add(np.array([10, 20]), 0, [1, 1], [2, 3])"
REFUSAL = f"""\
>>> sr.torch.gather([10], 0, [5])
Traceback (most recent call last):
{ScatterError.__module__}.ScatterError: """


def run_docstrings(folder):
    command = [sys.executable, "-m", "tests.site.docstrings"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_the_pages_examples_hold(build_site):
    built = build_site("doctest")
    assert built.status == 0, built.log
    assert int(re.search(r"(\d+) tests\n +0 failures in tests", built.text("output.txt"))[1]) > 0


def test_the_docstrings_examples_hold():
    done = run_docstrings(ROOT)
    assert done.returncode == 0, done.stdout + done.stderr


def test_no_page_has_an_example_that_never_runs():
    for path in (ROOT / "docs").rglob("*.md"):
        for kind, body in re.findall(r"^```(.*)\n((?:.*\n)*?)```$", path.read_text("utf-8"), re.MULTILINE):
            assert kind.startswith("{doctest}") or not body.lstrip().startswith(">>> sr."), path


@pytest.mark.parametrize(
    ("example", "status"),
    [
        (f"{CALL}\narray([10, 25])", 0),
        (f"{CALL}\narray([10, 23])", 1),
        (f"{REFUSAL}torch.gather: index[0] is 5...", 0),
        (f"{REFUSAL}torch.gather: index[0] is 6...", 1),
    ],
)
def test_a_wrong_answer_in_a_page_fails(tmp_path, example, status):
    project = Project(tmp_path, {"index.md": "# T\n\n" + fence("{doctest}", example)})
    built = project.build("doctest", *SITE_CONF, package_in=ROOT)
    assert built.status == status, built.log
    assert ("Failed example" in built.log) == bool(status)


def plant_wrong_answer(package):
    """Change the last answer in the docstring of `numpy.put`."""
    answer = OPS["numpy.put"].doc.splitlines()[-1]
    edit(package / "numpy/_put.py", answer, "array([987])")


def test_a_wrong_answer_in_a_docstring_fails(tmp_path):
    plant_wrong_answer(copy_package(tmp_path))
    done = run_docstrings(tmp_path)
    assert done.returncode == 1
    assert "array([987])" in done.stdout


def test_a_wrong_answer_in_an_entry_fails(tmp_path):
    package = copy_package(tmp_path)
    page = "# T\n\n" + fence("{scatter-op} numpy.put")
    project = Project(tmp_path, {"index.md": page}, "extensions.append('sphinx.ext.doctest')")
    assert project.build("doctest", package_in=tmp_path).status == 0
    plant_wrong_answer(package)
    built = project.build("doctest", package_in=tmp_path)
    assert built.status == 1
    assert "array([987])" in built.log
