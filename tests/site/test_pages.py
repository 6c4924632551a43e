"""The whole site, as built and in a browser."""

import json

import pytest

from scatter_ref.calltext import format_calls, parse
from scatter_ref.catalog import OPS
from scatter_ref.legends import draw_legend
from tests.site.checks import scrolls_sideways, serious_axe_findings, smallest_figure_text, unfold
from tests.sphinxext.project import ROOT

DOCS = ROOT / "docs"
PAGES = sorted(path.relative_to(DOCS).with_suffix("").as_posix() for path in DOCS.rglob("*.md"))
# axe takes seconds on a page of entries, and they are all made alike.
AUDITED = [page for page in PAGES if not page.startswith("ops/") or page == "ops/paddle/scatter"]


def test_the_site_builds_without_warnings(site):
    assert site.warnings == []


def test_every_op_has_an_entry_with_all_its_figures(site):
    pages = [site.page(page) for page in PAGES if page.startswith("ops/")]
    entries = {entry["id"]: entry for page in pages for entry in page.select(".scatter-op[id]")}
    assert entries.keys() == OPS.keys()
    for name, op in OPS.items():
        figures = [json.loads(script.text) for script in entries[name].select(".scatter-figure > script")]
        assert [figure["name"] for figure in figures[:2]] == [name, f"{name}-index"]
        assert all("playground.html#call=" in figure["playground"] for figure in figures)
        if op.entry.counterpart:
            drawn = [format_calls(parse(figure["call"])) for figure in figures]
            assert drawn.count(format_calls(parse(op.text(op.entry.counterpart)))) == 1, name


def test_the_gallery_offers_every_legend_with_a_png_under_200_kb(site):
    gallery = site.page("gallery")
    files = [site.out / link["href"] for link in gallery.select(".legend-gallery a[download]")]
    assert {file.name for file in files} == {f"{name}.{kind}" for name in OPS for kind in ("svg", "png")}
    assert all(0 < file.stat().st_size < 200_000 for file in files)
    assert all((site.out / image["src"]).is_file() for image in gallery.select(".legend-gallery img"))
    assert (site.out / "legends/paddle.scatter.svg").read_bytes() == draw_legend(OPS["paddle.scatter"], "svg")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone_and_a_desktop(visit, site_url, name):
    page = visit(f"{site_url}{name}.html", width=375)
    unfold(page)
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        assert not scrolls_sideways(page), width
        assert (smallest_figure_text(page) or 12) >= 11.5, width


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", AUDITED)
def test_axe_finds_nothing_serious(visit, site_url, name, scheme):
    page = visit(f"{site_url}{name}.html", color_scheme=scheme)
    unfold(page)
    assert serious_axe_findings(page) == []


def test_search_puts_an_ops_entry_first(visit, site_url):
    page = visit(f"{site_url}search.html?q=torch.index_add")
    first = page.locator("ul.search a").first
    assert first.get_attribute("href").endswith("#torch.index_add")


@pytest.mark.parametrize(
    ("system", "chosen", "script", "is_dark"),
    [
        ("dark", None, True, True),
        ("dark", None, False, True),
        ("dark", "light", True, False),
        ("light", "dark", True, True),
    ],
)
def test_figures_follow_the_sites_theme(visit, site_url, system, chosen, script, is_dark):
    page = visit(f"{site_url}ops/paddle/scatter.html", color_scheme=system, java_script_enabled=script)
    if chosen:
        page.evaluate("(theme) => (document.body.dataset.theme = theme)", chosen)
    for selector in ("body", ".scatter-figure"):
        paper = page.locator(selector).first.evaluate("(e) => getComputedStyle(e).backgroundColor")
        assert paper == ("rgb(19, 20, 22)" if is_dark else "rgb(255, 255, 255)")
