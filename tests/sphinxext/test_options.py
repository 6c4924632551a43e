"""The options that all figure directives take, and the role in another project."""

import re

import pytest

from tests.sphinxext.project import COLLISION, Project, fence

PYTHON = "import numpy as np\nnp.add.at(np.array([10, 20, 30]), [2, 0, 2], [1, 5, 3])"
DIRECTIVES = {
    "{scatter-figure}": COLLISION,
    "{scatter-index}": COLLISION,
    "{scatter-op} paddle.scatter": "",
    "{scatter-python}": PYTHON,
}


def project(folder, *blocks, conf=""):
    return Project(folder, {"index.md": "# T\n\n" + "".join(blocks)}, f"scatter_run_python = True\n{conf}")


@pytest.mark.parametrize(("directive", "body"), DIRECTIVES.items(), ids=DIRECTIVES)
def test_every_directive_takes_them(tmp_path, directive, body):
    options = [":view: legend", ":alt: Mein Text", ":title: Mein Titel", ":width: 400", ":align: right"]
    blocks = fence(directive, ":view: legend", body), fence(directive, *options, ":no-prose:", body)
    built = project(tmp_path, *blocks).build()
    assert built.warnings == []
    plain, own = built.page().select(".scatter-block")
    assert not built.page().select(".scatter-op")
    assert "Duplicates" in plain.svg.text and "Duplicates" not in own.svg.text
    assert "align-right" in own["class"] and own["style"] == "width: 400px"
    assert int(own.svg["width"]) <= 400
    assert {(svg["aria-label"], svg.find("text").text) for svg in own("svg")} == {("Mein Text", "Mein Titel")}


def test_in_a_whole_entry_only_the_legend_takes_the_title(tmp_path):
    built = project(tmp_path, fence("{scatter-op} torch.gather", ":title: Mine", ":no-prose:")).build()
    legend, diagram = (figure.svg for figure in built.page().select(".scatter-op .scatter-figure"))
    assert "Mine" in legend.text and "Mine" not in diagram.text
    assert not legend.select("text[font-family]") + diagram.select("text[font-family]")


def test_latex_gets_the_width(tmp_path):
    built = project(tmp_path, fence("{scatter-figure}", ":width: 50%", COLLISION), conf="project = 'p'")
    assert re.search(r"sphinxincludegraphics\[width=0.50*\\linewidth\]", built.build("latex").text("p.tex"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([":view: side"], '"side" unknown'),
        ([":width: wide"], "width"),
        ([":steps:", ":view: index"], "different views"),
    ],
)
def test_a_bad_option_is_a_warning(tmp_path, options, cause):
    built = project(tmp_path, fence("{scatter-figure}", *options, COLLISION)).build()
    assert cause in built.warnings[0]


def test_the_role_links_into_another_project(tmp_path):
    home = project(tmp_path / "home", fence("{scatter-op} numpy.put")).build()
    conf = (
        "extensions.append('sphinx.ext.intersphinx')\n"
        f"intersphinx_mapping = {{'home': ('https://example.org/', {str(home.out / 'objects.inv')!r})}}"
    )
    roles = ["external:scatter:op", "external+home:scatter:op", "scatter:op", "scatter-op"]
    built = project(tmp_path / "away", *(f"{{{role}}}`numpy.put` " for role in roles), conf=conf).build()
    assert built.warnings == []
    links = [a["href"] for a in built.page().select("a.reference.external")]
    assert links == ["https://example.org/index.html#numpy.put"] * len(roles)
