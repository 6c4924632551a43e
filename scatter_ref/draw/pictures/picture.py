"""What every kind of picture is asked for, and what it gives."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..blocks import Block
from ..parts.sharing import Role

# More arrows than this cannot be followed where they cross.
MOST_CROSSING = 8

Says = Literal["arithmetic", "sources", "nothing"]


class Squeeze(NamedTuple):
    """How tightly a picture is drawn.

    `swerve` is the length over which arrows change lanes, and `lane` the least width of a lane that runs
    down. If `annotated`, rows have their arithmetic beside them.
    """

    swerve: int
    lane: int
    annotated: bool


# From the most comfortable to the tightest.
SQUEEZES = (
    Squeeze(72, 46, True),
    Squeeze(54, 40, True),
    Squeeze(38, 34, True),
    Squeeze(54, 34, False),
    Squeeze(38, 34, False),
)


@dataclass(frozen=True)
class Fit:
    """How much room a picture may take.

    with_inputs
        Arrows may start from the index and the updates themselves. Otherwise tokens stand for them.
    beside_target
        The target stands to the left, and its ruler serves for `out` too.
    """

    width: float
    squeeze: Squeeze
    with_inputs: bool
    beside_target: bool


@dataclass(frozen=True)
class Picture:
    """`holds` are the inputs that are part of the picture.

    `says` is how much it tells of each cell's value: its "arithmetic", its "sources" by arrows, or "nothing".
    With `in_rows`, write n is level with row n. `out_level` is how far below the block's level `out` begins.
    """

    block: Block
    holds: frozenset[Role] = frozenset()
    says: Says = "sources"
    in_rows: bool = False
    out_level: float = 0
