"""Replace a set of files as one, in a directory that may hold other files too.

The new files are written aside, and one rename makes them the set. They are then moved into place. The index
of the set, which names the others, is away while they move, so no reader finds it beside a mixture. If the
process is killed meanwhile, `whereabouts` still finds each file, and the next `settle` finishes the move.
"""

import contextlib
import json
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

_WRITING, _READY, _STALE = ".scatter-ref-writing", ".scatter-ref-ready", ".stale.json"


def replace(directory: Path, files: Mapping[str, bytes], old: Collection[str], index: str) -> None:
    """Put `files` in the place of the `old` ones. Each is named by its path within `directory`."""
    for name in files:
        _check_free(directory, name, old)
    writing = directory / _WRITING
    stale = json.dumps(sorted(set(old) - files.keys())).encode()
    try:
        shutil.rmtree(writing, ignore_errors=True)
        for name, content in {**files, _STALE: stale}.items():
            (writing / name).parent.mkdir(parents=True, exist_ok=True)
            (writing / name).write_bytes(content)
        writing.rename(directory / _READY)
        settle(directory, index)
    except BaseException:
        shutil.rmtree(writing, ignore_errors=True)
        settle(directory, index)
        raise


def whereabouts(directory: Path, name: str) -> Path:
    """Where a file of the current set is."""
    waiting = directory / _READY / name
    return waiting if waiting.exists() else directory / name


def settle(directory: Path, index: str) -> None:
    """Move a set that is ready into place. It can be stopped and run again at any step."""
    ready = directory / _READY
    if (ready / index).exists():
        (directory / index).unlink(missing_ok=True)
        for name in json.loads((ready / _STALE).read_bytes()):
            _remove(directory, Path(name))
        waiting = [path for path in ready.rglob("*") if path.is_file() and path.name != _STALE]
        for path in sorted(waiting, key=lambda path: path == ready / index):
            place = directory / path.relative_to(ready)
            place.parent.mkdir(parents=True, exist_ok=True)
            path.replace(place)
    shutil.rmtree(ready, ignore_errors=True)


def _check_free(directory: Path, name: str, old: Collection[str]) -> None:
    path = directory / name
    blocking = [folder for folder in path.parents if folder.exists() and not folder.is_dir()]
    if path.is_dir() or (path.exists() and name not in old):
        blocking.append(path)
    if blocking:
        raise ValueError(f"{blocking[0]} is in the way, and scatter-ref did not write it; move it")


def _remove(directory: Path, name: Path) -> None:
    """Delete a file, and the folders that it leaves empty."""
    if name.anchor or ".." in name.parts:
        raise ValueError(f"{directory / _READY / _STALE} names {name}, which is outside {directory}")
    (directory / name).unlink(missing_ok=True)
    for folder in name.parents[:-1]:
        with contextlib.suppress(OSError):
            (directory / folder).rmdir()
