import json
import re
import zlib
from html import unescape
from urllib.parse import unquote

import ml_dtypes
import numpy as np
import pytest
import torch

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.catalog import scatters
from scatter_ref.catalog.call import format_calls
from scatter_ref.catalog.samples import sample
from scatter_ref.explanation import Explanation
from scatter_ref.watching import hooks
from scatter_ref.watching.excerpt import excerpt

RNG = np.random.default_rng(0)
ROWS, EDGES = RNG.random((300, 40), "float32"), RNG.integers(200, size=300)
ZEROS, ONES = np.zeros((200, 40), "float32"), np.ones(512, ml_dtypes.bfloat16)
NUMBERS = sr.jax.lax.ScatterDimensionNumbers((1,), (1,), (1,))


def excerpt_of(whole):
    return excerpt(whole.call, whole.trace.grouped, whole.findings)


@pytest.mark.parametrize(
    ("op", "args", "told_as", "kinds"),
    [
        ("torch.scatter_add", (ZEROS, 0, np.tile(EDGES, (40, 1)).T, ROWS), None, []),
        ("torch.index_copy", (ZEROS.T, 1, EDGES, ROWS.T), None, ["order-dependent"]),
        ("torch.index_put", (ZEROS, (EDGES,), ROWS, True), None, []),
        ("numpy.setitem_iadd", (ZEROS, EDGES, 1), None, ["lost-updates"]),
        ("numpy.add.at", (ONES * 0, [7] * 512, ONES), None, ["rounding"]),
        ("jax.ops.segment_sum", (ROWS, EDGES, 150), None, ["dropped"]),
        ("tf.scatter_nd", (EDGES[:, None], ROWS, [150, 40]), None, ["refused"]),
        ("jax.lax.scatter_add", (ZEROS.T, EDGES[:, None], ROWS, NUMBERS), "jax.at.add", []),
    ],
)
def test_an_excerpt_is_small_and_shows_the_finding_in_call_text(op, args, told_as, kinds):
    text = format_calls([excerpt_of(sr.explain(op, *args)).explanation.call])
    (call,) = parse(text)
    assert (call.op, [finding.kind for finding in Explanation(call).findings]) == (told_as or op, kinds)
    assert len(text) < 700


@pytest.mark.parametrize("framework", ["torch", "paddle", "tf", "onnx", "jax", "numpy"])
def test_an_excerpt_holds_the_cells_that_it_names(framework):
    count = 0
    for op in scatters(framework):
        whole = Explanation(sample(op.name, np.random.default_rng(zlib.crc32(op.name.encode()))))
        if (small := excerpt_of(whole)) and "renumbered" in small.origin:
            count += 1
            first = re.search(r"out(?:\[(.*?)\])?", small.origin)[1] or ""
            position = tuple(map(int, re.findall(r"\d+", first)))
            assert small.explanation.result.flat[0] == whole.result[position], op.name
    assert count


@pytest.fixture(scope="module")
def seen():
    with sr.watch() as seen:
        torch.zeros(3)[[2, 0, 2]] += 1  # </script><b>
        torch.zeros(300, 40).index_add(0, torch.tensor(EDGES), torch.tensor(ROWS))
    return seen


