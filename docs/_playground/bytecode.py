"""Compile the worker's Python in the build, or a browser would spend most of its start on that.

Bytecode belongs to one version of Python, so the playground's own Pyodide makes it, under Node.
"""

import hashlib
import io
import subprocess
import tempfile
import zipfile
from pathlib import Path

_SCRIPT = Path(__file__).with_name("compile.mjs")
# Type stubs, and what C extensions are built with.
_NEVER_LOADED = (".pyi", ".pxd", ".h", ".a")
_PATIENCE = 600


class NotCompiled(Exception):
    """Why there is no bytecode."""


class Compiler:
    """Turns a zip file of modules into one of bytecode, and keeps the latest of each name."""

    def __init__(self, pyodide: Path, stdlib: Path) -> None:
        self.pyodide, self.stdlib = pyodide, stdlib
        self.cache = pyodide.with_name("bytecode")

    def compiled(self, name: str, sources: bytes, optimize: int) -> Path:
        """`optimize` is as for `compile`: 2 drops assertions and docstrings."""
        recipe = (
            f"{self.pyodide.name} {optimize}".encode() + _SCRIPT.read_bytes() + Path(__file__).read_bytes()
        )
        kept = self.cache / f"{name}-{hashlib.sha256(recipe + sources).hexdigest()[:16]}.zip"
        if kept.exists():
            return kept
        try:
            self.cache.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.cache) as scratch:
                # A build beside this one must never see half a file.
                whole = Path(scratch, kept.name)
                whole.write_bytes(self._compile(sources, Path(scratch, name), optimize))
                whole.replace(kept)
            for stale in set(self.cache.glob(f"{name}-*.zip")) - {kept}:
                stale.unlink(missing_ok=True)
        except (OSError, subprocess.SubprocessError) as error:
            raise NotCompiled(f"Node could not compile {name} ({_cause(error)})") from error
        return kept

    def _compile(self, sources: bytes, folder: Path, optimize: int) -> bytes:
        with zipfile.ZipFile(io.BytesIO(sources)) as archive:
            names = [name for name in archive.namelist() if _is_loaded(name)]
            archive.extractall(folder, names)
        command = ["node", _SCRIPT, self.pyodide, self.stdlib, folder, str(optimize)]
        subprocess.run(command, capture_output=True, check=True, timeout=_PATIENCE, text=True)
        names = [f"{name}c" if name.endswith(".py") else name for name in names]
        return zipped({name: folder / name for name in names})


def _is_loaded(name: str) -> bool:
    return "/tests/" not in name and not name.endswith(("/", *_NEVER_LOADED))


def _cause(error: Exception) -> str:
    said = f"{getattr(error, 'stdout', '')}\n{getattr(error, 'stderr', '')}"
    return next((line for line in reversed(said.splitlines()) if "Error: " in line), str(error))[:200]


def zipped(files: dict[str, Path]) -> bytes:
    """Equal files give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, path in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
