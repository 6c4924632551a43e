"""The one form that every op is translated into."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .addressing import Address, Operand
from .arrays import Arg, Array, DType, Shape, cast_quietly
from .reductions import ASSIGN, Reduction, combine


class ArgumentNote(NamedTuple):
    """One field of an argument. A figure explains it with the phrase "gloss.<field>"."""

    argument: str
    field: str
    value: object


@dataclass(frozen=True)
class Plan:
    """Write `updates` into `target` at `address`. With no updates it is a gather, which reads there.

    implicit_target
        The op made the target itself, as `tf.scatter_nd` makes zeros. Its name says what it holds.
        The sum behind a mean then starts from +0, which is not counted.
    scale
        A 0-d factor for every update, such as `alpha`.
    work_dtype
        The whole target is converted to this first. By default it is the result's dtype.
    step_dtype
        Updates are converted to this, and each step is computed in it and converted back to the working
        dtype, as `np.add.at` does with mixed dtypes. By default it is the working dtype.
    result_dtype
        By default the target's. Floats that an integer result cannot hold are clamped, and NaN becomes 0.
    gather_shape
        The shape of a gather's result, where it is a reshape of the update space.
    fill
        What a gather gives where its index is dropped: a 0-d NumPy array of its dtype. By default zero.
    glosses
        What the parts of an argument mean in this call, where a picture cannot show it.
    """

    target: Arg
    address: Address
    updates: Operand | None = None
    reduction: Reduction = ASSIGN
    implicit_target: bool = False
    scale: Arg | None = None
    work_dtype: DType | None = None
    step_dtype: DType | None = None
    result_dtype: DType | None = None
    gather_shape: Shape | None = None
    fill: Arg | None = None
    glosses: tuple[ArgumentNote, ...] = ()

    @property
    def is_gather(self) -> bool:
        return self.updates is None

    @property
    def is_flat(self) -> bool:
        """Whether the index counts the cells of a target that is no vector."""
        return self.address.target_shape != self.target.shape

    @property
    def arguments(self) -> list[Arg]:
        """The target, the indices and the updates, as far as the caller gave them."""
        operands = [*self.address.indices.values(), *([self.updates] if self.updates else [])]
        return [*([] if self.implicit_target else [self.target]), *(each.argument for each in operands)]

    @property
    def result_shape(self) -> Shape:
        if not self.is_gather:
            return self.target.shape
        return self.address.shape if self.gather_shape is None else self.gather_shape

    @property
    def dtypes(self) -> tuple[DType, DType, DType]:
        """The step, working and result dtypes, with the defaults filled in."""
        result = self.target.dtype if self.result_dtype is None else self.result_dtype
        work = result if self.work_dtype is None else self.work_dtype
        return (work if self.step_dtype is None else self.step_dtype), work, result

    def converted(self, updates: Array) -> Array:
        """Updates in the dtype that they are combined in."""
        return cast_quietly(updates, self.dtypes[0])

    def stored(self, values: Array) -> Array:
        """Values as the result holds them, by way of the working dtype."""
        return cast_quietly(cast_quietly(values, self.dtypes[1]), self.dtypes[2])

    def left_by(self, winners: Array, old: Any) -> Array:
        """Where the reduction overwrites, what converted updates leave in cells that held `old`."""
        if self.scale is not None:
            winners = combine(winners, self.converted(self.scale.array), Reduction("mul"))
        if self.reduction.old == "reread":
            winners = combine(self.converted(old), winners, self.reduction)
        return self.stored(winners)

    def inputs(self) -> Iterator[Array]:
        """Every array that is read, other than the target."""
        yield from (index.array for _, _, index in self.address.indexed())
        yield from (part.array for part in (self.updates, self.scale) if part is not None)

    def map_arrays(self, function: Callable[[Array], Array]) -> "Plan":
        """The same plan with `function` applied, once, to each of its arrays."""
        done: dict[int, Array] = {}

        def once(array: Array) -> Array:
            if id(array) not in done:
                done[id(array)] = function(array)
            return done[id(array)]

        return replace(
            self,
            target=Arg(self.target.name, once(self.target.array)),
            address=self.address.map_arrays(once),
            updates=self.updates and self.updates.map_arrays(once),
            scale=self.scale and Arg(self.scale.name, once(self.scale.array)),
        )
