"""Write the reads of a formula as array code, with the plainest op that fits."""

import math
from collections.abc import Iterator, Mapping, Sequence

from ..core.arrays import Array
from ..core.expressions import Apply, Expression, Number, Read, Reduce, Variable, nodes, reads
from ..core.formula import Formula

_LIBRARIES = {"torch": "torch", "numpy": "np", "jax": "jnp", "tf": "tf", "paddle": "paddle"}
_DTYPES = {"f": ("float", "float32"), "i": ("int", "int64"), "b": ("bool", "bool")}


def size_of(name: str, axis: int) -> str:
    return f"{name}.shape[{axis}]" if axis else f"len({name})"


def axes_of_size(formula: Formula, inputs: Mapping[str, Array], size: int) -> list[tuple[Expression, str]]:
    """For each axis of this size that the formula reads, its coordinate and the code for its size."""
    axes = ((read.array, n, part) for read in reads(*formula.parts) for n, part in enumerate(read.at))
    return [(part, size_of(name, n)) for name, n, part in axes if inputs[name].shape[n] == size]


def numbers_equal_to(inputs: Mapping[str, Array], value: Array | int) -> Iterator[str]:
    """The names of the inputs that are just this number."""
    return (name for name, array in inputs.items() if not array.ndim and array == value)


def atom(code: str) -> str:
    depth = 0
    for character in code:
        depth += (character in "([") - (character in ")]")
        if character == " " and not depth:
            return f"({code})"
    return code


def tupled(items: Sequence[str]) -> str:
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


