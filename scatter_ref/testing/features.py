"""What a call may have that an implementation may lack or get wrong, and how to make the call lack it."""

import itertools
import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..checking.mistakes import element_axis
from ..core.addressing import Operand
from ..core.arrays import Array, kind
from ..core.literals import spell
from ..core.rules import listed
from .dimensions import dimensions, lengthened, squeezed, taken
from .valid_call import AxisIndex, ValidCall

Removal = Callable[[ValidCall], ValidCall | None]


@dataclass(frozen=True)
class Feature:
    """`name` is stable. In `words`, `{target}`, `{index}`, `{updates}` and `{axis}` are the op's names,
    and `{zero_d}` lists the 0-d arguments.

    `remove` gives a like call without it, or None. A feature is `incidental` if a call may need it only
    so that a fault leaves a mark, as a lost factor leaves none on a zero.
    """

    name: str
    words: str
    present: Callable[[ValidCall], Any]
    remove: Removal = lambda call: None
    incidental: bool = False


_KNOWN: "WeakKeyDictionary[ValidCall, frozenset[str]]" = WeakKeyDictionary()


def features_of(call: ValidCall) -> frozenset[str]:
    """An optional argument that is not at its default counts as a feature of the same name."""
    if call not in _KNOWN:
        _KNOWN[call] = frozenset(
            [*(name for name, f in FEATURES.items() if f.present(call)), *_options(call)]
        )
    return _KNOWN[call]


def essential(names: Iterable[str]) -> frozenset[str]:
    return frozenset(name for name in names if name not in FEATURES or not FEATURES[name].incidental)


def in_order(names: Collection[str]) -> tuple[str, ...]:
    return (*(name for name in FEATURES if name in names), *sorted(set(names) - set(FEATURES)))


def in_words(name: str, call: ValidCall) -> str:
    if name in FEATURES:
        names = vars(call.declared.entry.names) | {"zero_d": listed(_zero_d(call) or [""], "and")}
        names |= {"updates": call.plan.updates.name} if call.plan.updates else {}
        return FEATURES[name].words.format(**names)
    return f"{name}={spell(call.values[name])}"


def without(call: ValidCall, names: Collection[str]) -> ValidCall | None:
    """A like call with none of these features, if one is found."""
    # One removal may bring back another feature, as broadcasting an index brings repeats.
    for _ in range(3):
        had_any = False
        for name in in_order(names):
            if FEATURES[name].present(call) if name in FEATURES else name in _options(call):
                had_any = True
                new = FEATURES[name].remove(call) if name in FEATURES else _at_default(call, name)
                if new is None:
                    return None
                call = new
        if not had_any:
            return call
    return None


def optional_arguments(call: ValidCall) -> list[str]:
    entry = call.declared.entry
    covered = {*entry.modes, entry.names.axis, entry.names.index, entry.fit and entry.fit.rows}
    return [name for name in call.defaults if name not in covered]


def _options(call: ValidCall) -> list[str]:
    given = (name for name in optional_arguments(call) if name not in call.named_arrays)
    return [name for name in given if call.values[name] != call.defaults[name]]


def _at_default(call: ValidCall, name: str) -> ValidCall | None:
    return call.refitted({name: call.defaults[name]})


# The axis


def _on_other_axis(call: ValidCall) -> bool:
    return call.axis is not None and call.axis % max(call.plan.target.ndim, 1) != 0


def _on_first_axis(call: ValidCall) -> ValidCall | None:
    rank, axis = call.plan.target.ndim, call.axis or 0
    moved = {name: np.moveaxis(a, axis, 0).copy() for name, a in call.named_arrays.items() if a.ndim == rank}
    return call.refitted({**moved, call.declared.entry.names.axis: 0})


def _with_positive_axis(call: ValidCall) -> ValidCall | None:
    return call.edited({call.declared.entry.names.axis: (call.axis or 0) % max(call.plan.target.ndim, 1)})


def _with_one_axis(call: ValidCall) -> ValidCall | None:
    for number, dimension in enumerate(dimensions(call)):
        cut = taken(call, dimension, np.arange(1)) if dimension.length else None
        if cut and dimension.target_axis is not None and number < len(dimensions(cut)):
            new = squeezed(cut, dimensions(cut)[number])
            if new and new.plan.target.ndim < call.plan.target.ndim:
                return _with_one_axis(new) if new.plan.target.ndim > 1 else new
    return None


# The shapes of the index and the updates


