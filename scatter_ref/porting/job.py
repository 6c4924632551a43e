"""A scatter or gather being rewritten, step by step, into a form that the target has an op for."""

import functools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core.arrays import DType
from ..core.bounds import Bounds
from ..core.reductions import Kind
from .problem import WHOLE, Input, Made, Problem, UpdatesFit
from .writer import INT64, Along, Dims, Place, Sizes, Slices, Subscript, Tuples, Value, Writer


class Job:
    """Each method keeps the meaning of `target`, `place` and `updates` together, and may be repeated.

    `dtype` is what the target computes in. `undo` turns its result back into the source's. `bounds` is what
    the port does with a bad index.
    """

    def __init__(self, problem: Problem, writer: Writer, dtype: DType) -> None:
        self.problem, self.w, self.dtype = problem, writer, dtype
        self.undo: list[Callable[[Value], Value]] = []
        self.bounds: Bounds = problem.bounds
        self.fit: UpdatesFit = "exact"
        self.scale = None if problem.plan.scale is None else problem.plan.scale.array
        self._updates: Value | None = None
        self._is_long = all(index.dtype == INT64 for index in problem.indices) and writer.fixes_dtypes
        self._is_aligned = self._is_guarded = False
        self.place = self._read_place()

    # What the targets ask

    @property
    def kind(self) -> Kind | None:
        """The reduction of the last scatter, or None for a gather."""
        reduction = self.problem.reduction
        if self.problem.updates is None:
            return None
        if reduction.overwrites:
            return "assign"
        return "add" if reduction.kind == "sub" and "sub" not in self.w.kinds else reduction.kind

    @property
    def is_one_pass(self) -> bool:
        return self.problem.reduction.old == "combine"

    @property
    def updates(self) -> Value:
        assert self._updates is not None
        return self._updates

    @property
    def index(self) -> Value:
        assert not isinstance(self.place, Subscript)
        return self.place.index

    def set_updates(self, value: Value) -> None:
        name = self.problem.updates.name if isinstance(self.problem.updates, Input) else "updates"
        self._updates = value if value.number is not None else self.w.let(name, value)

    def set_index(self, value: Value) -> None:
        assert not isinstance(self.place, Subscript)
        self.place = replace(self.place, index=self._let_index(0, value))

    def integer(self, number: int) -> Value:
        return self.w.number(np.array(number, INT64))

    # Reading the problem

    def _read_place(self) -> Place:
        problem, w = self.problem, self.w
        parts = []
        for part in problem.parts:
            if isinstance(part, Input):
                value = Value(part.name, part.rank)
                if part.dtype.name not in ("int32", "int64"):
                    value = w.let(part.name, w.as_index(value))
                parts.append(w.let(part.name, w.flatten(value)) if problem.flat_index else value)
            elif isinstance(part, int):
                parts.append(self.integer(part))
            else:
                parts.append(part)  # type: ignore[arg-type]
        if problem.style == "expression":
            return Subscript(tuple(parts))
        index = parts[0]
        if index.number is not None and problem.flat_index:
            index = w.let("index", w.full([1], index.number))
        if problem.style == "tuple":
            return Tuples(index, problem.depth, problem.axis)
        return (Along if problem.style == "axis" else Slices)(index, problem.axis)

    def read_target(self) -> None:
        problem, w = self.problem, self.w
        result = problem.plan.dtypes[2]
        if isinstance(problem.target, Made):
            self.target = w.let("start", w.full(self.made_shape(), problem.target.fill.astype(self.dtype)))
            self._unchanged = (self.target, self.dtype)
        else:
            given = value = Value(problem.target.name, problem.target.rank)
            self._unchanged = (given, problem.target.dtype)
            if problem.flat_target:
                value = w.flatten(value)
                if problem.updates is not None:
                    self.undo.append(lambda done: w.reshape(done, [Dims(given)]))
            value = self.converted(value, problem.target.dtype, self.dtype)
            self.target = given if value is given else w.let("flat" if problem.flat_target else "wide", value)
        if problem.updates is None and problem.flat_index and not problem.plan.result_shape:
            self.undo.append(lambda done: w.reshape(done, []))
        self.undo.insert(0, lambda done: self.converted(done, self.dtype, result))
        if problem.index_fit == "broadcast":
            axis = problem.axis
            shape = [
                Dims(self.target, 0, axis),
                Dims(self.index, axis, axis + 1),
                Dims(self.target, axis + 1),
            ]
            self.set_index(w.broadcast_to(self.index, shape))

    def made_shape(self) -> Sizes:
        made, updates, w = self.problem.target, self.problem.updates, self.w
        assert isinstance(made, Made)
        sizes: list[int | Value | Dims] = []
        for size in made.sizes:
            if size is None:
                self.index_tensors()
            sizes.append(w.binary(w.greatest(self.index), "+", self.integer(1)) if size is None else size)
        if isinstance(updates, Input):
            sizes.append(Dims(Value(updates.name, updates.rank), updates.rank - made.trailing))
        return sizes

    def read_updates(self) -> None:
        given, w, work = self.problem.updates, self.w, self.problem.plan.dtypes[1]
        if given is None:
            return
        if not isinstance(given, Input):
            with np.errstate(all="ignore"):
                number = given.astype(work) * self.scale if self.scale is not None else given.astype(work)
                self._updates = w.number(np.asarray(number).astype(self.dtype))
            self.fit, self.scale = "broadcast", None
            return
        rank = len(self.problem.plan.address.shape)
        value, self.fit = Value(given.name, given.rank), self.problem.updates_fit
        if self.fit == "cycle" and given.rank:
            value = value if given.rank == 1 else w.flatten(value)
        elif given.rank > rank:
            value = w.reshape(value, [Dims(value, given.rank - rank)])
        elif given.rank < rank or self.fit == "cycle":
            self.fit = "broadcast"
        if not rank:
            self.fit = "exact"
        if self.dtype != work and self.scale is not None:
            # The source rounds each product to its own dtype.
            wide = self.converted(self.converted(value, given.dtype, work), work, self.dtype)
            scaled = w.binary(wide, "*", w.number(self.scale.astype(self.dtype)))
            value, self.scale = self.converted(scaled, self.dtype, work), None
        else:
            value = self.converted(value, given.dtype, work)
        self.set_updates(self.converted(value, work, self.dtype))
        if self.fit == "cycle":
            self.index_tensors()
            self.return_if_empty(self.updates, of_target=False)
            turn = w.binary(w.arange(w.size(self.index, 0)), "%", w.size(self.updates, 0))
            self.set_updates(w.take(self.updates, turn))
            self.fit = "exact"

    def converted(self, value: Value, have: DType, want: DType) -> Value:
        return value if have == want else self.w.cast(value, want)

    def return_if_empty(self, tested: Value, of_target: bool = True) -> None:
        if not (of_target and self._is_guarded):
            self.w.return_if_empty(tested, self.converted(*self._unchanged, self.problem.plan.dtypes[2]))
        self._is_guarded |= of_target

    # Indices

    def _let_index(self, k: int, value: Value) -> Value:
        """Bind the k-th index, under its argument's name if it has one."""
        given = [part for part in self.problem.parts if isinstance(part, Input | int)]
        if len(given) > 1 and not isinstance(self.place, Subscript):
            return self.w.let("tuples", value)
        part = given[k]
        return self.w.let(part.name if isinstance(part, Input) else f"at{k}", value)

    def _map_indices(self, change: Callable[[Value, Dims], Value]) -> None:
        """Rewrite each index, given the axes of the target that it chooses."""
        place, target = self.place, getattr(self, "target", Value("", 0))
        if not isinstance(place, Subscript):
            first, count = (place.batch, place.depth) if isinstance(place, Tuples) else (place.axis, 1)
            if (changed := change(place.index, Dims(target, first, first + count))) is not place.index:
                self.set_index(changed)
            return
        parts, axis, k = list(place.parts), 0, 0
        for position, part in enumerate(parts):
            if isinstance(part, Value):
                if (changed := change(part, Dims(target, axis, axis + 1))) is not part:
                    parts[position] = self._let_index(k, changed)
                k += 1
            axis += isinstance(part, Value | slice)
        self.place = Subscript(tuple(parts))

    def index_tensors(self) -> None:
        """Turn constant indices into tensors."""
        self._map_indices(lambda index, _: index if index.number is None else self.w.tensor(index.number))

    def long_indices(self, always: bool = False) -> None:
        """Make the indices int64, where the target cannot mix them with sizes otherwise."""
        if not self._is_long and (always or not self.w.mixes_integers):
            self._is_long = True
            narrow = {i.name for i in self.problem.indices if i.dtype.name not in ("int32", "int64")}
            constant = {f"at{k}" for k in range(len(self.problem.parts))}
            done = narrow | constant
            self._map_indices(
                lambda i, _: i if i.number is not None or i.text in done else self.w.as_index(i)
            )
        self.index_tensors()

    def _room(self, dims: Dims) -> Value:
        return self.w.sizes(dims) if isinstance(self.place, Tuples) else self.w.size(dims.of, dims.start)

    def settle_bounds(self, wraps: bool, drops: bool = False) -> None:
        """Spell out what the source does with an index, for an op that may wrap it and may drop it."""
        source, w = self.problem.bounds, self.w
        zero, one = self.integer(0), self.integer(1)
        defines_bad = source.below != "refuse"

        def rewrite(change: Callable[[Value, Value], Value]) -> None:
            self.long_indices()
            self._map_indices(lambda index, dims: change(index, self._room(dims)))

        if source.above in ("clip", "modulo"):
            self.return_if_empty(self.target)
        if source.wrap and (defines_bad or not wraps):
            rewrite(lambda i, n: w.function("where", w.binary(i, "<", zero), w.binary(i, "+", n), i))
        if source.above == "modulo":
            rewrite(lambda i, n: w.binary(i, "%", n))
        elif source.above == "clip":
            rewrite(lambda i, n: w.function("minimum", w.function("maximum", i, zero), w.binary(n, "-", one)))
        elif source.below == "drop" and not drops:
            self._drop()
        if not defines_bad:
            self.bounds = replace(source, wrap=source.wrap or wraps)
        elif source.below == "drop" and drops:
            self.bounds = replace(source, above="drop")

    def _in_range(self, index: Value, room: Value) -> Value:
        w = self.w
        keep = w.binary(index, ">=", self.integer(0))
        return (
            w.binary(keep, "&", w.binary(index, "<", room)) if self.problem.bounds.above == "drop" else keep
        )

    def _drop(self) -> None:
        w = self.w
        self.long_indices()
        if isinstance(self.place, Slices):
            self.vector_index()
            self.spread(unless_number=True)
            axis = self.place.axis
            keep = w.let("keep", self._in_range(self.index, w.size(self.target, axis)))
        else:
            self.to_tuples()
            assert isinstance(self.place, Tuples)
            axis, batch = 0, self.place.batch
            room = w.sizes(Dims(self.target, batch, batch + self.place.depth))
            keep = w.let("keep", w.all_of_last(self._in_range(self.index, room)))
        if self.kind is None:
            self.set_index(w.function("where", w.pad_axes(keep, 0, 1), self.index, self.integer(0)))
            zero = np.zeros((), self.dtype)

            def blank(done: Value) -> Value:
                done = w.let("read", done)
                return w.function(
                    "where", w.pad_axes(keep, 0, done.rank - keep.rank), done, w.full_like(done, zero)
                )

            self.undo.append(blank)
            return
        self.spread(unless_number=True)
        if self.updates.number is None:
            self.set_updates(w.select(self.updates, keep, axis))
        self.set_index(w.select(self.index, keep))

    # Updates

    def space(self) -> Sizes:
        """The shape that has one update for each write."""
        if isinstance(self.place, Subscript):
            self.to_coordinates()
            self._align()
        place, target = self.place, self.target
        match place:
            case Along():
                return [Dims(place.index)]
            case Slices():
                return [Dims(target, 0, place.axis), Dims(place.index), Dims(target, place.axis + 1)]
            case Tuples():
                return [Dims(place.index, 0, -1), Dims(target, place.batch + place.depth)]
        return [Dims(place.arrays[0]), Dims(target, len(place.parts))]

    def spread(self, unless_number: bool = False) -> None:
        """Give the updates exactly the shape of `space`."""
        if self.fit == "exact" or (unless_number and self.updates.number is not None):
            return
        w, place = self.w, self.place
        if self.fit == "crop":
            assert isinstance(place, Along | Slices)
            if place.index.rank:
                self.set_updates(
                    w.crop(self.updates, Dims(place.index), place.axis * isinstance(place, Slices))
                )
        else:
            self.index_tensors()
            shape, number = self.space(), self.updates.number
            self.set_updates(w.broadcast_to(self.updates, shape) if number is None else w.full(shape, number))
        self.fit = "exact"

    def crop(self) -> None:
        """Remove surplus updates, for an op that broadcasts the rest."""
        if self.fit == "crop":
            self.spread()

    def apply_scale(self) -> None:
        if self.scale is not None:
            self.set_updates(self.w.binary(self.updates, "*", self.w.number(self.scale)))
            self.scale = None

    # Other ways to say where

    def vector_index(self) -> None:
        """Make the index of `Slices` 1-D."""
        self.index_tensors()
        if self.index.rank == 1:
            return
        w = self.w
        if self.kind is None:
            assert isinstance(self.place, Slices)
            shape = self.space()
            self.undo.append(lambda done: w.reshape(done, shape))
            self.place = replace(self.place, index=w.let("chosen", w.flatten(self.index)))
            return
        self.spread(unless_number=True)
        self.set_index(w.flatten(self.index))
        if self.updates.number is None:
            self.set_updates(w.reshape(self.updates, self.space()))

    def to_along(self) -> None:
        """Repeat the index of `Slices` for each element of a slice."""
        self.vector_index()
        self.spread()
        assert isinstance(self.place, Slices)
        axis, index = self.place.axis, self.index
        if self.target.rank > 1:
            index = self.w.pad_axes(index, 0, self.target.rank - axis - 1)
            self.set_index(self.w.broadcast_to(index, [Dims(self.updates)]))
        self.place = Along(self.index, axis)

    def _walk(self, axis: int, size: Value, after: int, part: slice = WHOLE) -> Value:
        return self.w.let(f"i{axis}", self.w.pad_axes(self.w.arange(size, part), 0, after))

    def to_coordinates(self) -> None:
        """Give each leading axis of the target an array of coordinates. They broadcast together."""
        place, w = self.place, self.w
        if isinstance(place, Subscript) and len(place.arrays) == len(place.parts):
            return
        self.crop()
        if isinstance(place, Tuples):
            parts = [
                self._walk(d, w.size(place.index, d), place.index.rank - d - 2) for d in range(place.batch)
            ]
            columns = enumerate(range(place.depth), place.batch)
            parts += [
                w.let(f"i{d}", Value(f"{place.index}[..., {k}]", place.index.rank - 1)) for d, k in columns
            ]
            self._is_aligned = not place.batch
        elif isinstance(place, Along):
            if self.target.rank > 1:
                self.long_indices()
            self.index_tensors()
            index, mutual = self.index, self.problem.index_fit == "mutual"
            parts = [
                index
                if d == place.axis
                else self._walk(d, w.size(self.target if mutual else index, d), index.rank - d - 1)
                for d in range(index.rank)
            ]
        else:
            if isinstance(place, Slices):
                self.place = Subscript((*[WHOLE] * place.axis, place.index))
            self.long_indices()
            parts = self._subscript_coordinates()
        self.place = Subscript(tuple(parts))

    def _subscript_coordinates(self) -> list[Value]:
        assert isinstance(self.place, Subscript)
        parts, w = self.place.parts, self.w
        chosen = [k for k, part in enumerate(parts) if isinstance(part, Value)]
        block = max(index.rank for index in self.place.arrays)
        # The indices share one block of axes. It stands where they do, or first if anything parts them.
        block_at = chosen[0] if chosen[-1] - chosen[0] + 1 == len(chosen) else 0
        widths = [int(part is None or isinstance(part, slice)) for part in parts]
        coordinates: list[Value] = []
        for k, part in enumerate(parts):
            axis = len(coordinates)
            if isinstance(part, slice):
                after = sum(widths[k + 1 :]) + (block if k < block_at else 0)
                coordinates.append(self._walk(axis, w.size(self.target, axis), after, part))
            elif isinstance(part, Value):
                after = sum(widths[block_at:]) if part.rank else 0
                coordinates.append(w.let(f"i{axis}", w.pad_axes(part, 0, after)) if after else part)
        if max(coordinate.rank for coordinate in coordinates) < (rank := block + sum(widths)):
            coordinates[0] = w.let("i0", w.pad_axes(coordinates[0], rank - coordinates[0].rank, 0))
        return coordinates

    def _broadcast_coordinates(self) -> list[Value]:
        assert isinstance(self.place, Subscript)
        arrays, w = self.place.arrays, self.w
        if self._is_aligned or len(arrays) == 1:
            return arrays
        if self.problem.style == "axis" and self.problem.index_fit != "mutual":
            whole = arrays[self.problem.axis]
        else:
            whole = w.let("grid", functools.reduce(lambda a, b: w.binary(a, "+", b), arrays))
        return [array if array is whole else w.broadcast_to(array, [Dims(whole)]) for array in arrays]

    def _align(self) -> None:
        arrays = self._broadcast_coordinates()
        named = [a if a.text.isidentifier() else self.w.let(f"i{d}", a) for d, a in enumerate(arrays)]
        self.place, self._is_aligned = Subscript(tuple(named)), True

    def to_tuples(self) -> None:
        """Stack the coordinates, with at least one axis before the one that holds them."""
        w = self.w
        self.crop()
        self.index_tensors()
        if isinstance(self.place, Slices) and not self.place.axis:
            self.place = Tuples(self._let_index(0, w.pad_axes(self.index, 0, 1)), 1)
        elif not isinstance(self.place, Tuples):
            if isinstance(self.place, Subscript):
                self.long_indices()
            self.to_coordinates()
            self._align()
            assert isinstance(self.place, Subscript)
            arrays = self.place.arrays
            self.place = Tuples(w.let("tuples", w.stack(arrays)), len(arrays))
        if self.index.rank == 1:
            self.place = replace(self.place, index=w.let("tuples", w.pad_axes(self.index, 1, 0)))
            if self.kind is None:
                inner = self.space()[1:]
                self.undo.append(lambda done: w.reshape(done, inner))
            elif self.fit == "exact":
                self.set_updates(w.pad_axes(self.updates, 1, 0))

    def retarget(self, name: str, target: Value, place: Place, undo: Callable[[Value], Value]) -> None:
        """Work on another view of the target."""
        self.target, self.place = self.w.let(name, target), place
        self.undo.append(undo)
