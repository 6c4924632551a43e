"""A function with its arguments, ready to be run again on other values."""

import inspect
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Arg, Array, as_array, overlap
from ..core.trace import same_value
from .copies import Copier
from .tensors import copy_of, is_numbers, is_tensor, like, parts_of, values_of

MOST_INPUT_CELLS = 1024
MOST_OUTPUT_CELLS = 4096
# A name such as `num_or_indices` is of a setting.
_INDEX_NAME = re.compile(r"(^|(?<!_or)_)(ind|index|indices|idx|ids|mask|cond|condition)\d*$")


class ArrayArgument(NamedTuple):
    """One array of the call: an argument, or an item of one."""

    name: str
    argument: str
    tensor: Any


class FunctionCall:
    """Only a copy of the function is run, on copies of the arguments, so it may write into any of them."""

    def __init__(self, function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        self.settings = [*zip(_names(function, len(args)), args, strict=True), *kwargs.items()]
        firsts: dict[int, ArrayArgument] = {}
        for leaf in _array_arguments(self.settings):
            firsts.setdefault(id(leaf.tensor), leaf)
        # An array that is passed twice is one input, and each run gets one array in both places.
        self.leaves = list(firsts.values())
        _require_few((leaf.tensor for leaf in self.leaves), MOST_INPUT_CELLS, "arguments")
        self.inputs = tuple(Arg(leaf.name, values_of(leaf.name, leaf.tensor)) for leaf in self.leaves)
        self._overlaps = list(_overlaps(self.leaves))
        # Arrays are copied for each run. The rest is copied once, or a random generator would repeat itself.
        copier = Copier()
        self._function = copier.copy("The function", function)
        self._copies = [(value, copier.copy(name, value)) for name, value in self.settings]
        self._positional, self._keywords = len(args), list(kwargs)

    def name_of(self, tensor: Any) -> str | None:
        """Of the input that is this very object."""
        return next((leaf.name for leaf in self.leaves if leaf.tensor is tensor), None)

    def returned(self, changed: Mapping[int, Array]) -> Any:
        """What the function returns when some inputs have other values. For None, its first array after."""
        tensors = [
            like(leaf.tensor, changed[n]) if n in changed else copy_of(leaf.tensor)
            for n, leaf in enumerate(self.leaves)
        ]
        stand_ins = {id(leaf.tensor): tensor for leaf, tensor in zip(self.leaves, tensors, strict=True)}
        values = [_with_stand_ins(given, copied, stand_ins) for given, copied in self._copies]
        kwargs = dict(zip(self._keywords, values[self._positional :], strict=True))
        returned = self._function(*values[: self._positional], **kwargs)
        for written, other in () if changed else self._overlaps:
            name = self.inputs[written].name
            if not same_value(values_of(name, tensors[written]), self.inputs[written].array).all():
                raise ValueError(
                    f"The function writes into {name}, which shares memory with {self.inputs[other].name}. "
                    "It is run on copies, which would give another result. Pass arrays that do not overlap."
                )
        return tensors[0] if returned is None and tensors else returned

    def run(self, changed: Mapping[int, Array]) -> list[Array]:
        with np.errstate(all="ignore"):
            return [output.array for output in outputs_of(self.returned(changed))]

    def attempt(self, changed: Mapping[int, Array]) -> list[Array] | None:
        """None if the function refuses these values."""
        try:
            return self.run(changed)
        except Exception:
            return None


def _array_arguments(settings: Sequence[tuple[str, Any]]) -> Iterator[ArrayArgument]:
    """A list is a setting, such as a shape, unless it is named like an index or is the only data."""
    has_data = any(_has_tensors(value) for _, value in settings)
    for name, value in settings:
        if is_tensor(value):
            yield ArrayArgument(name, name, value)
        elif _lists_tensors(value):
            yield from (ArrayArgument(f"{name}[{n}]", name, t) for n, t in enumerate(value) if is_tensor(t))
        elif _has_tensors(value):
            raise ValueError(
                f"{name} holds arrays in a nested container. Pass them as arguments or in one list."
            )
        elif isinstance(value, list):
            is_index = _INDEX_NAME.search(name) and is_numbers(value)
            if is_index or not has_data:
                yield ArrayArgument(name, name, value)
            has_data = has_data or not is_index


def _with_stand_ins(given: Any, copied: Any, stand_ins: Mapping[int, Any]) -> Any:
    """The copy of an argument, with each array that was `given` replaced by its stand-in."""
    if not _lists_tensors(given):
        return stand_ins.get(id(given), copied)
    items = [stand_ins.get(id(item), own) for item, own in zip(given, copied, strict=True)]
    return tuple(items) if isinstance(given, tuple) else items


def _lists_tensors(value: object) -> bool:
    return isinstance(value, list | tuple) and any(map(is_tensor, value))


def _has_tensors(value: object) -> bool:
    return any(map(is_tensor, parts_of(value)))


def _overlaps(leaves: Sequence[ArrayArgument]) -> Iterator[tuple[int, int]]:
    views = {n: as_array(leaf.name, leaf.tensor) for n, leaf in enumerate(leaves) if is_tensor(leaf.tensor)}
    return ((a, b) for a, b in itertools.permutations(views, 2) if overlap(views[a], views[b]))


def outputs_of(returned: Any) -> list[Arg]:
    named = list(_flattened("out", returned))
    _require_few((value for _, value in named), MOST_OUTPUT_CELLS, "results")
    return [Arg(name, values_of(name, value)) for name, value in named]


def as_numpy(returned: Any, arrays: Iterator[Array]) -> Any:
    """`returned`, with its tensors replaced by `arrays` in turn."""
    if isinstance(returned, dict):
        return {key: as_numpy(value, arrays) for key, value in returned.items()}
    if _is_sequence_of_outputs(returned):
        parts = [as_numpy(value, arrays) for value in returned]
        return parts if isinstance(returned, list) else tuple(parts)
    return next(arrays)


def _is_sequence_of_outputs(value: object) -> bool:
    return isinstance(value, tuple) or (isinstance(value, list) and _has_tensors(value))


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    fields = getattr(value, "__match_args__", ()) if isinstance(value, tuple) else ()
    if fields and len(fields) == len(value):
        for field, part in zip(fields, value, strict=True):
            yield from _flattened(f"{name}.{field}", part)
    elif isinstance(value, dict) or _is_sequence_of_outputs(value):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(f"{name}[{key!r}]", part)
    else:
        yield name, value


def _require_few(arrays: Iterable[Any], most: int, what: str) -> None:
    cells = sum(math.prod(array.shape if is_tensor(array) else np.shape(array)) for array in arrays)
    if cells > most:
        raise ValueError(
            f"The function's {what} have {cells:,} cells, and the limit is {most:,}, "
            f"because it is run again for each cell. Pass a smaller example."
        )


def _names(function: Callable[..., Any], count: int) -> list[str]:
    """Of the positional arguments."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    rest = next((p.name for p in parameters if p.kind is p.VAR_POSITIONAL), "args")
    if not names and rest == "args":
        names = _documented_names(function)
    names = ["x" if name == "self" and "x" not in names else name for name in names]
    return [*names, *(f"{rest}[{n}]" for n in range(count - len(names)))][:count]


def _documented_names(function: Callable[..., Any]) -> list[str]:
    """A built-in function or a wrapper may open its docstring with its signature."""
    opening = re.match(r"\s*[\w.]+\(([^)*/]*)", inspect.getdoc(function) or "")
    names = re.findall(r"(?:^|,)\s*([A-Za-z_]\w*)", opening[1] if opening else "")
    # That of a method leaves out the object that it is called on.
    return ["self", *names] if hasattr(function, "__objclass__") and names[:1] != ["self"] else names
