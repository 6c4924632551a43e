"""From each framework's own way of writing an op to the op's name in the catalog."""

import difflib
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..catalog import OPS
from ..core.checks import listed
from .values import FRAMEWORKS, IndexedSlices, Tensor

# What a name means where the text neither assigns nor imports it.
USUAL_IMPORTS = {
    "np": "numpy",
    "jnp": "jax.numpy",
    "lax": "jax.lax",
    "sr": "scatter_ref",
    "tensor": "torch.tensor",
    "Array": "jax.Array",
    "DeviceArray": "jax.DeviceArray",
    **{f"segment_{name}": f"jax.ops.segment_{name}" for name in ("sum", "prod", "min", "max")},
}
_SYNONYMS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^scatter_ref\.", ""),
        (r"^tensorflow\b", "tf"),
        (r"^tf\.compat\.v[12]\b", "tf"),
        (r"^tf\.(?=unsorted_segment)", "tf.math."),
        (r"^tf\.tensor_scatter_(?=(update|add|sub)$)", "tf.tensor_scatter_nd_"),
        (r"^(torch|paddle)\.Tensor\.", r"\1."),
    )
]


def canonical(path: str) -> str:
    for pattern, replacement in _SYNONYMS:
        path = pattern.sub(replacement, path)
    return path


def function_op(path: str) -> str | None:
    """The op behind a dotted name. Paddle's in-place forms share the entry of the form that copies."""
    if path.startswith("paddle.") and path not in OPS:
        path = path.removesuffix("_")
    return path if path in OPS else None


def method_op(method: str, receiver: Any, arguments: list[Any], hints: list[str | None]) -> str | None:
    """The op behind `receiver.method(...)`. `hints` are frameworks to go by where constructors do not say."""
    if arguments and isinstance(arguments[0], IndexedSlices):
        return function_op(f"tf.{method}")
    if method == "put" and _origin(receiver) in (None, "numpy"):
        return function_op("numpy.put")
    is_variable = _origin(receiver) == "tf" or (_origin(receiver) is None and "tf" in hints)
    if is_variable and method.startswith("scatter_nd_"):
        return function_op(f"tf.tensor_{method}")
    fitting = [name for name in ("torch", "paddle") if f"{name}.{method}" in OPS]
    if not fitting and not function_op(f"paddle.{method}") and f"tf.{method}" not in OPS:
        return None
    if _origin(receiver) == "tf" and f"tf.{method}" in OPS:
        raise ValueError(f"a variable's {method} takes tf.IndexedSlices(updates, indices)")
    if (origin := _origin(receiver)) in ("tf", "jax"):
        raise ValueError(f"{FRAMEWORKS[origin]}'s arrays have no method {method}")
    made_by = [_origin(value) for value in (receiver, *arguments)]
    for framework in (*made_by, *hints):
        if framework in ("torch", "paddle") and (op := function_op(f"{framework}.{method}")):
            return op
        if framework in ("torch", "paddle") and framework in made_by:
            raise ValueError(unknown(f"{framework}.{method}", OPS, "op"))
    if len(fitting) > 1:
        raise ValueError(
            f"{listed([FRAMEWORKS[name] for name in fitting], 'and')} both have a method {method}. "
            f"Which is meant? Write {listed([f'{name}.{method}(...)' for name in fitting])}, "
            "or on the command line give --framework"
        )
    return f"{fitting[0]}.{method}" if fitting else function_op(f"paddle.{method}")


def subscript_op(target: Any, index: Any, adds: bool) -> tuple[str, Any]:
    """The op behind `target[index] = ...` or `+=`, and the index as that op takes it."""
    origin = _origin(target)
    if origin in (None, "numpy"):
        return ("numpy.setitem_iadd" if adds else "numpy.setitem"), index
    if origin == "jax":
        raise ValueError(f"a JAX array cannot be assigned to; write x.at[i].{'add' if adds else 'set'}(v)")
    if origin == "tf":
        raise ValueError("a TensorFlow tensor cannot be assigned to; use tf.tensor_scatter_nd_update")
    indices = index if isinstance(index, tuple) else (index,)
    if adds or not all(isinstance(part, Tensor | list | int) for part in indices):
        like = "numpy.setitem_iadd" if adds else "numpy.setitem"
        raise ValueError(
            f"{FRAMEWORKS[origin]}'s form of this assignment is not in the catalog; "
            f"write it with index_put_, or see NumPy's with {like}(x, index, values)"
        )
    # Paddle's index_put takes no 0-d arrays alone, and one element selects the same cells.
    rank = int(origin == "paddle")
    indices = tuple(
        Tensor(np.array(part, ndmin=rank), origin) if isinstance(part, int) else part for part in indices
    )
    return ("torch.index_put_" if origin == "torch" else "paddle.index_put"), indices


def unknown(word: str, known: Iterable[str], what: str) -> str:
    """Say that there is no such thing, and what may have been meant."""
    known = list(known)
    close = [name for name in known if name.lower().endswith(f".{word.lower()}")]
    close = close or difflib.get_close_matches(word[:80], known, n=1, cutoff=0.8)
    return f"there is no {what} {word:.80}" + (f". Did you mean {listed(close)}?" if close else "")


def _origin(value: Any) -> str | None:
    if isinstance(value, list | tuple):
        return next(filter(None, map(_origin, value[:8])), None)
    return value.origin if isinstance(value, Tensor) else None
