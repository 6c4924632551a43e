"""Cases on disk: manifest.json and one .npz for each case. docs/howto/cases.md defines the format."""

import json
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__
from ..calltext import parse
from ..calltext.formatting import spell
from ..catalog import OPS
from ..core.arrays import Array
from ..explanation import Explanation
from .case import Case

FORMAT = "scatter-ref-cases"
VERSION = 1
MANIFEST = "manifest.json"


def write(cases: Sequence[Case], directory: Path, seed: int, edges: bool) -> None:
    """Write one op's cases. A directory that holds any other manifest is left alone."""
    op, path = cases[0].op, directory / MANIFEST
    if path.exists() and (other := _read_manifest(path)["op"]) != op:
        raise ValueError(f"{directory} holds the cases of {other}; give each op a directory of its own")
    directory.mkdir(parents=True, exist_ok=True)
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"scatter-ref {__version__}",
        "op": op,
        "seed": seed,
        "edges": edges,
        "cases": [_write_case(case, directory) for case in cases],
    }
    path.write_text(json.dumps(manifest, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def load(directory: str | os.PathLike[str]) -> list[Case]:
    """Read the cases that `scatter-ref cases` wrote."""
    path = Path(directory) / MANIFEST
    cases = []
    try:
        for entry in _read_manifest(path)["cases"]:
            with np.load(path.parent / Path(entry["file"]).name, allow_pickle=False) as arrays:
                (call,) = parse(entry["call"], arrays=arrays)
            cases.append(Case(entry["name"], tuple(entry["catches"]), call))
    except (KeyError, TypeError) as error:
        raise ValueError(f"{path} has a case with a missing or malformed field ({error})") from None
    return cases


def _read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON ({error})") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT or "op" not in manifest:
        raise ValueError(f"{path} is not a manifest of scatter-ref cases")
    if manifest.get("version") != VERSION:
        raise ValueError(
            f"{path} has version {manifest.get('version')}, and this release reads version {VERSION}"
        )
    return manifest


def _write_case(case: Case, directory: Path) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    texts, described = {}, {}
    for name, value in case.arguments.items():
        texts[name], described[name] = _store(name, value, arrays)
    positional = list(OPS[case.op].bind(case.args, case.kwargs).arguments)[: len(case.args)]
    parts = [*(texts[name] for name in positional), *(f"{name}={texts[name]}" for name in case.kwargs)]
    explanation = Explanation(case.call)
    assert explanation.trace is not None
    unpromised = explanation.trace.unpromised.reshape(explanation.result.shape)
    np.savez(directory / f"{case.name}.npz", **arrays, expected=explanation.result, unpromised=unpromised)
    return {
        "name": case.name,
        "file": f"{case.name}.npz",
        "call": f"{case.op}({', '.join(parts)})",
        "arguments": described,
        "catches": list(case.catches),
    }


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
