import numpy as np

from scatter_ref.core.call import Call

from ..calls import arrays_in
from .model import Case, Departure


def _broadcasts_a_vector(case: Case) -> bool:
    indices = arrays_in(case["indices"])
    return case["a"].ndim == np.ndim(case["b"]) == len(indices) == 1 and indices[0].ndim > 1 and case.accepted


def _broadcast_by_hand(case: Case) -> Call:
    return case.but(b=np.broadcast_to(case["b"], case["a"][case["indices"]].shape).copy())


DEPARTURES = [
    Departure(
        id="numpy-at-reads-past-values",
        ops=("numpy.*.at",),
        reason="With a 1-D array and an index of higher rank, `ufunc.at` reads past the end of 1-D values "
        "instead of broadcasting them. The reference broadcasts.",
        example="numpy.add.at([10, 20, 30], [[0, 1], [1, 2]], [7, 5])",
        applies=_broadcasts_a_vector,
        twin=_broadcast_by_hand,
    ),
    Departure(
        id="numpy-at-takes-a-spare-axis",
        ops=("numpy.*.at",),
        reason="When the index is slices and integers only, `ufunc.at` takes some values that have more axes "
        "than `a[indices]`, which it refuses for any other index. The reference refuses them all.",
        example="numpy.add.at([[[10], [20]]], (slice(None), slice(None), 0), [[[1], [2]]])",
        applies=lambda case: (
            case.breaks("updates-broadcast")
            and not any(index.ndim for index in arrays_in(case["indices"]))
            and np.ndim(case["b"]) > case["a"][case["indices"]].ndim
        ),
    ),
]
