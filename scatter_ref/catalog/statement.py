"""How the user wrote a call: their names for its arguments, and what the statement does around it.

It is read from a syntax tree, of call text or of a watched program's source.
"""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import Op

LONGEST_NAME = 48
_SIGNS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.BitOr: "|",
    ast.BitAnd: "&",
    ast.Mod: "%",
}
_EXTREMES = {"maximum": "max", "max": "max", "fmax": "max", "minimum": "min", "min": "min", "fmin": "min"}
# To make one of these changes twice with the same value is to make it once.
IDEMPOTENT = ("|", "&", "%", "max", "min", "call")
_NUMPYS_IN_PLACE = ("fill", "sort", "put", "partition")


@dataclass(frozen=True)
class Statement:
    """Each text is source code, or empty where it is not known.

    index
        One text for each part of a subscript, or for the one argument.
    change, step
        The statement reads `target[index]` and writes it back changed: by an operator's sign, "max", "min",
        any other "call", or other "arithmetic". `step` is the other operand.
    copy
        The statement writes to this subscript's result, and not to the array behind it.
    implied
        The arguments of the call that the user did not write, but the function that they called implies.
    """

    source: str = ""
    target: str = ""
    index: tuple[str, ...] = ()
    updates: str = ""
    change: str = ""
    step: str = ""
    is_discarded: bool = False
    copy: str = ""
    is_subscript: bool = False
    implied: tuple[str, ...] = ()


def read_statement(
    whole: ast.stmt, node: ast.expr, op: Op, parameters: Sequence[str], is_module: Callable[[str], bool]
) -> Statement:
    """`node` is the subscript or call inside `whole` that was running when `op` was called."""
    match node:
        case ast.Subscript(ctx=ast.Load()):
            copy = ast.unparse(node) if is_changed_in_place(whole, node) else ""
            return Statement(
                ast.unparse(whole), _name(node.value), _parts(node.slice), copy=copy, is_subscript=True
            )
        case ast.Subscript():
            if isinstance(whole, ast.AugAssign):
                value: ast.expr | None = ast.BinOp(node, whole.op, whole.value)
            else:
                value = whole.value if isinstance(whole, ast.Assign) and node in whole.targets else None
            return _write(whole, node, value)
        case ast.Call():
            return _call(whole, node, op, parameters, is_module)
    return Statement()


def is_changed_in_place(whole: ast.stmt, read: ast.Subscript) -> bool:
    """Whether all that the statement does is to write into what `read` gives."""
    written: list[ast.expr] = []
    match whole:
        case ast.Assign(targets=targets):
            written = [target.value for target in targets if isinstance(target, ast.Subscript)]
        case ast.AugAssign(target=ast.Subscript(value=value)):
            written = [value]
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=name), args=args)):
            if name in _NUMPYS_IN_PLACE or (name.endswith("_") and not name.endswith("__")):
                written = [owner, *args[: isinstance(owner, ast.Name) and name == "put"]]
            elif name in ("at", "put_along_axis", "copyto", "fill_diagonal"):
                written = args[:1]
    for each in written:
        while each is not read and (
            isinstance(each, ast.Subscript)
            or (isinstance(each, ast.Attribute) and each.attr in ("data", "T"))
        ):
            each = each.value
        if each is read:
            return True
    return False


