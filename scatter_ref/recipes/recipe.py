"""What is declared of one task."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array
from . import source

Inputs = dict[str, Any]


@dataclass(frozen=True)
class Size:
    """The least value of a size: the largest entry of the parameter `of`, and `plus` more."""

    of: str
    plus: int = 1

    def least(self, inputs: Inputs) -> int:
        return int(np.max(inputs[self.of])) + self.plus

    def code(self, to: str) -> str:
        largest = f"int(tf.reduce_max({self.of}))" if to == "tf" else f"int({self.of}.max())"
        return f"{largest} + {self.plus}" if self.plus else largest


@dataclass(frozen=True)
class Step:
    """A step that is worth a figure.

    `call` is one line of call text, over the example and whatever earlier steps assign. `given` is NumPy
    code that first works out what call text cannot.
    """

    says: str
    call: str
    given: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Recipe:
    """The loop's name and parameters are the recipe's. Each of `bodies` is a function of those parameters.

    The example shows what a parameter takes: an `int` or an array of that many dimensions, of whole numbers
    that are negative only if some of the example's are. Those in `data` hold any numbers instead, or floats
    if the example does, in one dtype unless `mixes_dtypes`. Those in `any_rank` may have other dimensions.

    `sizes` are the numbers that an array sets a floor to, and `needs` is any further condition on the inputs.
    `words` are what people ask for. Without `fixed_shape`, the shape of the result depends on the values.
    """

    title: str
    summary: str
    words: tuple[str, ...]
    loop: Callable[..., Array]
    example: Inputs
    sample: Callable[[np.random.Generator], Inputs]
    steps: tuple[Step, ...]
    bodies: Mapping[str, str]
    trap: str
    data: tuple[str, ...] = ()
    mixes_dtypes: bool = False
    any_rank: tuple[str, ...] = ()
    sizes: Mapping[str, Size] = field(default_factory=dict)
    needs: Callable[..., Any] = lambda **inputs: True
    fixed_shape: bool = True

    @property
    def name(self) -> str:
        return self.loop.__name__

    @property
    def anchor(self) -> str:
        return self.name.replace("_", "-")

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(inspect.signature(self.loop).parameters)

    @property
    def numbers(self) -> tuple[str, ...]:
        """The parameters that take an `int`."""
        return tuple(name for name in self.parameters if isinstance(self.example[name], int))

    def arrays(self, inputs: Inputs) -> Inputs:
        """A copy of the inputs, with arrays for lists."""
        return {name: value if name in self.numbers else np.array(value) for name, value in inputs.items()}

    def answer(self, inputs: Inputs) -> Array | None:
        """What the loop gives, or None for inputs on which the code is not known to agree with it."""
        inputs = self.arrays(inputs)
        if not all(self._takes(name, np.asarray(inputs[name])) for name in self.parameters):
            return None
        if any(inputs[name] < size.least(inputs) for name, size in self.sizes.items()):
            return None
        if not self.mixes_dtypes and len({inputs[name].dtype.kind for name in self.data}) > 1:
            return None
        try:
            return self.loop(**inputs) if self.needs(**inputs) else None
        # Where NumPy has 32 bits, as in a browser, a large index overflows before it is out of range.
        except (IndexError, ValueError, OverflowError):
            return None

    def _takes(self, name: str, value: Array) -> bool:
        model = np.asarray(self.example[name])
        if not value.size or not (value.ndim >= 1 if name in self.any_rank else value.ndim == model.ndim):
            return False
        if name in self.data:
            return value.dtype.kind in ("f", model.dtype.kind) and bool(np.isfinite(value).all())
        return value.dtype.kind == "i" and bool(value.min() >= 0 or model.min() < 0)

    def code(
        self,
        to: str,
        function: str | None = None,
        names: Mapping[str, str] | None = None,
        constants: Mapping[str, int] | None = None,
    ) -> str:
        """A module for the framework `to`, which defines one function.

        `names` gives the function's parameters in order, each as ours and its new name. A number that it
        leaves out is set from `constants`, or else is the least that its array allows.
        """
        names = {name: name for name in self.parameters} if names is None else names
        settings = [self._setting(name, to, constants or {}) for name in self.parameters if name not in names]
        body = "\n".join([*settings, inspect.cleandoc(self.bodies[to])])
        return source.module(function or self.name, names, body)

    def _setting(self, name: str, to: str, constants: Mapping[str, int]) -> str:
        if name in constants:
            return f"{name} = {constants[name]}"
        if name not in self.sizes:
            raise ValueError(f"{self.name} needs a name or a constant for {name}.")
        return f"{name} = {self.sizes[name].code(to)}"
