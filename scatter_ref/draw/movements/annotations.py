"""What an author may say about the figure of any function, checked against the call."""

import keyword
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from ...core.arrays import Arg
from ...core.expressions import Read, Variable, nodes
from ...core.formula import Formula
from ...core.movement import CellId, Movement, inverted
from ...core.rules import listed
from ...words.formula import flat_cell

# Such as `x`, `out[1]` or `result.values`.
_ARRAY_NAME = re.compile(r"[^\W\d]\w*(\[\w+\]|\.\w+)*")
_AXIS_NAME = re.compile(r"\w{1,12}")

T = TypeVar("T")


@dataclass(frozen=True)
class Annotations:
    """As the author gave them to `Drawable.figure`."""

    names: Mapping[str, str] | None = None
    axes: Mapping[str, str | Sequence[str]] | None = None
    colour_by: int | str | tuple[str, int | str] | None = None
    cell: int | Sequence[int] | None = None
    sentence: str | None = None

    @property
    def given(self) -> list[str]:
        return [each.name for each in fields(self) if getattr(self, each.name) is not None]


class ArrayAxis(NamedTuple):
    """Of input or output number `array`."""

    is_output: bool
    array: int
    axis: int


@dataclass(frozen=True, eq=False)
class DrawnMovement(Movement):
    """A movement under the author's names, with their choices. `axes` goes by the name of an array."""

    axes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    colour_by: ArrayAxis | None = None
    featured: CellId | None = None
    sentence: str | None = None

    def arrays(self, is_output: bool) -> tuple[Arg, ...]:
        return self.outputs if is_output else self.inputs

    def array_of(self, axis: ArrayAxis) -> Arg:
        return self.arrays(axis.is_output)[axis.array]

    def axis_name(self, axis: ArrayAxis) -> str:
        names = self.axes.get(self.array_of(axis).name)
        return names[axis.axis] if names else f"{self.axis_word} {axis.axis}"

    @cached_property
    def users(self) -> dict[CellId, list[CellId]]:
        """For each input cell, the output cells that read it or that it could be chosen for."""
        return inverted({place: origin.reach for place, origin in self.cells.items()})

    @cached_property
    def read_inputs(self) -> list[int]:
        return sorted({place.array for place in self.readers})

    @property
    def only_moves(self) -> bool:
        return self.hows <= {"copy", "constant"}

    @property
    def has_winners(self) -> bool:
        return any(origin.winner for origin in self.cells.values())


def annotated(movement: Movement, annotations: Annotations) -> DrawnMovement:
    if annotations.names is not None:
        movement = _renamed(movement, _mapping("names", annotations.names, _by_name(movement)))
    arrays = _by_name(movement)
    given = {} if annotations.axes is None else _mapping("axes", annotations.axes, arrays)
    axes = {name: _axis_names(arrays[name], own) for name, own in given.items()}
    pairs = zip(movement.formulas, movement.outputs, strict=True)
    formulas = tuple(formula and _with_variables(formula, axes.get(out.name, ())) for formula, out in pairs)
    found = {each.name: getattr(movement, each.name) for each in fields(Movement)}
    drawn = DrawnMovement(**found, axes=axes, sentence=annotations.sentence)
    axis = None if annotations.colour_by is None else _with_values(drawn, _axis(drawn, annotations.colour_by))
    cell = None if annotations.cell is None else _cell(drawn, annotations.cell)
    return replace(drawn, formulas=formulas, colour_by=axis, featured=cell)


def _by_name(movement: Movement) -> dict[str, Arg]:
    return {arg.name: arg for arg in (*movement.inputs, *movement.outputs)}


def _require_array(option: str, name: object, arrays: Mapping[str, Arg]) -> None:
    if name not in list(arrays):
        raise ValueError(f"{option} has {name!r}, but the arrays are {listed(list(arrays), 'and')}.")


def _mapping(option: str, given: Mapping[str, T], arrays: Mapping[str, Arg]) -> Mapping[str, T]:
    if not isinstance(given, Mapping):
        raise TypeError(f"{option} is {given!r}, not a dict whose keys are the names of arrays.")
    for name in given:
        _require_array(option, name, arrays)
    return given


def _renamed(movement: Movement, names: Mapping[str, str]) -> Movement:
    for name in names.values():
        if not isinstance(name, str) or not _ARRAY_NAME.fullmatch(name):
            raise ValueError(f"names has {name!r}, which is not a name that Python code could use.")
    after = [names.get(name, name) for name in _by_name(movement)]
    if twice := [name for name in names.values() if after.count(name) > 1]:
        raise ValueError(f"names would give two arrays the name {twice[0]!r}.")

    def argument(name: str, value: str | None) -> tuple[str, str | None]:
        parts = [arg.name for arg in movement.inputs if arg.name.startswith(f"{name}[")]
        if value is None and names.keys() & parts:
            return name, f"[{', '.join(names.get(part, part) for part in parts)}]"
        # An array that is passed again has its first name as its value.
        return (names.get(name, name), None) if value is None else (name, names.get(value, value))

    inputs, outputs = (
        tuple(replace(arg, name=names.get(arg.name, arg.name)) for arg in side)
        for side in (movement.inputs, movement.outputs)
    )
    return replace(
        movement,
        arguments=tuple(argument(*each) for each in movement.arguments),
        inputs=inputs,
        outputs=outputs,
        formulas=tuple(_rewritten(formula, names, {}) for formula in movement.formulas),
    )


