"""Fetching the runtime, and building without it."""

import io
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from docs._playground import assets, runtime
from tests.site.playground import FIRST, Reader
from tests.sphinxext.project import ROOT, Project, fence

ABC_SHA256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"


def project(folder, conf=""):
    """A site that holds only the playground."""
    settings = [
        "extensions.append('docs._ext.playground')",
        "html_theme = 'furo'",
        f"html_favicon = {str(ROOT / 'docs/_static/logo.svg')!r}",
    ]
    pages = {"index.md": f"# Playground\n\n{fence('{playground}', FIRST)}"}
    return Project(folder, pages, "\n".join([*settings, conf]))


def pin(code):
    return runtime.Pin("file.tgz", ABC_SHA256, "client", (sys.executable, "-c", code))


def test_a_download_with_the_pinned_checksum_is_taken(tmp_path):
    assert runtime.download(pin("open('file.tgz', 'w').write('abc')"), tmp_path).read_text() == "abc"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("open('file.tgz', 'w').write('abd')", "file.tgz does not have its pinned checksum"),
        ("raise SystemExit(1)", "client could not download file.tgz"),
        ("pass", "client could not download file.tgz"),
    ],
)
def test_a_bad_download_is_named_and_leaves_no_runtime(tmp_path, monkeypatch, code, cause):
    monkeypatch.setattr(runtime, "PYODIDE", pin(code))
    with pytest.raises(runtime.Unavailable, match=cause):
        runtime.fetch(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [".gitignore"]


def test_the_worker_gets_the_package_as_it_stands(tmp_path, monkeypatch):
    (tmp_path / "cache" / runtime.FOLDER).mkdir(parents=True)
    (tmp_path / "out").mkdir()
    package = Path(shutil.copytree(assets.PACKAGE, tmp_path / "scatter_ref"))
    monkeypatch.setattr(assets, "PACKAGE", package)
    before, again = (assets.write_worker_files(tmp_path / "out", tmp_path / "cache") for _ in range(2))
    (package / "new.py").write_text("fresh = True")
    after = assets.write_worker_files(tmp_path / "out", tmp_path / "cache")
    assert before["package"] == again["package"] != after["package"]
    shipped = zipfile.ZipFile(io.BytesIO((tmp_path / "out/scatter_ref.zip").read_bytes()))
    assert shipped.read("scatter_ref/new.py") == b"fresh = True"


@pytest.fixture(scope="module")
def without_npm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("no-npm")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folder))
        return project(folder, f"playground_cache = {str(folder / 'cache')!r}").build("html", "-W")


def test_without_npm_the_build_passes(without_npm):
    assert (without_npm.status, without_npm.warnings) == (0, [])


def test_without_npm_the_page_shows_its_example_and_says_how_to_enable_it(without_npm, serve, visit):
    reader = Reader(visit(f"{serve(without_npm.out)}index.html")).wait()
    expect(reader.status).to_contain_text("npm is not installed. To enable it, run make html")
    expect(reader.figure).to_be_visible()


def test_a_page_opened_from_a_file_says_that_it_needs_a_server(without_npm, chromium):
    with chromium.new_context() as context:
        reader = Reader(context.new_page())
        reader.page.goto((without_npm.out / "index.html").as_uri())
        expect(reader.status).to_contain_text("Run make serve")


def test_a_builder_without_scripts_gets_the_first_example_alone(tmp_path):
    built = project(tmp_path, "version = copyright = '1'").build("epub")
    assert "<img" in built.text("index.xhtml") and "<textarea" not in built.text("index.xhtml")
    assert not (built.out / "_static/playground").exists()
