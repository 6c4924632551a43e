"""Read the call that is to be ported, as ranks and dtypes but no sizes.

A plan describes one call. A port must serve every call of the same ranks, so it also needs to know how far
the op lets the shapes of its arguments differ.
"""

import contextlib
import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import EllipsisType
from typing import Any, Literal, NoReturn, TypeAlias

import numpy as np

from ..catalog import Fit, IndexFit, Op, UpdatesFit
from ..catalog.call import Call
from ..core.addressing import Address
from ..core.arrays import COMMON_DTYPES, Array, DType, Shape, as_array, is_literal, kind, read_index, to_host
from ..core.bounds import DROP, Bounds
from ..core.indexing import by_expression, read_parts
from ..core.plan import Plan
from ..core.reductions import Reduction
from ..core.rules import Fault, Refusal, ScatterError, rule
from ..core.torch_style import is_number

WHOLE = slice(None)
INT64_MAX = 2**63 - 1


@rule("portable", "The other framework can give the same result for every valid input.")
def portable(fault: Fault) -> Fault | None:
    return fault


def refuse(argument: str, detail: str, mend: str | None = None) -> NoReturn:
    raise Refusal(portable, Fault(argument, detail, mend=mend))


@dataclass(frozen=True)
class Input:
    """A parameter of `ported`. It is the call's `argument`, or item `item` of it."""

    argument: str
    rank: int
    dtype: DType
    item: int | None = None

    @property
    def name(self) -> str:
        return self.argument if self.item is None else f"{self.argument}{self.item}"

    @property
    def key(self) -> str:
        """As `Call.replace` takes it."""
        return self.argument if self.item is None else f"{self.argument}[{self.item}]"


Arrays: TypeAlias = dict[Input, Array]


@dataclass(frozen=True)
class NewTarget:
    """A target that the op makes. Its shape is `sizes`, then the last `trailing` sizes of the updates.

    A size of None is one more than the greatest index.
    """

    fill: Array
    sizes: tuple[int | None, ...]
    trailing: int


Part: TypeAlias = Input | int | slice | EllipsisType | None


@dataclass(frozen=True)
class SourceCall:
    """Everything that the generated code may depend on.

    plan
        That of `call`, or of a like one with elements if its arrays are empty.
    style, parts
        "expression" is a NumPy-style subscript made of `parts`. The other styles have one part, the index.
    axis, depth
        The first axis that the index chooses, and how many it chooses.
    batched
        In the style "slice", the index shares the axes before `axis` with the target.
    flat_target, flat_index
        The argument is read as 1-D.
    index_fit, updates_fit
        As in the entry's `Fit`.
    updates
        A 0-d array is a constant, and None makes this a gather.
    """

    call: Call
    plan: Plan
    inputs: tuple[Input, ...]
    target: Input | NewTarget
    style: Literal["axis", "slice", "tuple", "expression"]
    parts: tuple[Part, ...]
    axis: int
    depth: int
    batched: bool
    flat_target: bool
    flat_index: bool
    index_fit: IndexFit
    bounds: Bounds
    updates: Input | Array | None
    updates_fit: UpdatesFit

    @property
    def reduction(self) -> Reduction:
        return self.plan.reduction

    @property
    def rank(self) -> int:
        """The rank of the target as it is addressed."""
        return len(self.plan.address.target_shape)

    @property
    def indices(self) -> list[Input]:
        return [part for part in self.parts if isinstance(part, Input)]

    @property
    def data(self) -> list[Input]:
        """The inputs that are not indices."""
        return [given for given in self.inputs if given not in self.indices]

    @property
    def arrays(self) -> Arrays:
        """The call's own arrays, in the order that `ported` takes them."""
        given = self.call.arguments
        values = {i: given[i.argument] if i.item is None else given[i.argument][i.item] for i in self.inputs}
        return {
            i: to_host(as_array(i.name, value)).astype(i.dtype, copy=False) for i, value in values.items()
        }

    def call_with(self, arrays: Arrays) -> Call:
        """The call on other arrays. A port returns its result, so there is no `out`."""
        call = self.call.without(self.call.declared.entry.names.out)
        return call.replace(**{given.key: array for given, array in arrays.items()})

    def in_other_dtypes(self) -> Iterator["SourceCall"]:
        """The call on data of each other common dtype that the op takes, if its data has one dtype."""
        own, arrays = {given.dtype.name for given in self.data}, self.arrays
        for dtype in COMMON_DTYPES:
            if len(own) == 1 and dtype not in own:
                zeros = {i: np.broadcast_to(np.zeros((), dtype), arrays[i].shape) for i in self.data}
                with contextlib.suppress(Refusal, ScatterError):
                    yield read_source_call(self.call_with(zeros))


