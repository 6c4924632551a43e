"""The playground in Chromium, with the real runtime."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from docs._playground import runtime
from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.explanation import Comparison, Explanation
from scatter_ref.porting import Translation
from tests.site.checks import scrolls_sideways, serious_axe_findings, smallest_figure_text
from tests.site.playground import FIRST, Reader, link, project

TABS = ["Figure", "Index diagram", "Text", "Same input in other frameworks", "Ported code"]
# These fragments are out in the world. Add to them, and never change one.
VERSION_1_LINKS = {
    "#call=torch.scatter_add%28%5B10%2C%2020%5D%2C%200%2C%20%5B1%2C%201%5D%2C%20%5B3%2C%204%5D%29": (
        "out is [10, 27]"
    ),
    "#call=x%20%3D%20%5B10%2C%2020%2C%2030%5D%20%20%23%20caf%C3%A9%20%26%20100%25%0Apaddle.scatter%28x%2C%20"
    "%5B2%2C%202%5D%2C%20%5B1%2C%205%5D%2C%20overwrite%3DFalse%29": "out is [10, 20, 6]",
    "#call=numpy.add.at([1,2],[0,0],[1+2,1e+1])": "out is [14, 2]",
    "#later=1&call=jax.at.set%28%5B1%2C%202%5D%2C%20%5B7%5D%2C%20%5B9%5D%2C%20mode%3D%22clip%22%29&view=x": (
        "out is [1, 9]"
    ),
    "#call=tf.scatter_nd%28%5B%5B4%5D%5D%2C%20%5B1%5D%2C%20%5B3%5D%29": "refused: indices[0, 0] is 4",
}
# The browser's `intp` has 32 bits.
PAST_32_BITS = [
    "torch.scatter([10, 20, 30], 0, [4294967297], [1])",
    "numpy.add.at([10, 20, 30], [-4294967295], [1])",
    "numpy.put([10, 20, 30], [4294967297, 9223372036854775807], [1, 2], mode='wrap')",
    "numpy.put([10, 20, 30], [4294967297], [1], mode='clip')",
    "tf.tensor_scatter_nd_add([10, 20, 30], array([[4294967297]]), [1], bad_indices_policy='IGNORE')",
    "onnx.Gather([10, 20, 30], [4294967297])",
    "torch.index_add([1, 2], 0, [1, 1], [2147483647, 2147483647])",
    "numpy.add.at(arange(5) * 2**30, [1, 1], [2**31, 2**31])",
    "numpy.add.at(np.array([1, 2]), [1, 1], np.array([2147483647, 5]))",
    "numpy.setitem(np.full(3, 7), 0, 2**40)",
    "numpy.put(np.zeros(3, dtype=int), np.arange(2), [2**40, 1])",
    "torch.scatter_add(torch.arange(4), 0, torch.tensor([1, 1]), torch.arange(2))",
]


@pytest.fixture(scope="module")
def fetched():
    try:
        runtime.fetch()
    except runtime.Unavailable as cause:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The runtime is missing: {cause}.")


@pytest.fixture(scope="module")
def url(fetched, tmp_path_factory, serve):
    built = project(tmp_path_factory.mktemp("playground")).build()
    assert built.warnings == []
    return f"{serve(built.out)}index.html"


@pytest.fixture(scope="module")
def loaded(chromium, url):
    """One page for most tests, because Python is slow to start."""
    context = chromium.new_context(permissions=["clipboard-read", "clipboard-write"], has_touch=True)
    faults, site = [], url.removesuffix("index.html")
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("request", lambda r: r.url.removeprefix("blob:").startswith(site) or faults.append(r.url))
    page = context.new_page()
    page.goto(url)
    yield Reader(page).wait(), faults
    context.close()


@pytest.fixture
def reader(loaded):
    reader, faults = loaded
    faults.clear()
    reader.page.set_viewport_size({"width": 1280, "height": 900})
    reader.page.emulate_media(color_scheme="light")
    yield reader.open("Figure").write(FIRST)
    assert faults == []


def natively(text):
    return Comparison([Explanation(call) for call in parse(text)])


def test_a_figures_link_opens_its_call_and_only_then_loads_python(fetched, visit, site_url):
    page = visit(f"{site_url}index.html")
    requests = []
    page.context.on("request", lambda request: requests.append(request.url))
    page.goto(f"{site_url}ops/torch/scatter_add.html", wait_until="networkidle")
    assert requests and not [address for address in requests if "playground" in address]
    page.get_by_role("link", name="Open in playground").first.click()
    reader, op = Reader(page).wait(), OPS["torch.scatter_add"]
    assert reader.text == op.text(op.entry.legend)
    assert reader.alt == natively(reader.text).scene("flow", 720).alt
    page.get_by_role("link", name="Reference", exact=True).click()
    expect(page).to_have_url(f"{site_url}ops/torch/scatter_add.html#torch.scatter_add")


def test_the_first_example_is_alive_while_python_loads_and_an_early_edit_is_kept(visit, url):
    page, held = visit(url.replace("index", "entry")), []
    page.context.route("**/*.whl", lambda route: held.append(route))
    page.goto(url)
    reader = Reader(page)
    page.wait_for_function("document.querySelector('progress').value > 0")
    expect(reader.status).to_contain_text("Loading Python")
    assert "out is [5, 11, 30, 2, 50]" in reader.alt
    reader.figure.locator('[data-role="out"][data-cell="1"]').hover()
    expect(page.locator(".scatter-tip")).to_contain_text("7 + 4 = 11")
    reader.cell("index[0]").fill("4")
    held[0].continue_()
    assert "out is [5, 11, 30, 40, 2]" in reader.wait().alt


def test_an_edit_redraws_with_hover_stepping_and_a_download(reader):
    reader.write("torch.index_add([10, 20, 30], 0, [2, 0, 2], [1, 2, 3])")
    assert "out is [12, 20, 34]" in reader.alt
    out = reader.figure.locator('[data-role="out"][data-cell="2"]')
    out.hover()
    expect(reader.panel.locator(".scatter-tip")).to_contain_text("30 + 1 + 3 = 34")
    for _ in range(2):
        reader.panel.get_by_role("button", name="Step").click()
    expect(out.locator('[data-part="value"]')).to_have_text("31")
    with reader.page.expect_download() as download:
        reader.panel.get_by_role("button", name="SVG").click()
    assert download.value.suggested_filename == "torch.index_add-flow.svg"
    saved = Path(download.value.path()).read_text("utf-8")
    assert "34" in ElementTree.fromstring(saved).itertext() and "var(" not in saved


def test_the_keyboard_moves_among_cells_and_typing_rewrites_the_text(reader):
    reader.editor.focus()
    for key in ["Tab", "Tab", "ArrowRight", "-", "1", "Enter", "2"]:
        reader.page.keyboard.press(key)
    assert reader.wait().text == FIRST.replace("[3, 1, 0, 1]", "[3, -1, 2, 1]")
    assert "out is [10, 4, 5, 2, 7]" in reader.alt
    expect(reader.cell("index[2]")).to_be_focused()


def test_a_tap_selects_a_cells_value_so_that_typing_replaces_it(reader):
    reader.cell("x[2]").tap()
    reader.page.keyboard.type("9")
    assert "out is [5, 11, 9, 2, 50]" in reader.wait().alt


def test_leaving_a_cell_for_the_step_button_steps(reader):
    reader.cell("x[2]").fill("9")
    reader.wait().panel.get_by_role("button", name="Step").click()
    expect(reader.wait().panel.locator(".scatter-counter")).to_have_text("0 / 4")


def test_a_cell_that_is_no_number_changes_nothing_and_is_restored(reader):
    reader.cell("x[0]").fill("ten")
    expect(reader.wait().message).to_contain_text("A cell takes one number")
    assert reader.text == FIRST
    reader.editor.focus()
    expect(reader.cell("x[0]")).to_have_value("10")
    expect(reader.message).to_be_empty()


def test_a_mode_rewrites_the_text(reader):
    reader.page.get_by_role("combobox", name="overwrite").select_option("True")
    assert reader.wait().text == FIRST.replace("False", "True")
    assert "out is [5, 4, 30, 2, 50]" in reader.alt


def test_picking_an_op_shows_its_example_and_back_returns(reader):
    reader.write(FIRST + "  # mine")
    reader.page.get_by_role("combobox", name="Op", exact=True).select_option("tf.scatter_nd")
    assert reader.wait().alt.startswith("tf.scatter_nd(")
    reader.page.go_back()
    expect(reader.editor).to_have_value(FIRST + "  # mine")
    assert reader.wait().alt.startswith("paddle.scatter(")


def test_a_refusal_is_drawn(reader):
    reader.cell("index[1]").fill("7")
    assert "refused: index[1] is 7" in reader.wait().alt


def test_bad_text_is_located_and_the_next_edit_recovers(reader):
    reader.write("x = [1, 2]\ntorch.scatter(x, 0, [0], missing)")
    expect(reader.message).to_contain_text("Line 2, column 26")
    expect(reader.cell("x[0]")).to_be_disabled()
    reader.message.get_by_role("button").click()
    assert reader.editor.evaluate("(editor) => editor.value.slice(editor.selectionStart)") == "missing)"
    reader.write(FIRST)
    expect(reader.message).to_be_empty()
    expect(reader.cell("x[0]")).to_be_enabled()


def test_other_frameworks_mark_their_differences_and_lead_to_their_calls(reader):
    reader.write("torch.index_add([10, 20, 30], 0, [2, 0, 2], [1, 2, 3])").open("Same input")
    paddle = reader.panel.get_by_role("group", name="Differs in 2 cells")
    assert paddle.locator("text").all_text_contents().count("≠") == 2
    paddle.get_by_role("link", name="paddle.scatter").click()
    expect(reader.panel.get_by_role("group", name="This call's answer")).to_contain_text("paddle.scatter")
    assert "out is [2, 20, 4]" in reader.open("Figure").alt


def test_the_ported_code_and_its_notes_are_those_of_translate(reader):
    text = "torch.scatter([10, 20, 30], 0, [2, 0, 2], [1, 2, 3])"
    reader.write(text).open("Ported code").panel.get_by_label("Port to").select_option("jax")
    ported = Translation(parse(text)[0], "jax")
    assert reader.wait().panel.locator("pre").text_content() == ported.code
    assert reader.panel.locator("li").all_text_contents() == [n.replace("`", "") for n in ported.notes]


def test_the_address_and_the_copied_link_hold_the_text(reader, url):
    text = FIRST + "  # 100% & 'more' (é*!)"
    reader.write(text).page.get_by_role("button", name="Copy link").click()
    expect(reader.page.get_by_role("button", name="Copied")).to_be_visible()
    assert reader.page.evaluate("navigator.clipboard.readText()") == url + link(text)
    expect(reader.page).to_have_url(url + link(text))
    assert reader.follow("#below").text == text
    expect(reader.page.get_by_role("button", name="Copy link")).to_be_visible()


@pytest.mark.parametrize("fragment", VERSION_1_LINKS)
def test_a_version_1_link_keeps_its_answer(reader, fragment):
    assert VERSION_1_LINKS[fragment] in reader.follow(fragment).alt


@pytest.mark.parametrize(
    ("fragment", "message", "text"),
    [
        ("#call=x%20%3D%20%5B1%2", "broken % escape", "x = [1%2"),
        ("#call=a+%FF", "broken % escape", "a+\ufffd"),
        ("#call=", "there is no call", ""),
        ("#call=hello%20there", "not Python syntax", "hello there"),
        pytest.param("#call=" + "1" * 100_000, "up to 100,000 characters", "", id="long"),
    ],
)
def test_a_bad_link_gives_a_message_and_no_other_calls_figure(reader, fragment, message, text):
    expect(reader.follow(fragment).message).to_contain_text(message)
    assert reader.text == text
    expect(reader.figure).to_be_hidden()
    expect(reader.write(FIRST).figure).to_be_visible()


def test_a_text_too_long_for_a_link_leaves_no_stale_link(reader, url):
    reader.write(FIRST + " #" + "," * 40_000).page.get_by_role("button", name="Copy link").click()
    expect(reader.message).to_contain_text("up to 100,000 characters")
    expect(reader.page).to_have_url(url)


def test_markup_in_a_link_stays_text(reader):
    markup = "<img src=x id=planted>"
    reader.follow(link(f"torch.scatter([1, 2], 0, [0], [5], reduce='{markup}')"))
    for tab in ["Ported code", "Same input", "Index diagram", "Text", "Figure"]:
        assert markup in reader.open(tab).panel.text_content(), tab
    reader.write(f"torch.scatter([1], 0, [0], array([5], dtype='{markup}'))")
    expect(reader.message).not_to_be_empty()
    assert reader.page.locator("#planted").count() == 0


def test_an_input_past_the_limits_is_refused(reader):
    expect(reader.write("tf.scatter_nd([[0]], [1], [10**8])").message).to_contain_text("the limit is")


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_call_that_never_ends_is_stopped_and_the_page_recovers(visit, url, by_hand):
    reader = Reader(visit(url)).wait()
    # The limits on call text leave no input that is sure to run this long.
    reader.page.workers[0].evaluate("onmessage = () => { for (;;); }; null")
    reader.editor.fill(FIRST + "  # for ever")
    if by_hand:
        reader.status.get_by_role("button", name="Stop").click()
    reader.message.filter(has_text="The call was stopped").wait_for()
    assert "out is [1, 7]" in reader.write("torch.scatter([1, 2], 0, [1], [7])").alt


def test_a_failed_download_is_named_and_can_be_tried_again(chromium, url):
    with chromium.new_context() as context:
        context.route("**/*.wasm", lambda route: route.fulfill(status=503), times=1)
        reader = Reader(context.new_page())
        reader.page.goto(url + link("torch.scatter([1, 2], 0, [1], [7])"))
        reader.status.filter(has_text="pyodide.asm.wasm gave HTTP 503").get_by_role("button").click()
        reader.figure.wait_for()
        assert "out is [1, 7]" in reader.alt


def test_the_browser_agrees_with_native_python_on_every_op_and_past_32_bits(reader):
    texts = [*(op.text(op.entry.legend) for op in OPS.values()), *PAST_32_BITS]
    reader.open("Text")
    printed = {}
    for text in texts:
        printed[text] = (
            reader.write(text).message.text_content() or reader.panel.locator("pre").text_content()
        )
    assert printed == {text: str(natively(text)) for text in texts}


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_every_tab_fits_and_passes_axe(reader, scheme, width):
    reader.page.emulate_media(color_scheme=scheme)
    reader.page.set_viewport_size({"width": width, "height": 900})
    op = OPS["paddle.put_along_axis"]
    reader.write(op.text(op.entry.legend).replace("[0]]", "[-1]]"))
    for tab in TABS:
        assert serious_axe_findings(reader.open(tab).page) == [], tab
        assert not scrolls_sideways(reader.page), tab
        assert (smallest_figure_text(reader.page) or 12) >= 11.5, tab
    assert serious_axe_findings(reader.write("oops(").page) == []
