"""The functions that make something other than an array: slices, lists, numbers and dimension numbers."""

from collections.abc import Callable
from typing import Any

from ..jax.lax import ScatterDimensionNumbers
from .argmax import top_k_of_rows
from .arithmetic import bounded
from .constructors import Maker, read_shape, whole
from .methods import SOME_DEVICE
from .subscripts import read_part
from .values import IndexedSlices, Instance, Tensor, TopK, unwrap


def read_slice(*bounds: Any) -> slice:
    if not 1 <= len(bounds) <= 3:
        raise ValueError("a slice has one to three bounds")
    return slice(*(None if bound is None else whole(bound) for bound in bounds))


def read_sequence(maker: Maker, value: Any) -> list[Any]:
    if isinstance(value, Tensor) and value.array.ndim:
        maker.budget.spend_list_items(len(value.array))
        return [read_part(maker.of(value.origin), value, row) for row in range(len(value.array))]
    if type(value) not in (list, tuple, TopK):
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
        return bounded(convert(*(part.array.item() if isinstance(part, Tensor) else part for part in parts)))

    return read


def _dimension_numbers(maker: Maker, *args: Any, **kwargs: Any) -> Any:
    return ScatterDimensionNumbers(*unwrap(args), **{name: unwrap(axes) for name, axes in kwargs.items()})


def _keys(maker: Maker, key: Any, num: Any = 2) -> tuple[Any, ...]:
    maker.budget.spend_list_items(whole(num))
    return (key,) * whole(num)


PLAIN_FUNCTIONS: dict[str, Any] = {
    "slice": lambda maker, *bounds: read_slice(*bounds),
    "range": _range,
    "list": lambda maker, value: read_sequence(maker, value),
    "tuple": lambda maker, value: tuple(read_sequence(maker, value)),
    "len": lambda maker, value: len(unwrap(value)),
    "int": _number(int),
    "float": _number(float),
    "complex": _number(complex),
    "torch.Size": lambda maker, sizes: read_shape(sizes),
    "tf.shape": lambda maker, x: maker.read(x).shape,
    "torch.device": lambda maker, *where: "cpu" if where == ("cpu",) else SOME_DEVICE,
    "torch.manual_seed": lambda maker, seed: None,
    "paddle.set_device": lambda maker, where: None,
    "paddle.device.set_device": lambda maker, where: None,
    "paddle.seed": lambda maker, seed: None,
    **dict.fromkeys(("tf.math.top_k", "tf.nn.top_k", "jax.lax.top_k"), top_k_of_rows),
    **dict.fromkeys(
        ("numpy.random.default_rng", "numpy.random.RandomState"),
        lambda maker, seed=None: Instance("numpy.random"),
    ),
    **dict.fromkeys(("jax.random.key", "jax.random.PRNGKey"), lambda maker, seed: Instance("jax.random.key")),
    "jax.random.split": _keys,
    "IndexedSlices": lambda maker, values, indices, dense_shape=None: IndexedSlices(values, indices),
    "ScatterDimensionNumbers": _dimension_numbers,
}