def read_source_call(call: Call) -> SourceCall:
    source = _read(call)
    filled = {i: np.ones(at_least_one(a.shape), i.dtype) for i, a in source.arrays.items() if not a.size}
    if filled:
        # Ops cut corners on empty arrays, so the plan is taken from a call that has none.
        try:
            source = _read(source.call_with(filled))
        except ScatterError:
            empty = next(iter(filled)).name
            refuse(empty, f"the call is valid only because {empty} is empty", "Port one that has elements.")
    if source.bounds is DROP and not source.plan.address.size:
        name = call.declared.entry.names.index
        refuse(name, f"{name} selects nothing, so the op never looks at it", "Port a call that has elements.")
    _check_dtypes(source)
    if isinstance(source.target, NewTarget) and None in source.target.sizes:
        _check_index_has_a_greatest(source)
    return replace(source, call=call)


def _check_index_has_a_greatest(source: SourceCall) -> None:
    """A port that sizes its result by the greatest index fails on an empty one, so the op must too."""
    emptied = source.call_with({given: array[:0] for given, array in source.arrays.items() if array.ndim})
    with contextlib.suppress(ScatterError):
        _, fit = emptied.plan, emptied.declared.entry.fit
        rows = fit and fit.rows
        refuse(str(rows), f"without {rows}, the port would fail on an empty index", f"Pass {rows}.")


def at_least_one(shape: Shape) -> Shape:
    return tuple(max(size, 1) for size in shape)


def _read(call: Call) -> SourceCall:
    op, arguments, plan = call.declared, call.arguments, call.plan
    address, indexed = plan.address, list(plan.address.indexed())
    _check_addressing(op, plan)
    if op.entry.fit is None:
        refuse("op", "this op cannot be ported yet")
    fit = op.entry.fit.of(arguments)
    axis, coordinate, index = indexed[0]
    style: Any = address.style
    flat_index, shared = False, 0
    if fit.form in ("arrays", "expression"):
        name = op.entry.names.index
        parts = _read_expression(name, arguments[name], plan.target.ndim, fit.form == "arrays")
        if fit.form == "expression":
            _check_read_as_numpy_does(name, arguments[name], plan)
        style = "expression"
        if all(part == WHOLE for part in parts[:-1]):
            style, parts = "slice", parts[-1:]
    else:
        parts = (_read_index(index.name, arguments[index.name]),)
        given_rank = parts[0].rank if isinstance(parts[0], Input) else 0
        wanted = {"axis": len(address.shape), "slice": len(address.shape) - len(address.target_shape) + 1}
        shared = sum(d < axis for d in index.follows) if style == "slice" else 0
        if 0 < shared < axis:
            detail = f"{index.name} shares only some of the axes before axis {axis}, which cannot be ported"
            refuse(index.name, detail, f"Move axis {axis} to place {shared} first.")
        flat_index = given_rank - shared != wanted.get(style, given_rank)
    if plan.is_gather and plan.result_shape != address.shape and not flat_index:
        refuse(plan.target.name, f"{plan.target.name} has no axis to read along", "Give it one.")

    updates: Input | Array | None = None
    if plan.updates is not None:
        value = arguments[plan.updates.name]
        updates = to_host(plan.updates.array)
        if not is_number(value):
            updates = _read_input(plan.updates.name, value, updates.dtype)
    target: Input | NewTarget
    if plan.implicit_target:
        target = _read_made(plan, fit, arguments)
    else:
        target = Input(plan.target.name, plan.target.ndim, plan.target.dtype)
    order = list(arguments)
    inputs = [given for given in (target, *parts, updates) if isinstance(given, Input)]
    return SourceCall(
        call=call,
        plan=plan,
        inputs=tuple(sorted(inputs, key=lambda given: order.index(given.argument))),
        target=target,
        style=style,
        parts=parts,
        axis=axis,
        depth=len(indexed),
        batched=bool(shared),
        flat_target=len(address.target_shape) != plan.target.ndim,
        flat_index=flat_index,
        index_fit=fit.index if len(address.shape) > 1 else "within",
        bounds=coordinate.bounds,
        updates=updates,
        updates_fit=fit.updates,
    )


def _check_addressing(op: Op, plan: Plan) -> None:
    name, style = op.entry.names.index, plan.address.style
    indices = [index for _, _, index in plan.address.indexed()]
    ways = "only calls with an integer index can be ported"
    if style == "mask" or any(index.mask is not None for index in indices):
        refuse(name, f"{name} holds a boolean mask, and {ways}", "Index with the mask's nonzero positions.")
    if style == "window":
        refuse(name, f"{name} gives the starts of windows, which cannot be ported")
    if not indices:
        refuse(name, f"this call has no index array, and {ways}")


