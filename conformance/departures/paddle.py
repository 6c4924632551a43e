import numpy as np

from .model import Case, Departure


def _index_put_leaves_an_axis(case: Case) -> bool:
    return case.breaks("index-in-range") and all(np.asarray(i).dtype.kind in "ib" for i in case["indices"])


DEPARTURES = [
    Departure(
        id="paddle-index-put-unchecked",
        ops=("paddle.index_put",),
        reason="Paddle does not check the indices of `index_put`. It writes to another cell, or outside the "
        "array. The reference refuses.",
        example="paddle.index_put([[10., 11.], [20., 21.]], ([0], [2]), [5.])",
        applies=_index_put_leaves_an_axis,
        corrupts=True,
    ),
]
