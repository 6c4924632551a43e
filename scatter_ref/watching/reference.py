"""Check the framework's output of a watched call against the reference."""

from collections.abc import Iterator

from ..catalog.call import Call
from ..checking import Verdict
from ..checking.verdict import SENTENCES
from ..core.arrays import Array, flat_values
from ..core.rows import Rows
from ..explanation import Explanation
from ..findings import Finding
from ..words.numbers import counted
from .devices import as_tensor, with_index_on_host
from .excerpt import sample
from .keeping import is_sparse
from .places import Location
from .sites import miss

# A check holds several copies of the result, so a larger call is checked on a sample.
MOST_CELLS_CHECKED = 2**25


class Reference:
    """Made before the call writes. A large call is cut to a sample of its positions, unless it `is_whole`."""

    def __init__(self, call: Call, is_whole: bool) -> None:
        self.op, plan = call.op, call.plan
        is_large = not is_whole and max(plan.target.size, plan.address.size) > MOST_CELLS_CHECKED
        is_sampled = is_large or (not is_whole and is_sparse(plan))
        self.sample = sample(call, Rows.of(with_index_on_host(plan))) if is_sampled else None
        self.explanation = self.sample.explanation if self.sample else None
        if not self.sample and not is_large:
            self.explanation = Explanation(call.map_values(as_tensor))

    def findings(self, output: Array, place: Location, is_compiled: bool) -> Iterator[Finding]:
        if self.explanation is None:
            miss(f"whether a very large result of {self.op} is right; to see it, add --check-all", place)
            return
        verdict = Verdict(self.explanation, flat_values(output, self.sample.cells) if self.sample else output)
        if verdict or (is_compiled and verdict.causes == ("low-precision",)):
            return
        count, (first,) = verdict.wrong_cells.size, verdict.mismatches(1)
        sentence = f"The output has {counted(count, 'wrong cell')}, such as {first}."
        if self.sample:
            sentence += " Only a sample of the positions was checked, and numbered from 0."
        causes = [f"Likely cause: the framework {SENTENCES[name]}." for name in verdict.causes[:1]]
        yield Finding("wrong-result", count, sentence, " ".join([*causes, "Report it to the framework."]))
