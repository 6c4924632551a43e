"""Install each framework's hooks once the program has imported it, before the watch or in it."""

import importlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

from .examining import error_text, harmless
from .sites import miss

# For each module of a framework, the context manager here that holds its hooks.
HOOKS = {
    "torch": ("torch", "hooks"),
    "jax": ("jax", "hooks"),
    "tensorflow": ("tf", "hooks"),
    "paddle": ("paddle", "hooks"),
    "onnxruntime": ("onnx", "runtime_hooks"),
    "onnx.reference": ("onnx", "evaluator_hooks"),
    "multiprocessing.process": ("processes", "multiprocessing_hooks"),
    "subprocess": ("processes", "subprocess_hooks"),
}


class _AfterImport:
    """A finder that leaves the finding to the others, and installs hooks once a framework has loaded."""

    def __init__(self, installed: ExitStack) -> None:
        self._installed = installed
        self._waiting = set(HOOKS)

    def install(self, name: str) -> None:
        if name not in self._waiting or self not in sys.meta_path:
            return
        self._waiting.remove(name)
        module, function = HOOKS[name]
        try:
            self._installed.enter_context(
                getattr(importlib.import_module(f".{module}", __package__), function)()
            )
        except Exception as error:
            miss(f"any call of {name}, whose hooks could not be installed", detail=error_text(error))

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._waiting:
            return None
        others = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, others), None)
        if spec is None:
            return None
        loader = spec.loader
        if not isinstance(loader, SourceFileLoader):
            miss(f"any call of {name}, which was not imported from source; import it before watching")
            return spec

        def exec_module(module: ModuleType) -> None:
            del loader.exec_module
            loader.exec_module(module)
            self.install(name)

        loader.exec_module = exec_module  # type: ignore[method-assign]
        return spec


@contextmanager
def installed() -> Iterator[None]:
    with ExitStack() as stack:
        finder = _AfterImport(stack)
        sys.meta_path.insert(0, finder)
        stack.callback(sys.meta_path.remove, finder)
        for name in HOOKS:
            if sys.modules.get(name):
                finder.install(name)
        yield


# What a framework's hooks must do whenever a watch closes, such as waiting for calls that are under way.
ON_CLOSE: list[Callable[[], object]] = []


@contextmanager
def on_close(action: Callable[[], object]) -> Iterator[None]:
    ON_CLOSE.append(action)
    try:
        yield
    finally:
        ON_CLOSE.remove(action)


def settle() -> None:
    for action in ON_CLOSE:
        with harmless(None):
            action()
