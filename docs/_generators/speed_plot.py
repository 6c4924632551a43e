"""Each peer's time over ours, on a log scale, with a row for each case."""

import math
from collections.abc import Callable, Iterator

from benchmarks.targets import NUMPY_ONLY, OURS, RIGHT, Row, case_name
from scatter_ref.draw import NARROW
from scatter_ref.draw.palette import HUES
from scatter_ref.draw.scene import Box, Item, Scene, Text, line

FONT, MARK, PITCH, MARGIN, GAP = 12, 17, 21, 8, 16
# The column of a 320 px screen, in which the plot must not have to shrink.
PHONE = 288
NAMES = 170
Scale = Callable[[float], float]


def ratio_plot(rows: list[Row], peers: list[str], width: int) -> Scene:
    """The name of a case stands beside its marks, or on a phone above them."""
    is_phone = width <= NARROW
    width, left, name_height = (PHONE, GAP, PITCH) if is_phone else (width, NAMES + GAP, 0)
    powers = [_powers(row, peers) for row in rows]
    every = [power for each in powers for power in each.values()]
    low, high = math.floor(min(-1, *every)), math.ceil(max(1, *every))

    def x(power: float) -> float:
        return left + (width - GAP - left) * (power - low) / (high - low)

    ticks = range(low, high + 1)
    items, top = _key(peers, width)
    items += _ruler(ticks, x, top + PITCH / 2)
    top += PITCH
    for row, each in zip(rows, powers, strict=True):
        lanes = _lanes({name: x(power) for name, power in each.items()})
        first = top + name_height
        bottom = first + PITCH + MARK * (len(lanes) - 1)
        if row["spread"] == "zipf":
            items.append(Box(0, top, width, bottom - top, fill="shade", radius=0))
        items.append(line((0, top), (width, top), weight=0.5))
        items.append(Text(MARGIN, top + PITCH / 2, case_name(row), FONT, mono=False))
        items += [line((x(at), first), (x(at), bottom), stroke="line" if at else "ink") for at in ticks]
        for number, lane in enumerate(lanes):
            for name, at in lane.items():
                items += _mark(at, first + PITCH / 2 + MARK * number, peers.index(name), name)
        top = bottom
    items += _ruler(ticks, x, top + PITCH / 2)
    slower = [f"{name} in {sum(each.get(name, 0) > 0 for each in powers)}" for name in peers]
    alt = f"Of {len(rows)} cases, scatter_ref is faster than {', '.join(slower)}. A table has each time."
    return Scene(width, top + PITCH, tuple(items), alt)


def _powers(row: Row, peers: list[str]) -> dict[str, float]:
    seconds = row["seconds"]
    return {
        name: math.log2(seconds[name] / seconds[OURS]) for name in peers if row["answers"].get(name) in RIGHT
    }


def _key(peers: list[str], width: int) -> tuple[list[Item], int]:
    """The key, in as many lines as it needs, and its height."""
    items: list[Item] = []
    left, bottom = float(MARGIN), PITCH
    for number, name in enumerate(peers):
        label = Text(0, 0, name, FONT, mono=False)
        if left + PITCH + label.width > width:
            left, bottom = MARGIN, bottom + PITCH
        middle = bottom - PITCH / 2
        items += _mark(left + MARK / 2, middle, number, name)
        items.append(Text(left + PITCH, middle, name, FONT, mono=False))
        left += PITCH + label.width + GAP
    return items, bottom + MARGIN


def _ruler(ticks: range, x: Scale, y: float) -> Iterator[Text]:
    for power in ticks:
        label = f"{2**power}" if power >= 0 else f"1/{2**-power}"
        yield Text(x(power), y, label, FONT, "muted", "middle", mono=False)


def _lanes(places: dict[str, float]) -> list[dict[str, float]]:
    """A mark that would hide another goes on a line below it."""
    lanes: list[dict[str, float]] = [{}]
    for name, at in places.items():
        free = [lane for lane in lanes if all(abs(at - other) >= MARK for other in lane.values())]
        if free:
            free[0][name] = at
        else:
            lanes.append({name: at})
    return lanes


def _mark(x: float, y: float, number: int, name: str) -> list[Item]:
    letter = (OURS if name == NUMPY_ONLY else name.rpartition(" ")[2])[0].upper()
    return [
        Box(x - MARK / 2, y - MARK / 2, MARK, MARK, HUES[number], f"{HUES[number]}-fill", radius=MARK / 2),
        Text(x, y, letter, FONT, anchor="middle", bold=True),
    ]
