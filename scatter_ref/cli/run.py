"""`scatter-ref run`."""

import argparse
import contextlib
import importlib.util
import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ._shared import (
    BAD_USAGE,
    FAILED_CHECK,
    SUCCESS,
    Subparsers,
    UsageError,
    bad_usage,
    load_arrays,
    loaded_files,
    protect,
)

if TYPE_CHECKING:
    from ..watching import Watch

# The variables in which launchers give a process its rank, and the number of ranks.
_RANKS = {
    "RANK": "WORLD_SIZE",
    "PADDLE_TRAINER_ID": "PADDLE_TRAINERS_NUM",
    "OMPI_COMM_WORLD_RANK": "OMPI_COMM_WORLD_SIZE",
    "PMI_RANK": "PMI_SIZE",
    "SLURM_PROCID": "SLURM_STEP_NUM_TASKS",
}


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
    parser.add_argument(
        "--strict",
        action="store_true",
        help="exit with status 1 if there is a finding, or if something that may scatter was not examined",
    )
    parser.add_argument(
        "--eager",
        action="store_true",
        help="turn off torch.compile, tf.function and paddle.jit.to_static, to see inside them",
    )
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
    from ..watching import Watch, hooks
    from ..watching.ending import before_sudden_end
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
    report = _Report(arguments, [program, *rest, *(word.partition("=")[2] for word in rest)])
    with bad_usage():
        seen, status = Watch(arguments.check_all, sees_numpy=True), SUCCESS
    if not is_model:
        report.remove_old_files()
    try:
        with (
            hooks.installed(hooks.NUMPY),
            hooks.installed(hooks.EAGER if arguments.eager else {}),
            before_sudden_end(lambda status: report.finish(seen, status)),
            seen,
        ):
            if is_model:
                status = _run_model(Path(program), arguments.load)
            else:
                status = run_program(program, rest, arguments.is_module)
    except hooks.CannotWatch as error:
        print(error, file=report.errors)
        status = status or BAD_USAGE
    return report.finish(seen, status)


class _Report:
    """Made before the program, which may change directory or replace the streams, and may run for hours."""

    def __init__(self, arguments: argparse.Namespace, programs_words: list[str]) -> None:
        self.arguments = arguments
        self.errors, self.process, self.folder = sys.stderr or io.StringIO(), os.getpid(), Path.cwd()
        given = ((os.environ.get(rank, ""), os.environ.get(size, "1")) for rank, size in _RANKS.items())
        self.rank = next((rank for rank, size in given if rank.isdigit() and size != "1"), None)
        self.page, self.data = (path and self._writable(path) for path in (arguments.output, arguments.json))
        protect(self.page, [*programs_words, *loaded_files(arguments.load), self.data])
        protect(self.data, [*programs_words, *loaded_files(arguments.load)])

    def _writable(self, path: Path) -> Path:
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise UsageError(f"{path} cannot be written")
        if path.suffix == ".py":
            raise UsageError(
                f"the report would overwrite {path}; give the report's name, and then the program"
            )
        if self.rank and not _is_stream(path):
            path = path.with_stem(f"{path.stem}.rank{self.rank}")
        return path.absolute()

    def remove_old_files(self) -> None:
        """If the program is killed, the last run's report must not pass for this one's."""
        for path in (self.page, self.data):
            if path and path.is_file() and not _is_stream(path):
                with contextlib.suppress(PermissionError):
                    path.resolve().unlink()

    def finish(self, seen: "Watch", status: int) -> int:
        """Print and write the report, and give the status to exit with."""
        from ..watching.stored import stored

        # A child that the program forked ends here too.
        if os.getpid() != self.process:
            return status
        with contextlib.chdir(self.folder):
            # The program's output comes first, unless it has closed the stream.
            with contextlib.suppress(OSError, ValueError, AttributeError, RuntimeError):
                sys.stdout.flush()
            # In one piece, as several ranks may share the terminal.
            text = f"\nscatter-ref{f' (rank {self.rank})' if self.rank else ''}: {seen}\n"
            with contextlib.suppress(OSError, ValueError):
                print(text, end="", file=self.errors, flush=True)
            try:
                if self.data:
                    self.data.write_text(stored(seen), encoding="utf-8")
                if self.page:
                    seen.save(self.page, playground=self.arguments.playground)
            except Exception as error:
                print(f"scatter-ref run: the report could not be written: {error!r}", file=self.errors)
                return status or BAD_USAGE
        return status or (
            FAILED_CHECK if self.arguments.strict and (seen.findings or seen.unseen) else SUCCESS
        )


def _is_stream(path: Path) -> bool:
    return path.absolute().parts[1] in ("dev", "proc") and path.parent.name in ("dev", "fd")


def _run_model(path: Path, loads: list[str]) -> int:
    from ..watching.examining import error_text
    from ..watching.onnx import BadModel, run_model

    if missing := [name for name in ("onnx", "onnxruntime") if not importlib.util.find_spec(name)]:
        raise UsageError(
            f"running a model needs {' and '.join(missing)}; run pip install onnx onnxruntime ml_dtypes"
        )
    arrays = load_arrays(loads)
    try:
        run_model(path, arrays)
    except BadModel as error:
        raise UsageError(str(error)) from None
    except Exception as error:
        print(f"scatter-ref run: the model failed: {error_text(error)}", file=sys.stderr)
        return BAD_USAGE
    return SUCCESS
