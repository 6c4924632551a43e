"""Install each framework's hooks once the program has imported it, before the watch or in it."""

import importlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

from .examining import error_text
from .sites import miss

# For each module of a framework, the module here and its context manager that holds the hooks.
HOOKS = {
    "torch": ("torch", "hooks"),
    "torch._dynamo": ("dynamo", "hooks"),
    "jax": ("jax", "hooks"),
    "tensorflow": ("tf", "hooks"),
    "paddle": ("paddle", "hooks"),
    "onnxruntime": ("onnx", "runtime_hooks"),
    "onnx.reference": ("onnx", "evaluator_hooks"),
    "multiprocessing.process": ("processes", "multiprocessing_hooks"),
    "subprocess": ("processes", "subprocess_hooks"),
    "os": ("processes", "os_hooks"),
}
NUMPY = {"numpy": ("numpy", "hooks")}
EAGER = {
    "torch._dynamo": ("dynamo", "eagerly"),
    "tensorflow": ("tf", "eagerly"),
    "paddle": ("paddle", "eagerly"),
}
SUPPORTED = "Watching needs PyTorch 2.6 or later, and JAX 0.6 or later."


class CannotWatch(RuntimeError):
    """A framework's hooks could not be installed, so a report without findings would mean nothing."""


class _AfterImport:
    """A finder that leaves the finding to the others, and installs hooks once a framework has loaded."""

    def __init__(self, table: Mapping[str, tuple[str, str]], installed: ExitStack) -> None:
        self._installed, self._waiting = installed, dict(table)
        self.failures: list[str] = []

    def install(self, name: str) -> None:
        if name not in self._waiting or self not in sys.meta_path:
            return
        module, function = self._waiting.pop(name)
        try:
            self._installed.enter_context(
                getattr(importlib.import_module(f".{module}", __package__), function)()
            )
        except Exception as error:
            version = getattr(sys.modules.get(name.partition(".")[0]), "__version__", "")
            self._fail(f"{name} {version}".strip(), f"{error_text(error)}. {SUPPORTED}")

    def _fail(self, name: str, cause: str) -> None:
        self.failures.append(f"scatter-ref cannot watch {name}: {cause}")
        miss(f"any call of {name}, whose hooks could not be installed", detail=cause)

    def check(self) -> None:
        if self.failures:
            raise CannotWatch("\n".join(self.failures))

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._waiting:
            return None
        behind = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in behind)), None)
        if spec is None:
            return None
        loader = spec.loader
        if not isinstance(loader, SourceFileLoader):
            self._fail(name, "it was not imported from source. Import it before the watch begins.")
            return spec
        load = loader.exec_module

        def exec_module(module: ModuleType) -> None:
            vars(loader).pop("exec_module", None)
            load(module)
            self.install(name)

        loader.exec_module = exec_module  # type: ignore[method-assign]
        return spec


@contextmanager
def installed(table: Mapping[str, tuple[str, str]]) -> Iterator[None]:
    """Raise `CannotWatch` at the start, or for a later import at the end, so that the import succeeds."""
    with ExitStack() as stack:
        finder = _AfterImport(table, stack)
        sys.meta_path.insert(0, finder)
        stack.callback(sys.meta_path.remove, finder)
        for name in table:
            if sys.modules.get(name):
                finder.install(name)
        finder.check()
        yield
        finder.check()


def failures() -> list[str]:
    """Why some frameworks are not watched, among those that were imported since the hooks went in."""
    return [
        cause for finder in sys.meta_path if isinstance(finder, _AfterImport) for cause in finder.failures
    ]


def name_foreign_kernels() -> None:
    """No hook reaches them, so any watch may have missed their calls."""
    if "torch_scatter" in sys.modules:
        miss("the kernels of torch_scatter")
