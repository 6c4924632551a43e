"""What to say of a function that call text, or the framework, does not have."""

import ast
import re

from ..catalog import OPS
from .constructors import CONSTRUCTORS
from .errors import Advice, Undefined, Unknown, unsupported
from .methods import METHODS
from .spellings import did_you_mean, ops_of
from .values import Symbol, named_dtype

_UNREPEATABLE = re.compile(r"\brand|\b(empty|normal|uniform)")


def exists(symbol: Symbol) -> bool:
    """Whether a function that call text has for every framework is also this framework's own."""
    dialect = symbol.framework.dialect
    is_shared = symbol.name in CONSTRUCTORS or symbol.name in METHODS
    if dialect.functions is None or not is_shared or symbol.name[0].isupper() or named_dtype(symbol):
        return True
    return symbol.name in dialect.functions


def no_function(symbol: Symbol, node: ast.Call) -> Unknown:
    if symbol.path.startswith(("torch_scatter.", "torch_geometric.")) and "scatter" in symbol.path:
        return Unknown(
            f"{symbol.path:.80} is not a supported op",
            "The nearest op is torch.scatter_reduce, which takes the target first and does not broadcast "
            "the index",
        )
    if symbol.name == "make_node" and (call := _node_as_call(node)):
        return Undefined("make_node runs nothing", f"After the lines that make its inputs, write {call}")
    if _UNREPEATABLE.search(symbol.path):
        return Unknown(f"{symbol.name} gives other values on each run", advice=Advice.LOAD_ARRAYS)
    dialect, known = symbol.framework.dialect, ops_of(symbol.framework)
    if dialect.functions is not None:
        known += [f"{dialect.module or symbol.framework.name}.{name}" for name in dialect.functions]
    elif "." not in symbol.path:
        known += [name for name in (*CONSTRUCTORS, *METHODS) if "." not in name]
    return unsupported(f"the function {symbol.path:.80}", did_you_mean(symbol.path, known))


def _node_as_call(node: ast.Call) -> str | None:
    """The call text for `make_node("ScatterND", inputs, outputs, ...)`, if the catalog has the op."""
    given = dict(zip(("op_type", "inputs", "outputs"), node.args, strict=False))
    given |= {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
    name = f"onnx.{getattr(given.pop('op_type', None), 'value', None)}"
    if name not in OPS:
        return None
    inputs = [getattr(item, "value", None) for item in getattr(given.pop("inputs", None), "elts", [None])]
    arguments = [item if isinstance(item, str) and item.isidentifier() else "..." for item in inputs]
    for keyword, value in given.items():
        if keyword not in ("outputs", "name", "doc_string", "domain"):
            arguments.append(f"{keyword}={ast.unparse(value)}")
    return f"{name}({', '.join(arguments)})"
