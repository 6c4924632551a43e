"""Pass over a statement that cannot be read, and keep in doubt whatever it might change."""

import ast
import difflib
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from .errors import Advice, Notice, Unknown
from .expressions import Evaluator
from .limits import MAX_SKIPPED
from .methods import METHODS
from .spellings import canonical, function_op, method_names, usual_meaning
from .values import BARE, Symbol, Unread

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
# A statement that names one of these may change what every later line means.
_SETTINGS = re.compile(
    r"x64|set_default_(dtype|tensor_type)|numpy_behavior|enable_static|disable_(eager|v2)|set_flags|_promotion"
    r"|^(exec|eval|globals|locals|vars|seterr|errstate|autocast|auto_cast)$",
    re.IGNORECASE,
)
_SCATTERS = re.compile(r"scatter(?!dimension)|segment_|^put|^index_(add|copy|fill|put)|^at$", re.IGNORECASE)
# The frameworks' functions and methods that write into an argument.
_WRITERS = re.compile(
    r".*_|(assign|set|fill|copyto|place|putmask|shuffle|resize|partition|byteswap|increment|apply|minimize"
    r"|load_state|share_|register_|nan_to_num|step|update).*|sort|append|extend|insert|pop|remove|reverse|clear"
)
_WRITING_KEYWORDS = ("out", "output", "inplace", "copy", "overwrite_input")
_READING_BUILTINS = re.compile(
    r"print|len|type|str|repr|format|int|float|bool|list|tuple|dict|set|range|zip|enumerate|sorted|reversed"
    r"|sum|min|max|abs|round|all|any|isinstance|id|display"
)
# These are trusted on an object of any kind.
_READING_METHODS = re.compile(
    r"sum|mean|std|max|min|abs|all|any|norm|pow|sqrt|exp|log|softmax|backward|numel|dim|as_list|format|join"
    r"|block_until_ready|gradient|watch"
)
_DESCRIPTIONS = ("shape", "dtype", "device", "ndim", "size")


def skip(evaluator: Evaluator, statement: ast.stmt, error: Unknown) -> None:
    """Raise `error` if the statement may hold a scatter, or change what any later line means."""
    if len(evaluator.skipped) == MAX_SKIPPED:
        raise ValueError(f"the text exceeds the limit of {MAX_SKIPPED} skipped statements")
    if _loops_by_hand(statement):
        error = Unknown(error.reason, error.remedy, Advice.FIND_THE_CALL).at(error.line, error.column)
    evaluator.skipped.append(error)
    evaluator.recorder.settle()
    names = evaluator.names
    nodes, values = _reach(statement, names)
    definitions = [node for node in nodes if isinstance(node, _DEFINITIONS)]
    bound = set(_bound_names(statement))
    if not isinstance(statement.value if isinstance(statement, ast.Assign) else statement, _DEFINITIONS):
        effects = _Effects(evaluator)
        unread = [node for node in nodes if node not in evaluator.done]
        if any(map(effects.may_scatter, unread)):
            raise error
        if any(map(_is_setting, unread)):
            raise Unknown("this may change a setting for later lines, and only the defaults are supported")
        if any(map(effects.may_write, unread)):
            evaluator.memory.spoil(evaluator.counted(values), statement.lineno)
        bound.update(name for node in nodes if isinstance(node, ast.Global) for name in node.names)
    names.update(dict.fromkeys(bound, Unread(error, values, definitions)))
    last = statement.end_lineno or statement.lineno
    why = error.reason if error.line >= statement.lineno else f"it needs line {error.line}"
    evaluator.notices.append(Notice(statement.lineno, f"skipped, as {why}", last))


def _loops_by_hand(statement: ast.stmt) -> bool:
    """Whether a loop indexes with what it counts, and calls no op that a run could watch."""
    nodes = list(ast.walk(statement))
    ops = method_names()
    called = (_last_name(node.func) for node in nodes if isinstance(node, ast.Call))
    if any(name in ops or _SCATTERS.search(name) for name in called):
        return False
    loops = (node for node in nodes if isinstance(node, ast.For | ast.While))
    counters = {name for loop in loops for name in _bound_names(loop)}
    indices = (part for node in nodes if isinstance(node, ast.Subscript) for part in ast.walk(node.slice))
    return any(isinstance(part, ast.Name) and part.id in counters for part in indices)


