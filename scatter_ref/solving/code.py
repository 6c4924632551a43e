"""Write a formula as array code, with the plainest op that fits."""

from collections.abc import Mapping, Sequence

from ..core.arrays import Array
from ..core.expressions import Number, Read
from ..core.formula import Formula
from ..core.reductions import UFUNCS
from ..recipes import Size
from ..recipes.source import module
from .read_code import ReadCode, atom, size_of, tupled

# The kinds of dtype that a wanted output may have. People leave the point out of a whole float.
_HELD_BY = {"f": "f", "i": "if", "b": "b"}
_REDUCE = {"add": "sum", "mul": "prod", "max": "amax", "min": "amin", "mean": "mean"}


def formula_code(
    formula: Formula, inputs: Mapping[str, Array], sizes: Sequence[str | Size], kind: str, to: str
) -> str:
    """`sizes` are those of an output that the code makes, and `kind` the kind of its dtype."""
    writer = _WriteCode(formula, inputs, to)
    shape = [size if isinstance(size, str) else size.code(to) for size in sizes]
    result = writer.read() if formula.start is None else writer.write(shape, kind)
    return module("solution", {name: name for name in inputs}, "\n".join([*writer.lines, f"return {result}"]))


class _WriteCode(ReadCode):
    def write(self, sizes: Sequence[str], kind: str) -> str:
        formula, to = self.formula, self.to
        value, start = formula.value, formula.start
        source = value.array if isinstance(value, Read) else ""
        # The output has the dtype of the input that it starts as, or else of its values, if that will do.
        like = start if isinstance(start, str) else source
        like = like if like and self.inputs[like].dtype.kind in _HELD_BY[kind] else ""
        if isinstance(start, Number):
            out = self.let("out", self._filled(start, sizes, like, kind))
        else:
            out = like or self.let("out", self.cast(str(start), self.dtype(kind)))
        broadcasts = to in ("numpy", "jax") or (to, formula.reduction.kind) == ("torch", "assign")
        values = (self.array if broadcasts or isinstance(value, Number) else self.full)(value, self.variables)
        is_alike = like and source and self.inputs[like].dtype == self.inputs[source].dtype
        if not (is_alike or isinstance(value, Number) or to == "numpy"):
            values = self.cast(values, f"{out}.dtype")
        write = {"torch": self._torch, "paddle": self._paddle, "tf": self._tf}.get(to, self._like_numpy)
        return write(out, values)

    def _filled(self, start: Number, sizes: Sequence[str], like: str, kind: str) -> str:
        is_zero, value = not start.value and not start.name, self.array(start, ())
        shape, dtype = tupled(sizes), f"{like}.dtype" if like else self.dtype(kind)
        if self.to == "torch" and like:
            call = f"new_zeros({', '.join(sizes)})" if is_zero else f"new_full({shape}, {value})"
            return f"{like}.{call}"
        if is_zero:
            return f"{self.library}.zeros({shape}, dtype={dtype})"
        if self.to == "tf":
            return f"tf.fill({shape}, tf.cast({value}, {dtype}))"
        return f"{self.library}.full({shape}, {value}, dtype={dtype})"

    def _subscript(self, out: str, leads: bool = True) -> tuple[int, list[str]]:
        at = self.formula.place.at
        lead, tail = self.split(at, self.formula.shape, self.variables, leads)
        is_full = self.to == "paddle" or len(self.own(*at)) < len(self.variables)
        return lead, self.parts(out, at, self.variables, lead, tail, is_full)

    def _indices(self, out: str) -> str:
        """For `index_put`, which takes no slices."""
        return tupled(self._subscript(out, leads=False)[1])

    def _own_copy(self, out: str) -> str:
        method = "copy" if self.to == "numpy" else "clone"
        return self.let("out", f"{out}.{method}()") if out in self.inputs else out

    def _like_numpy(self, out: str, values: str) -> str:
        reduction, (lead, parts) = self.formula.reduction, self._subscript(out)
        subscript, out = ", ".join([":"] * lead + parts), out if self.to == "jax" else self._own_copy(out)
        index = f"np.s_[{subscript}]" if lead else tupled(parts) if len(parts) > 1 else subscript

        def after(target: str, how: str, values: str) -> str:
            """Code for the target once the values are written."""
            if self.to == "jax":
                method = {"assign": "set", "mul": "multiply"}.get(how, how)
                return f"{target}.at[{subscript}].{method}({values})"
            if how == "assign":
                self.lines.append(f"{target}[{subscript}] = {values}")
            else:
                self.lines.append(f"np.{UFUNCS[how].__name__}.at({target}, {index}, {values})")
            return target

        if reduction.kind == "mean":
            counts = self.let("counts", f"{self.library}.zeros({out}.shape)")
            counts = self.let("counts", after(counts, "add", "1"))
            out = out if self.formula.start == Number(0) else self.let("out", after(out, "assign", "0"))
            return f"{self.let('out', after(out, 'add', values))} / {counts}.clip(min=1)"
        if reduction.old == "ignore":
            out = self.let("out", after(out, "assign", values))
        return after(out, reduction.kind, values)

    def _flat(self, out: str) -> str:
        """The flat cell of each update, for an op that reduces along one axis only."""
        cell = ""
        for axis, part in enumerate(self.formula.place.at):
            own = self.array(part, self.variables, size_of(out, axis))
            cell = f"{atom(cell)} * {size_of(out, axis)} + {atom(own)}" if cell else own
        if len(self.own(*self.formula.place.at)) < len(self.variables):
            cell = f"{self.library}.broadcast_to({cell}, {tupled(list(map(self.size, self.variables)))})"
        flat = f"tf.reshape({cell}, [-1])" if self.to == "tf" else f"{atom(cell)}.flatten()"
        return self.let("cells", flat)

    def _tensor(self, out: str, values: str) -> str:
        """The updates in the shape of the loop."""
        if not isinstance(self.formula.value, Number):
            return values
        shape = tupled(list(map(self.size, self.variables)))
        if self.to == "tf":
            return f"tf.fill({shape}, tf.cast({values}, {out}.dtype))"
        if self.to == "torch":
            return f"{out}.new_full({shape}, {values})"
        return f"paddle.full({shape}, {values}, {out}.dtype)"

    def _torch(self, out: str, values: str) -> str:
        reduction, at = self.formula.reduction, self.formula.place.at
        how, (lead, parts) = reduction.kind, self._subscript(out)
        mode = f', "{_REDUCE.get(how)}"' + ", include_self=False" * (reduction.old == "ignore")
        method, options = ("add", "") if how == "add" else ("reduce", mode)
        if (axis := self.along(at, self.formula.shape, self.variables)) is not None:
            index = self.full(at[axis], self.variables, size_of(out, axis))
            if how == "assign" and len(self.own(self.formula.value)) in (0, len(self.variables)):
                return f"{out}.scatter({axis}, {index}, {values})"
            if how != "assign":
                return f"{out}.scatter_{method}({axis}, {index}, {self._tensor(out, values)}{options})"
        if how == "assign":
            out = self._own_copy(out)
            self.lines.append(f"{out}[{', '.join([':'] * lead + parts)}] = {values}")
            return out
        values = self._tensor(out, values)
        if len(parts) == 1 and len(at) == len(self.variables):
            return f"{out}.index_{method}({lead}, {parts[0]}, {values}{options})"
        if how == "add":
            return f"{out}.index_put({self._indices(out)}, {values}, accumulate=True)"
        flat = f"{out}.flatten().scatter_reduce(0, {self._flat(out)}, {atom(values)}.flatten(){options})"
        return f"{self.let('flat', flat)}.view_as({out})"

    def _paddle(self, out: str, values: str) -> str:
        reduction, values = self.formula.reduction, self._tensor(out, values)
        lead, parts = self._subscript(out)
        if reduction.kind == "add" and len(parts) == 1 and len(self.formula.place.at) == len(self.variables):
            return f"paddle.index_add({out}, {parts[0]}, {lead}, {values})"
        if reduction.kind in ("assign", "add"):
            accumulate = ", accumulate=True" * (reduction.kind == "add")
            return f"paddle.index_put({out}, {self._indices(out)}, {values}{accumulate})"
        how = "mul" if reduction.kind == "mul" else _REDUCE[reduction.kind]
        options = f'"{how}", include_self={reduction.uses_old}'
        cells = self._flat(out)
        flat = f"paddle.put_along_axis({out}.flatten(), {cells}, {atom(values)}.flatten(), 0, {options})"
        return f"{self.let('flat', flat)}.reshape({out}.shape)"

    def _tf(self, out: str, values: str) -> str:
        reduction, at, values = self.formula.reduction, self.formula.place.at, self._tensor(out, values)
        if reduction.kind == "mul":
            flat = f"tf.reshape({values}, [-1]), {self._flat(out)}"
            product = f"tf.math.unsorted_segment_prod({flat}, tf.size({out}))"
            return f"{out} * tf.reshape({self.let('products', product)}, {out}.shape)"
        _, tail = self.split(at, self.formula.shape, self.variables, leads=False)
        tuples = self.tuples(out, at, self.variables, tail)
        if reduction.kind == "mean":
            values = values if values.isidentifier() else self.let("values", values)
            sums, counts = (
                self.let(name, f"tf.tensor_scatter_nd_add(tf.zeros_like({out}), {tuples}, {each})")
                for name, each in (("sums", values), ("counts", f"tf.ones_like({values})"))
            )
            return f"tf.where({counts} > 0, {sums} / tf.maximum({counts}, 1), {out})"
        if reduction.old == "ignore":
            out = self.let("out", f"tf.tensor_scatter_nd_update({out}, {tuples}, {values})")
        how = "update" if reduction.kind == "assign" else reduction.kind
        return f"tf.tensor_scatter_nd_{how}({out}, {tuples}, {values})"