def test_the_page_stands_alone_and_links_to_the_playground(seen, tmp_path):
    seen.save(tmp_path / "report.html", playground="playground.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count('<div class="scatter-figure') == 3
    assert "# &lt;/script&gt;&lt;b&gt;" in page
    assert not re.search(r"""<link|\ssrc=|@import|url\(["']?http""", page)
    texts = [unquote(text) for text in re.findall(r'playground\.html#call=([^"]*)', page)]
    assert [parse(text)[0].op for text in texts] == [site.op for site in seen.sites]
    assert all(text in unescape(page) for text in texts)
    assert "lost-updates" in unescape(seen._repr_html_())


def test_json_has_the_sites_and_leaves_out_large_results(seen, tmp_path):
    seen.save(tmp_path / "report.json")
    small, large = json.loads((tmp_path / "report.json").read_text())["sites"]
    assert small["example"]["result"]["values"] == [1, 0, 1]
    assert small["findings"] == [{**small["example"]["findings"][0], "calls": 1}]
    assert large["example"]["result"] == {"dtype": "float32", "shape": [300, 40]}
    with pytest.raises(ValueError, match=r"'\.png', not"):
        seen.save(tmp_path / "report.png")


def test_a_call_that_is_too_large_to_keep_is_drawn_as_its_excerpt(tmp_path):
    with sr.watch() as seen:
        torch.zeros(3000, 400)[[2999, 5, 2999]] += 1
        with pytest.raises(IndexError):
            torch.ones(3000, 400).index_fill_(0, torch.tensor([3000]), 1)
    seen.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count('<div class="scatter-figure') == 2
    assert "out[2999, 0] to out[2999, 2]" in page and "is 3000" in page


def faults(size):
    """One line for each kind of finding, on a target of `size` rows."""
    x, ones = torch.zeros(size, 4), torch.ones(3, 4)
    twice, padded = torch.tensor([size - 2, 0, size - 2]), torch.tensor([0, -1, -1])
    small = torch.zeros(size, 4, dtype=torch.uint8)
    with hooks.installed(hooks.NUMPY), sr.watch() as seen:
        x[twice] = torch.rand(3, 4)
        x[twice] += 1
        x[twice] = x[twice] + 1
        x[padded] = ones
        x.scatter_add_(0, twice[:, None], ones)
        small.index_add_(0, twice, ones.byte() * 200)
        np.add.at(np.zeros((size, 4), int), twice.numpy(), 0.5)
        np.maximum.at(np.zeros((size, 4)), twice.numpy(), -1)
        np.zeros(4 * size).put([4 * size + 3], 1, mode="clip")
        np.add.at(np.zeros((size, 4), "float32"), [1, 1, 1], np.float32([[1e8], [1], [-1e8]]))
        with pytest.raises(IndexError):
            x.index_fill_(0, twice + 77, 1)
        with pytest.raises(IndexError):
            x.index_select(0, twice + 77)
        x[twice] *= 3
        x.index_fill(0, twice, 1)
        x.bfloat16()[1].index_put_((twice.new_zeros(512),), ones.new_ones(512).bfloat16(), accumulate=True)
    return seen


@pytest.mark.parametrize("size", [4, 100, 70_000])
def test_each_link_gives_the_finding_of_its_site_or_there_is_none(size, tmp_path):
    seen = faults(size)
    seen.save(tmp_path / "report.html", playground="playground.html")
    sections = (tmp_path / "report.html").read_text("utf-8").split("<details open>")[1:]
    linked = []
    for site, section in zip(seen.sites, sections, strict=True):
        assert "failed to draw" not in section
        for text in map(unquote, re.findall(r'playground\.html#call=([^"]*)', section)):
            found = {finding.kind: finding for finding in Explanation(parse(text)[-1]).findings}
            linked.append(found[site.findings[0].kind].kind)
            assert linked[-1] != "refused" or str(size + 75) in text
        assert ("#call=" in section) != ("cannot show this" in section)
    assert linked == [
        *("order-dependent", "lost-updates", "lost-updates", "wrapped", "unused", "overflow"),
        *("truncated", "start-value", "dropped", "rounding", "refused", "refused"),
    ]


def test_the_text_leads_with_findings_and_folds_the_clean_sites():
    with sr.watch() as seen:
        exec("torch.zeros(3).index_fill_(0, torch.tensor([0]), 1)\n" * 100)
        torch.zeros(3).scatter_(
            0, torch.tensor([1, 1]), torch.arange(2.0)
        )  # fmt: skip
    lines = str(seen).splitlines()
    assert len(lines) < 22 and "No findings at 100 sites" in str(seen) and "wrong dim" in str(seen)
    assert lines[3:5] == [
        "  | torch.zeros(3).scatter_(",
        "  |     0, torch.tensor([1, 1]), torch.arange(2.0)",
    ]
    assert "order-dependent" in seen._repr_html_().partition("<iframe")[0]