def _call(
    whole: ast.stmt, node: ast.Call, op: Op, parameters: Sequence[str], is_module: Callable[[str], bool]
) -> Statement:
    name, own = getattr(node.func, "attr", getattr(node.func, "id", "")), op.name.rpartition(".")[2]
    methods = [m for m in op.entry.framework.methods if re.sub(f"^{m.pattern}$", m.op, name) == op.name]
    is_own = bool(methods) or name.rstrip("_") == own.rstrip("_")
    if not is_own or any(isinstance(arg, ast.Starred) for arg in node.args):
        # The line calls something else, which has made this call on its way.
        return Statement()
    args, owner = node.args, getattr(node.func, "value", None)
    is_dotted = owner is not None and all(map(str.isidentifier, ast.unparse(owner).split(".")))
    if isinstance(owner, ast.Subscript) and getattr(owner.value, "attr", "") == "at":
        args = [owner.value.value, owner.slice, *args]  # type: ignore[attr-defined]
    elif owner is not None and not (is_dotted and is_module(ast.unparse(owner).partition(".")[0])):
        args = [owner, *(_slices(args[0]) if args and any(m.takes_slices for m in methods) else args)]
    given = dict(zip(parameters, args, strict=False)) | {k.arg: k.value for k in node.keywords if k.arg}
    names = op.entry.names
    target, index = given.get(names.target), given.get(names.index)
    updates = given.get(names.updates, args[-1] if len(args) == len(parameters) else None)
    # A result that is made from a fresh target is dropped on purpose, as in a timing.
    is_dropped = isinstance(whole, ast.Expr) and whole.value is node and not isinstance(target, ast.Call)
    change, step = _change(ast.Subscript(target, index), updates) if target and index else ("", "")
    return Statement(
        ast.unparse(whole if isinstance(whole, ast.Assign) and whole.value is node else node),
        _name(target),
        _parts(index),
        _name(updates),
        change,
        step,
        is_discarded=is_dropped and name == own and not op.in_place and names.out not in given,
    )


def _slices(node: ast.expr) -> list[ast.expr]:
    """The index and the updates of a `tf.IndexedSlices`."""
    if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("IndexedSlices") and len(node.args) > 1:
        return [node.args[1], node.args[0]]
    return [ast.Attribute(node, "indices"), ast.Attribute(node, "values")]


def _write(whole: ast.stmt, target: ast.Subscript, value: ast.expr | None) -> Statement:
    change, step = _change(target, value)
    updates = step if isinstance(whole, ast.AugAssign) else _name(value)
    names = _name(target.value), _parts(target.slice), updates
    return Statement(ast.unparse(whole), *names, change, step, is_subscript=True)


def _change(target: ast.Subscript, value: ast.expr | None) -> tuple[str, str]:
    wanted = ast.unparse(target)

    def is_read(node: ast.AST) -> bool:
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "get":
            return ast.unparse(node.func).replace(".at[", "[") == f"{wanted}.get"
        return isinstance(node, ast.Subscript) and ast.unparse(node) == wanted

    def is_arithmetic(node: ast.AST) -> bool:
        if isinstance(node, ast.BinOp) and _SIGNS.get(type(node.op)) not in IDEMPOTENT:
            return is_arithmetic(node.left) or is_arithmetic(node.right)
        return is_read(node) or (isinstance(node, ast.UnaryOp) and is_arithmetic(node.operand))

    # An index that is computed by a call, such as a random one, may differ between its two mentions.
    is_stable = isinstance(value, ast.BinOp) and value.left is target
    is_stable = is_stable or not any(
        "rand" in ast.unparse(n) for n in ast.walk(target) if type(n) is ast.Call
    )
    if value is None or is_read(value) or not is_stable or not any(map(is_read, ast.walk(value))):
        return "", ""
    match value:
        case ast.BinOp(left, op, right) if type(op) in _SIGNS and is_read(left):
            return _SIGNS[type(op)], _name(right)
        case ast.BinOp(left, op, right) if _SIGNS.get(type(op), "") in ("+", "*", "|", "&") and is_read(
            right
        ):
            return _SIGNS[type(op)], _name(left)
        case ast.Call(func=ast.Attribute(attr=name), args=[a, b]) if name in _EXTREMES:
            return _EXTREMES[name], _name(b if is_read(a) else a)
    return "arithmetic" if is_arithmetic(value) else "call", ""


def _parts(index: ast.expr | None) -> tuple[str, ...]:
    parts = tuple(map(_name, index.elts if isinstance(index, ast.Tuple) else [index]))
    return parts if all(parts) else ()


def _name(node: ast.expr | None) -> str:
    """Source text to which a method can be applied."""
    text = "" if node is None else ast.unparse(node)
    is_bare = isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.UnaryOp)
    is_bare = is_bare and not isinstance(getattr(node, "operand", None), ast.Constant)
    return "" if len(text) > LONGEST_NAME else f"({text})" if is_bare else text
