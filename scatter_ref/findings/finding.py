"""One finding."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from ..core.plan import Plan
from ..core.rules import ScatterError, subscript

Kind = Literal[
    "order-dependent",
    "lost-updates",
    "no-effect",
    "dropped",
    "wrapped",
    "unused",
    "broken-promise",
    "overflow",
    "truncated",
    "start-value",
    "rounding",
    "nondeterministic",
    "gradient",
    "refused",
    "wrong-result",
]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, repr=False)
class Finding:
    """`count` is how many positions, indices, updates or cells the `sentence` speaks of.

    `where` is the line of a watched program. The fault shows in the row of updates numbered `row`, at
    its cell numbered `column`. A note is only worth knowing, and fails nothing.
    """

    kind: Kind
    count: int
    sentence: str
    mend: str
    where: str = ""
    row: int | None = None
    column: int = 0
    is_note: bool = False
    was_raised: bool = False

    def __repr__(self) -> str:
        text = f"{self.kind}: {self.sentence} {self.mend}"
        return f"{self.where}: {text}" if self.where else text


def refused(error: ScatterError) -> Finding:
    return Finding(
        "refused", 1, f"{error.fault.detail}.", error.fault.mend or f"The rule is: {error.sentence}"
    )


def cell_name(plan: Plan, flat: int) -> str:
    return subscript("out", np.unravel_index(flat, plan.target.shape))
