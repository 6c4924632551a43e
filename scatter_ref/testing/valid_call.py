"""A valid call that can be edited. The op's own rules say whether an edit is valid too."""

import hashlib
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ..backends import execute
from ..catalog.call import Call
from ..core.addressing import Fixed, Operand
from ..core.arrays import Array, DType, Shape, kind_level
from ..core.rules import ScatterError
from ..core.trace import Trace

# New values for arguments, or for their parts, under the names that a plan gives them: `indices[1]`.
Changes: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class AxisIndex:
    """The values of an integer index that choose a position on one axis of the target."""

    axis: int
    size: int
    extent: int
    wraps: bool
    operand: Operand

    @property
    def in_range(self) -> range:
        """The values that land on the axis as they are, or by counting from its end."""
        return range(-self.size if self.wraps else 0, self.size - self.extent + 1)

    @property
    def where(self) -> tuple[Any, ...]:
        return (*(a.position if isinstance(a, Fixed) else slice(None) for a in self.operand.axes), ...)

    @property
    def values(self) -> Array:
        return self.operand.array[... if self.operand.flat else self.where].astype(np.int64)


class ValidCall(Call):
    """A call that the op accepts. Make one with `of`."""

    # Calls hold arrays, which cannot be compared or hashed.
    __eq__, __hash__ = object.__eq__, object.__hash__

    @classmethod
    def of(cls, call: Call) -> "ValidCall":
        """It raises `ScatterError` for a call that the op refuses."""
        valid = cls(call.op, call.args, call.kwargs)
        # Only running it checks the bounds of the index.
        _ = valid.trace
        return valid

    @cached_property
    def trace(self) -> Trace:
        with self.declared.refusals():
            return Trace(self.plan, execute(self.plan))

    @cached_property
    def values(self) -> dict[str, Any]:
        """Every argument, defaults included, and every part of one."""
        values = self.with_defaults
        for name, value in self.arguments.items():
            if type(value) in (tuple, list):
                values |= {f"{name}[{k}]": part for k, part in enumerate(value)}
        return values

    @cached_property
    def named_arrays(self) -> dict[str, Array]:
        return {name: value for name, value in self.values.items() if isinstance(value, np.ndarray)}

    @cached_property
    def data(self) -> dict[str, Array]:
        """The target and the updates, where the call gives them as arrays."""
        names = (self.target_name, self.plan.updates and self.plan.updates.name)
        return {name: self.named_arrays[name] for name in names if name in self.named_arrays}

    @cached_property
    def number(self) -> dict[str, Array]:
        """The update, where the call gives it as a Python number."""
        name = self.plan.updates.name if self.plan.updates else ""
        value = self.values.get(name)
        return {name: np.asarray(value)} if isinstance(value, int | float | complex) else {}

    @property
    def has_wider_number(self) -> bool:
        """A number has no dtype of its own, but a float is foreign to integers, and a complex to floats."""
        return any(kind_level(n.dtype) > kind_level(self.dtype) for n in self.number.values() if self.data)

    @cached_property
    def indices(self) -> dict[str, Array]:
        """The arrays of integers that say where."""
        return {
            name: a for name, a in self.named_arrays.items() if name not in self.data and a.dtype.kind in "iu"
        }

    @cached_property
    def axis_indices(self) -> list[AxisIndex]:
        address = self.plan.address
        return [
            AxisIndex(axis, address.target_shape[axis], c.extent(address.shape), c.bounds.wrap, operand)
            for axis, c, operand in address.indexed()
            if operand.mask is None
            and self.values.get(operand.name) is not None
            and np.size(self.values[operand.name]) == operand.array.size
        ]

    @property
    def target_name(self) -> str | None:
        return None if self.plan.implicit_target else self.plan.target.name

    @property
    def dtype(self) -> DType:
        return next(iter(self.data.values())).dtype

    @property
    def axis(self) -> int | None:
        """The value of the op's axis argument, if it has one."""
        value = self.in_role("axis")
        return value if type(value) is int else None

    @property
    def size(self) -> int:
        return self.plan.target.size + self.plan.address.size

    @cached_property
    def fingerprint(self) -> bytes:
        plain = [(name, a.dtype.name, a.shape, a.tobytes()) for name, a in self.named_arrays.items()]
        rest = [(name, value) for name, value in self.values.items() if name not in self.named_arrays]
        return hashlib.sha256(pickle.dumps(plain) + repr(rest).encode()).digest()

    def changed(self, changes: Changes) -> Call:
        """The call with these changes, valid or not. No argument is dropped that a function might require."""
        defaults, given = self.defaults, self.arguments

        def is_needless(name: str, value: Any) -> bool:
            if value is None and self.parameters[name].default is not None:
                return True
            return name not in given and type(value) is type(defaults[name]) and value == defaults[name]

        needless = [name for name in defaults if name in changes and is_needless(name, changes[name])]
        return self.replace(**changes).without(*needless)

    def edited(self, changes: Changes) -> "ValidCall | None":
        """None if the op refuses the new call."""
        return _if_valid(self.changed(changes))

    def respelt(self, name: str, is_passed: bool) -> "ValidCall | None":
        """The same call with a default passed or left out. None if the argument has another value."""
        if name not in self.defaults or name in self.named_arrays or self.values[name] != self.defaults[name]:
            return None
        return _if_valid(self.replace(**{name: self.defaults[name]}) if is_passed else self.without(name))

    def refitted(self, changes: Changes) -> "ValidCall | None":
        """Like `edited`, but the updates take another shape if the new call needs that."""
        call, name = self.edited(changes), self.plan.updates and self.plan.updates.name
        if call or name not in self.named_arrays:
            return call
        assert name is not None
        updates = changes.get(name, self.named_arrays[name])
        target = changes.get(self.plan.target.name, self.plan.target.array)
        filled = self.edited({**changes, name: np.ones((), updates.dtype)})
        shapes = [filled.plan.address.shape] if filled else [target.shape, (target.size,)]
        calls = (self.edited({**changes, name: np.resize(updates, shape)}) for shape in shapes)
        return next(filter(None, calls), None)

    def reindexed(self, new_values: Callable[[AxisIndex], Array | int]) -> dict[str, Any]:
        """The changes that give each index new values. An index that cannot hold them becomes wider."""
        wide: dict[str, Array] = {}
        for index in self.axis_indices:
            array = wide.setdefault(index.operand.name, index.operand.array.astype(np.int64))
            array[... if index.operand.flat else index.where] = new_values(index)
        return {name: _like(self.values[name], array) for name, array in wide.items()}

    def resized_target(self, shape: Shape) -> dict[str, Any]:
        """For an op that makes its own target, the changes that give it this shape."""
        fit = self.declared.entry.fit
        if fit and fit.shape:
            return {fit.shape: list(shape)}
        if fit and fit.rows and self.values.get(fit.rows) is not None and self.axis_indices and shape:
            return {fit.rows: shape[min(self.axis_indices[0].axis, len(shape) - 1)]}
        return {}


def _if_valid(call: Call) -> ValidCall | None:
    try:
        return ValidCall.of(call)
    except ScatterError:
        return None


def _like(old: Any, integers: Array) -> Any:
    if not isinstance(old, np.ndarray):
        return integers.item()
    fitting = (d for d in (old.dtype, np.dtype(np.int32)) if np.array_equal(integers.astype(d), integers))
    return integers.astype(next(fitting, np.dtype(np.int64))).reshape(old.shape)
