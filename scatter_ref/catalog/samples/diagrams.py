"""Call text for the figures that several ops share. An index diagram shows what a legend leaves open."""

import re

from ...core.reductions import Kind

_CUBE = "[[[10, 11], [12, 13], [14, 15]], [[20, 21], [22, 23], [24, 25]]]"
_TUPLES = "[[[1, 2], [0, 0]], [[1, 2], [0, 1]]]"
# Some are above the old value and some below, so that some win a min and some a max.
_SLICES = "[[[2, 30], [45, 5]], [[26, 7], [8, 19]]]"

# The index's last axis is the coordinate, its leading axes are kept, and the target's last travels whole.
TUPLE_WRITE = f"OP({_CUBE}, {_TUPLES}, {_SLICES})"
TUPLE_WRITE_INTO_ZEROS = f"OP({_TUPLES}, {_SLICES}, [2, 3, 2])"
TUPLE_READ = f"OP({_CUBE}, {_TUPLES})"

# Fewer arrays than axes take whole rows, and the values broadcast.
WHOLE_ROWS = "OP([[10, 11], [20, 21], [30, 31], [40, 41]], [2, 0, 2], [5, 25])"
WHOLE_ROWS_READ = "OP([[10, 11], [20, 21], [30, 31], [40, 41]], [2, 0, 2])"

# Under min and max one update loses to the old value, and the last loses to the second.
_UPDATES = {"min": [2, 4, 15, 7], "max": [62, 37, 5, 24]}
# Every quotient is whole.
_TARGETS = {"div": [90, 280, 30, 40, 50]}


def pair(overwriting: str, accumulating: str, kind: Kind = "add") -> str:
    """A counterpart: two calls that may use `x`, `index` or `tuples`, and `updates`, which suit `kind`."""
    values = {
        "x": _TARGETS.get(kind, [10, 20, 30, 40, 50]),
        "index": [3, 1, 0, 1],
        "tuples": [[3], [1], [0], [1]],
        "updates": _UPDATES.get(kind, [2, 7, 5, 4]),
    }
    used = re.findall(r"\w+", overwriting + accumulating)
    lines = [f"{name} = {value}" for name, value in values.items() if name in used]
    return "\n".join([*lines, overwriting, accumulating])
