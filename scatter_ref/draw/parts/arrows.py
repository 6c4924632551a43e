"""Arrows: a fan of curves between two sets of lanes, and the straight ones between stages."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ...core.reductions import Reduction
from ..blocks import Block, column, label, row
from ..metrics import text_width
from ..scene import Box, Hook, Item, Path, Point, Text, line

_HEAD = 9
_WEIGHT = 1.8


def operator_sign(reduction: Reduction) -> str:
    return {"add": "+", "sub": "−", "mul": "×", "div": "÷"}.get(reduction.kind, reduction.kind)


def head(tip: Point, tail: Point, colour: str, hook: Hook | None = None, length: float = _HEAD) -> Path:
    """An arrowhead at `tip`, pointing away from `tail`."""
    dx, dy = ((a - b) / math.dist(tip, tail) * length for a, b in zip(tip, tail, strict=True))
    x, y = tip[0] - dx, tip[1] - dy
    return Path(
        "MLLL", (tip, (x - dy / 2, y + dx / 2), (x + dy / 2, y - dx / 2), tip), None, colour, hook=hook
    )


def arrow(
    tail: Point, tip: Point, colour: str, hook: Hook | None = None, stopped: bool = False
) -> list[Item]:
    """A short straight arrow. One that is `stopped` is dashed and ends in a bar."""
    dx, dy = ((a - b) / math.dist(tip, tail) for a, b in zip(tip, tail, strict=True))
    end = (tip[0] - 5 * dx, tip[1] - 5 * dy)
    shaft = line(tail, end, stroke=colour, weight=1.5, dashed=stopped, hook=hook)
    if not stopped:
        return [shaft, head(tip, tail, colour, hook, 7)]
    bar = (end[0] - 6 * dy, end[1] + 6 * dx), (end[0] + 6 * dy, end[1] - 6 * dx)
    return [shaft, line(*bar, stroke=colour, weight=2, hook=hook)]


@dataclass(frozen=True)
class Strand:
    """One arrow of a fan, from the lane at `start` to the lane at `end`."""

    start: float
    end: float
    colour: str
    hook: Hook | None = None
    fate: Literal["lands", "loses", "dropped"] = "lands"


def fan(strands: Sequence[Strand], operators: Mapping[float, str], length: float, down: bool) -> Block:
    """Curves that run down, or to the right. Those that end in a lane of `operators` meet at its sign.

    All bending is over before the signs begin, so that no curve crosses one.
    """

    def at(across: float, along: float) -> Point:
        return (across, along) if down else (along, across)

    sign_width = max((max(22, text_width(sign, 12) + 12) for sign in operators.values()), default=0)
    sign_start = length - 16 - (22 if down else sign_width)
    bend = sign_start - 5 if operators else length - 14
    block = Block()
    # Losers go underneath.
    for strand in sorted(strands, key=lambda strand: strand.fate == "lands"):
        end, colour, hook = strand.end, strand.colour, strand.hook
        if strand.fate == "loses":
            winners = [s.start for s in strands if s.end == strand.end and s.fate == "lands"]
            end += math.copysign(15, strand.start - winners[0]) if winners else 0
            stop = bend if strand.end in operators else length - 7
        else:
            stop = sign_start if end in operators else length - _HEAD
        points = (
            at(strand.start, 2),
            at(strand.start, bend * 0.55),
            at(end, bend * 0.45),
            at(end, bend),
            at(end, stop),
        )
        block.add(Path("MCCCL", points, colour, None, _WEIGHT, strand.fate != "lands", hook))
        if strand.fate == "loses":
            block.add(line(at(end - 6, stop), at(end + 6, stop), stroke=colour, weight=2.2, hook=hook))
        elif end not in operators:
            block.add(head(at(end, length - 2), at(end, 0), colour, hook))
    for end, sign in operators.items():
        block.add(
            *_operator(sign, [s for s in strands if s.end == end], at, sign_start, length, sign_width, down)
        )
    return block


def _operator(
    sign: str,
    strands: Sequence[Strand],
    at: Callable[[float, float], Point],
    start: float,
    length: float,
    width: float,
    down: bool,
) -> list[Item]:
    end, colour = strands[-1].end, strands[-1].colour
    hooks = [strand.hook for strand in strands if strand.hook]
    hook = Hook("arrow", hooks[0].panel, tuple(n for h in hooks for n in h.writes)) if hooks else None
    x, y = at(end, start + (11 if down else width / 2))
    return [
        line(at(end, length - 16), at(end, length - _HEAD), stroke=colour, weight=_WEIGHT, hook=hook),
        head(at(end, length - 2), at(end, 0), colour, hook),
        Box(x - width / 2, y - 11, width, 22, colour, "paper", 11, 1.6, hook=hook),
        Text(
            x,
            y - (0.5 if len(sign) == 1 else 1),
            sign,
            15 if len(sign) == 1 else 12,
            "ink",
            "middle",
            bold=True,
            hook=hook,
        ),
    ]


def chain(stages: Sequence[Block], verbs: Sequence[str], width: float) -> Block:
    """Stages joined by labelled arrows, across if they fit and otherwise down."""
    links = []
    for verb in verbs:
        text = label(verb, 12, "muted", mono=False, centre=True)
        span = max(36, math.ceil(text.width))
        shaft = Block(span, 10).add(*arrow((0, 5), (span, 5), "muted"))
        # The blank above lowers the arrow from the middle of a stage to the middle of its cells.
        links.append(column([Block(1, min(stages[0].height / 3, 36)), text, shaft], gap=0, align=0.5))
    across = row(_interleaved(stages, links), gap=12, align=0.5)
    if across.width <= width:
        return across
    down = [
        row(
            [Block(24, 26).add(*arrow((18, 0), (18, 26), "muted")), label(verb, 12, "muted", mono=False)],
            6,
            0.5,
        )
        for verb in verbs
    ]
    return column(_interleaved(stages, down), gap=8)


def _interleaved(stages: Sequence[Block], links: Sequence[Block]) -> list[Block]:
    return [block for pair in zip([Block(), *links], stages, strict=True) for block in pair]
