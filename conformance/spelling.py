"""Calls and answers as text."""

from typing import Any

import numpy as np

from scatter_ref.core.call import Call


def spell(call: Call) -> str:
    """The call as Python, given `array`, `nan` and `inf` from NumPy."""
    keywords = [f"{name}={_spell(value)}" for name, value in call.kwargs.items()]
    return f"{call.op}({', '.join([*map(_spell, call.args), *keywords])})"


def _spell(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        reshape = f".reshape{value.shape}" if value.size == 0 and value.ndim > 1 else ""
        return f"array({value.tolist() if value.size else []}, dtype={value.dtype.name!r}){reshape}"
    if type(value) is list:
        return f"[{', '.join(map(_spell, value))}]"
    if type(value) is tuple:
        return f"({', '.join(map(_spell, value))}{',' * (len(value) == 1)})"
    return repr(value)
