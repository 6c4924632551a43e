"""Cases on disk: manifest.json and one .npz for each case. docs/howto/cases.md defines the format."""

import hashlib
import io
import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...calltext import CallTextError, parse
from ...core.array_files import read_arrays
from ...core.arrays import Array
from ...core.literals import spell
from ...core.version import __version__
from ..case import Case
from ..valid_call import ValidCall
from . import file_set

FORMAT = "scatter-ref-cases"
VERSION = 1
MANIFEST = "manifest.json"
PRODUCER = "scatter-ref"


def write(
    cases: Sequence[Case],
    directory: Path,
    seed: int,
    edges: bool,
    beside: Mapping[str, bytes] | None = None,
    supported: Mapping[str, Any] | None = None,
) -> None:
    """Replace one op's cases, with the files `beside` them, as a whole. Any other file is left alone."""
    op, path = cases[0].op, directory / MANIFEST
    file_set.settle(directory, MANIFEST)
    old = _read_manifest(path) if path.exists() else {"op": op, "cases": []}
    if old["op"] != op:
        raise ValueError(f"{directory} holds the cases of {old['op']}; give each op a directory of its own")
    packed = [_packed(case) for case in cases]
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"{PRODUCER} {__version__}",
        "op": op,
        "seed": seed,
        "edges": edges,
        **({"supported": supported} if supported else {}),
        "cases": [entry for entry, _ in packed],
    }
    files = {entry["file"]: content for entry, content in packed}
    files[MANIFEST] = (json.dumps(manifest, indent=2, allow_nan=False) + "\n").encode()
    ours = {MANIFEST, *(own.relative_to(directory).as_posix() for own in _our_files(directory, old))}
    file_set.replace(directory, {**files, **(beside or {})}, ours, MANIFEST)


def load(directory: str | os.PathLike[str]) -> list[Case]:
    """Read the cases that `scatter-ref cases` wrote. A damaged or mixed set is a `ValueError`."""
    path = file_set.whereabouts(Path(directory), MANIFEST)
    cases = []
    for entry in _read_manifest(path)["cases"]:
        file = file_set.whereabouts(Path(directory), Path(entry["file"]).name)
        content = file.read_bytes()
        arrays = read_arrays(io.BytesIO(content), file)
        if not isinstance(arrays, dict) or entry.get("sha256") not in (None, _checksum(content)):
            raise ValueError(f"{file} is not the file that {path} lists; write the cases again")
        try:
            calls = parse(entry["call"], arrays=arrays)
        except CallTextError as error:
            raise ValueError(f"{path} has a call that cannot be read with {file} ({error})") from None
        cases.append(Case(entry["name"], tuple(entry["catches"]), calls[-1]))
    return cases


def _read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not JSON ({error})") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT or "op" not in manifest:
        raise ValueError(f"{path} is not a manifest of scatter-ref cases")
    if manifest.get("version") != VERSION:
        raise ValueError(
            f"{path} has version {manifest.get('version')}, and this release reads version {VERSION}"
        )
    if not isinstance(manifest.get("cases"), list) or not all(map(_is_entry, manifest["cases"])):
        raise ValueError(f"{path} has a case with a missing or malformed field")
    return manifest


def _is_entry(entry: object) -> bool:
    match entry:
        case {"name": str(), "file": str(), "call": str(), "catches": list()}:
            return True
    return False


def _our_files(directory: Path, manifest: Mapping[str, Any]) -> Iterator[Path]:
    """Those of the listed cases. A name is only compared, so it cannot lead out of the directory."""
    listed = {entry["name"] for entry in manifest["cases"]}
    yield from (path for path in directory.glob("*.npz") if path.is_file() and path.stem in listed)
    for test in directory.glob("onnx/test_*"):
        if test.name.removeprefix("test_") in listed:
            for pattern in ("model.onnx", "test_data_set_0/input_[0-9].pb", "test_data_set_0/output_0.pb"):
                yield from test.glob(pattern)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _packed(case: Case) -> tuple[dict[str, Any], bytes]:
    """A case's entry in the manifest, and its file."""
    arrays: dict[str, Any] = {}
    texts, described = {}, {}
    for name, value in case.arguments.items():
        texts[name], described[name] = _store(name, value, arrays)
    parts = [
        *(texts[name] for name in case.call.positional),
        *(f"{name}={texts[name]}" for name in case.kwargs),
    ]
    trace, file = ValidCall.of(case.call).trace, io.BytesIO()
    unpromised = trace.unpromised.reshape(trace.plan.result_shape)
    np.savez(file, **arrays, expected=case.expected, unpromised=unpromised)
    entry = {
        "name": case.name,
        "file": f"{case.name}.npz",
        "sha256": _checksum(file.getvalue()),
        "call": f"{case.op}({', '.join(parts)})",
        "arguments": described,
        "catches": list(case.catches),
    }
    return entry, file.getvalue()


def _store(name: str, value: Any, arrays: dict[str, Array]) -> tuple[str, Any]:
    """Move a value's arrays into `arrays`, and give what is left as call text and as JSON."""
    if isinstance(value, np.ndarray | np.generic):
        arrays[name] = np.asarray(value, order="C")
        return name if isinstance(value, np.ndarray) else f"{name}[()]", {"array": name}
    if type(value) in (list, tuple):
        parts = [_store(f"{name}_{n}", item, arrays) for n, item in enumerate(value)]
        text, items = ", ".join(text for text, _ in parts), [item for _, item in parts]
        if isinstance(value, list):
            return f"[{text}]", items
        return f"({text}{',' * (len(items) == 1)})", {"tuple": items}
    if isinstance(value, tuple):
        return " ".join(spell(value).split()), {"dimension_numbers": value._asdict()}  # type: ignore[attr-defined]
    if isinstance(value, slice):
        return spell(value), {"slice": [value.start, value.stop, value.step]}
    if value is ... or isinstance(value, complex) or (isinstance(value, float) and not math.isfinite(value)):
        return spell(value), {"text": spell(value)}
    return spell(value), value
