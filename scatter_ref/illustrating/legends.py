"""The API legends: one self-contained figure for each op, or for each entry of a project's own file."""

import json
import os
import re
import runpy
import sys
import traceback
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..calltext import parse
from ..catalog import FRAMEWORKS, OPS, Op
from ..draw import Drawable, Figure
from ..explanation import Comparison, Explanation
from .docstrings import Illustration

FORMATS = ("svg", "png", "pdf")
# Which legends in its folder were drawn from which file or module.
RECORD = ".scatter-ref-legends.json"
# What no file's name may hold on one system or another.
_NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]')

Legend = Figure | Illustration


def legend_of(op: Op, lang: str = "en") -> Figure:
    calls = parse(op.text(op.entry.legend))
    return Comparison([Explanation(call) for call in calls]).figure("legend", lang=lang)


def legends_in(file: Path, lang: str | None = None) -> dict[str, Figure]:
    """Run a Python file, and give its `LEGENDS` by file stem. Any fault of the file's is a `ValueError`.

    `lang` is the language of them all, whatever a `.figure(...)` in the file says.
    """
    defined = _run(file).get("LEGENDS")
    if not isinstance(defined, Mapping) or not defined:
        raise ValueError(f'{file} must define a dict such as LEGENDS = {{"roll": sr.explain(np.roll, x, 1)}}')
    figures: dict[str, Figure] = {}
    for stem, value in defined.items():
        where = f"{file}: LEGENDS[{stem!r}]"
        if not isinstance(stem, str) or not stem.strip() or _NOT_IN_A_NAME.search(stem):
            raise ValueError(f"{where}: the key must be a file's name, without a folder or a suffix")
        if stem.casefold() in map(str.casefold, figures):
            raise ValueError(f"{where} differs from another key only in case, as files may not")
        if not isinstance(value, Drawable | Figure):
            raise ValueError(f"{where} has the type {type(value).__name__}; give what sr.explain returns")
        if (error := getattr(value, "error", None)) is not None:
            raise ValueError(f"{where} is refused: {error}")
        figure = value if isinstance(value, Figure) else value.figure("legend")
        figures[stem] = replace(figure, lang=lang or figure.lang)
    return figures


def _run(file: Path) -> dict[str, object]:
    if not file.is_file():
        raise ValueError(f"there is no file {file}")
    # As under `python FILE`, the modules beside it can be imported.
    sys.path.insert(0, folder := str(file.resolve().parent))
    try:
        return runpy.run_path(str(file))
    except (Exception, SystemExit) as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != str(file):
            frames = frames.tb_next
        report = "".join(traceback.format_exception(type(error), error, frames))
        raise ValueError(f"{file} failed:\n{report.rstrip()}") from None
    finally:
        sys.path.remove(folder)


def fault_of(path: Path, legend: Legend) -> str | None:
    """Why `path` is not this legend as SVG, or None if it is."""
    if not path.is_file():
        return "is missing"
    # Git may have changed the line ends.
    stored = path.read_bytes().replace(b"\r\n", b"\n")
    return None if stored == legend.to_bytes("svg") else "differs from what the code draws"


def orphans(folder: Path) -> Iterator[Path]:
    """Files named like the legend of an op that does not exist."""
    for path in sorted(folder.glob("*.*.svg")):
        if path.stem not in OPS and path.stem.partition(".")[0] in FRAMEWORKS:
            yield path


def source_name(file: Path, folder: Path) -> str:
    """What the record of `folder` calls a file of legends, wherever the command is run."""
    return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()


def recorded(folder: Path) -> dict[str, list[str]]:
    """For each source, the files that it drew and that are still there."""
    path = folder / RECORD
    try:
        record = json.loads(path.read_text("utf-8")) if path.exists() else {}
        return {source: [n for n in names if (folder / n).is_file()] for source, names in record.items()}
    except (ValueError, TypeError, AttributeError):
        raise ValueError(f"{path} is damaged; delete it, and draw the legends again") from None


def record(folder: Path, source: str, files: Collection[str]) -> None:
    """A file belongs to the source that drew it last."""
    sources = {each: set(names) - set(files) for each, names in recorded(folder).items()}
    sources[source] = sources.get(source, set()) | set(files)
    listed = {each: sorted(names) for each, names in sorted(sources.items()) if names}
    (folder / RECORD).write_bytes(json.dumps(listed, indent=1, ensure_ascii=False).encode() + b"\n")


def removed(folder: Path, source: str, stems: Collection[str]) -> list[Path]:
    """The files that `source` once drew, and no longer has a legend for."""
    return [folder / name for name in recorded(folder).get(source, ()) if Path(name).stem not in stems]
