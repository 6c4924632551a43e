"""The playground's tab "Find the call": what the bridge answers, and then the page in Chromium."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import scatter_ref as sr
from docs._playground.bridge import answer
from docs._playground.find_examples import EXAMPLES
from scatter_ref.calltext import read_values
from scatter_ref.recipes import RECIPES, TARGETS, address
from tests.site.checks import resize, scrolls_sideways, serious_axe_findings
from tests.site.playground import FIRST, Reader, link, require_runtime

PICK, AMBIGUOUS = EXAMPLES["Pick one from each row"], EXAMPLES["Overwrite, or add?"]
NOTHING = "x = [1, 2, 3]\nwant = [17, 170, 9]"
LOOP = "x = [5, 7]\nidx = [1, 0]\nout = np.zeros(2)\nfor i in range(2):\n    out[idx[i]] += x[i]"
# The browser's `intp` has 32 bits.
PAST_32_BITS = [
    "v = [2000000000, 2000000001, 7]\nidx = [1, 1, 0]\nwant = [7, 4000000001]",
    "x = [10, 4294967297, 30]\nidx = [1, 2, 1, 0]\nwant = [4294967297, 30, 4294967297, 10]",
    "x = [10, 20, 30]\nidx = [4294967297, 2, 0]\nwant = [20, 30, 10]",
    "t = [1700000000000, 1700000000500, 1700000000900]\ng = [1, 0, 1]\nwant = [1700000000500, 1700000000900]",
]


def ask(text, **request):
    return json.loads(answer(json.dumps({"text": text, "view": "find", **request})))


def natively(text):
    values = read_values(text)
    return sr.find_call(values.pop("want"), **values)


def with_cell(text, name, cell, value):
    places = next(grid["places"] for grid in ask(text)["controls"]["grids"] if grid["name"] == name)
    return ask(text, edit={"kind": "cell", "change": {"places": places, "cell": cell, "value": value}})


@pytest.mark.parametrize("title", EXAMPLES)
def test_each_example_has_an_answer_with_a_figure_and_grids(title):
    reply = ask(EXAMPLES[title])
    assert reply["output"]["scene"]["svg"].startswith("<svg")
    assert (len(reply["output"]["rules"]) > 1) == title.endswith("?")
    assert [grid["name"] for grid in reply["controls"]["grids"]] == list(read_values(EXAMPLES[title]))


def test_the_code_is_in_the_chosen_framework():
    found = natively(PICK)[0]
    for to in [*TARGETS, "later"]:
        code = ask(PICK, to=to)["output"]["rules"][0]["code"]
        assert code == found.code(to if to in TARGETS else "torch").rstrip()


def test_another_rule_comes_with_the_input_on_which_it_differs():
    first, second, *_ = ask(AMBIGUOUS)["output"]["rules"]
    assert (first["formula"], second["formula"]) == ("out[idx[i]] = v[i]", "out[idx[i]] += v[i]")
    assert "idx = [3, 3]" in second["difference"] and "rule 2 gives [0, 0, 0, 12]" in second["difference"]


def test_where_nothing_fits_there_are_recipes():
    output = ask(NOTHING)["output"]
    assert output["rules"] == [] and output["remark"].startswith("Nothing fits")
    assert [each["address"] for each in output["recipes"]] == list(map(address, natively(NOTHING).nearest))


@pytest.mark.parametrize(
    ("template", "name", "cell", "old", "new"),
    [
        ("x = [1, 2]  # mine\nwant = [1, @]", "want", 1, "2", "1"),
        ("x = tensor([[1, 2],\n            [@, 4]])\nwant = tensor([2, 4])", "x", 2, "3", "-7"),
        ("x = [[1 2]\n [3 @]]\nwant = [1 3]", "x", 3, "4", "40"),
        ("idx = [1, 0]\nn = @\nwant = [1, 1, 0]", "n", 0, "3", "4"),
    ],
)
def test_a_cell_changes_one_place(template, name, cell, old, new):
    assert with_cell(template.replace("@", old), name, cell, new)["text"] == template.replace("@", new)


def test_a_cell_of_want_never_changes_an_input():
    text = "x = [1, 2]\nwant = x"
    reply = with_cell(text, "want", 0, "5")
    assert reply["text"] == text and "computed by the text" in reply["rejected"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Add the output"),
        ("x = [1]", "Add the output"),
        ("want = [1]", "1 to 5 inputs"),
        ("x = arange(501)\nwant = [1]", "at most 500 values"),
        ("x = [[1], [2, 3]]\nwant = [1]", "x"),
        ("x = None\nwant = [1]", "x"),
        ("x = [1]\nwant = lambda x: x", "call text"),
        ("x = torch.rand(2)\nwant = [1]", "Paste the values"),
        (LOOP, "This tab runs no code"),
    ],
)
def test_a_text_that_is_no_example_is_told_why(text, cause):
    reply = ask(text)
    assert cause in reply["error"]["cause"] and "output" not in reply


@pytest.fixture(scope="module")
def loaded(chromium, site_url):
    require_runtime()
    with chromium.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        faults = []
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page = context.new_page()
        page.goto(f"{site_url}playground.html#find")
        reader = Reader(page).wait()
        assert page.locator("#playground-text").input_value() == PICK
        reader.editor = page.locator("#playground-text")
        reader.panel = page.locator('[data-view="find"]')
        yield reader, faults


@pytest.fixture
def reader(loaded):
    reader, faults = loaded
    resize(reader.page, 1280)
    yield reader.follow(f"#find={quote(PICK, safe='')}").write(PICK)
    assert faults == []


def codes(reader):
    return reader.panel.locator(".playground-code pre").all_text_contents()


def test_the_browser_finds_what_python_finds(reader):
    recipes = [
        "\n".join(f"{name} = {value}" for name, value in recipe.example.items())
        + f"\nwant = {recipe.loop(**recipe.arrays(recipe.example)).tolist()}"
        for recipe in list(RECIPES.values())[::4]
    ]
    for text in [*EXAMPLES.values(), *PAST_32_BITS, *recipes]:
        reader.write(text)
        assert reader.message.text_content() == "", text
        assert codes(reader) == [each.code().rstrip() for each in natively(text)], text


def test_a_cell_and_a_framework_change_the_answer_and_the_link(reader):
    reader.type("want[1]", "21").type("idx[1]", "1")
    text = PICK.replace("20, 32", "21, 32").replace("[2, 0, 2]", "[2, 1, 2]")
    reader.menu("Code for").select_option("jax")
    code = natively(text)[0].code("jax").rstrip()
    assert (reader.wait().text, codes(reader)[0]) == (text, code)
    shared = reader.copy_link()
    assert shared.endswith(f"#find={quote(text, safe='')}&to=jax")
    reader.follow(link(FIRST)).follow(shared[shared.index("#") :])
    reader.panel.get_by_role("button", name="Copy", exact=True).first.click()
    reader.panel.get_by_role("button", name="Copied").wait_for()
    assert reader.page.evaluate("navigator.clipboard.readText()") == code


def test_each_tab_keeps_its_text_and_the_keyboard_goes_between_them(reader):
    reader.follow(link(FIRST) + "&view=text").open("Find the call").write(AMBIGUOUS)
    reader.page.get_by_role("tab", name="Find the call").press("ArrowLeft")
    assert (reader.wait().text, reader.tab.text_content()) == (FIRST, "Text")
    expect(reader.panel).to_be_hidden()
    reader.page.keyboard.press("ArrowRight")
    reader.wait().editor.press("Control+z")
    assert reader.wait().text == AMBIGUOUS
    expect(reader.panel.get_by_role("group", name="Where rule 2 differs")).to_contain_text("idx = [3, 3]")
    reader.page.go_back()
    expect(reader.editor).to_have_value(FIRST)


def test_a_pasted_loop_leads_here_with_its_inputs(reader):
    reader.follow(link(LOOP)).message.get_by_role("link", name="Find the call").click()
    expect(reader.message).to_contain_text("Add the output that you want")
    expect(reader.cell("idx[0]")).to_have_value("1")


def test_the_nearest_recipes_are_linked(reader, site_url):
    links = reader.write(NOTHING).panel.get_by_role("link").all()
    nearest = natively(NOTHING).nearest
    assert [each.get_attribute("href") for each in links] == [site_url + address(each) for each in nearest]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_is_accessible(reader, scheme):
    reader.page.emulate_media(color_scheme=scheme)
    resize(reader.page, 360)
    reader.menu("Example").select_option("Overwrite, or add?")
    expect(reader.wait().panel.locator(".scatter-figure > svg")).to_be_visible()
    assert not scrolls_sideways(reader.page)
    assert serious_axe_findings(reader.page, "article") == []