class ReadCode:
    """`lines` gathers the assignments that come before the result."""

    def __init__(self, formula: Formula, inputs: Mapping[str, Array], to: str) -> None:
        self.formula, self.inputs, self.to, self.library = formula, inputs, to, _LIBRARIES[to]
        self.lines: list[str] = []
        self.counts = {Variable(name): size for name, size in formula.sizes}
        for node in nodes(formula.value):
            if isinstance(node, Reduce):
                self.counts |= {loop.variable: int(str(loop.stop)) for loop in node.loops}
        self.variables = list(self.counts)

    def let(self, name: str, code: str) -> str:
        while name in self.inputs:
            name += "_"
        if code != name:
            self.lines.append(f"{name} = {code}")
        return name

    def size(self, variable: Variable) -> str:
        """From an array that it runs along, or else from a number or an axis that has its size."""
        count, axis = self.counts[variable], self.variables.index(variable)
        found = [code for part, code in axes_of_size(self.formula, self.inputs, count) if part == variable]
        found += numbers_equal_to(self.inputs, count)
        if self.formula.shape[axis : axis + 1] == (count,):
            found += [size_of(name, axis) for name, a in self.inputs.items() if a.shape == self.formula.shape]
        return next(iter(found), str(count))

    def own(self, *parts: Expression) -> list[Variable]:
        inside = set(nodes(*parts))
        return [variable for variable in self.variables if variable in inside]

    def array(self, node: Expression, over: Sequence[Variable], length: str = "") -> str:
        """Code for its values, which broadcasts to one axis for each of `over`. `length` is of its axis."""
        match node:
            case Apply("%", (value, _)):
                return f"{atom(self.array(value, over))} % {length}"
            case Apply("-", (Number(last, ""), Variable() as value)) if (
                length and last + 1 >= self.counts[value]
            ):
                return f"{length} - 1 - {self.array(value, over)}"
            case Apply(operator, (a, b)):
                return f"{self.array(a, over)} {operator} {atom(self.array(b, over))}"
            case Variable() if self.to == "tf":
                dtypes = [f", dtype={read.array}.dtype" for read in self.formula.index_reads[:1]]
                return self.spread(f"tf.range({self.size(node)}{''.join(dtypes)})", [node], over)
            case Variable():
                return self.spread(f"{self.library}.arange({self.size(node)})", [node], over)
            case Read():
                own = [variable for variable in over if variable in self.own(node)]
                return self.spread(self.gather(node, own), own, over)
            case Number(value, ""):
                return repr(value) if math.isfinite(value) else f'float("{value}")'
        return str(node)

    def spread(
        self, code: str, own: Sequence[Variable], over: Sequence[Variable], is_full: bool = False
    ) -> str:
        """Give it an axis of size 1 for each variable that it lacks, or only where broadcasting would not."""
        axes = [":" if variable in own else "None" for variable in over]
        axes = axes if is_full or not own else axes[axes.index(":") :]
        while axes and axes[-1] == ":":
            axes.pop()
        return f"{atom(code)}[{', '.join(axes)}]" if axes and own else code

    def full(self, node: Expression, over: Sequence[Variable], length: str = "") -> str:
        """Like `array`, but broadcast already."""
        code, shape = self.array(node, over, length), [self.size(variable) for variable in over]
        if set(self.own(node)) >= set(over):
            return code
        if self.to == "torch" and self.own(node):
            return f"{atom(code)}.expand({', '.join(shape)})"
        if not self.own(node) and self.to != "tf":
            dtype = ', "int64"' * (self.to == "paddle")
            return f"{self.library}.full({tupled(shape)}, {code}{dtype})"
        return f"{self.library}.broadcast_to({code}, {tupled(shape)})"

    def split(
        self, at: Sequence[Expression], shape: Sequence[int], over: Sequence[Variable], leads: bool = True
    ) -> tuple[int, int]:
        """How many axes at the start and at the end a slice can take whole."""

        def is_whole(axis: int, variable: Variable) -> bool:
            others = self.own(*(part for n, part in enumerate(at) if n != axis % len(at)))
            return at[axis] == variable and shape[axis] == self.counts[variable] and variable not in others

        most, lead, tail = min(len(at), len(over)), 0, 0
        while tail < most and is_whole(-tail - 1, over[-tail - 1]):
            tail += 1
        while leads and lead + tail < most and is_whole(lead, over[lead]):
            lead += 1
        return lead, tail

    def parts(
        self,
        name: str,
        at: Sequence[Expression],
        over: Sequence[Variable],
        lead: int,
        tail: int,
        is_full: bool = False,
    ) -> list[str]:
        middle, make = over[lead : len(over) - tail], self.full if is_full else self.array
        return [make(at[axis], middle, size_of(name, axis)) for axis in range(lead, len(at) - tail)]

    def tuples(self, name: str, at: Sequence[Expression], over: Sequence[Variable], tail: int) -> str:
        """For TensorFlow, the coordinates along a last axis."""
        middle, first = tuple(over[: len(over) - tail]), at[0]
        columns = [Read(getattr(first, "array", ""), (*middle, Number(n))) for n in range(len(at) - tail)]
        if list(at[: len(columns)]) == columns and self.inputs[columns[0].array].shape[-1] == len(columns):
            return columns[0].array
        parts = self.parts(name, at, over, 0, tail, is_full=True)
        if len(parts) == 1:
            return f"{atom(parts[0])}[..., None]"
        if not all(map(self.own, at)):
            parts = [f"tf.cast({code}, tf.int64)" for code in parts]
        return self.let("at", f"tf.stack([{', '.join(parts)}], -1)")

    def along(self, at: Sequence[Expression], shape: Sequence[int], over: Sequence[Variable]) -> int | None:
        """The one axis that is indexed, if the index has the rank of the array and keeps the other axes."""
        if len(at) != len(over):
            return None
        moved = [n for n, part in enumerate(at) if (part, shape[n]) != (over[n], self.counts[over[n]])]
        return moved[0] if len(moved) == 1 and len(self.own(at[moved[0]])) > 1 else None

    def gather(self, read: Read, over: Sequence[Variable]) -> str:
        x, at, shape = read.array, read.at, self.inputs[read.array].shape
        bare = [part for part, size in zip(at, shape, strict=True) if (part, size) in self.counts.items()]
        if len(set(bare)) == len(bare) == sum(type(part) is not Number for part in at):
            return self._view(read, over, bare)
        lead, tail = self.split(at, shape, over)
        if self.to == "tf":
            return self._tf_gather(read, over, lead, tail)
        if (axis := self.along(at, shape, over)) is not None and not lead:
            own, length = self.own(at[axis]), size_of(x, axis)
            index = self.spread(self.array(at[axis], own, length), own, over, is_full=True)
            if self.to == "torch":
                is_full = len(own) == len(over)
                return f"{x}.gather({axis}, {index})" if is_full else f"{x}.take_along_dim({index}, {axis})"
            if self.to != "paddle" or len(own) == len(over):
                return f"{self.library}.take_along_axis({x}, {index}, {axis})"
        is_full = self.to == "paddle" and len(at) - lead - tail > 1
        return f"{x}[{', '.join([':'] * lead + self.parts(x, at, over, lead, tail, is_full))}]"

    def _view(self, read: Read, over: Sequence[Variable], bare: list[Expression]) -> str:
        parts = [str(part) if type(part) is Number else ":" for part in read.at]
        while parts and parts[-1] == ":":
            parts.pop()
        code, order = read.array + (f"[{', '.join(parts)}]" if parts else ""), tuple(map(bare.index, over))
        if order == tuple(sorted(order)):
            return code
        if self.to == "tf":
            return f"tf.transpose({code}, {order})"
        return f"{code}.permute{order}" if self.to == "torch" else f"{code}.transpose({order})"

    def _tf_gather(self, read: Read, over: Sequence[Variable], lead: int, tail: int) -> str:
        x, at, axis = read.array, read.at, len(read.at) - tail - 1
        if axis == lead:
            (index,) = self.parts(x, at, over, lead, tail, is_full=True)
            return f"tf.gather({x}, {index}, axis={axis})" if axis else f"tf.gather({x}, {index})"
        sizes = tuple(self.counts[variable] for variable in over[:axis])
        is_batched = (at[:axis], self.inputs[x].shape[:axis]) == (tuple(over[:axis]), sizes)
        if is_batched and axis <= len(over) - tail:
            index = self.full(at[axis], over[: len(over) - tail], size_of(x, axis))
            return f"tf.gather({x}, {index}, batch_dims={axis})"
        return f"tf.gather_nd({x}, {self.tuples(x, at, over, tail)})"

    def cast(self, code: str, dtype: str) -> str:
        if self.to == "tf":
            return f"tf.cast({code}, {dtype})"
        return f"{atom(code)}.{'to' if self.to == 'torch' else 'astype'}({dtype})"

    def dtype(self, kind: str) -> str:
        plain, sized = _DTYPES[kind]
        return plain if self.to in ("numpy", "jax") else f"{self.library}.{sized}"

    def read(self) -> str:
        match self.formula.value:
            case Apply("/", (Reduce(_, Read() as read), _)):
                return self._reduced(read, "mean")
            case Reduce(function, Read() as read):
                return self._reduced(read, function)
        assert isinstance(self.formula.value, Read)
        return self.gather(self.formula.value, self.variables)

    def _reduced(self, read: Read, function: str) -> str:
        # With the reduced axis where its index has it, that index is used as it stands.
        loop = self.variables.pop()
        index = next(each for each in self.formula.index_reads if loop in each.at)
        before = [part for part in index.at[: index.at.index(loop)] if isinstance(part, Variable)]
        axis = self.variables.index(before[-1]) + 1 if before else 0
        self.variables.insert(axis, loop)
        code = self.gather(read, self.variables)
        is_whole = self.inputs[read.array].dtype.kind != "f"
        if function == "mean" and is_whole and self.to not in ("numpy", "jax"):
            code = self.cast(code, self.dtype("f"))
        if self.to == "tf":
            return f"tf.reduce_{function}({code}, {axis})"
        return f"{code}.{'a' * (self.to == 'torch' and function in ('min', 'max'))}{function}({axis})"
