"""The site's search, from the query to the page that it opens."""

import re

import pytest
from playwright.sync_api import expect

from scatter_ref.catalog import OPS

SPELLINGS = {
    "torch.index_add": "torch.index_add",
    "np.add.at": "numpy.add.at",
    "np.maximum.at(a, i, v)": "numpy.maximum.at",
    "add.at": "numpy.add.at",
    "torch.Tensor.scatter_add_": "torch.scatter_add_",
    "scatter_add_": "torch.scatter_add_",
    "y = torch.zeros(2, 3).scatter_(1, i[:, None], 1.)": "torch.scatter_",
    "aten::index_put": "torch.index_put",
    "PyTorch scatter_add": "torch.scatter_add",
    "tensorflow scatter_add": "tf.scatter_add",
    "x.at[idx].add": "jax.at.add",
    "out = x.at[i, j[0]].set(v)": "jax.at.set",
    ".at[].max": "jax.at.max",
    "lax.scatter": "jax.lax.scatter",
    "segment_sum": "jax.ops.segment_sum",
    "tf.compat.v1.scatter_update": "tf.scatter_update",
    "tensorflow.unsorted_segment_sum": "tf.math.unsorted_segment_sum",
    "tf.Variable.scatter_nd_add": "tf.tensor_scatter_nd_add",
    "paddle.Tensor.scatter_": "paddle.scatter",
    " scatternd ": "onnx.ScatterND",
    "sr.numpy.put": "numpy.put",
    "x[idx]": "torch.getitem",
    "numpy a[rows, cols]": "numpy.getitem",
    "np.take_along_axis": "numpy.take_along_axis",
    "a[i] = v": "numpy.setitem",
    "a[i] += v": "numpy.setitem_iadd",
}


@pytest.fixture
def search(visit, site_url):
    """`search(text)` types into the search box, and gives the page of results."""
    page = visit(f"{site_url}search.html")

    def search(text):
        page.locator("input[name=q]").fill(text)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        return page

    return search


def test_a_question_leads_to_the_op_that_it_names(search):
    first = search("what does torch.gather do in layman terms").locator("ul.search a").first
    assert first.get_attribute("href").endswith(".html#torch.gather")


def test_a_spelling_leads_to_its_entry_first(search):
    for text in ("np.add.at", "torch.Tensor.scatter_add_", "x.at[idx].add", "a[i] += v"):
        first = search(text).locator("ul.search a").first
        assert first.get_attribute("href").endswith(f".html#{SPELLINGS[text]}"), text


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("one_hot", "recipes/masks.html#one-hot"),
        ("paddle.roll", "campaign.html#roll"),
        ("scatter_add_", "scatter_add.html#torch.scatter_add_"),
        ("x[idx] += v", ".html#numpy.setitem_iadd"),
    ],
)
def test_a_search_ends_without_an_error_and_leads_to_a_section(search, text, address):
    page = search(text)
    page.locator(".search-summary", has_text="Search finished").wait_for()
    page.wait_for_load_state("networkidle")
    page.locator("ul.search a").first.click()
    page.wait_for_url(f"**/*{address}")
    expect(page.locator("span.highlighted").first).to_be_attached()


def test_a_word_that_is_also_an_icons_title_is_marked_without_an_error(visit, site_url):
    page = visit(f"{site_url}ops/torch/gather.html?highlight=expand")
    expect(page.locator("article span.highlighted").first).to_be_attached()


def test_an_in_place_entry_links_to_the_whole_one(site):
    entry = site.page("ops/torch/scatter_add").article.find(id="torch.scatter_add_")
    assert entry.find("a", href="#torch.scatter_add")


def test_each_way_to_write_an_op_is_known(search):
    found = search("x").evaluate("(texts) => texts.map((t) => spellings.opsOf(t)[0]?.name)", list(SPELLINGS))
    assert dict(zip(SPELLINGS, found, strict=True)) == SPELLINGS


def test_the_name_of_every_op_spells_that_op_alone(search):
    page = search("x")
    found = page.evaluate("(names) => names.map((n) => spellings.opsOf(n).map((op) => op.name))", list(OPS))
    assert found == [[name] for name in OPS]


def test_prose_and_ops_that_are_not_covered_spell_no_op(search):
    page = search("x")
    for text in (
        "gradient of scatter",
        "jnp.put_along_axis",
        "np.power.at",
        "x.at[i].power",
        "pytorch",
        "([",
    ):
        assert page.evaluate("(text) => spellings.opsOf(text)", text) == [], text


def test_a_snippet_is_prose_from_its_page(search, site):
    page = search("paddle.scatter")
    page.locator(".search-summary", has_text="Search finished").wait_for()
    page.wait_for_load_state("networkidle")
    hits = page.locator("ul.search li:has(.context)").all()
    assert len(hits) > 5
    for hit in hits:
        source = site.page(hit.locator("a").get_attribute("href").partition(".html")[0]).article
        prose = "".join(text for text in source.strings if not text.find_parent(["svg", "pre"]))
        for word in hit.locator(".context").text_content().strip(".").split():
            assert word in prose, hit.text_content()


def test_matches_are_marked_in_the_text_and_leave_the_figures_alone(search):
    page = search("paddle.scatter")
    page.locator("ul.search a").first.click()
    expect(page).to_have_url(re.compile(r"ops/paddle/scatter\.html"))
    expect(page.locator("article span.highlighted").first).to_be_visible()
    expect(page.locator("svg .highlighted:visible")).to_have_count(0)
