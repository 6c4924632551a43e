"""The mean of integers by segment, which is computed in float64."""

import numpy as np

from .arrays import Arg, to_host
from .rules import Fault, rule

FLOAT64 = np.dtype(np.float64)
# Below this, float64 holds every integer.
EXACT_LIMIT = 2**53


@rule(
    "integer-sums-fit",
    "For integer `{updates}`, each segment's sum and count fit the dtype, and its magnitudes add up to less "
    "than 2**53.",
)
def integer_sums_fit(data: Arg, ids: Arg) -> Fault | None:
    """The frameworks let such a sum wrap around. `ids` covers the leading axes, and a negative id drops."""
    if data.dtype.kind not in "iu":
        return None
    labels, limits = to_host(ids.array), np.iinfo(data.dtype)
    rows = to_host(data.array)[labels >= 0].astype(FLOAT64)
    segments, places, counts = np.unique(labels[labels >= 0], return_inverse=True, return_counts=True)
    sums, magnitudes = np.zeros((2, segments.size, *rows.shape[1:]))
    np.add.at(sums, places, rows)
    np.add.at(magnitudes, places, np.abs(rows))
    too_large = (sums < limits.min) | (sums > limits.max) | (magnitudes >= EXACT_LIMIT)
    faulty = segments[too_large.any(axis=tuple(range(1, rows.ndim))) | (counts > limits.max)]
    if not faulty.size:
        return None
    detail = f"{data.name} is {data.dtype}, and segment {faulty[0]} is too large for an exact mean"
    return Fault(data.name, detail, mend="Cast it to floats.")
