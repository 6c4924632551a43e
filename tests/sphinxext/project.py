"""Real, tiny Sphinx projects."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup
from sphinx.cmd.build import build_main

ROOT = Path(__file__).parents[2]
COLLISION = """\
x = [10, 20, 30, 40, 50]
paddle.scatter(x, index=[3, 1, 0, 1], updates=[2, 7, 5, 4])"""


def fence(directive, *lines):
    """A MyST directive. `directive` is such as "{scatter-op} torch.scatter"."""
    return "\n".join([f"```{directive}", *lines, "```\n\n"])


def copy_package(folder):
    """A copy of the package for a test to change. Python finds it when it runs in `folder`."""
    return shutil.copytree(ROOT / "scatter_ref", folder / "scatter_ref")


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


@dataclass
class Build:
    out: Path
    status: int
    warnings: list[str]
    log: str = ""

    def text(self, name):
        return (self.out / name).read_text("utf-8")

    def page(self, name="index"):
        return BeautifulSoup(self.text(f"{name}.html"), "html.parser")


class Project:
    def __init__(self, folder, pages, conf=""):
        self.folder, self.source = folder, folder / "source"
        self.write("conf.py", f'extensions = ["myst_parser", "scatter_ref.sphinxext"]\n{conf}')
        for name, text in pages.items():
            self.write(name, text)

    def write(self, name, text):
        (self.source / name).parent.mkdir(parents=True, exist_ok=True)
        (self.source / name).write_text(text, "utf-8")

    def build(self, builder="html", *options, package_in=None):
        """With `package_in`, the build is a process of its own that takes the package from that folder."""
        out, warnings = self.folder / builder, self.folder / "warnings.txt"
        arguments = ["-b", builder, "-d", self.folder / "doctrees", "-w", warnings, "--no-color", *options]
        arguments = [*map(str, arguments), str(self.source), str(out)]
        if package_in is None:
            status, log = build_main(["-q", *arguments]), ""
        else:
            done = subprocess.run(
                [sys.executable, "-m", "sphinx", *arguments],
                cwd=package_in,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [package_in, ROOT]))},
                capture_output=True,
                text=True,
            )
            status, log = done.returncode, done.stdout + done.stderr
        return Build(out, status, warnings.read_text("utf-8").splitlines(), log)
