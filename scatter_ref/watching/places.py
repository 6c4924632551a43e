"""Where in a program a call is made."""

import contextlib
import dis
import functools
import itertools
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FrameType, TracebackType
from typing import NamedTuple

OURS = f"{Path(__file__).parent.parent}{os.sep}"
# The frames of these packages are passed over, for the line that called them.
FRAMEWORKS = frozenset({"jax", "jaxlib", "numpy", "onnx", "onnxruntime", "paddle", "tensorflow", "torch"})
_PYTHON = (*(f"{sysconfig.get_path(name)}{os.sep}" for name in ("stdlib", "scripts")), "<frozen ")
# The name of a frame of ours that has the file and line of its caller.
STAND_IN = "<watched by scatter-ref>"
_PASSING_ON = (STAND_IN, "__torch_function__", "__torch_dispatch__")
_INSTALLED = ("site-packages", "dist-packages")


class Line(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        """Short enough for a table: from the library's folder, or from the working directory."""
        path = Path(self.file)
        if cuts := [n for n, part in enumerate(path.parts) if part in _INSTALLED]:
            path = Path(*path.parts[cuts[-1] + 1 :])
        else:
            # The file may lie elsewhere, or the program may have removed its working directory.
            with contextlib.suppress(ValueError, OSError):
                path = path.relative_to(Path.cwd())
        return f"{path}:{self.line}" if self.line else str(path)


class Position(NamedTuple):
    """Where the running expression ends. In a notebook or at a prompt, a bare one `is_shown`."""

    line: int | None
    column: int | None
    is_shown: bool


class Location(NamedTuple):
    """The line that makes a call, and for a library's line the user's that led to it.

    `within` tells apart the calls that one line sets off, such as the steps of a backward pass. Of a
    call that `is_autograds`, the user did not choose the index, the dtype or the start.
    """

    at: Line
    caller: Line | None = None
    within: str = ""
    position: Position | None = None
    is_autograds: bool = False

    @property
    def key(self) -> tuple[object, ...]:
        """The calls on one line count together."""
        return self[:3]

    def __str__(self) -> str:
        within = f" ({self.within})" if self.within else ""
        return f"{self.at}{within}" + (f", from {self.caller}" if self.caller else "")


@functools.lru_cache(maxsize=4096)
def owner(file: str) -> str:
    """Whose code a file is: "ours", "library", "python" or "user"."""
    if file.startswith(OURS):
        return "ours"
    if any(folder in file for folder in _INSTALLED):
        return "library"
    return "python" if file.startswith(_PYTHON) else "user"


def stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def hide_our_frames(error: BaseException) -> None:
    """Leave the traceback of an unwatched run. Our frames would also keep the program's arrays alive.

    A bare `raise` after this does not add the caller's frame again.
    """
    kept, entry = [], error.__traceback__
    while entry is not None:
        code = entry.tb_frame.f_code
        # PyTorch's hook hands each call on through `redispatch`.
        if owner(code.co_filename) != "ours" and code.co_name not in (STAND_IN, "redispatch"):
            kept.append(entry)
        entry = entry.tb_next
    error.__traceback__ = None
    for entry in reversed(kept):
        error.__traceback__ = TracebackType(
            error.__traceback__, entry.tb_frame, entry.tb_lasti, entry.tb_lineno
        )


def here(within: str = "", frame: FrameType | None = None) -> Location:
    frame = frame or sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(OURS):
        frame = frame.f_back
    if _is_users(frame):
        line, position = spot(frame)
        return Location(line, None, within, position)
    # A framework's own thread, such as that of a backward pass on a GPU, works for the main one.
    frame = next(filter(is_program, stack(frame)), None) or next(filter(is_program, _main_stack()), None)
    if frame is None:
        return Location(Line("<no source>", 0), None, within)
    user = next(filter(_is_users, stack(frame)), frame)
    line, position = spot(frame)
    return Location(line, None if user is frame else spot(user)[0], within, position)


def _main_stack() -> Iterator[FrameType]:
    return stack(sys._current_frames().get(threading.main_thread().ident or 0))


def is_program(frame: FrameType) -> bool:
    """Whether it is the user's or a library's."""
    code = frame.f_code
    if owner(code.co_filename) not in ("user", "library") or code.co_name in _PASSING_ON:
        return False
    return module_of(frame).partition(".")[0] not in FRAMEWORKS


def _is_users(frame: FrameType) -> bool:
    """Code that a library generates, as torch_geometric does, lies elsewhere but has the library's name."""
    if owner(frame.f_code.co_filename) != "user" or not is_program(frame):
        return False
    package, dot, _ = module_of(frame).partition(".")
    return not (dot and owner(str(getattr(sys.modules.get(package), "__file__", ""))) == "library")


# By the identity of the code, which is slow to hash. Each entry keeps its code, and so that identity, alive.
_spots: dict[tuple[int, int], tuple[Line, Position, CodeType]] = {}


def is_rewritten(code: CodeType) -> bool:
    """Paddle cuts a function into pieces with such names, whose positions are not those of the source."""
    return code.co_name.startswith(("#", "$"))


def spot(frame: FrameType) -> tuple[Line, Position]:
    code = frame.f_code
    if (found := _spots.get((id(code), frame.f_lasti))) is None:
        if len(_spots) > 4096:
            _spots.clear()
        _, line, _, column = next(itertools.islice(code.co_positions(), max(frame.f_lasti, 0) // 2, None))
        steps = dis.get_instructions(code) if code.co_name.startswith("<") else ()
        is_shown = any("PRINT" in step.opname or step.argrepr == "INTRINSIC_PRINT" for step in steps)
        position = Position(line, None if is_rewritten(code) else column, is_shown)
        found = Line(code.co_filename, frame.f_lineno or 0), position, code
        _spots[id(code), frame.f_lasti] = found
    return found[:2]
