"""Time to the first result, and from an edit to the redrawn figure, beside the same work in native Python.

python -m benchmarks.playground needs Playwright, and Chromium on the PATH or in $CHROMIUM.
"""

import functools
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Browser, Page, sync_playwright

from docs._playground import runtime
from docs._playground.bridge import answer
from scatter_ref.catalog import OPS

ROOT = Path(__file__).parent.parent
START_TARGET_S, TARGET_MS = 4, 100
LINKED = "torch.scatter_add([10, 20], 0, [1, 1], [3, 4])"
REPEATS = 3
# From the input event until the new figure is in the page and laid out.
EDIT = """async ([selector, value]) => {
  const root = document.querySelector(".playground");
  const field = root.querySelector(selector);
  const drawn = new Promise((resolve) => {
    const observer = new MutationObserver(() => root.ariaBusy === "false" && resolve(observer.disconnect()));
    observer.observe(root, { attributeFilter: ["aria-busy"] });
  });
  await new Promise(requestAnimationFrame);
  field.focus();
  const start = performance.now();
  field.value = value;
  field.dispatchEvent(new Event("input"));
  await drawn;
  root.getBoundingClientRect();
  const message = document.getElementById("playground-message").textContent;
  if (message) throw new Error(message);
  return performance.now() - start;
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: object) -> None:
        pass


def build(folder: Path) -> None:
    runtime.fetch()
    shutil.copy(ROOT / "docs/playground.md", folder / "index.md")
    # The page's links lead to pages that are not built.
    options = ["-q", "-D", "suppress_warnings=myst.xref_missing", "-c", ROOT, folder, folder / "html"]
    subprocess.run([sys.executable, "-m", "sphinx", *options], cwd=ROOT, check=True)


def opened(browser: Browser, url: str) -> Page:
    """A page with nothing cached, once it shows what Python has computed."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.goto(url)
    page.wait_for_selector('.playground[aria-busy="false"]', timeout=300_000)
    # A page that has given up is not busy either.
    if cause := page.locator("#playground-status > span").text_content():
        sys.exit(cause)
    return page


def seconds_to_open(browser: Browser, url: str) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        page = opened(browser, url)
        times.append(time.perf_counter() - start)
        page.close()
    return statistics.median(times)


def natively(text: str) -> float:
    start = time.perf_counter()
    answer(json.dumps({"text": text}))
    return 1000 * (time.perf_counter() - start)


def measure(page: Page) -> dict[str, list[float]]:
    """Milliseconds for each op's example: the median of a few edits."""
    times = {"Edit the text": [], "Edit a cell": [], "Native Python, without painting": []}
    for op in OPS.values():
        text = op.text(op.entry.legend)
        runs = (
            [page.evaluate(EDIT, ["textarea", text + "\n" * n]) for n in range(REPEATS)],
            [page.evaluate(EDIT, [".playground-grid input", str(n % 2)]) for n in range(REPEATS)],
            [natively(text) for _ in range(REPEATS)],
        )
        for row, run in zip(times.values(), runs, strict=True):
            row.append(statistics.median(run))
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        build(Path(name))
        server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=name))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(
            executable_path=shutil.which(os.environ.get("CHROMIUM", "chromium"))
        )
        url = f"http://127.0.0.1:{server.server_port}/html/index.html"
        print(f"Chromium {browser.version}, {platform.machine()}, {os.cpu_count()} cores.\n")
        print(f"| The first result, with nothing cached | Median of {REPEATS} | Target |\n|---|--:|--:|")
        for title, fragment in {"The first example": "", "A link": f"#call={quote(LINKED)}"}.items():
            print(f"| {title} | {seconds_to_open(browser, url + fragment):.1f} s | {START_TARGET_S} s |")
        times = measure(opened(browser, url))
    print(f"\n| The examples of {len(OPS)} ops | Median | Slowest | Over {TARGET_MS} ms |\n|---|--:|--:|--:|")
    for title, row in times.items():
        missed = sum(ms > TARGET_MS for ms in row)
        print(f"| {title} | {statistics.median(row):.0f} ms | {max(row):.0f} ms | {missed} |")


if __name__ == "__main__":
    main()
