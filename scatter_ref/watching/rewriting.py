"""Rewrite the user's own modules as they are imported, so that NumPy's statements pass through our hooks.

NumPy has no place for a hook of its own. Line numbers and the order of evaluation stay as they were, and
nothing is written to `__pycache__`.
"""

import ast
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

import numpy as np

from .places import Line, Place, owner
from .sites import miss

HOOKS = "__scatter_ref__"
_FUNCTIONS = ("at", "put", "put_along_axis")


class _Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self.is_changed = False

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store) and _may_be_advanced(node.slice):
            node.value = self._through("stored", node.value)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        target, node.value = node.target, self.visit(node.value)
        self.generic_visit(target)
        if isinstance(target, ast.Subscript) and _may_be_advanced(target.slice):
            hook = "augmented" if isinstance(node.op, ast.Add | ast.Sub) else "stored"
            target.value = self._through(hook, target.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "attr", getattr(node.func, "id", None)) in _FUNCTIONS:
            node.func = self._through("called", node.func)
        return node

    def _through(self, hook: str, value: ast.expr) -> ast.expr:
        self.is_changed = True
        function = ast.Attribute(ast.Name(HOOKS, ast.Load()), hook, ast.Load())
        return ast.copy_location(ast.Call(function, [value], []), value)


def _may_be_advanced(index: ast.expr) -> bool:
    parts = index.elts if isinstance(index, ast.Tuple) else [index]
    return not all(isinstance(part, ast.Constant | ast.Slice) for part in parts)


def _imports(tree: ast.Module, package: str) -> bool:
    names = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    return any(name.partition(".")[0] == package for name in names)


def rewritten(source: bytes, file: str) -> CodeType:
    tree = compile(source, file, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    assert isinstance(tree, ast.Module)
    rewriter = _Rewriter()
    if _imports(tree, "numba"):
        # Numba compiles bytecode, and could not compile our hooks.
        miss("NumPy's calls in a module that imports numba", Place(Line(file, 0)))
    else:
        rewriter.visit(tree)
    if rewriter.is_changed:
        first = int(ast.get_docstring(tree) is not None)
        while getattr(tree.body[first], "module", None) == "__future__":
            first += 1
        hooks = ast.Import([ast.alias(f"{__package__}.numpy", HOOKS)])
        tree.body.insert(first, ast.copy_location(hooks, tree.body[first]))
    return compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)


class RewritingLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return rewritten(self.get_data(self.path), self.path)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # The finders behind this one include those of editable installs.
        behind = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in behind)), None)
        if spec and type(spec.loader) is SourceFileLoader and owner(spec.loader.path) == "user":
            spec.loader = RewritingLoader(name, spec.loader.path)
        return spec


@contextmanager
def rewriting() -> Iterator[None]:
    finder, before = _Finder(), set(sys.modules)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        _name_other_loaders([module for name, module in list(sys.modules.items()) if name not in before])


def _name_other_loaders(modules: Sequence[ModuleType]) -> None:
    """pytest, for one, loads test modules itself."""
    for names in (vars(module) for module in modules if type(module) is ModuleType):
        file, loader = str(names.get("__file__")), names.get("__loader__")
        is_skipped = file.endswith(".py") and owner(file) == "user" and type(loader) is not RewritingLoader
        if is_skipped and any(value is np for value in list(names.values())):
            miss("NumPy's calls in a module that another tool loaded", Place(Line(file, 0)))
