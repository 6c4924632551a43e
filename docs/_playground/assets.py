"""The files that the playground's page and its worker load."""

import hashlib
import io
import shutil
import zipfile
from pathlib import Path
from typing import Any

import scatter_ref

from . import runtime

HERE = Path(__file__).parent
STATIC = HERE / "static"
PACKAGE = Path(scatter_ref.__file__).parent
_SCRIPTS = ("link", "address", "engine", "undo", "cells", "modes", "views", "main")


def script(names: tuple[str, ...] = _SCRIPTS) -> str:
    """One closure, because a page opened from a file loads no modules and must still say what is wrong."""
    sources = [PACKAGE / "live/static/dom.js", *(STATIC / f"{name}.js" for name in names)]
    return "\n".join(path.read_text("utf-8") for path in sources)


def write_page_files(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "playground.js").write_text(f'(() => {{\n"use strict";\n{script()}}})();\n', "utf-8")
    shutil.copyfile(STATIC / "playground.css", folder / "playground.css")


def write_worker_files(folder: Path, cache: Path) -> dict[str, Any]:
    """Give what the page must know to start the worker, or raise `runtime.Unavailable`."""
    fetched, served = runtime.fetch(cache), folder / runtime.FOLDER
    for stale in set(folder.glob("pyodide-*")) - {served}:
        shutil.rmtree(stale)
    if _sizes(served) != _sizes(fetched):
        shutil.copytree(fetched, served, dirs_exist_ok=True)
    package = _package()
    # The browser loads modules by itself, so the worker cannot count their bytes.
    counted = [size for name, size in _sizes(served).items() if not name.endswith(".mjs")]
    return {
        "worker": _versioned(folder / "worker.js", (STATIC / "worker.js").read_bytes()),
        "package": _versioned(folder / "scatter_ref.zip", package),
        "pyodide": f"{runtime.FOLDER}/",
        "numpy": f"{runtime.FOLDER}/{runtime.NUMPY.file}",
        "bytes": sum(counted) + len(package),
    }


def _sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in folder.glob("*")}


def _versioned(path: Path, content: bytes) -> str:
    path.write_bytes(content)
    return f"{path.name}?v={hashlib.sha256(content).hexdigest()[:12]}"


def _package() -> bytes:
    """The package and the bridge as they stand in the working tree. Equal sources give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for folder in (PACKAGE, HERE / "bridge"):
            for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.json")]):
                entry = zipfile.ZipInfo(path.relative_to(folder.parent).as_posix())
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
