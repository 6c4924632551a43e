"""`scatter-ref legends`."""

import argparse
import sys
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from ..catalog import OPS, find
from ..draw import Figure
from ..illustrating.docstrings import Illustration, docstrings_in, illustrate, stop_workers, summary
from ..illustrating.legends import (
    FORMATS,
    Legend,
    fault_of,
    legend_of,
    legends_in,
    orphans,
    record,
    recorded,
    removed,
    source_name,
)
from ..words.numbers import counted
from ..words.wording import LANGUAGES
from ._shared import FAILED_CHECK, SUCCESS, Subparsers, UsageError, bad_usage, protect


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "legends",
        help="draw or check the API legends",
        description="Draw the legends of the ops, of a Python file or of a module's docstrings into files.",
    )
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="such as paddle.scatter, a key of LEGENDS, or with --module a pattern (default: all)",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--from",
        dest="file",
        type=Path,
        metavar="FILE.py",
        help='run this file, and draw its LEGENDS = {"name": sr.explain(...)} in place of the ops',
    )
    source.add_argument(
        "--module", help="run the examples in this module's docstrings, and draw a call from each"
    )
    parser.add_argument("--setup", default="", metavar="CODE", help="Python to run before those examples")
    parser.add_argument(
        "--out", type=Path, default=Path("figures"), metavar="DIR", help="the folder (default: figures)"
    )
    parser.add_argument("--format", type=str.lower, choices=FORMATS, default="svg", help="(default: svg)")
    parser.add_argument("--lang", choices=LANGUAGES, help="zh is Simplified Chinese (default: en)")
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if an SVG legend is not up to date"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    folder, names, file = arguments.out, arguments.names, arguments.file
    if arguments.check and arguments.format != "svg":
        raise UsageError("--check compares SVG legends only")
    if arguments.setup and not arguments.module:
        raise UsageError("--setup is for the examples of a --module")
    if folder.is_file():
        raise UsageError(f"{folder} is a file, but --out takes a folder")
    with bad_usage():
        recorded(folder)
    legends: Mapping[str, Legend]
    lang = arguments.lang or "en"
    if arguments.module:
        legends = _docstring_legends(arguments.module, names, arguments.setup, lang)
    elif file:
        legends = _own_legends(file, names, arguments.lang)
    else:
        legends = {op.name: legend_of(op, lang) for op in map(find, names or OPS)}
    for name in legends:
        protect(folder / f"{name}.{arguments.format}", [file])
    source = source_name(file, folder) if file else arguments.module
    if not arguments.check:
        return _write(legends, folder, arguments.format, source)
    if source:
        # With a module, the names may be patterns.
        gone = [path for path in removed(folder, source, legends) if _is_chosen(path.stem, names)]
        strays = [f"{path} is no longer a legend of {file or source}" for path in gone]
    else:
        strays = [] if names else [f"{path} does not belong to any op" for path in orphans(folder)]
    return _check(legends, folder, strays)


def _is_chosen(name: str, patterns: list[str]) -> bool:
    return not patterns or any(fnmatchcase(name, pattern) for pattern in patterns)


def _docstring_legends(module: str, patterns: list[str], setup: str, lang: str) -> dict[str, Illustration]:
    from tqdm import tqdm

    # As under `python -m`, a package in the current folder can be imported.
    sys.path.insert(0, "")
    try:
        with bad_usage():
            docstrings = docstrings_in(module, setup)
        for pattern in patterns:
            if not any(fnmatchcase(each.name, pattern) for each in docstrings):
                raise UsageError(f"nothing in {module} matches {pattern!r}; give a whole name, or {module}.*")
        chosen = [each for each in docstrings if _is_chosen(each.name, patterns)]
        results = {
            each.name: illustrate(each, lang=lang).result
            for each in tqdm(chosen, "Running", unit="docstring")
        }
    finally:
        stop_workers()
        sys.path.remove("")
    print(summary({name: why for name, why in results.items() if isinstance(why, str)}, len(results)))
    legends = {name: drawn for name, drawn in results.items() if isinstance(drawn, Illustration)}
    if not legends:
        raise UsageError(f"no docstring of {module} could be illustrated")
    return legends


def _own_legends(file: Path, names: list[str], lang: str | None) -> dict[str, Figure]:
    with bad_usage():
        legends = legends_in(file, lang)
    for name in names:
        if name not in legends:
            raise UsageError(f"{file} has no legend {name!r}, only {', '.join(legends)}")
    return {name: legends[name] for name in names or legends}


def _write(legends: Mapping[str, Legend], folder: Path, format: str, source: str | None) -> int:
    from tqdm import tqdm

    # All are drawn first, so that a failure leaves the folder as it was.
    with bad_usage():
        files = {
            name: each.to_bytes(format) for name, each in tqdm(legends.items(), "Drawing", unit="legend")
        }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / f"{name}.{format}").write_bytes(content)
    if source:
        record(folder, source, [f"{name}.{format}" for name in files])
    print(f"Wrote {counted(len(legends), 'legend')} to {folder}")
    return SUCCESS


def _check(legends: Mapping[str, Legend], folder: Path, strays: list[str]) -> int:
    from tqdm import tqdm

    if not folder.is_dir():
        raise UsageError(f"there is no folder {folder}; name the legends' folder with --out")
    paths = {folder / f"{name}.svg": legend for name, legend in legends.items()}
    checked = tqdm(paths.items(), "Checking", unit="legend", leave=False, disable=None)
    faults = [f"{path} {fault}" for path, legend in checked if (fault := fault_of(path, legend))]
    if faults:
        faults.append("Run the same command without --check to redraw.")
    faults += [f"{stray}; delete it" for stray in strays]
    if faults:
        print(*faults, sep="\n", file=sys.stderr)
        return FAILED_CHECK
    print(f"Checked {counted(len(legends), 'legend')} in {folder}: up to date")
    return SUCCESS
