"""Turn the body of a function into a module, under the caller's names."""

import ast
import keyword
import textwrap
from collections.abc import Mapping

TARGETS = ("torch", "numpy", "jax", "tf", "paddle")
IMPORTS = {
    "jax": "import jax",
    "jnp": "import jax.numpy as jnp",
    "np": "import numpy as np",
    "paddle": "import paddle",
    "tf": "import tensorflow as tf",
    "torch": "import torch",
}


def module(function: str, names: Mapping[str, str], body: str) -> str:
    """`names` has the new name of each parameter. A local variable gives way to a new name."""
    uses = [node for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)]
    used = {node.id for node in uses}
    variables = {node.id for node in uses if isinstance(node.ctx, ast.Store)} - names.keys()
    outer = used - variables - names.keys()
    for name in names.values():
        if not name.isidentifier() or keyword.iskeyword(name) or name in outer:
            raise ValueError(f"{name!r} cannot name a parameter of this code.")
    renamed = dict(names)
    for variable in sorted(variables & set(names.values())):
        free = variable
        while free in used or free in renamed.values():
            free += "_"
        renamed[variable] = free

    # In the text and not in the tree, which would lose the comments and the line breaks.
    lines = body.splitlines()
    for node in sorted(uses, key=lambda node: -node.col_offset):
        line, end = lines[node.lineno - 1], node.col_offset + len(node.id)
        lines[node.lineno - 1] = line[: node.col_offset] + renamed.get(node.id, node.id) + line[end:]
    imports = "\n".join(line for name, line in IMPORTS.items() if name in outer)
    definition = f"def {function}({', '.join(names.values())}):\n" + textwrap.indent("\n".join(lines), "    ")
    return f"{imports}\n\n\n{definition}\n".lstrip()
