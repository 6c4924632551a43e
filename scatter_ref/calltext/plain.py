"""The functions that make something other than an array: slices, lists, numbers and dimension numbers."""

from collections.abc import Callable
from typing import Any

from ..jax.lax import ScatterDimensionNumbers
from .arithmetic import bounded
from .constructors import Maker, read_shape, whole
from .limits import Budget
from .values import IndexedSlices, Tensor, unwrap


def read_slice(*bounds: Any) -> slice:
    if not 1 <= len(bounds) <= 3:
        raise ValueError("a slice has one to three bounds")
    return slice(*(None if bound is None else whole(bound) for bound in bounds))


def read_sequence(budget: Budget, value: Any) -> list[Any]:
    if isinstance(value, Tensor) and value.array.ndim:
        budget.spend_list_items(len(value.array))
        return [Tensor(row, value.origin) for row in value.array]
    if type(value) not in (list, tuple):
        raise ValueError("this is not a list, a tuple or an array")
    return list(value)


def _range(maker: Maker, *bounds: Any) -> list[int]:
    numbers = range(*map(whole, bounds))
    maker.budget.spend_list_items((numbers.stop - numbers.start) // numbers.step)
    return list(numbers)


def _number(convert: Callable[..., Any]) -> Callable[..., Any]:
    def read(maker: Maker, *parts: Any) -> Any:
        if not all(isinstance(part, int | float | complex | str | Tensor) for part in parts):
            raise ValueError(f"{convert.__name__} takes a number")
        return bounded(convert(*unwrap(parts)))

    return read


def _dimension_numbers(maker: Maker, *args: Any, **kwargs: Any) -> Any:
    return ScatterDimensionNumbers(*unwrap(args), **{name: unwrap(axes) for name, axes in kwargs.items()})


PLAIN_FUNCTIONS: dict[str, Any] = {
    "slice": lambda maker, *bounds: read_slice(*bounds),
    "range": _range,
    "list": lambda maker, value: read_sequence(maker.budget, value),
    "tuple": lambda maker, value: tuple(read_sequence(maker.budget, value)),
    "len": lambda maker, value: len(unwrap(value)),
    "int": _number(int),
    "float": _number(float),
    "complex": _number(complex),
    "torch.Size": lambda maker, sizes: read_shape(sizes),
    "tf.shape": lambda maker, x: maker.read(x).shape,
    "torch.device": lambda maker, *where: "cpu",
    "torch.manual_seed": lambda maker, seed: None,
    "paddle.set_device": lambda maker, where: None,
    "paddle.device.set_device": lambda maker, where: None,
    "paddle.seed": lambda maker, seed: None,
    "IndexedSlices": lambda maker, values, indices, dense_shape=None: IndexedSlices(values, indices),
    "ScatterDimensionNumbers": _dimension_numbers,
}
