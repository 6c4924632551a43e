"""A smoke test of figures and the playground in Firefox. Playwright drives only its own Firefox."""

import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.marionette import Marionette

from tests.site.playground import FIRST, PATIENCE_MS, link, require_runtime

pytestmark = pytest.mark.browser
PATIENCE_S = PATIENCE_MS / 1000
# The site is served at a numeric address, so Firefox needs no names, and without them it cannot call home.
OFFLINE = {"network.dns.disabled": True, "network.proxy.type": 0}
OUT = 'g[data-role="out"][data-cell]'


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        pytest.skip("This test needs firefox-esr or firefox on the PATH.")
    folder = str(tmp_path_factory.mktemp("firefox"))
    options = {
        "app": "fxdesktop",
        "headless": True,
        "prefs": OFFLINE,
        "workspace": folder,
        "gecko_log": folder,
    }
    browser = Marionette(bin=path, port=0, startup_timeout=PATIENCE_S, **options)
    try:
        browser.start_session()
        browser.set_window_rect(width=1280, height=1000)
        yield browser
    finally:
        browser.cleanup()


class Figure:
    """The first figure of the page, in whichever of its widths is on screen."""

    def __init__(self, browser):
        self.browser = browser

    def until(self, condition):
        passing = (NoSuchElementException, StaleElementException)
        return Wait(self.browser, PATIENCE_S, ignored_exceptions=passing).until(lambda _: condition())

    def find(self, selector):
        figure = self.browser.find_element(By.CSS_SELECTOR, ".scatter-figure")
        return [each for each in figure.find_elements(By.CSS_SELECTOR, selector) if each.rect["width"]]

    def values(self):
        return [cell.get_property("textContent") for cell in self.find(f'{OUT} [data-part="value"]')]

    def tooltip(self, cell):
        target = self.find(f'{OUT}[data-cell="{cell}"]')[0]
        self.browser.execute_script(
            "arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", [target]
        )
        self.browser.actions.sequence("pointer", "mouse").pointer_move(0, 0, origin=target).perform()
        return self.until(lambda: self.find(".scatter-tip"))[0].text

    def step(self):
        next(button for button in self.find("button") if button.text.startswith("Step")).click()


def test_a_figure_on_an_ops_page_explains_a_cell_and_steps(firefox, site_url):
    firefox.navigate(f"{site_url}ops/torch/scatter_add.html")
    figure = Figure(firefox)
    result = figure.values()
    assert result[0] in figure.tooltip(0)
    figure.step()
    assert figure.values() != result


def test_the_playground_computes_a_link_and_follows_a_cell(firefox, site_url):
    require_runtime()
    firefox.navigate(f"{site_url}playground.html{link(FIRST)}")
    figure = Figure(firefox)
    figure.until(lambda: firefox.find_element(By.CSS_SELECTOR, '.playground[aria-busy="false"]'))
    assert figure.values() == ["5", "11", "30", "2", "50"]
    cell = firefox.find_element(By.CSS_SELECTOR, '[aria-label="updates[1]"]')
    cell.click()
    cell.send_keys("9")
    figure.until(lambda: figure.values() == ["5", "13", "30", "2", "50"])
    assert firefox.get_url().endswith(link(FIRST.replace("7", "9")))
    assert "9 + 4 = 13" in figure.tooltip(1)
    figure.step()
    assert figure.values()[1] != "13"
