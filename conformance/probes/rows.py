"""How to put one small question to each op: a row of the comparison table."""

from dataclasses import dataclass
from typing import Any

from scatter_ref.catalog import OPS


@dataclass(frozen=True)
class Row:
    """`arguments` is call text with gaps for the target, the index and the updates, in whichever of the
    forms in `text` the op takes. `mode` holds further keywords.
    """

    op: str
    arguments: str
    mode: str = ""

    def takes(self, *gaps: str) -> bool:
        return any(f"{{{gap}}}" in self.arguments for gap in gaps)

    @property
    def can_repeat(self) -> bool:
        return self.takes("index", "tuples", "along", "sorted_index")

    @property
    def is_gather(self) -> bool:
        return not self.takes("updates", "value", "sorted_updates")

    def text(self, x: list[Any], index: list[Any], updates: Any) -> str:
        order = sorted(range(len(index)), key=index.__getitem__)
        is_paired = isinstance(updates, list) and len(updates) == len(index)
        gaps = {
            "sorted_index": sorted(index),
            "sorted_updates": [updates[k] for k in order] if is_paired else updates,
            "x": x,
            "matrix": [[value, value + 1] if isinstance(value, float) else value for value in x],
            "size": len(x),
            "index": index,
            "along": index,
            "tuples": [[value] for value in index],
            "last": index[-1],
            "mask": [position in index for position in range(len(x))],
            "updates": updates,
            "value": updates[-1] if isinstance(updates, list) else updates,
        }
        return f"{self.op}({', '.join(filter(None, [self.arguments.format(**gaps), self.mode]))})"


ROWS = [
    Row(name, probe.arguments, mode)
    for name, op in OPS.items()
    if (probe := op.entry.probe)
    for mode in probe.modes
]
