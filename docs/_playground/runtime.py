"""Fetch Python and NumPy for the browser, once: python -m docs._playground.runtime"""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(__file__).parents[2] / ".cache" / "playground"
_PATIENCE = 300


class Unavailable(Exception):
    """Why the runtime could not be fetched."""


@dataclass(frozen=True)
class Pin:
    """A file that `command` leaves in its working folder."""

    file: str
    sha256: str
    client: str
    command: tuple[str, ...]


PYODIDE_VERSION, NUMPY_VERSION = "314.0.8", "2.6.0rc1"
PYODIDE = Pin(
    f"pyodide-{PYODIDE_VERSION}.tgz",
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    "npm",
    ("npm", "pack", "--fetch-retries=0", "--ignore-scripts", f"pyodide@{PYODIDE_VERSION}"),
)
NUMPY = Pin(
    f"numpy-{NUMPY_VERSION}-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "e716de8a724cf127b8a0accf200d13cc1f985021dfa99894085ea60c16755da8",
    "pip",
    (
        *(sys.executable, "-m", "pip", "download", "--retries=0", "--no-deps", "--only-binary=:all:"),
        *("--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32", f"numpy=={NUMPY_VERSION}"),
    ),
)
INTERPRETER = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
STDLIB = "python_stdlib.zip"
# The versions in the name let a browser keep the files for ever.
FOLDER = f"pyodide-{PYODIDE_VERSION}-numpy-{NUMPY_VERSION}"


def fetch(cache: Path = CACHE) -> Path:
    """The folder of files that the worker loads. It exists only when all of them have been checked."""
    folder = cache / FOLDER
    if folder.is_dir():
        return folder
    try:
        cache.mkdir(parents=True, exist_ok=True)
        (cache / ".gitignore").write_text("*\n")
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            _assemble(Path(scratch)).rename(folder)
    except OSError as error:
        # A build beside this one may have finished first.
        if not folder.is_dir():
            raise Unavailable(f"its cache cannot be written ({error.strerror})") from error
    return folder


def _assemble(scratch: Path) -> Path:
    with tarfile.open(download(PYODIDE, scratch)) as archive:
        archive.extractall(
            scratch, [archive.getmember(f"package/{n}") for n in (*INTERPRETER, STDLIB)], filter="data"
        )
    download(NUMPY, scratch).rename(scratch / "package" / NUMPY.file)
    return scratch / "package"


def download(pin: Pin, folder: Path) -> Path:
    program = shutil.which(pin.command[0])
    if program is None:
        raise Unavailable(f"{pin.client} is not installed")
    try:
        subprocess.run(
            [program, *pin.command[1:]], cwd=folder, capture_output=True, check=True, timeout=_PATIENCE
        )
        digest = hashlib.sha256((folder / pin.file).read_bytes()).hexdigest()
    except (subprocess.SubprocessError, FileNotFoundError) as error:
        raise Unavailable(f"{pin.client} could not download {pin.file}") from error
    if digest != pin.sha256:
        raise Unavailable(f"{pin.file} does not have its pinned checksum")
    return folder / pin.file


if __name__ == "__main__":
    try:
        print(fetch())
    except Unavailable as error:
        said = getattr(error.__cause__, "stderr", None) or b""
        sys.exit(f"{said.decode(errors='replace')}The playground's runtime is missing: {error}.")
