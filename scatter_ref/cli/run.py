"""`scatter-ref run`."""

import argparse
import contextlib
import importlib.util
import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ._shared import BAD_USAGE, FAILED_CHECK, SUCCESS, Subparsers, UsageError, load_arrays

if TYPE_CHECKING:
    from ..watching import Watch


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "run",
        help="run a script or an ONNX model, and report on every scatter in it",
        usage="%(prog)s [options] (SCRIPT | -m MODULE) [ARGS ...]\n"
        "       %(prog)s [options] --load FILE MODEL.onnx",
        description="Run a program on its real framework, and then print each line that scattered, with its "
        "findings, to standard error. The exit status is the program's.",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE.html", help="also write a page with figures"
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the report as JSON")
    parser.add_argument("--strict", action="store_true", help="exit with status 1 if there is a finding")
    parser.add_argument(
        "--check-all", action="store_true", help="check the output of every call, not only a line's first"
    )
    parser.add_argument(
        "--playground", default="", metavar="URL", help="the playground that the page links to"
    )
    parser.add_argument(
        "--load",
        action="append",
        default=[],
        metavar="FILE.npz|NAME=FILE.npy",
        help="the inputs of an ONNX model; may be repeated",
    )
    parser.add_argument("-m", dest="is_module", action="store_true", help="run a module, as python -m does")
    parser.add_argument("program", nargs=argparse.REMAINDER, help="the program, and then its own arguments")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ..watching import Watch
    from ..watching.running import run_program

    words = arguments.program[1:] if arguments.program[:1] == ["--"] else arguments.program
    if not words:
        raise UsageError("name a script, an ONNX model, or with -m a module")
    program, *rest = words
    if not arguments.is_module and not Path(program).is_file():
        raise UsageError(f"there is no file {program}")
    is_model = not arguments.is_module and program.lower().endswith(".onnx")
    if arguments.load and not is_model:
        raise UsageError("--load gives the inputs of an .onnx model; a script loads its own")
    if is_model and rest:
        raise UsageError(f"write {rest[0]} before the model")
    if arguments.output and arguments.output.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"-o writes a page, so {arguments.output} should end in .html")
    # The program may change directory or replace the streams, and hours may pass before a bad path shows.
    page, data = (path and _writable(path, program) for path in (arguments.output, arguments.json))
    errors, process, folder = sys.stderr or io.StringIO(), os.getpid(), Path.cwd()
    with Watch(arguments.check_all, sees_numpy=True) as seen:
        if is_model:
            status = _run_model(Path(program), arguments.load)
        else:
            status = run_program(program, rest, arguments.is_module)
    # A child that the program forked ends here too.
    if os.getpid() != process:
        return status
    with contextlib.chdir(folder):
        # The program's output comes first, unless it has closed the stream.
        with contextlib.suppress(OSError, ValueError, AttributeError):
            sys.stdout.flush()
        print(f"\nscatter-ref: {seen}", file=errors)
        try:
            _write(seen, page, data, arguments.playground)
        except Exception as error:
            print(f"scatter-ref run: the report could not be written: {error!r}", file=errors)
            return status or BAD_USAGE
    return status or (FAILED_CHECK if arguments.strict and seen.findings else SUCCESS)


def _writable(path: Path, program: str) -> Path:
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UsageError(f"{path} cannot be written")
    if path.resolve() == Path(program).resolve() or path.suffix == ".py":
        raise UsageError(f"the report would overwrite {path}; give the report's name, and then the program")
    return path.absolute()


def _write(seen: "Watch", page_file: Path | None, data_file: Path | None, playground: str) -> None:
    from ..watching.stored import stored

    if data_file:
        data_file.write_text(stored(seen), encoding="utf-8")
    if page_file:
        seen.save(page_file, playground=playground)


def _run_model(path: Path, loads: list[str]) -> int:
    from ..watching.examining import error_text
    from ..watching.onnx import BadModel, run_model

    if missing := [name for name in ("onnx", "onnxruntime") if not importlib.util.find_spec(name)]:
        raise UsageError(f"running a model needs {' and '.join(missing)}; install scatter-ref[onnx]")
    arrays = load_arrays(loads)
    try:
        run_model(path, arrays)
    except BadModel as error:
        raise UsageError(str(error)) from None
    except Exception as error:
        print(f"scatter-ref run: the model failed: {error_text(error)}", file=sys.stderr)
        return BAD_USAGE
    return SUCCESS
