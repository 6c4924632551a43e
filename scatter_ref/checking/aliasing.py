"""An output that lies in an argument's memory has replaced that argument, so there is nothing to check."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..catalog.call import Call
from ..core.arrays import Array, as_array, may_overlap, overlap
from ..core.rules import Fault, rule


@rule("separate-output", "The output shares no memory with an argument.")
def separate_output(call: Call, actual: Any) -> Fault | None:
    outputs = list(_containers(actual))
    identities, memories = set(map(id, outputs)), _memories(outputs)
    for name, value in call.arguments.items():
        own = list(_containers(value))
        if identities & set(map(id, own)) or any(_overlap(*a, *b) for a in _memories(own) for b in memories):
            detail = f"actual shares memory with {name}, so the op may have overwritten {name}"
            return Fault("actual", detail, mend=f"Copy {name} before you run the op, and pass that copy.")
    return None


def _containers(value: Any) -> Iterator[Any]:
    """The lists and tensors in a value, which are what an implementation could have written into."""
    if isinstance(value, tuple) or (isinstance(value, list) and value and not np.isscalar(value[0])):
        for item in value:
            yield from _containers(item)
    is_tensor = any(hasattr(value, name) for name in ("shape", "__array__", "__dlpack__"))
    if isinstance(value, list) or (is_tensor and not isinstance(value, np.generic | type)):
        yield value


def _memories(containers: list[Any]) -> list[tuple[Array, range]]:
    return [(as_array("", one), _addresses(one)) for one in containers if not isinstance(one, list)]


def _overlap(a: Array, a_addresses: range, b: Array, b_addresses: range) -> bool:
    if may_overlap(a, b):
        return overlap(a, b)
    # A tensor on a GPU is read as a copy, and so is any of Paddle's.
    return max(a_addresses.start, b_addresses.start) < min(a_addresses.stop, b_addresses.stop)


def _addresses(tensor: Any) -> range:
    """Empty if they are not known."""
    if isinstance(tensor, np.ndarray) and tensor.size:
        return range(*np.lib.array_utils.byte_bounds(tensor))
    if not hasattr(tensor, "data_ptr") or 0 in tensor.shape or not (start := tensor.data_ptr()):
        return range(0)
    strides = tensor.stride() if hasattr(tensor, "stride") else tensor.get_strides()
    last = sum(step * (size - 1) for step, size in zip(strides, tensor.shape, strict=True))
    return range(start, start + (last + 1) * tensor.element_size())