def _element_index(call: ValidCall) -> AxisIndex | None:
    return call.axis_indices[0] if call.axis_indices and element_axis(call.plan) is not None else None


def _first_line(index: AxisIndex) -> Array:
    return index.values[tuple(slice(None if d == index.axis else 1) for d in index.operand.follows)]


def _varies(call: ValidCall) -> bool:
    index = _element_index(call)
    return bool(index and np.any(index.values != _first_line(index)))


def _constant(call: ValidCall) -> ValidCall | None:
    return call.edited(call.reindexed(_first_line))


def _is_smaller(call: ValidCall) -> bool:
    index, address = _element_index(call), call.plan.address
    sizes = zip(address.shape, address.target_shape, strict=False)
    return bool(index and any(n < room for d, (n, room) in enumerate(sizes) if d != index.axis))


def _with_cropped_target(call: ValidCall) -> ValidCall | None:
    crop = [
        slice(None if d == call.axis_indices[0].axis else n) for d, n in enumerate(call.plan.address.shape)
    ]
    return call.edited({call.plan.target.name: call.plan.target.array[tuple(crop)].copy()})


def _spread_indices(call: ValidCall) -> dict[str, Array]:
    """The index arrays that are broadcast, at their full size."""
    address, fit = call.plan.address, call.declared.entry.fit
    names = {operand.name for _, _, operand in address.indexed()}
    arrays = {name: array for name, array in call.named_arrays.items() if name in names}
    if _element_index(call):
        shape = address.shape
    elif fit and fit.form == "mask":
        shape = address.target_shape
    else:
        arrays = {name: array for name, array in arrays.items() if name in call.indices and array.ndim}
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    return {name: np.broadcast_to(a, shape).copy() for name, a in arrays.items() if a.size < math.prod(shape)}


def _is_nested(call: ValidCall) -> bool:
    return call.plan.address.style != "axis" and any(len(_free_axes(call, x)) > 1 for x in call.axis_indices)


def _free_axes(call: ValidCall, index: AxisIndex) -> list[int]:
    """The axes of the update space along which only the index moves the destination."""
    walked = {coordinate.along for coordinate in call.plan.address.coordinates}
    return [axis for axis in index.operand.follows if axis not in walked]


def _masks(call: ValidCall) -> list[str]:
    """True or False as an index is a mask with no axis."""
    argument = call.declared.entry.names.index
    bare = [name for name, v in call.values.items() if type(v) is bool and name.partition("[")[0] == argument]
    return bare + [name for name, a in call.named_arrays.items() if a.dtype == bool and name not in call.data]


def _with_positions(call: ValidCall) -> ValidCall | None:
    changes = {}
    for name, value in call.arguments.items():
        if any(mask.partition("[")[0] == name for mask in _masks(call)):
            parts = value if type(value) in (tuple, list) else (value,)
            spelt_out = (np.nonzero(p) if np.ndim(p) and np.asarray(p).dtype == bool else (p,) for p in parts)
            changes[name] = tuple(itertools.chain.from_iterable(spelt_out))
    fit = call.declared.entry.fit
    return None if fit and fit.form == "mask" else call.edited(changes)


def _is_empty(call: ValidCall) -> bool:
    sizes = call.plan.address.size, call.plan.target.size, *(a.size for a in call.indices.values())
    return not all(sizes)


def _zero_d(call: ValidCall) -> list[str]:
    return [
        n
        for n, array in call.named_arrays.items()
        if not array.ndim and n in (*call.indices, call.target_name)
    ]


def _with_an_axis(call: ValidCall) -> ValidCall | None:
    return call.refitted({name: np.atleast_1d(array) for name, array in call.named_arrays.items()})


def _has_slice(call: ValidCall) -> bool:
    return any(isinstance(value, slice) and value != slice(None) for value in call.values.values())


def _with_whole_slices(call: ValidCall) -> ValidCall | None:
    return call.refitted({name: slice(None) for name, v in call.values.items() if isinstance(v, slice)})


def _in_subscript(name: str, words: str, part: object) -> Feature:
    def subscripts(call: ValidCall) -> dict[str, tuple[Any, ...]]:
        return {n: v for n, v in call.arguments.items() if type(v) is tuple and any(p is part for p in v)}

    def remove(call: ValidCall) -> ValidCall | None:
        return call.refitted({n: tuple(p for p in v if p is not part) for n, v in subscripts(call).items()})

    return Feature(name, words, subscripts, remove)


