"""A site that holds only the playground, and a reader's view of its page."""

from urllib.parse import quote

from tests.sphinxext.project import ROOT, Project, fence

FIRST = """\
x = [10, 20, 30, 40, 50]
index = [3, 1, 0, 1]
paddle.scatter(x, index, [2, 7, 5, 4], overwrite=False)"""
# Starting Python takes seconds, and many times that on a busy machine.
PATIENCE_MS = 180_000


def project(folder, conf=""):
    pages = {
        "index.md": f"# Playground\n\n{fence('{playground}', FIRST)}## Below\n",
        "entry.md": f"---\norphan: true\n---\n# Entry\n\n{fence('{scatter-op} paddle.scatter')}",
    }
    settings = [
        "extensions.append('docs._ext.playground')",
        "html_theme = 'furo'",
        f"html_favicon = {str(ROOT / 'docs/_static/logo.svg')!r}",
    ]
    return Project(folder, pages, "\n".join([*settings, conf]))


def link(text):
    return f"#call={quote(text, safe='')}"


class Reader:
    def __init__(self, page):
        page.set_default_timeout(PATIENCE_MS)
        self.page = page
        self.editor = page.get_by_role("textbox", name="Call text")
        self.message = page.locator("#playground-message")
        self.status = page.locator("#playground-status")
        self.panel = page.locator("[data-view]:not([hidden])")
        self.figure = self.panel.locator(".scatter-figure > svg").first

    def wait(self):
        self.page.wait_for_selector('.playground[aria-busy="false"]')
        return self

    def follow(self, fragment):
        self.page.evaluate("(fragment) => { location.hash = fragment; }", fragment)
        return self.wait()

    def write(self, text):
        self.editor.fill(text)
        return self.wait()

    def open(self, tab):
        self.page.get_by_role("tab", name=tab).click()
        return self.wait()

    def cell(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    @property
    def text(self):
        return self.editor.input_value()

    @property
    def alt(self):
        return self.figure.get_attribute("aria-label")
