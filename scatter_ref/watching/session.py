"""`watch`, and what it gives."""

import os
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from . import hooks
from .excuses import Excuses
from .seen import Seen
from .sites import OPEN, Record
from .summary import Summary
from .table import table

_lock = threading.RLock()
# The first watch to open installs the hooks, and the last to close removes them.
_hooks = ExitStack()


class Watch(Seen):
    """The scatters that ran inside a `with` block. Print it, save it, or let a notebook draw it."""

    def __init__(
        self, check_all: bool = False, sees_numpy: bool = False, excuses: Excuses | None = None
    ) -> None:
        super().__init__(Record(check_all, excuses or Excuses(Path.cwd())), sees_numpy)

    def __enter__(self) -> Self:
        with _lock:
            if self._record in OPEN:
                raise RuntimeError("This watch is open already.")
            if not OPEN:
                # A forked child still has its parent's hooks.
                _hooks.close()
                _hooks.enter_context(hooks.installed(hooks.HOOKS))
            OPEN.append(self._record)
        return self

    def __exit__(self, *exception: object) -> None:
        with _lock:
            # In a forked child it is closed already.
            if self._record not in OPEN:
                return
            try:
                hooks.name_foreign_kernels()
                if len(OPEN) == 1:
                    _hooks.close()
            finally:
                OPEN.remove(self._record)

    def save(self, path: str | os.PathLike[str], *, playground: str = "") -> None:
        """Write a self-contained .html page, or a .json file. `playground` is the address for links."""
        from .page import page
        from .stored import stored

        path = Path(path)
        suffix = path.suffix.lower()
        if suffix not in (".html", ".htm", ".json"):
            raise ValueError(f"The file's suffix is {path.suffix!r}, not '.html' or '.json'.")
        path.write_text(stored(self) if suffix == ".json" else page(self, playground), encoding="utf-8")

    def __str__(self) -> str:
        return table(Summary(self))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from .page import framed

        return framed(self)


def watch(*, check_all: bool = False) -> Watch:
    """Watch the scatters inside a `with` block.

    The framework's output is checked on each site's first calls, or with `check_all` on every call. It raises
    `RuntimeError` if a framework's hooks cannot be installed.
    """
    return Watch(check_all)
