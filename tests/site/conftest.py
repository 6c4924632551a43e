"""The built site, a server for it, and Chromium."""

import fcntl
import functools
import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.sphinxext.project import ROOT, Build

# The headless shell opens a page in half the time, as it makes no browser window around it.
CHROMIUMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
        if "build_site" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def build_site(tmp_path_factory):
    """Run a builder on docs/, once for all workers. SCATTER_BUILD=build reuses an earlier build."""
    run = tmp_path_factory.getbasetemp()
    run = run.parent if "PYTEST_XDIST_WORKER" in os.environ else run
    folder = Path(os.environ.get("SCATTER_BUILD", run / "site")).resolve()

    def build(builder):
        log, status = run / f"{builder}.log", run / f"{builder}.status"
        with (run / "site.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not status.exists():
                options = ["-q", "--no-color", "-jauto", "-b", builder, "-c", ".", "-d", folder / "doctrees"]
                command = [sys.executable, "-m", "sphinx", *options, "docs", folder / builder]
                with log.open("w") as file:
                    done = subprocess.run(command, cwd=ROOT, stdout=file, stderr=subprocess.STDOUT)
                status.write_text(str(done.returncode))
        text = log.read_text("utf-8")
        return Build(folder / builder, int(status.read_text()), text.splitlines(), text)

    return build


@pytest.fixture(scope="session")
def site(build_site):
    """The HTML build of docs/."""
    built = build_site("html")
    assert built.status == 0, built.log
    return built


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def _server(folder):
    handler = functools.partial(_QuietHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        server.shutdown()


@pytest.fixture(scope="session")
def serve():
    """`serve(folder)` gives the folder's address, which is under a sub-path, as on GitHub Pages."""
    with ExitStack() as servers:
        yield lambda folder: servers.enter_context(_server(folder))


@pytest.fixture(scope="session")
def site_url(site, serve):
    return serve(site.out)


@pytest.fixture(scope="session")
def chromium():
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else CHROMIUMS
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("The browser tests need Chromium. Install it, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(chromium):
    """`visit(url)` opens a page. The test fails on a console error, or a request outside the page's site.

    Other keywords are those of Playwright's `new_context`.
    """
    contexts, faults = [], []

    def visit(url, width=1280, **options):
        root = "/".join(url.split("/")[:4]) + "/"
        context = chromium.new_context(viewport={"width": width, "height": 900}, **options)
        contexts.append(context)

        def block(route):
            faults.append(f"outside request: {route.request.url}")
            route.abort()

        context.route(lambda address: not address.startswith(root), block)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda m: m.type == "error" and faults.append(f"{m.text} {m.location['url']}"))
        page = context.new_page()
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