def _updates(call: ValidCall) -> Operand | None:
    """None for a gather, and for a single number."""
    updates = call.plan.updates
    return updates if updates and np.ndim(call.values[updates.name]) else None


def _read(call: ValidCall) -> int:
    updates = call.plan.updates
    assert updates is not None
    return min(math.prod(call.plan.address.shape[axis] for axis in updates.follows), updates.array.size)


def _has_surplus(call: ValidCall) -> bool:
    if not (updates := _updates(call)):
        return False
    if updates.unread and (index := _element_index(call)):
        # With an empty index, the op does not even look at their shape.
        return np.shape(call.values[updates.name]) != np.shape(call.values[index.operand.name])
    return bool(call.plan.address.size and updates.array.size > _read(call))


def _is_broadcast(call: ValidCall) -> bool:
    return bool(_updates(call) and 0 < _read(call) < call.plan.address.size)


def _is_scalar(call: ValidCall) -> bool:
    return bool(call.plan.updates and not _updates(call) and call.plan.address.shape)


def _with_exact_updates(call: ValidCall) -> ValidCall | None:
    updates, shape = call.plan.updates, call.plan.address.shape
    assert updates is not None
    if updates.unread and (index := _element_index(call)):
        exact = np.zeros(np.shape(call.values[index.operand.name]), updates.array.dtype)
    else:
        exact = np.broadcast_to(updates.view(shape), shape).copy()
    return call.edited({updates.name: exact if updates.name in call.named_arrays else _cast(exact, call)})


def _with_one_dtype(call: ValidCall) -> ValidCall | None:
    number = {name: _cast(array, call).item() for name, array in call.number.items()}
    return call.edited({name: _cast(array, call) for name, array in call.data.items()} | number)


def _cast(array: Array, call: ValidCall) -> Array:
    with np.errstate(all="ignore"):
        return (array if kind(call.dtype) == "c" else array.real).astype(call.dtype)


# The values of the index


def _is_outside(index: AxisIndex) -> Array:
    return (index.values < index.in_range.start) | (index.values >= index.in_range.stop)


def _wrapping(where: Callable[[AxisIndex], Array]) -> Removal:
    def wrapped(index: AxisIndex) -> Array:
        return np.where(where(index), index.values % max(index.in_range.stop, 1), index.values)

    return lambda call: call.edited(call.reindexed(wrapped))


def _is_unsorted(call: ValidCall) -> bool:
    return any(np.any(np.diff(index.values, axis=axis) < 0) for index, axis in _runs(call))


def _runs(call: ValidCall) -> list[tuple[AxisIndex, int]]:
    """Each index, with each axis of its values along which they should rise."""
    indices = [index for index in call.axis_indices if index.values.ndim == len(index.operand.follows)]
    return [
        (index, index.operand.follows.index(axis)) for index in indices for axis in _free_axes(call, index)
    ]


def _sorted(call: ValidCall) -> ValidCall | None:
    def rising(index: AxisIndex) -> Array:
        values = index.values
        for axis in (axis for own, axis in _runs(call) if own is index):
            values = np.sort(values, axis)
        return values

    return call.edited(call.reindexed(rising))


def _without_repeats(call: ValidCall) -> ValidCall | None:
    """The longest index gets distinct values, on an axis that grows to have room for that."""
    if not call.axis_indices:
        return None
    index = max(call.axis_indices, key=lambda index: index.values.size)
    free, shape = _free_axes(call, index), call.plan.address.shape
    sizes = [shape[axis] if axis in free else 1 for axis in index.operand.follows]
    starts = np.arange(math.prod(sizes)).reshape(sizes) * index.extent
    for dimension in dimensions(call):
        if (
            dimension.indexed
            and dimension.target_axis == index.axis
            and starts.size * index.extent > index.size
        ):
            call = lengthened(call, dimension, starts.size * index.extent) or call
    if starts.ndim != index.values.ndim:
        starts = starts.reshape(index.values.shape)

    def using(values: Array) -> ValidCall | None:
        return call.edited(call.reindexed(lambda own: values if own.axis == index.axis else own.values))

    # A function that ignores the index is right on 0, 1, 2, so that is only for ops that need a sorted one.
    return using(np.roll(starts, 1)) or using(starts)


# The values of the data