def _check_read_as_numpy_does(name: str, expression: Any, plan: Plan) -> None:
    """A port spells a subscript by NumPy's rules, so the plan must lay it out by them too."""

    def layout(address: Address) -> list[object]:
        return [(c.along, c.index and (c.index.name, c.index.axes)) for c in address.coordinates]

    with contextlib.suppress(Refusal):
        if layout(by_expression(plan.target, name, read_parts(name, expression), DROP)) == layout(
            plan.address
        ):
            return
    mend = "Write it as a tuple, and select with its integers in a step of their own."
    refuse(name, f"other frameworks read {name} in another way", mend)


def _read_input(name: str, value: Any, list_dtype: DType) -> Input:
    array = as_array(name, value)
    return Input(name, array.ndim, list_dtype if is_literal(value) else array.dtype)


def _read_index(name: str, value: Any, item: int | None = None) -> Input | int:
    index = read_index(name, value)
    if is_number(value):
        return min(int(index.array), INT64_MAX)
    return Input(name, index.ndim, index.dtype if index.dtype.kind in "biu" else np.dtype(np.int64), item)


def _read_expression(name: str, value: Any, rank: int, lists_arrays: bool) -> tuple[Part, ...]:
    """The parts, without whole slices at the end. A `...` of no axes stays where it parts two indices,
    and then the slices stay too, or it would take their axes.
    """
    items = dict(enumerate(value)) if lists_arrays or isinstance(value, tuple) else {None: value}
    spare = rank - sum(part is not None and part is not ... for part in items.values())
    parts: list[Part] = []
    for item, part in items.items():
        if part is ... and spare:
            parts += [WHOLE] * spare
        elif part is None or part is ...:
            parts.append(part)
        elif isinstance(part, slice):
            ends = (part.start, part.stop, part.step)
            parts.append(
                slice(*(e if e is None else max(min(operator.index(e), 2**62), -(2**62)) for e in ends))
            )
        elif read_index(name, part).dtype == bool:
            refuse(name, f"{name} holds a boolean, which is a mask of no axes", "Leave it out.")
        else:
            parts.append(_read_index(name, part, item))
    chosen = [k for k, part in enumerate(parts) if isinstance(part, Input | int)]
    parts = [part for k, part in enumerate(parts) if part is not ... or chosen[0] < k < chosen[-1]]
    while parts[-1] == WHOLE and ... not in parts:
        parts.pop()
    return tuple(parts)


def _read_made(plan: Plan, fit: Fit, arguments: Mapping[str, Any]) -> NewTarget:
    target = plan.target
    fill = to_host(target.array[(0,) * target.ndim + (...,)]) if target.size else np.zeros((), target.dtype)
    if fit.shape:
        return NewTarget(fill, target.shape, 0)
    if fit.rows is None:
        refuse("op", "this op cannot be ported yet, as no argument is known to size its result")
    if next(plan.address.indexed())[0] != 0:
        refuse(
            "op",
            "an op with no target is ported only along the first axis",
            "Move that axis first.",
        )
    return NewTarget(fill, (None if arguments.get(fit.rows) is None else target.shape[0],), target.ndim - 1)


def _check_dtypes(source: SourceCall) -> None:
    plan, reduction = source.plan, source.reduction
    if plan.updates is None:
        return
    (step, work, result), name, given = plan.dtypes, plan.updates.name, plan.updates.array.dtype
    mend = f"Cast {name} to {result} first."
    if kind(given) == "c" and kind(result) != "c":
        refuse(name, f"{name} is {given}, and frameworks differ on dropping an imaginary part", mend)
    if kind(work) == "f" and kind(result) in "iu":
        refuse(name, f"the whole target goes through {work} and is clamped on the way back to {result}", mend)
    if step != work and kind(work) in "biu":
        # Integer sums and products wrap alike at every width. Nothing else survives an early cast.
        wraps_alike = kind(work) != "b" and kind(step) in "iu" and reduction.kind not in ("min", "max")
        if not wraps_alike and not _is_exact(source.updates, work):
            detail = f"each step is computed in {step} and cast back to {work}, which no other scatter does"
            refuse(name, detail, mend)
    if not plan.address.size and given != work and isinstance(source.updates, Input):
        refuse(name, f"the call selects nothing, so it does not show how {given} becomes {work}", mend)


def _is_exact(updates: Input | Array | None, dtype: DType) -> bool:
    if not isinstance(updates, np.ndarray) or kind(updates.dtype) not in "iu" or dtype.kind == "b":
        return False
    return bool(updates.astype(dtype) == updates)
