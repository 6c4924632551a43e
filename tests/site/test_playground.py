"""The playground in Chromium, with the real runtime."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.explanation import Comparison, Explanation
from scatter_ref.porting import Translation
from tests.site.checks import scrolls_sideways, serious_axe_findings, smallest_figure_text
from tests.site.playground import FIRST, Reader, link, require_runtime

TABS = ["Figure", "Index diagram", "Text", "Same input in other frameworks", "Ported code"]
CLIPBOARD = ["clipboard-read", "clipboard-write"]
CHAIN = """\
x = torch.zeros(3)  # mine
y = x.scatter_add(0, torch.tensor([0, 1]), torch.tensor([1., 2.]))
z = y.scatter_add(0, torch.tensor([0, 2]), torch.tensor([4., 8.]))"""
TWO_MODES = FIRST + "\npaddle.scatter(x, index, [2, 7, 5, 4])"
STICKING_OUT = """(column) => [...column.querySelectorAll("input, select, button")]
    .filter((each) => each.getBoundingClientRect().right > column.getBoundingClientRect().right + 1)
    .map((each) => each.outerHTML)"""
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
    "#call=numpy.put([1,2],[0],[5])&view=flow&of=9&to=later": "out is [5, 2]",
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
    "a = (np.arange(3) > 0) * 2000000000\nnp.add.at(a, [1], 2000000000)",
    "numpy.add.at(2**40 - (arange(3) > 0), [1], 1)",
    "numpy.add.at((arange(3) > 0) ** 3 * 2**31, [1], 1)",
    "torch.index_add((torch.arange(3) > 0) * 2**40, 0, [1], [1])",
    "numpy.add.at([np.int8(1), 2000000000], [1], 2000000000)",
    "numpy.add.at(np.array([np.int16(1), 2000000000]), [1], 2000000000)",
    "numpy.add.at(np.stack([arange(2) > 0, [1, 2000000000]]), 1, 2000000000)",
    "numpy.add.at(np.ix_([False, True])[0] * 2000000000, [0], 2000000000)",
    "numpy.add.at(torch.tensor([-1.0, 300.0]).to(torch.uint8), [1], 1)",
    "numpy.add.at(arange(-2000000000, 2100000000, 2000000000), [2], 2000000000)",
]


@pytest.fixture(scope="module")
def url(site_url):
    require_runtime()
    return f"{site_url}playground.html"


@pytest.fixture(scope="module")
def loaded(chromium, url):
    """One page for most tests, because Python is slow to start."""
    context = chromium.new_context(permissions=CLIPBOARD, has_touch=True)
    faults, site = [], url.removesuffix("playground.html")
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


@pytest.fixture
def loading(visit, url):
    """A reader whose Python is held back, and the function that lets it load."""
    page, held = visit(url.replace("playground.html", "genindex.html"), permissions=CLIPBOARD), []
    page.context.route("**/numpy.zip*", lambda route: held.append(route))
    page.goto(url)
    reader = Reader(page)
    page.wait_for_function("document.querySelector('progress').value > 0")
    return reader, lambda: held[0].continue_()


def natively(text):
    return Comparison([Explanation(call) for call in parse(text)])


def test_a_figures_link_opens_its_call_and_only_then_loads_python(url, visit, site_url):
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


def test_the_first_example_is_alive_while_python_loads(loading):
    reader, _ = loading
    expect(reader.status).to_contain_text("Loading Python")
    assert "out is [5, 11, 30, 2, 50]" in reader.alt
    reader.figure.locator('[data-role="out"][data-cell="1"]').hover()
    expect(reader.page.locator(".scatter-tip")).to_contain_text("7 + 4 = 11")


def test_an_edit_while_python_loads_is_in_the_text_the_link_and_at_last_the_figure(loading, url):
    reader, finish = loading
    edited = reader.text.replace("[3, 1", "[4, 1").replace("30", "-2.5").replace("False", "True")
    for cell, keys in {"index[0]": "4", "x[2]": "-2.5", "x[0]": "7x"}.items():
        reader.cell(cell).click()
        reader.page.keyboard.type(keys)
    expect(reader.message).to_contain_text("Until Python has loaded")
    reader.menu("overwrite").select_option("True")
    assert reader.copy_link() == reader.page.url == url + link(edited)
    assert (reader.text, reader.cell("x[0]").input_value()) == (edited, "10")
    expect(reader.panel).to_have_attribute("inert", "")
    finish()
    assert reader.wait().alt == natively(edited).scene("flow", 720).alt


def test_text_typed_while_python_loads_puts_the_old_cells_and_figure_out_of_use(loading):
    reader, _ = loading
    reader.editor.fill("torch.scatter([1, 2], 0, [1], [7])")
    expect(reader.cell("x[0]")).to_be_disabled()
    expect(reader.panel).to_have_attribute("inert", "")
    reader.page.reload()
    expect(reader.editor).to_have_value("torch.scatter([1, 2], 0, [1], [7])")
    expect(reader.menu("Op")).to_have_value("")
    expect(reader.figure).to_be_hidden()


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
    assert "31" in ElementTree.fromstring(saved).itertext() and "var(" not in saved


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


@pytest.mark.parametrize(("keys", "cause"), [("300", "cannot hold 300"), ("2.5", "cannot hold 2.5")])
@pytest.mark.parametrize("array", ["np.array([7, 7], dtype=np.uint8)", "np.full(2, 7, dtype=np.uint8)"])
def test_a_value_that_does_not_fit_leaves_none_of_its_first_keystrokes(reader, array, keys, cause):
    text = f"np.add.at({array}, [1], 1)"
    expect(reader.write(text).type("a[0]", keys).message).to_contain_text(cause)
    reader.editor.focus()
    expect(reader.cell("a[0]")).to_have_value("7")
    assert reader.wait().text == text and "out is [7, 8]" in reader.alt


@pytest.mark.parametrize("keys", [["5", "Backspace"], ["5", "Backspace", "-"], "5x"])
def test_a_cell_left_unfinished_gets_its_old_value_even_before_python_answers(reader, keys):
    reader.cell("x[0]").click()
    for key in [*keys, "Enter"]:
        reader.page.keyboard.press(key)
    assert reader.wait().text == FIRST
    expect(reader.cell("x[0]")).to_have_value("10")
    assert reader.page.locator('[aria-invalid="true"]').count() == 0


@pytest.mark.parametrize("leaves", [True, False])
def test_an_index_out_of_range_and_back_keeps_a_chain(reader, leaves):
    reader.write(CHAIN).type("index of call 1[1]", "9")
    assert reader.text == CHAIN.replace("[0, 1]", "[0, 9]")
    assert "refused: index[1] is 9" in reader.alt
    expect(reader.message).to_contain_text("the call on line 2 has no result")
    if leaves:
        reader.editor.focus()
        reader.type("index[1]", "2")
    else:
        reader.page.keyboard.press("Backspace")
        reader.page.keyboard.press("2")
    assert reader.wait().text == CHAIN.replace("[0, 1]", "[0, 2]")
    assert "out is [5, 0, 10]" in reader.alt
    expect(reader.message).to_be_empty()
    expect(reader.cell("input of call 2[2]")).to_have_value("2")


def test_a_result_of_an_earlier_call_cannot_be_typed_over(reader):
    expect(reader.write(CHAIN).type("input of call 2[0]", "9").message).to_contain_text("is computed")
    assert reader.text == CHAIN


def test_undo_and_redo_take_in_cells_menus_and_typing(reader):
    reader.type("x[0]", "123").menu("overwrite").select_option("True")
    texts = [FIRST, FIRST.replace("10", "123"), reader.wait().text]
    reader.editor.press("Control+End")
    reader.page.keyboard.type("#")
    for text in reversed(texts):
        reader.page.keyboard.press("Control+z")
        assert reader.wait().text == text
    expect(reader.cell("x[0]")).to_have_value("10")
    reader.page.keyboard.press("Control+Shift+z")
    assert reader.wait().text == texts[1]


def test_undo_after_a_paste_an_op_and_a_cell_gives_only_earlier_texts(reader):
    texts = [FIRST, "torch.index_add([1, 2], 0, [1], [7])"]
    reader.page.evaluate("(text) => navigator.clipboard.writeText(text)", texts[1])
    for key in ("Control+a", "Control+v"):
        reader.editor.press(key)
    reader.wait().menu("Op").select_option("torch.scatter_add")
    texts.append(reader.wait().text)
    reader.type("dim", "7")
    for text in reversed(texts):
        reader.page.keyboard.press("Control+z")
        assert reader.wait().text == text
    reader.page.keyboard.press("Control+y")
    assert reader.wait().text == texts[1]


def test_undo_takes_back_a_word_and_stops_at_the_first_text(loading):
    reader, _ = loading
    first = reader.text
    reader.editor.press("Control+End")
    reader.page.keyboard.type(" #mine")
    for text in (f"{first} ", first, first):
        reader.page.keyboard.press("Control+z")
        assert reader.text == text


def test_a_write_to_a_copy_is_reported_above_its_figure(reader):
    reader.write("x = torch.arange(4)\nmask = x > 1\nx[mask][0] = 9")
    findings = reader.page.get_by_role("list", name="Likely bugs").get_by_role("listitem")
    expect(findings).to_contain_text(["no-effect: x[mask] is a copy"])
    expect(findings).to_contain_text(["The figure shows that copy."])
    assert findings.bounding_box()["y"] < reader.figure.bounding_box()["y"]
    assert serious_axe_findings(reader.page, ".playground-findings") == []
    reader.write("torch.index_add([1, 2], 0, [1], [7])")
    expect(findings).to_have_count(0)


def test_a_lookalike_that_needs_x64_says_so(reader):
    reader.write("np.add.at(np.array([2**40, 1]), np.array([0]), np.array([1]))").open("Same input")
    expect(reader.panel.locator("li", has_text="jax.at.add").first).to_contain_text("jax_enable_x64")


@pytest.mark.parametrize("width", [1280, 390, 320])
def test_every_cell_and_menu_lies_within_its_column(reader, width):
    reader.page.set_viewport_size({"width": width, "height": 900})
    longest = max(OPS.values(), key=lambda op: max(map(len, op.entry.modes), default=0))
    for text in [
        *(op.text(op.entry.legend) for op in (OPS["tf.scatter_nd"], OPS["jax.lax.scatter"], longest)),
        FIRST,
        "numpy.add.at(arange(20), [1], 1)",
        "numpy.add.at(arange(40).reshape(2, 20) / 7, [1], 1)",
    ]:
        for column in ("#playground-controls", ".playground-input"):
            assert reader.write(text).page.locator(column).evaluate(STICKING_OUT) == [], text


def test_up_and_down_follow_the_lines_of_a_wrapped_row(reader):
    reader.write("numpy.add.at(arange(20), [1], 1)").cell("a[1]").press("ArrowDown")
    start, below = (cell.bounding_box() for cell in (reader.cell("a[1]"), reader.page.locator(":focus")))
    assert 1 < (below["y"] - start["y"]) / start["height"] < 2
    assert abs(below["x"] - start["x"]) < start["width"]
    reader.page.keyboard.press("ArrowUp")
    expect(reader.cell("a[1]")).to_be_focused()


@pytest.mark.parametrize(
    ("text", "ending", "followed"),
    [
        ("x = [1, 2]\nx.scatter(0, [-1], [7])", "an import of the one that you mean.", "import paddle\n{}"),
        ("torch.scatter(torch.empty(2), 0, [1], [7])", "on each run. Paste the values.", None),
        ("torch.scatter(torch.ones(2).bfloat16(), 0, [1], [7])", "write float16 or float32.", None),
    ],
)
def test_advice_is_what_a_browser_can_follow(reader, text, ending, followed):
    assert reader.write(text).message.text_content().endswith(ending)
    if followed:
        assert "out is [1, 7]" in reader.write(followed.format(text)).alt


def test_a_number_for_updates_has_lookalikes(reader):
    reader.write("torch.zeros(2,3).scatter_(1, torch.tensor([[2],[0]]), 1.)").open("Same input")
    assert {"numpy.put_along_axis", "paddle.put_along_axis"} <= {*reader.panel.locator("a").all_inner_texts()}


def test_the_menu_of_calls_names_their_modes(reader):
    reader.write(TWO_MODES)
    for tab in ["Same input", "Ported code"]:
        assert reader.open(tab).menu("Call").locator("option").all_text_contents() == [
            "1: paddle.scatter, overwrite=False",
            "2: paddle.scatter, overwrite=True",
        ]


def test_back_and_reload_restore_the_text_the_tab_and_its_menus_past_a_heading(visit, url):
    reader = Reader(visit(url)).write(TWO_MODES).open("Ported code")
    reader.menu("Call").select_option("1")
    reader.wait().menu("Port to").select_option("jax")
    address = f"{url}{link(TWO_MODES)}&view=port&of=2&to=jax"

    def check():
        expect(reader.page).to_have_url(address)
        expect(reader.editor).to_have_value(TWO_MODES)
        expect(reader.wait().tab).to_have_text("Ported code")
        menus = [reader.menu(name).input_value() for name in ("Op", "Call", "Port to")]
        assert menus == ["paddle.scatter", "1", "jax"]
        assert reader.panel.locator("pre").text_content() == Translation(parse(TWO_MODES)[1], "jax").code

    check()
    reader.menu("Op").select_option("tf.scatter_nd")
    reader.open("Text").page.go_back()
    check()
    reader.page.locator('h2 a[href="#limits"]').dispatch_event("click")
    expect(reader.page.locator("#limits h2")).to_be_in_viewport()
    check()
    reader.page.reload()
    check()
    reader.page.get_by_role("link", name="Reference", exact=True).click()
    reader.page.wait_for_url("**/ops/**")
    reader.page.go_back()
    check()


def test_an_untouched_page_keeps_a_headings_address(loading, url):
    reader, _ = loading
    assert reader.page.url == url
    reader.page.locator('h2 a[href="#limits"]').dispatch_event("click")
    expect(reader.page.locator("#limits h2")).to_be_in_viewport()
    assert reader.page.url == f"{url}#limits"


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
    assert reader.write(text).copy_link() == url + link(text)
    expect(reader.page).to_have_url(url + link(text))
    assert reader.follow("#links").text == text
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


@pytest.mark.parametrize(
    ("fail", "cause"),
    [
        (lambda route: route.fulfill(status=503), "pyodide.asm.wasm gave HTTP 503"),
        (lambda route: route.abort(), "pyodide.asm.wasm could not be downloaded"),
        (lambda route: route.fulfill(body="<p>Sign in</p>"), "WebAssembly could not be started"),
    ],
    ids=["status", "network", "content"],
)
def test_a_failed_download_is_named_and_can_be_tried_again(chromium, url, fail, cause):
    with chromium.new_context() as context:
        context.route("**/*.wasm", fail, times=1)
        reader = Reader(context.new_page())
        reader.page.goto(url + link("torch.scatter([1, 2], 0, [1], [7])"))
        reader.status.filter(has_text=cause).get_by_role("button", name="Try again").click()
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


def test_skipped_lines_and_stand_ins_are_said_under_the_text(url, visit):
    text = "x = torch.rand(3)\ntotal = x.sum()\nx.scatter_add(0, torch.tensor([0, 0]), torch.ones(2))"
    reader = Reader(visit(url + link(text))).wait()
    notices = reader.page.get_by_role("list", name="How the text was read").get_by_role("listitem")
    expect(notices).to_contain_text(["seeded values stand in", "line 2: skipped"])
    assert reader.alt == natively(text).scene("flow", 720).alt
    reader.write(text.replace("total = x.sum()", "x.mul_(2)"))
    expect(reader.message).to_contain_text("install scatter_ref and run your script with scatter-ref run")
    reader.write(FIRST)
    expect(notices).to_have_count(0)
