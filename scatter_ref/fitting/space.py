"""The points at which an expression must come out right, and what it may be made from."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from ..core.arrays import Array
from ..core.evaluation import Points
from ..core.expressions import Expression, Number, Read, Reduce, Variable, nodes

_MOST_READS = 200
_HEAVY = 6
# An axis of an index that is this short may hold the coordinates of one tuple.
_LONGEST_TUPLE = 4


class IndexSpace(Points):
    """Its `arrays` are the indices and masks."""

    @property
    def variables(self) -> list[Variable]:
        return list(map(Variable, self.sizes))

    @cached_property
    def varying(self) -> list[Variable]:
        return [variable for variable in self.variables if np.ptp(self.values(variable))]

    @cached_property
    def index_reads(self) -> list[tuple[Read, Array]]:
        """The ways to read each array, and what they give."""
        ways = (itertools.islice(self.ways_to_read(name), _MOST_READS) for name in self.arrays)
        return [(read, self.values(read).astype(np.int64)) for read in itertools.chain(*ways)]

    def ways_to_read(self, name: str) -> Iterator[Read]:
        """With each variable at most once."""
        for at in itertools.product(*map(self._subscripts, self.arrays[name].shape)):
            variables = [part for part in at if isinstance(part, Variable)]
            if len(set(variables)) == len(variables):
                yield Read(name, at)

    def _subscripts(self, size: int) -> list[Expression]:
        whole = [Variable(name) for name, own in self.sizes.items() if own == size]
        return [*whole, *map(Number, range(size if size <= _LONGEST_TUPLE else 0))]


def length(node: Expression) -> int:
    """A loop counts for more, and so does a flat read, which hides which axis went where."""
    is_heavy = (isinstance(each, Reduce) or (isinstance(each, Read) and each.view) for each in nodes(node))
    return sum(_HEAVY if heavy else 1 for heavy in is_heavy)


def shortest(found: Iterable[Expression], most: int) -> list[Expression]:
    """Of equally long ones, the earlier."""
    return sorted(dict.fromkeys(found), key=length)[:most]
