"""What the user has excused: by a comment on a line, or under [tool.scatter-ref] in pyproject.toml."""

import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from ..core.rules import listed
from ..findings import KINDS
from .places import Line, Location
from .source_files import source_of

UNSEEN = "unseen"
_COMMENT = re.compile(r"#\s*scatter-ref:\s*ignore(?:\s*\[([^\]]*)\]|(?![\w\[-]))")
_EXAMPLE = '{ where = "package/module.py:12", kind = "dropped" } or { unseen = "torch.compile" }'


class BadSettings(ValueError):
    """The settings in pyproject.toml cannot be read."""


class _Rule(NamedTuple):
    where: str = ""
    kind: str = ""
    unseen: str = ""

    def covers(self, lines: list[Line], kind: str, what: str) -> bool:
        if self.where and not any(_is_at(self.where, line) for line in lines):
            return False
        if kind == UNSEEN:
            return bool(self.unseen) and self.unseen in what
        return not self.unseen and self.kind in ("", kind)


class Excuses:
    """The settings are those of the nearest pyproject.toml, from `folder` upwards."""

    def __init__(self, folder: Path) -> None:
        files = (each / "pyproject.toml" for each in (folder, *folder.parents))
        file = next(filter(Path.is_file, files), None)
        try:
            self._rules = _rules(tomllib.loads(file.read_text("utf-8-sig"))) if file else []
        except ValueError as error:
            raise BadSettings(f"in {file}, {error}") from None

    def cover(self, place: Location | None, kind: str, what: str = "") -> bool:
        """`kind` is that of a finding or a note, or UNSEEN for the item `what`."""
        lines = [line for line in (place[:2] if place else ()) if line]
        for line in lines:
            for match in _COMMENT.finditer(source_of(line)[1]):
                if match[1] is None or kind in re.findall(r"[\w-]+", match[1]):
                    return True
        return any(rule.covers(lines, kind, what) for rule in self._rules)


def _is_at(where: str, line: Line) -> bool:
    path, _, number = where.replace("\\", "/").partition(":")
    if number and int(number) != line.line:
        return False
    path = path.removeprefix("./").strip("/")
    if "/" not in path and not path.endswith(".py"):
        path = path.replace(".", "/")
    # From the top of the installed package or of the project, so that no outer folder counts.
    own = Path(str(Line(line.file, 0))).as_posix()
    return f"/{path}/" in f"/{own}/" or f"/{own}".endswith(f"/{path}.py")


def _rules(settings: dict[str, Any]) -> list[_Rule]:
    own = settings.get("tool", {}).get("scatter-ref", {})
    items = own.get("ignore", []) if isinstance(own, dict) and own.keys() <= {"ignore"} else None
    if not isinstance(items, list):
        raise ValueError(f"[tool.scatter-ref] has one setting, ignore, a list of items such as {_EXAMPLE}")
    for item in items:
        is_table = isinstance(item, dict) and item and item.keys() <= set(_Rule._fields)
        if not is_table or not all(value and isinstance(value, str) for value in item.values()):
            raise ValueError(f"the ignore item {item!r} is not of the form {_EXAMPLE}")
        if item.get("kind", KINDS[0]) not in KINDS or {"kind", "unseen"} <= item.keys():
            raise ValueError(
                f"an ignore item has unseen or a kind, which is {listed(KINDS)}, but one is {item!r}"
            )
        if not re.fullmatch(r"[^:]*(:\d+)?", item.get("where", "")):
            raise ValueError(f"where is a package, a file or file:line, not {item['where']!r}")
    return [_Rule(**item) for item in items]