def _reach(statement: ast.stmt, names: dict[str, Any]) -> tuple[list[ast.AST], list[Any]]:
    """The code that a statement may run, with that of the functions it names, and the values it can reach."""
    nodes: dict[ast.AST, None] = {}
    values: dict[int, Any] = {}
    described: set[ast.AST] = set()
    waiting: list[ast.AST] = [statement]
    while waiting:
        if (node := waiting.pop()) in nodes:
            continue
        nodes[node] = None
        waiting += ast.iter_child_nodes(node)
        match node:
            case ast.Attribute(value=owner, attr=name, ctx=ast.Load()) if name in _DESCRIPTIONS:
                described.add(owner)
            case ast.Call(func=ast.Name(id="len"), args=[owner]):
                described.add(owner)
            case ast.Assign(targets=targets):
                described.update(targets)
            case ast.Name(id=name) if name in names and node not in described:
                found = names[name]
                held = found.holds if isinstance(found, Unread) else [found]
                values.update((id(value), value) for value in held)
                waiting += found.definitions if isinstance(found, Unread) else ()
    return list(nodes), list(values.values())


def _bound_names(statement: ast.stmt) -> Iterator[str]:
    waiting: list[ast.AST] = [statement]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif name := getattr(node, "name", None):
            yield name
        if not isinstance(node, (*_DEFINITIONS, ast.comprehension)):
            waiting += ast.iter_child_nodes(node)


def _last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _is_setting(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and node.value.lower().startswith(("jax_enable", "jax_numpy"))
    return (
        isinstance(node, ast.Call)
        and bool(_SETTINGS.search(_last_name(node.func)))
        and (isinstance(node.func, ast.Name) or _last_name(node.func) != "eval")
    )


class _Effects:
    """Says what a piece of code may do, going by its names."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._names = evaluator.names
        self._read_functions = {node.func for node in evaluator.done if isinstance(node, ast.Call)}

    def _root(self, node: ast.AST) -> Any:
        """What a chain such as `x.sum().item` starts from."""
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.BinOp | ast.Compare):
            node = next(ast.iter_child_nodes(node))
        if not isinstance(node, ast.Name):
            return None
        return self._names.get(node.id, Symbol(usual_meaning(node.id)))

    def _path(self, node: ast.AST) -> str:
        """The dotted name that this is, if any."""
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        root = self._root(node) if isinstance(node, ast.Name) else None
        return canonical(".".join([root.path, *attributes])) if isinstance(root, Symbol) else ""

    def may_scatter(self, node: ast.AST) -> bool:
        match node:
            case ast.Subscript(slice=ast.Constant(value=str())):
                return False
            case ast.Subscript(ctx=ast.Store()) | ast.Subscript(value=ast.Attribute(attr="at")):
                return True
            case ast.Call(func=function) if not self._path(function).startswith(("matplotlib.", "plt.")):
                name = self._path(function).rpartition(".")[2] or _last_name(function)
                writers = method_names(gathers=False)
                is_misspelt = difflib.get_close_matches(name[:80], writers, n=1, cutoff=0.85)
                return bool(_SCATTERS.search(name) or is_misspelt)
            case ast.Attribute() | ast.Name() if node not in self._read_functions:
                return (found := function_op(self._path(node))) is not None and not found.only_reads
        return False

    def may_write(self, node: ast.AST) -> bool:
        match node:
            case (
                ast.AugAssign() | ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store() | ast.Del())
            ):
                return True
            case ast.Attribute(attr=name) if name.endswith("_") and node not in self._read_functions:
                # It may be called later, under another name.
                return True
            case ast.Call():
                return not self._only_reads(node)
        return False

    def _only_reads(self, call: ast.Call) -> bool:
        name, root, path = _last_name(call.func), self._root(call.func), self._path(call.func)
        name = path.rpartition(".")[2] or name
        if any(keyword.arg in (None, *_WRITING_KEYWORDS) for keyword in call.keywords):
            return False
        if path and "." not in path:
            return bool(_READING_BUILTINS.fullmatch(path))
        if not name or any(isinstance(argument, ast.Starred) for argument in call.args):
            return False
        if isinstance(root, Symbol) and root.framework is not BARE and path:
            return self._function_only_reads(path, name, call)
        # NumPy's methods take `out` by position too.
        outputs = call.args if name.startswith("conj") else call.args[1:]
        if _WRITERS.fullmatch(name) or any(map(self._may_be_array, outputs)):
            return False
        if root is None or isinstance(root, Unread) or (isinstance(root, Symbol) and root.framework is BARE):
            return name in METHODS or bool(_READING_METHODS.fullmatch(name))
        return True

    def _function_only_reads(self, path: str, name: str, call: ast.Call) -> bool:
        if (_WRITERS.fullmatch(name) and name not in ("sort", "append")) or ".init." in path:
            return False
        if ".functional." in path:
            # Such as `relu(x, True)`.
            return not any(isinstance(node, ast.Constant) and node.value is True for node in call.args)
        if path == f"numpy.{name}" and name != "where":
            function = vars(np).get(name)
            inputs = function.nin if isinstance(function, np.ufunc) else 2
            return not any(map(self._may_be_array, call.args[inputs:]))
        return True

    def _may_be_array(self, node: ast.expr) -> bool:
        root = self._root(node)
        return root is not None and not isinstance(root, Symbol | int | float | str)