def _rewritten(node: Any, arrays: Mapping[str, str], variables: Mapping[str, str]) -> Any:
    """Any part of a formula, with other names."""
    if isinstance(node, Variable):
        return Variable(variables.get(node.name, node.name))
    if isinstance(node, tuple):
        parts = [_rewritten(part, arrays, variables) for part in node]
        return getattr(node, "_make", tuple)(parts)
    if not hasattr(node, "__dataclass_fields__"):
        return node
    own = {each.name: _rewritten(getattr(node, each.name), arrays, variables) for each in fields(node)}
    if isinstance(node, Read):
        own["array"] = arrays.get(node.array, node.array)
    if isinstance(node, Formula):
        own["sizes"] = tuple((variables.get(name, name), size) for name, size in node.sizes)
        own["start"] = arrays.get(node.start, node.start) if isinstance(node.start, str) else node.start
    return replace(node, **own)


def _with_variables(formula: Formula, axes: Sequence[str]) -> Formula:
    """The output's axes give their names to its coordinates, unless that would change what is meant."""
    own = [part.name for part in formula.place.at if isinstance(part, Variable)]
    wanted = [name.lower() for name in axes]
    inside = {node.name for node in nodes(formula.value) if isinstance(node, Variable)} - set(own)
    taken = inside | formula.arrays | {formula.place.array}
    is_free = all(
        name.isidentifier() and not keyword.iskeyword(name) and name not in taken for name in wanted
    )
    if not is_free or len(set(wanted)) != len(own) or len(wanted) != len(own):
        return formula
    return _rewritten(formula, {}, dict(zip(own, wanted, strict=True)))


def _axis_names(arg: Arg, given: str | Sequence[str]) -> tuple[str, ...]:
    names = tuple(given.split()) if isinstance(given, str) else given
    is_words = isinstance(names, list | tuple) and all(
        isinstance(name, str) and _AXIS_NAME.fullmatch(name) for name in names
    )
    if not is_words:
        raise ValueError(f"axes has {given!r} for {arg.name}. Give a word of up to 12 letters for each axis.")
    if len(names) != arg.ndim or len(set(names)) < len(names):
        raise ValueError(
            f"axes has {given!r} for {arg.name}, whose shape {arg.shape} needs {arg.ndim} different names."
        )
    return tuple(names)


def _axis(movement: DrawnMovement, given: object) -> ArrayAxis:
    """Without an array, a number is an axis of the first data, and a name is of the first that has it."""
    sides = [(False, n) for n in range(len(movement.inputs))]
    sides = [*sorted(sides, key=lambda side: side[1] not in movement.data)]
    sides += [(True, n) for n in range(len(movement.outputs))]
    if isinstance(given, tuple | list) and len(given) == 2:
        name, given = given
        _require_array("colour_by", name, _by_name(movement))
        sides = [(is_output, n) for is_output, n in sides if movement.arrays(is_output)[n].name == name]
    args = [movement.arrays(is_output)[n] for is_output, n in sides]
    if isinstance(given, str):
        for side, arg in zip(sides, args, strict=True):
            if given in (names := movement.axes.get(arg.name, ())):
                return ArrayAxis(*side, names.index(given))
        raise ValueError(f"colour_by has {given!r}, but axes gives that name to no such axis.")
    if not isinstance(given, int) or isinstance(given, bool):
        raise TypeError(
            f"colour_by has {given!r}. Give an axis by number or name, or a pair such as ('out', 0)."
        )
    if not -args[0].ndim <= given < args[0].ndim:
        raise ValueError(f"colour_by is axis {given}, but {args[0].name} has shape {args[0].shape}.")
    return ArrayAxis(*sides[0], given % args[0].ndim)


def _with_values(movement: DrawnMovement, axis: ArrayAxis) -> ArrayAxis:
    """Colours follow values, so some must go from or to the array."""
    made = (place for place, origin in movement.cells.items() if origin.reach)
    if all(place.array != axis.array for place in (made if axis.is_output else movement.users)):
        name = movement.array_of(axis).name
        raise ValueError(f"colour_by is an axis of {name}, but no value is known to move from or to {name}.")
    return axis


def _cell(movement: Movement, position: int | Sequence[int]) -> CellId:
    output = movement.outputs[0]
    try:
        return CellId(0, flat_cell(position, output.shape))
    except (IndexError, ValueError):
        raise ValueError(f"cell is {position!r}, but {output.name} has shape {output.shape}.") from None
