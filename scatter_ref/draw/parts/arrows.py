"""The lines that writes travel along, and how they end."""

import itertools
import math
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from ..scene import Item, Path, Point, Tag, line

HEAD = 8
WEIGHT = 1.7
_BAR = 10
_CORNER = 6

Ending = Literal["head", "bar", "open"]


class Direction(Enum):
    """The way that something flows. It lets one layout serve both, in terms of *along* and *across*."""

    RIGHT = "right"
    DOWN = "down"

    def at(self, along: float, across: float) -> Point:
        """From (along, across) to (x, y). The same swap also leads back."""
        return (along, across) if self is Direction.RIGHT else (across, along)

    def moved(self, point: Point, along: float = 0, across: float = 0) -> Point:
        dx, dy = self.at(along, across)
        return point[0] + dx, point[1] + dy

    @property
    def crosswise(self) -> "Direction":
        return Direction.DOWN if self is Direction.RIGHT else Direction.RIGHT


RIGHT, DOWN = Direction.RIGHT, Direction.DOWN


def towards(start: Point, goal: Point, distance: float) -> Point:
    share = distance / math.dist(start, goal)
    return start[0] + (goal[0] - start[0]) * share, start[1] + (goal[1] - start[1]) * share


@dataclass(frozen=True)
class Trail:
    """The course of a line, with verbs as in `Path`."""

    points: tuple[Point, ...]
    verbs: str = "M"

    @classmethod
    def leaving(cls, start: Point) -> "Trail":
        return cls((start,))

    def swerve(self, end: Point, direction: Direction) -> "Trail":
        """An S-bend, which starts and ends in `direction`."""
        start = self.points[-1]
        pull = (direction.at(*end)[0] - direction.at(*start)[0]) * 0.55
        curve = (direction.moved(start, pull), direction.moved(end, -pull), end)
        return Trail(self.points + curve, self.verbs + "CCC")

    def through(self, *points: Point) -> "Trail":
        """Straight on to each point, with round corners."""
        course, verbs = list(self.points), self.verbs
        for corner, after in itertools.pairwise(points):
            radius = min(_CORNER, math.dist(course[-1], corner), math.dist(corner, after) / 2)
            if radius:
                course += [
                    towards(corner, course[-1], radius),
                    corner,
                    corner,
                    towards(corner, after, radius),
                ]
                verbs += "LCCC"
        return Trail((*course, points[-1]), verbs + "L")


def head(tip: Point, tail: Point, colour: str, tag: Tag | None = None, length: float = HEAD) -> Path:
    """An arrowhead at `tip`, pointing away from `tail`."""
    left, right = _across(towards(tip, tail, length), tip, length)
    return Path("MLLL", (tip, left, right, tip), None, colour, tag=tag)


def _across(middle: Point, ahead: Point, length: float) -> tuple[Point, Point]:
    """The ends of a stroke through `middle`, square to the way ahead."""
    x, y = towards(middle, ahead, length / 2)
    dx, dy = x - middle[0], y - middle[1]
    return (middle[0] - dy, middle[1] + dx), (middle[0] + dy, middle[1] - dx)


def wire(
    trail: Trail, colour: str, tag: Tag | None = None, ending: Ending = "head", dashed: bool = False
) -> list[Item]:
    """A trail whose last stretch is straight, drawn."""
    *course, tip = trail.points
    end = towards(tip, course[-1], min(HEAD - 1, math.dist(tip, course[-1]))) if ending == "head" else tip
    shaft = Path(trail.verbs, (*course, end), colour, None, WEIGHT, dashed, tag)
    if ending == "head":
        return [shaft, head(tip, course[-1], colour, tag)]
    if ending == "bar":
        return [shaft, line(*_across(tip, course[-1], _BAR), stroke=colour, weight=2.2, tag=tag)]
    return [shaft]


def plain_arrow(start: Point, tip: Point) -> list[Item]:
    """From arrays to their result, for no cell in particular."""
    return wire(Trail.leaving(start).through(tip), "muted")
