"""What the subcommands share: exit statuses, and the arguments that supply a call."""

import argparse
import keyword
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TypeAlias

from ..calltext import CallTextError, read
from ..calltext.limits import MAX_CHARACTERS
from ..catalog import FRAMEWORKS
from ..catalog.call import Call
from ..core.array_files import read_arrays
from ..core.arrays import Array

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

SUCCESS, FAILED_CHECK, BAD_USAGE, REFUSED = 0, 1, 2, 3
# As sysexits.h numbers an internal error, and as a shell reports SIGINT and SIGPIPE.
OUR_FAULT, INTERRUPTED, READER_LEFT = 70, 130, 141
EXIT_STATUSES = (
    "Exit status: 0 success, 1 a failed check, 2 bad usage or input, 3 the op refuses the call, "
    "70 a bug in scatter-ref, 130 interrupted, 141 the output pipe was closed."
)


class UsageError(Exception):
    """Bad arguments or input. `main` prints the message and returns `BAD_USAGE`."""


def add_text_arguments(parser: argparse.ArgumentParser, name: str) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", metavar=name, help="call text, or - for standard input")
    source.add_argument("--file", type=Path, help="read the call text from this UTF-8 file")
    parser.add_argument(
        "--load",
        action="append",
        default=[],
        metavar="FILE.npz|NAME=FILE.npy",
        help="make saved arrays available by name; may be repeated",
    )


def add_call_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that `read_calls` reads."""
    add_text_arguments(parser, "CALL")
    parser.add_argument(
        "--framework",
        choices=FRAMEWORKS,
        help="the framework of a method such as x.scatter(...), if the text does not show it",
    )


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FIGURE", help="also draw it, as .svg, .png, .pdf or .gif"
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


@contextmanager
def bad_usage() -> Iterator[None]:
    """Report the `ValueError` of a function that checks its own arguments, such as `save`."""
    try:
        yield
    except ValueError as error:
        raise UsageError(str(error)) from None


def read_calls(arguments: argparse.Namespace, arrays: dict[str, Array] | None = None) -> list[Call]:
    """`arrays` are those of `--load`, for a caller that has loaded them already."""
    text = read_text(arguments)
    arrays = load_arrays(arguments.load) if arrays is None else arrays
    try:
        calls, notices = read(text, framework=arguments.framework, arrays=arrays)
    except CallTextError as error:
        if "\n" not in text and text.endswith((".py", ".txt")):
            raise UsageError(f"to read call text from a file, write --file {text}") from None
        raise UsageError(f"{error}{_pointer(text, error)}") from None
    for notice in notices:
        print(f"note: {notice}", file=sys.stderr)
    return calls


def protect(output: Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Refuse an output that is one of the inputs, under any name. An input may be a word that is no file."""
    if output is None:
        return
    for given in filter(None, inputs):
        with suppress(OSError, ValueError):
            if output.resolve() == Path(given).resolve() or output.samefile(given):
                raise UsageError(f"the output would overwrite {given}; give it another name")


def protect_inputs(arguments: argparse.Namespace, *others: str) -> None:
    """Those of `add_text_arguments`, from `--output`. Standard input may come from a file too."""
    stdin = "/dev/stdin" if arguments.text == "-" else None
    protect(arguments.output, [arguments.file, *loaded_files(arguments.load), stdin, *others])


def loaded_files(specifications: list[str]) -> list[str]:
    return [each if Path(each).exists() else each.split("=", 1)[-1] for each in specifications]


def load_arrays(specifications: list[str]) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for specification, path in zip(specifications, loaded_files(specifications), strict=True):
        name, named = specification.partition("=")[0], path != specification
        loaded = load_file(path)
        if named and (not name.isidentifier() or keyword.iskeyword(name)):
            raise UsageError(f"{name!r} cannot be a name in call text")
        if isinstance(loaded, dict) and named:
            raise UsageError(f"the arrays in {path} have names already; write --load {path}")
        if not isinstance(loaded, dict) and not named:
            raise UsageError(f"the array in {specification} needs a name; write --load NAME={specification}")
        loaded = loaded if isinstance(loaded, dict) else {name: loaded}
        if twice := loaded.keys() & arrays.keys():
            raise UsageError(f"{min(twice)} is loaded twice")
        arrays |= loaded
    return arrays


def load_file(path: str) -> Array | dict[str, Array]:
    """Read a .npy or .npz file. Pickles are never loaded."""
    with open(path, "rb") as file, bad_usage():
        return read_arrays(file, path)


def read_text(arguments: argparse.Namespace) -> str:
    if arguments.file is None and arguments.text != "-":
        return arguments.text
    if arguments.file is None and sys.stdin is None:
        raise UsageError("standard input is closed")
    try:
        with arguments.file.open(encoding="utf-8") if arguments.file else nullcontext(sys.stdin) as file:
            return file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise UsageError(f"{arguments.file or 'standard input'} is not UTF-8 text") from None


def _pointer(text: str, error: CallTextError) -> str:
    """The part of the line at fault, with a mark under the column."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    start = max(error.column - 60, 0)
    shown = "".join(c if c.isprintable() else " " for c in lines[error.line - 1][start : start + 100])
    return f"\n    {shown}\n    {' ' * (error.column - 1 - start)}^" if shown.strip() else ""
