"""What PyTorch and Paddle spell alike."""

from dataclasses import replace
from typing import ClassVar

from ...core.arrays import Array
from .. import steps
from ..job import INT64, Dims, Job, Slices, Subscript, Tuples, Value
from .python import PythonWriter, forwards


class TorchLikeWriter(PythonWriter):
    kinds = ("assign", "add", "mul", "min", "max", "mean")
    # The names of the function that makes a tensor, and of the method that limits its values.
    constructor: ClassVar[str]
    clamp: ClassVar[str]

    def tensor(self, number: Array, like: Value | None = None) -> Value:
        return self.call(self.constructor, 0, self.number(number), f"dtype={like}.dtype" if like else "")

    def sizes(self, dims: Dims) -> Value:
        return self.let("sizes", self.call(self.constructor, 1, self.dims(dims)))

    def sliced(self, vector: Value, part: slice) -> Value:
        if (part.step or 1) < 0:
            vector, part = Value(f"{vector}.flip(0)", 1), forwards(part)
        return super().sliced(vector, part)

    def function(self, name: str, *values: Value) -> Value:
        if name == "where":
            return super().function(name, *values)
        end = "max" if name == "minimum" else "min"
        return Value(f"{values[0]}.{self.clamp}({end}={values[1]})", values[0].rank)

    def to_rows(self, job: Job) -> Job:
        """Merge the axes that tuples or coordinates choose into one, for an op that takes only slices."""
        place, target = job.place, job.target
        if isinstance(place, Tuples) and place.depth == 1:
            return replace(job, place=Slices(self.let("rows", steps.column(place.index, 0)), 0))
        assert isinstance(place, Tuples | Subscript)
        depth = place.depth if isinstance(place, Tuples) else len(place.parts)
        rows = self.let("rows", Value(f"{target}.flatten(0, {depth - 1})", target.rank - depth + 1))
        # Looking the row numbers up, rather than computing them, keeps each axis's wrapping and bounds check.
        table = self.let("numbers", self.reshape(self.arange(self.size(rows, 0)), [Dims(target, 0, depth)]))
        numbers = self.let("numbers", replace(self.gather(replace(job, target=table)), dtype=INT64))
        job = replace(job, target=rows, place=Slices(numbers, 0))
        return job.undone_by(lambda done: self.reshape(done, [Dims(target)]))