def _holding(
    name: str, words: str, test: Callable[[Array], Any], mend: Callable[[Array], Any], **more: Any
) -> Feature:
    """A feature of single values in the target or the updates."""

    def present(call: ValidCall) -> bool:
        with np.errstate(all="ignore"):
            return any(
                array.dtype != bool and np.any(test(array)) for array in (call.data | call.number).values()
            )

    def remove(call: ValidCall) -> ValidCall | None:
        with np.errstate(all="ignore"):
            new = {
                place: np.asarray(np.where(test(a), mend(a), a)).astype(a.dtype)
                for place, a in (call.data | call.number).items()
                if a.dtype != bool
            }
        return call.edited({place: a if place in call.named_arrays else a.item() for place, a in new.items()})

    return Feature(name, words, present, remove, **more)


def _is_extreme(array: Array) -> Any:
    return array.dtype.kind in "iu" and np.abs(array.astype(float)) >= min(np.iinfo(array.dtype).max, 2**24)


def _is_fraction(array: Array) -> Any:
    return kind(array.dtype) in "fc" and np.isfinite(array) & (array != np.rint(array))


def _has_old_values(call: ValidCall) -> bool:
    return bool(call.target_name and not call.plan.is_gather and np.any(call.plan.target.array != 0))


def _zeroed(call: ValidCall) -> ValidCall | None:
    return call.edited({call.plan.target.name: np.zeros_like(call.data[call.plan.target.name])})


def _rounded_up(array: Array) -> Array:
    """Away from zero, so that no divisor becomes 0."""
    return np.copysign(np.ceil(np.abs(array.real.astype(float))), array.real.astype(float))


# In the order in which they are removed: shapes first, since a change of shape moves values.
FEATURES = {
    feature.name: feature
    for feature in (
        Feature("empty", "an empty array", _is_empty),
        Feature("zero-d", "0-d {zero_d}", _zero_d, _with_an_axis),
        Feature("mask", "a mask", _masks, _with_positions),
        Feature("slice", "a slice of part of an axis", _has_slice, _with_whole_slices),
        _in_subscript("new-axis", "None in {index}", None),
        _in_subscript("ellipsis", "an ellipsis in {index}", ...),
        Feature("several-indices", "several indexed axes", lambda d: len(d.axis_indices) > 1),
        Feature("nested-index", "{index} with several axes", _is_nested),
        Feature("negative-axis", "negative {axis}", lambda d: (d.axis or 0) < 0, _with_positive_axis),
        Feature("other-axis", "{axis} other than 0", _on_other_axis, _on_first_axis),
        Feature("several-axes", "several axes", lambda d: d.plan.target.ndim > 1, _with_one_axis),
        Feature("smaller-index", "{index} smaller than {target}", _is_smaller, _with_cropped_target),
        Feature(
            "broadcast-index", "broadcast {index}", _spread_indices, lambda d: d.edited(_spread_indices(d))
        ),
        Feature("larger-updates", "{updates} larger than {index}", _has_surplus, _with_exact_updates),
        Feature("broadcast-updates", "broadcast {updates}", _is_broadcast, _with_exact_updates),
        Feature("scalar-updates", "one number for {updates}", _is_scalar, _with_exact_updates),
        Feature(
            "mixed-dtypes",
            "mixed dtypes",
            lambda d: len({a.dtype for a in d.data.values()}) > 1 or d.has_wider_number,
            _with_one_dtype,
        ),
        Feature("varying-index", "{index} varying across the other axes", _varies, _constant),
        Feature(
            "negative-index",
            "negative index",
            lambda d: any(np.any(index.values < 0) for index in d.axis_indices),
            _wrapping(lambda index: index.values < 0),
        ),
        Feature(
            "out-of-range-index",
            "index out of range",
            lambda d: any(np.any(_is_outside(index)) for index in d.axis_indices),
            _wrapping(_is_outside),
        ),
        Feature(
            "repeated-index", "repeated index", lambda d: d.trace.counts.max(initial=0) > 1, _without_repeats
        ),
        Feature("unsorted-index", "unsorted index", _is_unsorted, _sorted, incidental=True),
        Feature(
            "untouched-cells",
            "a cell that gets no update",
            lambda d: not d.plan.is_gather and not d.trace.counts.all(),
            incidental=True,
        ),
        _holding("nan", "NaN", lambda a: a != a, np.ones_like),
        _holding("infinity", "infinity", np.isinf, np.ones_like),
        _holding("extreme-integers", "extreme integers", _is_extreme, np.ones_like),
        _holding("fractions", "fractions", _is_fraction, _rounded_up),
        _holding("negative-values", "negative values", lambda a: a.real < 0, np.abs, incidental=True),
        Feature("nonzero-target", "nonzero {target}", _has_old_values, _zeroed, incidental=True),
    )
}
