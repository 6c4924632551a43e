"""The whole site, as built and in a browser."""

import functools
import json
import statistics
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.catalog.call import format_calls
from scatter_ref.illustrating.legends import legend_of
from tests.site.checks import (
    cut_off,
    resize,
    scrolls_sideways,
    serious_axe_findings,
    smallest_figure_text,
    unfold,
)
from tests.sphinxext.project import ROOT

DOCS = ROOT / "docs"
PAGES = sorted(path.relative_to(DOCS).with_suffix("").as_posix() for path in DOCS.rglob("*.md"))
OP_PAGES = [page for page in PAGES if page.startswith("ops/")]
# axe takes seconds on a page of entries, and they are all made alike.
AUDITED = [page for page in PAGES if not page.startswith("ops/") or page == "ops/paddle/scatter"]
# The dark theme has the same elements, in other colours and with other images.
THEMED_RULES = ["color-contrast", "link-in-text-block", "image-alt", "link-name"]


def test_the_site_builds_without_warnings(site):
    assert site.warnings == []


def figures_of(entry, folder):
    """The data of an entry's figures in order, those that load on demand included."""
    for found in entry.select(".scatter-figure > script, .on-demand a"):
        if found.name == "a":
            found = BeautifulSoup((folder / found["href"]).read_text("utf-8"), "html.parser").main.script
        yield json.loads(found.text)


def test_every_op_has_an_entry_that_shows_each_figure_once(site):
    entries = {
        entry["id"]: (entry, (site.out / page).parent)
        for page in OP_PAGES
        for entry in site.page(page).select(".scatter-op[id]")
    }
    assert entries.keys() == OPS.keys()
    for name, op in OPS.items():
        entry, folder = entries[name]
        figures = list(figures_of(entry, folder))
        if op.entry.twin_of:
            assert [part.name for part in entry.find_all(recursive=False)] == ["dl", "p", "p"], name
            assert entry.select(f':scope > p a[href$="#{op.entry.twin_of}"]'), name
            continue
        assert len(entry.select(":scope > .scatter-block")) == 1
        assert [figure["name"] for figure in figures[:2]] == [name, f"{name}-index"]
        assert all("playground.html#call=" in figure["playground"] for figure in figures)
        if op.entry.counterpart:
            drawn = [format_calls(parse(figure["call"])) for figure in figures]
            assert drawn.count(format_calls(parse(op.text(op.entry.counterpart)))) == 1, name


def test_every_released_address_still_works(site):
    """released.txt lists the pages and op anchors of each release. It only grows."""
    read = functools.cache(site.text)
    for address in Path(__file__).with_name("released.txt").read_text("utf-8").split():
        page, _, op = address.partition("#")
        assert (site.out / page).is_file(), address
        if op:
            assert f' id="{op}"' in read(page), address
            assert all(
                (site.out / f"legends/{op}{end}").is_file() for end in (".svg", "-dark.svg", ".png")
            ), op


def test_op_pages_are_short_and_light(visit, site, site_url):
    names = [name for name in OP_PAGES if 'class="scatter-op' in site.text(f"{name}.html")]
    weights = {name: (site.out / f"{name}.html").stat().st_size for name in names}
    assert max(weights.values()) <= 600_000, weights
    page, heights = visit(f"{site_url}index.html", width=1366), {}
    for name in names:
        page.goto(f"{site_url}{name}.html")
        heights[name] = page.evaluate("document.documentElement.scrollHeight")
    assert statistics.median(heights.values()) <= 3_500, heights
    assert max(heights.values()) <= 8_000, heights


def test_a_siblings_figure_is_one_click_away_and_alive(visit, site_url):
    page = visit(f"{site_url}ops/jax/at.html")
    entry = page.locator('[id="jax.at.max"]')
    for title in ("Index diagram", "Overwrite vs accumulate"):
        summary = entry.locator("summary", has_text=title)
        summary.evaluate("(e) => e.scrollIntoView({block: 'center', behavior: 'instant'})")
        before = summary.bounding_box()
        summary.click()
        expect(entry.locator("details[open] > summary")).to_contain_text([title])
        expect(entry.locator("details[open]").get_by_role("link", name="Open in playground")).to_be_visible()
        expect(entry.locator(".scatter-figure:visible")).to_have_count(2)
        assert summary.bounding_box() == before


def test_without_scripts_a_siblings_figure_is_behind_a_link(visit, site_url):
    page = visit(f"{site_url}ops/jax/at.html", java_script_enabled=False, reduced_motion="reduce")
    entry = page.locator('[id="jax.at.max"]')
    entry.locator("summary", has_text="Index diagram").press("Enter")
    entry.get_by_role("link", name="jax.at.max: Index diagram").press("Enter")
    expect(page.locator("main > .scatter-block svg").first).to_be_visible()


def test_the_gallery_offers_the_legend_of_every_op_but_the_twins(site):
    gallery, names = site.page("gallery"), [name for name, op in OPS.items() if not op.entry.twin_of]
    files = [site.out / link["href"] for link in gallery.select(".legend-gallery a[download]")]
    assert {file.name for file in files} == {f"{name}.{kind}" for name in names for kind in ("svg", "png")}
    assert all(0 < file.stat().st_size < 200_000 for file in files)
    assert all((site.out / image["src"]).is_file() for image in gallery.select(".legend-gallery img"))
    assert (site.out / "legends/paddle.scatter.svg").read_bytes() == legend_of(
        OPS["paddle.scatter"]
    ).to_bytes("svg")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone_and_a_desktop(visit, site_url, name):
    page = visit(f"{site_url}{name}.html", width=375)
    unfold(page)
    for width in (320, 375, 1280):
        resize(page, width)
        assert not scrolls_sideways(page), width
        assert cut_off(page) == [], width
        assert (smallest_figure_text(page) or 12) >= 11.5, width


def test_the_speed_plot_can_be_read_on_the_smallest_phone(visit, site_url):
    assert smallest_figure_text(visit(f"{site_url}speed.html", width=320)) >= 11.5


def test_on_a_phone_things_can_stick_to_the_window(visit, site_url):
    page = visit(f"{site_url}tour/collisions.html", width=390)
    top = page.evaluate(
        """() => {
            const probe = document.createElement('div');
            probe.style = 'position: sticky; top: 99px';
            document.querySelector('article').prepend(probe);
            scrollTo({top: 600, behavior: 'instant'});
            return probe.getBoundingClientRect().top;
        }"""
    )
    assert top == 99


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", AUDITED)
def test_axe_finds_nothing_serious(visit, site_url, name, scheme):
    page = visit(f"{site_url}{name}.html", color_scheme=scheme)
    unfold(page)
    assert serious_axe_findings(page, only=THEMED_RULES if scheme == "dark" else None) == []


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
